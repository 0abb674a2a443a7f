"""Report merge conflict markers that were left in a file."""

import re
from collections.abc import Iterator

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.shared.edited_files import find_new_findings, iter_edited_files
from forereview.core.file_types import get_suffix, is_fixture_path, is_test_path
from forereview.core.finding import Finding, RelatedLocation
from forereview.core.text import split_lines

_START_MARKER = "<" * 7
_BASE_MARKER = "|" * 7
_SEPARATOR = "=" * 7
_END_MARKER = ">" * 7

RULE = Rule(
    name="conflict-marker",
    category="correctness",
    severity="high",
    explanation="Git wrote this line to mark a merge conflict. Resolve the conflict, and remove all of its "
    "markers.",
    example=RuleExample(
        {"limits.ini": "retries = 3\n"}, {"limits.ini": f"{_START_MARKER} HEAD\nretries = 3\n"}
    ),
)
_LABELLED_MARKER_PREFIXES = (_START_MARKER + " ", _BASE_MARKER + " ", _END_MARKER + " ")
# Patches, mail and recorded output may contain markers on purpose.
_EXEMPT_SUFFIXES = (".patch", ".diff", ".rej", ".snap", ".eml", ".mbox", ".golden", ".t")
# In these formats a line of equals signs can only be a separator. In prose it may underline a heading.
_DATA_SUFFIXES = (".json", ".toml", ".yaml", ".yml", ".css", ".scss")
_GIT_LABEL = r".{7} (HEAD\b|Updated upstream|Stashed changes|[0-9a-f]{7,40}\b)"
_CODE_FENCE = r"\s*(```|~~~(?!~)|----$|</?pre\b)"


def _run_check(context: CheckContext) -> Iterator[Finding]:
    for file, text in iter_edited_files(context):
        if _may_contain_marker(text):
            markers = find_new_findings(file, _find_markers)
            for conflict in _group_by_conflict(markers, file.lines):
                yield _build_conflict_finding(conflict, file.lines)


def _may_contain_marker(text: str) -> bool:
    if text.endswith(_SEPARATOR):
        return True
    return any(marker in text for marker in (_START_MARKER, _SEPARATOR + "\n", _END_MARKER, _BASE_MARKER))


def _find_markers(path: str, text: str) -> list[Finding]:
    """Return one finding for each marker line in `text`."""
    lines = split_lines(text)
    candidate_lines = [
        line_number
        for line_number, line in enumerate(lines, 1)
        if line == _SEPARATOR or line.startswith(_LABELLED_MARKER_PREFIXES)
    ]
    if not candidate_lines or get_suffix(path) in _EXEMPT_SUFFIXES or is_fixture_path(path):
        return []

    from forereview.syntax.registry import get_language

    language = get_language(path)
    is_about_conflicts = "conflict" in (path + text).lower() or "merge" in path.lower()
    if language:
        quoted_spans = _find_strings_and_comments(language.grammar, text)
    elif is_about_conflicts and is_test_path(path):
        return []
    else:
        quoted_spans = _find_fenced_blocks(lines)

    findings = []
    is_in_conflict = False
    for line_number in candidate_lines:
        line = lines[line_number - 1]
        is_quoted = any(line_number in span for span in quoted_spans)
        if is_in_conflict:
            is_marker = True
        elif line == _SEPARATOR:
            is_marker = (language is not None or get_suffix(path) in _DATA_SUFFIXES) and not is_quoted
        elif is_quoted:
            is_marker = not is_about_conflicts and not is_test_path(path) and bool(re.match(_GIT_LABEL, line))
        else:
            is_marker = not _is_decoration(line)
        if not is_marker:
            continue
        findings.append(RULE.build_finding(path, line_number, "Conflict marker left in the file"))
        if line.startswith(_START_MARKER):
            is_in_conflict = True
        elif line.startswith(_END_MARKER):
            is_in_conflict = False
    return findings


def _is_decoration(line: str) -> bool:
    """Return whether `line`, which starts like a marker, has no label or is a banner or a table row."""
    label = line[len(_START_MARKER) :].strip()
    return not label or line.rstrip().endswith(("<<", ">>", "|"))


def _find_fenced_blocks(lines: list[str]) -> list[range]:
    """Return the 1-based line range of each fenced code block."""
    fences = [line_number for line_number, line in enumerate(lines, 1) if re.match(_CODE_FENCE, line)]
    return [range(start, end) for start, end in zip(fences[::2], fences[1::2], strict=False)]


def _find_strings_and_comments(grammar: str, text: str) -> list[range]:
    """Return the 1-based range of the lines that start inside each multi-line string or comment."""
    from forereview.syntax.parser import parse_tree

    spans = []
    stack = [parse_tree(grammar, text)]
    while stack:
        node = stack.pop()
        span = node.range()
        if span.end.line == span.start.line:
            continue
        if "string" in node.kind() or "comment" in node.kind():
            stop = span.end.line + 1
            if span.end.column:
                stop += 1
            spans.append(range(span.start.line + 2, stop))
        else:
            stack += node.children()
    return spans


def _group_by_conflict(markers: list[Finding], lines: list[str]) -> list[list[Finding]]:
    conflicts: list[list[Finding]] = []
    is_in_conflict = False
    for marker in markers:
        line = lines[marker.line - 1]
        if not is_in_conflict or line.startswith(_START_MARKER):
            conflicts.append([])
        conflicts[-1].append(marker)
        is_in_conflict = not line.startswith(_END_MARKER)
    return conflicts


def _build_conflict_finding(markers: list[Finding], lines: list[str]) -> Finding:
    """Return one finding at the first of `markers`, with the others as related locations."""
    first_marker, *other_markers = markers
    related = tuple(
        RelatedLocation(marker.path, marker.line, "another marker of this conflict")
        for marker in other_markers
    )
    # Only a lone start or end marker can be deleted automatically. Otherwise the user must choose a side.
    replacement = None
    if not other_markers and lines[first_marker.line - 1].startswith((_START_MARKER, _END_MARKER)):
        replacement = ""
    return first_marker._replace(related=related, replacement=replacement)


CHECK = Check((RULE,), _run_check)
