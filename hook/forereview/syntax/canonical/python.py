"""The canonical form of Python source: its abstract syntax tree and its comments."""

import ast
import inspect
import io
import re
import threading
import tokenize
import warnings
from collections.abc import Iterator

_INDENTED_START = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+[ \t]")
_HEADER_COMMENT = re.compile(r"^#!|coding[:=]")
_DOCUMENTED_NODES = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_TEMPLATE_STARTS = (tokenize.FSTRING_START, tokenize.TSTRING_START)
_TEMPLATE_ENDS = (tokenize.FSTRING_END, tokenize.TSTRING_END)
# `catch_warnings` replaces the filters of every thread.
_WARNINGS_LOCK = threading.Lock()


def canonicalize_python(text: str) -> list[str] | None:
    """Return the canonical form of `text`, which may be indented, or None if it does not parse."""
    is_indented = _INDENTED_START.match(text) is not None
    if is_indented:
        # Removing the indentation would change multi-line strings.
        text = "if True:\n" + text
    try:
        with _WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            token_facts = list(_iter_token_facts(text))
        return [str(is_indented), *_iter_tree_items(tree), *token_facts]
    except SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError:
        return None


def _iter_tree_items(tree: ast.AST) -> Iterator[str]:
    """Yield the nodes and values of `tree` in prefix order. `ast.dump` is slower, and recursive."""
    stack: list[object] = [tree]
    while stack:
        item = stack.pop()
        if isinstance(item, ast.Constant):
            yield f"constant {item.value!r}"
        elif isinstance(item, ast.AST):
            if isinstance(item, _DOCUMENTED_NODES):
                _normalize_docstring(item.body)
            yield type(item).__name__
            stack += [getattr(item, field, None) for field in item._fields]
        elif isinstance(item, list):
            yield f"[{len(item)}"
            stack += item
        else:
            yield repr(item)


def _normalize_docstring(body: list[ast.stmt]) -> None:
    """Remove the common indentation of the docstring in `body`, as the compiler does, and its padding."""
    match body:
        case [ast.Expr(ast.Constant(str(docstring)) as constant), *_]:
            lines = inspect.cleandoc(docstring).strip().split("\n")
            # Trailing whitespace is part of a doctest's expected output.
            if ">>>" not in docstring:
                lines = [line.rstrip() for line in lines]
            constant.value = "\n".join(lines)


def _iter_token_facts(text: str) -> Iterator[str]:
    """Yield what the tree omits: comments with their positions, and syntax that older versions reject."""
    name_count = 0
    open_quotes: list[str] = []
    follows_except = False
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if follows_except and token.string == "(":
            # Before Python 3.14, several exception types need parentheses.
            yield f"{name_count} parenthesized"
        follows_except = token.string == "except" or (follows_except and token.string == "*")
        if token.type in (tokenize.NAME, tokenize.NUMBER):
            name_count += 1
        elif token.type == tokenize.COMMENT:
            yield f"{name_count} {_describe_comment(token)}"
        elif token.type in _TEMPLATE_ENDS:
            open_quotes.pop()
        elif open_quotes and _needs_nested_syntax(token, open_quotes):
            yield f"{name_count} nested"
        if token.type in _TEMPLATE_STARTS:
            open_quotes.append(token.string.lstrip("fFrRtT"))


def _needs_nested_syntax(token: tokenize.TokenInfo, open_quotes: list[str]) -> bool:
    """Return whether `token` is invalid before Python 3.12 inside f-strings with `open_quotes`."""
    if token.type == tokenize.NL:
        return True
    is_string = token.type == tokenize.STRING or token.type in _TEMPLATE_STARTS
    return is_string and any(quote in token.string for quote in open_quotes)


def _describe_comment(token: tokenize.TokenInfo) -> str:
    line, column = token.start
    if line <= 2 and _HEADER_COMMENT.search(token.string):
        return f"header {line} {column} {token.string}"
    code = token.line[:column].strip()
    # A trailing directive, such as `nosec`, applies to its line.
    return f"{bool(code)} {token.string[1:].strip()}"
