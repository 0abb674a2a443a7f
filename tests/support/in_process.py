"""Run the command's `main` in the test process, with the environment and streams of a separate process."""

import os
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from unittest import mock

from forereview.cli.main import main
from forereview.settings import credentials
from tests.support.isolation import NO_KEYRING_BACKEND

# The interpreter reads these at start-up, so only a new process obeys a change to one.
_STARTUP_VARIABLES = (
    "PYTHONPATH",
    "PYTHONIOENCODING",
    "PYTHONUTF8",
    "PYTHONHASHSEED",
    "LC_ALL",
    "LANG",
    "TZ",
)
_STARTUP_VALUES = {name: os.environ.get(name) for name in _STARTUP_VARIABLES}
_STREAM_NAMES = ("stdin", "stdout", "stderr")


def can_run_in_process(environment):
    """Return whether `run_in_process` behaves like a new process that starts with `environment`."""
    # The working directory, environment and streams are process-wide, so concurrent runs cannot share them.
    if threading.current_thread() is not threading.main_thread():
        return False
    return all(environment.get(name) == value for name, value in _STARTUP_VALUES.items())


def run_in_process(arguments, directory, environment, stdin):
    """Call `main(arguments)` in `directory`, and return the result as `subprocess.run` would."""
    arguments = [str(argument) for argument in arguments]
    with tempfile.TemporaryDirectory() as stream_directory:
        files = {name: Path(stream_directory, name) for name in _STREAM_NAMES}
        files["stdin"].write_text(stdin, "utf-8")
        with ExitStack() as stack:
            stack.enter_context(chdir(directory))
            stack.enter_context(mock.patch.dict(os.environ, environment, clear=True))
            stack.enter_context(mock.patch.object(sys, "argv", ["forereview", *arguments]))
            # `tempfile` caches the directory that TMPDIR names.
            stack.enter_context(mock.patch.object(tempfile, "tempdir", None))
            if environment.get("PYTHON_KEYRING_BACKEND") == NO_KEYRING_BACKEND:
                stack.enter_context(stub_missing_keyring())
            for descriptor, name in enumerate(_STREAM_NAMES):
                stack.enter_context(_redirect_stream(descriptor, name, files[name]))
            exit_code = main(arguments)
        stdout = files["stdout"].read_text("utf-8", "replace")
        stderr = files["stderr"].read_text("utf-8", "replace")
    return subprocess.CompletedProcess(arguments, exit_code, stdout, stderr)


@contextmanager
def _redirect_stream(descriptor, name, file):
    """Redirect both `descriptor`, which child processes inherit, and `sys.<name>` to `file`."""
    mode = "r" if name == "stdin" else "a"
    original_descriptor = os.dup(descriptor)
    try:
        with file.open(mode, buffering=1, encoding="utf-8", errors="backslashreplace") as stream:
            os.dup2(stream.fileno(), descriptor)
            with mock.patch.object(sys, name, stream):
                yield
    finally:
        os.dup2(original_descriptor, descriptor)
        os.close(original_descriptor)


def stub_missing_keyring():
    """Return the result of a machine without a keyring, without starting the keyring's child process."""
    return mock.patch.multiple(
        credentials.KeyringCall,
        __init__=lambda *_: None,
        wait_for_result=lambda *_: credentials.ApiKey(None, "the keyring"),
    )
