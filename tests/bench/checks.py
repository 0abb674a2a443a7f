"""The checks compared with similar tools: python -m tests.bench.checks CLONES_DIRECTORY

gitleaks, detect-secrets-hook and bandit have to be on PATH.
"""

import shutil
import sys
import sysconfig
from pathlib import Path

from tests.bench.replay import clear_cache, create_shared_clone, find_clone, stage_change
from tests.bench.timing import (
    FLOOR_COMMAND,
    FOREREVIEW,
    BenchmarkCase,
    isolated_directory,
    measure_interleaved,
    print_target,
)
from tests.support.repo import Repo

OFFLINE_COMMAND = [FOREREVIEW, "--offline"]
_EXCLUDED_DIRECTORIES = {"test", "tests", "idle_test", "site-packages"}


def stage_three_file_commit(clone, destination):
    """Stage the newest commit that modifies exactly three files, all Python. Return the root and paths."""
    repo = create_shared_clone(clone, destination)
    log = repo.run_git("log", "-1500", "--no-merges", "--no-renames", "--name-status", "--format=%x00%H")
    for entry in log.split("\0")[1:]:
        commit, *fields = entry.split()
        statuses = fields[0::2]
        paths = fields[1::2]
        if statuses == ["M"] * 3 and all(path.endswith(".py") for path in paths):
            stage_change(repo, f"{commit}~", commit, with_files=True)
            byte_count = sum((repo.root / path).stat().st_size for path in paths)
            print(f"{destination.name} {commit[:8]}: {byte_count:,} bytes")
            return repo.root, paths
    raise SystemExit(f"{clone} has no recent commit that modifies exactly three Python files.")


def create_stdlib_repo(destination, copy_count=1):
    """Commit `copy_count` copies of the standard library, and return the repository's root."""
    stdlib = Path(sysconfig.get_path("stdlib"))
    paths = [file.relative_to(stdlib) for file in stdlib.rglob("*.py")]
    paths = [path for path in paths if _EXCLUDED_DIRECTORIES.isdisjoint(path.parts)]
    repo = Repo.create(destination)
    for index in range(copy_count):
        # Git and the cache would deduplicate identical copies.
        suffix = f"\n# {index}\n".encode()
        repo.write({f"c{index}/{path}": (stdlib / path).read_bytes() + suffix for path in paths})
    repo.run_git("add", "--all")
    repo.run_git("-c", "gc.auto=0", "commit", "-q", "-m", "library")
    repo.run_git("gc", "-q")
    return repo.root


def measure_and_print(cases, round_count):
    measurements = measure_interleaved(cases, round_count)
    for name, measurement in measurements.items():
        print(f"  {name}: {measurement}")
    return list(measurements.values())


def main(clones_directory):
    peers = {
        name: shutil.which(name) or sys.exit(f"Install {name}.")
        for name in ("gitleaks", "detect-secrets-hook", "bandit")
    }
    click, ansible = (
        find_clone(clones_directory, "pallets/click"),
        find_clone(clones_directory, "ansible/ansible"),
    )
    with isolated_directory() as directory:
        click_root, paths = stage_three_file_commit(click, directory / "click")
        ansible_root, _ = stage_three_file_commit(ansible, directory / "ansible")
        cases = {
            "floor": BenchmarkCase(FLOOR_COMMAND),
            "detect-secrets": BenchmarkCase([peers["detect-secrets-hook"], *paths], click_root),
            "click": BenchmarkCase(OFFLINE_COMMAND, click_root, clear_cache),
            "ansible": BenchmarkCase(OFFLINE_COMMAND, ansible_root, clear_cache),
        }
        _, peer, forereview, in_ansible = measure_and_print(cases, 9)
        print_target("3 files / detect-secrets", forereview.seconds / peer.seconds, 0.25)
        print_target("3 files, memory", forereview.megabytes, 100, " MB")
        print_target("ansible / click", in_ansible.seconds / forereview.seconds, 2)

        stdlib_root = create_stdlib_repo(directory / "library")
        cases = {
            "gitleaks": BenchmarkCase(
                [peers["gitleaks"], "detect", "--no-git", "--source", "c0"], stdlib_root
            ),
            "secrets": BenchmarkCase(
                [*OFFLINE_COMMAND, "--all-files", "--only", "secrets"], stdlib_root, clear_cache
            ),
        }
        peer, forereview = measure_and_print(cases, 7)
        print_target("secrets / gitleaks", forereview.seconds / peer.seconds, 0.3)
        cases = {
            "bandit": BenchmarkCase([peers["bandit"], "-q", "-r", "c0"], stdlib_root),
            "all checks": BenchmarkCase([*OFFLINE_COMMAND, "--all-files"], stdlib_root, clear_cache),
            "ten times the tree": BenchmarkCase(
                [*OFFLINE_COMMAND, "--all-files"], create_stdlib_repo(directory / "ten", 10), clear_cache
            ),
        }
        peer, forereview, tenfold = measure_and_print(cases, 1)
        print_target("all checks / bandit", forereview.seconds / peer.seconds, 0.15)
        print_target("all checks, memory", forereview.megabytes, 400, " MB")
        print_target("ten times the tree", tenfold.seconds / forereview.seconds, 11)


if __name__ == "__main__":
    main(*sys.argv[1:])
