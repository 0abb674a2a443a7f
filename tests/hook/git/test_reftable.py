"""A repository in the reftable format keeps HEAD and the other root refs out of files."""

import os
from pathlib import Path

import pytest

from forereview_lsp.repository_state import RepositoryState
from tests.hook.git.scenarios import open_repository
from tests.support.isolation import require_programs
from tests.support.repo import Repo

GIT_DIRECTORY = Path(__file__).parents[3] / ".venv" / "git" / "bin"


@pytest.fixture(params=["main", "linked"])
def work_tree(request, tmp_path, monkeypatch):
    """A work tree whose branch conflicts with the branch `other`."""
    require_programs(str(GIT_DIRECTORY / "git"))
    monkeypatch.setenv("PATH", str(GIT_DIRECTORY), prepend=os.pathsep)
    repo = Repo.create(tmp_path / "main", "--ref-format=reftable")
    repo.commit({"f": "base\n"})
    repo.run_git("checkout", "-qb", "other")
    repo.commit({"f": "other\n"})
    repo.run_git("checkout", "-q", "main")
    repo.commit({"f": "first\n"})
    repo.commit({"f": "second\n"})
    if request.param == "linked":
        repo.run_git("worktree", "add", "-q", str(tmp_path / "linked"))
        return Repo(tmp_path / "linked")
    return repo


@pytest.mark.parametrize("command", ["cherry-pick other", "revert HEAD~", "rebase other"])
def test_an_operation_is_detected_until_it_ends(work_tree, command):
    operation = command.split()[0]
    work_tree.run("git", *command.split())
    assert open_repository(work_tree).find_replay_operation() == operation
    work_tree.run_git(operation, "--abort")
    assert open_repository(work_tree).find_replay_operation() is None


def test_a_branch_named_like_a_root_ref_is_no_operation(work_tree):
    work_tree.run_git("branch", "REVERT_HEAD")
    assert open_repository(work_tree).find_replay_operation() is None


@pytest.mark.parametrize("command", ["reset --soft HEAD~", "symbolic-ref HEAD refs/heads/other"])
async def test_the_language_server_notices_that_head_moved(work_tree, command):
    state = RepositoryState(open_repository(work_tree))
    await state.reload_view()
    assert not state.has_changed()
    work_tree.run_git(*command.split())
    assert state.has_changed()
