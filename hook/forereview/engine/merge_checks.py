"""Finding the errors that a merge has and none of its parents has.

Such an error can be on a line that the merge takes unchanged: one parent renames a function, and the other
imports it under the old name.
"""

from collections.abc import Sequence

from forereview.core.finding import Finding
from forereview.engine.checks import run_checks
from forereview.git.command import Git
from forereview.git.comparison import Comparison, list_diff_entries
from forereview.workspace import Workspace, WorkspaceConfig, open_workspace
from forereview_cache.store import CacheStore

MERGE_RULES = (
    "broken-import",
    "broken-call",
    "python-syntax",
    "undefined-name",
    "source-syntax",
    "data-syntax",
)
"""The rules whose findings can be on other lines than those that a change adds."""


def check_merge(
    comparison: Comparison, workspace: Workspace, store: CacheStore, rules: list[str]
) -> list[Finding]:
    """Run `rules` against each parent in turn, and drop the findings that another parent has too."""
    is_in_scope = workspace.config.scope.build_path_filter()
    parents = (comparison.base, *comparison.merge_heads)
    findings_by_location: dict[tuple[str, str, int], Finding] = {}
    for parent in parents:
        parent_workspace = _open_workspace_from_base(workspace.config, comparison.git, parent, store)
        findings = run_checks(parent_workspace, rules)
        workspace.merge_check_output(parent_workspace)
        if not findings:
            continue
        other_parents = [other for other in parents if other != parent]
        inherited_signatures = _collect_signatures(workspace.config, parent, other_parents, store, rules)
        for finding in findings:
            if is_in_scope(finding.path) and _get_signature(finding) not in inherited_signatures:
                findings_by_location.setdefault((finding.rule, finding.path, finding.line), finding)
    return list(findings_by_location.values())


def _open_workspace_from_base(config: WorkspaceConfig, git: Git, base: str, store: CacheStore) -> Workspace:
    """Open the workspace of the change from `base` to the index of `git`."""
    return open_workspace(config, Comparison(git, base, list_diff_entries(git, base)), store)


def _collect_signatures(
    config: WorkspaceConfig, base: str, commits: Sequence[str], store: CacheStore, rules: list[str]
) -> set[tuple[str, ...]]:
    """Return the signatures of the findings that each of `commits` has against `base`."""
    from forereview.git.temporary_index import open_temporary_index

    signatures: set[tuple[str, ...]] = set()
    with open_temporary_index(config.repository) as temporary_index:
        for commit in commits:
            temporary_index.load_tree(commit)
            findings = run_checks(_open_workspace_from_base(config, temporary_index.git, base, store), rules)
            signatures.update(map(_get_signature, findings))
    return signatures


def _get_signature(finding: Finding) -> tuple[str, ...]:
    """Identify `finding` without its path, since one parent may rename the file."""
    return finding.rule, finding.title, *finding.anchor.line_hashes
