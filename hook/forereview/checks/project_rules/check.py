"""Report new code that matches one of the project's ast-grep rules."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.shared.edited_files import iter_edited_files
from forereview.core.change import MAX_DIFFED_BYTES, ChangedFile
from forereview.core.errors import UserError
from forereview.core.finding import Finding, RelatedLocation
from forereview.git.snapshots import Snapshot
from forereview.syntax.grammars import get_grammar_for_path
from forereview.syntax.parser_crashes import crashes_parser

if TYPE_CHECKING:
    from forereview.checks.project_rules.loader import ProjectRule

RULE_DIRECTORY = ".forereview/rules/"
_EXAMPLE_RULE = """\
id: no-print
language: python
severity: error
message: Log $TEXT, do not print it
rule:
  pattern: print($TEXT)
fix: log.info($TEXT)
"""
RULE = Rule(
    name="project",
    category="convention",
    severity="medium",
    explanation="The change adds code that matches one of the project's ast-grep rules in "
    "`.forereview/rules/`. Each rule is reported as `project/ID`, with its own severity and message.",
    example=RuleExample({RULE_DIRECTORY + "no-print.yml": _EXAMPLE_RULE}, {"app.py": 'print("ready")\n'}),
)
_MAX_TITLE_LENGTH = 160
_IGNORE_HINT = "add it to the rule's `ignores`"


class _LoadResult(NamedTuple):
    rules: list[ProjectRule]
    error_message: str = ""
    """Not the exception, whose traceback would keep the cache's key alive."""


# An editor checks every edit against the same snapshot.
_load_result_by_snapshot: WeakKeyDictionary[Snapshot, _LoadResult] = WeakKeyDictionary()


def _run_check(context: CheckContext) -> Iterator[Finding]:
    severity_by_rule = dict(context.settings.rules)
    rules = [
        rule for rule in _get_rules(context) if severity_by_rule.get(f"project/{rule.id.lower()}") != "off"
    ]
    if not rules:
        return
    for file, text in iter_edited_files(context):
        applicable_rules = _select_applicable_rules(rules, file.path, text)
        if not applicable_rules:
            continue
        if len(text) > MAX_DIFFED_BYTES:
            context.add_gap(file.path, f"over 1 MiB, too large for the project's rules; {_IGNORE_HINT}")
        elif crashes_parser(applicable_rules[0].grammar, text):
            context.add_gap(file.path, f"the parser of the project's rules fails on it; {_IGNORE_HINT}")
        else:
            for rule in applicable_rules:
                yield from _apply_rule(rule, file)


def _select_applicable_rules(rules: list[ProjectRule], path: str, text: str) -> list[ProjectRule]:
    if path.startswith(RULE_DIRECTORY):
        return []
    grammar = get_grammar_for_path(path)
    return [
        rule
        for rule in rules
        if rule.grammar == grammar and rule.required_literal in text and rule.matches_path(path)
    ]


def _get_rules(context: CheckContext) -> list[ProjectRule]:
    """Return the rules in `context.policy`. An invalid rule raises `UserError`, or is a gap in a base."""
    policy = context.policy
    if policy not in _load_result_by_snapshot:
        _load_result_by_snapshot[policy] = _load_rules(policy)
    rules, error_message = _load_result_by_snapshot[policy]
    if not error_message:
        return rules
    # The files are compared, because an editor's policy is a separate snapshot of the same index.
    if policy.files == context.snapshot.files:
        raise UserError("settings", error_message)
    rule_path = error_message.partition(":")[0]
    context.add_gap(
        rule_path, f"the project's rules did not run, because one is invalid in the base: {error_message}"
    )
    return []


def _load_rules(snapshot: Snapshot) -> _LoadResult:
    paths = [path for path in snapshot.files if _is_rule_file(path)]
    if not paths:
        return _LoadResult([])

    from forereview.checks.project_rules.loader import parse_rule_files

    try:
        snapshot.preload_files(paths)
        return _LoadResult(parse_rule_files({path: snapshot.read_text(path) for path in paths}))
    except UserError as error:
        return _LoadResult([], str(error))


def _is_rule_file(path: str) -> bool:
    return path.startswith(RULE_DIRECTORY) and path.lower().endswith((".yml", ".yaml"))


def _apply_rule(rule: ProjectRule, file: ChangedFile) -> Iterator[Finding]:
    from forereview.checks.project_rules.matches import find_new_matches
    from forereview.checks.project_rules.templates import (
        build_replacement,
        expand_metavariables,
        get_match_span,
    )

    for node in find_new_matches(rule, file):
        span = get_match_span(node, file.lines)
        title = expand_metavariables(rule.message, node, file.after or "")
        # Long captures are omitted, not truncated or joined: a partial secret would not be masked.
        if len(title) > _MAX_TITLE_LENGTH or title.count("\n") > rule.message.count("\n"):
            title = rule.message
        replacement = None
        if rule.fix is not None:
            replacement = build_replacement(rule.fix, node, file)
        finding = RULE.build_finding(
            file.path,
            span.start_line + 1,
            " ".join(title.split()) or f"This matches the project's rule `{rule.id}`",
            severity=rule.severity,
            explanation=rule.note or "The project has a rule against this code.",
            end_line=span.end_line + 1,
            column=span.start_column + 1,
            end_column=span.end_column + 1,
            replacement=replacement,
            related=(RelatedLocation(rule.path, rule.line, "the rule"),),
        )
        yield finding._replace(rule=f"project/{rule.id}")


CHECK = Check((RULE,), _run_check)
