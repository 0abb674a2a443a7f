"""An approximate division of code into statements, which ignores comments, quote style and line wrapping."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from forereview.core.file_types import get_suffix, is_code_path
from forereview.core.text import remove_whitespace

_HASH_COMMENT = r"#[^\n]*"
_C_COMMENT = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_COMMENT_BY_SUFFIX = {
    **dict.fromkeys(".py .pyi .pyx .rb .pl .pm .r .jl .ex .exs .nix".split(), _HASH_COMMENT),
    **dict.fromkeys(".php .tf .hcl".split(), f"{_HASH_COMMENT}|{_C_COMMENT}"),
    **dict.fromkeys(".sql .lua .hs".split(), r"--[^\n]*"),
}
_TOKEN = (
    r"(?P<block_string>\"{3}[\s\S]*?(?:\"{3}|\Z)|'{3}[\s\S]*?(?:'{3}|\Z))"
    r"""|(?P<string>"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)"""
    r"|\w+|\+\+|--|=>|&&|\|\||\S|\n"
)
_CONTINUING_LAST_TOKENS = frozenset(["\\", "=", "=>", "+", "-", "/", ".", "&&", "||"])
_CONTINUING_FIRST_TOKENS = frozenset(["+", ".", "?", "&&", "||"])
_JUMP_KEYWORDS = frozenset(["return", "throw", "raise", "break", "continue"])


class Statement(NamedTuple):
    tokens: list[str]
    line_indexes: range


class _Token(NamedTuple):
    text: str
    line_indexes: range
    is_block_string: bool


def split_statements(path: str, lines: Sequence[str], line_indexes: range) -> Iterator[Statement]:
    """Yield the statements in `line_indexes` of `lines`, without docstrings. `path` selects the syntax."""
    text = "\n".join(lines[line_indexes.start : line_indexes.stop])
    for tokens in _group_tokens(_scan_tokens(path, text, line_indexes.start)):
        texts = [token.text for token in tokens if token.text != "\\"]
        if texts and not all(token.is_block_string for token in tokens):
            yield Statement(texts, range(tokens[0].line_indexes.start, tokens[-1].line_indexes.stop))


def _scan_tokens(path: str, text: str, line_index: int) -> Iterator[_Token]:
    default_comment = _HASH_COMMENT
    if is_code_path(path):
        default_comment = _C_COMMENT
    comment = _COMMENT_BY_SUFFIX.get(get_suffix(path), default_comment)
    for match in re.finditer(f"(?P<comment>{comment})|{_TOKEN}", text):
        token_text = match[0]
        start_index = line_index
        line_index += token_text.count("\n")
        if match.lastgroup == "comment" or token_text == "\n":
            continue
        if match.lastgroup:
            token_text = '"' + remove_whitespace(re.sub(r"""\\?["']""", "", token_text))
        yield _Token(token_text, range(start_index, line_index + 1), match.lastgroup == "block_string")


def _group_tokens(tokens: Iterator[_Token]) -> Iterator[list[_Token]]:
    """Yield the tokens of each statement, without separators. A group may be empty."""
    group: list[_Token] = []
    open_brackets: list[str] = []
    for token in tokens:
        is_nested = bool(open_brackets) and open_brackets[-1] != "{"
        is_separator = token.text in ("{", "}", ";") or (token.text in (",", ":") and not is_nested)
        if is_separator or (group and not is_nested and _starts_statement(token, group[-1])):
            yield group
            group = []
        if not is_separator:
            group.append(token)
        if token.text in ("(", "[", "{"):
            open_brackets.append(token.text)
        elif token.text in (")", "]", "}") and open_brackets:
            open_brackets.pop()
    yield group


def _starts_statement(token: _Token, previous: _Token) -> bool:
    if token.text in _JUMP_KEYWORDS:
        return True
    if token.line_indexes.start in previous.line_indexes:
        return False
    return previous.text not in _CONTINUING_LAST_TOKENS and token.text not in _CONTINUING_FIRST_TOKENS
