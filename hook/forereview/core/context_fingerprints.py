"""Fingerprints of the code that could be the reason for a decision about a finding.

Records store them, so a change to how they are computed reopens existing decisions.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from forereview.core.source import SourceOutline
from forereview.core.statements import Statement, split_statements
from forereview.core.text import compute_digest, get_indentation, has_alphanumeric

MAX_FINGERPRINTS = 256
FINGERPRINT_LENGTH = 4
TOP_LEVEL_LINES_ABOVE = 10

_CONDITION_KEYWORDS = frozenset("if elif elsif else unless guard assert while until".split())
_HANDLER_KEYWORDS = frozenset("except catch rescue finally ensure defer".split())
_CONTROL_KEYWORDS = _CONDITION_KEYWORDS.union(
    _HANDLER_KEYWORDS, "for try with switch match case when return throw raise break continue".split()
)
_KEYWORDS = _CONTROL_KEYWORDS.union("and or not in is as await yield self this const let var".split())
_LOGGING_CALL = re.compile(
    r"(?:(?:self|this) \. )?_?(?:print(?:ln|f)? [(!]|(?:log|logger|logging|console) \. (?!fatal|panic))",
    re.IGNORECASE,
)


class _IndexedStatement(NamedTuple):
    statement: Statement
    keyword: str
    identifiers: frozenset[str]
    fingerprints: list[str]


def compute_context(path: str, source: SourceOutline, line: int, end_line: int) -> tuple[str, ...]:
    """Return the fingerprints of the statements that the lines `line` to `end_line`, from 1, may rely on.

    Those are the statements above them, exception handlers, and those with a shared identifier.
    """
    first_index = source.find_first_code_index(line, end_line)
    region = source.get_region(first_index)
    statements = _index_statements(path, source, region.name)
    identifiers: set[str] = set()
    for indexed in statements:
        line_indexes = indexed.statement.line_indexes
        if line_indexes.start < end_line and line_indexes.stop > first_index:
            identifiers |= indexed.identifiers
    start_index = region.line_indexes.start
    if not region.is_function:
        start_index = max(start_index, first_index - TOP_LEVEL_LINES_ABOVE)

    selected: list[tuple[int, str]] = []
    positions = _compute_position_fingerprints(statements, source, first_index)
    for indexed, position_fingerprints in zip(statements, positions, strict=True):
        index = indexed.statement.line_indexes.start
        is_related = not identifiers.isdisjoint(indexed.identifiers)
        is_handler = region.is_function and indexed.keyword in _HANDLER_KEYWORDS
        if not (is_related or is_handler or start_index <= index < end_line):
            continue
        fingerprints = indexed.fingerprints
        if is_related or indexed.keyword:
            fingerprints = fingerprints + position_fingerprints
        # Under the limit, control flow and related statements go first, then the nearest.
        rank = abs(index - first_index)
        if not (is_related or indexed.keyword):
            rank += len(source.lines)
        selected += [(rank, fingerprint) for fingerprint in fingerprints]
    return tuple(sorted(fingerprint for _, fingerprint in sorted(selected)[:MAX_FINGERPRINTS]))


def is_context_intact(
    context: tuple[str, ...], path: str, source: SourceOutline, line: int, end_line: int
) -> bool:
    """Return whether the definition around `line` still has every statement of `context`."""
    first_index = source.find_first_code_index(line, end_line)
    statements = _index_statements(path, source, source.get_region(first_index).name)
    present: Counter[str] = Counter()
    positions = _compute_position_fingerprints(statements, source, first_index)
    for indexed, position_fingerprints in zip(statements, positions, strict=True):
        present.update(indexed.fingerprints + position_fingerprints)
    return Counter(context) <= present


@lru_cache(maxsize=4)
def _index_statements(path: str, source: SourceOutline, definition: str) -> list[_IndexedStatement]:
    indexed_statements = []
    for region in source.definitions.get(definition, ()):
        for statement in split_statements(path, source.lines, region.line_indexes):
            text = " ".join(statement.tokens)
            if not has_alphanumeric(text) or _LOGGING_CALL.match(text):
                continue
            keyword = statement.tokens[0] if statement.tokens[0] in _CONTROL_KEYWORDS else ""
            identifiers = frozenset(re.findall(r"\b[^\W\d]\w*", text)) - _KEYWORDS
            fingerprints = [_hash_values(fragment) for fragment in _split_fragments(statement.tokens)]
            indexed_statements.append(_IndexedStatement(statement, keyword, identifiers, fingerprints))
    return indexed_statements


def _split_fragments(tokens: list[str]) -> list[list[str]]:
    """Split a statement at its arguments and list items, so that an added item changes no fragment.

    A condition is not split. Parentheses that only group are dropped, since formatters add and remove them.
    """
    if tokens[0] in _CONDITION_KEYWORDS:
        return [[token for token in tokens if token not in ("(", ")", ",")]]
    fragments: list[list[str]] = [[]]
    previous = ""
    for token in tokens:
        is_call = token == "(" and previous.isidentifier() and previous not in _KEYWORDS
        if is_call or token in (",", "[", "]"):
            fragments.append([])
        elif token not in ("(", ")"):
            fragments[-1].append(token)
        previous = token
    head, *items = filter(None, fragments)
    return [head, *(head + item for item in items)]


def _compute_position_fingerprints(
    statements: list[_IndexedStatement], source: SourceOutline, first_index: int
) -> list[list[str]]:
    """Return, for each statement, fingerprints of whether it precedes and encloses `first_index`."""
    positions = []
    min_indentation = None
    for indexed in reversed(statements):
        line_indexes = indexed.statement.line_indexes
        fingerprints = []
        if line_indexes.start <= first_index:
            indentation = len(get_indentation(source.lines[line_indexes.start]).expandtabs())
            if line_indexes.stop <= first_index:
                fingerprints.append(_hash_values(["precedes", indexed.fingerprints[0]]))
            if min_indentation is None or indentation < min_indentation:
                if min_indentation is not None and indexed.keyword:
                    fingerprints.append(_hash_values(["encloses", indexed.fingerprints[0]]))
                min_indentation = indentation
        positions.append(fingerprints)
    return positions[::-1]


def _hash_values(values: list[str]) -> str:
    return compute_digest(values)[:FINGERPRINT_LENGTH]
