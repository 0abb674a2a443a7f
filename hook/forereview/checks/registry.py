"""Map each rule to the module that implements it. A module is imported only if its check runs."""

from importlib import import_module

from forereview.checks.base import Check, Rule

CHECK_MODULE_BY_RULE = {
    "secrets": "secrets",
    "broken-import": "broken_imports.check",
    "broken-call": "broken_calls.check",
    "python-syntax": "python_errors.check",
    "undefined-name": "python_errors.check",
    "source-syntax": "source_syntax",
    "data-syntax": "data_syntax.check",
    "conflict-marker": "conflict_markers",
    "debugger": "debuggers",
    "focused-test": "focused_tests",
    "bidi-control": "bidi_controls",
    "licence": "licences.check",
    "project": "project_rules.check",
}
CROSS_FILE_RULES = ("broken-import", "broken-call", "source-syntax", "licence")
"""Rules that read other files, which an editor runs on save. It runs the other rules on each edit."""


def load_check(module_name: str) -> Check:
    """Import and return the check in `module_name`, which is a value of `CHECK_MODULE_BY_RULE`."""
    check: Check = import_module(f"forereview.checks.{module_name}").CHECK
    return check


def find_rule(name: str) -> Rule | None:
    """Return the rule called `name`, if any. Every `project/ID` resolves to the rule `project`."""
    base_name = name.partition("/")[0]
    if base_name not in CHECK_MODULE_BY_RULE:
        return None
    for rule in load_check(CHECK_MODULE_BY_RULE[base_name]).rules:
        if rule.name == base_name:
            return rule
    return None
