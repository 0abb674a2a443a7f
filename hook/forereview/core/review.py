"""The result of a review, which is the only input of every report."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from forereview.core.change import SkippedFile
from forereview.core.finding import Anchor, DiffPosition, Excerpt, Finding, RelatedLocation

if TYPE_CHECKING:
    from forereview.core.messages import ModelRequest


class ModelUsage(NamedTuple):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_input_tokens: int = 0
    cost_usd: float | None = 0.0
    """None when the model has no known price."""
    cached_units: int = 0


class HealthIndicator(NamedTuple):
    """A measurement of a change, such as the number of removed tests. It never blocks."""

    name: str
    sentence: str
    amount: int | None = None
    """The measured count, where more is worse. None if it was not measured."""
    evidence: tuple[str, ...] = ()


class AddedRecord(NamedTuple):
    """A record that the change under review adds to the state file."""

    action: str
    path: str
    title: str
    reason: str
    author: str
    is_honoured: bool


class AddedWaiver(NamedTuple):
    """A secret that an inline comment waives in the change under review, and did not in its base."""

    path: str
    line: int
    title: str
    comment: str
    is_honoured: bool


class Review(NamedTuple):
    """Stored reviews hold the fields by position: add new ones at the end."""

    scope: str
    file_count: int
    """How many files the checks read."""
    unit_count: int
    """How many units the model was to review. It is 0 offline."""
    findings: tuple[Finding, ...] = ()
    gaps: tuple[SkippedFile, ...] = ()
    skipped: tuple[SkippedFile, ...] = ()
    notes: tuple[str, ...] = ()
    offline: bool = False
    usage: ModelUsage = ModelUsage()
    head_tree: str = ""
    """The tree of HEAD when the review ran."""
    health: tuple[HealthIndicator, ...] = ()
    rules: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    """The reviewers that ran, as `rules` has the rules that ran."""
    exceeds_risk_limit: bool = False
    has_check_gaps: bool = False
    """Whether the checks, and not only the model, left a gap."""
    added_records: tuple[AddedRecord, ...] = ()
    uncommitted_record_ids: tuple[str, ...] = ()
    """The records that findings rely on, and that the reviewed state file lacks."""
    omitted_context: tuple[SkippedFile, ...] = ()
    max_advisory: int = 5
    """The maximum number of non-blocking findings in a human-readable report."""
    series_id: str = ""
    """Reviews of one series are attempts at the same commit."""
    still_open_ids: tuple[str, ...] = ()
    """The IDs of findings that were open in the previous review of the series too."""
    fixed_findings: tuple[Finding, ...] = ()
    superseded_ids: tuple[str, ...] = ()
    """The previous IDs of findings whose ID has changed."""
    added_waivers: tuple[AddedWaiver, ...] = ()
    unchecked_languages: tuple[str, ...] = ()
    """The languages of changed files that only the language-neutral checks read."""

    @property
    def verdict(self) -> Literal["pass", "blocked", "incomplete"]:
        if self.exceeds_risk_limit or any(finding.blocking for finding in self.findings):
            return "blocked"
        if self.gaps:
            return "incomplete"
        return "pass"

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "open"]

    @property
    def displayed_findings(self) -> list[Finding]:
        """All blocking findings, followed by the first `max_advisory` other open ones."""
        blocking = [finding for finding in self.open_findings if finding.blocking]
        advisory = [finding for finding in self.open_findings if not finding.blocking]
        return blocking + advisory[: self.max_advisory]

    def compare_with_previous(self, previous: Review | None) -> Review:
        """Return this review with each open finding of `previous` listed as still open or as fixed."""
        if previous is None or previous.series_id != self.series_id:
            return self
        current_ids = {finding.id for finding in self.findings}
        previous_ids = {finding.id for finding in previous.findings}
        gap_paths = {gap.path for gap in self.gaps}
        new_ids_by_signature = {}
        for finding in self.open_findings:
            if finding.id not in previous_ids:
                new_ids_by_signature[_get_signature(finding)] = finding.id

        unchanged_ids = []
        new_ids_by_old_id = {}
        fixed_findings = []
        for finding in previous.open_findings:
            if finding.id in current_ids:
                unchanged_ids.append(finding.id)
            elif finding.path in gap_paths:
                continue
            elif _get_signature(finding) in new_ids_by_signature:
                # An edit to the line changes the ID of its finding, even if it does not fix the problem.
                new_ids_by_old_id[finding.id] = new_ids_by_signature[_get_signature(finding)]
            else:
                fixed_findings.append(finding)
        return self._replace(
            still_open_ids=(*unchanged_ids, *new_ids_by_old_id.values()),
            fixed_findings=tuple(fixed_findings),
            superseded_ids=tuple(new_ids_by_old_id),
        )


def _get_signature(finding: Finding) -> tuple[str, ...]:
    """Identify `finding` without the content of its lines."""
    return finding.rule, finding.path, finding.anchor.definition, finding.title


class ReviewPlan(NamedTuple):
    """The result of a dry run: the requests that a review would send."""

    model: str
    requests: tuple[ModelRequest, ...]
    skipped: tuple[SkippedFile, ...]
    cost_usd: float | None


def deserialize_review(stored: Any) -> Review | None:
    """Rebuild a review from its parsed JSON, in which tuples are lists. Return None if it is invalid."""
    try:
        review = Review(*stored)
        return review._replace(
            findings=tuple(map(_deserialize_finding, review.findings)),
            gaps=tuple(SkippedFile(*gap) for gap in review.gaps),
            skipped=tuple(SkippedFile(*file) for file in review.skipped),
            notes=tuple(review.notes),
            usage=ModelUsage(*review.usage),
            omitted_context=tuple(SkippedFile(*file) for file in review.omitted_context),
            still_open_ids=tuple(review.still_open_ids),
            superseded_ids=tuple(review.superseded_ids),
            rules=tuple(review.rules),
            unchecked_languages=tuple(review.unchecked_languages),
            reviewers=tuple(review.reviewers),
            uncommitted_record_ids=tuple(review.uncommitted_record_ids),
            added_records=tuple(AddedRecord(*record) for record in review.added_records),
            added_waivers=tuple(AddedWaiver(*waiver) for waiver in review.added_waivers),
            fixed_findings=tuple(map(_deserialize_finding, review.fixed_findings)),
            health=tuple(HealthIndicator(*_restore_tuples(indicator)) for indicator in review.health),
        )
    except TypeError:
        return None


def _deserialize_finding(stored: Any) -> Finding:
    finding = Finding(*stored)
    if finding.diff_position is not None:
        finding = finding._replace(diff_position=DiffPosition(*finding.diff_position))
    return finding._replace(
        anchor=Anchor(*_restore_tuples(finding.anchor)),
        excerpt=Excerpt(*_restore_tuples(finding.excerpt)),
        related=tuple(RelatedLocation(*location) for location in finding.related),
        record_ids=tuple(finding.record_ids),
        removed_line_hashes=tuple(finding.removed_line_hashes),
    )


def _restore_tuples(fields: tuple[object, ...]) -> list[Any]:
    """Return `fields` with each list converted to a tuple."""
    restored_fields = []
    for field in fields:
        if isinstance(field, list):
            field = tuple(field)
        restored_fields.append(field)
    return restored_fields
