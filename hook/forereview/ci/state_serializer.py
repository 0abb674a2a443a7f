"""Converts comment state to and from its stored format: JSON arrays, with each field at a fixed index.

Open pull requests contain state that earlier versions wrote. In the `_Stored*` classes, never reorder or
remove a field: append one with a default. Readers ignore extra elements at the end of an array.

Each `deserialize_*` function returns None if its argument does not have the stored format.
"""

import msgspec

from forereview.ci.comment_state import FindingFingerprint, ReplyState, SummaryState, ThreadState

_APPROVAL_PREFIX = "approved "


class _StoredFingerprint(msgspec.Struct, array_like=True):
    finding_id: str
    path: str
    title: str
    is_from_model: bool
    match_keys: list[str]
    first_seen_commit: str = ""


class _StoredSummary(msgspec.Struct, array_like=True):
    shard: str
    record_lines: list[str] = []
    handled: list[str] = []
    """Comment IDs, and `approved COMMIT` for each approval."""
    open_findings: list[_StoredFingerprint] = []
    fixed_findings: list[_StoredFingerprint] = []
    head_commit: str = ""


class _StoredThread(msgspec.Struct, array_like=True):
    shard: str
    fingerprint: _StoredFingerprint
    status: str


class _StoredReply(msgspec.Struct, array_like=True):
    shard: str
    comment_id: str


def serialize_summary(state: SummaryState) -> object:
    approvals = [_APPROVAL_PREFIX + commit for commit in state.approved_commits]
    stored = _StoredSummary(
        shard=state.shard,
        record_lines=list(state.record_lines),
        handled=[*state.handled_comment_ids, *approvals],
        open_findings=[_store_fingerprint(fingerprint) for fingerprint in state.open_findings],
        fixed_findings=[_store_fingerprint(fingerprint) for fingerprint in state.fixed_findings],
        head_commit=state.head_commit,
    )
    return msgspec.to_builtins(stored)


def deserialize_summary(payload: object) -> SummaryState | None:
    stored = _validate_payload(payload, _StoredSummary)
    if stored is None:
        return None
    comment_ids = []
    approved_commits = []
    for entry in stored.handled:
        if entry.startswith(_APPROVAL_PREFIX):
            approved_commits.append(entry.removeprefix(_APPROVAL_PREFIX))
        else:
            comment_ids.append(entry)
    return SummaryState(
        shard=stored.shard,
        record_lines=stored.record_lines,
        handled_comment_ids=comment_ids,
        approved_commits=approved_commits,
        open_findings=[_load_fingerprint(fingerprint) for fingerprint in stored.open_findings],
        fixed_findings=[_load_fingerprint(fingerprint) for fingerprint in stored.fixed_findings],
        head_commit=stored.head_commit,
    )


def serialize_thread(state: ThreadState) -> object:
    fingerprint = _store_fingerprint(state.fingerprint)
    return msgspec.to_builtins(_StoredThread(shard=state.shard, fingerprint=fingerprint, status=state.status))


def deserialize_thread(payload: object) -> ThreadState | None:
    stored = _validate_payload(payload, _StoredThread)
    if stored is None:
        return None
    fingerprint = _load_fingerprint(stored.fingerprint)
    return ThreadState(shard=stored.shard, fingerprint=fingerprint, status=stored.status)


def serialize_reply(state: ReplyState) -> object:
    return msgspec.to_builtins(_StoredReply(shard=state.shard, comment_id=state.comment_id))


def deserialize_reply(payload: object) -> ReplyState | None:
    stored = _validate_payload(payload, _StoredReply)
    if stored is None:
        return None
    return ReplyState(shard=stored.shard, comment_id=stored.comment_id)


def _validate_payload[T](payload: object, stored_type: type[T]) -> T | None:
    try:
        return msgspec.convert(payload, stored_type)
    except msgspec.ValidationError:
        return None


def _store_fingerprint(fingerprint: FindingFingerprint) -> _StoredFingerprint:
    return _StoredFingerprint(
        finding_id=fingerprint.finding_id,
        path=fingerprint.path,
        title=fingerprint.title,
        is_from_model=fingerprint.is_from_model,
        match_keys=list(fingerprint.match_keys),
        first_seen_commit=fingerprint.first_seen_commit,
    )


def _load_fingerprint(stored: _StoredFingerprint) -> FindingFingerprint:
    return FindingFingerprint(
        finding_id=stored.finding_id,
        path=stored.path,
        title=stored.title,
        is_from_model=stored.is_from_model,
        match_keys=stored.match_keys,
        first_seen_commit=stored.first_seen_commit,
    )
