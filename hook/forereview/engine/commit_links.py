"""Linking reviews in the ledger to their commits, which do not exist yet when the hook runs."""

from collections.abc import Iterable

from forereview.core.text import compute_digest
from forereview.git.commits import Commit, read_commits, read_recent_commits
from forereview.git.comparison import Comparison
from forereview.git.repository import Repository
from forereview_cache.ledger.rows import CommitLink, UncommittedReview
from forereview_cache.ledger.writer import Ledger

MAX_SEARCHED_COMMITS = 40
MAX_STORED_CHANGES = 20
MAX_REPLACED_COMMITS = 200
SHORT_ID_LENGTH = 7


def build_uncommitted_review(comparison: Comparison, head: str, recent_commits: str) -> UncommittedReview:
    """Return what identifies the future commit of `comparison`. `link_commits` returns `recent_commits`."""
    entries = comparison.entries[:MAX_STORED_CHANGES]
    fingerprints = [_compute_fingerprint(entry.path, entry.new_blob) for entry in entries]
    return UncommittedReview(head, " ".join(fingerprints), recent_commits)


def link_commits(ledger: Ledger, repository: Repository) -> str:
    """Link the uncommitted reviews in `ledger` to their commits. Return the short IDs that were searched."""
    commits = read_recent_commits(repository.git, MAX_SEARCHED_COMMITS)
    recent_commits = " ".join(commit.id[:SHORT_ID_LENGTH] for commit in commits)
    rows = ledger.get_uncommitted_reviews(repository.repository_id, recent_commits)
    if not rows:
        return recent_commits

    reviews = {review for _, _, review in rows}
    finder = _CommitFinder(repository, commits, reviews)
    exact_matches = {review: finder.find_exact_match(review) for review in reviews}
    reviewed_commit_ids = {commit.id for commit in exact_matches.values() if commit}
    links = []
    for review_id, author, review in rows:
        commit = exact_matches[review] or finder.find_next_commit(review, author, reviewed_commit_ids)
        if commit:
            amended_commit_id = finder.get_amended_commit_id(review, commit)
            co_authors = "\n".join(commit.co_authors)
            links.append(CommitLink(commit.id, commit.author, co_authors, review_id, amended_commit_id))
    ledger.link_commits(repository.repository_id, recent_commits, links)
    return recent_commits


class _CommitFinder:
    """Searches `recent_commits`, which are newest first, for the commits of `reviews`."""

    def __init__(
        self, repository: Repository, recent_commits: list[Commit], reviews: set[UncommittedReview]
    ) -> None:
        new_commit_ids = []
        for commit in reversed(recent_commits):
            if any(_is_newer_than_review(commit, review) for review in reviews):
                new_commit_ids.append(commit.id)
        self._new_commits = read_commits(repository.git, new_commit_ids, with_blobs=True)
        self._fingerprints_by_commit: dict[str, set[str]] = {}
        self._path_hashes_by_commit: dict[str, set[str]] = {}
        for commit in self._new_commits:
            fingerprints = {_compute_fingerprint(path, blob) for path, blob in commit.blobs_by_path.items()}
            self._fingerprints_by_commit[commit.id] = fingerprints
            self._path_hashes_by_commit[commit.id] = _extract_path_hashes(fingerprints)

        # A commit that was HEAD during a review, and is no longer a recent one, may have been amended.
        replaced_ids = {review.parent for review in reviews if review.parent}
        replaced_ids -= {commit.id for commit in recent_commits}
        replaced_commits = read_commits(repository.git, sorted(replaced_ids)[:MAX_REPLACED_COMMITS])
        self._replaced_commits = {commit.id: commit for commit in replaced_commits}

    def find_exact_match(self, review: UncommittedReview) -> Commit | None:
        """Return the commit that has the reviewed content, even if it was rebased."""
        fingerprints = set(review.changes.split())
        first_match = None
        for commit in self._list_commits_after(review):
            if fingerprints <= self._fingerprints_by_commit[commit.id]:
                if self._is_successor(commit, review):
                    return commit
                first_match = first_match or commit
        return first_match

    def find_next_commit(
        self, review: UncommittedReview, author: str, reviewed_commit_ids: set[str]
    ) -> Commit | None:
        """Return the next commit that changes a reviewed file, unless it was pulled from another author."""
        path_hashes = _extract_path_hashes(review.changes.split())
        for commit in self._list_commits_after(review):
            if commit.author != author and commit.id not in reviewed_commit_ids:
                continue
            if self._is_successor(commit, review) and path_hashes & self._path_hashes_by_commit[commit.id]:
                return commit
        return None

    def get_amended_commit_id(self, review: UncommittedReview, commit: Commit) -> str:
        """Return the ID of HEAD at the time of `review` if `commit` amends it, otherwise ""."""
        replaced_commit = self._replaced_commits.get(review.parent)
        if replaced_commit and replaced_commit.parents == commit.parents:
            return replaced_commit.id
        return ""

    def _list_commits_after(self, review: UncommittedReview) -> list[Commit]:
        return [commit for commit in self._new_commits if _is_newer_than_review(commit, review)]

    def _is_successor(self, commit: Commit, review: UncommittedReview) -> bool:
        """Return whether `commit` is a child or an amended version of HEAD at the time of `review`."""
        first_parent = next(iter(commit.parents), "")
        return first_parent == review.parent or bool(self.get_amended_commit_id(review, commit))


def _is_newer_than_review(commit: Commit, review: UncommittedReview) -> bool:
    return commit.id[:SHORT_ID_LENGTH] not in review.previous_commits


def _compute_fingerprint(path: str, blob: str) -> str:
    """Identify one version of a file. The ledger stores the result."""
    return f"{compute_digest(path)[:6]}:{blob[:8]}"


def _extract_path_hashes(fingerprints: Iterable[str]) -> set[str]:
    return {fingerprint.partition(":")[0] for fingerprint in fingerprints}
