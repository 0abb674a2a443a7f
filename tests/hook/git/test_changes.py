"""Unusual file names and contents."""

import subprocess
import sys
from unittest import mock

import pytest

from forereview.core.scope import Scope
from forereview.git import changes
from forereview.git.command import Git
from forereview.git.comparison import open_comparison
from tests.hook.git.scenarios import (
    OTHER_TEXT,
    TEXT,
    build_numbered_text,
    edit_lines,
    get_added_lines,
    get_skip_reasons,
    open_repository,
    read_scope,
)

NAMES = ["a b.py", "漢.py", "[id].py", "i.py", "-x.py", "x b/y.py"]
if sys.platform != "win32":
    NAMES += ['q"uote', "back\\slash", "t\tab", "new\nline", "0:a", ":(top)a", "*"]
if sys.platform == "linux":
    NAMES += ["é.py", "caf\udce9"]


def test_unusual_file_names_map_to_their_hunks_in_every_scope(repo):
    repo.commit(dict.fromkeys(NAMES, TEXT))
    repo.stage({name: edit_lines(TEXT, line, 30) for line, name in enumerate(NAMES, 1)})
    expected = {name: [line, 30] for line, name in enumerate(NAMES, 1)}
    patch = open_repository(repo).git.run_checked("diff", "--cached")
    assert get_added_lines(read_scope(repo)) == get_added_lines(read_scope(repo, "working-tree")) == expected
    assert get_added_lines(read_scope(repo, "diff", patch=patch)) == expected
    assert get_added_lines(read_scope(repo, "files", paths=tuple(NAMES))).keys() == expected.keys()
    assert get_added_lines(read_scope(repo, paths=("[id].py",))).keys() == {"[id].py"}


CONTENTS = {
    "latin-1": (b"a\n", b"a\ncaf\xe9\n", {2: "caf\ufffd"}),
    "form feed": ("a\fb\nc\n", "a\fb\nx\n", {2: "x"}),
    "line separator": ("a\u2028b\nc\n", "a\u2028b\nx\n", {2: "x"}),
    "lone CR": ("a\rb\nc\n", "a\r@@ -9 +9 @@\nc\nx\n", {1: "a\r@@ -9 +9 @@", 3: "x"}),
    "header-like": ("a\n", "++ b/other.py\na\nindex 1..2\n", {1: "++ b/other.py", 3: "index 1..2"}),
    "CRLF and BOM": ("\ufeffa\r\nb\r\n", "\ufeffx\r\nb\r\ny\r\n", {1: "x", 3: "y"}),
    "line ends flipped, and edits": (
        TEXT,
        edit_lines(TEXT, 2, 9).replace("\n", "\r\n"),
        {2: "edited 2", 9: "edited 9"},
    ),
    "line ends flipped": (OTHER_TEXT, OTHER_TEXT.replace("\n", "\r\n"), {}),
    "no final newline": ("a\nb", "a\nb\nc\n", {3: "c"}),
    "UTF-16": ("上\nb\n".encode("utf-16"), "上\nx\n".encode("utf-16"), {2: "x"}),
    "UTF-16, big-endian": (b"", "\ufeff上\r\nx\r\n".encode("utf-16-be"), {1: "上", 2: "x"}),
    "UTF-32, big-endian": (b"", "\ufeffx\n".encode("utf-32-be"), {1: "x"}),
    "binary made text": (b"\0\1", "x\n", {1: "x"}),
    "a NUL far in": ("a" * 8000 + "\n", "a" * 8000 + "\nx\0\n", {2: "x\0"}),
    "repetitive": ("a\nb\n" * 10_000, "x\n" + "a\nb\n" * 10_000 + "y\n", {1: "x", 20_002: "y"}),
}


def test_new_lines_are_numbered_as_git_numbers_them(repo, subtests):
    repo.commit({name: before for name, (before, _, _) in CONTENTS.items()})
    repo.stage({name: after for name, (_, after, _) in CONTENTS.items()})
    files = {file.path: file for file in read_scope(repo).files}
    for name, (_, _, expected) in CONTENTS.items():
        with subtests.test(name):
            assert {
                number: line
                for number, line in enumerate(files[name].lines, 1)
                if files[name].is_line_added(number)
            } == expected


@pytest.mark.parametrize(
    ("attributes", "encode"),
    [
        ("", lambda text: text.replace("\n", "\r\n")),
        ("f working-tree-encoding=UTF-16", lambda text: text.encode("utf-16")),
    ],
    ids=["autocrlf", "working-tree-encoding"],
)
def test_the_worktree_is_read_as_git_would_stage_it(repo_with_commit, attributes, encode):
    repo_with_commit.run_git("config", "core.autocrlf", "true")
    repo_with_commit.run_git("config", "core.safecrlf", "true")
    repo_with_commit.write(
        {
            ".gitattributes": attributes,
            "f": encode(edit_lines(TEXT, 2, 9)),
            "src/g": edit_lines(OTHER_TEXT, 1),
        }
    )
    assert get_added_lines(read_scope(repo_with_commit, "working-tree")) == {"f": [2, 9], "src/g": [1]}


def test_binaries_are_skipped_and_oversized_text_is_a_gap(repo_with_commit, monkeypatch):
    monkeypatch.setattr(changes, "MAX_READ_BYTES", 1000)
    repo_with_commit.commit({"old": "y" * 2000})
    repo_with_commit.stage(
        {"image": b"\0\1", "film": b"\0" * 2000, "dump": "x" * 2000, "old": None, "moved": "y" * 2000}
    )
    change = read_scope(repo_with_commit)
    assert get_skip_reasons(change) == {"image": "binary", "film": "binary", "moved": "content unchanged"}
    assert [gap.path for gap in change.gaps] == ["dump"]


@pytest.mark.parametrize(
    ("is_included", "expected_large_lines"),
    [(lambda _: True, {"large": [2]}), (lambda path: path == "f", {})],
)
def test_git_is_not_asked_to_diff_a_large_file(
    repo_with_commit, monkeypatch, is_included, expected_large_lines
):
    repo_with_commit.commit({"large": "a\n" + "x" * 2**20})
    repo_with_commit.stage({"large": "a\n" + "y" * 2**20, "f": edit_lines(TEXT, 2, 9)})
    outputs = []
    run_checked = Git.run_checked

    def record_output(*args, **options):
        outputs.append(run_checked(*args, **options))
        return outputs[-1]

    monkeypatch.setattr(Git, "run_checked", record_output)
    with open_comparison(open_repository(repo_with_commit), Scope()) as comparison:
        assert get_added_lines(changes.read_change(comparison, is_included)) == {
            "f": [2, 9],
            **expected_large_lines,
        }
    assert max(map(len, outputs)) < 1000


def test_the_process_count_does_not_grow_with_the_file_count(repo, monkeypatch):
    repo.commit({f"d/{number}": build_numbered_text(number) for number in range(150)})
    repo.stage({f"d/{number}": edit_lines(build_numbered_text(number), 2, 9) for number in range(150)})
    popen = mock.Mock(wraps=subprocess.Popen)
    monkeypatch.setattr(subprocess, "Popen", popen)
    assert list(get_added_lines(read_scope(repo)).values()) == [[2, 9]] * 150
    assert 0 < popen.call_count <= 5


def test_selecting_the_new_path_preserves_a_rename(repo_with_commit):
    repo_with_commit.stage({"f": None, "moved": edit_lines(TEXT, 2, 9)})
    change = read_scope(repo_with_commit, paths=("moved",))
    assert (get_added_lines(change), change.renames) == ({"moved": [2, 9]}, {"f": "moved"})
