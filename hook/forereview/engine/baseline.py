"""Recording a baseline, so that reviews of an existing code base report only what changes afterwards."""

from typing import NamedTuple

from forereview.core.finding import Finding, apply_gate
from forereview.engine.checks import run_checks, select_rules
from forereview.engine.request import ReviewRequest
from forereview.engine.suppression import apply_records
from forereview.git.comparison import open_comparison
from forereview.model_review.send_policy import SendPolicy
from forereview.model_review.unit_selection import compute_baseline_hash, select_units
from forereview.state.decisions import build_draft_record
from forereview.state.records import StateRecord
from forereview.state.state_file import finalize_records, read_state, write_state_file
from forereview.workspace import open_workspace


class BaselineResult(NamedTuple):
    file_count: int
    unit_count: int
    findings: list[Finding]
    """The findings of the checks that were accepted."""


def record_baseline(request: ReviewRequest) -> BaselineResult:
    """Record the current units as reviewed, and accept the checks' findings. No request is sent."""
    repository = request.repository
    state = read_state(repository)
    with open_comparison(repository, request.scope) as comparison:
        workspace = open_workspace(request.workspace_config, comparison)
        all_findings = run_checks(workspace, select_rules(request.settings, workspace.policy))
        all_findings, _ = apply_records(all_findings, state, workspace)
        units = select_units(workspace, [], SendPolicy(workspace)).units

    open_findings = []
    for finding in all_findings:
        if finding.status == "open" and finding.anchor.line_hashes:
            open_findings.append(apply_gate(finding, request.settings.fail_on))

    hashes_by_path: dict[str, set[str]] = {}
    for unit in units:
        hashes_by_path.setdefault(unit.path, set()).add(compute_baseline_hash(unit))
    expected_baselines = {(path, tuple(sorted(hashes))) for path, hashes in hashes_by_path.items()}
    existing_baselines = {
        (record.path, record.unit_hashes) for record in state.records if record.action == "baseline"
    }

    def should_keep(record: StateRecord) -> bool:
        return record.action != "baseline" or (record.path, record.unit_hashes) in expected_baselines

    drafts = []
    for path, unit_hashes in sorted(expected_baselines - existing_baselines):
        drafts.append(StateRecord("", "baseline", path=path, unit_hashes=unit_hashes))
    drafts += [build_draft_record("accept", finding, "Present at the baseline") for finding in open_findings]
    write_state_file(repository, finalize_records(repository, drafts), should_keep=should_keep)
    return BaselineResult(len(hashes_by_path), len(units), open_findings)
