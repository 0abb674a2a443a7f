"""Finding the existing definitions whose contract a unit may change."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from operator import itemgetter
from typing import NamedTuple

from forereview.core.file_types import is_code_path, is_test_path
from forereview.core.source import Region
from forereview.core.unit import DiffRow, ReviewUnit
from forereview.model_review.context.scopes.base import SymbolId
from forereview.model_review.context.snippets import SnippetReader
from forereview.model_review.context.source_file import (
    MAX_SCANNED_LINE_CHARACTERS,
    SourceFile,
    find_declared_variable,
    strip_literals,
)

_EXIT_KEYWORD = re.compile(r"\b(?:return|raise|throw|yield|panic)\b")
_FUNCTION_HEADING = re.compile(r"\b(?:def|func|fn|function) (?:\([^()]*\) |self\.)?(\w+)")
_SIGNATURE_END = re.compile(r"[{:;]\s*$|=>|^\s*def [^(]*(?:\(.*\))?\s*$")


class ContractKind(IntEnum):
    """What has changed, in descending order of the risk to callers."""

    SIGNATURE = 0
    RESULT = 1
    BODY = 2


class ContractChange(NamedTuple):
    kind: ContractKind
    symbol: SymbolId


def list_changed_rows(unit: ReviewUnit) -> list[DiffRow]:
    """Return the added and removed rows of `unit`, or all of its rows if it is a snippet."""
    return [row for row in unit.rows if row.mark in "+-"] or [row for row in unit.rows if row.mark == " "]


def get_row_code(row: DiffRow, source: SourceFile) -> str:
    """Return the text of `row` of `source`, without comments and string literals."""
    if row.mark == "-" or not 0 < row.line <= len(source.code_lines):
        return strip_literals(source.path, row.text[:MAX_SCANNED_LINE_CHARACTERS])
    return source.code_lines[row.line - 1]


def get_unit_region(unit: ReviewUnit, source: SourceFile) -> Region:
    """Return the region of `source` that contains `unit`."""
    for row in unit.rows:
        if row.mark in " +":
            return source.outline.get_region(row.line - 1)
    return Region(unit.name, range(0))


def iter_contract_changes(units: Sequence[ReviewUnit], snippets: SnippetReader) -> Iterator[ContractChange]:
    """Yield the definitions that existed before, and that `units` change or remove. The riskiest come first.

    The order is derived from the rows, so that a file is parsed only when its turn comes.
    """
    classified_units = []
    for unit in units:
        is_new = all(row.mark == "+" for row in unit.rows)
        if is_code_path(unit.path) and not is_test_path(unit.path) and not is_new:
            kind = _classify_change(unit, snippets.get_source(unit.path))
            if kind is not None:
                classified_units.append((kind, unit))

    seen_symbols = set()
    for kind, unit in sorted(classified_units, key=itemgetter(0)):
        for name in _iter_changed_names(unit, snippets.get_source(unit.path)):
            symbol = SymbolId(unit.path, name)
            if symbol not in seen_symbols and name != "main" and re.fullmatch(r"[\w.]+", name):
                seen_symbols.add(symbol)
                yield ContractChange(kind, symbol)


def _classify_change(unit: ReviewUnit, source: SourceFile) -> ContractKind | None:
    """Return the riskiest kind of change in `unit`, or None if no caller can be affected."""
    if not unit.name:
        if any(_find_changed_variables(unit, source)):
            return ContractKind.RESULT
        return None
    changed_rows = set(list_changed_rows(unit))
    kinds = []
    is_signature = True
    for row in unit.rows:
        if row.mark == "~" or not (is_signature or row in changed_rows):
            continue
        code = get_row_code(row, source)
        if row in changed_rows and code.strip():
            if is_signature:
                return ContractKind.SIGNATURE
            kinds.append(ContractKind.RESULT if _EXIT_KEYWORD.search(code) else ContractKind.BODY)
        if row.mark != "-" and _SIGNATURE_END.search(code):
            is_signature = False
    return min(kinds, default=None)


def _iter_changed_names(unit: ReviewUnit, source: SourceFile) -> Iterator[str]:
    """Yield the function of `unit` and its name before a rename, or else the changed variables."""
    regions = source.outline.definitions.get(unit.name)
    if regions is None:
        # The change removes the definition.
        yield unit.name
    elif any(region.is_function for region in regions):
        yield unit.name
        owner_name = unit.name.rpartition(".")[0]
        removed_code = (get_row_code(row, source) for row in unit.rows if row.mark == "-")
        if heading := _FUNCTION_HEADING.search(next(removed_code, "")):
            old_name = f"{owner_name}.{heading[1]}".lstrip(".")
            if old_name not in source.outline.definitions:
                yield old_name
    else:
        for name in _find_changed_variables(unit, source):
            yield f"{unit.name}.{name}".lstrip(".")


def _find_changed_variables(unit: ReviewUnit, source: SourceFile) -> Iterator[str]:
    """Yield the existing variables whose declarations `unit`, which is outside any function, changes."""
    name = ""
    indentation = 0
    for row in unit.rows:
        code = get_row_code(row, source)
        if not code.strip():
            continue
        row_indentation = len(code) - len(code.lstrip())
        is_continuation = bool(name) and row_indentation > indentation
        if not is_continuation:
            name = ""
            indentation = row_indentation
            # Go groups declarations in an indented block.
            is_declaration_level = not indentation or unit.name or unit.path.endswith(".go")
            if is_declaration_level and row.mark != "+":
                name = find_declared_variable(unit.path, code)
        if name and row.mark != " ":
            yield name
