"""Where the other half of a jupytext pair would be.

Installing jupytext changes how JupyterLab opens files, so Mindlake cannot depend on it, and reads
its `formats` notation here.
"""

import posixpath
import tomllib
from pathlib import Path, PurePosixPath

from jupyter_mindlake.notes.formats import MARKDOWN, NOTEBOOK, SCRIPT, format_of

_TEXT_SUFFIXES = (".py", ".md", ".Rmd", ".qmd", ".R", ".jl")
_NAMED_FORMATS = {"notebook": "ipynb", "markdown": "md", "myst": "md", "rmarkdown": "Rmd"}
_CONFIG_FILES = ("jupytext.toml", ".jupytext.toml", "pyproject.toml")


def namesakes(path: str) -> list[str]:
    """The files beside `path` that could pair with it, whether or not they exist."""
    stem, file_format = posixpath.splitext(path)[0], format_of(path)
    if file_format is NOTEBOOK:
        return [stem + suffix for suffix in _TEXT_SUFFIXES]
    return [f"{stem}.ipynb"] if file_format in (MARKDOWN, SCRIPT) else []


def shared_stem(path: str) -> str:
    """The halves of a pair may lie in different folders, but their names begin with this."""
    return path.rpartition("/")[2].partition(".")[0]


def declared_partners(path: str, formats: str) -> list[str]:
    """The other paths that `formats`, such as `nb//ipynb,src//py:percent`, gives to `path`."""
    layouts = [_layout(spec.strip()) for spec in formats.split(",") if spec.strip()]
    for folder, ending in sorted(layouts, key=lambda layout: -len(layout[1])):
        head, found, tail = f"/{path}".rpartition(f"/{folder}")
        if found and tail.endswith(ending):
            stem = tail.removesuffix(ending)
            paths = (f"{head}/{other}{stem}{end}"[1:] for other, end in layouts)
            return [partner for partner in map(posixpath.normpath, paths) if partner != path]
    return []


def config_files(path: str) -> list[str]:
    """The files in the vault that could set up a pairing for `path`, whether or not they exist."""
    return [str(folder / name) for folder in PurePosixPath(path).parents for name in _CONFIG_FILES]


def configured_formats(folder: Path) -> list[str]:
    """The pairings that a jupytext configuration file in this folder sets up."""
    for name in _CONFIG_FILES:
        try:
            config = tomllib.loads((folder / name).read_text(encoding="utf-8"))
        except OSError, ValueError:
            continue
        match config:
            case {"tool": {"jupytext": {"formats": formats}}} | {"formats": formats}:
                return _as_notation(formats)
    return []


def _as_notation(formats: object) -> list[str]:
    if isinstance(formats, list):
        return [notation for item in formats for notation in _as_notation(item)]
    if isinstance(formats, dict):
        return [",".join(f"{folder.rstrip('/')}//{kind}" for folder, kind in formats.items())]
    return str(formats).split(";")


def _layout(spec: str) -> tuple[str, str]:
    """A format's folder and the ending of its file names."""
    folder, _, ending = spec.partition(":")[0].rpartition("/")
    ending = _NAMED_FORMATS.get(ending, ending)
    return folder.rstrip("/") + "/" if folder else "", ending if "." in ending else f".{ending}"
