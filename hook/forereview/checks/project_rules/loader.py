"""Parse and validate a project's ast-grep rules, so that an invalid rule fails before it runs on any code."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from forereview.checks.project_rules.recursion import find_infinite_recursion
from forereview.checks.project_rules.templates import METAVARIABLE
from forereview.checks.project_rules.yaml_documents import RuleDocument, build_rule_error, parse_documents
from forereview.core.errors import UserError, format_suggestion
from forereview.core.finding import SEVERITIES
from forereview.settings.globs import compile_globs
from forereview.syntax.grammars import SUFFIXES_BY_GRAMMAR, get_grammar_by_name
from forereview.syntax.parser import parse_tree

_SEVERITY_BY_NAME = {"error": "high", "warning": "medium", "info": "low", "hint": "low", "off": "off"}
_SEVERITY_BY_NAME |= {severity: severity for severity in SEVERITIES}
# The keys that are passed to ast-grep. Each may depend on those before it.
_CONFIG_KEYS = ("utils", "rule", "constraints", "transform")
_SUPPORTED_KEYS = (
    *_CONFIG_KEYS,
    *"id language message note severity files ignores fix url metadata labels".split(),
)
_EXAMPLE_BY_REQUIRED_KEY = {"id": "no-print", "language": "python", "rule": "{pattern: print($A)}"}


class ProjectRule(NamedTuple):
    id: str
    grammar: str
    config: Any
    """The argument for ast-grep's `find_all`."""
    severity: str
    message: str
    note: str
    fix: str | None
    matches_path: Callable[[str], bool]
    required_literal: str
    """Text that every match contains. A file without it is not parsed."""
    path: str
    """With `line`, the location of the rule's `id`."""
    line: int


def parse_rule_files(text_by_path: Mapping[str, str | None]) -> list[ProjectRule]:
    """Return the enabled rules in `text_by_path`. Raise `UserError` at the first invalid one."""
    rules: dict[tuple[str, str], ProjectRule] = {}
    for path, text in sorted(text_by_path.items()):
        if text is None:
            raise build_rule_error(
                path, 1, "The file is binary or over 1 MiB. Save it as UTF-8, or split it."
            )
        for document in parse_documents(path, text):
            rule = _parse_rule(document)
            key = (rule.id.lower(), rule.grammar)
            if duplicate := rules.get(key):
                message = f"`{rule.id}` is already defined at {duplicate.path}:{duplicate.line}. Rename one."
                raise document.build_error("id", message)
            rules[key] = rule
    return [rule for rule in rules.values() if rule.severity != "off"]


def _parse_rule(document: RuleDocument) -> ProjectRule:
    _validate_keys(document)
    rule_id = _read_string(document, "id")
    language = _read_string(document, "language")
    if not re.fullmatch(r"[\w./:-]+", rule_id):
        raise document.build_error("id", f"`id` cannot be `{rule_id}`. Use letters, digits and hyphens.")
    grammar = get_grammar_by_name(language)
    if not grammar:
        suggestion = format_suggestion(language.lower(), SUFFIXES_BY_GRAMMAR)
        raise document.build_error("language", f"`{language}` has no grammar. {suggestion}")
    severity = _read_severity(document)
    config = _read_config(document, grammar)
    matches_path = _read_path_filter(document)
    return ProjectRule(
        id=rule_id,
        grammar=grammar,
        config=config,
        severity=severity,
        message=_read_string(document, "message"),
        note=f"{_read_string(document, 'note')}\n{_read_string(document, 'url')}".strip(),
        fix=_read_fix(document, config),
        matches_path=matches_path,
        required_literal=_find_required_literal(config["rule"].get("pattern"), grammar),
        path=document.path,
        line=document.line_by_key["id"],
    )


def _validate_keys(document: RuleDocument) -> None:
    for key in document.fields:
        if key not in _SUPPORTED_KEYS:
            suggestion = format_suggestion(key, _SUPPORTED_KEYS)
            raise document.build_error(key, f"`{key}` is not a supported key. {suggestion}")
    for key, example in _EXAMPLE_BY_REQUIRED_KEY.items():
        if not document.fields.get(key):
            raise document.build_error(key, f"The rule has no `{key}`. Add one, such as `{key}: {example}`.")


def _read_string(document: RuleDocument, key: str) -> str:
    value = document.fields.get(key) or ""
    if not isinstance(value, str):
        raise document.build_error(key, f"`{key}` must be a string. Put it in quotes.")
    return value.strip()


def _read_severity(document: RuleDocument) -> str:
    name = _read_string(document, "severity").lower() or "warning"
    if name not in _SEVERITY_BY_NAME:
        suggestion = format_suggestion(name, _SEVERITY_BY_NAME)
        raise document.build_error("severity", f"`severity` cannot be `{name}`. {suggestion}")
    return _SEVERITY_BY_NAME[name]


def _read_path_filter(document: RuleDocument) -> Callable[[str], bool]:
    is_included = _read_globs(document, "files")
    is_ignored = _read_globs(document, "ignores")

    def matches_path(path: str) -> bool:
        if is_included and not is_included(path):
            return False
        return not (is_ignored and is_ignored(path))

    return matches_path


def _read_globs(document: RuleDocument, key: str) -> Callable[[str], bool] | None:
    globs = document.fields.get(key)
    if not globs:
        return None
    if not isinstance(globs, list):
        globs = [globs]
    if not all(isinstance(glob, str) for glob in globs):
        raise document.build_error(key, f'`{key}` must be a list of globs, such as ["src/**"].')
    try:
        return compile_globs(tuple(globs))
    except UserError as error:
        raise document.build_error(key, str(error)) from None


def _read_config(document: RuleDocument, grammar: str) -> Any:
    """Return the ast-grep configuration. It is tested after adding each key, to attribute an error to it."""
    empty_tree = parse_tree(grammar, "")
    config: Any = {"rule": {"regex": "x"}}  # A placeholder, so that `utils` can be tested alone.
    for key in _CONFIG_KEYS:
        value = document.fields.get(key)
        if not value:
            continue
        if not isinstance(value, dict):
            message = f"`{key}` must be a mapping. Indent keys such as `pattern:` under it."
            raise document.build_error(key, message)
        if key == "utils" and (name := find_infinite_recursion(value)):
            raise document.build_error(key, f"`{name}` recurses infinitely. Recurse in one direction only.")
        config[key] = value
        try:
            empty_tree.find(config)
        except Exception as error:  # noqa: BLE001 (ast-grep raises Exception itself)
            hint = "See https://ast-grep.github.io/reference/rule.html"
            message = f"ast-grep rejects `{key}`: {_extract_root_cause(error)}. {hint}"
            raise document.build_error(key, message) from None
    return config


def _extract_root_cause(error: Exception) -> str:
    """Return the last entry of the numbered "Caused by:" list in ast-grep's `error`, on one line."""
    causes = str(error).partition("Stack backtrace")[0].rpartition("Caused by:")[2]
    root_cause = re.split(r"(?m)^ +\d+: ", causes)[-1]
    return " ".join(root_cause.split()).rstrip(".")


def _read_fix(document: RuleDocument, config: Any) -> str | None:
    """Return the `fix` template, or None if there is none or it uses an unsupported form."""
    fix = document.fields.get("fix")
    if isinstance(fix, dict) and list(fix) == ["template"]:
        fix = fix["template"]
    if not isinstance(fix, str):
        return None
    captured_names = {*METAVARIABLE.findall(str(config)), *config.get("transform", ())}
    for metavariable in METAVARIABLE.finditer(fix):
        if metavariable[1] not in captured_names:
            message = (
                f"`fix` uses `{metavariable[0]}`, which no pattern captures. Use a captured metavariable."
            )
            raise document.build_error("fix", message)
    return fix.removesuffix("\n")


def _find_required_literal(pattern: object, grammar: str) -> str:
    """Return the longest word that every match of `pattern` contains, or ""."""
    # A comment or a PHP keyword can match text that is spelled differently.
    if not isinstance(pattern, str) or grammar == "php" or re.search("#|//|/\\*|--", pattern):
        return ""
    return max(re.findall(r"(?<![$\w])[A-Za-z_]+", pattern), key=len, default="")
