"""Distinguishing a finding that was fixed from one whose code was only withdrawn from the change."""

from collections.abc import Sequence

from forereview.core.finding import Finding
from forereview.core.scope import Scope
from forereview.core.text import decode_text
from forereview.engine.relocation import relocate_finding
from forereview.git import blobs
from forereview.git.comparison import Comparison
from forereview.git.repository import Repository
from forereview.workspace import parse_masked_source


def filter_fixed_findings(
    repository: Repository, scope: Scope, comparison: Comparison, absent_findings: Sequence[Finding]
) -> tuple[Finding, ...]:
    """Return those of `absent_findings` that were not unstaged, stashed or reset."""
    changed_paths: set[str] = set()
    for entry in comparison.entries:
        changed_paths.update((entry.old_path, entry.path))
    candidates = [finding for finding in absent_findings if not changed_paths.isdisjoint(finding.all_paths)]
    if scope.kind != "staged":
        return tuple(candidates)

    unstaged_findings = set()
    candidate_paths = sorted({finding.path for finding in candidates})
    for path, staged_data in blobs.read_tree_files(comparison.git, "", candidate_paths).items():
        file = repository.root / path
        if not file.is_file():
            continue
        working_data = file.read_bytes()
        if working_data == staged_data:
            continue
        staged_source = parse_masked_source(path, decode_text(staged_data))
        working_source = parse_masked_source(path, decode_text(working_data))
        for finding in candidates:
            if finding.path != path:
                continue
            if relocate_finding(finding, working_source) and not relocate_finding(finding, staged_source):
                unstaged_findings.add(finding)
    return tuple(finding for finding in candidates if finding not in unstaged_findings)
