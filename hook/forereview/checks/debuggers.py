"""Report calls that stop the program in a debugger."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.shared.edited_files import find_new_findings, iter_edited_files
from forereview.checks.shared.line_endings import normalize_line_endings, restore_position
from forereview.checks.shared.syntax_nodes import (
    JAVASCRIPT_SUFFIXES,
    get_column_span,
    has_linter_suppression,
    list_enclosing_conditions,
    parse_file,
)
from forereview.core.file_types import get_suffix, is_fixture_path, split_name_words
from forereview.core.finding import Finding
from forereview.core.text import remove_whitespace, split_lines

if TYPE_CHECKING:
    from ast_grep_py import SgNode

RULE = Rule(
    name="debugger",
    category="correctness",
    severity="high",
    explanation="This call stops the program, or prints debug output, wherever it runs. Remove it after "
    "debugging.",
    example=RuleExample({}, {"cart.py": "def total(prices):\n    breakpoint()\n    return sum(prices)\n"}),
)
# A file is parsed only if it contains one of these.
_KEYWORDS_BY_SUFFIX = {
    **dict.fromkeys((".py", ".pyw"), ("breakpoint(", "set_trace")),
    **dict.fromkeys(JAVASCRIPT_SUFFIXES, ("debugger",)),
    ".go": ("runtime.Breakpoint",),
    ".rs": ("dbg!", "::breakpoint"),
}
_DEBUGGER_MODULE = r"(?:i?pdb|pudb|pdbp|pdbr|web_pdb|remote_pdb|rdb|wdb)"
_DEBUGGER_FUNCTION = "|".join(
    (
        r"(?:builtins\.)?breakpoint",
        rf"""(?:{_DEBUGGER_MODULE}|__import__\(["']{_DEBUGGER_MODULE}["']\)|pytest|pdb\.Pdb\(\))\.set_trace""",
        r"runtime\.Breakpoint",
        r"(?:(?:std|core)::)?(?:intrinsics|arch)::breakpoint",
    )
)
_BREAKPOINT_BINDING = r"\b(?:def|class|import|as|for) breakpoint\b|\bbreakpoint(?: =|[,:]|\)(?=[:\n]))"
# Code that is named with one of these words implements a debugger, or enters one on purpose.
_DEBUGGER_WORDS = frozenset("debugger debuggers pdb ipdb pudb bdb breakpointhook mortem".split())
# The same applies to these, except in JavaScript, where they usually mean the widths of a responsive layout.
_BREAKPOINT_WORDS = frozenset(("breakpoint", "breakpoints"))
# These also occur in the names of ordinary code, so they only lower the severity.
_DEBUG_HELPER_WORDS = frozenset("debug debugging debuglog devtools inspector".split()) | _BREAKPOINT_WORDS
# A condition with one of these words is an option that enables the debugger.
_DEBUG_FLAG_WORDS = (
    _DEBUGGER_WORDS
    | _DEBUG_HELPER_WORDS
    | {"env", "environ", "getenv", "interactive", "dev", "break", "pause"}
)


def _run_check(context: CheckContext) -> Iterator[Finding]:
    for file, text in iter_edited_files(context):
        keywords = _KEYWORDS_BY_SUFFIX.get(get_suffix(file.path), ())
        if any(keyword in text for keyword in keywords):
            for finding in find_new_findings(normalize_line_endings(file), _find_leftover_calls):
                yield restore_position(finding, text)


def _find_leftover_calls(path: str, text: str) -> list[Finding]:
    exempt_words = _DEBUGGER_WORDS
    if get_suffix(path) not in JAVASCRIPT_SUFFIXES:
        exempt_words |= _BREAKPOINT_WORDS
    if is_fixture_path(path) or split_name_words(path) & exempt_words or path.endswith(".min.js"):
        return []
    findings = []
    lines = split_lines(text)
    for node in _find_debugger_nodes(path, text):
        if has_linter_suppression(lines, node.range().start.line, "debugger|T100|debug-statement"):
            continue
        conditions = list_enclosing_conditions(node)
        if not _is_intentional(node, conditions, exempt_words):
            findings.append(_build_finding(path, lines, node, is_conditional=bool(conditions)))
    return findings


def _build_finding(path: str, lines: list[str], node: SgNode, is_conditional: bool) -> Finding:
    line_index = node.range().start.line
    severity = RULE.severity
    # `dbg!` only prints. A call under a condition, or in a debugging helper, may be intentional.
    if is_conditional or node.kind() == "macro_invocation" or _is_in_debug_helper(node):
        severity = "medium"
    replacement = None
    if _can_delete_line(node, lines[line_index]):
        replacement = ""
    return RULE.build_finding(
        path,
        line_index + 1,
        "Debugger call left in the code",
        severity=severity,
        replacement=replacement,
        **get_column_span(node),
    )


def _find_debugger_nodes(path: str, text: str) -> list[SgNode]:
    root = parse_file(path, text)
    suffix = get_suffix(path)
    if suffix in JAVASCRIPT_SUFFIXES:
        return root.find_all(kind="debugger_statement")
    if suffix in (".go", ".rs"):
        calls = root.find_all(kind="call_expression")
        has_breakpoint_builtin = False
    else:
        calls = root.find_all(kind="call")
        has_breakpoint_builtin = not re.search(_BREAKPOINT_BINDING, text)
    function_pattern = _DEBUGGER_FUNCTION
    if re.search(rf"from {_DEBUGGER_MODULE} import .*\bset_trace\b", text):
        function_pattern += "|set_trace"

    nodes = []
    for call in calls:
        function = call.field("function")
        if not function or not re.fullmatch(function_pattern, function.text()):
            continue
        if has_breakpoint_builtin or function.text() != "breakpoint":
            nodes.append(call)
    if suffix == ".rs" and "macro_rules! dbg" not in text:
        macros = root.find_all(kind="macro_invocation")
        nodes += [macro for macro in macros if macro.text().startswith("dbg!")]
    return nodes


def _list_enclosing_names(node: SgNode) -> list[str]:
    return [name.text() for ancestor in node.ancestors() if (name := ancestor.field("name"))]


def _is_in_debug_helper(node: SgNode) -> bool:
    return any(split_name_words(name) & _DEBUG_HELPER_WORDS for name in _list_enclosing_names(node))


def _is_intentional(node: SgNode, conditions: list[str], exempt_words: frozenset[str]) -> bool:
    """Return whether `node` is in a definition named with `exempt_words`, or `conditions` test a flag."""
    for name in _list_enclosing_names(node):
        if name == "set_trace" or split_name_words(name) & exempt_words:
            return True
    return any(split_name_words(condition) & _DEBUG_FLAG_WORDS for condition in conditions)


def _can_delete_line(node: SgNode, line: str) -> bool:
    """Return whether `line` contains only `node`, and the enclosing block is valid without it."""
    other_code = remove_whitespace(line).replace(remove_whitespace(node.text()), "", 1)
    if not re.fullmatch(rf"(import{_DEBUGGER_MODULE};)?;?", other_code):
        return False
    # Go would be left with an unused import, and `dbg!` evaluates its argument.
    if node.text().startswith(("runtime.", "dbg!")):
        return False
    statement = node if node.kind() == "debugger_statement" else node.parent()
    if not statement or not statement.kind().endswith(("debugger_statement", "expression_statement")):
        return False
    block = statement.parent()
    if not block:
        return False
    is_python = node.kind() == "call"
    if is_python:
        return block.kind() == "module" or _has_statement_on_other_line(block, node.range().start.line)
    return block.kind() in ("program", "statement_block", "switch_case", "block")


def _has_statement_on_other_line(block: SgNode, line_index: int) -> bool:
    # `children()` for each call would be quadratic, and the first two children nearly always decide.
    child_index = 0
    while child := block.child(child_index):
        if child.is_named() and child.kind() != "comment" and child.range().start.line != line_index:
            return True
        child_index += 1
    return False


CHECK = Check((RULE,), _run_check)
