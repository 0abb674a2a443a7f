"""The adapter for Gitea and Forgejo. Their API can neither resolve a thread nor offer a suggestion."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from http import HTTPStatus
from typing import Any, NamedTuple

from forereview.ci.hosts.base import Comment, CommitState, HostCapabilities, HostError, InlineComment
from forereview.ci.hosts.github_compatible import WRITE_PERMISSIONS, GitHubCompatibleAdapter
from forereview.ci.hosts.http_client import MAX_PAGES, HttpClient
from forereview.ci.run_info import CiRun

_PAGE_SIZE = 50
_MAX_CONCURRENT_REQUESTS = 6
_JOB_TOKEN_LOGINS = ("gitea-actions", "forgejo-actions")


class _ReviewList(NamedTuple):
    reviews: list[Any]
    hidden_draft_count: int
    """The number of other users' draft reviews."""


class GiteaAdapter(GitHubCompatibleAdapter):
    """A thread's ID is `NEW_LINE:OLD_LINE:PATH`, where one line is 0. All comments share one ID sequence."""

    capabilities = HostCapabilities(max_comment_length=65_000, supports_commands=True)

    def __init__(self, ci_run: CiRun, token: str) -> None:
        super().__init__(ci_run, HttpClient(ci_run.api_url, {"authorization": f"token {token}"}))
        self._bot_login = ""
        self._review_lock = threading.Lock()

    def fetch_bot_login(self) -> str:
        if not self._bot_login:
            self._bot_login = self._client.request_json("GET", "/user")["login"]
        return self._bot_login

    def fetch_comments(self) -> list[Comment]:
        with ThreadPoolExecutor(_MAX_CONCURRENT_REQUESTS) as pool:
            futures = [pool.submit(self._fetch_list, f"{self._issue_path}/comments")]
            for review in self._fetch_reviews().reviews:
                if review["comments_count"] and review["state"] != "PENDING":
                    path = f"{self._pull_request_path}/reviews/{review['id']}/comments"
                    futures.append(pool.submit(self._fetch_list, path))
        items = []
        for future in futures:
            items += future.result()
        items.sort(key=lambda item: (datetime.fromisoformat(item["created_at"]), item["id"]))
        resolved_thread_ids = {_build_thread_id(item) for item in items if item.get("resolver")}
        comments = []
        for item in items:
            thread_id = _build_thread_id(item)
            is_resolved = thread_id in resolved_thread_ids
            comments.append(Comment(str(item["id"]), _get_author(item), item["body"], thread_id, is_resolved))
        return comments

    def has_write_access(self, login: str) -> bool:
        # Any token can list the assignable users, who include all writers.
        assignees = {user["login"].lower() for user in self._fetch_list(f"{self._repository_path}/assignees")}
        if login.lower() not in assignees:
            return False
        # In a user's repository, they are exactly the owner and the writers.
        owner = self._ci_run.repository.partition("/")[0]
        if owner.lower() in assignees:
            return True
        # In an organisation's, they include read-only teams, and `permission` ignores teams that write.
        try:
            return self._is_in_writing_team(login) or super().has_write_access(login)
        except HostError as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise
            message = f"only an organisation owner's token can tell if {login} may write"
            raise HostError(message, HTTPStatus.FORBIDDEN) from None

    def edit_comment(self, comment: Comment, body: str) -> None:
        path = f"{self._repository_path}/issues/comments/{comment.id}"
        self._client.request_json("PATCH", path, {"body": body})

    def post_inline_comments(self, head_commit: str, comments: Sequence[InlineComment]) -> None:
        # Gitea accepts any path and line, so it never rejects a single comment.
        payloads = [
            {"path": comment.path, "new_position": comment.end_line, "body": comment.body}
            for comment in comments
        ]
        if payloads:
            self._submit_review(commit_id=head_commit, event="COMMENT", comments=payloads)

    def post_reply(self, comment: Comment, body: str) -> None:
        if not comment.thread_id:
            self.post_comment(body)
            return
        new_line, old_line, path = comment.thread_id.split(":", 2)
        payload = {"path": path, "new_position": int(new_line), "old_position": int(old_line), "body": body}
        try:
            self._submit_review(event="COMMENT", comments=[payload])
        except HostError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            self.post_comment(body)

    def set_thread_resolved(self, comment: Comment, is_resolved: bool) -> None:
        pass

    def update_reaction(self, state: CommitState) -> None:
        pass

    def set_approval(self, head_commit: str, is_approved: bool) -> None:
        approvals = []
        for review in self._fetch_reviews().reviews:
            is_active_approval = review["state"] == "APPROVED" and not review["dismissed"]
            if is_active_approval and _get_author(review) == self.fetch_bot_login():
                approvals.append(review)
        if not is_approved:
            # Only an administrator can dismiss a review, but its author can delete it.
            for approval in approvals:
                self._client.request_json("DELETE", f"{self._pull_request_path}/reviews/{approval['id']}")
        elif all(approval["commit_id"] != head_commit for approval in approvals):
            self._submit_review(commit_id=head_commit, event="APPROVED")

    def _is_in_writing_team(self, login: str) -> bool:
        for team in self._fetch_list(f"{self._repository_path}/teams"):
            if (team["units_map"] or {}).get("repo.code") not in WRITE_PERMISSIONS:
                continue
            try:
                return bool(self._client.request_json("GET", f"/teams/{team['id']}/members/{login}"))
            except HostError as error:
                if error.status not in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
                    raise
        return False

    def _submit_review(self, **fields: Any) -> None:
        # Concurrent calls would add their comments to one draft review, which the first to end would submit.
        with self._review_lock:
            # With a job's token, Gitea 1.25 uses any user's draft as that draft, and publishes it.
            if self.fetch_bot_login() in _JOB_TOKEN_LOGINS and self._fetch_reviews().hidden_draft_count:
                message = "someone has a draft review, which a job's token would publish"
                raise HostError(message, HTTPStatus.CONFLICT)
            super()._submit_review(**fields)

    def _fetch_list(self, path: str) -> list[Any]:
        items: list[Any] = []
        for page in self._client.iter_pages(path):
            items += page or []
        return items

    def _fetch_reviews(self) -> _ReviewList:
        # This list has no `Link` header. It omits other users' drafts, but its total count includes them.
        reviews: list[Any] = []
        for page_number in range(1, MAX_PAGES + 1):
            path = f"{self._pull_request_path}/reviews?limit={_PAGE_SIZE}&page={page_number}"
            response = self._client.send_request("GET", path)
            reviews += response.data
            total_count = int(response.headers["x-total-count"])
            is_past_end = not response.data and page_number * _PAGE_SIZE >= total_count
            if len(reviews) >= total_count or is_past_end:
                return _ReviewList(reviews, hidden_draft_count=total_count - len(reviews))
        raise HostError(f"the pull request has over {MAX_PAGES} pages of reviews")


def _get_author(item: Any) -> str:
    """Return the login of the author of `item`, a comment or a review, or "" if it is unknown."""
    # An item that was imported from another host is attributed to an account that did not write it.
    if item.get("original_author") or not item["user"]:
        return ""
    return str(item["user"]["login"])


def _build_thread_id(comment: Any) -> str:
    if "path" not in comment:
        return ""
    return f"{comment['position']}:{comment['original_position']}:{comment['path']}"
