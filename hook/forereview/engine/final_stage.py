"""The last stage of a review: sort the findings, add the notes, and apply the risk limit."""

from forereview.core.finding import Finding
from forereview.core.review import Review
from forereview.core.scorecard import compute_scorecard
from forereview.core.text import format_count
from forereview.git.comparison import RENAME_LIMIT, Comparison
from forereview.settings.schema import Settings
from forereview.state.state_file import DecisionState

_HARM_BY_SEVERITY = {"low": 1, "medium": 3, "high": 9, "critical": 27}


def finalize_review(
    review: Review, comparison: Comparison, state: DecisionState, settings: Settings, is_pull_request: bool
) -> Review:
    """Return `review` with everything that depends on the findings of both the checks and the model."""
    applied_record_ids: set[str] = set()
    for finding in review.findings:
        applied_record_ids.update(finding.record_ids)
    uncommitted_ids = applied_record_ids - state.snapshot_record_ids

    notes = list(review.notes)
    if uncommitted_ids and not is_pull_request and review.scope in ("staged", "range", "push"):
        notes.append(
            f"This relies on {format_count(len(uncommitted_ids), 'record')} not in this commit. "
            "Commit .forereview/ too, or CI will not see the decision."
        )
    if _exceeds_rename_limit(comparison):
        notes.append(
            "Too many files moved for git to pair them, so they count as new. Commit the move on its own."
        )
    review = review._replace(
        findings=tuple(sorted(review.findings, key=_get_sort_key)),
        notes=tuple(notes),
        uncommitted_record_ids=tuple(sorted(uncommitted_ids)),
        max_advisory=settings.max_advisory,
    )
    return _apply_risk_limit(review, settings.score_above)


def _exceeds_rename_limit(comparison: Comparison) -> bool:
    statuses = [entry.status for entry in comparison.entries]
    return statuses.count("A") * statuses.count("D") > RENAME_LIMIT**2


def _get_sort_key(finding: Finding) -> tuple[object, ...]:
    """Order blocking findings first, then by descending expected harm, then by location."""
    expected_harm = _HARM_BY_SEVERITY[finding.severity] * finding.confidence
    return not finding.blocking, -expected_harm, finding.path, finding.line, finding.id


def _apply_risk_limit(review: Review, max_risk: float) -> Review:
    risk = compute_scorecard(review).risk
    if risk is None or risk <= max_risk:
        return review
    note = f"The risk score, {risk:g}, is above `score-above` ({max_risk:g}). `--scorecard` shows why."
    return review._replace(exceeds_risk_limit=True, notes=(*review.notes, note))
