"""The scope of a diff that the user supplies."""

from difflib import unified_diff

import pytest

from forereview.core.errors import UserError
from tests.hook.git.scenarios import (
    OTHER_TEXT,
    TEXT,
    create_diverged_branches,
    edit_lines,
    get_added_lines,
    get_skip_reasons,
    get_texts,
    open_repository,
    read_scope,
)


def run_git_diff(repo, *args):
    return open_repository(repo).git.run_checked("diff", *args)


def build_plain_diff(before, after, old="a/src/g", new="b/src/g", context=3):
    date = "2024-01-01 10:00:00.000000000 +0000"
    lines = unified_diff(before.splitlines(True), after.splitlines(True), old, new, date, date, context)
    return "".join(lines).encode()


ENCODERS = {
    "unmodified": lambda patch: patch,
    "CRLF": lambda patch: patch.replace(b"\n", b"\r\n"),
    "BOM": lambda patch: b"\xef\xbb\xbf" + patch,
    "UTF-16": lambda patch: patch.decode().replace("\n", "\r\n").encode("utf-16"),
    "no final newline": lambda patch: patch.removesuffix(b"\n"),
    "CRLF, no final newline": lambda patch: patch.removesuffix(b"\n").replace(b"\n", b"\r\n"),
}


@pytest.mark.parametrize("encoding", ENCODERS)
def test_a_diff_is_read_in_any_encoding_and_line_ending(repo_with_commit, encoding):
    repo_with_commit.commit({"dos": "a\r\nb\r\n"})
    repo_with_commit.write({"dos": "a\r\né\r\n", "f": edit_lines(TEXT, 6)})
    change = read_scope(repo_with_commit, "diff", patch=ENCODERS[encoding](run_git_diff(repo_with_commit)))
    assert get_texts(change) == {"dos": ("a\nb\n", "a\né\n"), "f": (TEXT, edit_lines(TEXT, 6))}


@pytest.mark.parametrize("option", ["-U3", "-U0", "--no-prefix", "--binary", "--color=always"])
@pytest.mark.parametrize("state", ["undone", "committed"])
def test_a_git_diff_may_contain_renames_new_files_and_binaries(repo_with_commit, option, state):
    repo_with_commit.stage(
        {"f": None, "src/f": edit_lines(TEXT, 6), "src/new": "new\n", "src/g": edit_lines(OTHER_TEXT, 2)}
    )
    repo_with_commit.stage({"src/an image": b"\0\1"})
    patch = run_git_diff(repo_with_commit, "--cached", option)
    repo_with_commit.run_git(*{"committed": ("commit", "-m", "change"), "undone": ("reset", "--hard")}[state])
    change = read_scope(repo_with_commit, "diff", patch=patch)
    assert get_added_lines(change) == {"src/f": [6], "src/g": [2], "src/new": [1]}
    assert (change.renames, get_skip_reasons(change)) == ({"f": "src/f"}, {"src/an image": "binary"})


@pytest.mark.parametrize(
    ("option", "files", "expected"),
    [
        ("--no-prefix", {"src/new": "new\n"}, ({"src/new": [1]}, {})),
        ("-U3", {"image": b"\0"}, ({}, {"image": "binary"})),
        ("-U3", {"f": None}, ({"f": []}, {})),
    ],
)
def test_a_diff_that_adds_or_deletes_one_file_keeps_its_path(repo_with_commit, option, files, expected):
    repo_with_commit.stage(files)
    change = read_scope(repo_with_commit, "diff", patch=run_git_diff(repo_with_commit, "--cached", option))
    assert (get_added_lines(change), get_skip_reasons(change)) == expected


def test_the_diff_of_an_old_commit_is_read_against_its_own_base(repo_with_commit):
    repo_with_commit.commit({"f": edit_lines(TEXT, 6), "new": "new\n"})
    patch = run_git_diff(repo_with_commit, "HEAD~", "HEAD")
    repo_with_commit.commit({"f": "rewritten\n", "new": "rewritten too\n"})
    assert get_texts(read_scope(repo_with_commit, "diff", patch=patch)) == {
        "f": (TEXT, edit_lines(TEXT, 6)),
        "new": (None, "new\n"),
    }


@pytest.mark.parametrize("names", [("a/src/g", "b/src/g"), ("src/g.orig", "src/g")])
@pytest.mark.parametrize("state", ["unapplied", "saved", "committed"])
def test_a_plain_diff_is_applied_once(repo_with_commit, names, state):
    after = OTHER_TEXT + "appended\n"
    if state == "saved":
        repo_with_commit.write({"src/g": after})
    elif state == "committed":
        repo_with_commit.commit({"src/g": after})
    assert get_texts(
        read_scope(repo_with_commit, "diff", patch=build_plain_diff(OTHER_TEXT, after, *names))
    ) == {"src/g": (OTHER_TEXT, after)}


def test_a_plain_diff_may_be_based_on_the_index(repo_with_commit):
    staged, after = edit_lines(OTHER_TEXT, 2), edit_lines(OTHER_TEXT, 2, 3)
    repo_with_commit.stage({"src/g": staged})
    assert get_texts(read_scope(repo_with_commit, "diff", patch=build_plain_diff(staged, after))) == {
        "src/g": (staged, after)
    }


@pytest.mark.parametrize("patch", ["", "\n", "\ufeff\r\n"])
def test_an_empty_diff_is_an_error(repo_with_commit, patch):
    process = repo_with_commit.run_cli("--diff", "-", stdin=patch, env={"CI": "true"})
    assert process.returncode == 2
    assert "is empty" in process.stderr


@pytest.mark.parametrize(
    ("patch", "expected_message"),
    [
        (b"hello\n", "not a unified diff"),
        (b"\0\1\2\xff", "not a unified diff"),
        (build_plain_diff(OTHER_TEXT, edit_lines(OTHER_TEXT, 9))[:-40], "not a unified diff"),
        (build_plain_diff("a\nb\n", "a\nc\n"), "does not apply"),
        (build_plain_diff("a\nb\n", "a\nc\n", "a/missing", "b/missing"), "does not apply"),
        (build_plain_diff("", "x\n", "/dev/null", "b/../outside"), "does not apply"),
    ],
    ids=["prose", "bytes", "cut off", "other text", "other file", "outside"],
)
def test_a_malformed_or_inapplicable_diff_is_rejected(repo_with_commit, patch, expected_message):
    with pytest.raises(UserError, match=expected_message):
        read_scope(repo_with_commit, "diff", patch=patch)


def test_a_conflict_in_another_file_does_not_prevent_reading_a_diff(repo_with_commit):
    create_diverged_branches(repo_with_commit, {"f": "ours\n"}, {"f": "theirs\n"})
    repo_with_commit.run("git", "merge", "other")
    repo_with_commit.stage({"src/g": edit_lines(OTHER_TEXT, 2)})
    patch = build_plain_diff(edit_lines(OTHER_TEXT, 2), edit_lines(OTHER_TEXT, 2, 3))
    assert get_added_lines(read_scope(repo_with_commit, "diff", patch=patch)) == {"src/g": [3]}
