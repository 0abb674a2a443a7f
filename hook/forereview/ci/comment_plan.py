"""Decides which comments to post, edit and resolve. It is the same for every host, and does no I/O."""

from collections.abc import Sequence
from typing import NamedTuple

from forereview.ci.comment_metadata import PostedThread, find_summary, find_threads
from forereview.ci.comment_state import FindingFingerprint, SummaryState, ThreadState, build_fingerprint
from forereview.ci.comment_text import render_closed_thread, render_open_thread, render_summary
from forereview.ci.hosts.base import Comment, HostCapabilities, InlineComment
from forereview.core.change import BINARY_REASON, EXCLUDED_REASON
from forereview.core.finding import Finding
from forereview.core.review import Review
from forereview.settings.schema import Settings

MAX_NEW_THREADS = 30
MAX_FINGERPRINTS = 60
_UNCHECKED_REASONS = (EXCLUDED_REASON, BINARY_REASON)
"""The reasons for which the checks skip a file."""
UNSENT_REASONS = (*_UNCHECKED_REASONS, "generated", "minified", "over 1 MiB")
"""The reasons for which a file is not sent to the model."""


class PullRequestState(NamedTuple):
    comments: Sequence[Comment]
    bot_login: str
    capabilities: HostCapabilities
    head_commit: str
    summary_state: SummaryState
    """The state in the last summary, plus the commands that this run has executed."""


class CommentEdit(NamedTuple):
    comment: Comment
    body: str


class ThreadResolution(NamedTuple):
    comment: Comment
    is_resolved: bool


class CommentPlan(NamedTuple):
    review: Review
    """The review, with the earlier findings that are still open or fixed."""
    new_summary: str
    """The body of a new summary comment, or empty."""
    new_threads: list[InlineComment]
    edits: list[CommentEdit]
    resolutions: list[ThreadResolution]


def plan_comments(review: Review, pull_request: PullRequestState, settings: Settings) -> CommentPlan:
    """Return the changes that bring the comments of `pull_request` up to date with `review`.

    A second run on the same head plans no change.
    """
    review, state = _track_findings(review, pull_request.summary_state, pull_request.head_commit)
    if settings.approve:
        state = state._replace(head_commit=pull_request.head_commit)
    plan = _plan_threads(review, pull_request, settings.inline)

    body = render_summary(review, state, pull_request.capabilities)
    last_summary = find_summary(pull_request.comments, pull_request.bot_login, state.shard)
    if last_summary is None:
        if settings.quiet_when_clean and _is_clean(review, state):
            return plan
        return plan._replace(new_summary=body)
    if last_summary.comment.body.split() == body.split():
        return plan
    if settings.summary == "edit":
        return plan._replace(edits=[*plan.edits, CommentEdit(last_summary.comment, body)])
    return plan._replace(new_summary=body)


def _is_clean(review: Review, state: SummaryState) -> bool:
    if review.verdict != "pass" or review.open_findings:
        return False
    if state.handled_comment_ids or state.approved_commits:
        return False
    return not review.added_records and not review.added_waivers


def _track_findings(review: Review, state: SummaryState, head_commit: str) -> tuple[Review, SummaryState]:
    """Compare the findings of `review` with those of `state`, and return updated copies of both."""
    short_head = head_commit[:10]
    fixed = [previous for previous in state.fixed_findings if not previous.find_match(review.findings)]
    unreviewed = []
    first_seen_commits = {}
    for previous in state.open_findings:
        if finding := previous.find_match(review.findings):
            first_seen_commits[finding.id] = previous.first_seen_commit
        elif _is_unreviewed(previous, review):
            unreviewed.append(previous)
        else:
            fixed.append(previous)
    fixed = fixed[-MAX_FINGERPRINTS:]

    current = []
    still_open_ids = []
    for finding in review.open_findings:
        first_seen_commit = first_seen_commits.get(finding.id, short_head)
        current.append(build_fingerprint(finding, first_seen_commit))
        if first_seen_commit != short_head:
            still_open_ids.append(finding.id)

    review = review._replace(
        still_open_ids=tuple(still_open_ids), fixed_findings=tuple(map(_build_fixed_finding, fixed))
    )
    state = state._replace(open_findings=(current + unreviewed)[:MAX_FINGERPRINTS], fixed_findings=fixed)
    return review, state


def _build_fixed_finding(fingerprint: FindingFingerprint) -> Finding:
    """Return a finding with only the fields that reports show for a fixed one."""
    return Finding("", "", "", fingerprint.path, 0, 0, fingerprint.title, "", id=fingerprint.finding_id)


def _is_unreviewed(fingerprint: FindingFingerprint, review: Review) -> bool:
    """Return whether `review` skipped the code of `fingerprint`, and so cannot show that it is fixed."""
    if fingerprint.is_from_model and review.offline:
        return True
    if any(gap.path == fingerprint.path for gap in review.gaps):
        return True
    reasons = UNSENT_REASONS if fingerprint.is_from_model else _UNCHECKED_REASONS
    return any(file.path == fingerprint.path and file.reason in reasons for file in review.skipped)


def _plan_threads(review: Review, pull_request: PullRequestState, allow_new_threads: bool) -> CommentPlan:
    """Return a plan without a summary, which updates the existing threads and starts the missing ones."""
    edits = []
    resolutions = []
    threaded_ids: set[str] = set()
    shard = pull_request.summary_state.shard
    for thread in find_threads(pull_request.comments, pull_request.bot_login, shard):
        candidates = [finding for finding in review.findings if finding.id not in threaded_ids]
        finding = thread.state.fingerprint.find_match(candidates)
        if finding:
            threaded_ids.add(finding.id)
        status = _get_thread_status(thread, finding, review)
        if status == thread.state.status:
            continue
        state = thread.state._replace(status=status)
        if finding and status == "open":
            body = render_open_thread(finding, state, pull_request.capabilities, allow_suggestion=False)
        else:
            body = render_closed_thread(state, pull_request.capabilities)
        edits.append(CommentEdit(thread.first_comment, body))
        is_resolved = status != "open"
        if thread.first_comment.is_resolved != is_resolved:
            resolutions.append(ThreadResolution(thread.first_comment, is_resolved))

    new_threads = []
    if allow_new_threads:
        new_findings = [
            finding
            for finding in review.displayed_findings
            if finding.diff_position and finding.id not in threaded_ids
        ]
        for finding in new_findings[:MAX_NEW_THREADS]:
            new_threads.append(_build_inline_comment(finding, shard, pull_request.capabilities))
    return CommentPlan(review, new_summary="", new_threads=new_threads, edits=edits, resolutions=resolutions)


def _get_thread_status(thread: PostedThread, finding: Finding | None, review: Review) -> str:
    """Return the new status of `thread`, whose match in `review` is `finding`."""
    if finding:
        return finding.status
    if _is_unreviewed(thread.state.fingerprint, review):
        return thread.state.status
    return "fixed"


def _build_inline_comment(finding: Finding, shard: str, capabilities: HostCapabilities) -> InlineComment:
    assert finding.diff_position
    position = finding.diff_position
    state = ThreadState(shard, build_fingerprint(finding), "open")
    body = render_open_thread(finding, state, capabilities, allow_suggestion=position.are_all_lines_added)
    comment = InlineComment(
        finding.path, finding.line, finding.line, position.old_path, position.old_line, body
    )
    if position.are_all_lines_added:
        return comment._replace(end_line=finding.end_line, last_line_width=finding.last_line_width)
    return comment
