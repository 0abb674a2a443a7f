"""Scoring one reviewer's judged findings at a confidence threshold."""

from collections import Counter
from typing import NamedTuple

from tests.bench.evaluation.cases import Case
from tests.bench.evaluation.findings import PRODUCT
from tests.bench.evaluation.product import Outcome


class CaseResult(NamedTuple):
    case: Case
    findings: list
    issues: list
    outcome: Outcome | None
    """None if the product did not run."""


def count_pull_requests(results, reviewer, threshold):
    """Return the counts for `reviewer`'s findings with a confidence of at least `threshold`."""
    counts = Counter()
    for result in results:
        matched_golden = set()
        matched_audited = set()
        true_findings = set()
        useful_findings = set()
        for issue in result.issues:
            findings = select_findings(issue.findings, reviewer, threshold)
            if not findings:
                continue
            matched_golden |= issue.golden
            matched_audited |= issue.audited
            if not issue.golden:
                counts["unmatched"] += 1
            if issue.truth != "false":
                true_findings.update(findings)
            if issue.truth in ("serious", "minor"):
                useful_findings.update(findings)
        serious = {
            number for number, label in enumerate(result.case.audited, 1) if label["truth"] == "serious"
        }
        counts.update(
            golden=len(result.case.golden),
            matched=len(matched_golden),
            serious=len(serious),
            serious_found=len(serious & matched_audited),
            findings=len(set(select_findings(result.findings, reviewer, threshold))),
            true=len(true_findings),
            useful=len(useful_findings),
        )
    return counts


def compute_scores(counts):
    """Return F1, precision and recall as percentages, from the `counts` of `count_pull_requests`."""
    reported_count = counts["matched"] + counts["unmatched"]
    return (
        compute_percentage(2 * counts["matched"], reported_count + counts["golden"]),
        compute_percentage(counts["matched"], reported_count),
        compute_percentage(counts["matched"], counts["golden"]),
    )


def count_regressions(results, threshold):
    """Return how many regressions are reported, rated high or critical, and blocked at `threshold`."""
    counts = Counter()
    for result in results:
        findings = []
        for issue in result.issues:
            if issue.is_regression:
                findings += select_findings(issue.findings, PRODUCT, threshold)
        counts["reported"] += bool(findings)
        counts["high"] += any(finding.severity in ("high", "critical") for finding in findings)
        counts["blocked"] += any(finding.is_blocking for finding in findings)
    return counts


def count_ordinary_commits(results, threshold):
    """Return how many commits are blocked at `threshold`, and how many by nothing worth fixing or true."""
    counts = Counter()
    for result in results:
        truths = {
            issue.truth for issue in result.issues if select_findings(issue.findings, PRODUCT, threshold)
        }
        if not truths:
            continue
        counts["blocked"] += 1
        if truths == {"false"}:
            counts["false"] += 1
        elif truths <= {"false", "noise"}:
            counts["noise"] += 1
    return counts


def select_findings(findings, reviewer, threshold):
    return [
        finding for finding in findings if finding.reviewer == reviewer and finding.confidence >= threshold
    ]


def compute_percentage(numerator, denominator):
    if denominator == 0:
        return 0.0
    return 100 * numerator / denominator
