"""The API calls that GitHub, Gitea and Forgejo have in common."""

from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from forereview.ci.hosts.base import CommitState, HostError
from forereview.ci.hosts.http_client import HttpClient
from forereview.ci.run_info import CiRun, PullRequestInfo, parse_github_pull_request

WRITE_PERMISSIONS = ("write", "admin", "owner")
# Gitea also has "warning" and "skipped", but either satisfies a required check.
_STATUS_STATES = {
    "running": "pending",
    "pass": "success",
    "blocked": "failure",
    "incomplete": "error",
    "skipped": "pending",
}
_MAX_DESCRIPTION_LENGTH = 140


class GitHubCompatibleAdapter:
    def __init__(self, ci_run: CiRun, client: HttpClient, path_prefix: str = "") -> None:
        self._ci_run = ci_run
        self._client = client
        self._repository_path = f"{path_prefix}/repos/{ci_run.repository}"
        self._pull_request_path = f"{self._repository_path}/pulls/{ci_run.pull_request_number}"
        self._issue_path = f"{self._repository_path}/issues/{ci_run.pull_request_number}"

    def fetch_pull_request(self) -> PullRequestInfo:
        return parse_github_pull_request(self._client.request_json("GET", self._pull_request_path))

    def has_write_access(self, login: str) -> bool:
        if not login:
            return False
        path = f"{self._repository_path}/collaborators/{quote(login, safe='')}/permission"
        try:
            access = self._client.request_json("GET", path)
        except HostError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return False
            raise
        return access["permission"] in WRITE_PERMISSIONS

    def post_comment(self, body: str) -> None:
        self._client.request_json("POST", f"{self._issue_path}/comments", {"body": body})

    def set_status(self, head_commit: str, state: CommitState, name: str, description: str) -> None:
        # GitHub rejects a description with a character outside the Basic Multilingual Plane.
        description = "".join(character for character in description if character <= "\uffff")
        status = {
            "state": _STATUS_STATES[state],
            "context": name,
            "description": description[:_MAX_DESCRIPTION_LENGTH],
        }
        if self._ci_run.run_url:
            status["target_url"] = self._ci_run.run_url
        self._client.request_json("POST", f"{self._repository_path}/statuses/{head_commit}", status)

    def _submit_review(self, **fields: Any) -> None:
        self._client.request_json("POST", f"{self._pull_request_path}/reviews", fields)
