"""Selecting the code from outside a change that the model sees: resolved callers and called definitions."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from forereview.core.change import SkippedFile
from forereview.core.file_types import is_code_path, is_test_path
from forereview.core.unit import DiffRow, ReviewUnit
from forereview.model_review.context.callers import CallerSearch, CallSite
from forereview.model_review.context.contracts import (
    ContractChange,
    ContractKind,
    get_row_code,
    get_unit_region,
    iter_contract_changes,
    list_changed_rows,
)
from forereview.model_review.context.scopes.base import SymbolId
from forereview.model_review.context.source_file import iter_references
from forereview.model_review.context.symbols import SymbolLookup

MAX_CALLEES = 12
MAX_CALLEE_CHARACTERS = 1_000_000
MAX_CALLERS = {ContractKind.SIGNATURE: 4, ContractKind.RESULT: 3, ContractKind.BODY: 1}
MAX_CONTRACT_CHANGES = 12
MAX_EXAMINED_UNITS = 24
"""The number of units whose calls are resolved for one request."""
MAX_RESOLVED_NAMES = 60
"""The limit for one unit."""
MAX_OMITTED_SNIPPETS = 3
MIN_SNIPPET_CHARACTERS = 50
"""The budget is full once that many snippets have not fitted, or fewer than that many characters remain."""
MAX_WHOLE_CALLER_LINES = 20
LINES_BEFORE_CALL = 4
LINES_AFTER_CALL = 8

type _VisibleLines = dict[str, set[int]]
"""For each path, the indexes of the lines that the request already shows."""


class RelatedSnippet(NamedTuple):
    role: str
    """One of "caller", "definition" and "library"."""
    snippet: ReviewUnit


class RelatedCode(NamedTuple):
    snippets: list[RelatedSnippet]
    omitted: list[SkippedFile]
    """The snippets that were resolved but did not fit. The search stops after the first few."""


def select_related_code(
    units: Sequence[ReviewUnit], lookup: SymbolLookup, max_characters: int
) -> RelatedCode:
    """Return up to `max_characters` of code that relates to `units`: callers, then definitions."""
    visible_lines: _VisibleLines = {}
    for unit in units:
        _add_visible_lines(unit, visible_lines)
    definitions = _iter_all_definitions(_select_examined_units(units), lookup, visible_lines)
    candidates = chain(_iter_all_callers(units, lookup, visible_lines), definitions)

    related_code = RelatedCode([], [])
    for role, snippet in candidates:
        if len(snippet.text) <= max_characters:
            max_characters -= len(snippet.text)
            related_code.snippets.append(RelatedSnippet(role, snippet))
        else:
            related_code.omitted.append(SkippedFile(snippet.path, f"{role} {snippet.name}".strip()))
        if len(related_code.omitted) == MAX_OMITTED_SNIPPETS or max_characters < MIN_SNIPPET_CHARACTERS:
            break
        # The generators are lazy, so this also keeps them from yielding a duplicate.
        _add_visible_lines(snippet, visible_lines)
    return related_code


def find_callees(unit: ReviewUnit, lookup: SymbolLookup) -> list[ReviewUnit]:
    """Return the whole definitions that `unit` calls, starting with those on its changed lines."""
    rows = [row for row in (*list_changed_rows(unit), *unit.rows) if row.mark in " +"]
    symbols = _iter_called_symbols(unit, rows, lookup)
    definitions = (lookup.snippets.get_definition(*symbol, MAX_CALLEE_CHARACTERS) for symbol in symbols)
    return list(islice(filter(None, definitions), MAX_CALLEES))


def find_imported_paths(path: str, lookup: SymbolLookup) -> list[str]:
    """Return the project's files that `path` imports. None of them is parsed."""
    return sorted(set(lookup.get_scope(path).find_imported_paths(path)) - {path})


def _select_examined_units(units: Sequence[ReviewUnit]) -> list[ReviewUnit]:
    """Return the first `MAX_EXAMINED_UNITS` of `units`, taking one of each file in turn. Tests come last."""
    units_by_path: dict[str, list[ReviewUnit]] = {}
    for unit in units:
        if is_code_path(unit.path):
            units_by_path.setdefault(unit.path, []).append(unit)
    interleaved_units = _interleave_iterators(map(iter, units_by_path.values()))
    return sorted(interleaved_units, key=lambda unit: is_test_path(unit.path))[:MAX_EXAMINED_UNITS]


def _iter_all_callers(
    units: Sequence[ReviewUnit], lookup: SymbolLookup, visible_lines: _VisibleLines
) -> Iterator[RelatedSnippet]:
    """Yield a caller of each contract that `units` change in turn, starting with the riskiest change."""
    changes = list(islice(iter_contract_changes(units, lookup.snippets), MAX_CONTRACT_CHANGES))
    search = CallerSearch(changes, lookup)
    yield from _interleave_iterators(
        _iter_callers(change, search, lookup, visible_lines) for change in changes
    )


def _iter_callers(
    change: ContractChange, search: CallerSearch, lookup: SymbolLookup, visible_lines: _VisibleLines
) -> Iterator[RelatedSnippet]:
    """Yield one snippet for each function that calls the symbol of `change`, and at most one test."""
    seen_callers = set()
    for site in search.iter_call_sites(change):
        if change.kind == ContractKind.BODY and is_test_path(site.path):
            return
        caller = (site.path, site.region.name)
        if caller in seen_callers or site.line_index in visible_lines.get(site.path, ()):
            continue
        if snippet := _cut_caller(site, lookup, visible_lines):
            seen_callers.add(caller)
            yield RelatedSnippet("caller", snippet)
            if len(seen_callers) == MAX_CALLERS[change.kind] or is_test_path(site.path):
                return


def _cut_caller(site: CallSite, lookup: SymbolLookup, visible_lines: _VisibleLines) -> ReviewUnit | None:
    """Return the function around `site` if it is short, or else its heading and the lines near `site`."""
    region_lines = site.region.line_indexes
    start = max(site.line_index - LINES_BEFORE_CALL, region_lines.start)
    stop = min(site.line_index + LINES_AFTER_CALL + 1, region_lines.stop)
    source = lookup.snippets.get_source(site.path)
    # Do not start in the middle of a comment or docstring.
    while not source.code_lines[start].strip():
        start += 1
    indexes = set(range(start, stop))
    if site.region.is_function:
        heading_index = source.find_heading(site.region)
        indexes.add(heading_index)
        if region_lines.stop - heading_index <= MAX_WHOLE_CALLER_LINES:
            indexes.update(range(heading_index, region_lines.stop))
    indexes -= visible_lines.get(site.path, set())
    # A test may be named by its label, which can contain a secret.
    name = lookup.snippets.masker.mask_stable_text(site.region.name)
    return lookup.snippets.cut_snippet(site.path, name, sorted(indexes))


def _iter_all_definitions(
    units: Sequence[ReviewUnit], lookup: SymbolLookup, visible_lines: _VisibleLines
) -> Iterator[RelatedSnippet]:
    """Yield a definition for each of `units` in turn.

    Tests come last. If other code has changed too, they get only the helpers in their own file.
    """
    test_units = [unit for unit in units if is_test_path(unit.path)]
    other_units = [unit for unit in units if not is_test_path(unit.path)]
    yield from _interleave_iterators(
        _iter_definitions(unit, lookup, visible_lines, False) for unit in other_units
    )
    is_local_only = bool(other_units)
    yield from _interleave_iterators(
        _iter_definitions(unit, lookup, visible_lines, is_local_only) for unit in test_units
    )


def _iter_definitions(
    unit: ReviewUnit, lookup: SymbolLookup, visible_lines: _VisibleLines, is_local_only: bool
) -> Iterator[RelatedSnippet]:
    """Yield the definitions that the changed lines of `unit` call, unless a part of one is visible."""
    rows = sorted(list_changed_rows(unit), key=lambda row: row.mark == "-")
    for path, name in _iter_called_symbols(unit, rows, lookup):
        if is_local_only and path != unit.path:
            continue
        line_indexes = lookup.snippets.get_source(path).find_definition_lines(name)
        is_visible = not visible_lines.get(path, set()).isdisjoint(line_indexes)
        if not is_visible and (snippet := lookup.snippets.get_definition(path, name)):
            yield RelatedSnippet("definition", snippet)


def _iter_called_symbols(unit: ReviewUnit, rows: list[DiffRow], lookup: SymbolLookup) -> Iterator[SymbolId]:
    """Yield each definition that `rows` of `unit` call, once."""
    if not is_code_path(unit.path):
        return
    source = lookup.snippets.get_source(unit.path)
    region = get_unit_region(unit, source)
    references = chain.from_iterable(iter_references(get_row_code(row, source)) for row in rows)
    called_names = dict.fromkeys(name for name, is_call in references if is_call)
    seen_symbols = {SymbolId(unit.path, unit.name)}
    for name in islice(called_names, MAX_RESOLVED_NAMES):
        symbol = lookup.resolve_reference(unit.path, region, name)
        if symbol and symbol not in seen_symbols:
            seen_symbols.add(symbol)
            yield symbol


def _add_visible_lines(unit: ReviewUnit, visible_lines: _VisibleLines) -> None:
    visible_lines.setdefault(unit.path, set()).update(row.line - 1 for row in unit.rows if row.mark in " +")


def _interleave_iterators[T](iterators: Iterable[Iterator[T]]) -> Iterator[T]:
    """Yield one item of each of `iterators` in turn, until all are exhausted."""
    queue = deque(iterators)
    while queue:
        iterator = queue.popleft()
        for item in islice(iterator, 1):
            yield item
            queue.append(iterator)
