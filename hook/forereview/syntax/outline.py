"""Partition the lines of a file into regions, each named after the definition that contains it."""

from collections.abc import Iterator, Sequence

from forereview.core.change import MAX_DIFFED_BYTES
from forereview.core.lines import MAX_EAGER_LINES, get_line_sequence
from forereview.core.source import Region, SourceOutline
from forereview.syntax.languages.base import Language
from forereview.syntax.notebook import CELL_REGION_NAME, find_cell_spans, is_notebook
from forereview.syntax.parser import find_nodes_by_kind, parse_tree
from forereview.syntax.registry import get_language

MAX_NAME_LENGTH = 200

type DefinitionSpan = tuple[str, int, int, bool]
"""A definition in JSON-serializable form: its name, start index, stop index, and whether it is a function."""

_cached_spans: dict[tuple[str, str], list[DefinitionSpan]] = {}


def parse_source(path: str, text: str) -> SourceOutline:
    """Return the outline of `text`, in the language of `path`."""
    lines = get_line_sequence(text)
    # An anchor hashes every line of its region, so a very long file gets no regions.
    if len(lines) > MAX_EAGER_LINES:
        return SourceOutline(lines, [])
    if is_notebook(path):
        definitions = [Region(CELL_REGION_NAME, span, is_function=True) for span in find_cell_spans(text)]
    elif (spans := _cached_spans.get((path, text))) is not None:
        definitions = [
            Region(name, range(start, stop), is_function) for name, start, stop, is_function in spans
        ]
    else:
        definitions = _find_definitions(path, text, lines)
    regions = _partition_lines(definitions, len(lines))
    return SourceOutline(lines, [region for region in regions if region.line_indexes])


def find_definition_spans(path: str, text: str) -> list[DefinitionSpan]:
    definitions = _find_definitions(path, text, get_line_sequence(text))
    return [(name, lines.start, lines.stop, is_function) for name, lines, is_function in definitions]


def cache_definition_spans(spans: dict[tuple[str, str], list[DefinitionSpan]]) -> None:
    """Let `parse_source` reuse `spans`, which are keyed by path and text. They replace the previous ones."""
    global _cached_spans
    _cached_spans = spans


def _find_definitions(path: str, text: str, lines: Sequence[str]) -> list[Region]:
    language = get_language(path)
    if language is None or len(text) > MAX_DIFFED_BYTES:
        return []
    return list(_iter_definitions(language, text, lines))


def _iter_definitions(language: Language, text: str, lines: Sequence[str]) -> Iterator[Region]:
    """Yield the definitions in document order, except those that are nested in a function."""
    min_start = 0  # The lines before this index belong to earlier definitions.
    container_stops: set[int] = set()
    for node in find_nodes_by_kind(parse_tree(language.grammar, text), *language.definition_kinds):
        if node.range().start.line < min_start:
            continue
        definition = language.read_definition(node)
        if not definition:
            continue
        span = definition.node.range()
        start = max(span.start.line, min_start)
        stop = span.end.line
        if span.end.column:
            stop += 1
        stop = min(stop, len(lines))
        # Include the comments and annotations above, unless they are the last lines of a container.
        while start > min_start and start not in container_stops:
            if not lines[start - 1].lstrip().startswith(language.preamble_prefixes):
                break
            start -= 1
        if definition.is_function:
            min_start = stop
        else:
            min_start = span.start.line + 1
            container_stops.add(stop)
        yield Region(" ".join(definition.name.split()), range(start, stop), definition.is_function)


def _partition_lines(definitions: Sequence[Region], line_count: int) -> Iterator[Region]:
    """Yield regions that assign each line to its innermost definition, under the definition's dotted name."""
    open_regions = [Region("", range(line_count))]
    next_index = 0
    end_sentinel = Region("", range(line_count, line_count))
    for definition in [*definitions, end_sentinel]:
        start = definition.line_indexes.start
        while len(open_regions) > 1 and open_regions[-1].line_indexes.stop <= start:
            closed_region = open_regions.pop()
            yield closed_region._replace(line_indexes=range(next_index, closed_region.line_indexes.stop))
            next_index = max(next_index, closed_region.line_indexes.stop)
        parent = open_regions[-1]
        yield parent._replace(line_indexes=range(next_index, start))
        next_index = max(next_index, start)
        dotted_name = f"{parent.name}.{definition.name}".removeprefix(".")
        open_regions.append(definition._replace(name=dotted_name[-MAX_NAME_LENGTH:]))
