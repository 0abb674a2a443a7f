"""The latest reviews of a work tree, so that a finding ID still resolves when nothing is staged."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from forereview import __version__
from forereview.core.errors import UserError
from forereview.core.finding import Finding
from forereview.core.review import Review, deserialize_review
from forereview.git.repository import Repository
from forereview.git.worktree import write_file_atomically

ReviewSource = Literal["save", "command"]

MAX_STORED_REVIEWS = 20


class StoredReview(NamedTuple):
    file_name: str
    """Starts with a timestamp, so that file names sort chronologically."""
    review: Review


def get_reviews_directory(repository: Repository) -> Path:
    return repository.state_directory / "reviews"


def store_review(repository: Repository, review: Review, review_source: ReviewSource) -> None:
    """Write `review`, and evict old reviews from the same `review_source`.

    Each source has its own limit, so that saves in the editor never evict the review of a blocked commit.
    """
    directory = get_reviews_directory(repository)
    older_files = sorted(directory.glob(f"*.{review_source}.json"))
    trimmed_review = review._replace(skipped=(), omitted_context=(), fixed_findings=())
    data = json.dumps({__version__: trimmed_review}).encode()
    # A read-only repository can still be reviewed.
    with suppress(OSError, UserError):
        write_file_atomically(directory / f"{time.time_ns():020}.{review_source}.json", data, durable=False)
        if older_files and _is_redundant(older_files[-1], review):
            older_files.pop().unlink()
        for file in older_files[: 1 - MAX_STORED_REVIEWS]:
            file.unlink()


def load_latest_review(repository: Repository, review_source: ReviewSource) -> StoredReview | None:
    file = max(get_reviews_directory(repository).glob(f"*.{review_source}.json"), default=None)
    if file is None:
        return None
    review = _read_review(file)
    if review is None:
        return None
    return StoredReview(file.name, review)


def find_stored_findings(repository: Repository, id_prefix: str) -> dict[str, Finding]:
    """Return the latest version of each stored finding whose ID starts with `id_prefix`, by ID."""
    findings_by_id: dict[str, Finding] = {}
    for file in sorted(get_reviews_directory(repository).glob("*.json"), reverse=True):
        review = _read_review(file)
        if review is None:
            continue
        for finding in review.findings:
            if finding.id.startswith(id_prefix):
                findings_by_id.setdefault(finding.id, finding)
    return findings_by_id


def resolve_finding_id(repository: Repository, user_input: str) -> Finding:
    """Return the one stored finding whose ID starts with `user_input`, or raise `UserError`."""
    findings_by_id = find_stored_findings(repository, normalize_id_prefix(user_input))
    if not findings_by_id:
        raise UserError(
            "usage", f"No recent review has a finding `{user_input}`. Run `forereview` to list them."
        )
    if len(findings_by_id) > 1:
        candidates = " or ".join(sorted(findings_by_id)[:5])
        raise UserError("usage", f"`{user_input}` could be {candidates}. Type more of the ID.")
    (finding,) = findings_by_id.values()
    return finding


def normalize_id_prefix(user_input: str) -> str:
    id_prefix = user_input.strip().lower()
    if not id_prefix:
        raise UserError("usage", "The ID is empty. Copy one from a review.")
    return id_prefix


def _is_redundant(file: Path, new_review: Review) -> bool:
    """Return whether the review in `file` is unreadable, has no findings, or has those of `new_review`."""
    review = _read_review(file)
    return review is None or not review.findings or review.findings == new_review.findings


def _read_review(file: Path) -> Review | None:
    # Fields are stored by position, so a review that another version wrote is ignored.
    try:
        return deserialize_review(json.loads(file.read_bytes())[__version__])
    except OSError, ValueError, LookupError, TypeError:
        return None
