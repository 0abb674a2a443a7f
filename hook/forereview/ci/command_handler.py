"""Executes the `@forereview` commands in a pull request's comments, and replies to them."""

from collections.abc import Mapping, Sequence
from typing import Any

from forereview.ci.comment_commands import OBJECTION_VERB, VERBS, CommentCommand
from forereview.ci.comment_text import can_store_records
from forereview.ci.pull_request_client import PullRequestClient
from forereview.ci.run_info import PullRequestInfo
from forereview.core.errors import UserError
from forereview.core.finding import Finding
from forereview.core.review import Review
from forereview.engine.explain import request_explanation
from forereview.engine.request import ReviewRequest
from forereview.model_review.passes.explanation import EXPLAIN, WEIGH_OBJECTION
from forereview.reports.markdown_elements import escape_markdown, format_code_block, format_finding_markdown
from forereview.secret_scan.masking import mask_secrets
from forereview.state.decisions import MAX_REASON_LENGTH, build_draft_record
from forereview.state.records import serialize_record
from forereview.state.state_file import finalize_records

MAX_COMMENTS_PER_RUN = 20
MAX_MODEL_REQUESTS = 5
MIN_OBJECTION_WORDS = 3
_RECORD_ACTIONS_BY_VERB = {"accept": "accept", "dismiss": "dismiss", "resolved": "dismiss"}


class _CommandDeferred(Exception):
    """The command cannot be executed in this run, and remains pending for the next one."""


class CommandHandler:
    """Each `_execute_*` method returns the reply to its command, which is empty if there is to be none."""

    def __init__(
        self, request: ReviewRequest, review: Review, pull_request: PullRequestInfo, client: PullRequestClient
    ) -> None:
        self.summary_state = client.get_summary_state()
        """The state in the last summary, plus the effects of the executed commands."""
        self.warnings: list[str] = []
        self._request = request
        self._review = review
        self._pull_request = pull_request
        self._client = client
        self._model_request_count = 0

    def execute_commands(self, commands: Sequence[CommentCommand]) -> None:
        """Execute `commands`, and post one reply for each comment that has no deferred command."""
        comments = list(dict.fromkeys(command.comment for command in commands))
        for comment in comments[:MAX_COMMENTS_PER_RUN]:
            replies = []
            is_deferred = False
            for command in commands:
                if command.comment != comment:
                    continue
                try:
                    replies.append(self._execute_command(command))
                except _CommandDeferred:
                    is_deferred = True
            if is_deferred:
                continue
            handled_ids = [*self.summary_state.handled_comment_ids, comment.id]
            self.summary_state = self.summary_state._replace(handled_comment_ids=handled_ids)
            if text := "\n\n".join(filter(None, replies)):
                self._client.post_reply(comment, text)

    def _execute_command(self, command: CommentCommand) -> str:
        if command.verb == "review":
            return self._execute_review()
        if command.verb == "approve":
            return self._execute_approval(command)
        finding = self._find_target_finding(command)
        if finding is None:
            # The finding may be in code that an outage or a missing key left unreviewed.
            if self._review.gaps or self._review.offline != self._request.settings.offline:
                raise _CommandDeferred
            # It may also be in another shard.
            if self.summary_state.shard:
                return ""
            return _format_not_found_reply(command)
        try:
            if command.verb == "explain":
                return self._execute_explanation(command, finding)
            if command.verb == OBJECTION_VERB:
                return self._execute_objection(command, finding)
            return self._execute_decision(command, finding)
        except UserError as error:
            return escape_markdown(str(error))

    def _execute_review(self) -> str:
        """The review has already run, because the comment started or joined this run."""
        if self.summary_state.shard:
            return ""
        return f"Reviewed again: {self._review.verdict}."

    def _execute_approval(self, command: CommentCommand) -> str:
        state = self.summary_state
        head_commit = self._pull_request.head_commit
        if state.shard:
            # Only the first shard replies.
            if state.shard.startswith("1/"):
                return "A run in shards cannot approve."
            return ""
        if not self._request.settings.approve:
            return "Approving is off. The project's settings can turn it on: `approve = true`."
        if command.comment.author.lower() == self._pull_request.author.lower():
            return "An author cannot have their own pull request approved."
        # A pending comment can be older than the latest push.
        if state.head_commit != head_commit:
            return f"The head is now `{head_commit[:10]}`. To approve that commit, repeat the command."
        self.summary_state = state._replace(approved_commits=[*state.approved_commits, head_commit])
        approver = escape_markdown(command.comment.author)
        return f"Approved for {approver}. The status stays: {self._review.verdict}."

    def _execute_decision(self, command: CommentCommand, finding: Finding) -> str:
        action = _RECORD_ACTIONS_BY_VERB[command.verb]
        reason = command.argument
        if command.verb == "resolved":
            reason = f"Resolved. {reason}"
        self._add_record(action, finding, reason, command.comment.author)
        return f"`{finding.id}` is {action}ed for this pull request."

    def _execute_explanation(self, command: CommentCommand, finding: Finding) -> str:
        if not self._can_send_to_model(finding):
            return format_finding_markdown(finding)
        response = self._query_model(command, finding)
        paragraphs = [escape_markdown(paragraph) for paragraph in response["account"].split("\n\n")]
        if response["fix"]:
            paragraphs.append(format_code_block(response["fix"], "diff"))
        return "\n\n".join(paragraphs)

    def _execute_objection(self, command: CommentCommand, finding: Finding) -> str:
        if not self._can_send_to_model(finding):
            return (
                f"The model cannot reconsider `{finding.id}`. "
                "Fix it, or use `@forereview dismiss` or `accept`."
            )
        if len(command.argument.split()) < MIN_OBJECTION_WORDS:
            return f"Give a reason, or follow `@forereview` with one of: {', '.join(VERBS)}."
        response = self._query_model(command, finding)
        reason = response["reason"]
        if response["ruling"].strip().lower() != "withdrawn":
            return f"`{finding.id}` is upheld. {escape_markdown(reason)}"
        self._add_record("dismiss", finding, f"Withdrawn on an objection. {reason}", command.comment.author)
        return f"`{finding.id}` is withdrawn. {escape_markdown(reason)}"

    def _find_target_finding(self, command: CommentCommand) -> Finding | None:
        """Return the finding that `command` names unambiguously, or else the finding of its thread."""
        findings = [finding for finding in self._review.findings if finding.status != "refuted"]
        if command.id_prefix:
            matches = [finding for finding in findings if finding.id.startswith(command.id_prefix)]
            return matches[0] if len(matches) == 1 else None
        if command.thread_fingerprint:
            return command.thread_fingerprint.find_match(findings)
        return None

    def _can_send_to_model(self, finding: Finding) -> bool:
        return finding.is_from_model and finding.rule != "secrets" and not self._request.settings.offline

    def _query_model(self, command: CommentCommand, finding: Finding) -> Mapping[str, Any]:
        """Return the model's response to `command`. Raise `_CommandDeferred` if there is none."""
        if self._model_request_count >= MAX_MODEL_REQUESTS:
            raise _CommandDeferred
        self._model_request_count += 1
        template = WEIGH_OBJECTION if command.verb == OBJECTION_VERB else EXPLAIN
        response, failure = request_explanation(self._request, finding, template, command.argument)[0]
        if failure:
            self.warnings.append(f"A comment on {finding.id} is deferred to the next run: {failure}.")
            raise _CommandDeferred
        return response

    def _add_record(self, action: str, finding: Finding, reason: str, author: str) -> None:
        """Add a decision on `finding` to `summary_state`. Raise `UserError` if it does not fit."""
        draft = build_draft_record(action, finding, mask_secrets(reason)[:MAX_REASON_LENGTH])
        (record,) = finalize_records(self._request.repository, [draft])
        line = serialize_record(record._replace(author=author))
        state = self.summary_state._replace(record_lines=[*self.summary_state.record_lines, line])
        if not can_store_records(state, self._client.capabilities):
            raise UserError(
                "ci",
                f"The summary is too long to store another decision. Run `forereview {action} {finding.id}` "
                "after a review of this branch, and commit the state file.",
            )
        self.summary_state = state


def _format_not_found_reply(command: CommentCommand) -> str:
    if command.id_prefix or command.thread_fingerprint:
        return "The latest review has no such finding: it is fixed, or the ID is not one of the summary's."
    return "Name a finding by its ID, as in `@forereview dismiss ID reason`, or reply in its thread."
