"""Finds the inline comments with which an author tells a secret scanner to ignore a line."""

from forereview.secret_scan.regex import compile_regex, to_bytes

_NEXT_LINE = (
    r"forereview: ?ignore-next-line|pragma: ?(?:allow|white)list[ -]nextline[ -]secret"
    r"|secretlint-disable-next-line"
)
_SAME_LINE = (
    r"forereview: ?ignore\b|pragma: ?(?:allow|white)list[ -]secret|(?:git|better)leaks: ?allow"
    r"|(?:trufflehog|kingfisher): ?ignore|\bggignore\b|secretlint-disable-line|\bNOSONAR\b"
    r"|checkov:skip=CKV_SECRET_\d+|noqa:(?: *[A-Z]+\d+[, ])* *S10[567]\b|nolint: ?(?:[a-z]+, ?)*gosec"
)
# Without a rule's name these waive every rule. With one, it has to be a rule about secrets.
_COMMENT_START = r"(?:#|//|/\*|<!--|--)[ \t]*"
_NUMBERED_RULES = r"(?::?[ \t]*(?:[BG]\d{3}|[a-z]+_\w+),?)*"
_NAMED_RULES = r"(?:[:=][ \t]*[\w.-]+(?:,[ \t]*[\w.-]+)*|[ \t]+\w+[.-][\w.-]+)?"
_GENERAL_WAIVER = (
    rf"{_COMMENT_START}(?:(?:nosec|gosec:disable)\b({_NUMBERED_RULES})|nosemgrep\b({_NAMED_RULES}))"
)
_SECRET_RULE = r"(?i)B10[567]|G101|secret|credential|hard-?coded[_-](?:password|token)"
# Semgrep and gosec apply a comment on a line of its own to the next line.
_STANDALONE_WAIVERS = ("nosemgrep", "nosec", "gosec:disable")
_MAX_INDENTATION = 200


def find_waivers(text: str) -> dict[int, str]:
    """Map the number of each waived line, from 1, to the comment that waives it."""
    data = to_bytes(text)
    waivers = {}
    line = 1
    offset = 0
    for match in compile_regex(f"(?i)({_NEXT_LINE})|{_SAME_LINE}|{_GENERAL_WAIVER}").finditer(data):
        next_line_marker, numbered_rules, named_rules = match.groups()
        rule_names = numbered_rules or named_rules or b""
        line += data.count(b"\n", offset, match.start())
        offset = match.start()
        if rule_names and not compile_regex(_SECRET_RULE).search(rule_names):
            continue
        # The rules' names are the author's free text, so they are left out.
        comment = match[0].removesuffix(rule_names).decode().lstrip("#/*<!- \t")
        if next_line_marker or (comment.lower() in _STANDALONE_WAIVERS and _is_line_start(data, offset)):
            waivers[line + 1] = comment
        else:
            waivers[line] = comment
    return waivers


def _is_line_start(data: bytes, offset: int) -> bool:
    """Return whether only indentation and a comment's marker precede `offset` on its line."""
    line_prefix = data[max(0, offset - _MAX_INDENTATION) : offset].rpartition(b"\n")[2]
    return not line_prefix.strip(b" \t/")
