"""The lines that differ between two versions of a file."""

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.journal import hash_of
from jupyter_mindlake.notes.outputs import output_blocks
from jupyter_mindlake.notes.text import shortened
from jupyter_mindlake.text.diff import count_common_ends, diff_sequences

_CONTEXT_LINES = 2
_OUTPUT_CHARACTERS = 600


def format_diff(before: Content, after: Content, *, with_outputs: bool = False) -> list[str]:
    """Return the lines of a unified diff, without file headers or line numbers."""
    old, new = (_list_lines(version, with_outputs) for version in (before, after))
    # Most of a long file is the same at both ends, and need not be aligned.
    head, tail = (max(count - _CONTEXT_LINES, 0) for count in count_common_ends(old, new))
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    lines: list[str] = []
    shown_end = None
    for start, end, new_start, new_end in diff_sequences(old, new):
        if shown_end is None:
            context = [f" {line}" for line in old[max(start - _CONTEXT_LINES, 0) : start]]
        else:
            context = [f" {line}" for line in old[shown_end:start]]
            if len(context) > 2 * _CONTEXT_LINES:
                context[_CONTEXT_LINES:-_CONTEXT_LINES] = ["@@"]
        lines += context + [f"-{line}" for line in old[start:end]]
        lines += [f"+{line}" for line in new[new_start:new_end]]
        shown_end = end
    if shown_end is not None:
        lines += [f" {line}" for line in old[shown_end : shown_end + _CONTEXT_LINES]]
    return lines


def _list_lines(version: Content, with_outputs: bool) -> list[str]:
    """Return what a diff shows of `version`. Locked cells are left out."""
    if not version.is_notebook:
        return version.sources[0].splitlines()
    lines = []
    for index, (cell, source) in enumerate(zip(version.cells, version.sources, strict=True)):
        if index in version.locked:
            lines.append("── locked cell ──")
            continue
        lines += [f"── {cell.get('cell_type')} cell ──", *source.splitlines()]
        if with_outputs and version.outputs[index]:
            # The hash tells apart outputs that differ only in a plot, or past the truncation.
            lines.append(f"── output {hash_of(version.outputs[index].encode())[:6]} ──")
            for block in output_blocks(cell["outputs"], index, ""):
                lines += shortened(block.text, _OUTPUT_CHARACTERS).splitlines()
    return lines
