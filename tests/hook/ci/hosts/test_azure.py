import pytest

from forereview.ci.hosts.base import InlineComment
from tests.support.azure import Azure
from tests.support.ci_jobs import create_host_adapter, run_ci_job, serve_pull_request
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE, BUGGY_SOURCE


@pytest.fixture
def host(repo, model):
    model.findings = [BUG_FINDING]
    with serve_pull_request(Azure, repo) as server:
        yield server


def test_a_suggestion_spans_its_whole_line_in_utf16(host):
    line = f"{BUGGY_LINE}  # \N{GRINNING FACE}"
    host.push({"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, line).replace("\n", "\r\n")})
    run_ci_job(host)
    [thread] = host.inline_threads
    assert thread.position["rightFileStart"] == {"line": 6, "offset": 1}
    assert thread.position["rightFileEnd"] == {"line": 6, "offset": len(line) + 2}


def test_no_text_of_the_model_becomes_a_logging_command(host, model):
    text = "Bad. ##vso[task.complete result=Succeeded;done=true]"
    model.findings = [
        {**BUG_FINDING, "title": text, "explanation": text, "trigger": text, "replacement": text}
    ]
    assert "##vso[task.complete" not in run_ci_job(host)["log"]


def test_a_file_on_a_later_page_of_changes_gets_its_thread(host):
    host.page_size = 1
    host.push({"a.py": "x = 1\n", "b.py": "x = 2\n"})
    create_host_adapter(host).post_inline_comments(
        host.head, [InlineComment("stats.py", 6, 6, "stats.py", 0, "Here.")]
    )
    assert host.list_bot_comments(is_inline=True) == ["Here."]


def test_the_summary_thread_is_created_resolved(host):
    create_host_adapter(host).post_comment("Summary.")
    assert host.threads[0].is_resolved


def test_system_and_deleted_comments_are_omitted(host):
    for kind in ("system", "deleted", "text"):
        host.add_comment("author", kind, kind=kind)
    assert [comment.body for comment in create_host_adapter(host).fetch_comments()] == ["text"]


def test_outside_a_pull_request_the_commit_gets_the_status(host):
    create_host_adapter(host, SYSTEM_PULLREQUEST_PULLREQUESTID="").set_status(
        host.head, "blocked", "forereview", "No."
    )
    assert host.head_status == "failed"


def test_code_on_another_host_is_reviewed_without_posting(host):
    report = run_ci_job(host, BUILD_REPOSITORY_PROVIDER="GitHub", BUILD_REPOSITORY_ID="acme/shop")
    assert report["exit_code"] == 1
    assert "Azure Repos" in report["log"]
    assert [call for call in host.calls if call.method != "GET"] == []
