"""Replaces credentials with placeholders, so that a text can be shown or stored."""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from forereview.secret_scan.candidate import Span
from forereview.secret_scan.heuristics.values import is_high_entropy, is_label
from forereview.secret_scan.placeholders import PLACEHOLDER, exclude_placeholders, has_placeholder
from forereview.secret_scan.scanner import find_candidates
from forereview.secret_scan.value_index import MIN_VALUE_LENGTH, ValueIndex

type PlaceholderFactory = Callable[[str], str]

# A placeholder can expose a token that was joined to the masked one, so masking repeats until it is stable.
_MAX_PASSES = 8


def find_secret_values(text: str, path: str = "") -> set[str]:
    """Return every candidate value, whether or not it blocks. Each line of a private key is one value."""
    return {text[start:end] for start, end in _find_spans(text, path)}


def mask_secrets(
    text: str,
    path: str = "",
    known_secrets: Collection[str] = (),
    create_placeholder: PlaceholderFactory = lambda value: PLACEHOLDER,
) -> str:
    """Mask the credentials in `text`, their repeats, and `known_secrets`, keeping every line break.

    Existing placeholders are kept, so masking is idempotent. Pass the same frozenset as `known_secrets` each
    time, and it is indexed only once.
    """
    known_secrets = frozenset(known_secrets)
    known_index = _index_known_values(known_secrets)
    for _ in range(_MAX_PASSES):
        spans = _find_spans(text, path)
        local_index = _index_values({text[start:end] for start, end in spans} - known_secrets)
        occurrences = [*local_index.find_occurrences(text), *known_index.find_occurrences(text)]
        spans += exclude_placeholders(text, occurrences)
        if not spans:
            break
        text = replace_spans(text, spans, create_placeholder)
    return text


def replace_spans(text: str, spans: Iterable[Span], create_placeholder: PlaceholderFactory) -> str:
    """Return `text` with a placeholder for each of `spans`. Overlapping spans are merged."""
    parts = []
    position = 0
    for start, end in _merge_overlaps(spans):
        parts.append(text[position:start])
        # A value has no line feed, but may have another line break that an editor counts.
        for line in text[start:end].splitlines(keepends=True):
            value = line.splitlines()[0]
            parts += (create_placeholder(value), line[len(value) :])
        position = end
    parts.append(text[position:])
    return "".join(parts)


def _find_spans(text: str, path: str) -> list[Span]:
    spans = []
    for candidate in find_candidates(text, path):
        spans += candidate.spans
    return exclude_placeholders(text, spans)


@lru_cache(maxsize=4)
def _index_known_values(known_secrets: frozenset[str]) -> ValueIndex:
    lines = []
    for value in known_secrets:
        lines += [line.strip() for line in value.split("\n")]
    return _index_values(lines)


def _index_values(values: Iterable[str]) -> ValueIndex:
    return ValueIndex(filter(_is_distinctive, values))


def _is_distinctive(value: str) -> bool:
    """Return whether `value` is unlikely to occur in code by chance, as the password "postgres" would."""
    if len(value) < MIN_VALUE_LENGTH or has_placeholder(value):
        return False
    if len(value) >= 20:
        return True
    is_alphabetic = all(character.isalpha() or character in "_-. " for character in value)
    if is_alphabetic:
        return is_high_entropy(value, 12)
    return (len(value) >= 12 or any(map(str.isalpha, value))) and not is_label(value)


def _merge_overlaps(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            previous_start, previous_end = merged[-1]
            merged[-1] = (previous_start, max(end, previous_end))
        else:
            merged.append((start, end))
    return merged
