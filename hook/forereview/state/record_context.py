"""Detects changes to the code that a decision may have relied on."""

from collections import Counter
from collections.abc import Sequence

from forereview.core.anchor import NEIGHBOUR_HASH_LENGTH, build_anchor, locate_anchor
from forereview.core.context_fingerprints import compute_context, is_context_intact
from forereview.core.source import SourceOutline, hash_line
from forereview.state.records import StateRecord

REFORMATTED_LINE_COUNT = 12
"""How many lines on each side of a finding are searched for its reformatted neighbours."""


def has_context_changed(
    record: StateRecord,
    path: str,
    source: SourceOutline,
    lines: Sequence[int],
    base_source: SourceOutline | None,
) -> bool:
    """Return whether the context of `record`, which is on `lines` of `source`, has lost a statement.

    `base_source` is the file before the change, if the record is older than the change. It is used only for a
    record without `context`.
    """
    if record.anchor.context:
        return not is_context_intact(record.anchor.context, path, source, lines[0], lines[-1])
    if base_source and (base_lines := locate_anchor(record.anchor, base_source)):
        context = compute_context(path, base_source, base_lines[0], base_lines[-1])
        if not is_context_intact(context, path, source, lines[0], lines[-1]):
            return True
        base_anchor = build_anchor(base_source, base_lines[0], base_lines[-1])
        if (base_anchor.above, base_anchor.below) == (record.anchor.above, record.anchor.below):
            return False
    return _is_neighbour_missing(record, source, lines)


def _is_neighbour_missing(record: StateRecord, source: SourceOutline, lines: Sequence[int]) -> bool:
    body = source.get_body(record.anchor.definition)
    current_hashes = Counter(line_hash[:NEIGHBOUR_HASH_LENGTH] for line_hash in body.hashes)
    missing_hashes = Counter(record.anchor.above + record.anchor.below) - current_hashes
    above = [source.lines[index] for index in body.line_indexes if index < lines[0] - 1]
    below = [source.lines[index] for index in body.line_indexes if index >= lines[-1]]
    variants = _hash_format_variants(above[-REFORMATTED_LINE_COUNT:])
    variants |= _hash_format_variants(below[:REFORMATTED_LINE_COUNT])
    return not variants.issuperset(missing_hashes)


def _hash_format_variants(lines: list[str]) -> set[str]:
    """Return the hashes that `lines` may have had before a formatter wrapped them or changed their quotes."""
    variants = set()
    for start in range(len(lines)):
        for stop in range(start + 1, len(lines) + 1):
            text = "".join(line.strip() for line in lines[start:stop])
            text = text.replace(",)", ")").replace(",]", "]").replace(",}", "}")
            variants |= {text.replace("'", '"'), text.replace('"', "'"), text.removesuffix(";")}
    return {hash_line(variant)[:NEIGHBOUR_HASH_LENGTH] for variant in variants}
