import pytest

from jupyter_mindlake.core.errors import LockedNoteError, NoteError, RequestError
from jupyter_mindlake.notes import walk
from jupyter_mindlake.notes.reader import Reader
from tests.support.files import notebook, write


def indexed(reader):
    return {e.path for e in reader.walk(notes_only=True) if not (e.is_folder or e.problem)}


@pytest.mark.parametrize(
    "path",
    ["../out.md", "/etc/a.md", ".env.md", ".git/a.md", "out.md", "hidden.md", "\0", "\ud800.md"],
)
def test_nothing_hidden_or_outside_is_served(root, reader, path):
    write(root, {"../out.md": "x", ".env.md": "x", ".git/a.md": "x"})
    (root / "out.md").symlink_to(root.parent / "out.md")
    (root / "hidden.md").symlink_to(".env.md")
    with pytest.raises(NoteError, match=r"outside|hidden|not a valid path"):
        reader.read(path)


def test_a_link_does_not_get_round_a_lock(root, reader):
    write(root, {"private/a.md": "x", ".mindlakeignore": "private"})
    (root / "link.md").symlink_to("private/a.md")
    with pytest.raises(LockedNoteError):
        reader.read("link.md")


def test_links_are_listed_once_or_named_with_their_problem(root, reader):
    write(root, {"sub/a.md": "x"})
    for name, target in {"sub/loop": root, "self": "self", "away": root.parent}.items():
        (root / name).symlink_to(target)
    assert indexed(reader) == {"sub/a.md"}
    assert {entry.path for entry in reader.walk() if entry.problem} == {"self", "away"}


def test_odd_names_and_read_only_files_are_read(root, reader):
    names = {"a b/it's 100% #1 🎉.md", "cafe\u0301.md", "[x].md"}
    write(root, {name: name for name in names})
    (root / "[x].md").chmod(0o444)
    assert {reader.read(path).text for path in indexed(reader)} == names


def test_tool_folders_are_passed_over(root, reader):
    folders = [".ipynb_checkpoints", "node_modules", "env", "conda"]
    write(root, {f"{folder}/a.md": "x" for folder in folders})
    write(root, {"env/pyvenv.cfg": "", "conda/conda-meta/history": "", "a.md": "x"})
    assert indexed(reader) == {"a.md"}


def test_our_own_state_is_not_part_of_a_home_folder_vault(home):
    write(home, {"data/a.md": "x", "notes/a.md": "x"})
    assert indexed(Reader(home)) == {"notes/a.md"}
    with pytest.raises(NoteError, match="hidden"):
        Reader(home).read("data/a.md")


def test_gitignore_spares_notes_and_notebooks_and_survives_a_bad_line(root, reader):
    write(
        root, {".gitignore": "data/\nbuild\\\n[z-a]\n*.sql\n!keep.sql", "data/a.ipynb": notebook()}
    )
    write(root, dict.fromkeys(["data/a.txt", "data/a.md", "a.py", "a.sql", "keep.sql"], "x"))
    assert indexed(reader) == {"data/a.ipynb", "data/a.md", "a.py", "keep.sql"}


def test_a_file_over_the_limit_is_refused(root, reader):
    with (root / "a.ipynb").open("wb") as sparse:
        sparse.truncate(500_000_001)
    with pytest.raises(NoteError, match="limit of 500 MB"):
        reader.read("a.ipynb")


def test_folders_nested_too_deeply_are_named(root, reader):
    write(root, {"d/" * 70 + "a.md": "x"})
    assert [e.problem for e in reader.walk() if e.problem] == ["it is over 64 folders deep"]


def test_too_many_files_are_refused(root, reader, monkeypatch):
    monkeypatch.setattr(walk, "MAX_ENTRIES", 2)
    write(root, dict.fromkeys("abc", ""))
    with pytest.raises(RequestError, match="smaller folder"):
        list(reader.walk())
