"""The records of the state file, and their format: one JSON object per line."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

from forereview.core.errors import UserError
from forereview.core.finding import Anchor
from forereview.core.text import decode_text

STATE_FILE_PATH = ".forereview/state.jsonl"
RECORD_FORMAT_VERSION = 1

_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_REQUIRED_KEYS_BY_ACTION = {
    "dismiss": ("id", "path", "lines"),
    "accept": ("id", "path", "lines"),
    "restore": ("id", "cancels"),
    "baseline": ("id", "path", "units"),
}
_INVALID_LINE_HINT = "Fix or delete that line, then `git add` the file."


class StateRecord(NamedTuple):
    id: str
    action: str
    """`dismiss`, `accept`, `restore` or `baseline`."""
    finding_id: str = ""
    path: str = ""
    anchor: Anchor = Anchor()
    rule: str = ""
    category: str = ""
    is_from_model: bool = False
    was_blocking: bool = False
    title: str = ""
    reason: str = ""
    author: str = ""
    time: str = ""
    removed_line_hashes: tuple[str, ...] = ()
    cancelled_ids: tuple[str, ...] = ()
    """For a restore, the IDs of the records that it cancels."""
    unit_hashes: tuple[str, ...] = ()
    """For a baseline, the hashes of the units of `path`."""


class ParsedRecord(NamedTuple):
    record: StateRecord
    line: str
    """The original text. A rewrite of the file uses it, to preserve keys that a later release added."""


class RecordJson(TypedDict):
    """The public format of a record. The state file omits keys that have their default value."""

    id: str
    action: str
    finding: str
    path: str
    definition: str
    rule: str
    category: str
    from_model: bool
    blocked: bool
    title: str
    reason: str
    author: str
    time: str
    lines: tuple[str, ...]
    above: tuple[str, ...]
    below: tuple[str, ...]
    occurrence: int
    copies: int
    removed: tuple[str, ...]
    cancels: tuple[str, ...]
    units: tuple[str, ...]
    twin_neighbours: tuple[str, ...]
    context: tuple[str, ...]


def convert_record_to_json(record: StateRecord) -> RecordJson:
    anchor = record.anchor
    return {
        "id": record.id,
        "action": record.action,
        "finding": record.finding_id,
        "path": record.path,
        "definition": anchor.definition,
        "rule": record.rule,
        "category": record.category,
        "from_model": record.is_from_model,
        "blocked": record.was_blocking,
        "title": record.title,
        "reason": record.reason,
        "author": record.author,
        "time": record.time,
        "lines": anchor.line_hashes,
        "above": anchor.above,
        "below": anchor.below,
        "occurrence": anchor.occurrence,
        "copies": anchor.copy_count,
        "removed": record.removed_line_hashes,
        "cancels": record.cancelled_ids,
        "units": record.unit_hashes,
        "twin_neighbours": anchor.duplicate_neighbours,
        "context": anchor.context,
    }


def _convert_json_to_record(data: RecordJson) -> StateRecord:
    anchor = Anchor(
        definition=data["definition"],
        line_hashes=data["lines"],
        above=data["above"],
        below=data["below"],
        occurrence=data["occurrence"],
        copy_count=data["copies"],
        duplicate_neighbours=data["twin_neighbours"],
        context=data["context"],
    )
    return StateRecord(
        id=data["id"],
        action=data["action"].lower(),
        finding_id=data["finding"],
        path=data["path"],
        anchor=anchor,
        rule=data["rule"],
        category=data["category"],
        is_from_model=data["from_model"],
        was_blocking=data["blocked"],
        title=data["title"],
        reason=data["reason"],
        author=data["author"],
        time=data["time"],
        removed_line_hashes=data["removed"],
        cancelled_ids=data["cancels"],
        unit_hashes=data["units"],
    )


_DEFAULT_VALUES: dict[str, Any] = dict(convert_record_to_json(StateRecord(id="", action="")))


def serialize_record(record: StateRecord) -> str:
    """Return `record` as one line of the state file, without a line terminator."""
    data: dict[str, object] = {"version": RECORD_FORMAT_VERSION}
    for key, value in convert_record_to_json(record).items():
        if value != _DEFAULT_VALUES[key]:
            data[key] = value
    return json.dumps(data, separators=(",", ":"))


def parse_state_file(data: bytes | None, file_label: str = STATE_FILE_PATH) -> dict[str, ParsedRecord]:
    """Return the records in `data` by ID. `file_label` names the file in error messages."""
    records_by_id = {}
    for line_number, raw_line in enumerate(decode_text(data or b"").split("\n"), 1):
        # A union merge can leave the other file's byte order mark in the middle.
        line = raw_line.strip().removeprefix("\ufeff")
        if not line:
            continue
        try:
            record = _parse_record(line)
        except ValueError as error:
            raise UserError("state", f"{file_label}:{line_number}: {error}") from None
        records_by_id[record.id] = ParsedRecord(record, line)
    return records_by_id


def get_active_records(records: Iterable[StateRecord]) -> list[StateRecord]:
    """Return the `records` that no restore cancels. Neither line order nor timestamps affect the result."""
    sorted_records = sorted(records)
    cancelled_ids: set[str] = set()
    for record in sorted_records:
        cancelled_ids.update(record.cancelled_ids)
    return [
        record for record in sorted_records if record.action != "restore" and record.id not in cancelled_ids
    ]


def _parse_record(line: str) -> StateRecord:
    # Imported late: a repeated commit imports this module, but parses no record.
    import msgspec

    if line.startswith(_CONFLICT_MARKERS):
        raise ValueError(
            "a merge conflict. Delete the marker lines, keep both sides, then `git add` the file."
        )
    try:
        fields = json.loads(line)
        version = fields["version"]
        action = str(fields["action"]).lower()
    except ValueError, TypeError, KeyError, RecursionError:
        raise ValueError(f"this is not a record. {_INVALID_LINE_HINT}") from None
    if version != RECORD_FORMAT_VERSION or action not in _REQUIRED_KEYS_BY_ACTION:
        raise ValueError(f"unknown record (`{action}`, version {version}). Upgrade forereview, or delete it.")

    values = {key: fields.get(key, default) for key, default in _DEFAULT_VALUES.items()}
    try:
        data = msgspec.convert(values, RecordJson)
    except msgspec.ValidationError as error:
        raise ValueError(f"a field has the wrong type ({error}). {_INVALID_LINE_HINT}") from None
    for key in _REQUIRED_KEYS_BY_ACTION[action]:
        if not values[key]:
            raise ValueError(f"`{key}` is missing or empty. {_INVALID_LINE_HINT}")
    return _convert_json_to_record(data)
