"""Decide whether a syntax error that ruff reports is real, or is Python 2, a template or another dialect."""

import re

from forereview.checks.python_errors import python2
from forereview.checks.python_errors.project_config import PythonProject
from forereview.checks.python_errors.ruff import LintResult, RuffDiagnostic
from forereview.checks.shared.edited_files import get_line_text
from forereview.core.change import ChangedFile
from forereview.core.file_types import has_template_tags, is_template_path

_CONFLICT_MARKERS = ("<" * 7 + " ", ">" * 7 + " ")
_IPYTHON_MAGIC = r"\s*(%%?[a-z]|![a-z])"
_CUSTOM_CODEC = r"(?i)(#.*\n)?#.*coding[:=]\s*(?!utf|latin|iso|ascii|cp\d|us-)\w"
_TEMPLATE_PLACEHOLDER = r"\{[{%]|\$|%\(|<%|@\w+@"
# Within brackets, ruff reports an error up to this many lines before its cause.
_ERROR_WINDOW_LINES = 10


def needs_python2_rewrite(path: str, text: str, result: LintResult, project: PythonProject) -> bool:
    """Return whether Python 2 syntax in `text` may be the cause of the diagnostics in `result`."""
    if result.syntax_errors:
        start = result.syntax_errors[0].line - 1
        window = "\n".join(text.split("\n")[start:][:_ERROR_WINDOW_LINES])
        return python2.rewrite_as_python3(window) != window
    # `except A, b:` binds `b` in Python 2. Since Python 3.14 it names a second exception class.
    undefined_names = (diagnostic.name for diagnostic in result.undefined_names)
    if python2.find_comma_targets(text).isdisjoint(undefined_names) or python2.has_python3_syntax(text):
        return False
    version = project.get_min_version(path)
    return version is None or version < (3, 0)


def is_real_syntax_error(
    file: ChangedFile, error: RuffDiagnostic, parses_after_rewrite: bool, project: PythonProject
) -> bool:
    """Return whether `error` stops `file` from running.

    `parses_after_rewrite` is whether ruff accepts the file once its Python 2 syntax is rewritten.
    """
    text = file.after or ""
    line = get_line_text(text, error.line)
    if _is_preprocessed(text, line) or _is_template(file.path, text, line):
        return False
    if line.startswith(_CONFLICT_MARKERS):
        # The conflict-marker rule reports this more precisely.
        return False
    if python2.has_python3_syntax(text):
        return True
    if not parses_after_rewrite and not _may_be_valid_python2(text, line, error):
        return True
    if python2.has_python2_shebang(text) or python2.has_python2_syntax(file.before or ""):
        return False
    return not project.has_python2(file.path)


def _may_be_valid_python2(text: str, line: str, error: RuffDiagnostic) -> bool:
    """Return whether `text` may have Python 2 syntax that the rewrite does not handle."""
    from forereview.syntax.parser import parse_tree

    has_python2_hint = (
        "\t" in text or python2.rewrite_as_python3(text) != text or re.search(r"\b(def|lambda)\b", line)
    )
    if not has_python2_hint or error.message.endswith("found newline"):
        return False
    # Tree-sitter's grammar accepts the rest of Python 2: tuple parameters, and tabs mixed with spaces.
    return parse_tree("python", text).find(kind="ERROR") is None


def _is_preprocessed(text: str, line: str) -> bool:
    """Return whether `line` is in another encoding, or a codec or IPython transforms the source."""
    return "\ufffd" in line or bool(re.match(_IPYTHON_MAGIC, line) or re.match(_CUSTOM_CODEC, text))


def _is_template(path: str, text: str, line: str) -> bool:
    if is_template_path(path) and re.search(_TEMPLATE_PLACEHOLDER, text):
        return True
    return has_template_tags(line) or "cookiecutter." in line or "{{" in path
