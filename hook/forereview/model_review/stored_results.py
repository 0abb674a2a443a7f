"""What is cached about a reviewed unit. Findings are located by row, so they follow code that moves."""

from typing import Annotated, Literal

import msgspec
from msgspec import Struct

from forereview.core.finding import Evidence, is_severity_at_least
from forereview.core.unit import ReviewUnit
from forereview.model_review.anchoring import QuoteFingerprint
from forereview.model_review.tools import ToolRead
from forereview.secret_scan.masker import Masker

type Severity = Literal["low", "medium", "high", "critical"]


class Citation(Struct, frozen=True):
    """The line of other code, or of guidance, that a finding relies on."""

    path: str
    line: int
    line_hash: str
    is_rule: bool


class UnitFinding(Struct, frozen=True):
    reviewer: str
    category: str
    severity: Severity
    confidence: float
    title: str
    explanation: str
    trigger: str
    rows: Annotated[tuple[int, ...], msgspec.Meta(min_length=1)]
    """Indexes into the unit's rows."""
    quote_fingerprint: QuoteFingerprint
    start: int = 0
    """The quote's offset in its first row. `end` is in its last row, and is 0 if whole rows are meant."""
    end: int = 0
    replacement: str | None = None
    citation: Citation | None = None
    evidence: Evidence = "unverified"
    objection: str = ""
    is_decided: bool = False
    """Whether a record covered it in the latest review."""

    @property
    def is_major(self) -> bool:
        return is_severity_at_least(self.severity, "high")

    @property
    def is_taste(self) -> bool:
        """Whether it is a quality finding that cites no rule. Such a finding never blocks."""
        return self.reviewer == "quality" and not (self.citation and self.citation.is_rule)

    def get_lines(self, unit: ReviewUnit) -> str:
        return "\n".join(unit.rows[index].text for index in self.rows)

    def get_quote(self, unit: ReviewUnit) -> str:
        lines = self.get_lines(unit)
        if not self.end:
            return lines
        suffix_length = len(unit.rows[self.rows[-1]].text) - self.end
        return lines[self.start : len(lines) - suffix_length]


class Dependency(Struct, frozen=True):
    """Code outside a unit whose change makes the unit's result stale."""

    path: str
    name: str
    """A definition in `path`, or "" for the whole file."""
    blob_id: str
    fingerprint: str


class UnitResult(Struct, frozen=True):
    findings: tuple[UnitFinding, ...]
    """Also those below `min-confidence`, so that changing a threshold costs no request."""
    dependencies: tuple[Dependency, ...] = ()
    reads: tuple[ToolRead, ...] = ()
    judged_titles: tuple[str, ...] = ()
    """The titles of the previous findings that the model was asked about."""
    masked_rows: tuple[int, ...] = ()
    """The rows that the model did not see in full. See `find_masked_rows`."""
    dropped_count: int = 0
    recheck_key: str = ""
    fixing_paths: tuple[str, ...] = ()
    """The files whose edits the model took to fix a finding on this unit's unchanged code."""


def parse_unit_result(value: object, unit: ReviewUnit) -> UnitResult | None:
    """Return the cached `value` as a result for `unit`, or None if it has another shape."""
    try:
        result = msgspec.convert(value, UnitResult)
    except msgspec.ValidationError:
        return None
    for finding in result.findings:
        if min(finding.rows) < 0 or max(finding.rows) >= len(unit.rows):
            return None
    return result


def get_secret_quotes(unit: ReviewUnit, findings: tuple[UnitFinding, ...]) -> list[str]:
    return [finding.get_quote(unit) for finding in findings if finding.reviewer == "secrets"]


def find_masked_rows(masker: Masker, unit: ReviewUnit, findings: tuple[UnitFinding, ...]) -> tuple[int, ...]:
    """Return the added rows that repeat a secret which was reported elsewhere, and so are sent masked."""
    reported_rows: set[int] = set()
    for finding in findings:
        if finding.reviewer == "secrets":
            reported_rows.update(finding.rows)
    masked_rows = []
    for index, row in enumerate(unit.rows):
        if (
            row.mark == "+"
            and index not in reported_rows
            and masker.mask_reported_secrets(row.text) != row.text
        ):
            masked_rows.append(index)
    return tuple(masked_rows)
