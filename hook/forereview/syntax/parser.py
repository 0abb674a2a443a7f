"""Parse text into an ast-grep tree, and query its nodes."""

import re
from functools import lru_cache

from ast_grep_py import SgNode, SgRoot

from forereview.core.change import MAX_DIFFED_BYTES, MAX_PARSED_BYTES
from forereview.syntax.parser_crashes import crashes_parser

MAX_COMMENT_LINES = 500
_COMMENT_BLOCK = r"""(?m)^[ \t]*#(?!.*(?:"{3}|'{3})).*\n(?:[ \t]*(?:#(?!.*(?:"{3}|'{3})).*)?\n)+"""
_LAZY_IMPORT = r"(?m)(^[ \t]*|[;:] )lazy( +)(import|from)(?=[ .])"


def can_parse(grammar: str, text: str) -> bool:
    return len(text) <= MAX_PARSED_BYTES and not crashes_parser(grammar, text)


@lru_cache(maxsize=32)
def parse_tree(grammar: str, text: str) -> SgNode:
    """Return the root node of `text`. Recent trees are cached, because several stages parse the same text.

    The tree is empty unless `can_parse(grammar, text)`. `checks/limits.py` reports those files.
    """
    if not can_parse(grammar, text):
        text = ""
    if len(text) > MAX_DIFFED_BYTES:
        # A tree takes up to 130 times the memory of its text.
        parse_tree.cache_clear()
    if grammar == "python":
        text = _preprocess_python(text)
    # ast-grep rejects a lone surrogate, which an editor's buffer can contain.
    return SgRoot(text.encode(errors="replace").decode(), grammar).root()


def _preprocess_python(text: str) -> str:
    """Rewrite the parts of `text` that the grammar handles badly. Line numbers are preserved."""
    if text.count("#") > MAX_COMMENT_LINES:
        text = re.sub(_COMMENT_BLOCK, _blank_long_comment, text)
    if "lazy " in text:
        # The grammar lacks Python 3.15's `lazy` keyword. The imported names keep their columns.
        text = re.sub(_LAZY_IMPORT, r"\1\3\2    ", text)
    return text


def _blank_long_comment(match: re.Match[str]) -> str:
    """Replace a long comment block with empty lines. The grammar takes quadratic time on such a block."""
    line_count = match[0].count("\n")
    if line_count > MAX_COMMENT_LINES:
        return "\n" * line_count
    return match[0]


def find_nodes_by_kind(root: SgNode, *kinds: str) -> list[SgNode]:
    """Return the nodes of `kinds` in document order. One traversal is much faster than one per kind."""
    return root.find_all(any=[{"kind": kind} for kind in kinds])


def get_field_text(node: SgNode, field: str) -> str:
    """Return the text of the child of `node` that is named `field`, or "" if there is none."""
    child = node.field(field)
    if child is None:
        return ""
    return child.text()


def get_start_line(node: SgNode) -> int:
    """Return the 1-based line on which `node` starts."""
    return node.range().start.line + 1
