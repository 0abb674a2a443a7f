"""Storing which edits of a review the model passed, so that a later push does not send them again."""

from forereview.core.review import Review
from forereview.git.comparison import Comparison
from forereview.model_review.reviewed_edits import ReviewedEdits
from forereview.model_review.send_policy import SendPolicy
from forereview.workspace import Workspace
from forereview_cache.store import CacheStore


def store_passed_edits(
    review: Review, workspace: Workspace, comparison: Comparison, store: CacheStore
) -> None:
    """Store the result for each entry of `comparison` that the model reviewed in full."""
    scope = workspace.config.scope
    # Of a merge, only the resolution is reviewed. A baseline can exempt part of a full file, and edits
    # that were stored earlier part of a push.
    is_partial = comparison.merge_heads or scope.is_full_file or scope.kind == "push"
    if is_partial or review.exceeds_risk_limit:
        return
    gap_paths = {gap.path for gap in review.gaps}
    send_policy = SendPolicy(workspace)
    entries = []
    for entry in comparison.entries:
        is_withheld = send_policy.find_restriction(entry.path) is not None
        if scope.is_in_shard(entry.path) and entry.path not in gap_paths and not is_withheld:
            entries.append(entry)
    model_findings = [finding for finding in review.findings if finding.is_from_model]
    ReviewedEdits(store, workspace.settings).add_entries(entries, model_findings)
