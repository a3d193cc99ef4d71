"""Whatever a note holds and a model replies, only the note's prose changes."""

import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from jupyter_mindlake.changes.amending import amended
from jupyter_mindlake.changes.naming import is_safe_name, safe_name
from jupyter_mindlake.jobs.actions import replies
from jupyter_mindlake.jobs.actions.passages import passages_of
from jupyter_mindlake.jobs.slices import slices
from jupyter_mindlake.notes.formats import parse

quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)

PROSE = ["word", "word word", "  word", "# word", "- word", "> word", "", "", "word $x$ 字", "==="]
OTHER = ["\n```\nkeep\n\nkeep\n```", "\n$$\nkeep\n\nkeep\n$$", "\n<!--\n\nkeep\n-->"]
documents = st.lists(st.sampled_from(PROSE + OTHER), max_size=20).map("\n".join)


@quick
@given(documents, st.sampled_from(["\n", "\r\n"]), st.integers(12, 60), st.booleans())
def test_each_passage_is_found_again_and_replaced_exactly(text, newline, size, joined):
    data = f"---\nkeep: 1\n---\n{text}".replace("\n", newline).encode()
    note = parse("a.md", data)
    passages = asyncio.run(passages_of(note, size, joined=joined))
    result = amended([p.replaced_by(p.text.upper()) for p in passages], note, data)
    assert result.lower() == data
    assert b"KEEP" not in result
    assert b"word" not in result


@quick
@given(st.text(), st.integers(4, 40))
def test_slices_fit_and_add_up(text, size):
    pieces = list(slices(text, size))
    assert "".join(pieces) == text
    assert all(0 < len(piece.encode()) <= size for piece in pieces)


@quick
@given(
    st.lists(st.sampled_from(["..", "/", "\\", "CON", ".", " ", "\n", ":"]) | st.text()).map(
        "".join
    )
)
def test_any_reply_gives_a_safe_name_or_none(reply):
    name = safe_name(replies.first_line(reply))
    assert not name or is_safe_name(name)
