"""The cache of complete reviews, which makes a repeated commit fast."""

from hashlib import sha256

from forereview import __version__
from forereview.core.review import ModelUsage, Review, deserialize_review
from forereview.core.text import compute_digest
from forereview.engine.request import ReviewRequest
from forereview.git import blobs
from forereview.git.comparison import Comparison
from forereview.git.worktree import read_worktree_file
from forereview.git.worktree_probe import WorktreeObservations, matches_worktree
from forereview.state.records import STATE_FILE_PATH
from forereview_cache.store import CacheStore


def compute_review_key(request: ReviewRequest, comparison: Comparison) -> str:
    """Return a hash of the change and of the rules that apply to it."""
    repository = request.repository
    state_file_data = read_worktree_file(repository.root, STATE_FILE_PATH) or b""
    if repository.has_partial_index:
        state_file_data += (
            blobs.read_tree_file(repository.git.use_default_index(), "", STATE_FILE_PATH) or b""
        )
    scope = request.scope
    change = (scope.kind, scope.shard, comparison.base, comparison.merge_heads, comparison.entries)
    rules = (
        request.settings.get_outcome_identity(),
        request.trusted_commit,
        request.pull_request_origin,
        request.pull_request_records,
        sha256(state_file_data).hexdigest(),
        request.working_copy.settings,
        [sha256(data).hexdigest() for data in request.working_copy.hook_configs.values()],
        __version__,
    )
    return "review:" + compute_digest(change, comparison.commits, comparison.tags, rules)


def load_cached_review(store: CacheStore, key: str, comparison: Comparison) -> Review | None:
    """Return the review under `key`, unless a file or an ignore rule that it depends on has changed."""
    match store.get(key):
        case {
            "review": stored_review,
            "work_tree": {"is_file": dict(), "is_ignored": dict()} as observations,
        }:
            if matches_worktree(comparison.git, observations):
                return deserialize_review(stored_review)
    return None


def save_cached_review(
    store: CacheStore, key: str, review: Review, observations: WorktreeObservations
) -> None:
    """Store `review`, with the usage of a cache hit, and the work tree queries that it depends on."""
    cached_review = review._replace(usage=ModelUsage(cached_units=review.unit_count))
    store.set(key, {"review": cached_review, "work_tree": observations})
