"""Completing the findings of checks and reviewers with an ID, an anchor and an excerpt."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from forereview.core.anchor import build_anchor
from forereview.core.change import ChangedFile
from forereview.core.context_fingerprints import compute_context
from forereview.core.finding import Anchor, DiffPosition, Finding
from forereview.core.source import SourceOutline
from forereview.core.text import compute_digest
from forereview.engine.excerpts import build_excerpt
from forereview.secret_scan.placeholders import remove_placeholder_tags
from forereview.workspace import Workspace

ID_LENGTH = 8


class _LineRange(NamedTuple):
    """What all findings on the same lines share. One minified line can have thousands of findings."""

    source: SourceOutline
    anchor: Anchor
    lines: Sequence[str]
    masked_lines: Sequence[str]
    contains_secret: bool
    digest: str
    last_line_width: int


def anchor_findings(findings: Sequence[Finding], workspace: Workspace) -> list[Finding]:
    """Return `findings` with their IDs, anchors and excerpts, and with the text of checks masked."""

    @cache
    def mask_file(path: str) -> Sequence[str]:
        return workspace.masker.mask_lines(workspace.read_text(path), path)

    @cache
    def get_line_range(path: str, line: int, end_line: int) -> _LineRange:
        source = workspace.get_source(path)
        assert source
        return _build_line_range(source, mask_file(path), line, end_line)

    workspace.preload_files(finding.path for finding in findings)
    mask = cache(workspace.masker.mask_credentials)
    counts_by_identity: Counter[str] = Counter()
    anchored_findings = []
    for finding in findings:
        line_range = get_line_range(finding.path, finding.line, finding.end_line)
        anchor = line_range.anchor
        if finding.is_from_model:
            context = compute_context(finding.path, line_range.source, finding.line, finding.end_line)
            anchor = anchor._replace(context=context)
        else:
            finding = _mask_check_finding(finding, mask, line_range.contains_secret)
        identity = _compute_identity(finding, anchor)
        counts_by_identity[identity] += 1
        finding = finding._replace(
            id=compute_digest(identity, counts_by_identity[identity])[:ID_LENGTH],
            anchor=anchor,
            diff_position=_get_diff_position(finding, workspace.files.get(finding.path)),
            last_line_width=line_range.last_line_width,
            lines_digest=line_range.digest,
            excerpt=build_excerpt(finding, line_range.lines, line_range.masked_lines),
        )
        anchored_findings.append(finding)
    return anchored_findings


def _build_line_range(
    source: SourceOutline, masked_file_lines: Sequence[str], line: int, end_line: int
) -> _LineRange:
    lines = source.lines[line - 1 : end_line]
    masked_lines = list(map(remove_placeholder_tags, masked_file_lines[line - 1 : end_line]))
    last_line_width = 0
    if lines:
        last_line_width = len(lines[-1].rstrip("\r\n").encode("utf-16-le", "replace")) // 2
    return _LineRange(
        source=source,
        anchor=build_anchor(source, line, end_line),
        lines=lines,
        masked_lines=masked_lines,
        contains_secret=lines != masked_lines,
        digest=compute_digest(lines),
        last_line_width=last_line_width,
    )


def _compute_identity(finding: Finding, anchor: Anchor) -> str:
    """Return the hash from which the ID of `finding` is derived. Records store that ID."""
    rule = finding.rule
    # Another run of the model may attribute the same problem to a different reviewer.
    if finding.is_from_model:
        rule = ""
    return compute_digest(
        rule,
        finding.path,
        anchor.definition,
        anchor.line_hashes,
        anchor.occurrence,
        *finding.removed_line_hashes,
    )


def _get_diff_position(finding: Finding, file: ChangedFile | None) -> DiffPosition | None:
    if file is None:
        return None
    if file.is_line_added(finding.line):
        are_all_lines_added = all(map(file.is_line_added, range(finding.line, finding.end_line + 1)))
        return DiffPosition(file.old_path, 0, are_all_lines_added)
    if old_line := file.get_old_line_number(finding.line):
        return DiffPosition(file.old_path, old_line, are_all_lines_added=False)
    return None


def _mask_check_finding(finding: Finding, mask: Callable[[str], str], lines_contain_secret: bool) -> Finding:
    """Mask the code that a check quotes. The model's text is masked when its reply is parsed."""
    replacement = finding.replacement
    if replacement and lines_contain_secret:
        replacement = None
    return finding._replace(
        title=mask(finding.title),
        explanation=mask(finding.explanation),
        replacement=replacement,
        related=tuple(location._replace(note=mask(location.note)) for location in finding.related),
    )
