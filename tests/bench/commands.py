"""Every command and entry point on three sizes of input: python -m tests.bench.commands CLONES_DIRECTORY

It prints a Markdown table. detect-secrets-hook and gitleaks have to be on PATH.
"""

import asyncio
import os
import shutil
import statistics
import sys
import time

import psutil

from tests.bench.editor import get_rss_megabytes
from tests.bench.replay import clear_cache, create_shared_clone, find_clone, stage_change
from tests.bench.timing import (
    FLOOR_COMMAND,
    FOREREVIEW,
    SDK_IMPORT_COMMAND,
    BenchmarkCase,
    Measurement,
    isolated_directory,
    measure_interleaved,
    print_target,
)
from tests.support.editor import start_editor
from tests.support.model import FakeModel, build_message_response, build_raw_finding

MIN_FILE_COUNTS = {"httpie/cli": 2, "sanic-org/sanic": 20, "sveltejs/svelte": 200}
"""The minimum number of source files in the staged change, by repository."""
ROUND_COUNT = 5
FAST_CASES = ("`--help`", "Hook, repeated", "`dismiss`", "Hook, empty commit")


def report_first_added_line(request):
    for unit, (path, text) in enumerate(request.units, 1):
        for line in text.split("\n"):
            if line.startswith("+ ") and len(line.strip()) > 20:
                return build_message_response(
                    {"findings": [build_raw_finding(path, line[1:], unit=unit, replacement=f"{line[1:]}X")]}
                )
    return None


def stage_recent_commits(clone, destination, min_file_count):
    """Stage the newest commits as one change that has at least `min_file_count` source files."""
    repo = create_shared_clone(clone, destination)
    head, *older = repo.run_git("rev-list", "--first-parent", "-2000", "HEAD").split()
    for base in older:
        paths = repo.run_git("diff", "--name-only", "--diff-filter=d", base, head).split("\n")
        if sum(path.endswith((".py", ".js")) for path in paths) >= min_file_count:
            stage_change(repo, base, head, with_files=True)
            return repo, base, head, paths
    raise SystemExit(f"{clone} has too short a history.")


def build_cases(repo, base, head, paths):
    def build_case(*arguments, setup=None, exit_codes=(0, 1)):
        return BenchmarkCase([FOREREVIEW, *arguments], repo.root, setup, exit_codes)

    def reset_state_file():
        stage_change(repo, base, head, with_files=True)

    finding_id = next(finding["id"] for finding in repo.review()["findings"] if finding["replacement"])
    hook = ["git", "hook", "run", "pre-commit"]
    read_only_cases = {
        "Start-up floor": BenchmarkCase(FLOOR_COMMAND),
        "SDK import": BenchmarkCase(SDK_IMPORT_COMMAND),
        "detect-secrets": BenchmarkCase([shutil.which("detect-secrets-hook"), *paths], repo.root),
        "gitleaks": BenchmarkCase([shutil.which("gitleaks"), "git", "--staged"], repo.root),
        "`--offline`, cold": build_case("--offline", setup=clear_cache),
        "`--all-files --offline`, cold": build_case("--all-files", "--offline", setup=clear_cache),
        "`--dry-run`, cold": build_case("--dry-run", setup=clear_cache),
        "`ci --base`, cold": build_case("ci", "--base", base, "--head", head, setup=clear_cache),
        "Hook, cold": BenchmarkCase(hook, repo.root, clear_cache),
        "Hook, repeated": BenchmarkCase(hook, repo.root),
        "`--working-tree`, after that": build_case("--working-tree"),
        "`--help`": build_case("--help"),
        "`explain --offline`": build_case("explain", finding_id, "--offline", exit_codes=(0,)),
        "`fix --dry-run`": build_case("fix", finding_id, "--dry-run", exit_codes=(0,)),
        "`message`": build_case("message", exit_codes=(0,)),
        "`history`": build_case("history", exit_codes=(0,)),
        "`doctor`": build_case("doctor"),
        "`cache info`": build_case("cache", "info", exit_codes=(0,)),
    }
    mutating_cases = {
        "`dismiss`": build_case("dismiss", finding_id, setup=reset_state_file, exit_codes=(0,)),
        "`state list`": build_case("state", "list", exit_codes=(0,)),
        "`state prune`": build_case("state", "prune", exit_codes=(0,)),
        "`restore`": build_case("restore", finding_id, exit_codes=(0,)),
        "`baseline`": build_case("baseline", setup=reset_state_file, exit_codes=(0,)),
        "Hook, empty commit": BenchmarkCase(
            hook, repo.root, lambda: stage_change(repo, head, head, with_files=True), (0,)
        ),
    }
    return read_only_cases, mutating_cases


async def measure_editor(repo, paths):
    file = max((repo.root / path for path in paths if path.endswith((".py", ".js"))), key=os.path.getsize)
    text = file.read_text("utf-8")
    durations = []
    async with start_editor(repo.root) as editor:
        await editor.open_file(file)
        for number in range(100):
            started = time.perf_counter()
            await editor.set_text(file, text + "\n" * (number + 1))
            durations.append(time.perf_counter() - started)
        size = get_rss_megabytes(psutil.Process(editor.client._server.pid))
    return {"Editor, an edit (p95)": Measurement(statistics.quantiles(durations, n=20)[-1], size)}


def measure_floor_ratio(case):
    """Return the time of `case` over the start-up floor. The ratio is noisy, so it gets extra rounds."""
    floor, command = measure_interleaved(
        {"floor": BenchmarkCase(FLOOR_COMMAND), "command": case}, 5 * ROUND_COUNT
    ).values()
    return command.seconds / floor.seconds


def main(clones_directory):
    sources = {name: find_clone(clones_directory, name) for name in MIN_FILE_COUNTS}
    columns = {}
    ratios = {row: [] for row in FAST_CASES}
    with isolated_directory() as directory:
        model = FakeModel()
        model.script["findings"] = report_first_added_line
        os.environ.update(model.environment, FOREREVIEW_MAX_COST="100", FOREREVIEW_MAX_COST_PER_DAY="10000")
        for name, min_file_count in MIN_FILE_COUNTS.items():
            repo, base, head, paths = stage_recent_commits(
                sources[name], directory / name.replace("/", "-"), min_file_count
            )
            repo.run_cli("init")
            heading = f"{name}: {len(paths)} of {len(repo.run_git('ls-files').splitlines()):,} files"
            read_only_cases, mutating_cases = build_cases(repo, base, head, paths)
            measurements = columns[heading] = asyncio.run(measure_editor(repo, paths))
            for cases in (read_only_cases, mutating_cases):
                measurements |= measure_interleaved(cases, ROUND_COUNT)
                for row in filter(cases.get, FAST_CASES):
                    ratios[row].append(measure_floor_ratio(cases[row]))
    print("| Work |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for row in next(iter(columns.values())):
        print(f"| {row} |", " | ".join(str(measurements[row]) for measurements in columns.values()), "|")
    for row, values in ratios.items():
        print_target(f"{row} / floor, at worst", max(values), 1.5)


if __name__ == "__main__":
    main(*sys.argv[1:])
