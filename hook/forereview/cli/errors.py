"""Reporting of the exception that ended a command."""

import sys
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import platformdirs

from forereview import __version__
from forereview.cli.exit_codes import EXIT_INTERNAL_ERROR, EXIT_USAGE_ERROR
from forereview.cli.terminal import detect_style, write_stdout
from forereview.core.errors import UserError
from forereview.reports.escaping import escape_line
from forereview.reports.json_report import format_json, serialize_error
from forereview.secret_scan.masking import mask_secrets


def report_error(error: Exception, argv: Sequence[str]) -> int:
    """Print `error` in the format that `argv` requests, and return the exit code."""
    if isinstance(error, UserError):
        message = detect_style(sys.stderr).substitute_command(mask_secrets(str(error)))
        _print_error(error.code, message, argv)
        return EXIT_USAGE_ERROR
    _print_error("internal", f"internal error ({type(error).__name__}). {_write_error_log(error)}", argv)
    return EXIT_INTERNAL_ERROR


def _print_error(code: str, message: str, argv: Sequence[str]) -> None:
    if _requests_json(argv):
        # The error may be that stdout cannot be written.
        with suppress(UserError):
            write_stdout(format_json(serialize_error(code, message)))
    else:
        print(f"forereview: error: {escape_line(message)}", file=sys.stderr)


def _requests_json(argv: Sequence[str]) -> bool:
    """Return whether `argv` has `--format json`. It is not parsed, because parsing may be what failed."""
    arguments = [argument.lower() for argument in argv]
    return "--format=json" in arguments or ("--format", "json") in pairwise(arguments)


def _write_error_log(error: Exception) -> str:
    """Write the masked traceback of `error` to a log file, and return a sentence that names the file."""
    directory = platformdirs.user_log_path("forereview", appauthor=False)
    file = directory / f"error-{time.strftime('%Y%m%d-%H%M%S')}.log"
    text = f"forereview {__version__}, Python {sys.version}\n" + "".join(traceback.format_exception(error))
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_text(mask_secrets(text), "utf-8", "replace")
    except OSError as write_error:
        return f"No log could be written to {file}: {write_error.strerror}."
    return f"The details are in {file}"
