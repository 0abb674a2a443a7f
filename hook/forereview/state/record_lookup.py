"""Resolves an ID from the command line to records of the state file."""

from typing import NamedTuple

from forereview.core.errors import UserError
from forereview.git.repository import Repository
from forereview.state.decisions import find_finding_records
from forereview.state.records import StateRecord
from forereview.state.review_store import find_stored_findings, normalize_id_prefix
from forereview.state.state_file import read_state

_MAX_LISTED_IDS = 5


class ResolvedRecords(NamedTuple):
    id: str
    """The full ID of a finding or of a record."""
    records: list[StateRecord]


def resolve_record_id(repository: Repository, id_text: str) -> ResolvedRecords:
    """Return the active records of the finding or the record whose ID starts with `id_text`.

    Raise `UserError` unless exactly one ID matches.
    """
    records_by_id = _find_records_by_id(repository, normalize_id_prefix(id_text))
    if not records_by_id:
        raise UserError("usage", f"No active record matches `{id_text}`. See `forereview state list`.")
    if len(records_by_id) > 1:
        candidates = " or ".join(sorted(records_by_id)[:_MAX_LISTED_IDS])
        raise UserError("usage", f"`{id_text}` could be {candidates}. Type more of the ID.")
    return ResolvedRecords(*records_by_id.popitem())


def _find_records_by_id(repository: Repository, prefix: str) -> dict[str, list[StateRecord]]:
    active_records = read_state(repository).records
    records_by_id = {}
    # A record can also cover a finding whose ID differs from the one that it stores.
    for finding_id, finding in find_stored_findings(repository, prefix).items():
        if records := find_finding_records(finding, active_records):
            records_by_id[finding_id] = records
    for record in active_records:
        for candidate_id in (record.id, record.finding_id):
            if candidate_id.startswith(prefix):
                records = records_by_id.setdefault(candidate_id, [])
                if record not in records:
                    records.append(record)
    return records_by_id
