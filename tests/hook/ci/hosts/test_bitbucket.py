import pytest

from forereview.ci.hosts.base import InlineComment
from tests.support.bitbucket import PERSONAL_TOKEN, Bitbucket
from tests.support.ci_jobs import create_host_adapter, run_ci_job, serve_pull_request
from tests.support.loopback_host import BOT_LOGIN
from tests.support.sample_bug import BUG_FINDING


@pytest.fixture
def host(repo, model):
    model.findings = [BUG_FINDING]
    with serve_pull_request(Bitbucket, repo) as server:
        yield server


def test_the_login_of_a_personal_token_comes_from_the_user_endpoint(host):
    assert create_host_adapter(host, BITBUCKET_TOKEN=PERSONAL_TOKEN).fetch_bot_login() == BOT_LOGIN
    assert host.threads == []


def test_the_login_of_an_access_token_comes_from_one_draft_comment(host):
    adapter = create_host_adapter(host)
    assert adapter.fetch_bot_login() == adapter.fetch_bot_login() == BOT_LOGIN
    assert [call.body["pending"] for call in host.calls if call.method == "POST"] == [True]
    assert [note.kind for thread in host.threads for note in thread.notes] == ["deleted"]


def test_a_thread_keeps_its_id_after_a_deletion_and_drafts_are_omitted(host):
    thread = host.add_comment("author", "Gone.", position={"path": "stats.py", "to": 6}, kind="deleted")
    for kind in ("text", "pending"):
        host.add_comment("author", kind, thread, kind=kind)
    [comment] = create_host_adapter(host).fetch_comments()
    assert comment.body == "text"
    assert comment.thread_id == str(thread.notes[0].id)


def test_a_comment_can_span_lines(host):
    create_host_adapter(host).post_inline_comments(
        host.head, [InlineComment("stats.py", 5, 6, "stats.py", 0, "Here.")]
    )
    assert host.inline_threads[0].position == {"path": "stats.py", "start_to": 5, "to": 6}


def test_comments_contain_no_html(host):
    run_ci_job(host)
    assert [("<!--" in body, "<details" in body, "<su" in body) for body in host.list_bot_comments()] == [
        (False,) * 3
    ] * 2


@pytest.mark.parametrize("options", [["--all-files"], ["--head", "HEAD"]])
def test_a_checkout_with_the_target_merged_into_the_source_is_accepted(host, tmp_path, options):
    clone = host.origin.clone(tmp_path / "clone", "--branch=topic")
    clone.run_git("merge", "-q", "--no-edit", "origin/main")
    result = clone.run_cli("ci", *options, env=host.environment)
    assert result.returncode == 1, result.stderr
    assert host.statuses[-1] == (host.head, "FAILED")
