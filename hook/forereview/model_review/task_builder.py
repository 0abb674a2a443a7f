"""Building the tasks of a review: each selected unit with its reviewers, guidance and previous review."""

from typing import NamedTuple

from forereview.core.change import SkippedFile
from forereview.core.messages import ModelSpec
from forereview.core.text import compute_digest
from forereview.core.unit import ReviewUnit
from forereview.model_review.context.guidance import Guidance, GuidanceIndex
from forereview.model_review.context.snippets import SnippetReader
from forereview.model_review.context.symbols import SymbolLookup
from forereview.model_review.file_reviews import FileReviewStore
from forereview.model_review.prompt_format import load_prompt
from forereview.model_review.reviewed_edits import ReviewedEdits
from forereview.model_review.reviewers import Reviewer, load_reviewer
from forereview.model_review.send_policy import SendPolicy
from forereview.model_review.stored_results import get_secret_quotes
from forereview.model_review.tasks import ReviewProfile, ReviewTask
from forereview.model_review.unit_selection import select_units
from forereview.secret_scan.masker import Masker
from forereview.settings.globs import build_path_filter
from forereview.state.records import StateRecord
from forereview.workspace import Workspace
from forereview_cache.store import CacheStore


class TaskSet(NamedTuple):
    tasks: list[ReviewTask]
    lookup: SymbolLookup
    file_reviews: FileReviewStore
    masker: Masker
    """Also masks what the secrets reviewer reported in the previous review."""
    skipped: list[SkippedFile]
    gaps: list[SkippedFile]
    truncated_guidance: list[SkippedFile]
    passed_unit_count: int
    """The units of a push that have no task, because the model passed them when they were committed."""


def build_tasks(
    workspace: Workspace, reviewer_names: list[str], records: list[StateRecord], store: CacheStore
) -> TaskSet:
    settings = workspace.settings
    send_policy = SendPolicy(workspace)
    lookup = _create_lookup(workspace, send_policy)
    reviewers = [load_reviewer(name, settings, workspace.policy, workspace.masker) for name in reviewer_names]
    guidance_index = GuidanceIndex(workspace.policy, settings, workspace.masker, lookup.snippets.is_sendable)

    selection = select_units(workspace, records, send_policy)
    units_by_path: dict[str, list[ReviewUnit]] = {gap.path: [] for gap in selection.gaps}
    for unit in selection.units:
        units_by_path.setdefault(unit.path, []).append(unit)
    unmatched_paths = {
        path for path in units_by_path if not any(reviewer.applies_to(path) for reviewer in reviewers)
    }
    passed_paths = _find_passed_paths(workspace, records, store)

    tasks = []
    truncated_guidance = []
    passed_unit_count = 0
    for path, units in units_by_path.items():
        if path in unmatched_paths or not units:
            continue
        if path in passed_paths:
            passed_unit_count += len(units)
            continue
        guidance = guidance_index.get_guidance(path)
        truncated_guidance += [SkippedFile(source, "guidance") for source in guidance.truncated_paths]
        for profile in _build_profiles(path, reviewers, guidance, settings.depth):
            tasks += [ReviewTask(unit, workspace.files[path], profile) for unit in units]

    file_reviews = FileReviewStore(workspace, store)
    tasks = file_reviews.attach_previous_reviews(tasks)
    secret_quotes = []
    for task in tasks:
        if task.previous:
            secret_quotes += get_secret_quotes(task.unit, task.previous.findings)
    unmatched_files = [SkippedFile(path, "no reviewer's globs match it") for path in sorted(unmatched_paths)]
    return TaskSet(
        tasks=tasks,
        lookup=lookup,
        file_reviews=file_reviews,
        masker=workspace.masker.with_reported_secrets(secret_quotes),
        skipped=[*selection.skipped, *unmatched_files],
        gaps=[gap for gap in selection.gaps if gap.path not in unmatched_paths],
        truncated_guidance=list(dict.fromkeys(truncated_guidance)),
        passed_unit_count=passed_unit_count,
    )


def _create_lookup(workspace: Workspace, send_policy: SendPolicy) -> SymbolLookup:
    is_included = build_path_filter(workspace.settings)

    def is_sendable(path: str) -> bool:
        return is_included(path) and send_policy.find_restriction(path) is None

    return SymbolLookup(workspace.index, SnippetReader(workspace.snapshot, workspace.masker, is_sendable))


def _find_passed_paths(workspace: Workspace, records: list[StateRecord], store: CacheStore) -> set[str]:
    scope = workspace.config.scope
    if scope.kind != "push" or not workspace.settings.use_cache:
        return set()
    bases = scope.bases or [workspace.config.repository.empty_tree]
    record_ids = {record.id for record in records}
    return ReviewedEdits(store, workspace.settings).find_reviewed_paths(workspace.git, bases, record_ids)


def _build_profiles(
    path: str, reviewers: list[Reviewer], guidance: Guidance, depth: str
) -> list[ReviewProfile]:
    """Return a profile for each model that has a reviewer for `path`."""
    reviewers_by_model: dict[ModelSpec, dict[str, Reviewer]] = {}
    for reviewer in reviewers:
        reviewers_by_model.setdefault(reviewer.model, {})[reviewer.name] = reviewer
    profiles = []
    for model, model_reviewers in reviewers_by_model.items():
        names = tuple(name for name, reviewer in model_reviewers.items() if reviewer.applies_to(path))
        if not names:
            continue
        texts = [load_prompt("review"), load_prompt("deep")]
        texts += [document.content_hash for document in guidance.documents]
        for reviewer in model_reviewers.values():
            texts += [reviewer.rubric, *(document.content_hash for document in reviewer.documents)]
        digest = compute_digest(model, names, depth, texts)
        profiles.append(ReviewProfile(model, model_reviewers, names, guidance.documents, digest))
    return profiles
