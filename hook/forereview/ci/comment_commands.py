"""Parses the `@forereview` commands in a pull request's comments."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from forereview.ci.comment_metadata import find_threads, has_metadata
from forereview.ci.comment_state import FindingFingerprint
from forereview.ci.hosts.base import Comment

VERBS = ("accept", "dismiss", "resolved", "explain", "review", "approve")
OBJECTION_VERB = "object"
"""The verb of a command that starts with none of `VERBS`."""
MAX_COMMAND_LENGTH = 2000
MAX_SCANNED_LENGTH = 4 * MAX_COMMAND_LENGTH

# A mention must start its line, so that a quoted command is ignored.
_MENTION_PATTERN = re.compile(r"(?im)^ {0,3}@forereview(?![\w/-])[:,]?")
_CODE_OR_HTML_COMMENT_PATTERN = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(^ {0,3}\1|\Z)|<!--.*?(-->|\Z)")
_ID_PREFIX_PATTERN = re.compile(r"(?i)\s*`?([0-9a-f]{4,8})`?(?![\w-])[:,.]?")


class CommentCommand(NamedTuple):
    comment: Comment
    verb: str
    """One of `VERBS`, or `OBJECTION_VERB`."""
    id_prefix: str
    """The start of a finding's ID, or empty if the command names none."""
    argument: str
    """The remaining text: a reason, an objection or a question."""
    thread_fingerprint: FindingFingerprint | None
    """The finding of the thread that contains `comment`."""

    def is_in_comment(self, comment_number: str) -> bool:
        """Return whether `comment` has `comment_number`, which lacks the prefix of an adapter's ID."""
        return re.sub(r".*\D", "", self.comment.id) == comment_number


def parse_commands(comments: Sequence[Comment], bot_login: str, shard: str) -> Iterator[CommentCommand]:
    """Yield every command in `comments`, whether or not its author is authorized."""
    fingerprints_by_thread = {}
    for first_comment, state in find_threads(comments, bot_login, shard):
        if first_comment.thread_id:
            fingerprints_by_thread[first_comment.thread_id] = state.fingerprint
    for comment in comments:
        if "@forereview" not in comment.body.lower() or has_metadata(comment):
            continue
        for text in _split_at_mentions(comment.body):
            yield _parse_command(comment, text, fingerprints_by_thread.get(comment.thread_id))


def _split_at_mentions(body: str) -> Iterator[str]:
    """Yield the text after each mention in `body` that is outside code blocks and HTML comments."""
    # The substitution preserves offsets, so they apply to `body` too.
    scanned_text = _CODE_OR_HTML_COMMENT_PATTERN.sub(
        lambda match: match[0].replace("@", " "), body[:MAX_SCANNED_LENGTH]
    )
    mentions = list(_MENTION_PATTERN.finditer(scanned_text))
    for mention, next_mention in zip_longest(mentions, mentions[1:]):
        end = next_mention.start() if next_mention else len(body)
        text = body[mention.end() : end]
        yield text[:MAX_COMMAND_LENGTH].strip()


def _parse_command(
    comment: Comment, text: str, thread_fingerprint: FindingFingerprint | None
) -> CommentCommand:
    first_word = next(iter(text.split(maxsplit=1)), "")
    verb = first_word.lower().rstrip(":,.!")
    if verb in VERBS:
        argument = text.removeprefix(first_word)
    else:
        verb = OBJECTION_VERB
        argument = text
    id_prefix = ""
    match = _ID_PREFIX_PATTERN.match(argument)
    if match and _is_id_prefix(match[1].lower(), thread_fingerprint):
        id_prefix = match[1].lower()
        argument = argument[match.end() :]
    return CommentCommand(comment, verb, id_prefix, argument.strip(), thread_fingerprint)


def _is_id_prefix(hex_word: str, thread_fingerprint: FindingFingerprint | None) -> bool:
    """Return whether `hex_word` names a finding. In a finding's thread, `dead code` is a reason."""
    if thread_fingerprint is None:
        return True
    finding_id = thread_fingerprint.finding_id
    return len(hex_word) >= len(finding_id) or finding_id.startswith(hex_word)
