"""Reads and writes the state file, in both the work tree and the index."""

import os
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from forereview.core.errors import UserError
from forereview.core.text import decode_text
from forereview.git import blobs
from forereview.git.command import Git
from forereview.git.commits import read_author_name
from forereview.git.repository import Repository
from forereview.git.worktree import read_worktree_file, write_and_stage_files
from forereview.state.records import (
    STATE_FILE_PATH,
    ParsedRecord,
    StateRecord,
    get_active_records,
    parse_state_file,
    serialize_record,
)
from forereview_cache.file_lock import LockTimeoutError, acquire_file_lock

ATTRIBUTES_PATH = ".forereview/.gitattributes"
MERGE_ATTRIBUTES = "state.jsonl merge=union text eol=lf"
LOCK_TIMEOUT = 20


class DecisionState(NamedTuple):
    records: list[StateRecord]
    """The active records."""
    snapshot_record_ids: frozenset[str]
    """The IDs of the records in the snapshot under review. Only those records will reach CI."""
    cancelled_record_ids: frozenset[str] = frozenset()


def read_state(repository: Repository, snapshot: Git | None = None) -> DecisionState:
    """Return the union of the records in the work tree and in the index of `snapshot`.

    In a sparse checkout the file is only in the index, and during `git commit PATH` only in the real index.
    """
    records_by_id = _read_worktree_records(repository)
    snapshot_records = _read_staged_records(snapshot or repository.git)
    if repository.has_partial_index:
        records_by_id |= _read_staged_records(repository.git.use_default_index())
    records_by_id |= snapshot_records

    all_records = [parsed.record for parsed in records_by_id.values()]
    active_records = get_active_records(all_records)
    cancellable_ids = frozenset(record.id for record in all_records if record.action != "restore")
    return DecisionState(
        records=active_records,
        snapshot_record_ids=frozenset(snapshot_records),
        cancelled_record_ids=cancellable_ids - {record.id for record in active_records},
    )


def finalize_records(repository: Repository, drafts: Iterable[StateRecord]) -> list[StateRecord]:
    """Return `drafts` with a random ID, the author and the current time."""
    author = read_author_name(repository.git)
    timestamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return [draft._replace(id=os.urandom(6).hex(), author=author, time=timestamp) for draft in drafts]


def write_state_file(
    repository: Repository,
    new_records: Iterable[StateRecord] = (),
    should_keep: Callable[[StateRecord], bool] = lambda _: True,
) -> None:
    """Append `new_records`, and remove the existing records that `should_keep` rejects.

    Stage the state file and its attributes file, and nothing else.
    """
    try:
        with acquire_file_lock(repository.state_directory / "state.lock", LOCK_TIMEOUT):
            records_by_id = _read_worktree_records(repository) | _read_staged_records(repository.git)
            lines = [parsed.line for parsed in records_by_id.values() if should_keep(parsed.record)]
            lines += map(serialize_record, new_records)
            contents_by_path = {
                STATE_FILE_PATH: "".join(f"{line}\n" for line in lines).encode(),
                ATTRIBUTES_PATH: _build_attributes_file(repository).encode(),
            }
            write_and_stage_files(repository, contents_by_path, contents_by_path)
    except LockTimeoutError:
        raise UserError(
            "state", f"Another process is writing {STATE_FILE_PATH}. Try again when it has finished."
        ) from None
    except OSError as error:
        raise UserError(
            "state", f"{STATE_FILE_PATH} cannot be locked for writing: {error}. It is unchanged."
        ) from None


def _read_worktree_records(repository: Repository) -> dict[str, ParsedRecord]:
    return parse_state_file(read_worktree_file(repository.root, STATE_FILE_PATH))


def _read_staged_records(git: Git) -> dict[str, ParsedRecord]:
    return parse_state_file(blobs.read_tree_file(git, "", STATE_FILE_PATH), f"the staged {STATE_FILE_PATH}")


def _build_attributes_file(repository: Repository) -> str:
    """Return the current text of the attributes file, with `MERGE_ATTRIBUTES` appended if it is missing."""
    data = read_worktree_file(repository.root, ATTRIBUTES_PATH)
    if not data:
        data = blobs.read_tree_file(repository.git, "", ATTRIBUTES_PATH)
    text = decode_text(data or b"")
    if "state.jsonl merge=union" in text:
        return text
    return f"{text.rstrip()}\n{MERGE_ATTRIBUTES}\n".lstrip()
