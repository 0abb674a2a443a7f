"""Opens the ledger and writes to it."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from forereview_cache.ledger.rows import (
    SECONDS_PER_DAY,
    CommitLink,
    FindingRow,
    ReviewRow,
    UncommittedReview,
    serialize_finding_row,
    serialize_review_row,
)
from forereview_cache.ledger.schema import LEDGER_FORMAT_VERSION, generate_schema_statements

LOCK_TIMEOUT = 5.0
UNCOMMITTED_RETENTION_DAYS = 30

# Whether a finding takes the status `:fate`. Only an open finding can become fixed: one that was dismissed or
# accepted keeps that status when its code is deleted.
_STATUS_CHANGES = "fate != :fate AND (:fate != 'fixed' OR fate = 'open')"

_REVIEW_CONFLICT_CLAUSE = """
ON CONFLICT (key) DO UPDATE SET
    cached_units = cached_units + excluded.cached_units,
    sent_units = sent_units + excluded.sent_units,
    input_tokens = input_tokens + excluded.input_tokens,
    output_tokens = output_tokens + excluded.output_tokens,
    cost = cost + excluded.cost,
    seconds = seconds + excluded.seconds,
    verdict = excluded.verdict,
    grade = excluded.grade,
    risk = excluded.risk,
    scores = excluded.scores,
    findings = excluded.findings
"""
_FINDING_CONFLICT_CLAUSE = f"ON CONFLICT (repository, id) DO UPDATE SET fate = :fate WHERE {_STATUS_CHANGES}"


class LedgerError(Exception):
    """The ledger cannot be read or written."""


def get_ledger_path() -> Path:
    return platformdirs.user_data_path("forereview", appauthor=False) / "ledger.sqlite3"


@contextmanager
def open_ledger() -> Iterator[Ledger]:
    """Open or create the ledger. SQLite and OS errors inside the `with` block become `LedgerError`."""
    path = get_ledger_path()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT, isolation_level=None)) as connection:
            yield Ledger(connection, path.with_suffix(".repeats"))
    except (sqlite3.Error, OSError) as error:
        raise LedgerError(f"{path}: {error}") from None


class Ledger:
    def __init__(self, connection: sqlite3.Connection, repeats_path: Path) -> None:
        self.connection = connection
        self._repeats_path = repeats_path
        version = self._read_format_version()
        if version > LEDGER_FORMAT_VERSION:
            raise sqlite3.DatabaseError(f"it has format {version}, from a later release. Upgrade forereview")
        if not version:
            self._create_schema()

    def record_repeat(self, key: str, verdict: str, cached_units: int) -> bool:
        """Return whether the ledger has a review with `key` and `verdict`. If so, log `cached_units`."""
        query = "SELECT 1 FROM reviews WHERE key = ? AND verdict = ?"
        is_repeat = self.connection.execute(query, (key, verdict)).fetchone() is not None
        if is_repeat and cached_units:
            # A write to SQLite would either wait for fsync or risk the whole database on power loss.
            with self._repeats_path.open("ab") as file:
                file.write(f"{key} {cached_units}\n".encode())
        return is_repeat

    def apply_pending_repeats(self) -> None:
        """Add to the database the cache hits that `record_repeat` has logged since the last call."""
        lines, _ = self._read_pending_repeats()
        if not lines:
            return
        with self._begin_transaction():
            # Another process may have applied them before this one acquired the lock.
            lines, end_offset = self._read_pending_repeats()
            for line in lines:
                key, _separator, cached_units = line.decode(errors="replace").rpartition(" ")
                if cached_units.isdecimal():
                    self.connection.execute(
                        "UPDATE reviews SET cached_units = cached_units + ? WHERE key = ?",
                        (cached_units, key),
                    )
            self.connection.execute("UPDATE repeats SET bytes_counted = ?", (end_offset,))

    def add_review(
        self, review: ReviewRow, findings: Sequence[FindingRow], uncommitted: UncommittedReview | None = None
    ) -> None:
        """Insert `review` and its `findings`. If its key exists, replace the outcome and add the usage."""
        with self._begin_transaction():
            self._insert_row("reviews", serialize_review_row(review), _REVIEW_CONFLICT_CLAUSE)
            query = "SELECT id, repository, day, author, agents FROM reviews WHERE key = ?"
            stored_row = self.connection.execute(query, (review.key,)).fetchone()
            review_id, repository, day, author, co_authors = stored_row
            review_columns = {
                "review": review_id,
                "repository": repository,
                "day": day,
                "author": author,
                "agents": co_authors,
            }
            for finding in findings:
                columns = review_columns | serialize_finding_row(finding)
                self._insert_row("findings", columns, _FINDING_CONFLICT_CLAUSE)
            if uncommitted:
                columns = {
                    "review": review_id,
                    "repository": repository,
                    "time": review.time,
                    "parent": uncommitted.parent,
                    "changes": uncommitted.changes,
                    "earlier": uncommitted.previous_commits,
                    "looked_at": uncommitted.previous_commits,
                }
                self._insert_row("uncommitted", columns, "ON CONFLICT (review) DO NOTHING")

    def delete_open_findings(self, repository: str, finding_ids: Sequence[str]) -> None:
        rows = [(replace_surrogates(repository), finding_id) for finding_id in finding_ids]
        with self._begin_transaction():
            self.connection.executemany(
                "DELETE FROM findings WHERE repository = ? AND id = ? AND fate = 'open'", rows
            )

    def set_finding_status(self, repository: str, finding_ids: Sequence[str], status: str) -> None:
        self.set_finding_statuses(repository, dict.fromkeys(finding_ids, status))

    def set_finding_statuses(self, repository: str, status_by_id: Mapping[str, str]) -> None:
        """Update the findings in `status_by_id`. If no status changes, write nothing."""
        condition = f"repository = :repository AND id = :id AND {_STATUS_CHANGES}"
        repository = replace_surrogates(repository)
        changed_rows = []
        for finding_id, status in status_by_id.items():
            row = {"repository": repository, "id": finding_id, "fate": status}
            if self.connection.execute(f"SELECT 1 FROM findings WHERE {condition}", row).fetchone():
                changed_rows.append(row)
        if not changed_rows:
            return
        with self._begin_transaction():
            self.connection.executemany(f"UPDATE findings SET fate = :fate WHERE {condition}", changed_rows)

    def get_uncommitted_reviews(
        self, repository: str, recent_commits: str
    ) -> list[tuple[int, str, UncommittedReview]]:
        """Return the ID, author and details of each review not yet compared with `recent_commits`."""
        rows = self.connection.execute(
            "SELECT review, author, parent, changes, earlier FROM uncommitted JOIN reviews ON id = review "
            "WHERE uncommitted.repository = ? AND looked_at != ?",
            (replace_surrogates(repository), recent_commits),
        )
        return [
            (review_id, author, UncommittedReview(parent, changes, previous_commits))
            for review_id, author, parent, changes, previous_commits in rows
        ]

    def link_commits(self, repository: str, recent_commits: str, links: Sequence[CommitLink]) -> None:
        """Apply `links`, and mark the remaining uncommitted reviews as compared with `recent_commits`."""
        repository = replace_surrogates(repository)
        expiry_time = time.time() - UNCOMMITTED_RETENTION_DAYS * SECONDS_PER_DAY
        with self._begin_transaction():
            for link in links:
                self._apply_link(repository, link)
            self.connection.execute("DELETE FROM uncommitted WHERE time < ?", (expiry_time,))
            self.connection.execute(
                "UPDATE uncommitted SET looked_at = ? WHERE repository = ?", (recent_commits, repository)
            )

    def _apply_link(self, repository: str, link: CommitLink) -> None:
        update = "UPDATE reviews SET commit_id = ?, author = ?, agents = ?"
        values = [replace_surrogates(text) for text in (link.commit_id, link.author, link.co_authors)]
        self.connection.execute(f"{update} WHERE id = ?", (*values, link.review_id))
        self.connection.execute("DELETE FROM uncommitted WHERE review = ?", (link.review_id,))
        if link.amended_commit_id:
            # The unary plus makes SQLite use the index on `commit_id`, not the one on `repository`.
            self.connection.execute(
                f"{update} WHERE commit_id = ? AND +repository = ?",
                (*values, link.amended_commit_id, repository),
            )

    def _insert_row(self, table: str, columns: Mapping[str, object], conflict_clause: str) -> None:
        parameters = dict(columns)
        for name, value in columns.items():
            if isinstance(value, str):
                parameters[name] = replace_surrogates(value)
        placeholders = ", ".join(f":{name}" for name in columns)
        self.connection.execute(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({placeholders}) {conflict_clause}",
            parameters,
        )

    def _read_pending_repeats(self) -> tuple[list[bytes], int]:
        """Return the complete lines of the repeats file that are not yet applied, and their end offset."""
        (offset,) = self.connection.execute("SELECT bytes_counted FROM repeats").fetchone()
        if not self._repeats_path.exists():
            return [], offset
        with self._repeats_path.open("rb") as file:
            # A file shorter than the offset has been recreated.
            if file.seek(0, os.SEEK_END) < offset:
                offset = 0
            file.seek(offset)
            data = file.read()
        return data.split(b"\n")[:-1], offset + data.rfind(b"\n") + 1

    def _create_schema(self) -> None:
        with self._begin_transaction():
            # Another process may have created it before this one acquired the lock.
            if self._read_format_version():
                return
            for statement in generate_schema_statements():
                self.connection.execute(statement)

    def _read_format_version(self) -> int:
        return int(self.connection.execute("PRAGMA user_version").fetchone()[0])

    @contextmanager
    def _begin_transaction(self) -> Iterator[None]:
        self.connection.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield


def replace_surrogates(text: str) -> str:
    """Replace the lone surrogates that represent non-UTF-8 bytes in `text`, because SQLite rejects them."""
    return text.encode(errors="replace").decode()
