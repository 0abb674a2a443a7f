"""Run ruff on Python source texts, isolated from the repository's paths, settings and cache."""

import json
import os
import subprocess
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

TIMEOUT_SECONDS = 120
_MAX_CACHED_RESULTS = 16
_UNDEFINED_NAME_CODE = "F821"
_IO_ERROR_CODE = "E902"
# Besides F821, these are the errors that Python's compiler raises and ruff's parser does not.
_SELECTED_CODES = "F821,F404,F407,F701,F702,F706,F707"
_OPTIONS = (
    *("check", "--isolated", "--no-cache", "--no-fix", "--exit-zero", "--quiet", "--no-respect-gitignore"),
    *("--target-version", "py315", "--select", _SELECTED_CODES, "--output-format", "json"),
)
# This dict is replaced and never mutated, so threads need no lock.
_cached_results: Mapping[str, LintResult] = {}


class RuffError(Exception):
    """Ruff could not run, or its output could not be read."""


class RuffDiagnostic(NamedTuple):
    line: int
    column: int
    end_column: int
    """0 if the diagnostic ends on a later line."""
    message: str

    @property
    def name(self) -> str:
        """The name that an undefined-name diagnostic reports."""
        return self.message.split("`")[1]


class LintResult(NamedTuple):
    syntax_errors: list[RuffDiagnostic]
    undefined_names: list[RuffDiagnostic]
    """Empty for a text that ruff cannot parse."""


def lint_sources(texts: Iterable[str], environment: Mapping[str, str]) -> dict[str, LintResult]:
    """Return the result for each of `texts`, by text. Raise `RuffError` if ruff fails.

    The latest results are cached, because an editor lints the base version of a file repeatedly.
    """
    global _cached_results
    cached_results = _cached_results
    unique_texts = dict.fromkeys(texts)
    new_results = _lint_batch([text for text in unique_texts if text not in cached_results], environment)
    results = {text: cached_results.get(text) or new_results[text] for text in unique_texts}

    older_entries = [(text, result) for text, result in cached_results.items() if text not in results]
    _cached_results = dict([*older_entries, *results.items()][-_MAX_CACHED_RESULTS:])
    return results


def _lint_batch(texts: list[str], environment: Mapping[str, str]) -> dict[str, LintResult]:
    if not texts:
        return {}
    texts_by_file_name = {f"{index}.py": text for index, text in enumerate(texts)}
    results = {text: LintResult([], []) for text in texts}
    try:
        for report in json.loads(_lint_files(texts_by_file_name, environment)):
            diagnostic = _parse_diagnostic(report)
            result = results[texts_by_file_name[os.path.basename(report["filename"])]]
            if report["code"] == _IO_ERROR_CODE:
                raise RuffError(diagnostic.message)
            if report["code"] == _UNDEFINED_NAME_CODE:
                result.undefined_names.append(diagnostic)
            else:
                result.syntax_errors.append(diagnostic)
    except subprocess.TimeoutExpired:
        raise RuffError(f"it timed out after {TIMEOUT_SECONDS} s") from None
    except (OSError, ImportError, ValueError, LookupError, TypeError) as error:
        raise RuffError(str(error).partition("\n")[0]) from None
    return results


def _parse_diagnostic(report: dict[str, Any]) -> RuffDiagnostic:
    start = report["location"]
    end = report["end_location"]
    end_column = 0
    if end["row"] == start["row"]:
        end_column = end["column"]
    return RuffDiagnostic(start["row"], start["column"], end_column, report["message"])


def _lint_files(texts_by_file_name: dict[str, str], environment: Mapping[str, str]) -> bytes:
    """Return ruff's JSON report. One text is sent on stdin, and several through a temporary directory."""
    if len(texts_by_file_name) == 1:
        ((file_name, text),) = texts_by_file_name.items()
        arguments = ["--stdin-filename", file_name, "-"]
        return _run_ruff(arguments, _encode_source(text), os.path.dirname(_find_executable()), environment)

    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="forereview-", ignore_cleanup_errors=True) as directory:
        for file_name, text in texts_by_file_name.items():
            with open(os.path.join(directory, file_name), "wb") as file:
                file.write(_encode_source(text))
        return _run_ruff(["."], b"", directory, environment)


def _encode_source(text: str) -> bytes:
    if "\n" in text:
        # Ruff would count a lone carriage return as the end of a line, and git does not.
        text = text.replace("\r", " ")
    return text.encode(errors="replace")


def _run_ruff(arguments: list[str], stdin: bytes, directory: str, environment: Mapping[str, str]) -> bytes:
    process_result = subprocess.run(
        [_find_executable(), *_OPTIONS, *arguments],
        input=stdin,
        capture_output=True,
        cwd=directory,
        # RUFF_OUTPUT_FILE, for example, would redirect the report.
        env={name: value for name, value in environment.items() if not name.startswith("RUFF_")},
        timeout=TIMEOUT_SECONDS,
    )
    if process_result.returncode:
        raise RuffError(f"it exited with code {process_result.returncode}")
    return process_result.stdout


@cache
def _find_executable() -> str:
    from ruff import find_ruff_bin  # type: ignore[import-untyped,unused-ignore]

    return str(find_ruff_bin())
