"""Report a syntax error in JavaScript, TypeScript, Go, Rust or Java that is new or was valid before."""

import re
from collections.abc import Iterator
from posixpath import dirname

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.shared.edited_files import clamp_column, get_line_text, iter_edited_files
from forereview.checks.shared.git_filters import find_filtered_paths
from forereview.checks.shared.syntax_nodes import JAVASCRIPT_SUFFIXES
from forereview.core.change import MAX_DIFFED_BYTES, ChangedFile
from forereview.core.file_types import (
    is_fixture_path,
    is_named_as_invalid,
    is_sample_in_tests,
    is_template_path,
)
from forereview.core.finding import Finding
from forereview.syntax.facts import ParseError

RULE = Rule(
    name="source-syntax",
    category="correctness",
    severity="medium",
    explanation="The JavaScript, TypeScript, Go, Rust or Java grammar cannot parse this file. "
    "The finding is advisory, because a grammar can lag its language.",
    example=RuleExample({"cart.js": "const total = sum(1, 2);\n"}, {"cart.js": "const total = sum(1, 2;\n"}),
)
_CHECKED_SUFFIXES = (*JAVASCRIPT_SUFFIXES, ".go", ".rs", ".java")
# Flow, template tags, conflict markers (which have a separate rule), and CR as a line terminator.
_UNSUPPORTED_SYNTAX = r"(?m)@(?:no)?flow\b|^[ \t]*(?:\{%|<%|\{\{[#/-]|#if|#include|<{7} |>{7} )|\A---\n|\r"


def _run_check(context: CheckContext) -> Iterator[Finding]:
    files = [file for file, text in iter_edited_files(context) if _should_check_file(file.path, text)]
    if not files:
        return
    current_resolver = context.index.current
    base_resolver = context.index.base
    current_resolver.load_facts([file.path for file in files])
    error_by_file = {}
    for file in files:
        if error := current_resolver.get_facts(file.path).first_error:
            error_by_file[file] = error
    base_resolver.load_facts([file.old_path for file in error_by_file if file.before])
    findings = []
    for file, error in error_by_file.items():
        was_invalid = file.before and base_resolver.get_facts(file.old_path).first_error
        if not was_invalid and not _is_other_dialect(file, error):
            findings.append(_build_finding(file, error))
    filtered_paths = find_filtered_paths(context, [finding.path for finding in findings])
    yield from (finding for finding in findings if finding.path not in filtered_paths)


def _should_check_file(path: str, text: str) -> bool:
    if not path.endswith(_CHECKED_SUFFIXES) or len(text) > MAX_DIFFED_BYTES:
        return False
    if is_fixture_path(path) or is_named_as_invalid(path) or is_template_path(dirname(path)):
        return False
    return not is_sample_in_tests(path, text)


def _is_other_dialect(file: ChangedFile, error: ParseError) -> bool:
    from forereview.syntax.dialects import parses_as_dialect

    text = file.after or ""
    # Qt's translation files are XML with the suffix .ts.
    if (
        re.search(_UNSUPPORTED_SYNTAX, text)
        or text.startswith("<")
        or "\ufffd" in get_line_text(text, error.line)
    ):
        return True
    return parses_as_dialect(file.path, text)


def _build_finding(file: ChangedFile, error: ParseError) -> Finding:
    title = "Syntax error at or after this position"
    if error.missing_token:
        title = f"Syntax error: expected `{error.missing_token}`"
    line = min(error.line, len(file.lines))
    column = clamp_column(error.column, file.lines[line - 1])
    return RULE.build_finding(file.path, line, title, column=column)


CHECK = Check((RULE,), _run_check)
