"""Reads the XML elements and attributes that enclose a literal. A fragment need not be well formed."""

import re
from collections.abc import Iterator

from forereview.secret_scan.constructs.roles import Construct, Key

_CONTEXT_LENGTH = 400
_OPENING_TAG = r"<([\w:.-]+)([^<>]*)>\s*(?:<!\[CDATA\[)?$"
_ATTRIBUTE_START = r"""<([\w:.-]+)\s([^<>]*?)([\w:.-]+)\s*=\s*["']$"""
_ATTRIBUTE = r"""(?<![\w:.-])([\w:.-]+)\s*=\s*["']([^"']*)"""
_LABEL_ELEMENT = r"(?i)<(key|name)>([^<>]*)</\1>\s*$"
_UNTYPED_TAGS = frozenset("value string property entry param parameter setting item option env".split())


def read_markup_constructs(text: str, start: int, end: int) -> list[Construct]:
    """Return the constructs around `text[start:end]`, or none if it is no attribute or element content."""
    prefix = text[max(0, start - _CONTEXT_LENGTH) : start]
    if match := re.search(_ATTRIBUTE_START, prefix):
        following = text[end + 1 : end + _CONTEXT_LENGTH].partition(">")[0]
        attributes = dict(re.findall(_ATTRIBUTE, match[2] + following))
        return [Key(match[3], lambda: attributes), Key(match[1])]
    return list(_read_elements(prefix))


def _read_elements(prefix: str) -> Iterator[Construct]:
    while match := re.search(_OPENING_TAG, prefix):
        prefix = prefix[: match.start()]
        labels = dict(re.findall(_ATTRIBUTE, match[2]))
        if label := re.search(_LABEL_ELEMENT, prefix):
            labels[label[1]] = label[2]
        name = match[1]
        if name.lower() in _UNTYPED_TAGS:
            name = "value"
        yield Key(name, labels.copy)
