"""The interface of a check: its input, its rules and its entry function."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from forereview.core.change import Change
from forereview.core.finding import Finding
from forereview.core.review import AddedWaiver
from forereview.git.snapshots import Snapshot
from forereview.git.worktree_probe import WorktreeProbe
from forereview.settings.schema import Settings

if TYPE_CHECKING:
    from forereview.index.change_index import ChangeIndex


class CheckContext(Protocol):
    """The input of a check. Snapshots and the index read file contents lazily."""

    @property
    def change(self) -> Change: ...

    @property
    def removed_paths(self) -> list[str]:
        """The paths that the change deletes or renames, including binary files."""

    @property
    def settings(self) -> Settings: ...

    @property
    def environment(self) -> Mapping[str, str]:
        """The environment variables for any program that the check runs."""

    @property
    def snapshot(self) -> Snapshot:
        """The files as they will be committed."""

    @property
    def base_snapshot(self) -> Snapshot:
        """The files as they were before the change."""

    @property
    def policy(self) -> Snapshot:
        """The snapshot from which the project's rules are read: the trusted base, or else `snapshot`."""

    @property
    def has_trusted_base(self) -> bool:
        """Whether `policy` is a base commit, so that the change cannot alter the rules that apply to it."""

    @property
    def is_from_fork(self) -> bool: ...

    @property
    def added_waivers(self) -> list[AddedWaiver]:
        """The inline waivers that the change adds to a trusted base. Checks append to this list."""

    @property
    def index(self) -> ChangeIndex: ...

    @property
    def work_tree(self) -> WorktreeProbe:
        """The only way to read the work tree: a cached review is validated against these queries."""

    def add_gap(self, path: str, reason: str) -> None:
        """Record that `path` could not be checked, which makes the review incomplete."""


class RuleExample(NamedTuple):
    """A change that violates a rule. The rule's documentation shows it, and a test runs it."""

    base_files: dict[str, str]
    changed_files: dict[str, str | None]
    """The new text of each path. None deletes the file."""


class Rule(NamedTuple):
    name: str
    category: str
    severity: str
    explanation: str
    example: RuleExample

    def build_finding(self, path: str, line: int, title: str, **fields: Any) -> Finding:
        """Return a finding of this rule. `fields` sets other fields of `Finding`, or overrides defaults."""
        fields.setdefault("severity", self.severity)
        fields.setdefault("explanation", self.explanation)
        fields.setdefault("end_line", line)
        return Finding(self.name, self.category, path=path, line=line, title=title, **fields)


class Check(NamedTuple):
    """The value of `CHECK` in each module that `registry.py` lists."""

    rules: tuple[Rule, ...]
    run: Callable[[CheckContext], Iterable[Finding]]
