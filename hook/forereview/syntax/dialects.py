"""Valid syntax that a grammar rejects. Only a file with a syntax error is parsed again here."""

import re

from forereview.syntax.parse_errors import find_first_error
from forereview.syntax.parser import parse_tree
from forereview.syntax.registry import get_language

_JAVASCRIPT_REWRITES = (
    # Import attributes on an export, and their older keyword.
    (r"""(?<=["']) (?:with|assert) \{[^{}]*\}""", ""),
    (r"\bimport (?:defer|source) (?=[\w*]+ (?!['\"]))", "import "),
    (r"\bexport type \*", "export *"),
    # Variance annotations.
    (r"(?<=[<,])\s*(?:in out|in|out) (?=[A-Z])", ""),
    # An import type with type arguments or a suffix.
    (r"""\b(?:typeof )?import\(\s*["'][^"'\n]*["']\s*\)""", "Imported"),
    # After a line with no semicolon, the scanner reads a name such as `in_stock` or `in?:` as the operator.
    (r"(?m)^[ \t]*in(?:stanceof)?(?=[_$\d?:])", "name"),
    # The signature of an anonymous default export.
    (r"\bexport default function ?(?=[(<])", "export function name"),
    # A bare ampersand in JSX text or in an attribute.
    (r"(?<!&)&(?![&=])(?=[ \w])", "|"),
)
_REWRITES_BY_GRAMMAR = {
    "javascript": _JAVASCRIPT_REWRITES,
    "typescript": _JAVASCRIPT_REWRITES,
    "tsx": _JAVASCRIPT_REWRITES,
    # `new` takes an expression since Go 1.26.
    "go": ((r"\bnew\((?![\[*]|map\[|chan |struct|func)", "call("),),
    "rust": (
        (r"\bunsafe extern\b", "extern"),
        (r"\bsafe (?=fn|static)", ""),
        (r"&raw\b(?! (?:const|mut)\b)", "&name"),
    ),
    "java": ((r"\bimport module\b", "import"),),
}


def parses_as_dialect(path: str, text: str) -> bool:
    """Return whether `text` parses without the known unsupported syntax, or as JavaScript with types."""
    language = get_language(path)
    if language is None:
        return False
    for pattern, replacement in _REWRITES_BY_GRAMMAR.get(language.grammar, ()):
        text = re.sub(pattern, replacement, text)
    grammars = [language.grammar]
    if language.grammar == "javascript":
        # Flow needs no pragma, and most of its syntax is TypeScript's.
        grammars.append("tsx")
    return any(find_first_error(parse_tree(grammar, text)) is None for grammar in grammars)
