"""Each file's latest review, kept while the file has the same base, and matched to its present units."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any
from zlib import crc32

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from forereview.core.change import ChangedFile
from forereview.core.text import compute_digest
from forereview.core.unit import DiffRow, ReviewUnit
from forereview.model_review.anchoring import compute_quote_fingerprint, find_fingerprint_matches
from forereview.model_review.stored_results import UnitFinding, UnitResult
from forereview.model_review.tasks import PreviousReview, ReviewTask
from forereview.syntax.fingerprint import compute_syntax_fingerprint
from forereview.workspace import Workspace
from forereview_cache.store import CacheStore

FILE_REVIEW_TTL = 30 * 86400


class _ReviewedUnit(Struct, frozen=True):
    name_digest: str
    """The name of a test is its label, which can contain a secret."""
    content_hash: str
    """Empty if the unit's request failed."""
    row_checksums: tuple[int, ...]
    """Of the added and removed rows that the model has seen."""
    result: UnitResult


class _FileReview(Struct, frozen=True):
    text_digest: str
    syntax_fingerprint: str
    units: tuple[_ReviewedUnit, ...]
    removals_digest: str
    """Of the paths that the change deleted or renamed."""


class FileReviewStore:
    def __init__(self, workspace: Workspace, store: CacheStore) -> None:
        self._settings = workspace.settings
        self._repository_id = str(workspace.config.repository.objects_directory)
        self._store = store
        self._has_removals = bool(workspace.change.removed_paths)
        self._removals_digest = compute_digest(workspace.change.removed_paths)
        self._loaded_reviews: dict[str, _FileReview] = {}
        self._keys: dict[tuple[str, str], str] = {}
        self._fingerprints: dict[str, str] = {}

    def attach_previous_reviews(self, tasks: Sequence[ReviewTask]) -> list[ReviewTask]:
        """Return `tasks`, with `previous` set for those whose file was reviewed before."""
        if not self._settings.use_cache:
            return list(tasks)
        previous_by_task: dict[ReviewTask, PreviousReview] = {}
        for key, file_tasks in self._group_by_key(tasks).items():
            try:
                file_review = msgspec.convert(self._store.get(key), _FileReview)
            except msgspec.ValidationError:
                continue
            self._loaded_reviews[key] = file_review
            has_new_removals = self._has_removals and file_review.removals_digest != self._removals_digest
            for task, previous in _match_units(
                file_tasks, file_review, self._settings.min_confidence
            ).items():
                previous_by_task[task] = previous._replace(has_new_removals=has_new_removals)
        return [dataclasses.replace(task, previous=previous_by_task.get(task)) for task in tasks]

    def preload_fingerprints(self, tasks: Sequence[ReviewTask]) -> None:
        """Do the parsing that `save_results` needs for `tasks`."""
        for key, file_tasks in self._group_by_key(tasks).items():
            self._get_fingerprint(key, file_tasks[0].file)

    def save_results(self, results: Mapping[ReviewTask, UnitResult], failed_tasks: set[ReviewTask]) -> None:
        updates: dict[str, Any] = {}
        for key, file_tasks in self._group_by_key(list(results)).items():
            file = file_tasks[0].file
            # Formatting never excuses a file that has a gap, so such a file needs no fingerprint.
            fingerprint = ""
            if failed_tasks.isdisjoint(file_tasks):
                fingerprint = self._get_fingerprint(key, file)
            units = [_build_reviewed_unit(task, results[task], task in failed_tasks) for task in file_tasks]
            file_review = _FileReview(
                compute_digest(file.after), fingerprint, tuple(units), self._removals_digest
            )
            if file_review != self._loaded_reviews.get(key):
                updates[key] = msgspec.to_builtins(file_review)
        self._store.set_many(updates, FILE_REVIEW_TTL)

    def _get_fingerprint(self, key: str, file: ChangedFile) -> str:
        old_review = self._loaded_reviews.get(key)
        if (
            old_review
            and old_review.syntax_fingerprint
            and old_review.text_digest == compute_digest(file.after)
        ):
            return old_review.syntax_fingerprint
        if file.path not in self._fingerprints:
            self._fingerprints[file.path] = compute_syntax_fingerprint(file.path, file.after or "")
        return self._fingerprints[file.path]

    def _group_by_key(self, tasks: Sequence[ReviewTask]) -> dict[str, list[ReviewTask]]:
        tasks_by_key: dict[str, list[ReviewTask]] = {}
        for task in tasks:
            file_id = (task.file.path, task.profile.digest)
            if file_id not in self._keys:
                base = (self._repository_id, task.file.old_path, task.file.before)
                reviewer = (self._settings.get_model_identity(), task.profile.digest)
                self._keys[file_id] = "file-review:" + compute_digest(base, reviewer)
            tasks_by_key.setdefault(self._keys[file_id], []).append(task)
        return tasks_by_key


def select_open_findings(findings: Sequence[UnitFinding], min_confidence: float) -> tuple[UnitFinding, ...]:
    """Return the findings that a later review must account for. A reported secret has to stay masked."""
    open_findings = []
    for finding in findings:
        is_shown = finding.confidence >= min_confidence and finding.evidence != "refuted"
        if is_shown or (finding.reviewer == "secrets" and finding.evidence != "refuted"):
            open_findings.append(finding)
    return tuple(open_findings)


def _build_reviewed_unit(task: ReviewTask, result: UnitResult, has_failed: bool) -> _ReviewedUnit:
    unit = task.unit
    seen_indexes = {index for index, row in enumerate(unit.rows) if row.mark in "+-"}
    content_hash = unit.content_hash
    if has_failed:
        content_hash = ""
        seen_indexes = seen_indexes - task.previous.edited_rows if task.previous else set()
    checksums = sorted({_compute_checksum(unit.rows[index]) for index in seen_indexes})
    return _ReviewedUnit(compute_digest(unit.name), content_hash, tuple(checksums), result)


def _match_units(
    tasks: list[ReviewTask], file_review: _FileReview, min_confidence: float
) -> dict[ReviewTask, PreviousReview]:
    """Pair the present units of one file, in `tasks`, with what `file_review` has on them."""
    old_unit_by_id = {(unit.name_digest, unit.content_hash): unit for unit in file_review.units}
    results = {}
    edited_tasks = []
    for task in tasks:
        if old_unit := old_unit_by_id.get((compute_digest(task.unit.name), task.unit.content_hash)):
            results[task] = old_unit.result
        else:
            edited_tasks.append(task)
    present_ids = {(compute_digest(task.unit.name), task.unit.content_hash) for task in tasks}
    old_units = [
        unit for unit in file_review.units if (unit.name_digest, unit.content_hash) not in present_ids
    ]

    previous_by_task = {}
    reformatted_results = _match_reformatted_units(edited_tasks, old_units, file_review)
    if reformatted_results is None:
        previous_by_task = _match_edited_units(edited_tasks, old_units, file_review, min_confidence)
    else:
        results |= reformatted_results
    for task, result in results.items():
        previous_by_task[task] = PreviousReview(result, select_open_findings(result.findings, min_confidence))
    return previous_by_task


def _match_reformatted_units(
    tasks: list[ReviewTask], old_units: list[_ReviewedUnit], file_review: _FileReview
) -> dict[ReviewTask, UnitResult] | None:
    """Return the results of `old_units`, moved to `tasks`. Return None unless only the formatting changed."""
    if not tasks or not all(unit.content_hash for unit in old_units):
        return None
    file = tasks[0].file
    if compute_digest(file.after) == file_review.text_digest:
        return None
    if compute_syntax_fingerprint(file.path, file.after or "") != file_review.syntax_fingerprint:
        return None
    tasks_by_name = _group_by_name(tasks)
    results = dict.fromkeys(tasks, UnitResult(()))
    old_results_by_name: dict[str, list[UnitResult]] = {}
    for old_unit in old_units:
        old_results_by_name.setdefault(old_unit.name_digest, []).append(old_unit.result)
    for name_digest, old_results in old_results_by_name.items():
        # Formatting can merge and divide the units of one name, so each inherits from all of them.
        candidates = tasks_by_name.get(name_digest, [])
        dependencies = dict.fromkeys(dependency for old in old_results for dependency in old.dependencies)
        reads = dict.fromkeys(read for old in old_results for read in old.reads)
        results |= dict.fromkeys(candidates, UnitResult((), tuple(dependencies), tuple(reads)))
        for old_finding in (finding for old in old_results for finding in old.findings):
            relocation = _relocate_finding(old_finding, candidates, is_rewrapped=True)
            if relocation is None:
                return None
            task, finding = relocation
            results[task] = replace(results[task], findings=(*results[task].findings, finding))
    return results


def _match_edited_units(
    tasks: list[ReviewTask], old_units: list[_ReviewedUnit], file_review: _FileReview, min_confidence: float
) -> dict[ReviewTask, PreviousReview]:
    seen_checksums = {checksum for unit in file_review.units for checksum in unit.row_checksums}
    edited_rows = {task: _find_edited_rows(task.unit, seen_checksums) for task in tasks}
    tasks_by_name = _group_by_name(tasks)
    old_names = {unit.name_digest for unit in file_review.units}
    renamed_tasks = [task for task in tasks if compute_digest(task.unit.name) not in old_names]
    findings: dict[ReviewTask, list[UnitFinding]] = {task: [] for task in tasks}
    rewritten_findings: dict[ReviewTask, list[UnitFinding]] = {task: [] for task in tasks}
    for old_unit in old_units:
        namesakes = tasks_by_name.get(old_unit.name_digest, [])
        for finding in select_open_findings(old_unit.result.findings, min_confidence):
            if relocation := _relocate_finding(finding, namesakes) or _relocate_finding(
                finding, renamed_tasks
            ):
                task, finding = relocation
                findings[task].append(finding)
            elif namesakes:
                task = max(namesakes, key=lambda task: _count_shared_rows(task.unit, old_unit))
                index = min(edited_rows[task], key=lambda index: abs(index - finding.rows[0]), default=None)
                if index is not None:
                    rewritten_findings[task].append(_move_finding(finding, task.unit, (index,)))
    return {
        task: PreviousReview(None, tuple(findings[task]), tuple(rewritten_findings[task]), edited_rows[task])
        for task in tasks
    }


def _relocate_finding(
    finding: UnitFinding, tasks: list[ReviewTask], is_rewrapped: bool = False
) -> tuple[ReviewTask, UnitFinding] | None:
    """Find the lines of `finding` in one of `tasks`, and return that task and the finding on its rows."""
    for task in tasks:
        if matches := find_fingerprint_matches(task.unit.rows, finding.quote_fingerprint, is_rewrapped):
            rows = min(matches, key=lambda rows: abs(rows[0] - finding.rows[0]))
            return task, _move_finding(finding, task.unit, rows)
    return None


def _move_finding(finding: UnitFinding, unit: ReviewUnit, rows: tuple[int, ...]) -> UnitFinding:
    fingerprint = compute_quote_fingerprint(unit.rows, rows)
    if fingerprint == finding.quote_fingerprint:
        return replace(finding, rows=rows)
    return replace(finding, rows=rows, quote_fingerprint=fingerprint, start=0, end=0, replacement=None)


def _find_edited_rows(unit: ReviewUnit, seen_checksums: set[int]) -> frozenset[int]:
    """Return the changed rows that no review has seen. A finding on a removed row may quote its neighbour."""
    indexes: set[int] = set()
    for index, row in enumerate(unit.rows):
        if row.is_change and _compute_checksum(row) not in seen_checksums:
            indexes.add(index)
            if row.mark == "-":
                indexes.update(range(max(index - 1, 0), min(index + 2, len(unit.rows))))
    return frozenset(index for index in indexes if unit.rows[index].text.strip())


def _count_shared_rows(unit: ReviewUnit, old_unit: _ReviewedUnit) -> int:
    return len(set(old_unit.row_checksums).intersection(map(_compute_checksum, unit.rows)))


def _group_by_name(tasks: list[ReviewTask]) -> dict[str, list[ReviewTask]]:
    tasks_by_name: dict[str, list[ReviewTask]] = {}
    for task in tasks:
        tasks_by_name.setdefault(compute_digest(task.unit.name), []).append(task)
    return tasks_by_name


def _compute_checksum(row: DiffRow) -> int:
    return crc32((row.mark + row.text.rstrip()).encode("utf-8", "replace"))
