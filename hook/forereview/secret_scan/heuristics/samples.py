"""Finds the parts of a file that are documentation or tests."""

import re

from forereview.secret_scan.candidate import Span
from forereview.secret_scan.regex import compile_regex

# A triple-quoted string that is a statement of its own, or is assigned to a name such as EXAMPLES.
_DOCSTRING_PREFIX = r"(?i)[ \t]*(?:\w*(?:doc|example|usage|help|return|epilog)\w* *= *)?[ru]?"
_TRIPLE_QUOTED = r"(?s)\x22\x22\x22.*?\x22\x22\x22|'''.*?'''"
_DOC_COMMENT = r"(?m)^[ \t]*(?:/\*\*\s(?s:.*?)(?:\*/|\z)|//[/!].*)"
_RUST_TEST_MODULE = r"(?m)^#\[cfg\(test\)\]\s*mod \w+ \{(?s:.*?)(?:^\}|\z)"
_MAX_PREFIX_LENGTH = 80
_EXAMPLE_FIELD = re.compile(rb'(?:^|[\s"{])[Ee]xample"?:[ \t]*"?\Z')


def find_sample_spans(data: bytes, path: str) -> list[Span]:
    """Return the spans of the docstrings, documentation comments and inline test modules, in order."""
    if not path.endswith((".py", ".pyi")):
        return [match.span() for match in compile_regex(f"{_DOC_COMMENT}|{_RUST_TEST_MODULE}").finditer(data)]
    spans = []
    for match in compile_regex(_TRIPLE_QUOTED).finditer(data):
        preceding = data[max(0, match.start() - _MAX_PREFIX_LENGTH) : match.start()]
        previous_lines, _, prefix = preceding.rpartition(b"\n")
        is_argument = previous_lines.rstrip().endswith((b"(", b","))
        if not is_argument and compile_regex(_DOCSTRING_PREFIX).fullmatch(prefix):
            spans.append(match.span())
    return spans


def is_example_field(data: bytes, start: int) -> bool:
    """Return whether the value at `start` is that of an `example` field, as in OpenAPI."""
    return _EXAMPLE_FIELD.search(data, max(0, start - _MAX_PREFIX_LENGTH), start) is not None
