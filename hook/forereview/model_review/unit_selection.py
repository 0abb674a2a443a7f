"""Select the units that the model reviews, and give a reason for each file that has none."""

from typing import NamedTuple

from forereview.core.change import ChangedFile, SkippedFile
from forereview.core.text import compute_digest, decode_text
from forereview.core.unit import ReviewUnit
from forereview.git import blobs
from forereview.git.attributes import GitAttributes
from forereview.git.snapshots import Snapshot, create_tree_snapshot
from forereview.model_review.selection import MARKING_HINT, Exclusion, FileSelector, has_source
from forereview.model_review.send_policy import SendPolicy
from forereview.model_review.units import MAX_LINE_CHARACTERS, TRUNCATION_MARKER, cut_units
from forereview.secret_scan.masker import Masker
from forereview.secret_scan.placeholders import remove_placeholder_tags
from forereview.settings.globs import build_path_filter
from forereview.state.records import StateRecord
from forereview.workspace import Workspace

_TRUNCATED = f"lines are cut at {MAX_LINE_CHARACTERS:,} characters"


class Selection(NamedTuple):
    units: list[ReviewUnit]
    skipped: list[SkippedFile]
    gaps: list[SkippedFile]


def select_units(workspace: Workspace, records: list[StateRecord], send_policy: SendPolicy) -> Selection:
    """Return the units in `workspace` that `send_policy` allows and no baseline in `records` covers."""
    selector = _UnitSelector(workspace, records, send_policy)
    selection = Selection([], [], [])
    for file in workspace.change.files:
        if not workspace.config.scope.is_in_shard(file.path):
            continue
        units, exclusion = selector.select_file_units(file)
        selection.units.extend(units)
        if exclusion and exclusion.is_gap:
            selection.gaps.append(SkippedFile(file.path, exclusion.reason))
        elif exclusion:
            selection.skipped.append(SkippedFile(file.path, exclusion.reason))
    return selection


class _UnitSelector:
    def __init__(self, workspace: Workspace, records: list[StateRecord], send_policy: SendPolicy) -> None:
        self._workspace = workspace
        self._send_policy = send_policy
        self._is_full_file = workspace.config.scope.is_full_file
        self._baseline = _Baseline(workspace, records if self._is_full_file else [])
        self._base = _get_base_snapshot(workspace)
        self._is_included = build_path_filter(workspace.settings)
        self._file_selector = FileSelector(GitAttributes(self._base), self._read_base_text)

    def select_file_units(self, file: ChangedFile) -> tuple[list[ReviewUnit], Exclusion | None]:
        """Return the units of `file` that are sent, and why the rest of it is not."""
        if file.after is not None and self._is_new_to_review(file):
            file = ChangedFile(file.path, None, file.after, old_path=file.old_path, size=file.size)
        exclusion = self._file_selector.find_exclusion(file)
        if exclusion and not exclusion.is_gap:
            return [], exclusion
        if restriction := self._send_policy.find_restriction(file.path):
            return [], Exclusion(restriction.reason, restriction.is_gap)
        if exclusion:
            if self._is_same_as_base(file):
                return [], Exclusion(exclusion.reason)
            return [], exclusion

        all_units = cut_units(file, self._workspace.masker)
        if not all_units:
            return [], Exclusion("no code changed")
        units = [unit for unit in all_units if not self._baseline.covers_unit(unit)]
        if not units:
            return [], Exclusion("unchanged since the baseline")
        if not any(map(_has_truncated_line, units)):
            return units, None
        if has_source(file) and not self._is_same_as_base(file):
            return units, Exclusion(f"{_TRUNCATED}: wrap them, {MARKING_HINT}", is_gap=True)
        return units, Exclusion(f"in part: {_TRUNCATED}")

    def _is_new_to_review(self, file: ChangedFile) -> bool:
        """Return whether `file` was renamed from a path whose text is neither reviewed nor to be sent."""
        if file.path == file.old_path:
            return False
        if not self._is_included(file.old_path):
            return True
        if self._send_policy.find_restriction(file.old_path):
            return True
        return self._file_selector.is_exempt_path(file.old_path)

    def _is_same_as_base(self, file: ChangedFile) -> bool:
        """Return whether `file` is under review only because the scope takes whole files."""
        if not self._is_full_file or file.path not in self._base.files:
            return False
        return self._base.files[file.path] == self._workspace.snapshot.files.get(file.path)

    def _read_base_text(self, file: ChangedFile) -> str | None:
        if not self._is_full_file:
            return file.before
        if self._is_same_as_base(file):
            return file.after
        if blob := self._base.files.get(file.path):
            return decode_text(dict(blobs.read_blobs(self._workspace.git, [blob]))[blob])
        return None


def _has_truncated_line(unit: ReviewUnit) -> bool:
    return any(row.mark == "+" and row.text.endswith(TRUNCATION_MARKER) for row in unit.rows)


def _get_base_snapshot(workspace: Workspace) -> Snapshot:
    if workspace.config.trusted_commit:
        return workspace.policy
    if workspace.config.scope.is_full_file:
        return create_tree_snapshot(workspace.git, workspace.config.repository.head_tree)
    return workspace.base_snapshot


def compute_baseline_hash(unit: ReviewUnit) -> str:
    """Return the hash that a baseline records for `unit`. It is the same on every machine."""
    return compute_digest(remove_placeholder_tags(unit.text))[:16]


def list_baseline_hashes(unit: ReviewUnit, masker: Masker) -> set[str]:
    """Return the hashes that cover `unit`. A record may predate the masking of one of its literals."""
    return {compute_baseline_hash(unit), compute_digest(masker.placeholders.restore_values(unit.text))[:16]}


class _Baseline:
    def __init__(self, workspace: Workspace, records: list[StateRecord]) -> None:
        self._workspace = workspace
        self._paths_by_hash: dict[str, set[str]] = {}
        for record in records:
            for unit_hash in record.unit_hashes:
                self._paths_by_hash.setdefault(unit_hash, set()).add(record.path)

    def covers_unit(self, unit: ReviewUnit) -> bool:
        """Return whether a record has the hash of `unit`, for its path or for a deleted file."""
        if not self._paths_by_hash:
            return False
        for unit_hash in list_baseline_hashes(unit, self._workspace.masker):
            paths = self._paths_by_hash.get(unit_hash, set())
            if unit.path in paths or any(self._workspace.read_text(path) is None for path in paths):
                return True
        return False
