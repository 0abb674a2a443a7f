"""Measurement of the wall time and peak memory of processes."""

import json
import os
import statistics
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.support.installation import find_program
from tests.support.isolation import build_isolated_environment

FOREREVIEW = find_program("forereview")
FLOOR_COMMAND = [sys.executable, "-c", "import argparse, json, subprocess, tomllib, diskcache, platformdirs"]
SDK_IMPORT_COMMAND = [sys.executable, "-c", "import anthropic"]

# A child's peak memory starts at its parent's, so a small launcher process starts the measured command.
_LAUNCHER = """
import os, sys, time
redirections = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_RDWR, 0) for n in (0, 1, 2)]
started = time.perf_counter()
process_id = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=redirections)
_, status, usage = os.wait4(process_id, 0)
peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print([time.perf_counter() - started, peak, os.waitstatus_to_exitcode(status)])
"""


class BenchmarkCase(NamedTuple):
    command: list
    cwd: Path = Path()
    setup: object = None
    """A function that runs before each measurement, and is not timed."""
    exit_codes: tuple = (0, 1)


class Measurement(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds * 1000:,.0f} ms, {self.megabytes:.0f} MB"


def measure_once(case):
    if case.setup:
        case.setup()
    command = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, case.command)]
    seconds, megabytes, exit_code = json.loads(subprocess.check_output(command, cwd=case.cwd))
    assert exit_code in case.exit_codes, f"{case.command} exited with {exit_code}"
    return Measurement(seconds, megabytes)


def measure_interleaved(cases, round_count):
    """Return the median time and peak memory by name. `cases` alternate, after one warm-up round."""
    for case in cases.values():
        measure_once(case)
    samples_by_name = {name: [] for name in cases}
    for _ in range(round_count):
        for name, case in cases.items():
            samples_by_name[name].append(measure_once(case))
    measurements = {}
    for name, samples in samples_by_name.items():
        median_seconds = statistics.median(sample.seconds for sample in samples)
        measurements[name] = Measurement(median_seconds, max(sample.megabytes for sample in samples))
    return measurements


def print_target(name, value, limit, unit="x"):
    outcome = "met" if value <= limit else "MISSED"
    print(f"{name}: {value:,.2f}{unit}, target {limit:,}{unit}: {outcome}")


@contextmanager
def isolated_directory():
    """Yield a temporary directory, and isolate this process from the user's settings, keys and cache."""
    with TemporaryDirectory() as directory:
        home = Path(directory).resolve() / "home"
        home.mkdir()
        for name, value in build_isolated_environment(home).items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        yield home.parent
