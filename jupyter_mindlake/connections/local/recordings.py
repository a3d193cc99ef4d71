"""Reading a recording of any length, half a minute at a time. It runs in a worker."""

from collections.abc import Iterator
from typing import BinaryIO

import av
import numpy as np

from jupyter_mindlake.core.errors import UnreadableNoteError

SAMPLES_PER_SECOND = 16_000

_BYTES_PER_SECOND = 2 * SAMPLES_PER_SECOND
_WINDOW_BYTES = 30 * _BYTES_PER_SECOND
_PAUSE_BYTES = _BYTES_PER_SECOND // 5
_PAUSES_CONSIDERED = 40
# Other formats, such as playlists, would have FFmpeg open further files or addresses.
_PLAIN_FORMATS = {"format_whitelist": "aac,aiff,flac,matroska,mov,mp3,ogg,wav"}


def stretches(path: str, stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """The second at which each begins, and its sixteen-bit samples. Each ends in a pause."""
    pending, start = bytearray(), 0
    for samples in _decoded(path, stream):
        pending += samples
        while len(pending) > _WINDOW_BYTES:
            end = _quietest_moment(bytes(pending[:_WINDOW_BYTES]))
            yield start // _BYTES_PER_SECOND, bytes(pending[:end])
            del pending[:end]
            start += end
    yield start // _BYTES_PER_SECOND, bytes(pending)


def _decoded(path: str, stream: BinaryIO) -> Iterator[bytes]:
    resampler = av.AudioResampler("s16", "mono", SAMPLES_PER_SECOND)
    try:
        with av.open(stream, "r", container_options=_PLAIN_FORMATS) as container:
            if not container.streams.audio:
                raise UnreadableNoteError(path, "it has no sound")
            for frame in container.decode(audio=0):
                yield from (each.to_ndarray().tobytes() for each in resampler.resample(frame))
    except av.FFmpegError as error:
        raise UnreadableNoteError(path, "it is damaged, or is not a recording") from error


def _quietest_moment(window: bytes) -> int:
    tail = np.frombuffer(window[-_PAUSES_CONSIDERED * _PAUSE_BYTES :], "<i2").astype(np.float32)
    quietest = int(np.abs(tail).reshape(_PAUSES_CONSIDERED, -1).mean(axis=1).argmin())
    return len(window) - (_PAUSES_CONSIDERED - quietest) * _PAUSE_BYTES + _PAUSE_BYTES // 2
