"""Merging the findings of different reviewers that report the same problem."""

import re
from collections.abc import Sequence
from itertools import chain

from forereview.core.finding import SEVERITIES, Finding

MIN_WORD_OVERLAP = 0.3
"""The fraction of the shorter finding's words that the other must contain for them to be duplicates."""
WORD_STEM_LENGTH = 6
_STOP_WORDS = frozenset(
    "the and that this with when for not are was from its has can will which into then".split()
)


def merge_duplicate_findings(findings: Sequence[Finding]) -> list[Finding]:
    """Keep the highest-priority finding of each set of duplicates, and add the others' titles to it."""
    findings_by_path: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=_get_priority, reverse=True):
        _add_finding(findings_by_path.setdefault(finding.path, []), finding)
    return list(chain.from_iterable(findings_by_path.values()))


def _add_finding(unique_findings: list[Finding], finding: Finding) -> None:
    """Append `finding` to `unique_findings`, or merge it into the one that it duplicates."""
    for index, primary in enumerate(unique_findings):
        if not _is_duplicate(finding, primary):
            continue
        if primary.is_from_model:
            explanation = f"{primary.explanation} Also raised by the {finding.rule} reviewer: {finding.title}"
            unique_findings[index] = primary._replace(explanation=explanation)
        return
    unique_findings.append(finding)


def _get_priority(finding: Finding) -> tuple[object, ...]:
    severity_rank = SEVERITIES.index(finding.severity)
    return finding.blocking, not finding.is_from_model, severity_rank, finding.rule == "security"


def _is_duplicate(finding: Finding, primary: Finding) -> bool:
    """Return whether `finding` reports the same problem as `primary`. A check's finding never does."""
    if not finding.is_from_model or primary.status != finding.status:
        return False
    if primary.line > finding.end_line or finding.line > primary.end_line:
        return False
    if not primary.is_from_model or "secrets" in (primary.rule, finding.rule):
        return primary.rule == finding.rule
    if primary.rule == finding.rule:
        return False
    primary_stems = _extract_word_stems(primary)
    stems = _extract_word_stems(finding)
    return len(primary_stems & stems) >= MIN_WORD_OVERLAP * min(len(primary_stems), len(stems))


def _extract_word_stems(finding: Finding) -> set[str]:
    words = re.findall(r"\w{3,}", f"{finding.title} {finding.explanation} {finding.trigger}".lower())
    return {word[:WORD_STEM_LENGTH] for word in words if word not in _STOP_WORDS}
