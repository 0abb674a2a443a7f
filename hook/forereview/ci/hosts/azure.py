"""The adapter for pull requests in Azure Repos. A user's login is the ID of their identity.

An iteration is Azure's term for one push to a pull request.
"""

from collections.abc import Sequence
from functools import cached_property, partial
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

_API_VERSION_PARAMETER = "api-version=7.0"
_APPROVED_VOTE = 10
_NO_VOTE = 0
_RESOLVED_THREAD_STATUSES = ("fixed", "wontFix", "closed", "byDesign")
# A skipped review is not "notApplicable", which would satisfy a policy that requires the status.
_STATUS_STATES = {
    "running": "pending",
    "pass": "succeeded",
    "blocked": "failed",
    "incomplete": "error",
    "skipped": "pending",
}


class AzureAdapter:
    """A comment's ID is `THREAD_NUMBER-COMMENT_NUMBER`, because each thread numbers its comments from 1."""

    capabilities = HostCapabilities(max_comment_length=150_000, suggestion_syntax="suggestion")

    def __init__(self, ci_run: CiRun, token: str) -> None:
        self._ci_run = ci_run
        self._client = HttpClient(ci_run.api_url, {"authorization": f"Bearer {token}"})
        self._pull_request_path = f"pullRequests/{ci_run.pull_request_number}"
        self._threads_path = f"{self._pull_request_path}/threads"
        self._bot_login = ""

    @cached_property
    def _iteration_ids_by_commit(self) -> dict[str, int]:
        iterations = self._request_json("GET", f"{self._pull_request_path}/iterations")["value"]
        iterations = sorted(iterations, key=lambda iteration: iteration["id"])
        return {iteration["sourceRefCommit"]["commitId"]: iteration["id"] for iteration in iterations}

    def fetch_pull_request(self) -> PullRequestInfo:
        pull_request = self._request_json("GET", self._pull_request_path)
        author = pull_request["createdBy"]
        is_service_account = author.get("descriptor", "").startswith(("svc.", "aadsp."))
        return PullRequestInfo(
            base_commit=pull_request.get("lastMergeTargetCommit", {}).get("commitId", ""),
            base_branch=pull_request["targetRefName"].removeprefix("refs/heads/"),
            head_commit=pull_request["lastMergeSourceCommit"]["commitId"],
            is_fork=bool(pull_request.get("forkSource")),
            is_draft=bool(pull_request.get("isDraft")),
            is_bot=is_service_account or is_bot_login(author.get("uniqueName", "").partition("@")[0]),
            author=author["id"],
        )

    def fetch_bot_login(self) -> str:
        if not self._bot_login:
            path = f"/_apis/connectionData?{_API_VERSION_PARAMETER}-preview"
            self._bot_login = str(self._client.request_json("GET", path)["authenticatedUser"]["id"])
        return self._bot_login

    def fetch_comments(self) -> list[Comment]:
        comments = []
        timestamps_by_id = {}
        for thread in self._request_json("GET", self._threads_path)["value"]:
            if thread.get("isDeleted"):
                continue
            for item in thread["comments"]:
                if item.get("isDeleted") or item.get("commentType") == "system":
                    continue
                comment = _parse_comment(item, thread)
                comments.append(comment)
                # The fraction of a second has a variable length, so a trailing "Z" would break the order.
                timestamps_by_id[comment.id] = item["publishedDate"].removesuffix("Z")
        return sorted(comments, key=lambda comment: timestamps_by_id[comment.id])

    def has_write_access(self, login: str) -> bool:
        return False

    def post_comment(self, body: str) -> None:
        # An active thread would block the merge into a branch that requires all comments to be resolved.
        thread = {"comments": [_build_comment(body)], "status": "closed"}
        self._request_json("POST", self._threads_path, thread)

    def edit_comment(self, comment: Comment, body: str) -> None:
        thread_number, comment_number = comment.id.split("-")
        path = f"{self._threads_path}/{thread_number}/comments/{comment_number}"
        self._request_json("PATCH", path, {"content": body})

    def post_inline_comments(self, head_commit: str, comments: Sequence[InlineComment]) -> None:
        if not comments:
            return
        iteration_id = self._get_iteration_id(head_commit)
        tracking_ids = self._fetch_tracking_ids(iteration_id)
        post_each_comment(comments, partial(self._start_thread, iteration_id, tracking_ids))

    def post_reply(self, comment: Comment, body: str) -> None:
        thread_number, comment_number = comment.id.split("-")
        reply = _build_comment(body, parent_number=int(comment_number))
        self._request_json("POST", f"{self._threads_path}/{thread_number}/comments", reply)

    def set_thread_resolved(self, comment: Comment, is_resolved: bool) -> None:
        status = "fixed" if is_resolved else "active"
        self._request_json("PATCH", f"{self._threads_path}/{comment.thread_id}", {"status": status})

    def set_status(self, head_commit: str, state: CommitState, name: str, description: str) -> None:
        status: dict[str, object] = {
            "state": _STATUS_STATES[state],
            "description": description,
            "context": {"genre": "review", "name": name},
            "targetUrl": self._ci_run.run_url or None,
        }
        if self._ci_run.pull_request_number:
            # Without an iteration, a successful status would also cover later pushes.
            status["iterationId"] = self._get_iteration_id(head_commit)
            self._request_json("POST", f"{self._pull_request_path}/statuses", status)
        else:
            self._request_json("POST", f"commits/{head_commit}/statuses", status)

    def update_reaction(self, state: CommitState) -> None:
        """Do nothing: pull requests have no reactions."""

    def set_approval(self, head_commit: str, is_approved: bool) -> None:
        pull_request = self._request_json("GET", self._pull_request_path)
        # A vote names no commit, so it would also cover a later, unreviewed push.
        if is_approved and pull_request["lastMergeSourceCommit"]["commitId"] != head_commit:
            return
        bot_login = self.fetch_bot_login()
        votes = {reviewer["id"]: reviewer["vote"] for reviewer in pull_request.get("reviewers", [])}
        was_approved = votes.get(bot_login, _NO_VOTE) > _NO_VOTE
        if is_approved != was_approved:
            vote = _APPROVED_VOTE if is_approved else _NO_VOTE
            path = f"{self._pull_request_path}/reviewers/{bot_login}"
            self._request_json("PUT", path, {"id": bot_login, "vote": vote})

    def _request_json(
        self, method: str, relative_path: str, body: object = None, parameters: Sequence[str] = ()
    ) -> Any:
        """Send a request to `relative_path` under the repository. Each of `parameters` is `NAME=VALUE`."""
        if not self._ci_run.repository:
            raise HostError("from Azure Pipelines, only a repository in Azure Repos can be posted to")
        query = "&".join([*parameters, _API_VERSION_PARAMETER])
        path = f"/_apis/git/repositories/{self._ci_run.repository}/{relative_path}?{query}"
        return self._client.request_json(method, path, body)

    def _get_iteration_id(self, head_commit: str) -> int:
        if head_commit not in self._iteration_ids_by_commit:
            raise HostError(f"the pull request has no iteration for {head_commit[:12]}")
        return self._iteration_ids_by_commit[head_commit]

    def _fetch_tracking_ids(self, iteration_id: int) -> dict[str, int]:
        """Return, for each changed path, the ID with which a thread follows the file through later pushes."""
        path = f"{self._pull_request_path}/iterations/{iteration_id}/changes"
        tracking_ids = {}
        offset = 0
        while True:
            page = self._request_json("GET", path, parameters=["$top=2000", f"$skip={offset}"])
            for change in page["changeEntries"]:
                tracking_ids[change["item"].get("path")] = change["changeTrackingId"]
            if page.get("nextSkip", 0) <= offset:
                return tracking_ids
            offset = page["nextSkip"]

    def _start_thread(self, iteration_id: int, tracking_ids: dict[str, int], comment: InlineComment) -> None:
        file_path = f"/{comment.path}"
        thread = {
            "comments": [_build_comment(comment.body)],
            "status": "active",
            "threadContext": {
                "filePath": file_path,
                "rightFileStart": {"line": comment.line, "offset": 1},
                # A suggestion replaces exactly this span, not the lines that contain it.
                "rightFileEnd": {"line": comment.end_line, "offset": comment.last_line_width + 1},
            },
        }
        if file_path in tracking_ids:
            thread["pullRequestThreadContext"] = {
                "changeTrackingId": tracking_ids[file_path],
                "iterationContext": {
                    "firstComparingIteration": iteration_id,
                    "secondComparingIteration": iteration_id,
                },
            }
        self._request_json("POST", self._threads_path, thread)


def _parse_comment(item: Any, thread: Any) -> Comment:
    comment = Comment(f"{thread['id']}-{item['id']}", item["author"]["id"], item.get("content") or "")
    if not thread.get("threadContext"):
        return comment
    is_resolved = thread.get("status") in _RESOLVED_THREAD_STATUSES
    return comment._replace(thread_id=str(thread["id"]), is_resolved=is_resolved)


def _build_comment(body: str, parent_number: int = 0) -> dict[str, object]:
    return {"content": body, "commentType": "text", "parentCommentId": parent_number}
