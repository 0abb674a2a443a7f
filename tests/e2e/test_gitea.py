"""`forereview ci` and its adapter against a real Gitea, with the recipe as the workflow."""

import json
from pathlib import Path

import pytest

from forereview.ci.environment import detect_ci_run
from forereview.ci.hosts.base import HostError, InlineComment
from forereview.ci.hosts.gitea import GiteaAdapter
from forereview.ci.run_info import CiRun
from tests.support.gitea import poll_until_truthy, serve_gitea
from tests.support.repo import Repo
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE, BUGGY_SOURCE, FIXED_LINE, ORIGINAL_SOURCE

RECIPE_PATH = Path(__file__).parents[2] / "docs/recipes/gitea.yml"
CONTEXT_FIELDS = "api_url base_ref event_name ref repository run_id run_number server_url sha token".split()


class PullRequest:
    """A pull request with a bug, in a new private repository."""

    def __init__(self, gitea, repo):
        self.gitea = gitea
        self.repo = repo
        name = f"shop{next(gitea.numbers)}"
        self.repository = gitea.call_api("owner", "POST", "/user/repos", name=name, private=True)["full_name"]
        for user, permission in {"maintainer": "write", "reader": "read", "stranger": "read"}.items():
            self.call_repository_api("PUT", f"/collaborators/{user}", permission=permission)
        self.wait_for_job = gitea.register_runner(self.repository)
        repo.run_git("remote", "add", "origin", gitea.get_remote_url(self.repository))
        self.push({"stats.py": ORIGINAL_SOURCE, ".gitea/workflows/forereview.yml": RECIPE_PATH.read_text()})
        repo.run_git("switch", "-qc", "topic")
        repo.commit({"notes.txt": "The base is out of a shallow clone's reach.\n"})
        self.push({"stats.py": BUGGY_SOURCE})
        # Gitea processes a push in the background.
        poll_until_truthy(
            lambda: self.call_repository_api("POST", "/pulls", title="Simplify", head="topic", base="main")
        )
        self.job = self.wait_for_job()

    def call_repository_api(self, method, path, user="owner", /, **body):
        return self.gitea.call_api(user, method, f"/repos/{self.repository}{path}", **body)

    def push(self, files):
        self.head = self.repo.commit(files)
        self.repo.run_git("push", "-q", "origin", "HEAD")

    def add_comment(self, user, body):
        self.call_repository_api("POST", "/issues/1/comments", user, body=body)
        self.job = self.wait_for_job()

    @property
    def variables(self):
        event = self.repo.root.parent / "event.json"
        event.write_text(json.dumps(self.job["event"]))
        variables = {f"GITHUB_{name.upper()}": str(self.job[name]) for name in CONTEXT_FIELDS}
        return {**variables, "CI": "true", "GITEA_ACTIONS": "true", "GITHUB_EVENT_PATH": str(event)}

    def create_adapter(self):
        return GiteaAdapter(detect_ci_run(self.variables), self.job["token"])

    def run_ci(self):
        """Check out one commit, as actions/checkout does, and return the exit code of `forereview ci`."""
        clone = Repo.create(self.repo.root.parent / f"job{next(self.gitea.numbers)}")
        clone.run_git(
            "remote", "add", "origin", self.gitea.get_remote_url(self.repository, "job", self.job["token"])
        )
        clone.run_git("fetch", "-q", "--depth=1", "origin", self.job["ref"])
        clone.run_git("checkout", "-q", "FETCH_HEAD")
        result = clone.run_cli("ci", env=self.variables)
        print(result.stdout, result.stderr)
        return result.returncode

    @property
    def status(self):
        statuses = self.call_repository_api("GET", f"/commits/{self.head}/status")["statuses"]
        return next(status["status"] for status in statuses if status["context"] == "forereview")

    @property
    def bot_comments(self):
        return [
            comment for comment in self.create_adapter().fetch_comments() if comment.author == "gitea-actions"
        ]

    @property
    def inline_comments(self):
        first_review = self.call_repository_api("GET", "/pulls/1/reviews")[0]
        return self.call_repository_api("GET", f"/pulls/1/reviews/{first_review['id']}/comments")


@pytest.fixture(scope="module")
def gitea():
    with serve_gitea() as server:
        yield server


@pytest.fixture
def pull_request(gitea, repo, model):
    model.findings = [BUG_FINDING]
    return PullRequest(gitea, repo)


def test_a_bug_blocks_until_a_maintainer_accepts_it(pull_request, model):
    assert pull_request.run_ci() == 1
    assert pull_request.status == "failure"
    first = pull_request.bot_comments
    request_count = len(model.requests)
    [summary] = [comment for comment in first if not comment.thread_id]
    [inline] = pull_request.inline_comments
    assert inline["path"] == "stats.py"
    assert inline["position"] == 6
    assert BUG_FINDING["title"] in summary.body
    assert BUG_FINDING["title"] in inline["body"]

    assert pull_request.run_ci() == 1
    assert pull_request.status == "failure"
    assert pull_request.bot_comments == first
    assert len(model.requests) == request_count

    [finding] = pull_request.repo.review("--base", "main")["findings"]
    before = pull_request.bot_comments
    request_count = len(model.requests)
    pull_request.add_comment("stranger", f"@forereview accept {finding['id']} it is fine")
    pull_request.run_ci()
    assert pull_request.status == "failure"
    assert pull_request.bot_comments == before

    pull_request.add_comment(
        "maintainer", f"@forereview accept {finding['id']} no caller passes an empty list"
    )
    assert pull_request.run_ci() == 0
    assert pull_request.status == "success"
    assert len(model.requests) == request_count


def test_a_pushed_fix_is_shown_as_fixed(pull_request, model):
    assert pull_request.run_ci() == 1
    assert not any("fixed" in comment.body.lower() for comment in pull_request.bot_comments)
    model.findings = []
    pull_request.push({"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, FIXED_LINE)})
    pull_request.job = pull_request.wait_for_job()
    assert pull_request.run_ci() == 0
    assert pull_request.status == "success"
    assert ["fixed" in comment.body.lower() for comment in pull_request.bot_comments] == [True, True]


def test_a_command_in_a_findings_thread_needs_no_id(pull_request):
    assert pull_request.run_ci() == 1
    page = f"/{pull_request.repository}/pulls/1"
    pull_request.gitea.reply_in_browser(
        "maintainer", page, pull_request.inline_comments[0], "@forereview dismiss it is never empty"
    )
    pull_request.job = pull_request.wait_for_job()
    assert pull_request.run_ci() == 0
    assert pull_request.status == "success"
    assert pull_request.bot_comments[-1].thread_id == "6:0:stats.py"
    assert "is dismissed" in pull_request.bot_comments[-1].body


def test_the_adapter_posts_and_fetches_with_a_job_token(pull_request):
    adapter = pull_request.create_adapter()
    assert adapter.fetch_bot_login() == "gitea-actions"
    assert adapter.fetch_pull_request().head_commit == pull_request.head
    assert not adapter.fetch_pull_request().is_fork
    adapter.post_comment("summary")
    lines = [
        InlineComment("stats.py", 5, 6, "stats.py", 0, "one"),
        InlineComment("gone.py", 9, 9, "gone.py", 0, "outside the diff"),
    ]
    adapter.post_inline_comments(pull_request.head, lines)
    summary, first_inline, _ = adapter.fetch_comments()
    adapter.edit_comment(summary, "new summary")
    adapter.edit_comment(first_inline, "new one")
    replies = [f"reply {number}" for number in range(6)]  # Each is a review, and a page holds five.
    for reply in replies:
        adapter.post_reply(first_inline, reply)
    assert [(comment.body, comment.thread_id) for comment in adapter.fetch_comments()] == [
        ("new summary", ""),
        ("new one", "6:0:stats.py"),
        ("outside the diff", "9:0:gone.py"),
        *((reply, "6:0:stats.py") for reply in replies),
    ]

    [first] = [comment for comment in pull_request.inline_comments if comment["body"] == "new one"]
    pull_request.gitea.reply_in_browser("maintainer", f"/{pull_request.repository}/pulls/1", first, "why?")
    pull_request.job = pull_request.wait_for_job()
    last = adapter.fetch_comments()[-1]
    assert last.id == detect_ci_run(pull_request.variables).trigger_comment_id
    assert last.author == "maintainer"
    assert last.thread_id == first_inline.thread_id

    users = ("owner", "maintainer", "reader", "nobody")
    assert [adapter.has_write_access(user) for user in users] == [True, True, False, False]

    for is_approved in (True, True, False, False):
        adapter.set_approval(pull_request.head, is_approved)
        reviews = pull_request.call_repository_api("GET", "/pulls/1/reviews?page=2")
        assert [review["state"] for review in reviews].count("APPROVED") == is_approved

    for state in ("running", "incomplete", "skipped", "blocked", "pass"):
        adapter.set_status(pull_request.head, state, "forereview", "x" * 300)
        assert (pull_request.status == "success") == (state == "pass")


def test_a_draft_review_is_never_published(pull_request):
    adapter = pull_request.create_adapter()
    line = InlineComment("stats.py", 6, 6, "stats.py", 0, "one")
    adapter.post_inline_comments(pull_request.head, [line])
    pull_request.call_repository_api(
        "POST", "/pulls/1/reviews", "reader", body="draft", comments=[{"path": "stats.py", "body": "no"}]
    )
    with pytest.raises(HostError, match="draft review"):
        adapter.post_inline_comments(pull_request.head, [line])
    adapter.post_reply(adapter.fetch_comments()[0], "reply")
    ci_run = detect_ci_run(pull_request.variables)
    GiteaAdapter(ci_run, pull_request.gitea.create_token("maintainer")).post_inline_comments(
        pull_request.head, [line._replace(body="an account's")]
    )
    assert [comment.body for comment in adapter.fetch_comments()] == ["one", "reply", "an account's"]


def test_a_read_only_team_in_an_organisation_has_no_write_access(gitea):
    gitea.call_api("owner", "POST", "/orgs", username="firm")
    gitea.call_api("owner", "POST", "/orgs/firm/repos", name="shop")
    for user, access in {"maintainer": "write", "reader": "read"}.items():
        units = dict.fromkeys(("repo.code", "repo.pulls"), access)
        team = gitea.call_api(
            "owner", "POST", "/orgs/firm/teams", name=access, permission=access, units_map=units
        )
        gitea.call_api("owner", "PUT", f"/teams/{team['id']}/members/{user}")
        gitea.call_api("owner", "PUT", f"/teams/{team['id']}/repos/firm/shop")
    ci_run = CiRun("gitea", f"{gitea.url}/api/v1", "firm/shop", "1")
    administrator, writer = (
        GiteaAdapter(ci_run, gitea.create_token(user)) for user in ("owner", "maintainer")
    )
    users = ("maintainer", "reader", "stranger")
    assert [administrator.has_write_access(user) for user in users] == [True, False, False]
    assert [writer.has_write_access(user) for user in ("maintainer", "stranger")] == [True, False]
    with pytest.raises(HostError, match="owner's token"):
        writer.has_write_access("reader")
