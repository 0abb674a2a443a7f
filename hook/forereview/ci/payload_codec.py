"""Encodes a JSON value as one alphanumeric word, for use in a comment or on a command line."""

import json
import zlib
from base64 import b32decode, b32encode
from typing import Any

MAX_DECODED_BYTES = 4 * 2**20


def encode_payload(value: object) -> str:
    """Return `value` as compressed JSON in lowercase base32 without padding.

    Letters and digits have no special meaning to a shell, to Markdown or to a secret scanner.
    """
    text = json.dumps(value, separators=(",", ":"))
    compressed = zlib.compress(text.encode())
    return b32encode(compressed).decode().rstrip("=").lower()


def decode_payload(encoded: str) -> Any:
    """Return the JSON value in `encoded`, or None if it is corrupt, truncated or too large."""
    padding = "=" * (-len(encoded) % 8)
    decompressor = zlib.decompressobj()
    try:
        compressed = b32decode(encoded + padding, casefold=True)
        text = decompressor.decompress(compressed, MAX_DECODED_BYTES)
        if not decompressor.eof:
            return None
        return json.loads(text)
    except ValueError, zlib.error, RecursionError:
        return None
