"""Reads and writes the hidden first line that stores state in forereview's comments.

Metadata is trusted only on the first line, and only in a comment whose author is `bot_login`.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from forereview.ci import state_serializer
from forereview.ci.comment_state import ReplyState, SummaryState, ThreadState
from forereview.ci.hosts.base import Comment, HostCapabilities
from forereview.ci.payload_codec import decode_payload, encode_payload

type _MetadataKind = Literal["summary", "finding", "reply"]

_METADATA_PATTERN = re.compile(
    r"(?:<!-- |\[//\]: # \()"
    r"forereview:(?P<kind>summary|finding|reply) (?P<payload>\w+)"
    r"(?: -->|\))[ \t]*(?:\r?\n|$)"
)


class PostedSummary(NamedTuple):
    comment: Comment
    state: SummaryState


class PostedThread(NamedTuple):
    first_comment: Comment
    state: ThreadState


def format_summary_metadata(state: SummaryState, capabilities: HostCapabilities) -> str:
    return _format_metadata("summary", state_serializer.serialize_summary(state), capabilities)


def format_thread_metadata(state: ThreadState, capabilities: HostCapabilities) -> str:
    return _format_metadata("finding", state_serializer.serialize_thread(state), capabilities)


def format_reply_metadata(state: ReplyState, capabilities: HostCapabilities) -> str:
    return _format_metadata("reply", state_serializer.serialize_reply(state), capabilities)


def has_metadata(comment: Comment) -> bool:
    """Return whether `comment` starts with a metadata line, whoever its author is."""
    return bool(_METADATA_PATTERN.match(comment.body))


def find_summary(comments: Sequence[Comment], bot_login: str, shard: str) -> PostedSummary | None:
    """Return the latest summary of `shard` in `comments`."""
    for comment in reversed(comments):
        state = state_serializer.deserialize_summary(_read_payload(comment, bot_login, "summary"))
        if state and state.shard == shard:
            return PostedSummary(comment, state)
    return None


def find_threads(comments: Sequence[Comment], bot_login: str, shard: str) -> list[PostedThread]:
    """Return the threads that `shard` has started for findings."""
    threads = []
    for comment in comments:
        state = state_serializer.deserialize_thread(_read_payload(comment, bot_login, "finding"))
        if state and state.shard == shard:
            threads.append(PostedThread(comment, state))
    return threads


def has_reply(comments: Sequence[Comment], bot_login: str, expected_state: ReplyState) -> bool:
    """Return whether `comments` contains a reply with `expected_state`."""
    for comment in comments:
        if state_serializer.deserialize_reply(_read_payload(comment, bot_login, "reply")) == expected_state:
            return True
    return False


def _format_metadata(kind: _MetadataKind, payload: object, capabilities: HostCapabilities) -> str:
    """Return the metadata line and the blank line that separates it from the visible text."""
    content = f"forereview:{kind} {encode_payload(payload)}"
    if capabilities.hides_html_comments:
        return f"<!-- {content} -->\n\n"
    # Markdown does not render a link reference definition.
    return f"[//]: # ({content})\n\n"


def _read_payload(comment: Comment, bot_login: str, kind: _MetadataKind) -> object:
    """Return the decoded payload of `comment`, or None if it has no trusted metadata of `kind`."""
    if not bot_login or comment.author.lower() != bot_login.lower():
        return None
    match = _METADATA_PATTERN.match(comment.body)
    if match is None or match["kind"] != kind:
        return None
    return decode_payload(match["payload"])
