"""The scorecard of a review: a score for each axis, a grade and a risk. docs/scorecard.md has the formula."""

from math import log2
from typing import TYPE_CHECKING, NamedTuple

from forereview.core.finding import Finding

if TYPE_CHECKING:
    from forereview.core.review import Review

RULES_BY_AXIS = {
    "correctness": (
        "correctness",
        "broken-import",
        "python-syntax",
        "undefined-name",
        "source-syntax",
        "data-syntax",
    ),
    "security": ("security", "secrets"),
    "tests": (),
    "design": ("quality",),
    "performance": ("correctness",),
    "style": ("quality",),
    "breaking": ("correctness",),
    "docs": ("quality",),
}
"""The rules and reviewers that examine each axis."""
SEVERITY_PENALTIES = {"low": 5, "medium": 15, "high": 45, "critical": 70}
"""The points that one open finding deducts from its axis. An uncertain finding deducts half."""


class _IndicatorPenalty(NamedTuple):
    axis: str
    points_per_unit: int
    max_points: int
    is_measured_at_zero: bool
    """Whether an amount of 0 is evidence about the axis. That no test was removed, for one, is not."""


_INDICATOR_PENALTIES = {
    "tests-lost": _IndicatorPenalty("tests", 10, 40, is_measured_at_zero=False),
    "untested-source": _IndicatorPenalty("tests", 20, 20, is_measured_at_zero=True),
    "public-surface": _IndicatorPenalty("breaking", 10, 40, is_measured_at_zero=True),
    "dependencies": _IndicatorPenalty("security", 2, 10, is_measured_at_zero=False),
}
_AXIS_BY_RULE_OR_CATEGORY = {
    "broken-import": "breaking",
    "broken-call": "breaking",
    "focused-test": "tests",
    "secrets": "security",
    "licence": "security",
    "convention": "style",
}
_MIN_SCORE_BY_GRADE = {"A": 90, "B": 80, "C": 70, "D": 60}


class AxisScore(NamedTuple):
    name: str
    score: int | None
    """None if nothing examined it."""
    finding_ids: list[str]
    """The IDs of the findings that lower the score."""
    indicator_names: list[str]
    """The names of the health indicators that lower it."""


class Scorecard(NamedTuple):
    axes: list[AxisScore]
    grade: str | None
    risk: float | None


def compute_scorecard(review: Review) -> Scorecard:
    findings_by_axis: dict[str, list[Finding]] = {name: [] for name in RULES_BY_AXIS}
    for finding in review.open_findings:
        findings_by_axis[_get_axis_name(finding)].append(finding)
    axes = [_score_axis(name, findings, review) for name, findings in findings_by_axis.items()]
    scores = [axis.score for axis in axes if axis.score is not None]
    if not scores:
        return Scorecard(axes, grade=None, risk=None)

    risk = _compute_risk(min(scores), _get_blast_radius(review))
    if review.gaps:
        # The unreviewed files could contain anything.
        return Scorecard(axes, grade=None, risk=risk)
    overall_score = (2 * min(scores) + sum(scores) / len(scores)) / 3
    return Scorecard(axes, _get_grade(overall_score), risk)


def _get_axis_name(finding: Finding) -> str:
    for name in (finding.rule, finding.category):
        if name in _AXIS_BY_RULE_OR_CATEGORY:
            return _AXIS_BY_RULE_OR_CATEGORY[name]
    if finding.category in RULES_BY_AXIS:
        return finding.category
    if finding.rule == "quality":
        return "design"
    return "correctness"


def _score_axis(name: str, findings: list[Finding], review: Review) -> AxisScore:
    is_measured = bool(findings) or _was_axis_examined(name, review)
    deducted_points = sum(map(_get_finding_penalty, findings))
    indicator_names = []
    for indicator in review.health:
        penalty = _INDICATOR_PENALTIES.get(indicator.name)
        if penalty is None or penalty.axis != name or indicator.amount is None:
            continue
        if indicator.amount:
            deducted_points += min(indicator.amount * penalty.points_per_unit, penalty.max_points)
            indicator_names.append(indicator.name)
        if indicator.amount or penalty.is_measured_at_zero:
            is_measured = True
    if not is_measured:
        return AxisScore(name, None, [], [])
    score = round(max(100 - deducted_points, 0))
    return AxisScore(name, score, [finding.id for finding in findings], indicator_names)


def _was_axis_examined(name: str, review: Review) -> bool:
    """Return whether a rule or reviewer of the axis `name` ran on any code."""
    executed_names: set[str] = set()
    if review.file_count:
        executed_names.update(review.rules)
    if review.unit_count and not review.gaps:
        executed_names.update(review.reviewers)
    return not executed_names.isdisjoint(RULES_BY_AXIS[name])


def _get_finding_penalty(finding: Finding) -> float:
    if finding.evidence == "uncertain":
        return SEVERITY_PENALTIES[finding.severity] / 2
    return SEVERITY_PENALTIES[finding.severity]


def _get_blast_radius(review: Review) -> int:
    for indicator in review.health:
        if indicator.name == "blast-radius":
            return indicator.amount or 0
    return 0


def _compute_risk(min_score: int, blast_radius: int) -> float:
    risk = (100 - min_score) / 10 + min(log2(1 + blast_radius) / 3, 2)
    return round(min(risk, 10), 1)


def _get_grade(score: float) -> str:
    for grade, min_score in _MIN_SCORE_BY_GRADE.items():
        if score >= min_score:
            return grade
    return "F"
