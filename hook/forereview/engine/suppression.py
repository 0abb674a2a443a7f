"""Applying the records of the state file to findings, which dismisses or accepts them."""

from collections.abc import Sequence

from forereview.core.finding import Finding
from forereview.state.record_matcher import (
    RecordMatch,
    apply_records_to_finding,
    match_records,
    reopen_finding,
)
from forereview.state.records import StateRecord
from forereview.state.state_file import DecisionState
from forereview.workspace import Workspace


def apply_records(
    findings: Sequence[Finding], state: DecisionState, workspace: Workspace
) -> tuple[list[Finding], list[RecordMatch]]:
    """Return `findings` with the records of `state` that certainly cover them applied.

    The second result has the ambiguous and outdated matches of the other findings.
    """
    _preload_record_files(findings, state.records, workspace)
    certain_records: dict[Finding, list[StateRecord]] = {}
    uncertain_matches = []
    findings_to_reopen = set()
    renames = workspace.change.renames
    for match in match_records(findings, state.records, workspace, renames, workspace.settings.fail_on):
        # The editor passes findings that an earlier review has already decided.
        if match.is_outdated and match.record.id in match.finding.record_ids:
            findings_to_reopen.add(match.finding)
        if match.is_ambiguous or match.is_outdated:
            uncertain_matches.append(match)
        else:
            certain_records.setdefault(match.finding, []).append(match.record)

    updated_findings = []
    for finding in findings:
        records = certain_records.get(finding, [])
        if finding in findings_to_reopen:
            finding = reopen_finding(finding)
        updated_findings.append(apply_records_to_finding(finding, records))
    return updated_findings, [match for match in uncertain_matches if match.finding not in certain_records]


def _preload_record_files(
    findings: Sequence[Finding], records: Sequence[StateRecord], workspace: Workspace
) -> None:
    """Read with one process the files of the `records` that share a line with one of `findings`."""
    line_hashes_by_definition: dict[str, set[str]] = {}
    for finding in findings:
        line_hashes_by_definition.setdefault(finding.anchor.definition, set()).update(
            finding.anchor.line_hashes
        )
    paths = []
    for record in records:
        line_hashes = line_hashes_by_definition.get(record.anchor.definition, set())
        if not line_hashes.isdisjoint(record.anchor.line_hashes):
            paths.append(record.path)
    workspace.preload_files(paths)
