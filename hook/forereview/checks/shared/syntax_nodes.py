"""Syntax tree queries for the checks that find leftover debugging code."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

JAVASCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx")
_JAVASCRIPT_LINTER_DIRECTIVE = r"(?:eslint|oxlint|tslint|biome|deno-lint)[-:](?:disable|ignore)"
_HEADER_LINE_COUNT = 20


def parse_file(path: str, text: str) -> SgNode:
    """Return the root node of `text`. `path` must have the suffix of a supported language."""
    # Importing the grammars takes longer than most commits' checks, so it is deferred.
    from forereview.syntax.parser import parse_tree
    from forereview.syntax.registry import get_language

    language = get_language(path)
    assert language
    return parse_tree(language.grammar, text)


def get_column_span(node: SgNode) -> dict[str, int]:
    """Return the `column` and `end_column` fields of a finding at `node`."""
    span = node.range()
    end_column = 0
    if span.end.line == span.start.line:
        end_column = span.end.column + 1
    return {"column": span.start.column + 1, "end_column": end_column}


def list_enclosing_conditions(node: SgNode) -> list[str]:
    """Return the text of each condition that controls `node`, except that of a `for` loop."""
    conditions = []
    for ancestor in node.ancestors():
        if "for" not in ancestor.kind() and (condition := ancestor.field("condition")):
            conditions.append(condition.text())
    return conditions


def has_linter_suppression(lines: list[str], index: int, rule_pattern: str) -> bool:
    """Return whether a linter comment disables every rule, or one matching `rule_pattern`, at `index`."""
    if re.search(rf"(?i:noqa)(?!:)|(?:noqa|nolint|pylint).*(?:{rule_pattern})", lines[index]):
        return True
    directive = rf"{_JAVASCRIPT_LINTER_DIRECTIVE}(?:.*(?:{rule_pattern})|[\w-]*\s*(?:\*/|$))"
    adjacent_lines = lines[max(index - 1, 0) : index + 1]
    # A directive in the header applies to the entire file, unless it is a `-line` one.
    header_lines = [line for line in lines[:_HEADER_LINE_COUNT] if "-line" not in line]
    return any(re.search(directive, line) for line in adjacent_lines + header_lines)
