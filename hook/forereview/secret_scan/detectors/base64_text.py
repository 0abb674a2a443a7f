"""Finds and decodes the base64 of text."""

from binascii import a2b_base64
from collections.abc import Iterator

from forereview.secret_scan.candidate import Span
from forereview.secret_scan.regex import compile_regex

# Three ASCII characters encode to only these. Identifiers and binary data rarely have such groups in a row.
_GROUP = "[CDI-Za-f][A-HQ-Xg-nw-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589][A-Za-z0-9+/_-]"
_BOUNDARY = r"(?:^|[\s\x22'`=:,>])"
_START = f"(?:{_GROUP}){{6}}"
HINT = _BOUNDARY + _START
_DIGIT = "[A-Za-z0-9+/_-]"
# Encoders wrap at 60 columns or more.
_WRAPPED_LINES = rf"{_DIGIT}{{36,}}\r?\n[ \t]*(?:{_DIGIT}{{60,}}\r?\n[ \t]*)*"
_RUN = f"{_BOUNDARY}({_START}(?:{_WRAPPED_LINES})?{_DIGIT}*=*)"


def decode_base64_text(encoded: str) -> str:
    """Return the text that `encoded` encodes in either base64 alphabet, or "" if it is not text."""
    standard = encoded.replace("-", "+").replace("_", "/").rstrip("=")
    try:
        return a2b_base64(standard + "=" * (-len(standard) % 4), strict_mode=True).decode()
    except ValueError:
        return ""


def find_encoded_texts(text: str, data: bytes) -> Iterator[tuple[str, list[Span]]]:
    """Yield each decoded text, with the span of each line of its encoding."""
    for match in compile_regex(_RUN).finditer(data):
        spans = [line.span() for line in compile_regex(r"\S+").finditer(data, *match.span(1))]
        # After a full last line, the match includes the first word of whatever follows.
        for line_spans in (spans, spans[:-1]):
            if decoded := decode_base64_text("".join(text[start:end] for start, end in line_spans)):
                yield decoded, line_spans
                break
