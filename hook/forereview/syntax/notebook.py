"""The cell sources of a Jupyter notebook. Outputs and metadata are generated, so they are ignored."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

CELL_REGION_NAME = "cell"

# The notebook is tokenized here because `json` reports no positions, and fails on conflict markers.
_JSON_TOKEN = r'(?P<string>"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?)(?P<colon>[ \t]*+:)?|[][{}\n]'
_SOURCE_KEYS = ('"source"', '"input"')
_IGNORED_KEYS = frozenset(('"outputs"', '"metadata"', '"attachments"'))


class CellLine(NamedTuple):
    text: str
    line: int
    """The 1-based line of the notebook file on which it starts. Several cell lines may share one."""


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


@lru_cache(maxsize=2)
def read_cells(text: str) -> list[list[CellLine]]:
    """Return the source lines of each cell in `text`. A source is a JSON string or an array of strings."""
    cells: list[list[CellLine]] = []
    container_keys: list[str] = []  # The key of each open array or object, or "" for one without a key.
    fragments: list[CellLine] = []  # The strings of the source array that is open.
    key = ""  # The key whose value is the next token.
    line = 1
    ignored_depth = 0
    for match in re.finditer(_JSON_TOKEN, text):
        token = match[0]
        if token == "\n":
            line += 1
            continue
        if match["colon"]:
            key = match["string"]
            continue
        if token in "[{":
            container_keys.append(key)
            if key in _IGNORED_KEYS:
                ignored_depth += 1
        elif token in "]}":
            closed_key = container_keys.pop() if container_keys else ""
            if closed_key in _IGNORED_KEYS:
                ignored_depth -= 1
            elif closed_key in _SOURCE_KEYS and not ignored_depth:
                cells.append(_join_fragments(fragments))
                fragments = []
        elif not ignored_depth:
            if key in _SOURCE_KEYS:
                cells.append(_join_fragments([CellLine(_decode_string(token), line)]))
            elif container_keys and container_keys[-1] in _SOURCE_KEYS:
                fragments.append(CellLine(_decode_string(token), line))
        key = ""
    return cells


def find_cell_spans(text: str) -> Iterator[range]:
    """Yield the 0-based line range of each cell source, except one that shares its first line."""
    previous_last_line = 1
    for cell in read_cells(text):
        if cell and cell[0].line > previous_last_line:
            previous_last_line = cell[-1].line
            yield range(cell[0].line - 1, cell[-1].line)


def _decode_string(token: str) -> str:
    try:
        return str(json.loads(token, strict=False))
    except ValueError:
        return token


def _join_fragments(fragments: list[CellLine]) -> list[CellLine]:
    """Concatenate `fragments` and split them into lines. A fragment may be several lines, or part of one."""
    lines = [CellLine("", 0)]
    for fragment in fragments:
        first_text, *other_texts = fragment.text.split("\n")
        if lines[-1].text:
            lines[-1] = CellLine(lines[-1].text + first_text, lines[-1].line)
        else:
            lines[-1] = CellLine(first_text, fragment.line)
        lines += [CellLine(text, fragment.line) for text in other_texts]
    if not lines[-1].text:
        lines.pop()
    return [line._replace(text=line.text.removesuffix("\r")) for line in lines]
