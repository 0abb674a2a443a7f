"""The health indicators of a change. Each has a sentence and evidence, or a reason for not being measured."""

from collections.abc import Sequence

from forereview.change_health.dependencies import find_added_dependencies
from forereview.change_health.public_names import diff_public_names, get_index_skip_reason
from forereview.change_health.test_changes import (
    adds_inline_test,
    find_newly_skipped_tests,
    find_removed_tests,
    is_source_path,
)
from forereview.core.change import Change
from forereview.core.file_types import is_test_path
from forereview.core.review import HealthIndicator
from forereview.core.text import format_count
from forereview.index.change_index import ChangeIndex

MAX_EVIDENCE_LINES = 10
MAX_IMPORTERS_PER_LINE = 3

BLAST_RADIUS = "blast-radius"
PUBLIC_SURFACE = "public-surface"
TESTS_LOST = "tests-lost"
UNTESTED_SOURCE = "untested-source"
DEPENDENCIES = "dependencies"


def measure_health(change: Change, index: ChangeIndex, is_full_file_review: bool) -> list[HealthIndicator]:
    """Return every indicator for `change`. With `is_full_file_review` there is no diff to measure."""
    if is_full_file_review:
        names = (BLAST_RADIUS, PUBLIC_SURFACE, TESTS_LOST, UNTESTED_SOURCE, DEPENDENCIES)
        return [_build_unmeasured(name, "whole files were reviewed, not a change") for name in names]
    return [
        _measure_blast_radius(change, index),
        _measure_public_surface(change, index),
        _measure_lost_tests(change),
        _measure_untested_source(change),
        _measure_dependencies(change),
    ]


def _build_unmeasured(name: str, reason: str) -> HealthIndicator:
    return HealthIndicator(name, f"Not measured: {reason}.")


def _build_indicator(name: str, sentence: str, amount: int, evidence: Sequence[str]) -> HealthIndicator:
    lines = list(evidence[:MAX_EVIDENCE_LINES])
    if len(evidence) > MAX_EVIDENCE_LINES:
        lines.append(f"and {len(evidence) - MAX_EVIDENCE_LINES:,} more")
    return HealthIndicator(name, sentence, amount, tuple(lines))


def _measure_blast_radius(change: Change, index: ChangeIndex) -> HealthIndicator:
    """Count the unchanged files that import a modified file."""
    if reason := get_index_skip_reason(change):
        return _build_unmeasured(BLAST_RADIUS, reason)
    changed_paths = {file.path for file in change.files}
    modified_paths = [file.path for file in change.files if file.before and file.after]
    importers_by_path = {}
    for path, all_importers in index.find_importers(modified_paths).items():
        if unchanged_importers := all_importers - changed_paths:
            importers_by_path[path] = sorted(unchanged_importers)

    evidence = []
    for path, importers in sorted(importers_by_path.items(), key=lambda item: -len(item[1])):
        line = f"{path} is imported by {', '.join(importers[:MAX_IMPORTERS_PER_LINE])}"
        if len(importers) > MAX_IMPORTERS_PER_LINE:
            line += f" and {len(importers) - MAX_IMPORTERS_PER_LINE:,} more"
        evidence.append(line)
    importer_count = len(set().union(*importers_by_path.values()))
    sentence = f"What changed is imported by {format_count(importer_count, 'other file')}."
    return _build_indicator(BLAST_RADIUS, sentence, importer_count, evidence)


def _measure_public_surface(change: Change, index: ChangeIndex) -> HealthIndicator:
    if reason := get_index_skip_reason(change):
        return _build_unmeasured(PUBLIC_SURFACE, reason)
    added, removed = diff_public_names(change, index)
    evidence = [f"{path} loses {name}" for path, name in removed]
    evidence += [f"{path} gains {name}" for path, name in added]
    sentence = f"{format_count(len(added), 'public name')} added, {len(removed):,} removed."
    return _build_indicator(PUBLIC_SURFACE, sentence, len(removed), evidence)


def _measure_lost_tests(change: Change) -> HealthIndicator:
    removed = find_removed_tests(change)
    skipped = find_newly_skipped_tests(change)
    sentence = f"{format_count(len(removed), 'test')} removed, {len(skipped):,} newly skipped."
    return _build_indicator(TESTS_LOST, sentence, len(removed) + len(skipped), [*removed, *skipped])


def _measure_untested_source(change: Change) -> HealthIndicator:
    """Count the changed source files, unless a test changed with them."""
    edited_files = [file for file in change.files if file.after not in (None, file.before)]
    source_paths = [file.path for file in edited_files if is_source_path(file.path)]
    test_paths = [file.path for file in edited_files if is_test_path(file.path) or adds_inline_test(file)]
    if not source_paths:
        return _build_unmeasured(UNTESTED_SOURCE, "no source file changed")
    if test_paths:
        sentence = f"{format_count(len(test_paths), 'test file')} changed with the source."
        return _build_indicator(UNTESTED_SOURCE, sentence, 0, test_paths)
    sentence = f"{format_count(len(source_paths), 'source file')} changed, and no test."
    return _build_indicator(UNTESTED_SOURCE, sentence, len(source_paths), source_paths)


def _measure_dependencies(change: Change) -> HealthIndicator:
    evidence = []
    for file in change.files:
        names = find_added_dependencies(file)
        if names is None:
            return _build_unmeasured(DEPENDENCIES, f"{file.path} cannot be parsed")
        evidence += [f"{file.path} adds {name}" for name in names]
    sentence = f"{len(evidence):,} dependencies added."
    if len(evidence) == 1:
        sentence = "1 dependency added."
    return _build_indicator(DEPENDENCIES, sentence, len(evidence), evidence)
