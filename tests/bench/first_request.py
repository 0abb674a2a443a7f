"""Measure the CPU time before the first request: python -m tests.bench.first_request CLONES_DIRECTORY"""

import os
import statistics
import subprocess
import sys
import time

import psutil

from tests.bench.replay import clear_cache, create_shared_clone, find_clone, stage_change
from tests.bench.timing import FOREREVIEW, isolated_directory, print_target
from tests.support.model import FakeModel

REPOSITORIES = ("sanic-org/sanic", "django/django", "sveltejs/svelte")
MIN_FILE_COUNT = 100
ROUND_COUNT = 3


def stage_latest_commits(repo):
    """Stage the fewest latest commits that together change MIN_FILE_COUNT files, and return that count."""
    head = repo.run_git("rev-parse", "HEAD")
    for base in repo.run_git("rev-list", "--first-parent", "HEAD").split():
        file_count = len(repo.run_git("diff", "--name-only", base, head).splitlines())
        if file_count >= MIN_FILE_COUNT:
            stage_change(repo, base, head, with_files=True)
            return file_count
    raise SystemExit(f"The history changes fewer than {MIN_FILE_COUNT} files.")


def measure_review(repo, model):
    """Return the CPU seconds, children included, up to the first request, and the wall seconds in all."""
    clear_cache()
    model.requests.clear()
    model.request_received.clear()
    start_time = time.monotonic()
    with subprocess.Popen([FOREREVIEW], cwd=repo.root, stdout=subprocess.DEVNULL) as process:
        assert model.request_received.wait(120)
        times = psutil.Process(process.pid).cpu_times()
    return (
        times.user + times.system + times.children_user + times.children_system,
        time.monotonic() - start_time,
    )


def main(clones_directory):
    with isolated_directory() as directory:
        model = FakeModel()
        os.environ.update(model.environment)
        for index, name in enumerate(REPOSITORIES):
            repo = create_shared_clone(find_clone(clones_directory, name), directory / str(index))
            file_count = stage_latest_commits(repo)
            cpu_times, wall_times = zip(
                *(measure_review(repo, model) for _ in range(ROUND_COUNT)), strict=True
            )
            kilobytes = sum(len(request.raw) for request in model.requests) / 1000
            print(
                f"{name}: {file_count} files, {len(model.requests)} requests, {kilobytes:,.0f} KB, "
                f"{statistics.median(wall_times):.1f} s in all"
            )
            print_target("CPU before the first request", statistics.median(cpu_times), 2, " s")


if __name__ == "__main__":
    main(*sys.argv[1:])
