"""A small change with one real bug, which many tests start from."""

from tests.support.model import build_raw_finding

ORIGINAL_SOURCE = """\
import math


def average(values):
    if not values:
        return 0
    return sum(values) / len(values)


def spread(values):
    return max(values) - min(values)
"""
BUGGY_SOURCE = """\
import math


def average(values):
    total = sum(values)
    return total / len(values)


def spread(values):
    return math.fabs(max(values) - min(values))
"""
BUGGY_LINE = "    return total / len(values)"
FIXED_LINE = "    return total / len(values) if values else 0"
BUG_FINDING = build_raw_finding("stats.py", BUGGY_LINE, replacement=FIXED_LINE)


def stage_bug(repo, model):
    repo.commit({"stats.py": ORIGINAL_SOURCE})
    repo.stage({"stats.py": BUGGY_SOURCE})
    model.findings = [BUG_FINDING]


def get_finding_statuses(report):
    return [finding["status"] for finding in report["findings"]]
