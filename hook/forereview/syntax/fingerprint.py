"""A hash of source text that formatting does not change.

Equal fingerprints let a change pass without a review, so every doubt is resolved by hashing the text itself.
"""

import json
import re

from forereview.core.change import MAX_DIFFED_BYTES
from forereview.core.text import compute_digest
from forereview.syntax.canonical.python import canonicalize_python
from forereview.syntax.canonical.rules import RULES_BY_GRAMMAR
from forereview.syntax.canonical.tree import canonicalize_tree
from forereview.syntax.grammars import get_grammar_for_path
from forereview.syntax.registry import get_language

_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^"\s]')
# The letters are Python's string prefixes.
_FORMATTING_BYTES = b" \t\r\n(){},;|'\"\\fu"


def compute_syntax_fingerprint(path: str, text: str) -> str:
    """Hash `text`, which is a file or one definition in the language of `path`, ignoring its formatting."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    grammar = _get_grammar(path)
    canonical_form = _canonicalize_text(grammar, text)
    if canonical_form is None:
        return compute_digest(text)
    return compute_digest(grammar, canonical_form)


def is_formatting_only(path: str, before: str, after: str) -> bool:
    """Return whether `before` and `after` have equal fingerprints. Most other edits need no parsing."""
    if _remove_formatting_bytes(before) != _remove_formatting_bytes(after):
        return False
    return compute_syntax_fingerprint(path, before) == compute_syntax_fingerprint(path, after)


def _remove_formatting_bytes(text: str) -> bytes:
    return text.removeprefix("\ufeff").encode(errors="replace").translate(None, _FORMATTING_BYTES).lower()


def _get_grammar(path: str) -> str | None:
    if language := get_language(path):
        return language.grammar
    # These share a grammar with a language whose syntax differs.
    if path.lower().endswith((".scss", ".zsh", ".ksh")):
        return None
    return get_grammar_for_path(path)


def _canonicalize_text(grammar: str | None, text: str) -> list[str] | None:
    """Return the canonical form of `text`, or None if `text` has no reliable one."""
    # Languages disagree with their grammars on whether these characters end a line or a comment.
    if len(text) > MAX_DIFFED_BYTES or re.search("[\0\r\x85\u2028\u2029\ud800-\udfff]", text):
        return None
    if grammar == "python":
        return canonicalize_python(text)
    if grammar == "json":
        return _canonicalize_json(text)
    if grammar in RULES_BY_GRAMMAR:
        return canonicalize_tree(grammar, text)
    return None


def _canonicalize_json(text: str) -> list[str] | None:
    """Remove the whitespace between tokens. Duplicate keys, key order and the digits of numbers remain."""
    try:
        json.loads(text)
    except ValueError, RecursionError:
        return None
    return ["".join(_JSON_TOKEN.findall(text))]
