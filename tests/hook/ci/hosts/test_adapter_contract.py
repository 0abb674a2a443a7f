"""Behaviour that the GitLab, Azure DevOps and Bitbucket adapters share, directly and through the command."""

import pytest

from forereview.ci.environment import detect_ci_run
from forereview.ci.hosts.base import HostError, InlineComment
from tests.support.azure import Azure
from tests.support.bitbucket import Bitbucket
from tests.support.ci_jobs import create_host_adapter, run_ci_job, serve_pull_request
from tests.support.gitlab import GitLab
from tests.support.loopback_host import BOT_LOGIN, TOKEN
from tests.support.model import build_error_response
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE, BUGGY_SOURCE, FIXED_LINE

INLINE_COMMENT = InlineComment("stats.py", 6, 6, "stats.py", 0, "Here.")


@pytest.fixture(params=[GitLab, Azure, Bitbucket])
def host(request, repo, model):
    model.findings = [BUG_FINDING]
    with serve_pull_request(request.param, repo) as server:
        yield server


def test_a_bug_is_reported_once_and_resolved_by_its_fix(host, model):
    host.page_size = 2
    for number in range(5):
        host.add_comment("author", f"Comment {number}, which moves the summary to a later page.")

    first = run_ci_job(host)
    assert first["exit_code"] == 1, first["log"]
    assert host.head_status == host.failure_status, first["log"]
    [summary] = host.list_bot_comments(is_inline=False)
    [inline] = host.list_bot_comments(is_inline=True)
    assert BUG_FINDING["title"] in summary
    assert BUG_FINDING["title"] in inline
    assert FIXED_LINE in inline

    request_count = len(model.requests)
    assert run_ci_job(host)["exit_code"] == 1
    assert host.head_status == host.failure_status
    assert len(host.list_bot_comments()) == 2
    assert len(model.requests) == request_count
    assert not host.inline_threads[0].is_resolved

    model.findings = []
    host.push({"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, FIXED_LINE)})
    assert run_ci_job(host)["exit_code"] == 0
    assert host.head_status == host.success_status
    assert [thread.is_resolved for thread in host.inline_threads] == [True]
    [edited] = host.list_bot_comments(is_inline=False)
    assert edited != summary
    assert [call for call in host.rejected_calls if call[1] != "/2.0/user"] == []


@pytest.mark.parametrize("token_problem", ["read-only", "wrong token", "no token"])
def test_a_token_that_cannot_post_changes_neither_verdict_nor_findings(host, token_problem):
    host.is_read_only = token_problem == "read-only"
    [name] = [name for name, value in host.environment.items() if value == TOKEN]
    token = {"read-only": TOKEN, "wrong token": "dummy-wrong", "no token": ""}[token_problem]
    report = run_ci_job(host, **{name: token})
    assert report["exit_code"] == 1
    assert [finding["title"] for finding in report["findings"]] == [BUG_FINDING["title"]]
    assert BUG_FINDING["title"] in report["log"]
    assert TOKEN not in report["log"]
    assert host.list_bot_comments() == []
    assert host.statuses == []


def test_an_outage_fails_the_job_and_the_status(host, model):
    model.script["findings"] = build_error_response(400)
    report = run_ci_job(host)
    assert report["verdict"] == "incomplete"
    assert report["exit_code"] == 3
    assert host.head_status in (host.failure_status, "error")


def test_a_copy_of_a_bot_comment_by_another_author_is_ignored(host):
    run_ci_job(host)
    for thread in host.threads:
        thread.notes[0].author = "author"
    run_ci_job(host)
    assert len(host.list_bot_comments()) == 2


def test_the_pull_request_is_fetched(host):
    pull_request = create_host_adapter(host).fetch_pull_request()
    assert pull_request.base_branch == "main"
    assert pull_request.author == "author"
    assert not pull_request.is_fork
    assert not pull_request.is_draft
    assert pull_request.base_commit in (host.base, "")
    assert pull_request.head_commit in (host.head, host.head[:12])
    assert not pull_request.is_bot
    host.is_draft = host.is_fork = True
    pull_request = create_host_adapter(host).fetch_pull_request()
    assert pull_request.is_draft
    assert pull_request.is_fork


def test_threads_are_fetched_in_order_replied_to_and_reopened(host):
    adapter = create_host_adapter(host)
    adapter.post_inline_comments(host.head, [INLINE_COMMENT])
    adapter.post_comment("Summary.")
    host.add_comment("author", "Why?", host.inline_threads[0])
    adapter.post_reply(adapter.fetch_comments()[2], "Because.")
    adapter.edit_comment(adapter.fetch_comments()[1], "Edited.")
    first, summary, question, reply = comments = adapter.fetch_comments()
    assert [comment.body for comment in comments] == ["Here.", "Edited.", "Why?", "Because."]
    assert [comment.author == adapter.fetch_bot_login() for comment in comments] == [True, True, False, True]
    assert first.thread_id == question.thread_id == reply.thread_id != summary.thread_id == ""
    for is_resolved in (True, True, False, False):
        adapter.set_thread_resolved(reply, is_resolved)
        assert {comment.is_resolved for comment in adapter.fetch_comments() if comment.thread_id} == {
            is_resolved
        }


def test_the_next_inline_comment_is_posted_after_one_is_rejected(host):
    with pytest.raises(HostError, match="400"):
        create_host_adapter(host).post_inline_comments(
            host.head, [INLINE_COMMENT._replace(line=0, end_line=0), INLINE_COMMENT]
        )
    assert host.list_bot_comments() == ["Here."]


def test_the_longest_comment_fits(host):
    adapter = create_host_adapter(host)
    adapter.post_comment("x" * adapter.capabilities.max_comment_length)


def test_only_a_pass_sets_a_successful_status(host):
    for state in ("running", "running", "blocked", "blocked", "incomplete", "skipped"):
        create_host_adapter(host).set_status(host.head, state, "forereview", "Why. " * 100)
        assert host.head_status not in (host.success_status, "notApplicable")
    create_host_adapter(host).set_status(host.head, "pass", "forereview", "Clean.")
    assert host.head_status == host.success_status


def test_approval_is_given_and_withdrawn_once(host):
    host.approvers.add("author")
    adapter = create_host_adapter(host)
    for is_approved in (False, True, True, False, False):
        adapter.set_approval(host.head, is_approved)
        assert host.approvers == ({"author", BOT_LOGIN} if is_approved else {"author"})


def test_a_superseded_run_cannot_pass_the_newer_push(host):
    adapter = create_host_adapter(host)
    reviewed = host.head
    host.push({"more.py": "x = 1\n"})
    adapter.set_status(reviewed, "pass", "forereview", "Clean.")
    adapter.set_approval(reviewed, True)
    assert host.statuses == [(reviewed, host.success_status)]
    assert host.approvers == set()


def test_another_ci_service_can_name_the_host(host):
    ci_run = detect_ci_run(host.environment)
    repository = "acme/shop" if ci_run.host == "gitlab" else ci_run.repository
    unset = {name: "" for name, value in host.environment.items() if value != TOKEN}
    options = [f"--host={ci_run.host}", f"--api-url={ci_run.api_url}", f"--repo={repository}", "--pr=7"]
    report = run_ci_job(host, *options, **unset)
    assert report["exit_code"] == 1, report["log"]
    assert host.head_status == host.failure_status, report["log"]
    assert len(host.list_bot_comments()) == 2, report["log"]
