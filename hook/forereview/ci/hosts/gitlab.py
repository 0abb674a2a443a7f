"""The adapter for merge requests on GitLab."""

import re
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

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

_DEVELOPER_ACCESS_LEVEL = 30
_MAX_DESCRIPTION_LENGTH = 255
_STATUS_STATES = {"pass": "success", "blocked": "failed", "incomplete": "failed", "skipped": "skipped"}


class GitLabAdapter:
    capabilities = HostCapabilities(
        max_comment_length=1_000_000, suggestion_syntax="suggestion:-{lines_above}+0", supports_commands=True
    )

    def __init__(self, ci_run: CiRun, token: str) -> None:
        self._ci_run = ci_run
        self._client = HttpClient(ci_run.api_url, {"authorization": f"Bearer {token}"})
        self._project_id = quote(ci_run.repository, safe="%")
        self._merge_request_path = f"/projects/{self._project_id}/merge_requests/{ci_run.pull_request_number}"
        self._bot_login = ""
        self._last_merge_request: Any = None
        self._user_ids: dict[str, int] = {}
        self._reaction_id = 0

    def fetch_pull_request(self) -> PullRequestInfo:
        merge_request = self._fetch_merge_request()
        author = merge_request["author"]
        # GitLab computes the diff of a new merge request in the background.
        diff_refs = merge_request["diff_refs"] or {}
        return PullRequestInfo(
            base_commit=diff_refs.get("start_sha") or "",
            base_branch=merge_request["target_branch"],
            head_commit=merge_request["sha"] or "",
            is_fork=merge_request["source_project_id"] != merge_request["target_project_id"],
            is_draft=merge_request["draft"],
            is_bot=bool(author.get("bot")) or is_bot_login(author["username"]),
            author=author["username"],
        )

    def fetch_bot_login(self) -> str:
        if not self._bot_login:
            self._bot_login = str(self._client.request_json("GET", "/user")["username"])
        return self._bot_login

    def fetch_comments(self) -> list[Comment]:
        comments = []
        for discussion in self._fetch_list("discussions"):
            # The text of an internal note must not be quoted in a public reply.
            notes = [note for note in discussion["notes"] if not (note["system"] or note.get("internal"))]
            thread_id = ""
            if any(note.get("position") for note in notes):
                thread_id = discussion["id"]
            is_resolved = all(note.get("resolved") for note in notes)
            for note in notes:
                login = note["author"]["username"]
                self._user_ids[login] = note["author"]["id"]
                comments.append(Comment(str(note["id"]), login, note["body"], thread_id, is_resolved))
        return sorted(comments, key=lambda comment: int(comment.id))

    def has_write_access(self, login: str) -> bool:
        """`login` must be the author of a comment that `fetch_comments` has returned."""
        path = f"/projects/{self._project_id}/members/all/{self._user_ids[login]}"
        try:
            member = self._client.request_json("GET", path)
        except HostError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return False
            raise
        is_active = member["state"] == "active" and member.get("membership_state", "active") == "active"
        return bool(is_active and member["access_level"] >= _DEVELOPER_ACCESS_LEVEL)

    def post_comment(self, body: str) -> None:
        self._request_json("POST", "notes", _build_note(body))

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._request_json("PUT", f"notes/{comment.id}", _build_note(body))

    def post_inline_comments(self, head_commit: str, comments: Sequence[InlineComment]) -> None:
        if comments:
            diff_refs = self._fetch_diff_refs(head_commit)
            post_each_comment(comments, partial(self._start_discussion, diff_refs))

    def post_reply(self, comment: Comment, body: str) -> None:
        if comment.thread_id:
            self._request_json("POST", f"discussions/{comment.thread_id}/notes", _build_note(body))
        else:
            # A reply would turn a single note into an unresolved thread, which can block the merge.
            self.post_comment(body)

    def set_thread_resolved(self, comment: Comment, is_resolved: bool) -> None:
        self._request_json("PUT", f"discussions/{comment.thread_id}", {"resolved": is_resolved})

    def set_status(self, head_commit: str, state: CommitState, name: str, description: str) -> None:
        """Add the status, which GitLab treats as a job, to the running pipeline.

        Otherwise GitLab would start a new pipeline, whose success would hide the failure of the real one.
        """
        # The CI job already shows this state. If it were cancelled, the pipeline would never end.
        if state == "running":
            return
        pipeline = self._ci_run.pipeline
        status: dict[str, object] = {
            # A status with the name of the CI job would replace that job.
            "name": f"{name} verdict",
            "state": _STATUS_STATES[state],
            "description": description[:_MAX_DESCRIPTION_LENGTH],
        }
        if self._ci_run.run_url:
            status["target_url"] = self._ci_run.run_url
        if pipeline.id:
            status["pipeline_id"] = int(pipeline.id)
        path = (
            f"/projects/{pipeline.project_id or self._project_id}/statuses/{pipeline.commit or head_commit}"
        )
        self._client.request_json("POST", path, status)

    def update_reaction(self, state: CommitState) -> None:
        if state == "running":
            self._reaction_id = self._add_reaction()
        elif reaction_id := self._reaction_id:
            self._reaction_id = 0
            self._request_json("DELETE", f"award_emoji/{reaction_id}")

    def set_approval(self, head_commit: str, is_approved: bool) -> None:
        approvals = self._request_json("GET", "approvals")["approved_by"]
        was_approved = any(approval["user"]["username"] == self.fetch_bot_login() for approval in approvals)
        if is_approved == was_approved:
            return
        try:
            if is_approved:
                self._request_json("POST", "approve", {"sha": head_commit})
            else:
                self._request_json("POST", "unapprove")
        except HostError as error:
            # A conflict means that there is a later push, which has its own run.
            if error.status != HTTPStatus.CONFLICT:
                raise

    def _request_json(self, method: str, relative_path: str, body: object = None) -> Any:
        """Send a request to `relative_path` under the merge request."""
        return self._client.request_json(method, f"{self._merge_request_path}/{relative_path}", body)

    def _fetch_merge_request(self) -> Any:
        self._last_merge_request = self._client.request_json("GET", self._merge_request_path)
        return self._last_merge_request

    def _fetch_list(self, relative_path: str) -> list[Any]:
        items = []
        for page in self._client.iter_pages(f"{self._merge_request_path}/{relative_path}?per_page=100"):
            items += page
        return items

    def _start_discussion(self, diff_refs: dict[str, Any], comment: InlineComment) -> None:
        position = {
            **diff_refs,
            "position_type": "text",
            "new_path": comment.path,
            "new_line": comment.end_line,
            "old_path": comment.old_path or comment.path,
        }
        # An unchanged line needs both line numbers, and an added line only the new one.
        if comment.old_line:
            position["old_line"] = comment.old_line
        self._request_json("POST", "discussions", {**_build_note(comment.body), "position": position})

    def _add_reaction(self) -> int:
        """Add the "eyes" reaction, and return its ID."""
        try:
            return int(self._request_json("POST", "award_emoji", {"name": "eyes"})["id"])
        except HostError as error:
            # GitLab returns 404 if the reaction exists, as it does after a cancelled run.
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            for award in self._fetch_list("award_emoji"):
                if award["name"] == "eyes" and award["user"]["username"] == self.fetch_bot_login():
                    return int(award["id"])
            raise

    def _fetch_diff_refs(self, head_commit: str) -> dict[str, Any]:
        """Return the three commits that identify the version of the diff for `head_commit`."""
        merge_request = self._last_merge_request or self._fetch_merge_request()
        diff_refs = merge_request["diff_refs"]
        if diff_refs and diff_refs["head_sha"] == head_commit:
            return dict(diff_refs)
        for version in self._fetch_list("versions"):
            if version["head_commit_sha"] == head_commit:
                return {
                    "base_sha": version["base_commit_sha"],
                    "start_sha": version["start_commit_sha"],
                    "head_sha": head_commit,
                }
        raise HostError(f"the merge request has no diff for {head_commit[:12]}")


def _build_note(body: str) -> dict[str, str]:
    """Return the JSON of a note with `body`, in which quick actions are disabled by indentation.

    GitLab executes a line such as `/merge` with the token's permissions, in old versions even in some code
    blocks.
    """
    return {"body": re.sub(r"(?m)^(?=/\w+(?:\s|$))", " ", body.replace("\r", ""))}
