"""The task of detection: one unit, for the reviewers that share one model."""

from dataclasses import dataclass
from typing import NamedTuple

from forereview.core.change import ChangedFile
from forereview.core.messages import ModelSpec
from forereview.core.unit import ReviewUnit
from forereview.model_review.reviewers import Reviewer
from forereview.model_review.stored_results import Dependency, UnitFinding, UnitResult


class ReviewProfile(NamedTuple):
    """Who reviews a file, and with which guidance."""

    model: ModelSpec
    reviewers: dict[str, Reviewer]
    """All the reviewers that use `model`."""
    reviewer_names: tuple[str, ...]
    """Those of `reviewers` whose globs match the file."""
    guidance: tuple[ReviewUnit, ...]
    digest: str
    """Covers the fields above and our prompt."""


class PreviousReview(NamedTuple):
    """What earlier reviews of the same change established about a unit."""

    result: UnitResult | None = None
    """Set if the unit is unchanged since then, apart from formatting."""
    findings: tuple[UnitFinding, ...] = ()
    """The open findings whose lines are unchanged, on the unit's present rows."""
    rewritten_findings: tuple[UnitFinding, ...] = ()
    """The open findings whose lines were edited, each on the nearest edited row."""
    edited_rows: frozenset[int] = frozenset()
    stale_dependencies: tuple[Dependency, ...] = ()
    recheck_key: str = ""
    """Set if the unit is sent only to ask whether other edits, which this identifies, fix its findings."""
    has_new_removals: bool = False
    """Whether the change deletes or renames other files than it did then."""


@dataclass(frozen=True, eq=False)
class ReviewTask:
    unit: ReviewUnit
    file: ChangedFile
    profile: ReviewProfile
    previous: PreviousReview | None = None

    @property
    def is_edited(self) -> bool:
        """Whether the unit has code that no review has seen."""
        return self.previous is None or self.previous.result is None

    @property
    def open_findings(self) -> tuple[UnitFinding, ...]:
        if self.previous is None:
            return ()
        return self.previous.findings + self.previous.rewritten_findings
