"""Count and print what the checks block in real repositories: `python -m tests.bench.histories --help`.

Each repository is reviewed offline twice: its whole head, and each of its last commits staged on its parent.
Every blocking finding is printed, since only a reader can tell whether it is a false positive.
"""

import argparse
import json
import os
import time
from collections import Counter
from pathlib import Path

from forereview.core.scope import Scope
from forereview.engine.request import prepare_request
from forereview.engine.runner import run_review
from forereview.git.repository import find_repository
from tests.bench.replay import check_out_ignore_files, create_shared_clone, find_clone, stage_change
from tests.bench.timing import isolated_directory


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.bench.histories", description=__doc__)
    add = parser.add_argument
    add("clones", metavar="CLONES", help="a directory of clones")
    add("mistakes", metavar="MISTAKES", nargs="?", help="a JSON list of known mistakes: repo, commit, path")
    add("--repositories", metavar="OWNER/NAME", nargs="*", help="default: those that MISTAKES names")
    add("--commits", metavar="COUNT", type=int, default=300, help="commits to replay in each repository")
    add("--only", metavar="RULE", nargs="+", default=[], help="run only these rules")
    add("--advisory", action="store_true", help="also print advisory findings")
    return parser.parse_args()


def review_index(repo, scope, arguments):
    """Return the findings of an offline review of `repo`'s index, and print its gaps."""
    check_out_ignore_files(repo)
    options = {"offline": True}
    if arguments.only:
        options["only"] = arguments.only
    review = run_review(
        prepare_request(find_repository(repo.root, os.environ), scope, options, "hook", os.environ)
    )
    for gap in review.gaps:
        print(f"gap: {repo.root.name} {gap.path}: {gap.reason}")
    return review.findings


def report_findings(label, findings, arguments):
    """Print `findings` under `label`, and return the blocking ones."""
    for finding in findings:
        description = f"{label} {finding.path}:{finding.line} [{finding.rule}] {finding.title}"
        if finding.blocking:
            print(f"block: {description}", flush=True)
        elif arguments.advisory:
            print(f"advisory: {description}", flush=True)
    return [finding for finding in findings if finding.blocking]


def replay_commit(repo, commit, arguments):
    stage_change(repo, f"{commit}~", commit)
    return review_index(repo, Scope(), arguments)


def measure_mistakes(cases, directory, arguments):
    caught_count = 0
    for name in sorted({case["repo"] for case in cases}):
        repo = create_shared_clone(
            find_clone(arguments.clones, name), directory / f"mistakes-{name.replace('/', '-')}"
        )
        for case in cases:
            if case["repo"] != name:
                continue
            findings = replay_commit(repo, case["commit"], arguments)
            if any(finding.blocking and finding.path == case["path"] for finding in findings):
                caught_count += 1
            else:
                print(f"missed: {case}")
    print(f"known mistakes: {caught_count} of {len(cases)} blocked at the right file", flush=True)


def measure_repository(name, directory, arguments):
    """Review the head and the last commits of repository `name`, and return its row of the summary."""
    started = time.monotonic()
    repo = create_shared_clone(find_clone(arguments.clones, name), directory / name.replace("/", "-"))
    head = repo.run_git("rev-parse", "HEAD")
    commits = repo.run_git(
        "rev-list", "--no-merges", "--min-parents=1", f"-n{arguments.commits}", head
    ).split()
    stage_change(repo, head, head)
    blocks = report_findings(f"{name} head", review_index(repo, Scope("all-files"), arguments), arguments)
    by_rule = Counter(finding.rule for finding in blocks)
    rules = ", ".join(f"{rule} {count}" for rule, count in by_rule.most_common())
    blocked_count = 0
    for commit in commits:
        if report_findings(f"{name} {commit[:10]}", replay_commit(repo, commit, arguments), arguments):
            blocked_count += 1
    seconds = time.monotonic() - started
    counts = f"{len(blocks)} | {rules} | {blocked_count} of {len(commits)}"
    return f"| {name} | {head[:10]} | {counts} | {seconds:.0f} |"


def main():
    arguments = parse_arguments()
    cases = []
    if arguments.mistakes:
        cases = json.loads(Path(arguments.mistakes).read_bytes())
    names = arguments.repositories
    if names is None:
        names = sorted({case["repo"] for case in cases})
    with isolated_directory() as directory:
        if cases:
            measure_mistakes(cases, directory, arguments)
        rows = [measure_repository(name, directory, arguments) for name in names]
    print("\n| Repository | Head | Blocks at the head | By rule | Commits blocked | Seconds |")
    print("|---|---|--:|---|--:|--:|")
    print("\n".join(rows))


if __name__ == "__main__":
    main()
