"""Decoding, splitting and hashing text, consistently across all packages."""

import json
import re
from hashlib import sha256

BINARY_PROBE_BYTES = 8000

_WIDE_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")
# Compressed data has shorter runs by chance.
_PRINTABLE_RUN = rb"[\t\n\r -~]{12,}"
# Printable ASCII as UTF-16, in either byte order.
_UTF16_RUN = rb"(?:[\t\n\r -~]\0){4,}+(?:[ -~](?![ -~]))?"


def detect_encoding(data: bytes) -> str:
    """Return the encoding that the first bytes of `data` indicate. The default is UTF-8."""
    return json.detect_encoding(data)


def decode_text(data: bytes) -> str:
    """Decode `data`, dropping a byte order mark and converting CRLF to LF."""
    text = data.decode(detect_encoding(data), "replace")
    # Looking for one character is many times faster than looking for two.
    if "\r" in text:
        return text.replace("\r\n", "\n")
    return text


def is_binary(data: bytes) -> bool:
    """Return whether `data` has a NUL near its start, as git does, unless it is UTF-16 or UTF-32 text."""
    prefix = data[:BINARY_PROBE_BYTES]
    if b"\0" not in prefix:
        return False
    return not prefix.startswith(_WIDE_BYTE_ORDER_MARKS) or "\0" in decode_text(prefix)


def extract_text(data: bytes) -> str:
    """Return the text of `data` or, if it has NUL bytes that no encoding explains, its ASCII strings."""
    if not is_binary(data):
        text = decode_text(data)
        if "\0" not in text:
            return text
    narrowed = re.sub(_UTF16_RUN, lambda run: b" " + run[0].replace(b"\0", b""), data)
    parts: list[bytes] = []
    position = 0
    for run in re.finditer(_PRINTABLE_RUN, narrowed):
        # The line breaks between the runs stay, so that a log keeps its line numbers.
        parts += (b"\n" * narrowed.count(b"\n", position, run.start()) or b" ", run[0])
        position = run.end()
    return b"".join(parts).decode("ascii").replace("\r\n", "\n")


def split_lines(text: str) -> list[str]:
    """Split `text` at LF only, as git does. A form feed or a lone carriage return does not end a line."""
    if not text:
        return []
    return text.removesuffix("\n").split("\n")


def remove_whitespace(text: str) -> str:
    return "".join(text.split())


def has_alphanumeric(text: str) -> bool:
    return any(map(str.isalnum, text))


def get_indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def compute_digest(*parts: object) -> str:
    """Return a 32-digit hexadecimal hash of `parts`, which must be serializable as JSON."""
    return sha256(json.dumps(parts).encode()).hexdigest()[:32]


def format_count(number: int, noun: str) -> str:
    """Return `number` and `noun` in the singular or plural, as in "1 file" and "1,200 files"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"
