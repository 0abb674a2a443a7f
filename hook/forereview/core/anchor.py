"""Anchors: identifying lines of code by their hashes, and locating them again after the file has changed.

A position is an index into the non-blank lines of one definition. A copy is any line of that definition
that equals the first anchored line. The state file stores anchors, so their computation must not change.
"""

from bisect import bisect_left
from itertools import chain, pairwise
from typing import NamedTuple

from forereview.core.finding import Anchor
from forereview.core.source import DefinitionBody, SourceOutline
from forereview.core.text import compute_digest

NEIGHBOUR_COUNT = 3
NEIGHBOUR_HASH_LENGTH = 4
SIDE_HASH_LENGTH = 6
MAX_INSERTED_LINES = 10
MAX_DUPLICATES_PER_DIRECTION = 8


class _Neighbours(NamedTuple):
    """Short hashes of the lines around a span, the nearest first."""

    above: tuple[str, ...]
    below: tuple[str, ...]


def build_anchor(source: SourceOutline, line: int, end_line: int) -> Anchor:
    """Return the anchor of `line` to `end_line`, from 1. Leading lines of only punctuation are omitted."""
    first_index = source.find_first_code_index(line, end_line)
    definition = source.get_region(first_index).name
    body = source.get_body(definition)
    start = bisect_left(body.line_indexes, first_index)
    stop = bisect_left(body.line_indexes, end_line)
    if start >= stop:
        return Anchor(definition)

    copy_positions = body.positions_by_hash[body.hashes[start]]
    occurrence = bisect_left(copy_positions, start)
    first_occurrence = max(occurrence - MAX_DUPLICATES_PER_DIRECTION, 0)
    duplicate_neighbours: set[str] = set()
    for position in copy_positions[first_occurrence : occurrence + MAX_DUPLICATES_PER_DIRECTION + 1]:
        if position != start:
            duplicate_neighbours |= _hash_sides(_get_neighbours(body, position, position + stop - 1 - start))
    neighbours = _get_neighbours(body, start, stop - 1)
    return Anchor(
        definition=definition,
        line_hashes=tuple(body.hashes[start:stop]),
        above=neighbours.above,
        below=neighbours.below,
        occurrence=occurrence,
        copy_count=len(copy_positions),
        duplicate_neighbours=tuple(sorted(duplicate_neighbours)),
    )


def locate_anchor(anchor: Anchor, source: SourceOutline) -> list[int]:
    """Return the line numbers, from 1, of `anchor` in `source`. Empty if a line was edited or removed."""
    if not anchor.line_hashes:
        return []
    body = source.get_body(anchor.definition)
    copy_positions = body.positions_by_hash.get(anchor.line_hashes[0], [])
    expected_neighbours = _Neighbours(anchor.above, anchor.below)

    best_positions: list[int] = []
    best_similarity = -1
    # Trying the recorded occurrence first breaks ties, and nearly always ends the search at once.
    recorded_occurrence = copy_positions[anchor.occurrence : anchor.occurrence + 1]
    for start in chain(recorded_occurrence, copy_positions):
        positions = _match_lines(body, start, anchor)
        if not positions:
            continue
        neighbours = _get_neighbours(body, start, positions[-1])
        similarity = _count_equal_neighbours(neighbours, expected_neighbours)
        if similarity > best_similarity or neighbours == expected_neighbours:
            best_positions = positions
            best_similarity = similarity
        if neighbours == expected_neighbours:
            break
    if not best_positions:
        return []

    # If a copy was removed or edited, the match must resemble the anchored copy. Otherwise a decision
    # about the anchored copy would transfer to a duplicate.
    is_copy_missing = len(copy_positions) < anchor.copy_count
    if anchor.copy_count > 1 and not any(_match_lines(body, start, anchor) for start in recorded_occurrence):
        is_copy_missing = True
    if is_copy_missing and best_similarity * 2 <= len(anchor.above) + len(anchor.below):
        return []
    if _may_be_duplicate(body, best_positions, anchor, is_copy_missing):
        return []
    return [body.line_indexes[position] + 1 for position in best_positions]


def _may_be_duplicate(
    body: DefinitionBody, positions: list[int], anchor: Anchor, is_copy_missing: bool
) -> bool:
    """Return whether the lines at `positions` could be a different copy from the anchored one.

    Removing the anchored lines, alone or in a block, leaves the far neighbours of a duplicate unchanged.
    """
    sides = _hash_sides(_get_neighbours(body, positions[0], positions[-1]))
    anchored_sides = _hash_sides(_Neighbours(anchor.above, anchor.below))
    if not anchor.duplicate_neighbours:
        return is_copy_missing and sides != anchored_sides
    if not is_copy_missing:
        sides -= anchored_sides
    return not sides.isdisjoint(anchor.duplicate_neighbours)


def _hash_sides(neighbours: _Neighbours) -> set[str]:
    return {
        compute_digest("above", neighbours.above)[:SIDE_HASH_LENGTH],
        compute_digest("below", neighbours.below)[:SIDE_HASH_LENGTH],
    }


def _match_lines(body: DefinitionBody, start: int, anchor: Anchor) -> list[int]:
    """Return the positions of the lines of `anchor` from `start` on, skipping inserted lines."""
    positions = [start]
    limit = start + len(anchor.line_hashes) + MAX_INSERTED_LINES
    for line_hash in anchor.line_hashes[1:]:
        try:
            positions.append(body.hashes.index(line_hash, positions[-1] + 1, limit))
        except ValueError:
            return []
    if _extends_into_following_code(body, positions, anchor):
        return []
    return positions


def _extends_into_following_code(body: DefinitionBody, positions: list[int], anchor: Anchor) -> bool:
    """Return whether an anchored line was removed, and `positions` includes a duplicate below it."""
    for position, next_position in pairwise(positions):
        if next_position == position + 1:
            continue
        if _get_neighbours(body, positions[0], positions[-1]).below == anchor.below:
            return False
        later_hashes = body.hashes[position + 1 : positions[-1] + 1]
        return any(line_hash.startswith(anchor.below[:1]) for line_hash in later_hashes)
    return False


def _get_neighbours(body: DefinitionBody, first_position: int, last_position: int) -> _Neighbours:
    hashes_above = body.hashes[max(first_position - NEIGHBOUR_COUNT, 0) : first_position]
    hashes_below = body.hashes[last_position + 1 : last_position + 1 + NEIGHBOUR_COUNT]
    return _Neighbours(
        tuple(line_hash[:NEIGHBOUR_HASH_LENGTH] for line_hash in reversed(hashes_above)),
        tuple(line_hash[:NEIGHBOUR_HASH_LENGTH] for line_hash in hashes_below),
    )


def _count_equal_neighbours(actual: _Neighbours, expected: _Neighbours) -> int:
    pairs = chain(
        zip(actual.above, expected.above, strict=False), zip(actual.below, expected.below, strict=False)
    )
    return sum(actual_hash == expected_hash for actual_hash, expected_hash in pairs)
