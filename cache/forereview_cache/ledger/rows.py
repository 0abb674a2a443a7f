"""The rows of the ledger, and their mapping to SQL columns. The column names are a public format."""

import sqlite3
import time
from typing import NamedTuple

SECONDS_PER_DAY = 86400


class ReviewRow(NamedTuple):
    key: str
    """Identifies the review. A repeat of the review has the same key."""
    time: int
    repository: str
    branch: str
    commit_id: str
    author: str
    co_authors: str
    """The names of the commit's co-authors, one per line."""
    entry_point: str
    """`hook`, `editor` or `ci`."""
    model: str
    verdict: str
    grade: str
    risk: float | None
    scores_json: str
    """A JSON object that maps each measured axis to its score."""
    file_count: int
    finding_count: int
    unit_count: int
    cached_units: int
    """The number of units that were cache hits, summed over all repeats of the review."""
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    duration_seconds: float
    sent_units: int


class FindingRow(NamedTuple):
    id: str
    rule: str
    category: str
    severity: str
    path: str
    title: str
    status: str
    """`open`, `fixed`, `dismissed`, `accepted` or `refuted`."""


class UncommittedReview(NamedTuple):
    """What identifies the commit of a review that ran before the commit existed."""

    parent: str
    changes: str
    previous_commits: str
    """The commits that existed at the time of the review."""


class CommitLink(NamedTuple):
    """Attributes the review `review_id` to a commit."""

    commit_id: str
    author: str
    co_authors: str
    review_id: int
    amended_commit_id: str = ""
    """The commit that this one replaced, whose reviews it inherits."""


def serialize_review_row(review: ReviewRow) -> dict[str, object]:
    """Return the values of `review` by column of the `reviews` table."""
    return {
        "key": review.key,
        "time": review.time,
        "day": get_local_day(review.time),
        "repository": review.repository,
        "branch": review.branch,
        "commit_id": review.commit_id,
        "author": review.author,
        "agents": review.co_authors,
        "door": review.entry_point,
        "model": review.model,
        "verdict": review.verdict,
        "grade": review.grade,
        "risk": review.risk,
        "scores": review.scores_json,
        "files": review.file_count,
        "findings": review.finding_count,
        "units": review.unit_count,
        "cached_units": review.cached_units,
        "input_tokens": review.input_tokens,
        "output_tokens": review.output_tokens,
        "cost": review.cost_usd,
        "seconds": review.duration_seconds,
        "sent_units": review.sent_units,
    }


def deserialize_review_row(row: sqlite3.Row) -> ReviewRow:
    return ReviewRow(
        key=row["key"],
        time=row["time"],
        repository=row["repository"],
        branch=row["branch"],
        commit_id=row["commit_id"],
        author=row["author"],
        co_authors=row["agents"],
        entry_point=row["door"],
        model=row["model"],
        verdict=row["verdict"],
        grade=row["grade"],
        risk=row["risk"],
        scores_json=row["scores"],
        file_count=row["files"],
        finding_count=row["findings"],
        unit_count=row["units"],
        cached_units=row["cached_units"],
        input_tokens=row["input_tokens"],
        output_tokens=row["output_tokens"],
        cost_usd=row["cost"],
        duration_seconds=row["seconds"],
        sent_units=row["sent_units"],
    )


def serialize_finding_row(finding: FindingRow) -> dict[str, object]:
    """Return the values of `finding` by column of the `findings` table."""
    return {
        "id": finding.id,
        "rule": finding.rule,
        "category": finding.category,
        "severity": finding.severity,
        "path": finding.path,
        "title": finding.title,
        "fate": finding.status,
    }


def deserialize_finding_row(row: sqlite3.Row) -> FindingRow:
    return FindingRow(
        id=row["id"],
        rule=row["rule"],
        category=row["category"],
        severity=row["severity"],
        path=row["path"],
        title=row["title"],
        status=row["fate"],
    )


def get_local_day(timestamp: float) -> int:
    """Return the number of days from the epoch to `timestamp`, in the local time zone."""
    return int(timestamp + time.localtime(timestamp).tm_gmtoff) // SECONDS_PER_DAY
