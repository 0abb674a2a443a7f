"""Formatting the figures of a run, and the details behind them."""

from statistics import mean

from forereview.settings.schema import Settings
from tests.bench.evaluation import scoring
from tests.bench.evaluation.cases import ORDINARY, PULL_REQUEST, REGRESSION
from tests.bench.evaluation.findings import BASELINE, PRODUCT

DEFAULT_THRESHOLD = Settings().min_confidence
THRESHOLDS = sorted({0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, DEFAULT_THRESHOLD})


def format_figures(cases, results, reviewers):
    """Return the figures for `results`, which cover the completed ones of `cases`."""
    formatters = {
        PULL_REQUEST: _format_pull_requests,
        REGRESSION: _format_regressions,
        ORDINARY: _format_ordinary,
    }
    lines = []
    for kind, format_section in formatters.items():
        kind_results = [result for result in results if result.case.kind == kind]
        if not kind_results:
            continue
        case_count = sum(case.kind == kind for case in cases)
        lines.append(f"== {kind}: {len(kind_results)} of {case_count} cases complete")
        if kind == PULL_REQUEST and BASELINE in reviewers:
            lines.append(f"bare diff: {_format_scores(kind_results, BASELINE, 0)}")
        if PRODUCT in reviewers:
            lines += format_section(kind_results)
            lines += _format_usage(kind_results)
        lines.append("")
    return "\n".join(lines)


def format_details(results):
    """Return every label with the findings that match it, and every unmatched finding."""
    lines = []
    for case, findings, issues, outcome in sorted(results, key=lambda result: result.case[:2]):
        lines.append(f"== {case.kind} {case.name}")
        if outcome:
            lines.append(f"requests: {outcome.request_count}, {outcome.request_bytes / 1000:.1f} KB")
        for number, label in enumerate(case.golden, 1):
            lines.append(f"golden {number}: {label['comment']}")
            lines += _format_matches([issue for issue in issues if number in issue.golden])
        for number, label in enumerate(case.audited, 1):
            lines.append(f"audited {number} ({label['truth']}): {label['summary']}")
            lines += _format_matches([issue for issue in issues if number in issue.audited])
        if case.fixed_by:
            lines.append(f"regression fixed by {case.fixed_by}:")
            lines += _format_matches([issue for issue in issues if issue.is_regression])
        for issue in issues:
            if not issue.golden and not issue.is_regression:
                lines.append(f"unmatched ({issue.truth or 'not the regression'}): {issue.reason}")
                lines += _format_matches([issue])
        judged_findings = {finding for issue in issues for finding in issue.findings}
        if unjudged_findings := [finding for finding in findings if finding not in judged_findings]:
            lines.append("not judged:")
            lines += map(_format_finding, unjudged_findings)
        lines.append("")
    return "\n".join(lines)


def _format_pull_requests(results):
    lines = [f"product:   {_format_scores(results, PRODUCT, DEFAULT_THRESHOLD)}"]
    for threshold in THRESHOLDS:
        lines.append(f"  at {threshold:.2f}: {_format_scores(results, PRODUCT, threshold)}")
    return lines


def _format_scores(results, reviewer, threshold):
    counts = scoring.count_pull_requests(results, reviewer, threshold)
    f1, precision, recall = scoring.compute_scores(counts)
    true_percentage = scoring.compute_percentage(counts["true"], counts["findings"])
    return (
        f"F1 {f1:.1f}, precision {precision:.1f}, recall {recall:.1f}, "
        f"serious {counts['serious_found']} of {counts['serious']}, "
        f"true {counts['true']} of {counts['findings']} ({true_percentage:.0f}%), "
        f"serious or minor {counts['useful']}"
    )


def _format_regressions(results):
    def format_counts(threshold):
        counts = scoring.count_regressions(results, threshold)
        return (
            f"reported {counts['reported']}, blocked {counts['blocked']}, high or critical {counts['high']}"
        )

    lines = [f"product:   {format_counts(DEFAULT_THRESHOLD)}"]
    for threshold in THRESHOLDS:
        lines.append(f"  at {threshold:.2f}: {format_counts(threshold)}")
    return lines


def _format_ordinary(results):
    counts = scoring.count_ordinary_commits(results, DEFAULT_THRESHOLD)
    return [
        f"product:   blocked {counts['blocked']}, by false findings only {counts['false']}, "
        f"by noise at best {counts['noise']}"
    ]


def _format_usage(results):
    kilobytes = mean(result.outcome.request_bytes for result in results) / 1000
    request_count = mean(result.outcome.request_count for result in results)
    lines = [f"mean per case: {kilobytes:.1f} KB, {request_count:.2f} requests"]
    if kilobytes and not any(result.outcome.transcript for result in results):
        lines[0] += " (the size is estimated from input tokens)"
    for result in results:
        if gaps := result.outcome.report["gaps"]:
            lines.append(f"incomplete review of {result.case.name}: {gaps[0]['path']}: {gaps[0]['reason']}")
    return lines


def _format_matches(issues):
    findings = sorted({finding for issue in issues for finding in issue.findings})
    if not findings:
        return ["    (no finding)"]
    return list(map(_format_finding, findings))


def _format_finding(finding):
    attributes = [finding.reviewer, finding.severity]
    if finding.reviewer == PRODUCT:
        attributes += [f"{finding.confidence:.2f}", finding.rule]
    if finding.is_blocking:
        attributes.append("blocking")
    return f"    [{' '.join(attributes)}] {finding.path}:{finding.line}: {finding.title}"
