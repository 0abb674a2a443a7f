"""The text that replaces a masked value."""

import hmac
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property

from forereview.secret_scan.candidate import Span

PLACEHOLDER = "[MASKED]"
_PREFIX = "[MASKED"
_TAG_LENGTH = 10
_TAGGED_PLACEHOLDER = re.compile(rf"\[MASKED:[0-9a-f]{{{_TAG_LENGTH}}}\]")
_ANY_PLACEHOLDER = re.compile(rf"{re.escape(PLACEHOLDER)}|{_TAGGED_PLACEHOLDER.pattern}")


class TaggedPlaceholders:
    """Placeholders that are equal exactly when their values are.

    A tag is an HMAC under a key that stays on the machine, so it cannot confirm a guess of the value.
    """

    def __init__(self, load_key: Callable[[], bytes]) -> None:
        self._load_key = load_key
        self._values: dict[str, str] = {}

    @cached_property
    def _key(self) -> bytes:
        return self._load_key()

    def create_placeholder(self, value: str) -> str:
        tag = hmac.digest(self._key, value.encode(errors="surrogatepass"), "sha256").hex()[:_TAG_LENGTH]
        placeholder = f"{_PREFIX}:{tag}]"
        self._values[placeholder] = value
        return placeholder

    def replace_values(self, text: str, values: Sequence[str]) -> str:
        """Replace each of `values` in `text`, outside the placeholders that it already has."""
        pattern = "|".join([_ANY_PLACEHOLDER.pattern, *(f"({re.escape(value)})" for value in values)])

        def replace_match(match: re.Match[str]) -> str:
            if match.lastindex is None:
                return match[0]
            return self.create_placeholder(match[0])

        return re.sub(pattern, replace_match, text)

    def restore_values(self, text: str) -> str:
        return _TAGGED_PLACEHOLDER.sub(lambda match: self._values.get(match[0], match[0]), text)


def has_placeholder(text: str) -> bool:
    return _PREFIX in text


def exclude_placeholders(text: str, spans: list[Span]) -> list[Span]:
    """Return the parts of `spans` that are outside the placeholders in `text`.

    A tag can look like a password, as in `postgres://[MASKED:3f2a9c1b7d]@db`, but must not be masked again.
    """
    if not spans or not has_placeholder(text):
        return spans
    placeholder_spans = [match.span() for match in _ANY_PLACEHOLDER.finditer(text)]
    remaining_spans = []
    for start, end in spans:
        index = bisect_right(placeholder_spans, start, key=lambda span: span[1])
        while index < len(placeholder_spans) and placeholder_spans[index][0] < end:
            placeholder_start, placeholder_end = placeholder_spans[index]
            if start < placeholder_start:
                remaining_spans.append((start, placeholder_start))
            start = placeholder_end
            index += 1
        if start < end:
            remaining_spans.append((start, end))
    return remaining_spans


def split_at_placeholders(text: str) -> list[str]:
    return remove_placeholder_tags(text).split(PLACEHOLDER)


def remove_placeholder_tags(text: str) -> str:
    """Return `text` with plain placeholders, which are the same on every machine."""
    return _TAGGED_PLACEHOLDER.sub(PLACEHOLDER, text)
