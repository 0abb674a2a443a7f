"""Escapes untrusted text from code, users and models for a terminal or a CI log."""

import re

_CONTROL_CHARACTER = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
# CI runners execute a log line that starts with `::`, or that contains `##[` or `##vso[` anywhere.
_RUNNER_COMMAND = re.compile(r"^(\s*:)(?=:)|(#)(?=#(?:vso)?\[)", re.IGNORECASE)


def escape_line(text: str) -> str:
    """Return `text` as one line, with control characters escaped and CI runner commands split by a space."""
    text = text.replace("\t", "    ")
    text = _CONTROL_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return _RUNNER_COMMAND.sub(r"\g<0> ", text)


def escape_lines(text: str) -> str:
    return "\n".join(map(escape_line, text.split("\n")))
