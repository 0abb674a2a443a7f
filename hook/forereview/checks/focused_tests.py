"""Report focused tests, which make the test runner skip all other tests."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.shared.edited_files import find_new_findings, iter_edited_files
from forereview.checks.shared.syntax_nodes import (
    JAVASCRIPT_SUFFIXES,
    get_column_span,
    has_linter_suppression,
    list_enclosing_conditions,
    parse_file,
)
from forereview.core.file_types import get_suffix, is_fixture_path, is_test_path, split_name_words
from forereview.core.finding import Finding
from forereview.core.text import split_lines

if TYPE_CHECKING:
    from ast_grep_py import SgNode

RULE = Rule(
    name="focused-test",
    category="correctness",
    severity="high",
    explanation="While one test is focused, the runner skips the others, so their failures go unnoticed.",
    example=RuleExample(
        {}, {"cart.test.js": 'it.only("adds up", () => {\n  expect(total([1, 2])).toBe(3);\n});\n'}
    ),
)
# These patterns match the name of a focusing function. The fix deletes the group `focus`.
_ONLY_MODIFIER = (
    r"(?:describe|it|test|context|suite|specify|bench|QUnit|Deno\.test|Scenario)"
    r"(?:\.(?:describe|concurrent|serial|parallel|sequential|module|test))*"
    r"(?P<focus>\.only)(?:\.(?:each|for|failing|concurrent))*"
)
_JASMINE_PREFIX = r"(?P<focus>f)(?:it|describe)(?:\.each)?"
_GINKGO_PREFIX = (
    r"(?:ginkgo\.)?(?P<focus>F)(?:It|Describe|Context|When|Specify|Entry|DescribeTable|DescribeTableSubtree)"
)
_FIT_BINDING = r"\b(?:function|const|let|var) fit\b|\bimport\b.*\bfit\b"


def _run_check(context: CheckContext) -> Iterator[Finding]:
    for file, text in iter_edited_files(context):
        if _may_contain_focused_test(file.path, text):
            yield from find_new_findings(file, _find_focused_tests)


def _may_contain_focused_test(path: str, text: str) -> bool:
    suffix = get_suffix(path)
    if suffix in JAVASCRIPT_SUFFIXES:
        return any(keyword in text for keyword in (".only", "fit(", "fit.each", "fdescribe"))
    return suffix == ".go" and "onsi/ginkgo" in text


def _find_focused_tests(path: str, text: str) -> list[Finding]:
    if is_fixture_path(path):
        return []
    patterns = _select_patterns(path, text)
    lines = split_lines(text)
    findings = []
    for call in parse_file(path, text).find_all(kind="call_expression"):
        function = call.field("function")
        if not function:
            continue
        match = _match_any_pattern(patterns, function.text())
        if not match or not _is_test_declaration(call, match[0]):
            continue
        start = function.range().start
        if has_linter_suppression(lines, start.line, "focus|only|exclusive"):
            continue
        line = lines[start.line]
        replacement = line[: start.column + match.start("focus")] + line[start.column + match.end("focus") :]
        title = f"`{match[0]}` turns off the other tests"
        findings.append(
            RULE.build_finding(
                path, start.line + 1, title, replacement=replacement, **get_column_span(function)
            )
        )
    return findings


def _select_patterns(path: str, text: str) -> list[str]:
    if get_suffix(path) == ".go":
        patterns = [_GINKGO_PREFIX]
    else:
        patterns = [_ONLY_MODIFIER]
    # `fit` is also a common name for unrelated functions.
    if is_test_path(path) and not re.search(_FIT_BINDING, text):
        patterns.append(_JASMINE_PREFIX)
    return patterns


def _match_any_pattern(patterns: list[str], function_name: str) -> re.Match[str] | None:
    for pattern in patterns:
        if match := re.fullmatch(pattern, function_name):
            return match
    return None


def _is_test_declaration(call: SgNode, function_name: str) -> bool:
    """Return whether `call` declares a test. A helper that forwards a title or is conditional does not."""
    if list_enclosing_conditions(call) or _is_in_focus_helper(call):
        return False
    if function_name.endswith((".each", ".for")):
        return True
    arguments = call.field("arguments")
    if not arguments:
        return False
    argument_kinds = [argument.kind() for argument in arguments.named_children()]
    if not argument_kinds:
        return False
    if "string" in argument_kinds[0]:
        return len(argument_kinds) > 1
    return not function_name.startswith("f") and any("func" in kind for kind in argument_kinds)


def _is_in_focus_helper(call: SgNode) -> bool:
    for ancestor in call.ancestors():
        name = ancestor.field("name") or ancestor.field("left") or ancestor.field("key")
        if name and split_name_words(name.text()) & {"only", "focus"}:
            return True
    return False


CHECK = Check((RULE,), _run_check)
