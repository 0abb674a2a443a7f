"""`history` and a repeated commit, with 100,000 reviews in the ledger: python -m tests.bench.history"""

import os
import random
import time
from itertools import product

from forereview_cache.ledger.rows import SECONDS_PER_DAY, FindingRow, ReviewRow
from forereview_cache.ledger.writer import get_ledger_path, open_ledger
from tests.bench.timing import (
    FLOOR_COMMAND,
    FOREREVIEW,
    BenchmarkCase,
    isolated_directory,
    measure_interleaved,
    print_target,
)
from tests.support.model import FakeModel
from tests.support.repo import Repo
from tests.support.sample_bug import stage_bug

REVIEW_COUNT = 100_000
ROUND_COUNT = 15
RULES = ("correctness", "security", "quality", "secrets", "broken-calls", "python-errors", "debuggers")
CATEGORIES = ("correctness", "security", "performance", "breaking", "tests", "design", "style", "docs")
STATUSES = ("fixed", "fixed", "fixed", "open", "open", "dismissed", "accepted", "refuted")
FORMAT_OPTIONS = ("", "--format json", "--digest", "--html ../page.html")
RANGE_OPTIONS = ("", "--since all --all-repositories")


def generate_findings(generator, review_index):
    findings = []
    for index in range(generator.randrange(4)):
        finding = FindingRow(
            f"{review_index:06x}{index}",
            generator.choice(RULES),
            generator.choice(CATEGORIES),
            "high",
            f"src/module_{review_index % 300}.py",
            "It fails on an empty list",
            generator.choice(STATUSES),
        )
        findings.append(finding)
    return findings


def generate_review(generator, timestamp, repositories, finding_count):
    return ReviewRow(
        key=generator.randbytes(16).hex(),
        time=timestamp,
        repository=generator.choice(repositories),
        branch="main",
        commit_id=generator.randbytes(20).hex(),
        author=f"Author {generator.randrange(20)}",
        co_authors=generator.choice(("", "", "", "Agent 1", "Agent 2")),
        entry_point="hook",
        model="model",
        verdict=generator.choice(("pass",) * 8 + ("blocked", "incomplete")),
        grade=generator.choice("AAABBCDF"),
        risk=generator.randrange(100) / 10,
        scores_json='{"correctness": 90, "security": 100}',
        file_count=3,
        finding_count=finding_count,
        unit_count=6,
        cached_units=2,
        input_tokens=9000,
        output_tokens=400,
        cost_usd=0.03,
        duration_seconds=6.5,
        sent_units=4,
    )


def fill_ledger(repositories, day_count):
    """Add `REVIEW_COUNT` reviews of `repositories`, spread evenly over the last `day_count` days."""
    generator = random.Random(1)
    duration = day_count * SECONDS_PER_DAY
    start = time.time() - duration
    with open_ledger() as ledger:
        ledger.connection.execute("PRAGMA synchronous = OFF")
        ledger.connection.execute("PRAGMA journal_mode = OFF")
        for index in range(REVIEW_COUNT):
            findings = generate_findings(generator, index)
            timestamp = int(start + index * duration / REVIEW_COUNT)
            ledger.add_review(generate_review(generator, timestamp, repositories, len(findings)), findings)


def measure_history(day_count):
    with isolated_directory() as directory:
        model = FakeModel()
        os.environ.update(model.environment)
        repo = Repo.create(directory / "shop")
        stage_bug(repo, model)
        other_repositories = [str(directory / name) for name in ("web", "api", "tools")]
        fill_ledger([str(repo.root)] * 3 + other_repositories, day_count)
        print(f"Over {day_count:,} days: a ledger of {get_ledger_path().stat().st_size / 2**20:.0f} MB")
        cases = {
            "start-up floor": BenchmarkCase(FLOOR_COMMAND),
            "repeat": BenchmarkCase([FOREREVIEW], repo.root, exit_codes=(1,)),
        }
        for format_options, range_options in product(FORMAT_OPTIONS, RANGE_OPTIONS):
            arguments = f"history {format_options} {range_options}".split()
            cases[" ".join(arguments)] = BenchmarkCase([FOREREVIEW, *arguments], repo.root, exit_codes=(0,))
        measurements = measure_interleaved(cases, ROUND_COUNT)
        floor = measurements.pop("start-up floor")
        print(f"start-up floor: {floor}")
        for name, measurement in measurements.items():
            limit = 1.5 if name == "repeat" else 5
            print_target(f"{name} ({measurement})", measurement.seconds / floor.seconds, limit)
        print_target("peak memory", max(item.megabytes for item in measurements.values()), 150, " MB")
        model.close()


def main():
    for day_count in (29, 3 * 365):
        measure_history(day_count)


if __name__ == "__main__":
    main()
