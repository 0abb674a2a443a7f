"""Recognize and rewrite Python 2 syntax, which ruff rejects but which is valid in a Python 2 project."""

import re

UNAMBIGUOUS_BUILTINS = frozenset("StandardError basestring execfile raw_input unichr unicode xrange".split())
BUILTINS = UNAMBIGUOUS_BUILTINS | frozenset("apply buffer cmp coerce file intern long reduce reload".split())
_COMMA_EXCEPT = r"^([ \t]*except ?(?:[\w.]+|\([^()]*\))) ?, ?([a-z_]\w*[ \t]*:)"
_STATEMENT_START = r"(^[ \t]*|[:;][ \t]*)"
# Every rewrite preserves line numbers. All but those for `except` and `print"x"` also preserve columns.
_REWRITES = (
    (_STATEMENT_START + r"(print|exec) (?=[ \t]*[\w\"'`\[{\\-])", r"\1\2,"),
    (_STATEMENT_START + r"(print|exec)(?=[\"'])", r"\1\2,"),
    (_COMMA_EXCEPT, r"\1 as \2"),
    (r"^([ \t]*)raise (?=[\w.]+ ?,)", r"\1print,"),
    (r"\b([uU])[rR](?=[\"'])", " r"),
    (r"\b(0[xX][\da-fA-F]+|\d+)[lL]\b", r"\1 "),
    (r"(?<![\w.])0(?=\d+\b)", "1"),
    (r"`([^`\n]+)`", r"(\1)"),
    (r"<>", "!="),
    (r"\\(?=u(?![\da-fA-F]{4})|U(?![\da-fA-F]{8})|N(?!\{))", "/"),
    (r"(?<=\.)(Tru|Fals)e\b", r"\1E"),
    (r"\b(Tru|Fals)e(?= ?=[^=])", r"\1E"),
    (r"\basync\b(?![ \t]+(?:def|for|with)\b)", "asynC"),
)
_PYTHON2_SYNTAX = (
    r"^#!.*python2|^[ \t]*(?:print [\"'\w]|raise [\w.]+, ?[\"']"
    r"|(?:import|from) (?:urllib2|cStringIO|cPickle|ConfigParser|httplib|urlparse|__builtin__)\b)"
)
_PYTHON314_SYNTAX = (
    r"""[ (=](?:t|rt|tr)["']+[^"'\n]*\{\w|^[ \t]*lazy (?:import|from) [\w.]"""
    r"|^[ \t]*except [\w.]+(?:(?:, ?[\w.]+){2,}|, ?(?:\w+\.)*[A-Z]+[a-z]\w*):"
)
_PYTHON3_SYNTAX = (
    r"""\A#!.*python3|\) -> [\w.\[\], |]+:$|[ (=]f["'][^"'\n]*\{\w|^[ \t]*async def |""" + _PYTHON314_SYNTAX
)
_VERSION_CHECK = (
    r"version_info|sys\.version\b|(?i:\b_?(?:is_?)?py(?:thon)?_?[23]k?\b)|\bsix\b|\bNameError\b"
    r"|__future__ import (?!annotations)"
)


def rewrite_as_python3(text: str) -> str:
    """Return `text` with common Python 2 syntax rewritten, just enough for ruff to resolve its names."""
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.M)
    return text


def find_comma_targets(text: str) -> set[str]:
    """Return each `name` of `except Error, name:` that `text` does not otherwise import or define."""
    targets = {target.rstrip(": \t") for _, target in re.findall(_COMMA_EXCEPT, text, re.M)}
    return {name for name in targets if not re.search(rf"\b(?:import .*|class )\b{name}\b", text)}


def has_python2_syntax(text: str) -> bool:
    has_python2_construct = re.search(_PYTHON2_SYNTAX, text, re.M) or find_comma_targets(text)
    return bool(has_python2_construct) and not has_python3_syntax(text)


def has_python314_syntax(text: str) -> bool:
    return re.search(_PYTHON314_SYNTAX, text, re.M) is not None


def has_python3_syntax(text: str) -> bool:
    return re.search(_PYTHON3_SYNTAX, text, re.M) is not None


def is_compatibility_code(path: str, text: str) -> bool:
    """Return whether the file `path`, with source `text`, supports both Python 2 and Python 3."""
    return "compat" in path or re.search(_VERSION_CHECK, text) is not None


def has_python2_shebang(text: str) -> bool:
    return re.match(r"#!.*python2", text) is not None
