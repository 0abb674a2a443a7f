import pytest

from forereview.core.change import SkippedFile
from forereview.core.finding import Finding
from forereview.core.review import HealthIndicator, Review
from forereview.core.scorecard import compute_scorecard

COMPLETE_REVIEW = Review("staged", 1, 1, rules=("secrets",), reviewers=("correctness", "security", "quality"))


def build_finding(severity, category="correctness", rule="correctness", **fields):
    return Finding(rule, category, severity, "a.py", 1, 1, "title", "why", id="1", **fields)


def get_measured_scores(review):
    return {axis.name: axis.score for axis in compute_scorecard(review).axes if axis.score is not None}


@pytest.mark.parametrize(
    ("findings", "axis", "expected_score", "grade", "risk"),
    [
        ([], "design", 100, "A", 0),
        ([build_finding("medium", "docs", "quality")], "docs", 85, "B", 1.5),
        ([build_finding("high", rule="broken-import")], "breaking", 55, "D", 4.5),
        ([build_finding("high", evidence="uncertain")], "correctness", 78, "B", 2.2),
        ([build_finding("critical", "secrets")] * 2, "security", 0, "F", 10),
        ([build_finding("critical", status="dismissed")], "correctness", 100, "A", 0),
    ],
)
def test_findings_determine_the_axis_score_grade_and_risk(findings, axis, expected_score, grade, risk):
    review = COMPLETE_REVIEW._replace(findings=tuple(findings))
    assert (get_measured_scores(review)[axis], *compute_scorecard(review)[1:]) == (
        expected_score,
        grade,
        risk,
    )


def test_an_indicator_lowers_its_axis_and_the_blast_radius_raises_the_risk():
    health = (
        HealthIndicator("untested-source", "", 3),
        HealthIndicator("tests-lost", "", 1),
        HealthIndicator("blast-radius", "", 7),
    )
    scorecard = compute_scorecard(COMPLETE_REVIEW._replace(health=health))
    assert (scorecard.axes[2], scorecard.risk) == (("tests", 70, [], ["untested-source", "tests-lost"]), 4.0)


def test_an_axis_that_was_not_examined_has_no_score():
    assert get_measured_scores(
        COMPLETE_REVIEW._replace(reviewers=(), health=(HealthIndicator("tests-lost", "", 0),))
    ) == {"security": 100}
    outage = COMPLETE_REVIEW._replace(gaps=(SkippedFile("a.py", "outage"),))
    assert (get_measured_scores(outage), compute_scorecard(outage).grade) == ({"security": 100}, None)
    assert compute_scorecard(Review("staged", 0, 0))[1:] == (None, None)
