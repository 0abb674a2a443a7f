"""The adapter for pull requests on Bitbucket Cloud. A user's login is their UUID."""

from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from forereview.ci.hosts.base import (
    Comment,
    CommitState,
    HostCapabilities,
    HostError,
    InlineComment,
    post_each_comment,
)
from forereview.ci.hosts.http_client import HttpClient
from forereview.ci.run_info import CiRun, PullRequestInfo, is_bot_login

_MAX_STATUS_KEY_LENGTH = 40
_STATUS_STATES = {
    "running": "INPROGRESS",
    "pass": "SUCCESSFUL",
    "blocked": "FAILED",
    "incomplete": "FAILED",
    "skipped": "STOPPED",
}


class BitbucketAdapter:
    capabilities = HostCapabilities(max_comment_length=32_000, hides_html_comments=False)

    def __init__(self, ci_run: CiRun, token: str) -> None:
        """`token` is an access token, or a user's API token as `EMAIL:TOKEN`."""
        authorization = f"Bearer {token}"
        if ":" in token:
            authorization = f"Basic {b64encode(token.encode()).decode()}"
        self._ci_run = ci_run
        self._client = HttpClient(ci_run.api_url, {"authorization": authorization})
        self._repository_path = f"/repositories/{ci_run.repository}"
        self._pull_request_path = f"{self._repository_path}/pullrequests/{ci_run.pull_request_number}"
        self._bot_login = ""
        self._source_branch = ""

    def fetch_pull_request(self) -> PullRequestInfo:
        pull_request = self._client.request_json("GET", self._pull_request_path)
        source = pull_request["source"]
        destination = pull_request["destination"]
        author = pull_request["author"]
        self._source_branch = source["branch"]["name"]
        # The API abbreviates commit IDs to 12 digits, and git fetches only by a full ID.
        head_commit = source["commit"]["hash"]
        if self._ci_run.pull_request.head_commit.startswith(head_commit):
            head_commit = self._ci_run.pull_request.head_commit
        return PullRequestInfo(
            base_branch=destination["branch"]["name"],
            head_commit=head_commit,
            is_fork=(source["repository"] or {}).get("uuid") != destination["repository"]["uuid"],
            is_draft=bool(pull_request.get("draft")),
            is_bot=author["type"] == "app_user" or is_bot_login(author.get("nickname", "")),
            author=author["uuid"],
        )

    def fetch_bot_login(self) -> str:
        if not self._bot_login:
            self._bot_login = str(self._fetch_token_user()["uuid"])
        return self._bot_login

    def fetch_comments(self) -> list[Comment]:
        items = []
        path = f"{self._pull_request_path}/comments?pagelen=100"
        for page in self._client.iter_pages(path, lambda response: response.data.get("next")):
            items += page["values"]
        comments = []
        roots_by_id: dict[int, Any] = {}
        for item in sorted(items, key=lambda item: item["id"]):
            parent_id = (item.get("parent") or {}).get("id", 0)
            root = roots_by_id.get(parent_id, item)
            roots_by_id[item["id"]] = root
            if not item.get("deleted") and not item.get("pending"):
                comments.append(_parse_comment(item, root))
        return comments

    def has_write_access(self, login: str) -> bool:
        return False

    def post_comment(self, body: str) -> None:
        self._create_comment(body)

    def edit_comment(self, comment: Comment, body: str) -> None:
        path = f"{self._pull_request_path}/comments/{comment.id}"
        self._client.request_json("PUT", path, {"content": {"raw": body}})

    def post_inline_comments(self, head_commit: str, comments: Sequence[InlineComment]) -> None:
        post_each_comment(comments, self._post_inline_comment)

    def post_reply(self, comment: Comment, body: str) -> None:
        self._create_comment(body, parent={"id": int(comment.id)})

    def set_thread_resolved(self, comment: Comment, is_resolved: bool) -> None:
        self._set_flag(f"comments/{comment.thread_id}/resolve", is_resolved)

    def set_status(self, head_commit: str, state: CommitState, name: str, description: str) -> None:
        ci_run = self._ci_run
        web_url = f"https://bitbucket.org/{ci_run.repository}/pull-requests/{ci_run.pull_request_number}"
        status = {
            "key": name[:_MAX_STATUS_KEY_LENGTH],
            "name": name,
            "state": _STATUS_STATES[state],
            "description": description,
            "url": ci_run.run_url or web_url,
        }
        # A status is associated with a pull request through its branch.
        if branch := ci_run.pipeline.branch or self._source_branch:
            status["refname"] = branch
        path = f"{self._repository_path}/commit/{head_commit}/statuses/build"
        self._client.request_json("POST", path, status)

    def update_reaction(self, state: CommitState) -> None:
        """Do nothing: pull requests have no reactions."""

    def set_approval(self, head_commit: str, is_approved: bool) -> None:
        pull_request = self._client.request_json("GET", self._pull_request_path)
        # An approval names no commit, so it would also cover a later, unreviewed push.
        if is_approved and not head_commit.startswith(pull_request["source"]["commit"]["hash"]):
            return
        participants = pull_request["participants"]
        approvers = [participant["user"]["uuid"] for participant in participants if participant["approved"]]
        was_approved = self.fetch_bot_login() in approvers
        if is_approved != was_approved:
            self._set_flag("approve", is_approved)

    def _fetch_token_user(self) -> Any:
        try:
            return self._client.request_json("GET", "/user")
        except HostError as error:
            if error.status not in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                raise
        # An access token cannot read /user. It can create a draft comment, which only its author sees.
        draft = self._create_comment("forereview is starting.", pending=True)
        with suppress(HostError):
            self._client.request_json("DELETE", f"{self._pull_request_path}/comments/{draft['id']}")
        return draft["user"]

    def _create_comment(self, body: str, **fields: object) -> Any:
        path = f"{self._pull_request_path}/comments"
        return self._client.request_json("POST", path, {"content": {"raw": body}, **fields})

    def _post_inline_comment(self, comment: InlineComment) -> None:
        position = {"path": comment.path, "to": comment.end_line}
        if comment.line < comment.end_line:
            position["start_to"] = comment.line
        self._create_comment(comment.body, inline=position)

    def _set_flag(self, relative_path: str, is_set: bool) -> None:
        """Create or delete the resource at `relative_path`. Succeed if it is already in that state."""
        if is_set:
            method = "POST"
            unchanged_status = HTTPStatus.CONFLICT
        else:
            method = "DELETE"
            unchanged_status = HTTPStatus.NOT_FOUND
        try:
            self._client.request_json(method, f"{self._pull_request_path}/{relative_path}")
        except HostError as error:
            if error.status != unchanged_status:
                raise


def _parse_comment(item: Any, root: Any) -> Comment:
    """Convert `item`, a comment in the thread whose first comment is `root`."""
    thread_id = ""
    if root.get("inline"):
        thread_id = str(root["id"])
    return Comment(
        id=str(item["id"]),
        # The comment of a closed account has no user.
        author=(item.get("user") or {}).get("uuid", ""),
        body=item["content"]["raw"],
        thread_id=thread_id,
        # In a list of comments, a resolution is an empty object.
        is_resolved=root.get("resolution") is not None,
    )
