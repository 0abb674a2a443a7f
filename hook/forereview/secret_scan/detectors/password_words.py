"""Finds the words that match the patterns of a human-chosen password, even outside an assignment.

A pattern match alone is too little evidence to block, so these are only masked.
"""

import re
from collections.abc import Iterable, Iterator

from forereview.secret_scan.candidate import MASK_ONLY, Candidate, Span
from forereview.secret_scan.heuristics import line_prefixes, passwords, paths, values
from forereview.secret_scan.regex import compile_regex

_CHARACTER = r"[\w!@#$%^&*?+~.-]"
_SYMBOL = "[!@#$%^&*]"
_WORD_START = r"(?:^|[\s\x22'`:=>,/(|])"
_WORD_WITH_DIGIT_AND_SYMBOL = (
    rf"{_WORD_START}([A-Za-z][\w.-]*{_SYMBOL}{_CHARACTER}*\d{_CHARACTER}*"
    rf"|(?:[A-Za-z][\w.-]*\d|\d+[A-Za-z])[\w.-]*{_SYMBOL}{_CHARACTER}*)"
)
# Unlike most identifiers, a password has a number, a digit in place of a letter, or a symbol.
_WORD_WITH_DIGIT_OR_SYMBOL = (
    rf"{_WORD_START}(\w*(?:[A-Za-z][_.-]?\d\d|[A-Za-z][01345][a-z]|[A-Za-z0-9]{_SYMBOL}){_CHARACTER}*)"
)
_ACCOUNT_WORD = (
    r"(?i)pass(?:w|phrase)|\b(?:pass|pwd?|user|admin|root)\b|login|credential|wifi|wlan|ssid|smtp|imap"
    r"|connect|\w@[\w-]+\.[a-z]{2,}[\x22'],"
)
_NOTATION = (
    r"@[\w-]+\.[A-Za-z]|@\dx|@v\d"  # An address, an image's scale or a version.
    r"|%[0-9A-F]{2}|&(?:amp|quot|[lg]t|nbsp|#\d+)$"  # An escape.
    r"|#[a-z]|\.[a-z]+#|(?i:issue|bug|pr)#"  # A method, an anchor or an issue.
    r"|\$\d$|\$[A-Z_]{2}|&&|\*\*$"  # An inner class, a variable, a condition or bold text.
)
_LITERAL_BOUNDARY = r"""[\s"'`]"""
_MAX_LENGTH = 32
_MAX_ACCOUNT_DISTANCE = 120
_CONTEXT_LENGTH = 256


def find_password_words(
    text: str, data: bytes, file_type: int, candidates: Iterable[Candidate]
) -> list[Candidate]:
    """Return the words to mask, except those that start where one of `candidates` does."""
    known_starts = {start for candidate in candidates for start, _ in candidate.spans}
    words = []
    for start, end in {*_find_distinctive_words(text, data), *_find_words_near_accounts(data)}:
        is_name = data.startswith((b"(", b"[", b"{", b"=", b"/"), end)
        word = text[start:end].rstrip(".")
        if start in known_starts or is_name or not _is_password_word(word):
            continue
        if file_type != paths.CODE or _is_in_comment_or_string(data, start):
            span = _extend_to_random_literal(text, start, start + len(word))
            words.append(Candidate("Password", MASK_ONLY, [span]))
    return words


def _extend_to_random_literal(text: str, start: int, end: int) -> Span:
    """Return the span of the random literal that the word is part of, if any, and otherwise the word's.

    With only the word masked, the rest of that literal would be too short to be recognised.
    """
    from forereview.secret_scan.detectors.random_literals import find_random_literals

    prefix = re.split(_LITERAL_BOUNDARY, text[max(0, start - _CONTEXT_LENGTH) : start])[-1]
    suffix = re.split(_LITERAL_BOUNDARY, text[end : end + _CONTEXT_LENGTH])[0]
    offset = start - len(prefix)
    for literal_start, literal_end in find_random_literals(prefix + text[start:end] + suffix, is_code=False):
        if offset + literal_start < end and start < offset + literal_end:
            start = min(start, offset + literal_start)
            end = max(end, offset + literal_end)
    return start, end


def _is_password_word(word: str) -> bool:
    if len(word) > _MAX_LENGTH or not passwords.is_chosen_password(word) or re.search(_NOTATION, word):
        return False
    # A hash or an ID is masked in requests as a random literal, and stays readable in output.
    if not passwords.has_symbol(word) and values.is_high_entropy(word, 16):
        return False
    return not values.is_non_secret(word)


def _find_distinctive_words(text: str, data: bytes) -> Iterator[Span]:
    """Yield the words that need no context, such as "Winter2026!Acme", but not "node@22"."""
    for match in compile_regex(_WORD_WITH_DIGIT_AND_SYMBOL).finditer(data):
        start, end = match.span(1)
        word = text[start:end]
        if re.search("[a-z]{3}", word) and (not word.islower() or word.endswith("!")):
            yield start, end


def _find_words_near_accounts(data: bytes) -> Iterator[Span]:
    """Yield the words that start at most `_MAX_ACCOUNT_DISTANCE` characters after an `_ACCOUNT_WORD`."""
    position = 0
    while account_word := compile_regex(_ACCOUNT_WORD).search(data, position):
        position = account_word.end() - 1
        while word := compile_regex(_WORD_WITH_DIGIT_OR_SYMBOL).search(data, position):
            if word.start(1) > account_word.end() + _MAX_ACCOUNT_DISTANCE:
                break
            yield word.span(1)
            position = word.end()
        if word is None:
            return
        # No other word starts before this one, so only the mentions just before it matter.
        earliest_mention_start = word.start(1) - _MAX_ACCOUNT_DISTANCE - len("credential")
        position = max(position, account_word.end(), earliest_mention_start)


def _is_in_comment_or_string(data: bytes, start: int) -> bool:
    line_prefix = data[max(0, start - _CONTEXT_LENGTH) : start].rpartition(b"\n")[2]
    has_comment_marker = compile_regex(r"(?:^|\s)(?:#|//|/\*+|--) |^\s*\* ").search(line_prefix) is not None
    return has_comment_marker or line_prefixes.has_open_quote(line_prefix)
