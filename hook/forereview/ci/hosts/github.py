"""The adapter for GitHub and GitHub Enterprise.

It uses GraphQL for what the REST API lacks: review threads, and the login of an Actions token.
"""

import threading
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from typing import Any, NamedTuple

from forereview.ci.hosts.base import Comment, CommitState, HostCapabilities, HostError, InlineComment
from forereview.ci.hosts.github_compatible import GitHubCompatibleAdapter
from forereview.ci.hosts.http_client import MAX_PAGES, HttpClient
from forereview.ci.run_info import CiRun

_COMMENT_FIELDS = "fullDatabaseId body createdAt author { __typename login }"
_PAGE_INFO = "pageInfo { hasNextPage endCursor }"
_COMMENT_PAGE = f"{_PAGE_INFO} nodes {{ {_COMMENT_FIELDS} }}"
_THREAD_PAGE = f"{_PAGE_INFO} nodes {{ id isResolved comments(first: 100) {{ {_COMMENT_PAGE} }} }}"
_COMMENTS_QUERY = f"""query($owner: String!, $name: String!, $number: Int!) {{
  viewer {{ login }}
  repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{
    id comments(first: 100) {{ {_COMMENT_PAGE} }} reviewThreads(first: 100) {{ {_THREAD_PAGE} }}
  }} }}
}}"""
_STATUS_BY_GRAPHQL_ERROR = {
    "FORBIDDEN": HTTPStatus.FORBIDDEN,
    "INSUFFICIENT_SCOPES": HTTPStatus.FORBIDDEN,
    "NOT_FOUND": HTTPStatus.NOT_FOUND,
    "RATE_LIMITED": HTTPStatus.TOO_MANY_REQUESTS,
}


class _DatedComment(NamedTuple):
    created_at: str
    comment: Comment


class GitHubAdapter(GitHubCompatibleAdapter):
    """A comment's ID is `issues/NUMBER` or `pulls/NUMBER`. A thread's is `FIRST_COMMENT_NUMBER:NODE_ID`."""

    capabilities = HostCapabilities(
        max_comment_length=65_536, suggestion_syntax="suggestion", supports_commands=True
    )

    def __init__(self, ci_run: CiRun, token: str) -> None:
        # Enterprise Server has REST at /api/v3, and GraphQL at /api/graphql.
        base_url = ci_run.api_url.removesuffix("/v3")
        headers = {"authorization": f"Bearer {token}", "accept": "application/vnd.github+json"}
        super().__init__(ci_run, HttpClient(base_url, headers), ci_run.api_url.removeprefix(base_url))
        self._bot_login = ""
        self._reaction_id = 0
        self._reaction_lock = threading.Lock()
        self._can_resolve_threads = True

    def fetch_bot_login(self) -> str:
        if not self._bot_login:
            self._bot_login = self._run_graphql("query { viewer { login } }")["viewer"]["login"]
        return self._bot_login

    def fetch_comments(self) -> list[Comment]:
        owner, name = self._ci_run.repository.split("/")
        number = int(self._ci_run.pull_request_number)
        data = self._run_graphql(_COMMENTS_QUERY, owner=owner, name=name, number=number)
        self._bot_login = data["viewer"]["login"]
        pull_request = data["repository"]["pullRequest"]
        comments = []
        for node in self._iter_nodes(pull_request, "PullRequest", "comments", _COMMENT_PAGE):
            comments.append(_parse_comment(node, "issues"))
        for thread in self._iter_nodes(pull_request, "PullRequest", "reviewThreads", _THREAD_PAGE):
            nodes = list(self._iter_nodes(thread, "PullRequestReviewThread", "comments", _COMMENT_PAGE))
            for node in nodes:
                thread_id = f"{nodes[0]['fullDatabaseId']}:{thread['id']}"
                comments.append(_parse_comment(node, "pulls", thread_id, thread["isResolved"]))
        comments.sort(key=lambda dated: dated.created_at)
        return [dated.comment for dated in comments]

    def edit_comment(self, comment: Comment, body: str) -> None:
        collection, number = comment.id.split("/")
        path = f"{self._repository_path}/{collection}/comments/{number}"
        self._client.request_json("PATCH", path, {"body": body})

    def post_inline_comments(self, head_commit: str, comments: Sequence[InlineComment]) -> None:
        if not comments:
            return
        payloads = [_serialize_inline_comment(comment) for comment in comments]
        try:
            self._submit_review(
                commit_id=head_commit, event="COMMENT", body="New from forereview:", comments=payloads
            )
        except HostError as error:
            if error.status != HTTPStatus.UNPROCESSABLE_CONTENT or len(payloads) == 1:
                raise
            # GitHub rejects the entire review if one line is outside its version of the diff.
            self._post_comments_separately(head_commit, payloads)

    def post_reply(self, comment: Comment, body: str) -> None:
        if not comment.thread_id:
            self.post_comment(body)
            return
        first_comment_number = comment.thread_id.partition(":")[0]
        path = f"{self._pull_request_path}/comments/{first_comment_number}/replies"
        self._client.request_json("POST", path, {"body": body})

    def set_thread_resolved(self, comment: Comment, is_resolved: bool) -> None:
        if not comment.thread_id or not self._can_resolve_threads:
            return
        action = "resolveReviewThread" if is_resolved else "unresolveReviewThread"
        mutation = f"mutation($id: ID!) {{ {action}(input: {{threadId: $id}}) {{ thread {{ id }} }} }}"
        try:
            self._run_graphql(mutation, id=comment.thread_id.partition(":")[2])
        except HostError as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise
            # The mutation requires `contents: write`, which a team may deliberately not grant.
            self._can_resolve_threads = False

    def update_reaction(self, state: CommitState) -> None:
        path = f"{self._issue_path}/reactions"
        with self._reaction_lock:
            if state == "running":
                # If a cancelled run did not remove its reaction, this returns the existing one.
                self._reaction_id = self._client.request_json("POST", path, {"content": "eyes"})["id"]
            elif reaction_id := self._reaction_id:
                self._reaction_id = 0
                self._client.request_json("DELETE", f"{path}/{reaction_id}")

    def set_approval(self, head_commit: str, is_approved: bool) -> None:
        approvals = self._fetch_bot_approvals()
        if not is_approved:
            body = {"message": "forereview no longer approves this change."}
            for approval in approvals:
                path = f"{self._pull_request_path}/reviews/{approval['id']}/dismissals"
                self._client.request_json("PUT", path, body)
        elif all(approval["commit_id"] != head_commit for approval in approvals):
            self._submit_review(commit_id=head_commit, event="APPROVE")

    def _fetch_bot_approvals(self) -> list[Any]:
        approvals = []
        for page in self._client.iter_pages(f"{self._pull_request_path}/reviews?per_page=100"):
            for review in page:
                user = review["user"]
                if review["state"] == "APPROVED" and user and user["login"] == self.fetch_bot_login():
                    approvals.append(review)
        return approvals

    def _post_comments_separately(self, head_commit: str, payloads: Sequence[dict[str, object]]) -> None:
        path = f"{self._pull_request_path}/comments"
        rejected_count = 0
        for payload in payloads:
            try:
                self._client.request_json("POST", path, {"commit_id": head_commit, **payload})
            except HostError as error:
                if error.status != HTTPStatus.UNPROCESSABLE_CONTENT:
                    raise
                rejected_count += 1
        if rejected_count:
            message = f"the host rejected {rejected_count} of {len(payloads)} inline comments"
            raise HostError(message, HTTPStatus.UNPROCESSABLE_CONTENT)

    def _iter_nodes(self, parent: Any, parent_type: str, field: str, selection: str) -> Iterator[Any]:
        """Yield all nodes of the connection `parent[field]`, whose first page is already in `parent`."""
        query = f"""query($id: ID!, $after: String) {{
          node(id: $id) {{ ... on {parent_type} {{ {field}(first: 100, after: $after) {{ {selection} }} }} }}
        }}"""
        page = parent[field]
        for _ in range(MAX_PAGES):
            yield from page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return
            data = self._run_graphql(query, id=parent["id"], after=page["pageInfo"]["endCursor"])
            page = data["node"][field]
        raise HostError(f"the pull request has over {MAX_PAGES} pages of comments")

    def _run_graphql(self, query: str, **variables: object) -> Any:
        body = {"query": query, "variables": variables}
        result = self._client.send_request("POST", "/graphql", body, is_idempotent=True).data
        if not result.get("errors"):
            return result["data"]
        error_type = result["errors"][0].get("type")
        if error_type in _STATUS_BY_GRAPHQL_ERROR:
            status = _STATUS_BY_GRAPHQL_ERROR[error_type]
            raise HostError(f"POST /graphql: the host returned {error_type}", status)
        raise HostError("POST /graphql: the host returned an error")


def _parse_comment(
    node: Any, collection: str, thread_id: str = "", is_resolved: bool = False
) -> _DatedComment:
    author = node["author"] or {"login": "", "__typename": "User"}
    # GraphQL omits the `[bot]` suffix for an app that is an author, but not for one that is the viewer.
    login = author["login"].removesuffix("[bot]")
    if author["__typename"] == "Bot":
        login += "[bot]"
    comment = Comment(f"{collection}/{node['fullDatabaseId']}", login, node["body"], thread_id, is_resolved)
    return _DatedComment(node["createdAt"], comment)


def _serialize_inline_comment(comment: InlineComment) -> dict[str, object]:
    payload = {"path": comment.path, "body": comment.body, "line": comment.end_line, "side": "RIGHT"}
    if comment.line < comment.end_line:
        payload |= {"start_line": comment.line, "start_side": "RIGHT"}
    return payload
