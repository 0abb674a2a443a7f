"""Which commit a run reviews and gives its status to, for each kind of event."""

import json
from pathlib import Path

import pytest

from forereview.ci.environment import detect_ci_run
from tests.support.github import BOT_LOGIN, GitHub
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE, BUGGY_SOURCE, FIXED_LINE, ORIGINAL_SOURCE
from tests.support.tokens import generate_github_token

NEVER_FAIL_CONFIG = {".forereview/config.toml": 'fail-on = "never"\n'}
DEFAULT_BRANCH_EVENT = {"repository": {"default_branch": "main"}}
PRE_COMMIT_ARGUMENTS = ("review", "--", "stats.py")


@pytest.fixture
def host(repo, model):
    """A pull request whose target has a later commit. `merged` is the host's test merge."""
    model.findings = [BUG_FINDING]
    with GitHub() as server:
        repo.commit({"stats.py": ORIGINAL_SOURCE})
        repo.run_git("branch", "topic")
        server.base = repo.commit({"later.py": "print(undefined)\n"})
        repo.run_git("checkout", "-q", "topic")
        server.head = repo.commit({"stats.py": BUGGY_SOURCE, **NEVER_FAIL_CONFIG})
        repo.run_git("checkout", "-qb", "merged", "main")
        repo.run_git("merge", "-q", "--no-edit", "topic")
        repo.run_git("checkout", "-q", "topic")
        yield server


@pytest.fixture
def run_job(repo, host, tmp_path):
    """Return a function that runs the command in a new shallow clone of `branch`.

    The default event is a push to the pull request.
    """

    def run_in_clone(*arguments, branch="topic", event=None, **variables):
        clone = repo.clone(tmp_path / f"clone{len(list(tmp_path.iterdir()))}", "--depth=1", "-b", branch)
        env = host.build_environment(tmp_path) | {
            "GITHUB_SHA": clone.run_git("rev-parse", "HEAD"),
            **variables,
        }
        if event:
            Path(env["GITHUB_EVENT_PATH"]).write_text(json.dumps(event))
        return clone.run_cli(*arguments, env=env)

    return run_in_clone


def get_last_status(host):
    return host.statuses[-1]["sha"], host.statuses[-1]["state"]


@pytest.mark.parametrize("branch", ["topic", "merged", "main"])
def test_the_change_alone_is_reviewed_whatever_is_checked_out(host, run_job, branch):
    result = run_job("ci", "--format=json", branch=branch)
    assert [finding["path"] for finding in json.loads(result.stdout)["findings"]] == ["stats.py"]
    assert get_last_status(host) == (host.head, "failure")


@pytest.mark.parametrize("options", [["--all-files"], ["--head", "HEAD"]])
@pytest.mark.parametrize(("branch", "exit_code", "state"), [("main", 2, "error"), ("merged", 1, "failure")])
def test_a_review_of_the_target_is_not_reported_as_the_pull_requests(
    host, run_job, options, branch, exit_code, state
):
    assert run_job("ci", *options, branch=branch).returncode == exit_code
    assert get_last_status(host) == (host.head, state)


def test_a_run_that_cannot_start_replaces_an_earlier_pass(host, run_job):
    run_job("ci", "--fail-on=never")
    assert run_job("ci", "--base=gone").returncode == 2
    assert get_last_status(host) == (host.head, "error")


def test_a_rerun_of_a_replaced_commit_posts_only_its_status(repo, model, host, run_job):
    old_head = host.head
    event = {"pull_request": host.pull_request}
    repo.run_git("checkout", "-qB", "forced", "topic~")
    model.findings = []
    host.head = repo.commit({"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, FIXED_LINE)})
    run_job("ci", "--approve", branch="forced")
    before = json.dumps([host.comments, host.reviews])
    model.findings = [BUG_FINDING]
    assert "newer head" in run_job("ci", "--approve", event=event).stdout
    assert get_last_status(host) == (old_head, "failure")
    assert json.dumps([host.comments, host.reviews]) == before


def build_merge_queue_event(repo, host):
    head = repo.run_git("rev-parse", "merged")
    entry = {"base_sha": host.base, "base_ref": "refs/heads/main", "head_sha": head}
    return head, {"merge_group": {**entry, "head_ref": f"refs/heads/gh-readonly-queue/main/pr-7-{host.base}"}}


def test_a_merge_queue_gets_a_status_that_honours_the_comments(repo, host, run_job):
    head, event = build_merge_queue_event(repo, host)
    run_job("ci", branch="merged", event=event)
    assert get_last_status(host) == (head, "failure")
    assert host.comments == []
    run_job("ci")
    host.add_comment("maintainer", "@forereview accept never empty", host.comments[1]["id"])
    run_job("ci")
    host.is_draft = True
    posted = [comment["body"] for comment in host.comments if comment["author"] == BOT_LOGIN]
    run_job("ci", "--skip=drafts", branch="merged", event=event)
    assert get_last_status(host) == (head, "success")
    assert [comment["body"] for comment in host.comments if comment["author"] == BOT_LOGIN] == posted


def test_pre_commit_takes_no_settings_from_the_change_in_a_queue_or_after_a_comment(repo, host, run_job):
    comment_event = {
        "issue": {"number": 7, "pull_request": {"url": ""}},
        "comment": {"id": 1},
        **DEFAULT_BRANCH_EVENT,
    }
    for event in (build_merge_queue_event(repo, host)[1], comment_event):
        assert run_job(*PRE_COMMIT_ARGUMENTS, branch="merged", event=event, PRE_COMMIT="1").returncode == 1


@pytest.mark.parametrize("before", ["0" * 40, "1" * 40], ids=["first", "forced"])
@pytest.mark.parametrize(("branch", "exit_code"), [("topic", 1), ("main", 2)])
def test_a_push_without_a_previous_commit_is_compared_with_the_default_branch(
    run_job, before, branch, exit_code
):
    result = run_job(
        "ci",
        branch=branch,
        event={"before": before, **DEFAULT_BRANCH_EVENT},
        GITHUB_REF=f"refs/heads/{branch}",
    )
    assert result.returncode == exit_code, result.stderr


@pytest.mark.parametrize(("branch", "default_branch"), [("topic", "main"), ("main", "")])
def test_the_default_branch_is_detected_on_gitlab(branch, default_branch):
    assert (
        detect_ci_run(
            {"GITLAB_CI": "1", "CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": branch}
        ).default_branch
        == default_branch
    )


def test_a_checkout_with_the_target_branch_name_is_not_trusted(repo, host, tmp_path):
    repo.run_git("checkout", "-qB", "main", "topic")
    host.base = "1" * 40
    result = repo.run_cli("ci", env=host.build_environment(tmp_path))
    assert result.returncode == 2
    assert get_last_status(host) == (host.head, "error")


def test_the_status_counts_the_files_that_were_skipped(repo, host, run_job):
    host.head = repo.commit({"logo.png": b"\0"})
    run_job("ci")
    assert host.statuses[-1]["description"] == "1 blocking finding; skipped: 1 binary"


def test_a_secret_in_a_commit_message_is_reported_in_the_summary(repo, host, run_job):
    host.head = repo.commit(message=f"Use {generate_github_token()}")
    assert run_job("ci", "--offline").returncode == 1
    assert "in the message of commit" in json.dumps(host.comments)
    assert generate_github_token() not in json.dumps([host.comments, host.reviews, host.statuses])
