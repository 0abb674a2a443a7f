"""The GitHub adapter, on a server that checks each request against GitHub's schemas."""

import pytest

from forereview.ci.environment import detect_ci_run
from forereview.ci.hosts.base import HostError, InlineComment
from forereview.ci.hosts.http_client import HttpClient
from forereview.ci.hosts.registry import create_adapter
from forereview.ci.run_info import PullRequestInfo
from tests.support.github import BOT_LOGIN, REPOSITORY, TOKEN, GitHub

HEAD = "a" * 40


@pytest.fixture
def host(request):
    with GitHub(is_enterprise=getattr(request, "param", False)) as server:
        yield server


@pytest.fixture
def adapter(host, tmp_path):
    env = host.build_environment(tmp_path)
    return create_adapter(detect_ci_run(env), env)


def build_inline_comment(line, end_line=0):
    return InlineComment("stats.py", line, end_line or line, "stats.py", 0, f"on {line}")


@pytest.mark.parametrize("host", [False, True], ids=["github.com", "enterprise"], indirect=True)
def test_posted_and_edited_comments_are_fetched(host, adapter):
    adapter.post_comment("summary")
    adapter.post_inline_comments(HEAD, [build_inline_comment(3), build_inline_comment(5, 6)])
    summary, first, second = adapter.fetch_comments()
    assert adapter.fetch_bot_login() == summary.author == first.author == BOT_LOGIN
    assert host.requests == ["issues_create_comment", "pulls_create_review", "query"]
    assert [(item.get("start_line"), item["line"]) for item in host.comments[1:]] == [(None, 3), (5, 6)]

    assert host.comments[0]["id"] == host.comments[1]["id"]
    assert summary.id != first.id
    adapter.edit_comment(summary, "new summary")
    adapter.edit_comment(first, "fixed")
    adapter.set_thread_resolved(first, True)
    adapter.post_reply(second, "one")
    adapter.post_reply(adapter.fetch_comments()[-1], "two")
    adapter.post_reply(summary, "three")
    assert [(item.body, item.thread_id, item.is_resolved) for item in adapter.fetch_comments()] == [
        ("new summary", "", False),
        ("fixed", first.thread_id, True),
        *((body, second.thread_id, False) for body in ("on 5", "one", "two")),
        ("three", "", False),
    ]
    adapter.set_thread_resolved(first, False)
    assert not host.resolved


def test_all_pages_of_comments_are_fetched_in_order(host, adapter):
    host.page_size = 2
    for _ in range(5):
        thread = host.add_comment(BOT_LOGIN, str(len(host.comments)), path="stats.py", line=1)["id"]
        for parent_id in (0, thread, thread, thread, thread):
            host.add_comment("maintainer", str(len(host.comments)), parent_id)
    assert [comment.body for comment in adapter.fetch_comments()] == [str(number) for number in range(30)]


def test_a_similar_login_or_a_deleted_account_is_not_the_bot(host, adapter):
    for author in ("github-actions", "", "other[bot]"):
        host.add_comment(author, "hello")
    assert adapter.fetch_bot_login() == BOT_LOGIN
    assert [comment.author for comment in adapter.fetch_comments()] == ["github-actions", "", "other[bot]"]


@pytest.mark.parametrize("position", [{}, {"path": "stats.py", "line": 1}])
def test_the_comment_that_started_a_run_can_be_found(host, adapter, tmp_path, position):
    ci_run = detect_ci_run(
        host.build_environment(tmp_path, host.add_comment("maintainer", "@forereview review", **position))
    )
    assert ci_run.pull_request_number == "7"
    assert adapter.fetch_comments()[0].id.endswith(f"/{ci_run.trigger_comment_id}")


def test_the_pull_request_is_fetched(host, adapter):
    host.head = HEAD
    host.head_repository = "other/shop"
    host.is_draft = True
    assert adapter.fetch_pull_request() == PullRequestInfo(
        host.base, "main", HEAD, is_fork=True, is_draft=True, author="author"
    )


def test_read_access_is_not_write_access(host, adapter):
    logins = ("owner", "maintainer", "stranger", "other[bot]", "")
    assert [adapter.has_write_access(login) for login in logins] == [True, True, False, False, False]
    host.forced_errors["repos_get_collaborator_permission_level"] = 403
    with pytest.raises(HostError, match="403"):
        adapter.has_write_access("owner")


def test_the_other_inline_comments_are_posted_if_one_is_rejected(host, adapter):
    host.lines_outside_diff = {2}
    with pytest.raises(HostError, match="rejected 1 of 3"):
        adapter.post_inline_comments(
            HEAD, [build_inline_comment(1), build_inline_comment(2), build_inline_comment(3, 4)]
        )
    assert [comment["body"] for comment in host.comments] == ["on 1", "on 3"]


def test_a_read_only_token_fails_once_and_silently_disables_resolving(host, adapter):
    adapter.post_inline_comments(HEAD, [build_inline_comment(1), build_inline_comment(2)])
    comments = adapter.fetch_comments()
    host.forced_errors["writes"] = 403
    host.requests.clear()
    with pytest.raises(HostError, match="403"):
        adapter.post_inline_comments(HEAD, [build_inline_comment(3), build_inline_comment(4)])
    for comment in comments:
        adapter.set_thread_resolved(comment, True)
    assert host.requests == ["pulls_create_review", "mutation"]


def test_a_graphql_error_raises_instead_of_returning_no_comments(host, adapter):
    host.forced_errors["query"] = 500
    with pytest.raises(HostError, match="graphql"):
        adapter.fetch_comments()


def test_only_a_pass_sets_a_successful_status(host, adapter):
    for state in ("running", "pass", "blocked", "incomplete", "skipped"):
        adapter.set_status(HEAD, state, "forereview", "🐛 " * 200)
    assert [item["state"] for item in host.statuses] == ["pending", "success", "failure", "error", "pending"]
    assert host.statuses[0]["target_url"].endswith("/actions/runs/1")


@pytest.mark.parametrize("existing_reactions", [{}, {"eyes": 1}])
def test_the_reaction_is_removed_when_the_review_ends(host, adapter, existing_reactions):
    host.reactions.update(existing_reactions)
    adapter.update_reaction("running")
    assert list(host.reactions) == ["eyes"]
    adapter.update_reaction("blocked")
    assert not host.reactions


def test_each_commit_is_approved_once_and_only_bot_approvals_are_withdrawn(host, adapter):
    host.page_size = 1
    host.reviews += [{"id": 1, "user": user, "state": "APPROVED"} for user in ({"login": "owner"}, None)]
    for head in (HEAD, HEAD, "b" * 40):
        adapter.set_approval(head, True)
    for _ in range(2):
        adapter.set_approval(HEAD, False)
    assert [review["state"] for review in host.reviews] == ["APPROVED"] * 2 + ["DISMISSED"] * 2
    assert host.requests.count("pulls_dismiss_review") == 2


@pytest.mark.parametrize(
    ("path", "body", "expected_error"),
    [
        ("/issues/7/comments", {"body": "x", "bdoy": "x"}, "Additional properties"),
        ("/issues/7/comments?pgae=1", {"body": "x"}, "pgae"),
        ("/issues/7/remarks", {"body": "x"}, "not described"),
        ("/pulls/7/reviews", {"comments": [{"path": "a", "body": "x", "new_position": 1}]}, "Additional"),
        (f"/statuses/{HEAD}", {"state": "warning"}, "is not one of"),
    ],
)
def test_the_fake_server_rejects_requests_that_violate_the_schema(host, path, body, expected_error):
    with pytest.raises(HostError):
        HttpClient(host.url, {"authorization": f"Bearer {TOKEN}"}).request_json(
            "POST", f"/repos/{REPOSITORY}{path}", body
        )
    assert expected_error in host.protocol_errors.pop()
