"""Operations on the whole state file: pruning records, and importing them."""

from collections.abc import Sequence

from forereview.engine.lapsed_records import find_lapsed_record_ids
from forereview.git.repository import Repository
from forereview.state.records import StateRecord, parse_state_file
from forereview.state.state_file import read_state, write_state_file


def prune_records(repository: Repository) -> int:
    """Remove the lapsed and the cancelled records, and return their count."""
    state = read_state(repository)
    obsolete_ids = find_lapsed_record_ids(repository, state.records) | state.cancelled_record_ids
    if obsolete_ids:
        write_state_file(repository, should_keep=lambda record: record.id not in obsolete_ids)
    return len(obsolete_ids)


def import_records(repository: Repository, lines: Sequence[str]) -> list[StateRecord]:
    """Append and return the records in `lines` that the state file neither holds nor has cancelled."""
    state = read_state(repository)
    existing_ids = {record.id for record in state.records} | state.cancelled_record_ids
    entries = parse_state_file("\n".join(lines).encode(), "the imported text")
    new_records = [record for record, _ in entries.values() if record.id not in existing_ids]
    write_state_file(repository, new_records)
    return new_records
