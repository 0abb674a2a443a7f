"""Runs the user's program in an empty directory, and kills it and its children even if forereview is killed.

This is a separate process that uses only the standard library. It reads one line of JSON, and takes the end
of its input to mean that its parent has exited. It prints the program's status and output as JSON.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from threading import Thread

MAX_OUTPUT_BYTES = 1 << 20
CHUNK_BYTES = 1 << 16
DRAIN_TIMEOUT = 1


def _supervise_program(
    command: list[str], prompt: str, timeout: float, environment: dict[str, str], directory: str
) -> dict[str, str]:
    pipe = subprocess.PIPE
    program = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=directory, env=environment, start_new_session=True
    )
    statuses: SimpleQueue[str] = SimpleQueue()
    stdout = bytearray()
    stderr = bytearray()

    def write_stdin() -> None:
        assert program.stdin
        with suppress(OSError), program.stdin:
            program.stdin.write(prompt.encode("utf-8", "replace"))

    def read_stdout() -> None:
        assert program.stdout
        while chunk := os.read(program.stdout.fileno(), CHUNK_BYTES):
            stdout.extend(chunk)
            if len(stdout) > MAX_OUTPUT_BYTES:
                statuses.put("overflow")
                return

    def read_stderr() -> None:
        assert program.stderr
        while chunk := os.read(program.stderr.fileno(), CHUNK_BYTES):
            stderr[:] = stderr[-CHUNK_BYTES:] + chunk

    def wait_for_parent_exit() -> None:
        os.read(sys.stdin.fileno(), 1)
        statuses.put("timeout")

    def wait_for_program_exit() -> None:
        statuses.put(str(program.wait()))

    readers = [_start_thread(read_stdout), _start_thread(read_stderr)]
    for target in (write_stdin, wait_for_parent_exit, wait_for_program_exit):
        _start_thread(target)
    try:
        status = statuses.get(timeout=max(timeout, 0))
    except Empty:
        status = "timeout"
    finally:
        _kill_process_tree(program)
    for reader in readers:
        reader.join(DRAIN_TIMEOUT)
    if len(stdout) > MAX_OUTPUT_BYTES:
        return {"status": "overflow", "stdout": "", "stderr": ""}
    return {
        "status": status,
        "stdout": stdout.decode("utf-8-sig", "replace"),
        "stderr": stderr.decode("utf-8", "replace"),
    }


def _start_thread(target: Callable[[], None]) -> Thread:
    thread = Thread(target=target, daemon=True)
    thread.start()
    return thread


def _kill_process_tree(program: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(program.pid, signal.SIGKILL)
        elif program.returncode is None:
            taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(program.pid)], capture_output=True)


if __name__ == "__main__":
    # On Windows, Ctrl-C reaches this process too.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    job = json.loads(sys.stdin.buffer.readline())
    try:
        with TemporaryDirectory(prefix="forereview-", ignore_cleanup_errors=True) as working_directory:
            result = _supervise_program(**job, directory=working_directory)
    except OSError as error:
        result = {"status": "not started", "stdout": "", "stderr": error.strerror or ""}
    print(json.dumps(result), flush=True)
    os._exit(0)
