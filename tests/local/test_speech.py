import base64
import shutil
import subprocess

import numpy as np
import pytest

from jupyter_mindlake import MindlakeError
from tests.support.files import write


def test_dictation_is_off_until_chosen_and_then_hears_speech(vault):
    with pytest.raises(MindlakeError, match="Dictation is off"):
        vault.call("dictate", audio="")
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed, so there is no speech to hear")
    wave = subprocess.check_output(
        ["espeak-ng", "--stdout", "-s", "130", "What is the weather today?"]
    )
    spoken = np.frombuffer(wave[44:], "<i2")
    samples = np.interp(np.arange(0, len(spoken), 22_050 / 16_000), np.arange(len(spoken)), spoken)
    vault.call("configure", changes={"dictation": True, "speech_model": "openai/whisper-tiny"})
    heard = vault.call("dictate", audio=base64.b64encode(samples.astype("<i2")).decode())
    assert "today" in heard.lower()


def test_a_long_recording_becomes_a_note_and_a_playlist_is_not_followed(root, vault):
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed, so there is no speech to hear")
    wave = subprocess.check_output(["espeak-ng", "--stdout", "-s", "130", "What is it today?"])
    playlist = "ffconcat version 1.0\nfile call.wav\n"
    write(root, {"call.wav": wave + bytes(44_100 * 40) + wave[44:], "list.mp3": playlist})
    vault.call("configure", changes={"speech_model": "openai/whisper-tiny"})
    heard, refused = vault.run("transcribe", "call.wav", "list.mp3")
    vault.apply(heard.proposals)
    note = (root / "call.md").read_text()
    assert note.startswith("# call\n\n## Transcript\n\n**00:00** ")
    assert note.lower().count("today") == 2
    assert "not a recording" in refused.problem
