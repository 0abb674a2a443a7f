"""Writing to stdout, and detection of the terminal's capabilities."""

import errno
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import TextIO

from forereview.core.errors import UserError
from forereview.reports.escaping import escape_lines
from forereview.reports.terminal_style import TerminalStyle

MAX_WIDTH = 110
_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 0x4
# Each is set by a tool that adds this installation to PATH only for the duration of the run.
_TEMPORARY_PATH_VARIABLES = ("PRE_COMMIT", "UV", "PIPX_HOME")


def write_stdout(text: str) -> None:
    """Write `text` unchanged. A closed pipe, as after `head`, is ignored, so the exit code is unaffected."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise UserError("unwritable", f"The output cannot be written: {error.strerror}.") from None


def print_message(message: str) -> None:
    """Print `message` escaped, with each `forereview` command in it changed to run this installation."""
    write_stdout(escape_lines(detect_style(sys.stdout).substitute_command(message)) + "\n")


def detect_style(stream: TextIO) -> TerminalStyle:
    width = MAX_WIDTH
    if stream.isatty():
        width = min(shutil.get_terminal_size().columns, MAX_WIDTH)
    return TerminalStyle(get_executable_command(), _should_use_colour(stream), width)


def get_executable_command() -> str:
    """Return a command that runs this installation in the user's shell."""
    script = shutil.which("forereview", path=os.path.dirname(sys.executable))
    if _is_on_user_path(script):
        return "forereview"
    if script:
        return _quote_program(script)
    return f"{_quote_program(sys.executable)} -E -P -m forereview"


def _is_on_user_path(script: str | None) -> bool:
    """Return whether `forereview`, in the user's shell, resolves to `script` or to the running program."""
    if any(name in os.environ for name in _TEMPORARY_PATH_VARIABLES):
        return False
    program = shutil.which("forereview")
    if program is None:
        return False
    return os.path.realpath(program) in (os.path.realpath(script or ""), os.path.realpath(sys.argv[0]))


def _quote_program(program: str) -> str:
    """Quote the path `program`. Both sh and cmd accept forward slashes and double quotes."""
    path = Path(program).as_posix()
    if os.name != "nt" and not set(path).isdisjoint('$`"\\!'):
        return shlex.quote(path)
    if all(character.isalnum() or character in "/:._-+@" for character in path):
        return path
    return f'"{path}"'


def _should_use_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if stream.isatty() and os.environ.get("TERM") != "dumb" and _enable_escape_sequences(stream):
        return True
    return bool(os.environ.get("FORCE_COLOR"))


def _enable_escape_sequences(stream: TextIO) -> bool:
    """Return whether the terminal of `stream` interprets ANSI escapes. Windows must be told to."""
    if sys.platform == "win32":
        import msvcrt
        from ctypes import byref, windll, wintypes

        handle = wintypes.HANDLE(msvcrt.get_osfhandle(stream.fileno()))
        mode = wintypes.DWORD()
        return bool(
            windll.kernel32.GetConsoleMode(handle, byref(mode))
            and windll.kernel32.SetConsoleMode(handle, mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING)
        )
    return True
