"""Merging a later review of a unit with the previous one, so that fixing findings ends in a clean review."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from forereview.core.finding import SEVERITIES
from forereview.model_review.stored_results import UnitFinding
from forereview.model_review.tasks import PreviousReview

# A repeated finding replaces the previous one only if it is this much more confident.
MIN_CONFIDENCE_GAIN = 0.1


def merge_findings(
    previous: PreviousReview, new_findings: Sequence[UnitFinding], is_fixed: Mapping[UnitFinding, bool]
) -> list[UnitFinding]:
    """Return the unit's findings after a later review.

    A previous finding that is absent from `is_fixed` is kept if its lines are unchanged. A new finding on
    code that was not edited is added only if it is major.
    """
    findings = [finding for finding in previous.findings if not is_fixed.get(finding)]
    added_findings = []
    for new_finding in new_findings:
        is_admitted = new_finding.is_major or not previous.edited_rows.isdisjoint(new_finding.rows)
        if is_admitted and not any(_is_restatement(new_finding, finding) for finding in findings):
            added_findings.append(new_finding)
    for new_finding in added_findings:
        findings = [finding for finding in findings if not _is_superseded(finding, new_finding)]
    if not previous.recheck_key:
        findings = [_reset_doubt(finding) for finding in findings]
    for finding in previous.rewritten_findings:
        is_restated = any(_is_restatement(finding, new_finding) for new_finding in added_findings)
        if is_fixed.get(finding) is False and not is_restated:
            findings.append(replace(finding, evidence="unverified", objection=""))
    return findings + added_findings


def _reset_doubt(finding: UnitFinding) -> UnitFinding:
    """Return `finding` without an `uncertain` verdict, which was about code that has since changed."""
    if finding.evidence == "uncertain":
        return replace(finding, evidence="unverified", objection="")
    return finding


def _is_restatement(new: UnitFinding, old: UnitFinding) -> bool:
    """A finding that may not block must not shield its lines from one that can."""
    if set(new.rows).isdisjoint(old.rows):
        return False
    is_more_severe = SEVERITIES.index(new.severity) > SEVERITIES.index(old.severity)
    is_distinct = is_more_severe or new.reviewer != old.reviewer or _has_better_evidence(new, old)
    return not (new.is_major and is_distinct)


def _is_superseded(old: UnitFinding, new: UnitFinding) -> bool:
    is_same_concern = new.rows == old.rows and new.reviewer == old.reviewer
    is_as_severe = SEVERITIES.index(new.severity) >= SEVERITIES.index(old.severity)
    return is_same_concern and is_as_severe and _has_better_evidence(new, old)


def _has_better_evidence(new: UnitFinding, old: UnitFinding) -> bool:
    if not new.trigger or new.is_taste:
        return False
    if not old.trigger or old.is_taste or old.evidence == "uncertain":
        return True
    return old.evidence != "confirmed" and new.confidence >= old.confidence + MIN_CONFIDENCE_GAIN
