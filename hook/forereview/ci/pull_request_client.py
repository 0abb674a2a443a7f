"""Reads one pull request and publishes to it. A failed call becomes a warning, and changes no verdict."""

from collections.abc import Sequence

from forereview.ci.comment_commands import CommentCommand, parse_commands
from forereview.ci.comment_metadata import find_summary, format_reply_metadata, has_reply
from forereview.ci.comment_plan import PullRequestState, plan_comments
from forereview.ci.comment_state import ReplyState, SummaryState
from forereview.ci.host_calls import HostCall, HostCallExecutor
from forereview.ci.hosts.base import Comment, CommitState, HostAdapter
from forereview.ci.run_info import PullRequestInfo
from forereview.core.review import Review
from forereview.settings.schema import Settings

MAX_PERMISSION_CHECKS = 30
_MAX_REPLY_METADATA_LENGTH = 200


class PullRequestClient:
    def __init__(self, adapter: HostAdapter, shard: str) -> None:
        """Start reading the pull request in the background. `shard` is `I/N`, or empty."""
        self.capabilities = adapter.capabilities
        self._adapter = adapter
        self._shard = shard
        self._executor = HostCallExecutor()
        self._login_call = self._executor.start_call("identify the token's user", adapter.fetch_bot_login)
        self._comments_call = self._executor.start_call("read the comments", adapter.fetch_comments)
        self._pull_request_call = self._executor.start_call(
            "read the pull request", adapter.fetch_pull_request
        )
        self._status_calls: list[HostCall[None]] = []
        self._is_authorized_by_login: dict[str, bool] = {}

    def get_pull_request(self) -> PullRequestInfo | None:
        """Return the host's description of the pull request, or None if it could not be read."""
        return self._pull_request_call.get_result()

    def get_summary_state(self) -> SummaryState:
        """Return the state in this shard's last summary, or an empty state."""
        summary = find_summary(self._get_comments(), self._get_bot_login(), self._shard)
        if summary is None:
            return SummaryState(self._shard)
        return summary.state

    def reload_pull_request(self) -> None:
        """Read the comments and the pull request again. If a read fails, keep its previous result."""
        comments_call = self._executor.start_call("read the comments again", self._adapter.fetch_comments)
        pull_request_call = self._executor.start_call(
            "read the pull request", self._adapter.fetch_pull_request
        )
        if comments_call.get_result() is not None:
            self._comments_call = comments_call
        if pull_request_call.get_result() is not None:
            self._pull_request_call = pull_request_call

    def list_pending_commands(self, speakers: Sequence[str], trigger_comment_id: str) -> list[CommentCommand]:
        """Return the unhandled commands from users who have write access or are in `speakers`.

        Authorization depends only on the host's data, never on the text of a comment.
        """
        if not self.capabilities.supports_commands or not self._get_bot_login():
            return []
        handled_ids = set(self.get_summary_state().handled_comment_ids)
        all_commands = parse_commands(self._get_comments(), self._get_bot_login(), self._shard)
        commands = [command for command in all_commands if command.comment.id not in handled_ids]
        # Check the triggering comment first, then the newest, so other users cannot exhaust the limit.
        by_priority = sorted(commands, key=lambda command: command.is_in_comment(trigger_comment_id))[::-1]
        logins = list(dict.fromkeys(command.comment.author for command in by_priority))
        for login in logins[:MAX_PERMISSION_CHECKS]:
            if login not in self._is_authorized_by_login:
                self._is_authorized_by_login[login] = self._is_authorized(login, speakers)
        return [command for command in commands if self._is_authorized_by_login.get(command.comment.author)]

    def post_reply(self, comment: Comment, text: str) -> None:
        """Reply to `comment` with `text`, unless it already has a reply.

        A command is executed again if the summary that recorded it was rejected or deleted.
        """
        state = ReplyState(self._shard, comment.id)
        if has_reply(self._get_comments(), self._get_bot_login(), state):
            return
        max_length = self.capabilities.max_comment_length - _MAX_REPLY_METADATA_LENGTH
        body = format_reply_metadata(state, self.capabilities) + text[:max_length]
        if comment.thread_id:
            self._executor.run_call("reply", self._adapter.post_reply, comment, body)
        else:
            self._executor.run_call("reply", self._adapter.post_comment, body)

    def set_status(self, head_commit: str, state: CommitState, description: str) -> None:
        """Set the status and the reaction in the background, after any earlier update has finished."""
        for call in self._status_calls:
            call.get_result()
        name = f"forereview {self._shard}".strip()
        status_call = self._executor.start_call(
            "set the status", self._adapter.set_status, head_commit, state, name, description
        )
        self._status_calls = [status_call]
        if state != "skipped" and not self._shard:
            reaction_call = self._executor.start_call("react", self._adapter.update_reaction, state)
            self._status_calls.append(reaction_call)

    def withdraw_stale_approval(self, head_commit: str, settings: Settings) -> None:
        """Withdraw an earlier commit's approval, so that it does not cover the unreviewed `head_commit`."""
        if not settings.approve or self._shard:
            return
        pull_request = self.get_pull_request()
        if pull_request and not head_commit.startswith(pull_request.head_commit):
            return
        if head_commit not in self.get_summary_state().approved_commits:
            self._executor.start_call("withdraw the approval", self._adapter.set_approval, head_commit, False)

    def publish_review(
        self, review: Review, head_commit: str, state: SummaryState, settings: Settings
    ) -> Review:
        """Update the approval and the comments. Return `review`, compared with the last summary."""
        if settings.approve and not self._shard:
            # A review that is offline only because the key is missing does not earn an approval.
            has_passed = review.verdict == "pass" and review.offline == settings.offline
            is_approved = has_passed or head_commit in state.approved_commits
            self._executor.start_call("approve", self._adapter.set_approval, head_commit, is_approved)
        comments = self._comments_call.get_result()
        bot_login = self._get_bot_login()
        # Without either, the earlier comments are unknown and would all be posted again.
        if comments is None or not bot_login:
            return review
        pull_request = PullRequestState(comments, bot_login, self.capabilities, head_commit, state)
        plan = plan_comments(review, pull_request, settings)
        if plan.new_summary:
            self._executor.run_call("post the summary", self._adapter.post_comment, plan.new_summary)
        if plan.new_threads:
            self._executor.run_call(
                "comment on the code", self._adapter.post_inline_comments, head_commit, plan.new_threads
            )
        for comment, body in plan.edits:
            self._executor.run_call("edit a comment", self._adapter.edit_comment, comment, body)
        for comment, is_resolved in plan.resolutions:
            self._executor.run_call(
                "resolve a thread", self._adapter.set_thread_resolved, comment, is_resolved
            )
        return plan.review

    def collect_warnings(self) -> list[str]:
        """Wait for all calls to the host, and return a warning for each one that failed."""
        return self._executor.collect_warnings()

    def close(self) -> None:
        self._executor.close()

    def _get_bot_login(self) -> str:
        return self._login_call.get_result() or ""

    def _get_comments(self) -> Sequence[Comment]:
        return self._comments_call.get_result() or ()

    def _is_authorized(self, login: str, speakers: Sequence[str]) -> bool:
        if not login:
            return False
        if login.lower() in {speaker.lower().removeprefix("@") for speaker in speakers}:
            return True
        return bool(self._executor.run_call("check write access", self._adapter.has_write_access, login))
