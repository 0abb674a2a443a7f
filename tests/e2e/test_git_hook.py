"""The plain hook, under a real `git commit`."""

import os
import re
import shutil

import pytest

from tests.support.repo import Repo
from tests.support.sample_bug import BUGGY_SOURCE, ORIGINAL_SOURCE
from tests.support.tokens import generate_github_token

SECRET = f'x = "{generate_github_token()}"\n'


def run_commit(repo, *args, **options):
    return repo.run("git", "commit", "-m", "change", *args, **options)


def get_blocking_id(result):
    assert result.returncode == 1, result.stderr
    return re.search(r"\((\w+), blocks", result.stderr)[1]


@pytest.fixture
def repo_with_hook(repo):
    repo.commit({"a.py": "x = 1\n", "b.py": "y = 1\n"})
    assert repo.run_cli("init", "--offline").returncode == 0
    return repo


def test_commit_all_is_reviewed_and_can_be_dismissed_with_nothing_staged(repo_with_hook):
    repo_with_hook.write({"a.py": SECRET})
    repo_with_hook.run_cli("dismiss", get_blocking_id(run_commit(repo_with_hook, "-a")))
    assert run_commit(repo_with_hook, "-a").returncode == 0
    assert repo_with_hook.run_git("status", "--porcelain") == ""


def test_commit_path_reviews_that_path_and_honours_records_left_out_of_it(repo_with_hook):
    repo_with_hook.stage({"a.py": SECRET})
    repo_with_hook.write({"b.py": "y = 2\n"})
    assert run_commit(repo_with_hook, "b.py").returncode == 0
    repo_with_hook.run_cli("dismiss", get_blocking_id(run_commit(repo_with_hook, "a.py")))
    repo_with_hook.write({".forereview/state.jsonl": None})
    result = run_commit(repo_with_hook, "a.py")
    assert result.returncode == 0 and "not in this commit" in result.stderr


def test_an_amend_reviews_the_increment(repo_with_hook):
    repo_with_hook.commit({"a.py": SECRET})
    assert run_commit(repo_with_hook, "--amend").returncode == 0
    repo_with_hook.stage({"b.py": SECRET})
    assert "b.py:1" in run_commit(repo_with_hook, "--amend").stderr


@pytest.mark.parametrize("layout", ["worktree", "hooksPath", "bare PATH"])
def test_the_hook_runs_in_each_layout(repo, tmp_path, layout):
    repo.commit({"sub/a.py": "x = 1\n"})
    if layout == "worktree":
        repo.run_git("worktree", "add", str(tmp_path / "linked"))
        repo = Repo(tmp_path / "linked")
    if layout == "hooksPath":
        repo.run_git("config", "core.hooksPath", "tools/hooks")
    repo.run_cli("init", "--offline", cwd="sub")
    repo.stage({"sub/a.py": SECRET})
    env = {"PATH": os.path.dirname(shutil.which("git"))} if layout == "bare PATH" else {}
    assert get_blocking_id(run_commit(repo, cwd="sub", env=env))


def test_a_module_in_the_repository_is_never_imported(repo_with_hook):
    module_source = "open('ran', 'w')\n"
    repo_with_hook.stage({"forereview/__init__.py": module_source, "json.py": module_source})
    assert run_commit(repo_with_hook).returncode == 0 and not (repo_with_hook.root / "ran").exists()


def test_a_merge_is_reviewed_only_for_its_resolution(repo, model, command_provider):
    repo.commit({"stats.py": ORIGINAL_SOURCE, "a.py": "x = 1\n"})
    repo.run_git("branch", "topic")
    repo.commit({"stats.py": BUGGY_SOURCE, "a.py": "x = 2\n", "key.py": SECRET})
    repo.run_git("checkout", "-q", "topic")
    repo.commit({"a.py": "x = 3\n"})
    repo.run_cli("init")
    assert repo.run("git", "merge", "main").returncode == 1
    repo.stage({"a.py": "x = 5\n"})
    assert run_commit(repo).returncode == 0
    assert [request.units for request in model.requests] == [[("a.py", "-x = 3\n+x = 5")]]


def test_a_conflicted_cherry_pick_reports_that_the_entire_commit_is_reviewed(repo_with_hook):
    repo_with_hook.run_git("branch", "topic")
    picked_commit = repo_with_hook.commit({"a.py": "x = 2\n"})
    repo_with_hook.run_git("checkout", "-q", "topic")
    repo_with_hook.commit({"a.py": "x = 3\n"})
    repo_with_hook.run("git", "cherry-pick", picked_commit)
    repo_with_hook.stage({"a.py": "x = 4\n"})
    assert "A cherry-pick is under way" in run_commit(repo_with_hook).stderr
