"""Finds the literals that could be secrets, and has a parser pair them with the names that govern them.

The scan is cheap and the parsers are imported on demand, so a file without such a literal is never parsed.
"""

import re
from collections.abc import Collection, Iterator

from forereview.secret_scan.candidate import Binding, Span
from forereview.secret_scan.constructs import signatures
from forereview.secret_scan.heuristics import names, passwords, paths, values
from forereview.secret_scan.regex import compile_regex

_CHARACTER = r"[^\s\x22'`\\<>]"
# Eight or more characters with a digit or a symbol after the first, or letters in irregular case.
_MIXED = "|".join(
    [
        *(f"{_CHARACTER}{{{index}}}[0-9!@#]{_CHARACTER}{{{7 - index},}}" for index in range(1, 7)),
        f"{_CHARACTER}{{7,}}[0-9!@#]{_CHARACTER}*",
        "[A-Za-z]*[a-z][A-Z]{2}[A-Za-z]*[a-z][A-Z][A-Za-z]*",
    ]
)
HINT = rf"{names.STRONG_HINT}|{signatures.HINT}|\bkty\b"
_PASSWORD_WORD = (
    r"(?i:pass(?:w|phrase)|[e_-]pass\b|keystore|pwd|secret[^s]|auth\b|credentials?[(.]"
    r"|(?:login|connect|connection|pdo|sequelize|dialer|smtp|imap_open|pw_set|create_user|certificate2)\("
    r"|wifi|bcrypt|argon2\.|hash::make)"
)
_ORDINARY = (
    r"[^A-Za-z]*|[a-z]+\d*(?:[_./#-](?:[a-z]+\d*|\d+)){2,}|[A-Z]+\d*(?:[_-][A-Z]*\d*)+"
    r"|(?:-[-\w]+=?)?/[a-z]+/[a-z]+[/-].*|[^{]*\{[\w.!]+\}.*"
)
_MAX_DISTANCE = 240
_MAX_DISTANT_LITERALS = 100


def find_literals(
    text: str, data: bytes, path: str, bound_starts: Collection[int], *, include_weak: bool
) -> Iterator[Binding]:
    """Yield the bindings of the literals that do not start at one of `bound_starts`.

    With `include_weak`, also of those that can only be masked.
    """
    is_code = paths.get_file_type(path) == paths.CODE
    spans = set(_find_strong_literals(text, data, is_code))
    if include_weak:
        spans.update(_find_weak_literals(text, data, is_code))
    unbound_spans = sorted(span for span in spans if span[0] not in bound_starts)
    if unbound_spans:
        from forereview.secret_scan.constructs.documents import bind_literals

        yield from bind_literals(text, path, unbound_spans)


def _build_pattern(value: str, is_code: bool) -> str:
    """Return a pattern whose last matching group is a literal of the shape `value`."""
    quoted = rf"[\x22'`]({value})\\?[\x22'`]"
    if is_code:
        return quoted
    yaml_scalar = rf"(?:[:-] |^ )[ \t]*({value})[ \t]*(?:\r?$| #|[,}}] )"
    xml_content = rf"(?:>|CDATA\[)\s*({value})(?:\s*</|\]\]>)"
    return f"(?m){quoted}|{yaml_scalar}|{xml_content}"


def _search_literals(pattern: str, data: bytes, position: int, limit: int) -> Iterator[Span]:
    while match := compile_regex(pattern).search(data, position, limit):
        # The closing quote may be the opening quote of the real literal.
        start, position = match.span(match.lastindex)
        if position < limit or limit >= len(data):
            yield start, position


def _find_strong_literals(text: str, data: bytes, is_code: bool) -> Iterator[Span]:
    # A parameter's name or a Secret's `kind` can be anywhere in the file, so some distant literals count.
    distant_count = 0
    for start, end in _search_literals(_build_pattern(_MIXED, is_code), data, 0, len(data)):
        value = text[start:end]
        if _is_ordinary(value):
            continue
        is_near = _is_near_credential_word(data, start, end)
        if not is_near and (distant_count >= _MAX_DISTANT_LITERALS or not _has_mixed_case_and_digit(value)):
            continue
        is_password = is_near and _follows_password_word(data, start)
        if _is_strong(value, is_password=is_password) and not _is_doctest_output(data, start):
            if not is_near:
                distant_count += 1
            yield start, end


def _is_ordinary(value: str) -> bool:
    """Return whether `value` is clearly a number, a path, a template or a name, as most literals are."""
    return re.fullmatch(_ORDINARY, value) is not None


def _is_strong(value: str, *, is_password: bool) -> bool:
    if is_password or (passwords.has_symbol(value) and not value.islower()):
        is_strong = passwords.is_chosen_password(value) or values.is_high_entropy(value, 10)
    else:
        is_strong = values.is_high_entropy(value, 16)
    return is_strong and not values.is_non_secret(value)


def _is_doctest_output(data: bytes, start: int) -> bool:
    lines = data[max(0, start - _MAX_DISTANCE) : start - 1].split(b"\n")
    return len(lines) > 1 and not lines[-1].strip() and lines[-2].lstrip().startswith(b">>> ")


def _has_mixed_case_and_digit(value: str) -> bool:
    return not value.islower() and not value.isupper() and any(map(str.isdigit, value))


def _is_near_credential_word(data: bytes, start: int, end: int) -> bool:
    return (
        compile_regex(HINT).search(data, max(0, start - _MAX_DISTANCE), end + _MAX_DISTANCE // 2) is not None
    )


def _follows_password_word(data: bytes, start: int) -> bool:
    return compile_regex(_PASSWORD_WORD).search(data, max(0, start - _MAX_DISTANCE), start) is not None


def _find_weak_literals(text: str, data: bytes, is_code: bool) -> Iterator[Span]:
    pattern = _build_pattern(f"{_CHARACTER}{{4,}}", is_code)
    position = 0
    for word in compile_regex(_PASSWORD_WORD).finditer(data):
        limit = word.end() + _MAX_DISTANCE // 2
        # A field named `value` may come before the field that names it.
        value_field = data.rfind(b"alue", max(0, word.start() - _MAX_DISTANCE // 2), word.start())
        search_start = word.end()
        if value_field >= 0:
            search_start = value_field
        for start, end in _search_literals(pattern, data, max(position, search_start), limit):
            position = end
            if not values.is_non_secret(text[start:end]):
                yield start, end
