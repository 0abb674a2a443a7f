"""Locating a finding in text that has changed since the review."""

from forereview.core.anchor import locate_anchor
from forereview.core.context_fingerprints import compute_context
from forereview.core.finding import Finding
from forereview.core.source import SourceOutline
from forereview.core.text import compute_digest, has_alphanumeric


def relocate_finding(finding: Finding, source: SourceOutline) -> Finding | None:
    """Return `finding` at its current lines in `source`, or None if its code was edited or removed.

    It keeps its columns and its replacement only if those lines are exactly as reviewed.
    """
    relocated = _update_lines(finding, source)
    if relocated is None or not relocated.is_from_model:
        return relocated
    # A decision in the editor is about the code that the editor shows.
    context = compute_context(relocated.path, source, relocated.line, relocated.end_line)
    return relocated._replace(anchor=relocated.anchor._replace(context=context))


def _update_lines(finding: Finding, source: SourceOutline) -> Finding | None:
    if not finding.anchor.line_hashes:
        return _match_reviewed_lines(finding, source, finding.line - 1)
    line_numbers = locate_anchor(finding.anchor, source)
    if not line_numbers:
        return None
    if exact_match := _match_reviewed_lines(finding, source, line_numbers[0] - 1):
        return exact_match
    return finding._replace(
        line=line_numbers[0], end_line=line_numbers[-1], column=1, end_column=0, replacement=None
    )


def _match_reviewed_lines(finding: Finding, source: SourceOutline, anchor_index: int) -> Finding | None:
    """Return `finding` moved to lines that equal the reviewed ones, and start at or above `anchor_index`.

    An anchor omits leading lines of only punctuation, so the search goes up across such lines.
    """
    line_count = finding.end_line - finding.line + 1
    for start in range(anchor_index, max(anchor_index - line_count, -1), -1):
        if compute_digest(source.lines[start : start + line_count]) == finding.lines_digest:
            return finding._replace(line=start + 1, end_line=start + line_count)
        if not 0 < start <= len(source.lines) or has_alphanumeric(source.lines[start - 1]):
            break
    return None
