"""Run the benchmarks of speed and size: python -m tests.bench CLONES_DIRECTORY [NAME...]"""

import subprocess
import sys

BENCHMARKS = ("commands", "commit", "first_request", "editor", "checks", "ci", "history", "sizes")
_BENCHMARKS_WITHOUT_CLONES = ("editor", "history", "sizes")


def main(clones_directory, *names):
    exit_code = 0
    for name in names or BENCHMARKS:
        print(f"\n== {name}", flush=True)
        command = [sys.executable, "-u", "-m", f"tests.bench.{name}"]
        if name not in _BENCHMARKS_WITHOUT_CLONES:
            command.append(clones_directory)
        if subprocess.run(command).returncode != 0:
            exit_code = 1
    return exit_code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
