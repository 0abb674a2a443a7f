"""A commit's time and bytes: python -m tests.bench.commit CLONES_DIRECTORY"""

import json
import os
import sys
from typing import NamedTuple

from tests.bench.replay import clear_cache, create_shared_clone, find_clone, stage_change
from tests.bench.timing import (
    FLOOR_COMMAND,
    FOREREVIEW,
    SDK_IMPORT_COMMAND,
    BenchmarkCase,
    isolated_directory,
    measure_interleaved,
    print_target,
)
from tests.support.model import FakeModel, build_raw_finding

COMMIT = "607316f9"
PATH = "src/click/termui.py"
LINE = "if isinstance(show_default, str):"


class RequestSize(NamedTuple):
    total_bytes: int
    prefix_bytes: int
    unit_count: int


def main(clones_directory):
    clone = find_clone(clones_directory, "pallets/click")
    with isolated_directory() as directory:
        model = FakeModel()
        model.findings = [build_raw_finding(PATH, LINE)]
        os.environ.update(model.environment)
        # A user's cache miss includes the discovery of the keyring backends.
        del os.environ["PYTHON_KEYRING_BACKEND"]
        repo = create_shared_clone(clone, directory / "click")
        stage_change(repo, f"{COMMIT}~", COMMIT, with_files=True)
        cases = {
            "start-up floor": BenchmarkCase(FLOOR_COMMAND),
            "SDK import": BenchmarkCase(SDK_IMPORT_COMMAND),
            "miss": BenchmarkCase([FOREREVIEW], repo.root, clear_cache, (1,)),
            "repeat": BenchmarkCase([FOREREVIEW], repo.root, exit_codes=(1,)),
        }
        measurements = measure_interleaved(cases, 15)
        for name, measurement in measurements.items():
            print(f"{name}: {measurement}")
        print_target(
            "repeat / floor", measurements["repeat"].seconds / measurements["start-up floor"].seconds, 1.5
        )
        print_target("repeat, memory", measurements["repeat"].megabytes, 40, " MB")
        print_target(
            "miss / SDK import", measurements["miss"].seconds / measurements["SDK import"].seconds, 0.8
        )

        clear_cache()
        print_target("first review", measure_requests(repo, model).total_bytes / 1000, 32, " KB")
        repo.stage(
            {PATH: repo.read(PATH).replace(LINE, "if show_default and isinstance(show_default, str):")}
        )
        model.findings = []
        total, prefix, unit_count = measure_requests(repo, model)
        print(f"one-line fix: {unit_count} unit, {total:,} bytes, of which {prefix:,} are the cached prefix")
        print_target("one-line fix, beyond the prefix", (total - prefix) / 1000, 8, " KB")


def measure_requests(repo, model):
    """Review `repo`, and return the size of the detection requests that `model` receives."""
    model.requests.clear()
    repo.review()
    requests = model.get_requests()
    prefixes = [json.dumps(request.body["system"], ensure_ascii=False).encode() for request in requests]
    return RequestSize(
        total_bytes=sum(len(request.raw) for request in requests),
        prefix_bytes=sum(map(len, prefixes)),
        unit_count=sum(len(request.units) for request in requests),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
