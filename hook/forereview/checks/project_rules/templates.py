"""Expand the `message` and `fix` templates of a project rule for one match."""

import re
from typing import NamedTuple

from ast_grep_py import SgNode

from forereview.core.change import ChangedFile
from forereview.core.text import get_indentation

METAVARIABLE = re.compile(r"\$(?:\$\$)?([A-Z_][A-Z0-9_]*)")
"""Matches `$NAME`, which captures one node, and `$$$NAME`, which captures any number."""


class MatchSpan(NamedTuple):
    """Positions are 0-based. `end_line` is inclusive, and `end_column` is exclusive."""

    start_line: int
    start_column: int
    end_line: int
    end_column: int


def get_match_span(node: SgNode, lines: list[str]) -> MatchSpan:
    """Return the span of `node` in `lines`, without a trailing newline."""
    start = node.range().start
    end = node.range().end
    if end.line > start.line and not end.column:
        return MatchSpan(start.line, start.column, end.line - 1, len(lines[end.line - 1]))
    return MatchSpan(start.line, start.column, end.line, end.column)


def expand_metavariables(template: str, node: SgNode, file_text: str) -> str:
    """Replace the metavariables in `template` with the captures of `node`. Text such as `$HOME` is kept."""
    return METAVARIABLE.sub(lambda metavariable: _get_capture(metavariable, node, file_text), template)


def _get_capture(metavariable: re.Match[str], node: SgNode, file_text: str) -> str:
    name = metavariable[1]
    if capture := node.get_match(name):
        return capture.text()
    if captures := node.get_multiple_matches(name):
        return file_text[captures[0].range().start.index : captures[-1].range().end.index]
    transformed_text = node.get_transformed(name)
    if transformed_text is not None:
        return transformed_text
    if metavariable[0].startswith("$$$"):
        return ""
    return metavariable[0]


def build_replacement(fix: str, node: SgNode, file: ChangedFile) -> str | None:
    """Return the full lines of `node` with the template `fix` applied, or None if that is not safe."""
    span = get_match_span(node, file.lines)
    if _has_unbound_metavariable(fix, node):
        return None
    # Captured lines would have to be reindented, which would change a multi-line string among them.
    if "\n" in fix and span.end_line > span.start_line:
        return None
    first_line = file.lines[span.start_line]
    last_line = file.lines[span.end_line]
    indented_fix = fix.replace("\n", "\n" + get_indentation(first_line))
    fixed_code = expand_metavariables(indented_fix, node, file.after or "")
    replacement = first_line[: span.start_column] + fixed_code + last_line[span.end_column :]
    if not replacement.strip():
        return ""
    return replacement


def _has_unbound_metavariable(template: str, node: SgNode) -> bool:
    for metavariable in METAVARIABLE.finditer(template):
        name = metavariable[1]
        may_be_empty = metavariable[0].startswith("$$$")
        if not may_be_empty and not node.get_match(name) and node.get_transformed(name) is None:
            return True
    return False
