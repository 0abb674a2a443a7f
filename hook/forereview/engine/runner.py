"""The path of one request, from the diff to the stored result.

A repeated commit is answered from the cache before any parser or SDK is imported, so this module imports
the stages only when it runs them.
"""

import time
from contextlib import closing
from typing import NamedTuple

from forereview.core.errors import UserError
from forereview.core.review import Review
from forereview.core.scope import Scope
from forereview.core.text import compute_digest
from forereview.engine.ledger import record_review
from forereview.engine.request import ReviewRequest
from forereview.engine.review_cache import compute_review_key, load_cached_review, save_cached_review
from forereview.git.comparison import Comparison, has_index_changed, open_comparison
from forereview.git.worktree_probe import WorktreeObservations
from forereview.state.review_store import ReviewSource, load_latest_review, store_review
from forereview_cache.store import CacheStore, open_result_cache


class _StagesResult(NamedTuple):
    review: Review
    is_cacheable: bool
    """False if something failed that another run could complete."""
    observations: WorktreeObservations
    """The facts about the work tree that the review depends on."""


def run_review(request: ReviewRequest) -> Review:
    """Review the scope of `request`, or load its cached review, and record the result."""
    start_time = time.monotonic()
    with open_comparison(request.repository, request.scope) as comparison:
        if comparison.is_empty:
            return _review_empty_change(request, comparison)
        with closing(open_result_cache()) as store:
            return _review_change(request, comparison, store, start_time)


def _review_empty_change(request: ReviewRequest, comparison: Comparison) -> Review:
    """Return and store a review without findings. It needs neither the cache nor the ledger."""
    review = Review(request.scope.kind, file_count=0, unit_count=0, offline=request.settings.offline)
    review = _add_run_details(review, request, comparison, cache_error="")
    return _compare_and_store(review, request, comparison)


def _review_change(
    request: ReviewRequest, comparison: Comparison, store: CacheStore, start_time: float
) -> Review:
    """Load the review of `comparison` from `store`, or else run the stages, and record the result."""
    # With named paths, the key omits the rest of the snapshot, which the result depends on too.
    uses_cache = request.settings.use_cache and not request.scope.paths
    review_key = compute_review_key(request, comparison)
    review = None
    if uses_cache:
        review = load_cached_review(store, review_key, comparison)

    stages_result = None
    if review is None:
        stages_result = _run_stages(request, comparison, store)
        review = stages_result.review

    review = _add_run_details(review, request, comparison, store.error_message)
    review = _compare_and_store(review, request, comparison)
    if request.settings.ledger:
        notes = record_review(request, comparison, review, review_key, time.monotonic() - start_time)
        review = review._replace(notes=(*review.notes, *notes))

    if stages_result:
        _require_unchanged_index(request, comparison)
        if uses_cache and stages_result.is_cacheable:
            save_cached_review(store, review_key, stages_result.review, stages_result.observations)
    else:
        store.close_without_checkpoint()
    return review


def _run_stages(request: ReviewRequest, comparison: Comparison, store: CacheStore) -> _StagesResult:
    """Send the model's requests, run the checks while they are in flight, and return the masked result."""
    from forereview.engine.check_stage import run_check_stage
    from forereview.engine.checks import select_reviewers
    from forereview.engine.final_stage import finalize_review
    from forereview.engine.masking import mask_review
    from forereview.engine.trusted_state import load_decision_state
    from forereview.workspace import open_workspace

    state, added_records = load_decision_state(request, comparison.git)
    workspace = open_workspace(request.workspace_config, comparison, store)

    reviewers = select_reviewers(request.settings, workspace.policy)
    have_requests_succeeded = True
    if reviewers:
        from forereview.engine.model_stage import ModelStage

        with closing(ModelStage(request, workspace, comparison, state, store)) as model_stage:
            model_stage.start_requests()
            review = run_check_stage(workspace, comparison, state, store)
            review = model_stage.add_findings(review)
        have_requests_succeeded = not model_stage.executor.has_failed
    else:
        review = run_check_stage(workspace, comparison, state, store)
    review = review._replace(reviewers=tuple(reviewers), added_records=added_records)

    is_pull_request = bool(request.pull_request_origin)
    review = finalize_review(review, comparison, state, request.settings, is_pull_request)
    review = mask_review(review, workspace.masker)

    if reviewers:
        from forereview.engine.passed_edits import store_passed_edits

        store_passed_edits(review, workspace, comparison, store)
    is_cacheable = have_requests_succeeded and not review.gaps
    return _StagesResult(review, is_cacheable, workspace.work_tree.observations)


def _add_run_details(
    review: Review, request: ReviewRequest, comparison: Comparison, cache_error: str
) -> Review:
    """Add to `review` what can differ between two runs with one key, and is therefore not cached."""
    scope = request.scope
    notes = list(review.notes)
    if scope.kind == "staged" and (operation := request.repository.find_replay_operation()):
        notes.append(f"A {operation} is under way, so the whole replayed commit was reviewed.")
    if cache_error:
        notes.append(f"The cache could not be used ({cache_error}), so the next run will do this work again.")
    if not request.trusted_commit:
        notes += [_format_ignored_settings_note(path, scope) for path in request.working_copy.differing_paths]
    # The editor reviews the entire change after every save, and would list untracked files each time.
    if scope.kind in ("working-tree", "files") and request.settings.entry_point != "editor":
        from forereview.engine.untracked_files import add_untracked_files

        review = add_untracked_files(review, comparison.git, scope, request.settings)

    settings_identity = request.settings.get_outcome_identity()
    series_id = compute_digest(
        comparison.base, scope.kind, scope.paths, scope.refs, scope.shard, settings_identity
    )
    return review._replace(notes=tuple(notes), head_tree=request.repository.head_tree, series_id=series_id)


def _format_ignored_settings_note(path: str, scope: Scope) -> str:
    note = (
        f"The settings in the working copy of {path} were not applied: "
        "settings come from the content under review."
    )
    if scope.kind != "push":
        note += " `git add` the file to use them."
    return note


def _compare_and_store(review: Review, request: ReviewRequest, comparison: Comparison) -> Review:
    """List the findings that were fixed since the previous review, and store `review` as the latest."""
    repository = request.repository
    source: ReviewSource = "command"
    if request.settings.entry_point == "editor" and request.scope == Scope("working-tree"):
        source = "save"
    if not comparison.is_empty and (latest := load_latest_review(repository, source)):
        _, previous_review = latest
        review = review.compare_with_previous(previous_review)
    if review.fixed_findings:
        from forereview.engine.fixed_findings import filter_fixed_findings

        fixed_findings = filter_fixed_findings(repository, request.scope, comparison, review.fixed_findings)
        review = review._replace(fixed_findings=fixed_findings)
    store_review(repository, review, source)
    return review


def _require_unchanged_index(request: ReviewRequest, comparison: Comparison) -> None:
    """Git commits the index as it is when the hook exits, so that must be the content that was reviewed."""
    if has_index_changed(request.repository, request.scope, comparison):
        raise UserError(
            "stale", "The index changed during the review, so the result is out of date. Run it again."
        )
