"""Tests that need no parser: which signatures an edit may change, and which names a file may call."""

import re

# A decorator, a `class` line or a complete function signature.
_HEADER = r"(?m)^[ \t]*+(?:@.*|class\b.*|(?:async[ \t]+)?def\b(?s:.*?)(?:\)[^()\n]*:$|\Z))"
_FUNCTION_NAME = r"\bdef[\s\\]+(\w+)"
_CALLED_NAME = r"\b(?<!\bdef )(\w++)[\s\\]*+(?:\(|as\b)"


def find_changed_functions(before: str, after: str) -> set[str]:
    """Return a superset of the names of the functions whose signature, decorators or class changed."""
    old_headers = re.findall(_HEADER, before)
    new_headers = re.findall(_HEADER, after)
    # In a comment or a string, what looks like the end of a signature may not be.
    signatures = "".join(header for header in new_headers if "def" in header)
    is_ambiguous = re.search("#|\"{3}|'{3}", signatures) or signatures.count("(") != signatures.count(")")
    if old_headers == new_headers and not is_ambiguous:
        return set()
    if is_ambiguous or _list_structure(old_headers) != _list_structure(new_headers):
        return set(re.findall(_FUNCTION_NAME, after))
    changed = (new for old, new in zip(old_headers, new_headers, strict=True) if old != new)
    return set(re.findall(_FUNCTION_NAME, "\n".join(changed)))


def find_called_names(text: str) -> set[str]:
    """Return a superset of the names that `text` calls, or imports under an alias."""
    return set(re.findall(_CALLED_NAME, text))


def _list_structure(headers: list[str]) -> list[str]:
    """Return `headers` without the parameters of functions."""
    structure = []
    for header in headers:
        if not header.lstrip().startswith(("@", "class")):
            header = header.partition("(")[0]
        structure.append(header)
    return structure
