"""Linear-time RE2 patterns over one byte per code point. Each is compiled on first use."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import re2  # type: ignore[import-untyped,unused-ignore]

_OPTIONS = re2.Options()
_OPTIONS.encoding = re2.Options.Encoding.LATIN1
_OPTIONS.log_errors = False


def to_bytes(text: str) -> bytes:
    """Encode `text` with one "?" for each non-ASCII character, so that offsets in both are equal."""
    return text.encode("ascii", "replace")


@cache
def compile_regex(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _OPTIONS)


def compile_prefilter(patterns: Iterable[str]) -> Callable[[bytes], frozenset[str]]:
    """Return a function that finds, in one pass over its input, which of `patterns` occur."""
    pattern_set = re2.Set.SearchSet(_OPTIONS)
    patterns_by_id = {}
    for pattern in patterns:
        pattern_id = pattern_set.Add(pattern.encode())
        patterns_by_id[pattern_id] = pattern
    pattern_set.Compile()

    def find_patterns(data: bytes) -> frozenset[str]:
        return frozenset(patterns_by_id[pattern_id] for pattern_id in pattern_set.Match(data) or ())

    return find_patterns
