"""Recognises from their context the values that are public or encrypted by design."""

import re

from forereview.secret_scan.candidate import Span
from forereview.secret_scan.regex import compile_regex

_CONTEXT_LENGTH = 600
_MAX_HEADERS_LENGTH = 8000  # A saved response has its headers before the page.
_API_KEY_NAME = r"(?i)(?:\b|firebase\w*)(?:api_?key|current_key)(?:\W|</key>|<string>)*$"
_FIREBASE_FIELD = r"(?i)firebase|auth_?domain|messaging_?sender_?id|mobilesdk_app_id|GCM_SENDER_ID"
_DOCSEARCH_FIELD = r"(?is)(?:docsearch|algolia).*index_?name"
# Google's scripts for browsers; the key ID in a signed URL or request.
_PUBLIC_PARAMETER = (
    r"(?:maps\.googleapis\.com/maps/api/js|google\.com/maps/embed)\S*key=$"
    r"|(?:(?i:X-Amz-Credential)|[?&;]AWSAccessKeyId|SHA256 Credential)=$"
)
# Cloudflare's analytics tag, a Firebase Storage download link, and Helm's annotation with a Secret's hash.
_PUBLIC_PREFIX = r"""(?:data-cf-beacon=\W+token\W+|\?alt=media&(?:amp;)?token=|checksum/[\w.-]+"?: ["']?)$"""
_ENCRYPTED_MAPPING = r"(?m)(?:^([ \t]*))?\x22?encryptedData\x22?:[ \t]*(\{[^{}]*\})?"


def is_public_key(text: str, start: int, end: int) -> bool:
    """Return whether the value from `start` to `end` is a key that its provider has clients publish."""
    if not text.startswith(("AIza", "AKIA", "ASIA"), start) and end - start != 32:
        return False
    prefix = text[max(0, start - 120) : start]
    if re.search(_PUBLIC_PARAMETER, prefix):
        return True
    if not re.search(_API_KEY_NAME, prefix):
        return False
    context = text[max(0, start - _CONTEXT_LENGTH) : end + _CONTEXT_LENGTH]
    if text.startswith("AIza", start):
        return re.search(_FIREBASE_FIELD, context) is not None
    return end - start == 32 and re.search(_DOCSEARCH_FIELD, context) is not None


def has_public_prefix(text: str, start: int) -> bool:
    """Return whether the text before `start` shows that the value there is public, despite its name."""
    return re.search(_PUBLIC_PREFIX, text[max(0, start - 80) : start]) is not None


def find_encrypted_spans(data: bytes) -> list[Span]:
    """Return the spans of the `encryptedData` mappings of SealedSecrets, in order."""
    spans = []
    position = 0
    while match := compile_regex(_ENCRYPTED_MAPPING).search(data, position):
        position = match.end()
        if match[2] is None:
            indentation = min(len(match[1] or b""), 200)
            sibling = compile_regex(rf"\n[ \t]{{0,{indentation}}}[^\s#]").search(data, position)
            position = sibling.start() if sibling else len(data)
        spans.append((match.start(), position))
    return spans


def is_web_page(data: bytes) -> bool:
    return compile_regex(r"(?i)<!doctype html|<html[ >]").search(data, 0, _MAX_HEADERS_LENGTH) is not None
