"""The first syntax error in a tree."""

from typing import Any

from ast_grep_py import SgNode

from forereview.syntax.facts import ParseError

# The parser recovers by skipping tokens, or by inserting a token of no width.
# Only leaves are matched by text, since reading the text of every nested node takes quadratic time.
_EMPTY_LEAF = {"all": [{"not": {"has": {"pattern": "$_"}}}, {"regex": "^$"}]}
_ERROR_RULES: list[Any] = [{"kind": "ERROR"}, _EMPTY_LEAF]
_POSSIBLY_EMPTY_KINDS = (
    "program",
    "source_file",
    "string_content",
    "raw_string_literal_content",
    "doc_comment",
)


def find_first_error(root: SgNode) -> ParseError | None:
    for node in root.find_all(any=_ERROR_RULES):
        if node.kind() in _POSSIBLY_EMPTY_KINDS:
            continue
        start = node.range().start
        missing_token = ""
        if node.kind() != "ERROR":
            missing_token = node.kind()
        return ParseError(start.line + 1, start.column + 1, missing_token)
    return None
