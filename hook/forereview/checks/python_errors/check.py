"""Report Python files that no longer parse, and names that nothing defines. Ruff finds both."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.limits import get_max_text_length, is_python
from forereview.checks.python_errors import python2
from forereview.checks.python_errors.project_config import PythonProject
from forereview.checks.python_errors.ruff import LintResult, RuffDiagnostic, RuffError, lint_sources
from forereview.checks.python_errors.syntax_errors import is_real_syntax_error, needs_python2_rewrite
from forereview.checks.shared.edited_files import iter_edited_files
from forereview.checks.shared.git_filters import find_filtered_paths
from forereview.checks.shared.line_endings import normalize_line_endings, restore_position
from forereview.core.change import MAX_PARSED_BYTES, ChangedFile
from forereview.core.file_types import is_fixture_path, is_test_path, split_name_words
from forereview.core.finding import Finding

SYNTAX_RULE = Rule(
    name="python-syntax",
    category="correctness",
    severity="high",
    explanation="Python cannot compile this file, so running or importing it fails.",
    example=RuleExample(
        {"cart.py": "def total(prices):\n    return 0\n"}, {"cart.py": "def total(prices)\n    return 0\n"}
    ),
)
UNDEFINED_NAME_RULE = Rule(
    name="undefined-name",
    category="correctness",
    severity="high",
    explanation="Nothing defines or imports this name, so the line raises NameError when it runs. "
    "If a host provides the name, mark the line `# noqa: F821`.",
    example=RuleExample(
        {"clock.py": "import time\n\n\ndef now():\n    return time.time()\n"},
        {"clock.py": "def now():\n    return time.time()\n"},
    ),
)
_MAX_RETRIED_FILES = 50


class _SourceResult(NamedTuple):
    """Ruff's results for one version of a file."""

    original: LintResult
    rewritten: LintResult
    """The result with Python 2 syntax rewritten. It is `original` unless `is_rewritten`."""
    is_rewritten: bool


_EMPTY_SOURCE_RESULT = _SourceResult(LintResult([], []), LintResult([], []), is_rewritten=False)


def _run_check(context: CheckContext) -> list[Finding]:
    files_by_path = {}
    for file, text in iter_edited_files(context):
        if is_python(file.path, text) and get_max_text_length(file) <= MAX_PARSED_BYTES:
            files_by_path[file.path] = file
    findings = _check_with_retry(context, [normalize_line_endings(file) for file in files_by_path.values()])
    filtered_paths = find_filtered_paths(context, {finding.path for finding in findings})
    return [
        restore_position(finding, files_by_path[finding.path].after or "")
        for finding in findings
        if finding.path not in filtered_paths
    ]


def _check_with_retry(context: CheckContext, files: list[ChangedFile]) -> list[Finding]:
    """Return the findings for `files`, and record a gap for each file that ruff fails on."""
    try:
        return list(_check_files(context, files))
    except RuffError as error:
        findings = []
        for file in files:
            # One file that crashes ruff must not hide the errors in the others.
            if 1 < len(files) <= _MAX_RETRIED_FILES:
                findings += _check_with_retry(context, [file])
            else:
                context.add_gap(file.path, f"ruff could not check the file: {error}")
        return findings


def _check_files(context: CheckContext, files: list[ChangedFile]) -> Iterator[Finding]:
    lint_results = lint_sources((file.after or "" for file in files), context.environment)
    flagged_files = []
    for file in files:
        result = lint_results[file.after or ""]
        if (result.syntax_errors or result.undefined_names) and not is_fixture_path(file.path):
            flagged_files.append(file)
    if not flagged_files:
        return

    lint_results |= lint_sources((file.before for file in flagged_files if file.before), context.environment)
    project = PythonProject(context)
    results = _lint_python2_rewrites(context, project, flagged_files, lint_results)
    for file in flagged_files:
        old_result = results.get(file.before or "", _EMPTY_SOURCE_RESULT)
        yield from _check_file(context, project, file, old_result, results[file.after or ""])


def _lint_python2_rewrites(
    context: CheckContext,
    project: PythonProject,
    files: list[ChangedFile],
    lint_results: dict[str, LintResult],
) -> dict[str, _SourceResult]:
    """Return `lint_results`, extended with a second result for each text of `files` that may be Python 2."""
    rewritten_texts = {}
    for file in files:
        for text in (file.before, file.after):
            if text and needs_python2_rewrite(file.path, text, lint_results[text], project):
                rewritten_texts[text] = python2.rewrite_as_python3(text)
    rewritten_results = lint_sources(rewritten_texts.values(), context.environment)

    results = {}
    for text, result in lint_results.items():
        if text in rewritten_texts:
            results[text] = _SourceResult(result, rewritten_results[rewritten_texts[text]], is_rewritten=True)
        else:
            results[text] = _SourceResult(result, result, is_rewritten=False)
    return results


def _check_file(
    context: CheckContext, project: PythonProject, file: ChangedFile, old: _SourceResult, new: _SourceResult
) -> list[Finding]:
    """Return the errors of `file` that are in the result `new` and not in `old`."""
    if new.original.syntax_errors and not old.original.syntax_errors:
        # Only the first error is reported, because the others are often its consequences.
        error = new.original.syntax_errors[0]
        if is_real_syntax_error(file, error, not new.rewritten.syntax_errors, project):
            return [_build_syntax_finding(file, error)]

    diagnostics = _find_new_undefined_names(file, old.rewritten, new.rewritten)
    if not diagnostics:
        return []

    from forereview.checks.python_errors.undefined_names import select_name_errors

    errors = select_name_errors(context, project, file, diagnostics, new.is_rewritten)
    return [_build_name_finding(file, error) for error in errors]


def _find_new_undefined_names(file: ChangedFile, old: LintResult, new: LintResult) -> list[RuffDiagnostic]:
    """Return the uses of the undefined names that the change introduces in `file`."""
    if file.path.endswith(".pyi"):
        return []
    # A name that was already undefined is presumably provided by something, so another use is not reported.
    if old.syntax_errors:
        old_names = set(re.findall(r"\w+", file.before or ""))
    else:
        old_names = {diagnostic.name for diagnostic in old.undefined_names}
    return [
        diagnostic
        for diagnostic in new.undefined_names
        if diagnostic.name not in old_names and diagnostic.line <= len(file.lines)
    ]


def _build_syntax_finding(file: ChangedFile, error: RuffDiagnostic) -> Finding:
    title = f"Python syntax error: {error.message}"
    severity = SYNTAX_RULE.severity
    if file.before is None and is_test_path(file.path) and {"syntax", "error"} <= split_name_words(file.path):
        # The name suggests that the file is the input of a test of error handling.
        severity = "medium"
    if error.line > len(file.lines):
        return SYNTAX_RULE.build_finding(file.path, len(file.lines), title, severity=severity)
    end_column = 0
    if error.end_column > error.column:
        end_column = error.end_column
    column = min(error.column, max(len(file.lines[error.line - 1]), 1))
    return SYNTAX_RULE.build_finding(
        file.path, error.line, title, severity=severity, column=column, end_column=end_column
    )


def _build_name_finding(file: ChangedFile, error: RuffDiagnostic) -> Finding:
    finding = UNDEFINED_NAME_RULE.build_finding(file.path, error.line, f"`{error.name}` is not defined")
    # The rewrite of Python 2 syntax can shift the reported column to the right, so search backwards.
    start = file.lines[error.line - 1].rfind(error.name, 0, error.column - 1 + len(error.name))
    if start < 0:
        return finding
    return finding._replace(column=start + 1, end_column=start + 1 + len(error.name))


CHECK = Check((SYNTAX_RULE, UNDEFINED_NAME_RULE), _run_check)
