"""The masking boundary for results: every review passes through here before it is shown or stored.

Stages need not mask notes, gap reasons or other text that they add to a review. The text of a finding is
masked earlier, in `findings.py` or when the model's reply is parsed, since the editor and the baseline use
findings without a review. Here it only loses the secrets that a reviewer reported afterwards.
"""

from collections.abc import Callable, Iterable
from functools import cache

from forereview.core.change import SkippedFile
from forereview.core.finding import Finding
from forereview.core.review import AddedRecord, AddedWaiver, HealthIndicator, Review
from forereview.secret_scan.masker import Masker
from forereview.secret_scan.placeholders import remove_placeholder_tags

type _MaskFunction = Callable[[str], str]


def mask_review(review: Review, masker: Masker) -> Review:
    """Return `review` without the credentials that `masker` detects or that a reviewer reported."""
    mask = cache(masker.mask_credentials)
    return review._replace(
        findings=tuple(_mask_finding(finding, masker.mask_reported_secrets) for finding in review.findings),
        gaps=_mask_reasons(review.gaps, mask),
        omitted_context=_mask_reasons(review.omitted_context, mask),
        notes=tuple(map(mask, review.notes)),
        health=mask_health(review.health, masker),
        added_records=tuple(_mask_added_record(record, mask) for record in review.added_records),
        added_waivers=tuple(_mask_added_waiver(waiver, mask) for waiver in review.added_waivers),
    )


def mask_health(indicators: Iterable[HealthIndicator], masker: Masker) -> tuple[HealthIndicator, ...]:
    masked_indicators = []
    for indicator in indicators:
        evidence = tuple(map(masker.mask_credentials, indicator.evidence))
        masked_indicators.append(indicator._replace(evidence=evidence))
    return tuple(masked_indicators)


def _mask_finding(finding: Finding, mask: _MaskFunction) -> Finding:
    replacement = finding.replacement
    # Applying a masked replacement would write the placeholder into the file.
    if replacement and mask(replacement) != replacement:
        replacement = None
    excerpt_lines = tuple(remove_placeholder_tags(mask(line)) for line in finding.excerpt.lines)
    return finding._replace(
        title=mask(finding.title),
        explanation=mask(finding.explanation),
        trigger=mask(finding.trigger),
        objection=mask(finding.objection),
        excerpt=finding.excerpt._replace(lines=excerpt_lines),
        replacement=replacement,
    )


def _mask_reasons(files: Iterable[SkippedFile], mask: _MaskFunction) -> tuple[SkippedFile, ...]:
    # Entries that differ only in a secret become duplicates.
    return tuple(dict.fromkeys(SkippedFile(file.path, mask(file.reason)) for file in files))


def _mask_added_record(record: AddedRecord, mask: _MaskFunction) -> AddedRecord:
    return record._replace(
        path=mask(record.path),
        title=mask(record.title),
        reason=mask(record.reason),
        author=mask(record.author),
    )


def _mask_added_waiver(waiver: AddedWaiver, mask: _MaskFunction) -> AddedWaiver:
    return waiver._replace(title=mask(waiver.title), comment=mask(waiver.comment))
