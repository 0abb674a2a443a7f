"""Process-wide set-up, which only the console scripts apply."""

import io
import os
import signal
import sys


def ensure_utf8_mode() -> None:
    """Restart the interpreter in UTF-8 mode, if it decodes file names with another encoding.

    Otherwise a non-ASCII path would match no glob, record or model response. Python selects that encoding
    only at start-up.
    """
    if sys.getfilesystemencoding() != "utf-8":
        if os.isatty(1):
            os.environ.setdefault("PYTHONIOENCODING", sys.stdout.encoding)
        os.environ["PYTHONUTF8"] = "1"
        os.execv(sys.executable, [sys.executable, "-P", "-X", "utf8", *sys.orig_argv[1:]])


def disable_current_directory_search() -> None:
    """Keep Windows from searching the current directory, which is the repository, for `git`."""
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112


def install_signal_handlers() -> None:
    """Raise KeyboardInterrupt on SIGTERM and SIGHUP, so that pending requests release their reservations."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def configure_output_streams() -> None:
    """Set the encoding of stdout and stderr, and escape the characters that it cannot represent."""
    # The hooks start Python with -E, under which it ignores this variable.
    requested_encoding = os.environ.get("PYTHONIOENCODING", "").partition(":")[0]
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        encoding = requested_encoding or None
        if encoding is None and not stream.isatty():
            # Windows gives a pipe its legacy code page, but pre-commit, Git Bash and CI logs read UTF-8.
            encoding = "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")
