"""The staged change, in each state that a repository can be in."""

import os
import shutil

import pytest

from forereview.core.errors import UserError
from forereview.git import blobs, command
from forereview.git.repository import find_repository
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
    stage_entry,
)
from tests.support.repo import Repo


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_first_and_a_second_commit_are_read_with_either_hash(tmp_path, object_format):
    repo = Repo.create(tmp_path / "new", f"--object-format={object_format}")
    assert get_added_lines(read_scope(repo)) == get_added_lines(read_scope(repo, "working-tree")) == {}
    repo.stage({"f": "a\nb\nc\n"})
    assert (
        get_added_lines(read_scope(repo))
        == get_added_lines(read_scope(repo, "working-tree"))
        == {"f": [1, 2, 3]}
    )
    repo.commit()
    repo.stage({"f": "x\nb\ny\n"})
    assert get_added_lines(read_scope(repo)) == {"f": [1, 3]}


@pytest.mark.parametrize(("index", "is_partial"), [("index.lock", False), ("next-index-7.lock", True)])
def test_git_index_file_selects_the_index(repo_with_commit, monkeypatch, index, is_partial):
    shutil.copy(repo_with_commit.root / ".git/index", repo_with_commit.root / "spare")
    repo_with_commit.stage({"src/g": edit_lines(OTHER_TEXT, 1)})
    (repo_with_commit.root / "spare").rename(repo_with_commit.root / ".git" / index)
    monkeypatch.setenv("GIT_INDEX_FILE", f".git/{index}")
    repo_with_commit.stage({"f": edit_lines(TEXT, 2)})
    assert get_added_lines(read_scope(repo_with_commit)) == {"f": [2]}
    assert open_repository(repo_with_commit).has_partial_index == is_partial
    assert (
        find_repository(repo_with_commit.root, os.environ, inherit_location=False).index_file.name == "index"
    )


def test_nothing_staged_is_an_empty_change(repo_with_commit):
    assert read_scope(repo_with_commit) == ((), (), (), {})


def test_intent_to_add_counts_only_in_the_working_tree(repo_with_commit):
    repo_with_commit.write({"n": "new\n"})
    repo_with_commit.run_git("add", "-N", "n")
    assert read_scope(repo_with_commit) == ((), (), (), {})
    assert get_added_lines(read_scope(repo_with_commit, "working-tree")) == {"n": [1]}


def test_a_partly_staged_file_is_read_from_the_index(repo_with_commit):
    repo_with_commit.stage({"f": edit_lines(TEXT, 6)})
    repo_with_commit.write({"f": "unstaged\n" + edit_lines(TEXT, 6)})
    assert get_texts(read_scope(repo_with_commit)) == {"f": (TEXT, edit_lines(TEXT, 6))}


@pytest.fixture
def diverged_repo(repo_with_commit):
    theirs = {
        "f": edit_lines(TEXT, 20).replace("line 9\n", "theirs\n"),
        "src/g": edit_lines(OTHER_TEXT, 1),
        "n": "n\n",
    }
    create_diverged_branches(repo_with_commit, {"f": edit_lines(TEXT, 2, 9)}, theirs)
    return repo_with_commit


@pytest.mark.parametrize(
    ("resolved", "hunks"),
    [
        (edit_lines(TEXT, 2, 20).replace("line 9\n", "both\n"), [[8]]),
        (edit_lines(TEXT, 2, 9, 20), []),
        (edit_lines(TEXT, 2, 9, 20).replace("line 27\n", ""), [[]]),
    ],
    ids=["written", "one side taken", "line dropped"],
)
def test_a_merge_contains_only_the_conflict_resolution(diverged_repo, resolved, hunks):
    diverged_repo.run("git", "merge", "other")
    diverged_repo.stage({"f": resolved})
    change = read_scope(diverged_repo)
    assert {file.path: [list(hunk.new) for hunk in file.hunks] for file in change.files} == {"f": hunks}
    assert get_skip_reasons(change) == dict.fromkeys(["n", "src/g"], "taken unchanged from the merged branch")


@pytest.mark.parametrize("kind", ["staged", "all-files"])
def test_an_unresolved_conflict_is_a_gap(diverged_repo, kind):
    diverged_repo.run("git", "merge", "other")
    [(path, reason, _)] = read_scope(diverged_repo, kind).gaps
    assert (path, "unresolved conflict" in reason) == ("f", True)


@pytest.mark.parametrize(
    "commands", [["merge --squash other"], ["cherry-pick -n other", "stash", "stash pop"]]
)
def test_a_squash_or_a_popped_stash_is_an_ordinary_change(repo_with_commit, commands):
    create_diverged_branches(
        repo_with_commit, {"src/g": edit_lines(OTHER_TEXT, 1)}, {"f": edit_lines(TEXT, 6)}
    )
    for line in commands:
        repo_with_commit.run_git(*line.split())
    repo_with_commit.run_git("add", "f")
    assert get_added_lines(read_scope(repo_with_commit)) == {"f": [6]}
    assert open_repository(repo_with_commit).find_replay_operation() is None


@pytest.mark.parametrize(
    "command", ["cherry-pick other", "revert HEAD~", "rebase other", "rebase --apply other"]
)
def test_a_replay_operation_is_detected_until_it_ends(diverged_repo, command):
    operation = command.split()[0]
    if operation == "revert":
        diverged_repo.commit({"f": "rewritten\n"})
    diverged_repo.run("git", *command.split())
    assert open_repository(diverged_repo).find_replay_operation() == operation
    diverged_repo.stage({"f": "resolved\n"})
    diverged_repo.run_git(operation, "--continue", env={"GIT_EDITOR": "true"})
    assert open_repository(diverged_repo).find_replay_operation() is None


@pytest.mark.parametrize("exported", [False, True])
def test_a_linked_work_tree_has_its_own_change(repo_with_commit, tmp_path, monkeypatch, exported):
    linked = Repo(tmp_path / "linked")
    repo_with_commit.run_git("worktree", "add", "-q", str(linked.root))
    repo_with_commit.stage({"f": edit_lines(TEXT, 1)})
    linked.stage({"f": edit_lines(TEXT, 2)})
    if exported:
        monkeypatch.setenv("GIT_DIR", linked.run_git("rev-parse", "--absolute-git-dir"))
    assert (
        get_added_lines(read_scope(linked))
        == get_added_lines(read_scope(linked, "working-tree"))
        == {"f": [2]}
    )
    assert open_repository(linked).find_hooks_directory() == repo_with_commit.root / ".git/hooks"


def test_links_and_submodules_are_skipped_and_a_file_replacing_a_link_is_new(repo_with_commit):
    stage_entry(repo_with_commit, "120000", "was-link")
    head = repo_with_commit.commit()
    stage_entry(repo_with_commit, "120000", "f")
    stage_entry(repo_with_commit, "160000", "module", head)
    stage_entry(repo_with_commit, "100644", "was-link")
    change = read_scope(repo_with_commit)
    assert get_skip_reasons(change) == {"f": "symbolic link", "module": "submodule"}
    assert get_texts(change) == {"was-link": (None, "target")}


def test_a_new_mode_an_empty_file_and_a_deletion_add_no_lines(repo_with_commit):
    repo_with_commit.stage({"empty": "", "src/g": None})
    repo_with_commit.run_git("update-index", "--chmod=+x", "f")
    change = read_scope(repo_with_commit)
    assert get_added_lines(change) == {"empty": [], "f": [], "src/g": []}
    assert get_texts(change)["src/g"] == (OTHER_TEXT, None)


def test_a_partial_clone_fetches_what_it_lacks(repo_with_commit, tmp_path):
    repo_with_commit.commit({"f": edit_lines(TEXT, 6)})
    repo_with_commit.run_git("config", "uploadpack.allowFilter", "true")
    clone = repo_with_commit.clone(tmp_path / "clone", "--filter=blob:none")
    clone.run_git("reset", "--soft", "HEAD~")
    assert get_added_lines(read_scope(clone)) == {"f": [6]}


def test_a_git_timeout_raises_a_user_error(repo_with_commit, monkeypatch):
    monkeypatch.setattr(command, "TIMEOUT_SECONDS", 0)
    with pytest.raises(UserError, match="partial clone"):
        read_scope(repo_with_commit)


def test_a_missing_blob_is_a_gap_and_not_an_empty_file(repo_with_commit):
    stage_entry(repo_with_commit, "100644", "f", "1" * 40)
    change = read_scope(repo_with_commit)
    assert (change.files, [gap.path for gap in change.gaps]) == ((), ["f"])


@pytest.mark.parametrize("directory", ["plain", "missing", "repo_with_commit/.git"])
def test_a_directory_outside_a_work_tree_is_an_error(repo_with_commit, tmp_path, monkeypatch, directory):
    (tmp_path / "plain").mkdir()
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    with pytest.raises(UserError) as raised:
        find_repository(tmp_path / directory, os.environ)
    assert raised.value.code == "no-repository"


def test_file_names_become_repository_paths(repo_with_commit, monkeypatch):
    monkeypatch.chdir(repo_with_commit.root / "src")
    repository = find_repository(repo_with_commit.root / "src", os.environ)
    assert [
        repository.get_relative_path(name, repo_with_commit.root / "src")
        for name in ("g", "../f", "./", "..")
    ] == [
        "src/g",
        "f",
        "src",
        ".",
    ]
    with pytest.raises(UserError, match="outside the repository"):
        repository.get_relative_path("../..", repo_with_commit.root / "src")


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_file_outside_a_sparse_checkout_is_read_from_the_index(repo_with_commit, index):
    repo_with_commit.run_git("sparse-checkout", "set", "--cone", index, "docs")
    assert blobs.read_tree_file(open_repository(repo_with_commit).git, "", "src/g") == OTHER_TEXT.encode()
