"""Recording a review in the ledger, which `forereview history` reads."""

import json
import time
from collections.abc import Iterator, Mapping

from forereview.core.errors import UserError
from forereview.core.finding import Finding
from forereview.core.review import Review
from forereview.core.text import compute_digest
from forereview.engine.request import ReviewRequest
from forereview.git.comparison import Comparison
from forereview_cache.ledger.rows import FindingRow, ReviewRow
from forereview_cache.ledger.writer import Ledger, LedgerError, open_ledger

MAX_RANGE_COMMITS = 200
_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_COMMIT_REF_NAME", "BUILD_SOURCEBRANCHNAME", "BITBUCKET_BRANCH")


def record_review(
    request: ReviewRequest, comparison: Comparison, review: Review, review_key: str, elapsed_seconds: float
) -> list[str]:
    """Write `review` to the ledger. A failure never fails the review: it is returned as a note."""
    repository_id = request.repository.repository_id
    key = compute_digest(review_key, repository_id, request.settings.entry_point)
    try:
        with open_ledger() as ledger:
            is_repeat = False
            if not review.usage.requests:
                is_repeat = ledger.record_repeat(key, review.verdict, review.usage.cached_units)
            if is_repeat:
                statuses = {finding.id: status for finding, status in _iter_finding_statuses(review)}
                ledger.set_finding_statuses(repository_id, statuses)
            else:
                _add_review(ledger, request, comparison, review, key, elapsed_seconds)
    except (LedgerError, UserError) as error:
        return [f"The ledger lacks this review ({error})."]
    return []


def _add_review(
    ledger: Ledger,
    request: ReviewRequest,
    comparison: Comparison,
    review: Review,
    key: str,
    elapsed_seconds: float,
) -> None:
    # Imported late, because a repeated commit adds no review.
    from forereview.core.scorecard import compute_scorecard
    from forereview.engine.commit_links import build_uncommitted_review, link_commits
    from forereview.git.commits import read_author_name, read_commits, read_head_and_branch

    repository = request.repository
    head, branch = read_head_and_branch(repository.git)
    recent_commits = link_commits(ledger, repository)
    uncommitted_review = None
    if request.scope.kind in ("staged", "working-tree"):
        uncommitted_review = build_uncommitted_review(comparison, head, recent_commits)

    commits = read_commits(repository.git, comparison.commits[:MAX_RANGE_COMMITS])
    commit_id = ""
    author = ""
    if commits:
        commit_id = commits[0].id
        author = commits[0].author
    elif uncommitted_review:
        author = read_author_name(repository.git)
    co_authors: set[str] = set()
    for commit in commits:
        co_authors.update(commit.co_authors)

    model = ""
    if not review.offline:
        model = request.settings.model
    sent_unit_count = 0
    if review.usage.requests:
        sent_unit_count = review.unit_count - review.usage.cached_units
    scorecard = compute_scorecard(review)
    row = ReviewRow(
        key=key,
        time=int(time.time()),
        repository=repository.repository_id,
        branch=branch or _get_ci_branch(request.environment),
        commit_id=commit_id,
        author=author,
        co_authors="\n".join(sorted(co_authors)),
        entry_point=request.settings.entry_point,
        model=model,
        verdict=review.verdict,
        grade=scorecard.grade or "",
        risk=scorecard.risk,
        scores_json=json.dumps({axis.name: axis.score for axis in scorecard.axes if axis.score is not None}),
        file_count=review.file_count,
        finding_count=len(review.open_findings),
        unit_count=review.unit_count,
        cached_units=review.usage.cached_units,
        input_tokens=review.usage.input_tokens,
        output_tokens=review.usage.output_tokens,
        cost_usd=review.usage.cost_usd,
        sent_units=sent_unit_count,
        duration_seconds=round(elapsed_seconds, 3),
    )
    finding_rows = [_build_finding_row(finding, status) for finding, status in _iter_finding_statuses(review)]
    ledger.add_review(row, finding_rows, uncommitted_review)
    if review.superseded_ids:
        ledger.delete_open_findings(repository.repository_id, review.superseded_ids)


def _get_ci_branch(environment: Mapping[str, str]) -> str:
    """Return the branch that a CI service names. Its checkout usually has a detached HEAD."""
    for variable in _BRANCH_VARIABLES:
        if branch := environment.get(variable):
            return branch
    return ""


def _iter_finding_statuses(review: Review) -> Iterator[tuple[Finding, str]]:
    for finding in review.findings:
        yield finding, finding.status
    for finding in review.fixed_findings:
        yield finding, "fixed"


def _build_finding_row(finding: Finding, status: str) -> FindingRow:
    title = _remove_quoted_code(finding.title)
    return FindingRow(
        finding.id, finding.rule, finding.category, finding.severity, finding.path, title, status
    )


def _remove_quoted_code(title: str) -> str:
    """Replace each code span that is more than an identifier. The ledger stores no source code."""
    parts = title.split("`")
    for index in range(1, len(parts), 2):
        if " " in parts[index]:
            parts[index] = "..."
    return "`".join(parts)
