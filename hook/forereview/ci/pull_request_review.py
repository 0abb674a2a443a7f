"""A CI run with access to its pull request: sets the status, reviews, executes commands and publishes."""

from collections import Counter

from forereview.ci.comment_plan import UNSENT_REASONS
from forereview.ci.comment_state import SummaryState
from forereview.ci.pull_request_client import PullRequestClient
from forereview.ci.review_steps import CiConfig, CiResult, build_ci_request, get_skip_reason, run_ci_review
from forereview.ci.run_info import CiRun
from forereview.core.errors import UserError
from forereview.core.review import Review
from forereview.core.text import format_count
from forereview.engine.request import ReviewRequest
from forereview.git.fetch import find_pull_request_head, is_head_or_merge_of_head
from forereview.git.repository import Repository
from forereview.state.records import parse_state_file

_FAILED_DESCRIPTION = "The review failed: see the job's log"
_SUPERSEDED_NOTE = "The pull request has a newer head, so only this commit's status was set."
_NO_COMMAND_MESSAGE = "The comment contains no new command from an authorized user."


def review_pull_request(ci_run: CiRun, config: CiConfig, client: PullRequestClient) -> CiResult:
    """Review the pull request of `ci_run`, and publish the result through `client`."""
    ci_run = _complete_pull_request(ci_run, client)
    head_commit = ci_run.pull_request.head_commit
    try:
        request = build_ci_request(ci_run, config)
    except BaseException:
        # The commit may have passed before, against another target. But a comment, which anyone can write,
        # must not replace that status.
        if head_commit and not ci_run.trigger_comment_id:
            client.set_status(head_commit, "incomplete", _FAILED_DESCRIPTION)
        raise
    # Bitbucket abbreviates the ID.
    head_commit = find_pull_request_head(config.repository, request.scope.head, head_commit) or head_commit
    ci_run = ci_run._replace(pull_request=ci_run.pull_request._replace(head_commit=head_commit))

    if comment_id := ci_run.trigger_comment_id:
        commands = client.list_pending_commands(request.settings.speakers, comment_id)
        if not any(command.is_in_comment(comment_id) for command in commands):
            return CiResult(messages=(_NO_COMMAND_MESSAGE,))
    if skip_reason := get_skip_reason(ci_run, request.settings):
        client.set_status(head_commit, "skipped", skip_reason)
        client.withdraw_stale_approval(head_commit, request.settings)
        return CiResult(skip_reason=skip_reason)
    try:
        return _review_and_publish(request, ci_run, config, client)
    except BaseException:
        client.set_status(head_commit, "incomplete", _FAILED_DESCRIPTION)
        client.withdraw_stale_approval(head_commit, request.settings)
        raise


def _complete_pull_request(ci_run: CiRun, client: PullRequestClient) -> CiRun:
    """Return `ci_run` with the host's description of the pull request, unless the event had a full one."""
    from_event = ci_run.pull_request
    if from_event.author and not ci_run.trigger_comment_id:
        return ci_run
    pull_request = client.get_pull_request()
    if pull_request is None:
        if ci_run.trigger_comment_id:
            raise UserError("ci", " ".join(client.collect_warnings()))
        return ci_run
    if ci_run.is_merge_queue:
        pull_request = pull_request._replace(base_commit=from_event.base_commit)
    if from_event.head_commit and not ci_run.trigger_comment_id:
        pull_request = pull_request._replace(head_commit=from_event.head_commit)
    return ci_run._replace(pull_request=pull_request)


def _review_and_publish(
    request: ReviewRequest, ci_run: CiRun, config: CiConfig, client: PullRequestClient
) -> CiResult:
    head_commit = ci_run.pull_request.head_commit
    client.set_status(head_commit, "running", "Reviewing")
    initial_state = client.get_summary_state()
    review = run_ci_review(_add_comment_records(request, initial_state), config)
    if review.usage.requests:
        # A model request takes long enough for a push, or for another run to post.
        client.reload_pull_request()

    state = client.get_summary_state()
    is_superseded = not ci_run.is_merge_queue and _is_superseded(config.repository, head_commit, client)
    can_comment = not ci_run.is_merge_queue and not is_superseded
    warnings: tuple[str, ...] = ()
    if can_comment and (
        commands := client.list_pending_commands(request.settings.speakers, ci_run.trigger_comment_id)
    ):
        # The handler imports the model review, which a cached review does not otherwise load.
        from forereview.ci.command_handler import CommandHandler

        handler = CommandHandler(request, review, ci_run.pull_request, client)
        handler.execute_commands(commands)
        state = handler.summary_state
        warnings = tuple(handler.warnings)
    if state.record_lines != initial_state.record_lines:
        # Review again, to apply the new records.
        review = run_ci_review(_add_comment_records(request, state), config)._replace(usage=review.usage)

    client.set_status(head_commit, review.verdict, _format_status_description(review))
    if can_comment:
        review = client.publish_review(review, head_commit, state, request.settings)
    elif is_superseded:
        review = review._replace(notes=(*review.notes, _SUPERSEDED_NOTE))
    return CiResult(request, review, messages=warnings)


def _is_superseded(repository: Repository, head_commit: str, client: PullRequestClient) -> bool:
    """Return whether a push has replaced `head_commit` as the head of the pull request."""
    pull_request = client.get_pull_request()
    if pull_request is None or not pull_request.head_commit:
        return False
    return not is_head_or_merge_of_head(repository, head_commit, pull_request.head_commit)


def _add_comment_records(request: ReviewRequest, state: SummaryState) -> ReviewRequest:
    """Return `request` with the decisions that were made in comments and are stored in `state`."""
    entries = parse_state_file("\n".join(state.record_lines).encode()).values()
    return request._replace(pull_request_records=tuple(record for record, _ in entries))


def _format_status_description(review: Review) -> str:
    parts = []
    if blocking_count := sum(finding.blocking for finding in review.findings):
        parts.append(format_count(blocking_count, "blocking finding"))
    else:
        parts.append("No blocking finding")
    if gap_paths := {gap.path for gap in review.gaps}:
        parts.append(f"{format_count(len(gap_paths), 'file')} not reviewed")
    if skip_counts := Counter(file.reason for file in review.skipped if file.reason in UNSENT_REASONS):
        parts.append("skipped: " + ", ".join(f"{count:,} {reason}" for reason, count in skip_counts.items()))
    if review.offline:
        parts.append("checks only, no model")
    return "; ".join(parts)
