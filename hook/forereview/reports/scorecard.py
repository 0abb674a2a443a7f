"""The scorecard as terminal text and as Markdown."""

from forereview.core.review import Review
from forereview.core.scorecard import AxisScore, Scorecard, compute_scorecard

MAX_CAUSES = 6
_NOT_MEASURED = "not measured"


def render_scorecard_text(review: Review) -> str:
    scorecard = compute_scorecard(review)
    lines = [_format_headline(scorecard)]
    for axis in scorecard.axes:
        lines.append(f"  {axis.name:<12} {_format_score(axis):>12}  {_format_causes(axis)}".rstrip())
    return "\n".join(lines) + "\n"


def render_scorecard_markdown(review: Review) -> str:
    scorecard = compute_scorecard(review)
    rows = [
        [axis.name for axis in scorecard.axes],
        ["---"] * len(scorecard.axes),
        [_format_score(axis) for axis in scorecard.axes],
    ]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"**{_format_headline(scorecard)}**\n\n{table}"


def _format_headline(scorecard: Scorecard) -> str:
    risk = _NOT_MEASURED
    if scorecard.risk is not None:
        risk = f"{scorecard.risk:g} of 10"
    return f"Grade: {scorecard.grade or _NOT_MEASURED}. Risk: {risk}."


def _format_score(axis: AxisScore) -> str:
    if axis.score is None:
        return _NOT_MEASURED
    return str(axis.score)


def _format_causes(axis: AxisScore) -> str:
    causes = [*axis.indicator_names, *axis.finding_ids]
    if len(causes) > MAX_CAUSES:
        causes = [*causes[:MAX_CAUSES], "..."]
    return ", ".join(causes)
