"""Matches the records of the state file with findings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from forereview.core.anchor import build_anchor, locate_anchor
from forereview.core.finding import Finding, would_block
from forereview.core.source import SourceOutline
from forereview.core.text import has_alphanumeric
from forereview.state.record_context import has_context_changed
from forereview.state.records import STATE_FILE_PATH, StateRecord


class SourceProvider(Protocol):
    """The snapshot under review."""

    def get_source(self, path: str) -> SourceOutline | None: ...

    def get_committed_source(self, path: str) -> SourceOutline | None:
        """Return the file as it was before the change."""

    def find_files_containing(self, text: str) -> list[str]: ...


class RecordMatch(NamedTuple):
    finding: Finding
    record: StateRecord
    is_ambiguous: bool
    """Whether the record may be about another problem on the same lines."""
    is_outdated: bool
    """Whether the record no longer covers the finding, because its context has changed."""


class RecordLocation(NamedTuple):
    path: str
    lines: list[int]
    """Line numbers, from 1. Empty if the record's code no longer exists."""


class _FindingLookup:
    """Hash tables from anchor lines and from line numbers to indexes into `findings`."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self._by_anchor_line: dict[tuple[str, str], dict[str, set[int]]] = {}
        self._by_line_number: dict[tuple[str, int], list[int]] = {}
        for index, finding in enumerate(findings):
            for line_hash in finding.anchor.line_hashes:
                indexes_by_path = self._by_anchor_line.setdefault((finding.anchor.definition, line_hash), {})
                indexes_by_path.setdefault(finding.path, set()).add(index)
            for line_number in range(finding.line, finding.end_line + 1):
                self._by_line_number.setdefault((finding.path, line_number), []).append(index)

    def find_candidate_paths(self, record: StateRecord) -> Iterator[str]:
        """Yield the paths of the findings that share a definition name and a line hash with `record`."""
        for line_hash in record.anchor.line_hashes:
            yield from self._by_anchor_line.get((record.anchor.definition, line_hash), ())

    def find_indexes(self, record: StateRecord, location: RecordLocation) -> list[int]:
        """Return the findings that overlap `location` and share a line hash with `record`."""
        overlapping_indexes: set[int] = set()
        for line_number in location.lines:
            overlapping_indexes.update(self._by_line_number.get((location.path, line_number), ()))
        matching_indexes: set[int] = set()
        for line_hash in record.anchor.line_hashes:
            indexes_by_path = self._by_anchor_line.get((record.anchor.definition, line_hash), {})
            matching_indexes |= overlapping_indexes & indexes_by_path.get(location.path, set())
        return sorted(matching_indexes)


def match_records(
    findings: Sequence[Finding],
    records: Sequence[StateRecord],
    sources: SourceProvider,
    renames: Mapping[str, str],
    fail_on: str,
) -> Iterator[RecordMatch]:
    """Yield each pair of a record and a finding on its lines. `renames` maps old paths to new paths."""
    if not records:
        return
    lookup = _FindingLookup(findings)
    for record in records:
        # A record can only cover a finding that shares one of its lines, so no file is read for the others.
        if next(lookup.find_candidate_paths(record), None) is None:
            continue
        expected_path = renames.get(record.path, record.path)
        location = locate_record(record, expected_path, lookup.find_candidate_paths(record), sources)
        for index in lookup.find_indexes(record, location):
            finding = findings[index]
            if not _has_same_origin(finding, record):
                continue
            is_outdated = _may_block(finding, fail_on) and _is_outdated(record, location, sources, renames)
            yield RecordMatch(finding, record, _is_ambiguous(finding, record, fail_on), is_outdated)


def locate_record(
    record: StateRecord, expected_path: str, candidate_paths: Iterable[str], sources: SourceProvider
) -> RecordLocation:
    """Return where the code of `record` is now: in `expected_path`, or else in one of `candidate_paths`."""
    source = sources.get_source(expected_path)
    # While the definition is still in its original file, any other is a copy, which needs a new decision.
    if source and record.anchor.definition in source.definitions:
        return RecordLocation(expected_path, _find_record_lines(record, source))
    for path in candidate_paths:
        source = sources.get_source(path)
        lines = _find_record_lines(record, source)
        if not source or not lines:
            continue
        # Code outside any definition has no name, so only its neighbours identify it in another file.
        if not record.anchor.definition and not _has_same_neighbour(record, source, lines):
            continue
        if not _is_copy(record, path, source.lines[lines[0] - 1], sources):
            return RecordLocation(path, lines)
    return RecordLocation(expected_path, [])


def has_same_title_and_category(finding: Finding, record: StateRecord) -> bool:
    return finding.title == record.title and finding.category == record.category


def reopen_finding(finding: Finding) -> Finding:
    return finding._replace(status="open", record_ids=(), reason="")


def apply_records_to_finding(finding: Finding, records: Sequence[StateRecord]) -> Finding:
    """Return `finding` with the status and reason that `records` give it."""
    if not records:
        return finding
    # If two branches decided differently, `accept` sorts first and wins, as the more conservative decision.
    deciding_record = min(records, key=lambda record: (record.action, record.id))
    return finding._replace(
        status="accepted" if deciding_record.action == "accept" else "dismissed",
        record_ids=tuple(record.id for record in records),
        reason=deciding_record.reason,
    )


def _may_block(finding: Finding, fail_on: str) -> bool:
    """Return whether a model's `finding` blocks before verification, which not every caller has run."""
    return finding.is_from_model and would_block(finding._replace(evidence="unverified"), fail_on)


def _is_outdated(
    record: StateRecord, location: RecordLocation, sources: SourceProvider, renames: Mapping[str, str]
) -> bool:
    path = location.path
    source = sources.get_source(path)
    assert source
    base_source = None
    if not record.anchor.context and _is_committed(record, sources):
        base_path = next((old_path for old_path, new_path in renames.items() if new_path == path), path)
        base_source = sources.get_committed_source(base_path)
    return has_context_changed(record, path, source, location.lines, base_source)


def _is_committed(record: StateRecord, sources: SourceProvider) -> bool:
    state_file = sources.get_committed_source(STATE_FILE_PATH)
    return state_file is not None and any(f'"{record.id}"' in line for line in state_file.lines)


def _is_copy(record: StateRecord, path: str, first_line: str, sources: SourceProvider) -> bool:
    """Return whether the code of `record` is new in `path`, while a file that had it before still has it."""
    if _find_record_lines(record, sources.get_committed_source(path)):
        return False
    for other_path in sources.find_files_containing(first_line.strip()):
        was_in_file = _find_record_lines(record, sources.get_committed_source(other_path))
        if was_in_file and _find_record_lines(record, sources.get_source(other_path)):
            return True
    return False


def _has_same_origin(finding: Finding, record: StateRecord) -> bool:
    """Return whether `finding` and `record` both come from a model, or both from the same check."""
    if record.is_from_model or finding.is_from_model:
        return record.is_from_model and finding.is_from_model
    return record.rule == finding.rule


def _find_record_lines(record: StateRecord, source: SourceOutline | None) -> list[int]:
    if source is None:
        return []
    lines = locate_anchor(record.anchor, source)
    if not record.is_from_model:
        # A check can report a line that has only punctuation, such as a conflict marker.
        return lines
    return [line for line in lines if has_alphanumeric(source.lines[line - 1])]


def _has_same_neighbour(record: StateRecord, source: SourceOutline, lines: list[int]) -> bool:
    current_anchor = build_anchor(source, lines[0], lines[-1])
    current_neighbours = {*current_anchor.above, *current_anchor.below}
    recorded_neighbours = {*record.anchor.above, *record.anchor.below}
    if not current_neighbours and not recorded_neighbours:
        return True
    return not current_neighbours.isdisjoint(recorded_neighbours)


def _is_ambiguous(finding: Finding, record: StateRecord, fail_on: str) -> bool:
    # Findings about guards that were removed one after another are all anchored to the same line.
    removed_hashes = set(finding.removed_line_hashes)
    if removed_hashes and removed_hashes.isdisjoint(record.removed_line_hashes):
        return bool(record.removed_line_hashes) or not has_same_title_and_category(finding, record)
    if not finding.is_from_model or has_same_title_and_category(finding, record):
        return False
    is_newly_security = finding.category == "security" and record.category != "security"
    is_newly_blocking = would_block(finding, fail_on) and not record.was_blocking
    return is_newly_security or is_newly_blocking
