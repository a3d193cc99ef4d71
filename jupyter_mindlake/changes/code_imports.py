"""The local modules that a note imports, and whether it finds them after a move."""

import posixpath
from collections.abc import Collection, Iterator, Mapping

from jupyter_mindlake.changes.code_paths import Origin
from jupyter_mindlake.changes.relocation import list_ancestors
from jupyter_mindlake.notes.code.references import Reference


def find_modules(references: list[Reference], origin: Origin) -> dict[Reference, str]:
    """The file that each import leads to before the move, if that is in the vault."""
    paths = origin.relocation.before
    search_path = _get_search_path(references, origin)
    found = {}
    for reference in (each for each in references if each.verb == "imports"):
        roots = [*_list_roots(reference, origin, search_path), *_list_project_roots(origin.file)]
        if path := _find_module(reference, roots, paths):
            found[reference] = path
    return found


def list_broken_imports(
    pairs: Mapping[Reference, Reference], before: Origin, after: Origin
) -> Iterator[tuple[Reference, str]]:
    """Each import that misses the module which it found before.

    `pairs` maps each reference to the same one in the edited note.
    """
    old, new = list(pairs), list(pairs.values())
    relocation = before.relocation
    old_search_path, new_search_path = _get_search_path(old, before), _get_search_path(new, after)
    for reference, path in find_modules(old, before).items():
        roots = _list_roots(pairs[reference], after, new_search_path)
        old_roots = _list_roots(reference, before, old_search_path)
        if not _find_module(reference, old_roots, relocation.before):  # the project is installed
            roots += (*_list_project_roots(after.file), *_list_project_roots(before.file))
        expected = relocation.move(path)
        # Any of the roots will do, because the order of `sys.path` is not known.
        if all(_find_module(reference, [root], relocation.after) != expected for root in roots):
            yield reference, path


def _get_search_path(references: list[Reference], origin: Origin) -> list[str]:
    added = (origin.locate(each, {}) for each in references if each.verb == "searches")
    return [posixpath.dirname(origin.file), *(path for path in added if path is not None)]


def _list_roots(reference: Reference, origin: Origin, search_path: list[str]) -> list[str]:
    name = reference.name[0].text
    if level := len(name) - len(name.lstrip(".")):
        return list(list_ancestors(origin.file))[level - 1 : level]
    # Only a kernel searches the working directory. Python searches the script's own.
    is_script = origin.file.lower().endswith(".py")
    directory = None if is_script else origin.locate_name(".", reference, {})
    return [*([] if directory is None else [directory]), *search_path]


def _list_project_roots(file: str) -> Iterator[str]:
    """What `pip install -e` or `PYTHONPATH` usually adds."""
    for directory in list_ancestors(file):
        yield from (directory, posixpath.join(directory, "src"))


def _find_module(reference: Reference, roots: list[str], paths: Collection[str]) -> str | None:
    name = reference.name[0].text.lstrip(".").replace(".", "/")
    files = [f"{name}/__init__.py", f"{name}.py"] if name else ["__init__.py"]
    candidates = (posixpath.join(root, file) for root in roots for file in files)
    return next((path for path in candidates if path in paths), None)
