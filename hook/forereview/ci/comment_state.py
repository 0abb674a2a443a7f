"""The state that one run stores in a pull request's comments for the next run."""

from collections.abc import Sequence
from typing import NamedTuple

from forereview.core.finding import Finding
from forereview.core.text import compute_digest

MAX_LINE_KEYS = 6
MAX_TITLE_LENGTH = 100


class FindingFingerprint(NamedTuple):
    """Identifies a finding in a later review, even if its wording or its ID has changed."""

    finding_id: str
    path: str
    title: str
    is_from_model: bool
    match_keys: Sequence[str]
    """The finding's ID and hashes of its lines. A finding that shares any of them matches."""
    first_seen_commit: str = ""
    """The abbreviated head at which the finding was first reported."""

    def find_match(self, findings: Sequence[Finding]) -> Finding | None:
        """Return the one of `findings` that matches, preferring one with the same ID."""
        keys = set(self.match_keys)
        matches = [finding for finding in findings if not keys.isdisjoint(_compute_match_keys(finding))]
        return min(matches, key=lambda finding: finding.id != self.finding_id, default=None)


class SummaryState(NamedTuple):
    """The state in the summary comment."""

    shard: str = ""
    """`I/N`, or empty for a run without shards."""
    record_lines: Sequence[str] = ()
    """The decisions made in comments, as lines of the state file."""
    handled_comment_ids: Sequence[str] = ()
    """The comments whose commands have been executed."""
    approved_commits: Sequence[str] = ()
    """The heads approved with `@forereview approve`."""
    open_findings: Sequence[FindingFingerprint] = ()
    fixed_findings: Sequence[FindingFingerprint] = ()
    head_commit: str = ""
    """The commit that the summary describes. It is updated only if the `approve` setting is on."""


class ThreadState(NamedTuple):
    """The state in the first comment of a finding's inline thread."""

    shard: str
    fingerprint: FindingFingerprint
    status: str
    """`fixed`, or the finding's status."""


class ReplyState(NamedTuple):
    """The state in a reply to a command."""

    shard: str
    comment_id: str
    """The comment that contains the command."""


def build_fingerprint(finding: Finding, first_seen_commit: str = "") -> FindingFingerprint:
    return FindingFingerprint(
        finding_id=finding.id,
        path=finding.path,
        title=finding.title[:MAX_TITLE_LENGTH],
        is_from_model=finding.is_from_model,
        match_keys=_compute_match_keys(finding),
        first_seen_commit=first_seen_commit,
    )


def _compute_match_keys(finding: Finding) -> list[str]:
    anchor = finding.anchor
    # The model can report the same defect under another rule in the next review.
    rule = "" if finding.is_from_model else finding.rule
    line_hashes = finding.removed_line_hashes or anchor.line_hashes
    keys = [finding.id]
    for line_hash in line_hashes[:MAX_LINE_KEYS]:
        keys.append(compute_digest(rule, finding.path, anchor.definition, anchor.occurrence, line_hash)[:8])
    return keys
