"""`forereview review` in a pull request's CI run does not pass on a checkout that lacks the change."""

import json
import os
from contextlib import nullcontext

import pytest

from forereview.ci.checkout import require_pull_request_checkout
from forereview.ci.trusted_base import detect_pull_request_base
from forereview.core.errors import UserError
from forereview.core.scope import Scope
from forereview.engine.request import prepare_request
from forereview.git.repository import find_repository


@pytest.fixture
def check_checkout(repo, tmp_path, monkeypatch):
    """Return a function that runs the check on `branch`, for a pull request from `topic` into `main`."""
    repo.commit({"a.py": "A = 1\n"})
    repo.run_git("checkout", "-qb", "topic")
    head = repo.commit({"b.py": "B = 1\n"})
    repo.run_git("checkout", "-qb", "formatted")
    repo.commit({"b.py": "B = 2\n"})
    repo.run_git("checkout", "-q", "main")
    base = repo.commit({"c.py": "C = 1\n"})
    repo.run_git("checkout", "-qb", "merged")
    repo.run_git("merge", "-q", "--no-edit", "topic")
    repo.run_git("remote", "add", "origin", str(repo.root))
    events = {
        "pull_request_target": {
            "pull_request": {"number": 7, "base": {"sha": base, "ref": "main"}, "head": {"sha": head}}
        },
        "issue_comment": {
            "issue": {"number": 7, "pull_request": {"url": ""}},
            "repository": {"default_branch": "main"},
        },
        "push": {"before": base},
    }

    def run_check(event_name, branch, scope, command=()):
        repo.run_git("checkout", "-q", "--detach", branch)
        if command:
            repo.run_git(*command)
        event_file = tmp_path / "event.json"
        event_file.write_text(json.dumps(events[event_name]))
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(event_file))
        repository = find_repository(repo.root, os.environ)
        pull_request_base = detect_pull_request_base(repository, os.environ)
        request = prepare_request(repository, scope, {}, "ci", os.environ, pull_request_base)
        require_pull_request_checkout(request, os.environ)

    return run_check


@pytest.mark.parametrize("event_name", ["pull_request_target", "issue_comment"])
@pytest.mark.parametrize(
    ("branch", "scope", "is_rejected"),
    [
        ("main", Scope(), True),
        ("main", Scope("files", paths=("a.py",)), True),
        ("main", Scope("range", "main"), True),
        ("main", Scope("range", "main", "topic"), False),
        ("main", Scope("diff"), False),
        ("topic", Scope("all-files"), False),
        ("merged", Scope("all-files"), False),
        ("formatted", Scope("all-files"), False),
    ],
)
def test_the_reviewed_commit_must_contain_the_head(check_checkout, event_name, branch, scope, is_rejected):
    expectation = pytest.raises(UserError, match="forereview ci") if is_rejected else nullcontext()
    with expectation:
        check_checkout(event_name, branch, scope)


def test_the_review_command_rejects_the_target_branch(check_checkout, repo):
    check_checkout("pull_request_target", "topic", Scope("all-files"))
    repo.run_git("checkout", "-q", "main")
    process = repo.run_cli("review", "--offline", "--all-files", env={"CI": "true"})
    assert process.returncode == 2
    assert "does not contain the pull request's head" in process.stderr


def test_a_staged_squash_of_the_change_is_accepted(check_checkout):
    check_checkout("pull_request_target", "main", Scope(), ("merge", "--squash", "topic"))


def test_a_push_is_not_checked(check_checkout):
    check_checkout("push", "main", Scope("all-files"))
