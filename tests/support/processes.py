"""A review that a test observes while it runs."""

import subprocess
import time

from tests.support.repo import CLI_COMMAND


def start_review(repo):
    return subprocess.Popen(
        CLI_COMMAND,
        cwd=repo.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"the condition was still false after {timeout} s"
        time.sleep(0.02)
