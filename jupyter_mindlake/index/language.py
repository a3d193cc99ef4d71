"""Which language a note is written in."""

import functools
import re
from typing import Any

from jupyter_mindlake.notes.note import Note

_SAMPLE_CHARACTERS = 240
_LEAST_BYTES = 24
_LEAST_CONFIDENCE = 0.5
_NOT_WORDS = re.compile(r"`[^`]*`|\$[^$]*\$|<[^<>]*>|\]\([^)]*\)|\S*[/_@\d]\S*|[\W_]")


def sample_of(note: Note) -> str:
    """Enough of its prose to tell the language by."""
    sample = ""
    for block in note.blocks:
        if block.kind == "prose" and not block.text.startswith("---"):
            sample += " " + " ".join(_NOT_WORDS.sub(" ", block.text[:400]).split())
            if len(sample) >= _SAMPLE_CHARACTERS:
                break
    return sample.strip()[:_SAMPLE_CHARACTERS]


@functools.lru_cache(200_000)
def language_of(sample: str) -> str:
    """An ISO 639 code. Empty where there is too little to go by."""
    if len(sample.encode()) < _LEAST_BYTES:
        return ""
    language, confidence = _identifier().classify(sample)
    return str(language) if confidence >= _LEAST_CONFIDENCE else ""


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
