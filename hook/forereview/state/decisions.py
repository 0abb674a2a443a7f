"""Records and cancels decisions about findings, for both the command line and the editor."""

from collections.abc import Sequence
from contextlib import suppress

from forereview.core.errors import UserError
from forereview.core.finding import Finding, apply_gate
from forereview.git.repository import Repository
from forereview.state.record_matcher import (
    apply_records_to_finding,
    has_same_title_and_category,
    reopen_finding,
)
from forereview.state.records import StateRecord
from forereview.state.state_file import finalize_records, read_state, write_state_file
from forereview_cache.ledger.writer import LedgerError, get_ledger_path, open_ledger

MAX_REASON_LENGTH = 1000


def build_draft_record(action: str, finding: Finding, reason: str) -> StateRecord:
    """Return a record of `action` on `finding`, without the fields that `finalize_records` sets."""
    if not finding.anchor.line_hashes:
        raise UserError(
            "usage",
            f"{finding.id} is on no line of code, so it cannot be dismissed or accepted. Fix the file.",
        )
    return StateRecord(
        id="",
        action=action,
        finding_id=finding.id,
        path=finding.path,
        rule=finding.rule,
        category=finding.category,
        is_from_model=finding.is_from_model,
        was_blocking=finding.blocking,
        title=finding.title,
        removed_line_hashes=finding.removed_line_hashes,
        reason=_sanitize_reason(reason),
        anchor=finding.anchor,
    )


def record_decision(
    repository: Repository, action: str, findings: Sequence[Finding], reason: str = ""
) -> None:
    """Record `action`, which is `dismiss` or `accept`, replacing any earlier decisions about `findings`."""
    active_records = read_state(repository).records
    drafts = []
    for finding in findings:
        draft = build_draft_record(action, finding, reason)
        previous_records = find_finding_records(finding, active_records)
        if any(record.was_blocking for record in previous_records):
            draft = draft._replace(was_blocking=True)
        if len(previous_records) == 1 and previous_records[0]._replace(id="", author="", time="") == draft:
            continue
        if previous_records:
            drafts.append(_build_restore_record(previous_records))
        drafts.append(draft)
    write_state_file(repository, finalize_records(repository, drafts))
    _update_ledger_status(repository, [finding.id for finding in findings], f"{action}ed")


def cancel_records(repository: Repository, records: Sequence[StateRecord]) -> None:
    write_state_file(repository, finalize_records(repository, [_build_restore_record(records)]))
    _update_ledger_status(repository, [record.finding_id for record in records], "open")


def find_finding_records(finding: Finding, records: Sequence[StateRecord]) -> list[StateRecord]:
    """Return the `records` that were applied to `finding` or created for it."""
    # A later copy of a line can take over the finding ID of the first, so the anchors must be equal too.
    return [
        record
        for record in records
        if record.id in finding.record_ids
        or (record.finding_id == finding.id and record.anchor == finding.anchor)
    ]


def apply_current_status(finding: Finding, records: Sequence[StateRecord], fail_on: str) -> Finding:
    """Return a stored `finding` with the status that `records`, which may be newer than it, give it."""
    # Another concern on the same lines has the same ID.
    covering_records = [
        record
        for record in find_finding_records(finding, records)
        if record.id in finding.record_ids or has_same_title_and_category(finding, record)
    ]
    return apply_gate(apply_records_to_finding(reopen_finding(finding), covering_records), fail_on)


def _build_restore_record(records: Sequence[StateRecord]) -> StateRecord:
    return StateRecord(
        id="",
        action="restore",
        finding_id=records[0].finding_id,
        path=records[0].path,
        cancelled_ids=tuple(record.id for record in records),
    )


def _update_ledger_status(repository: Repository, finding_ids: Sequence[str], status: str) -> None:
    # A failure is ignored, because the next review of that code sets the status too.
    if get_ledger_path().exists():
        with suppress(LedgerError), open_ledger() as ledger:
            ledger.set_finding_status(repository.repository_id, finding_ids, status)


def _sanitize_reason(reason: str) -> str:
    """Return `reason` with its secrets masked, because the state file is committed."""
    if len(reason) > MAX_REASON_LENGTH:
        raise UserError("usage", f"A reason can have {MAX_REASON_LENGTH:,} characters at most. Shorten it.")
    if not reason.strip():
        return ""

    from forereview.secret_scan.masking import mask_secrets

    return mask_secrets(reason.strip())
