"""Report a syntax error in a JSON, YAML or TOML file that is new, or was valid before the change."""

import re
from collections.abc import Iterator

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.data_syntax import parsers, templates
from forereview.checks.data_syntax.parsers import DataSyntaxError
from forereview.checks.limits import DATA_FORMAT_BY_SUFFIX, MAX_DATA_LENGTH
from forereview.checks.shared.edited_files import clamp_column, get_line_text, iter_edited_files
from forereview.checks.shared.git_filters import find_filtered_paths
from forereview.core import file_types
from forereview.core.change import ChangedFile
from forereview.core.finding import Finding

RULE = Rule(
    name="data-syntax",
    category="correctness",
    severity="high",
    explanation="This file does not parse, so any program that reads it will fail. "
    "The error is at or near the marked position.",
    example=RuleExample(
        {"package.json": '{\n  "name": "shop"\n}\n'},
        {"package.json": '{\n  "name": "shop"\n  "private": true\n}\n'},
    ),
)
_STRICT_JSON_NAMES = ("package.json", "package-lock.json", "composer.json")
# Files whose consumers accept comments and trailing commas.
_JSONC_PATH = (
    r"\.jsonc$|(^|/)\.(vscode|devcontainer|zed|cursor|config)/|(^|/)(\.[^/]*|([tj]sconfig|appsettings|launchSettings"
    r"|devcontainer|deno|biome|turbo|nx|rush|tslint|typedoc|c[sS]pell|pyrightconfig|api-extractor|wrangler"
    r"|renovate|settings|keybindings|language-configuration|[^/]*-theme|[^/]*\.tsconfig)([.-][^/]*)?)\.json$"
)


def _run_check(context: CheckContext) -> list[Finding]:
    findings = list(_find_errors(context))
    filtered_paths = find_filtered_paths(context, [finding.path for finding in findings])
    return [finding for finding in findings if finding.path not in filtered_paths]


def _find_errors(context: CheckContext) -> Iterator[Finding]:
    for file, text in iter_edited_files(context):
        data_format = _get_data_format(file.path)
        if not data_format or len(text) > MAX_DATA_LENGTH[data_format]:
            continue
        error = _find_syntax_error(data_format, file.path, text)
        if not error or _is_exempt(data_format, file.path, text, error):
            continue
        if not _was_invalid(data_format, file):
            yield _build_finding(data_format, file, error)


def _get_data_format(path: str) -> str | None:
    return DATA_FORMAT_BY_SUFFIX.get(file_types.get_suffix(path))


def _was_invalid(data_format: str, file: ChangedFile) -> bool:
    if not file.before or _get_data_format(file.old_path) != data_format:
        return False
    return _find_syntax_error(data_format, file.path, file.before) is not None


def _build_finding(data_format: str, file: ChangedFile, error: DataSyntaxError) -> Finding:
    title = f"Not valid {data_format}: {error.message[:1].lower()}{error.message[1:]}"
    column = clamp_column(error.column, file.lines[error.line - 1])
    severity = RULE.severity
    if file.before is None and "expected <document start>" in error.message:
        # A fragment that a script appends to other YAML starts indented, and may dedent past its start.
        severity = "medium"
    return RULE.build_finding(
        file.path, error.line, title, severity=severity, column=column, end_column=column + 1
    )


def _find_syntax_error(data_format: str, path: str, text: str) -> DataSyntaxError | None:
    if data_format == "YAML":
        return parsers.find_yaml_error(text)
    if data_format == "TOML":
        return parsers.find_toml_error(text)
    return _find_json_dialect_error(path, text)


def _find_json_dialect_error(path: str, text: str) -> DataSyntaxError | None:
    """Return the first error in `text`, allowing JSON Lines and JSONC unless `path` requires strict JSON."""
    error = parsers.find_json_error(text)
    if not error or path.rpartition("/")[2] in _STRICT_JSON_NAMES:
        return error
    uncommented_text = parsers.blank_comments(text)
    if not uncommented_text.strip() or (error.message == "Extra data" and _is_json_lines(text)):
        return None
    if uncommented_text == text and not re.search(_JSONC_PATH, path):
        return error
    return parsers.find_json_error(parsers.blank_trailing_commas(uncommented_text))


def _is_json_lines(text: str) -> bool:
    return not any(parsers.find_json_error(line) for line in text.split("\n") if line.strip())


def _is_exempt(data_format: str, path: str, text: str, error: DataSyntaxError) -> bool:
    """Return whether `text` is test data or a template, or `error` comes from its encoding."""
    has_front_matter = data_format == "JSON" and text.startswith("---\n")
    if has_front_matter or "\ufffd" in get_line_text(text, error.line):
        return True
    # GitHub's files have names such as `test.yml` and `ISSUE_TEMPLATE`, and `${{ }}` expressions.
    if not path.startswith(".github/") and (_is_test_data(path) or _is_marked_as_template(path, text)):
        return True
    if path.startswith(".github/workflows/"):
        return False
    return _is_caused_by_template_syntax(data_format, path, text, error)


def _is_test_data(path: str) -> bool:
    # Only the directory counts, because a name such as `docker-compose.test.yml` is not a fixture's.
    if file_types.is_test_path(path.rpartition("/")[0]):
        return True
    return file_types.is_fixture_path(path) or file_types.is_named_as_invalid(path)


def _is_marked_as_template(path: str, text: str) -> bool:
    if file_types.has_template_tags(text):
        return True
    return file_types.is_template_path(path) and bool(re.search(r"\{\{|\{%|<%|\$", path + text))


def _is_caused_by_template_syntax(data_format: str, path: str, text: str, error: DataSyntaxError) -> bool:
    """Return whether a directive or a placeholder explains `error`. An unrelated placeholder does not."""
    if templates.has_directive(text):
        return True
    # YAML reads most placeholders as plain text, so one at the error's position need not be its cause.
    if data_format != "YAML":
        text_at_error = get_line_text(text, error.line)[error.column - 1 :]
        if templates.starts_with_placeholder(text_at_error):
            return True
    expansions = templates.generate_expansions(text)
    return any(_find_syntax_error(data_format, path, expansion) is None for expansion in expansions)


CHECK = Check((RULE,), _run_check)
