"""Shards, and what `ci` adds to a review: python -m tests.bench.ci CLONES_DIRECTORY

The loopback GitHub needs the schemas that .ci/run installs.
"""

import json
import os
import subprocess
import sys
import time

from tests.bench.commit import COMMIT, LINE, PATH
from tests.bench.replay import clear_cache, create_shared_clone, find_clone
from tests.bench.timing import (
    FOREREVIEW,
    BenchmarkCase,
    isolated_directory,
    measure_interleaved,
    print_target,
)
from tests.support.github import GitHub
from tests.support.model import FakeModel, build_message_response, build_raw_finding

SHARD_COUNT = 4


def measure_ci_overhead(clone, directory, model):
    def reset_state():
        clear_cache()
        for items in (host.comments, host.reviews, host.statuses, host.reactions):
            items.clear()

    repo = create_shared_clone(clone, directory / "click")
    model.findings = [build_raw_finding(PATH, LINE)]
    with GitHub() as host:
        host.base, host.head = repo.run_git("rev-parse", f"{COMMIT}~", COMMIT).split()
        env_command = [
            "env",
            *(f"{name}={value}" for name, value in host.build_environment(directory).items()),
        ]
        cases = {
            "review --base": BenchmarkCase(
                [FOREREVIEW, "--base", host.base, "--head", host.head], repo.root, reset_state, (1,)
            ),
            "ci": BenchmarkCase([*env_command, FOREREVIEW, "ci"], repo.root, reset_state, (1,)),
        }
        review, ci = measure_interleaved(cases, 9).values()
        print(f"review --base: {review}; ci: {ci}, posting {len(host.comments)} comments")
    print_target("ci / review --base", ci.seconds / review.seconds, 1.25)


def report_fixme_lines(request):
    findings = []
    for unit, (path, text) in enumerate(request.units, 1):
        for line in text.split("\n"):
            if "FIXME" in line:
                findings.append(build_raw_finding(path, line[1:], severity="medium", unit=unit))
    return build_message_response({"findings": findings})


def review_all_files(repo, model, *options):
    """Return the findings and the request bytes of an uncached review with `options`."""
    clear_cache()
    model.requests.clear()
    started = time.monotonic()
    command = [FOREREVIEW, "--all-files", "--format", "json", "--max-cost", "10000", *options]
    review = json.loads(subprocess.run(command, cwd=repo.root, capture_output=True).stdout)
    assert not review["gaps"], review["gaps"][0]
    byte_count = sum(len(request.raw) for request in model.requests)
    summary = f"{review['units']:,} units, {byte_count:,} bytes, {time.monotonic() - started:.0f} s"
    print(f"  {' '.join(options) or 'one run'}: {summary}")
    return review["findings"], byte_count


def compare_shards(clone, directory, model):
    """Print how the findings of the shards differ from those of one run, and how evenly they split."""
    repo = create_shared_clone(clone, directory / "sympy")
    repo.run_git("read-tree", "HEAD")
    model.script["findings"] = report_fixme_lines
    expected, _ = review_all_files(repo, model)
    actual = []
    byte_counts = []
    for number in range(1, SHARD_COUNT + 1):
        findings, byte_count = review_all_files(repo, model, "--shard", f"{number}/{SHARD_COUNT}")
        actual += findings
        byte_counts.append(byte_count)
    mismatches = [
        finding for finding in expected + actual if finding not in expected or finding not in actual
    ]
    print(f"{len(expected)} findings in one run, {len(actual)} in the shards, {len(mismatches)} that differ")
    for finding in mismatches[:4]:
        print(finding)
    print("shares of the bytes:", ", ".join(f"{count / sum(byte_counts):.1%}" for count in byte_counts))


def main(clones_directory):
    click, sympy = find_clone(clones_directory, "pallets/click"), find_clone(clones_directory, "sympy/sympy")
    with isolated_directory() as directory:
        model = FakeModel()
        os.environ.update(model.environment, CI="true")
        measure_ci_overhead(click, directory, model)
        compare_shards(sympy, directory, model)


if __name__ == "__main__":
    main(*sys.argv[1:])
