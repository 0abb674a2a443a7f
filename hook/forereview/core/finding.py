"""A finding of a check or of the model, and the gate: the rule, applied by code, for which ones block."""

from typing import Literal, NamedTuple

SEVERITIES = ("low", "medium", "high", "critical")

FindingStatus = Literal["open", "dismissed", "accepted", "refuted"]
Evidence = Literal["proved", "confirmed", "uncertain", "refuted", "unverified"]
"""`proved` for a check's finding. For a model's finding, the result of the verification pass."""


class Anchor(NamedTuple):
    """A location in code that survives edits around it. It contains hashes, and no source text."""

    definition: str = ""
    """The name of the enclosing function or class."""
    line_hashes: tuple[str, ...] = ()
    above: tuple[str, ...] = ()
    """Short hashes of the preceding lines, the nearest first. `below` has the following lines."""
    below: tuple[str, ...] = ()
    occurrence: int = 0
    """Which of the definition's `copies` of the first line this is, from 0."""
    copy_count: int = 1
    duplicate_neighbours: tuple[str, ...] = ()
    """For each of the nearest other copies, a hash of the lines above it and one of those below it."""
    context: tuple[str, ...] = ()
    """For a model's finding, fingerprints of the statements that a decision about it may rely on."""


class Excerpt(NamedTuple):
    """Masked source lines to display. The highlight is from `start` in the first to `end` in the last."""

    lines: tuple[str, ...] = ()
    start: int = 0
    end: int = 0


class RelatedLocation(NamedTuple):
    path: str
    line: int
    note: str


class DiffPosition(NamedTuple):
    """Where a finding is in the diff, for an inline comment on a pull request."""

    old_path: str
    old_line: int
    """The old number of its first line, or 0 if that line is added."""
    are_all_lines_added: bool


class Finding(NamedTuple):
    """One problem in the code. Stored reviews hold the fields by position: add new ones at the end."""

    rule: str
    category: str
    severity: str
    path: str
    line: int
    end_line: int
    title: str
    explanation: str
    trigger: str = ""
    """The input that makes the code fail."""
    column: int = 1
    end_column: int = 0
    """One past the last character, in code points from 1. 0 means the end of the line."""
    confidence: float = 1.0
    evidence: Evidence = "proved"
    objection: str = ""
    """The verification pass's reason for `evidence`."""
    replacement: str | None = None
    """The text that replaces the lines `line` to `end_line` to fix it. An empty string deletes them."""
    command: str = ""
    """A shell command that fixes it."""
    related: tuple[RelatedLocation, ...] = ()
    fail_on: str = ""
    """The minimum severity at which it blocks. Empty to use the `fail_on` setting."""
    removed_line_hashes: tuple[str, ...] = ()
    """Hashes of the removed lines that it is about. `line` is then adjacent to the removal."""

    # Checks and reviewers leave the remaining fields to the engine.
    id: str = ""
    anchor: Anchor = Anchor()
    excerpt: Excerpt = Excerpt()
    lines_digest: str = ""
    """A digest of the reviewed lines, including whitespace, so that a stale fix is refused."""
    diff_position: DiffPosition | None = None
    """None if the diff does not show its first line."""
    last_line_width: int = 0
    """The length of its last line, in UTF-16 units. The excerpt may be truncated or masked."""
    status: FindingStatus = "open"
    record_ids: tuple[str, ...] = ()
    """The records of the state file that dismiss or accept it."""
    reason: str = ""
    """The reason that those records state."""
    blocking: bool = False
    source_key: str = ""
    """For a model's finding, identifies the stored finding that it was built from, within one review."""

    @property
    def is_from_model(self) -> bool:
        return self.evidence != "proved"

    @property
    def is_decided(self) -> bool:
        return self.status in ("dismissed", "accepted")

    @property
    def all_paths(self) -> set[str]:
        """Its path and those of its related locations."""
        return {self.path, *(location.path for location in self.related)}

    @property
    def description(self) -> str:
        """The explanation, followed by the trigger if there is one."""
        if self.trigger:
            return f"{self.explanation}\nFails on: {self.trigger}"
        return self.explanation

    @property
    def remedy(self) -> Literal["mechanical", "decision"]:
        """`mechanical` if the finding has a fix that can be applied, otherwise `decision`."""
        if self.command or self.replacement is not None:
            return "mechanical"
        return "decision"


def is_severity_at_least(severity: str, threshold: str) -> bool:
    """Return whether `severity` reaches `threshold`. No severity reaches "never"."""
    return threshold in SEVERITIES and SEVERITIES.index(severity) >= SEVERITIES.index(threshold)


def would_block(finding: Finding, fail_on: str) -> bool:
    """Return whether `finding` blocks at the threshold `fail_on` when no record covers it."""
    if finding.is_from_model:
        has_evidence = finding.evidence in ("confirmed", "unverified") and finding.trigger.strip()
        if not has_evidence:
            return False
    return is_severity_at_least(finding.severity, finding.fail_on or fail_on)


def apply_gate(finding: Finding, fail_on: str) -> Finding:
    """Return `finding` with `blocking` set, and with the status `refuted` if verification refuted it."""
    if finding.status != "open":
        return finding._replace(blocking=False)
    if finding.evidence == "refuted":
        return finding._replace(status="refuted", blocking=False)
    return finding._replace(blocking=would_block(finding, fail_on))
