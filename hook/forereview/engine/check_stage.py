"""The offline stage of a review: run the checks, apply the records, and measure the change's health."""

from collections.abc import Iterator

from forereview.checks.coverage import find_unchecked_languages
from forereview.core.change import BINARY_REASON, SkippedFile
from forereview.core.file_types import is_code_path
from forereview.core.finding import Finding, apply_gate
from forereview.core.review import Review
from forereview.engine.blob_secrets import scan_blobs
from forereview.engine.checks import run_checks, select_rules
from forereview.engine.merge_checks import MERGE_RULES, check_merge
from forereview.engine.message_secrets import scan_messages
from forereview.engine.suppression import apply_records
from forereview.git.attributes import GitAttributes
from forereview.git.comparison import Comparison
from forereview.state.state_file import DecisionState
from forereview.workspace import Workspace
from forereview_cache.store import CacheStore

_NUL_BYTES_REASON = "a source file that contains NUL bytes: remove them, or exclude the file"


def run_check_stage(
    workspace: Workspace, comparison: Comparison, state: DecisionState, store: CacheStore
) -> Review:
    """Return the offline review of `workspace`."""
    scope = workspace.config.scope
    change = workspace.change
    rules = select_rules(workspace.settings, workspace.policy)
    findings = _collect_findings(workspace, comparison, state, store, rules)
    unique_gaps = dict.fromkeys((*change.gaps, *workspace.gaps, *_find_binary_source_gaps(workspace)))
    gaps = tuple(gap for gap in unique_gaps if scope.is_in_shard(gap.path))
    review = Review(
        scope=scope.kind,
        file_count=sum(scope.is_in_shard(file.path) for file in change.files),
        unit_count=0,
        findings=tuple(apply_gate(finding, workspace.settings.fail_on) for finding in findings),
        gaps=gaps,
        has_check_gaps=bool(gaps),
        skipped=tuple(file for file in change.skipped if scope.is_in_shard(file.path)),
        added_waivers=tuple(waiver for waiver in workspace.added_waivers if scope.is_in_shard(waiver.path)),
        offline=True,
        rules=tuple(rules),
    )
    if workspace.settings.only:
        return review

    from forereview.change_health.indicators import measure_health

    return review._replace(
        unchecked_languages=tuple(find_unchecked_languages(change, rules)),
        health=tuple(measure_health(change, workspace.index, scope.is_full_file)),
    )


def _collect_findings(
    workspace: Workspace, comparison: Comparison, state: DecisionState, store: CacheStore, rules: list[str]
) -> list[Finding]:
    """Return the findings of `rules`, with the records of `state` applied."""
    merge_rules = []
    if comparison.merge_heads:
        merge_rules = [rule for rule in rules if rule in MERGE_RULES]
    findings = run_checks(workspace, [rule for rule in rules if rule not in merge_rules])
    if merge_rules:
        findings += check_merge(comparison, workspace, store, merge_rules)
    findings, _ = apply_records(findings, state, workspace)
    if "secrets" in rules:
        findings += scan_blobs(comparison, workspace, state)
        findings += scan_messages(comparison, workspace, state)
    return findings


def _find_binary_source_gaps(workspace: Workspace) -> Iterator[SkippedFile]:
    """Yield a gap for each source file that was skipped as binary. With a NUL byte, it may still run."""
    attributes = GitAttributes(workspace.policy)
    for path, reason, _ in workspace.change.skipped:
        # A filter such as git-crypt stores ciphertext.
        if reason != BINARY_REASON or not is_code_path(path) or attributes.has_filter(path):
            continue
        was_text = workspace.base_snapshot.read_text(path) or workspace.policy.read_text(path)
        # MPEG transport streams have the extension .ts too.
        may_be_video = path.endswith(".ts") and not was_text and not workspace.is_from_fork
        if not may_be_video:
            yield SkippedFile(path, _NUL_BYTES_REASON)
