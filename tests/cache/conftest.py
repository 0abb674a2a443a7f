"""Fixtures for tests of the state that processes share."""

import json
import subprocess
import sys
from contextlib import ExitStack, closing
from typing import NamedTuple

import pytest

from forereview_cache.store import open_result_cache

CHILD_SCRIPT = """
import json, sys
from forereview_cache.leases import RequestLeases
from forereview_cache.spending import SpendingTracker
from forereview_cache.store import open_result_cache
print(flush=True)
input()
{setup}
print(json.dumps({expression}), flush=True)
sys.stdin.read()
"""


class ConcurrentRun(NamedTuple):
    processes: list[subprocess.Popen]
    results: list


@pytest.fixture
def run_concurrently():
    """Return a function that runs `setup` and evaluates `expression` in several processes at the same time.

    The processes stay alive until the test ends.
    """
    with ExitStack() as stack:

        def start_processes(process_count, setup, expression):
            command = [sys.executable, "-c", CHILD_SCRIPT.format(setup=setup, expression=expression)]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            processes = [
                stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(process_count)
            ]
            for process in processes:
                process.stdout.readline()
            for process in processes:
                print(file=process.stdin, flush=True)
            return ConcurrentRun(processes, [json.loads(process.stdout.readline()) for process in processes])

        yield start_processes


@pytest.fixture
def store():
    with closing(open_result_cache()) as store:
        yield store
