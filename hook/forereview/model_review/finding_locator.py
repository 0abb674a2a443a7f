"""Locating a reply's findings in the diff: which unit each is about, whose it is, and what it cites."""

from collections.abc import Sequence
from typing import NamedTuple

from forereview.core.source import hash_line
from forereview.core.unit import ReviewUnit
from forereview.model_review.anchoring import QuoteMatch, compute_quote_fingerprint, find_quote_matches
from forereview.model_review.diff_view import DiffView, FileView
from forereview.model_review.replacement import build_replacement_lines
from forereview.model_review.reviewer_names import BUILT_IN_REVIEWERS
from forereview.model_review.schemas import RawFinding
from forereview.model_review.stored_results import Citation, UnitFinding
from forereview.model_review.tasks import ReviewProfile, ReviewTask
from forereview.secret_scan.masker import Masker
from forereview.secret_scan.placeholders import has_placeholder

MIN_CITATION_LENGTH = 8
_DEFECT_CATEGORIES = ("correctness", "security", "breaking")
_REVIEWER_BY_CATEGORY = {
    **dict.fromkeys(("style", "design", "docs", "tests", "maintainability"), "quality"),
    "license": "licence",
    "secret": "secrets",
    "performance": "correctness",
    "breaking": "correctness",
}


class _Location(NamedTuple):
    task: ReviewTask
    match: QuoteMatch
    """Its rows are those of the task's unit. An `end` of 0 means that the offsets are unknown."""


class LocatedFindings(NamedTuple):
    findings_by_task: dict[ReviewTask, list[UnitFinding]]
    unanchored: list[RawFinding]
    """Those whose quote is not in the request."""
    outside_diff: list[RawFinding]
    """Those that quote only unchanged code."""
    masker: Masker
    """Also masks the secrets that the findings report."""


def locate_findings(
    raw_findings: Sequence[RawFinding], view: DiffView, snippets: Sequence[ReviewUnit], masker: Masker
) -> LocatedFindings:
    """Locate `raw_findings` in `view`. They may cite `snippets`, the other code that the model saw."""
    located_findings = []
    secret_quotes = []
    for raw_finding in raw_findings:
        location = _find_location(raw_finding, view, masker)
        task = location.task if location else view.files[0].tasks[0]
        reviewer = _select_reviewer(raw_finding, task.profile)
        if reviewer == "secrets" and has_placeholder(raw_finding.quote):
            continue
        if reviewer == "secrets" and location:
            secret_quotes.append(raw_finding.quote)
        located_findings.append((raw_finding._replace(reviewer=reviewer), location))

    result = LocatedFindings({}, [], [], masker.with_reported_secrets(secret_quotes))
    citable_code = [*snippets, *(file_view.diff for file_view in view.files)]
    for raw_finding, location in located_findings:
        if location is None:
            is_in_snippet = any(find_quote_matches(snippet.rows, raw_finding.quote) for snippet in snippets)
            (result.outside_diff if is_in_snippet else result.unanchored).append(raw_finding)
        elif raw_finding.reviewer not in location.task.profile.reviewer_names:
            continue
        elif not location.match.is_changed:
            result.outside_diff.append(raw_finding)
        else:
            citation = _find_citation(raw_finding.cited_line, location.task.profile, citable_code)
            finding = _build_unit_finding(raw_finding, location, citation, result.masker)
            result.findings_by_task.setdefault(location.task, []).append(finding)
    return result


def find_named_tasks(raw_finding: RawFinding, view: DiffView) -> list[ReviewTask]:
    """Return the tasks that `raw_finding` may be about, by its own `path` and `unit_number`."""
    tasks = [task for file_view in _select_files(raw_finding, view) for task in file_view.tasks]
    return [task for task in tasks if view.unit_numbers[task] == raw_finding.unit_number] or tasks


def _select_files(raw_finding: RawFinding, view: DiffView) -> list[FileView]:
    return [file for file in view.files if file.tasks[0].unit.path == raw_finding.path] or view.files


def _find_location(raw_finding: RawFinding, view: DiffView, masker: Masker) -> _Location | None:
    """Return the best occurrence of the quote: in changed code, in the named unit, and as whole lines."""
    locations = []
    for file_view in _select_files(raw_finding, view):
        matches = find_quote_matches(file_view.rows, raw_finding.quote)
        if not matches and has_placeholder(raw_finding.quote):
            # The request was sent with reported secrets masked, which moves the columns.
            rows = [row._replace(text=masker.mask_reported_secrets(row.text)) for row in file_view.rows]
            matches = [
                match._replace(start=0, end=0) for match in find_quote_matches(rows, raw_finding.quote)
            ]
        locations += [_clip_to_unit(match, file_view) for match in matches]

    def get_rank(location: _Location) -> tuple[bool, ...]:
        is_named_unit = view.unit_numbers[location.task] == raw_finding.unit_number
        return location.match.is_changed, is_named_unit, location.match.is_whole_lines

    return max(locations, key=get_rank, default=None)


def _clip_to_unit(match: QuoteMatch, file_view: FileView) -> _Location:
    """Reduce `match`, which may run on into other code, to the unit of its first changed row."""
    indexes = [index for index in match.rows if index in file_view.origins]
    if not indexes:
        return _Location(file_view.tasks[0], match._replace(is_changed=False))
    changed_indexes = [index for index in indexes if file_view.rows[index].is_change]
    task = file_view.origins[(changed_indexes or indexes)[0]].task
    origins = [file_view.origins[index] for index in indexes]
    rows = tuple(origin.row_index for origin in origins if origin.task is task)
    if len(rows) < len(match.rows):
        match = match._replace(start=0, end=0)
    return _Location(task, match._replace(rows=rows))


def _find_citation(cited_line: str, profile: ReviewProfile, code: Sequence[ReviewUnit]) -> Citation | None:
    if len(cited_line) < MIN_CITATION_LENGTH:
        return None
    rules = list(profile.guidance)
    for reviewer in profile.reviewers.values():
        rules += reviewer.documents
    for source in (*rules, *code):
        if matches := find_quote_matches(source.rows, cited_line):
            first_row = source.rows[matches[0].rows[0]]
            return Citation(source.path, first_row.line, hash_line(first_row.text), is_rule=source in rules)
    return None


def _build_unit_finding(
    raw_finding: RawFinding, location: _Location, citation: Citation | None, masker: Masker
) -> UnitFinding:
    unit = location.task.unit
    match = location.match
    replacement = None
    if raw_finding.replacement.strip() and match.end:
        masked_replacement = masker.mask_credentials(raw_finding.replacement, unit.path)
        replacement = build_replacement_lines(unit, match, raw_finding.quote, masked_replacement)
    # The rest of the line may contain a secret that this reply reports.
    if replacement and masker.mask_reported_secrets(replacement) != replacement:
        replacement = None
    return UnitFinding(
        reviewer=raw_finding.reviewer,
        category=masker.mask_credentials(raw_finding.category),
        severity=raw_finding.severity,
        confidence=raw_finding.confidence,
        title=masker.mask_credentials(raw_finding.title),
        explanation=masker.mask_credentials(raw_finding.explanation),
        trigger=masker.mask_credentials(raw_finding.trigger),
        rows=match.rows,
        quote_fingerprint=compute_quote_fingerprint(unit.rows, match.rows),
        start=match.start,
        end=match.end,
        replacement=replacement,
        citation=citation,
    )


def _select_reviewer(raw_finding: RawFinding, profile: ReviewProfile) -> str:
    """Return the reviewer whose finding it is. A server may ignore the schema, and omit the reviewer."""
    category_reviewer = _REVIEWER_BY_CATEGORY.get(raw_finding.category, raw_finding.category)
    # A serious defect must not be lost under a reviewer that skips this file, or that cannot block.
    is_muted = raw_finding.reviewer == "quality" or raw_finding.reviewer not in profile.reviewer_names
    is_defect = raw_finding.is_major and raw_finding.category in _DEFECT_CATEGORIES
    if is_muted and is_defect and category_reviewer in profile.reviewer_names:
        return category_reviewer
    for name in (raw_finding.reviewer, category_reviewer):
        if name in profile.reviewers:
            return name
    if category_reviewer not in BUILT_IN_REVIEWERS:
        return next(iter(profile.reviewers))
    custom_reviewers = [name for name in profile.reviewers if name not in BUILT_IN_REVIEWERS]
    return next(iter(custom_reviewers), category_reviewer)
