"""The ledger under concurrent writers and kills, its daily sums, and its first format."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from forereview_cache.ledger.queries import HistoryPeriod, ReviewHistory
from forereview_cache.ledger.rows import SECONDS_PER_DAY, CommitLink, FindingRow, ReviewRow, get_local_day
from forereview_cache.ledger.writer import get_ledger_path, open_ledger

REVIEW_ROW = ReviewRow(
    key="key",
    time=1798804800,
    repository="/shop",
    branch="main",
    commit_id="",
    author="Tester",
    co_authors="",
    entry_point="hook",
    model="model",
    verdict="blocked",
    grade="C",
    risk=4.0,
    scores_json="{}",
    file_count=1,
    finding_count=1,
    unit_count=3,
    cached_units=1,
    input_tokens=1000,
    output_tokens=100,
    cost_usd=0.25,
    duration_seconds=2.0,
    sent_units=2,
)
FINDING_ROW = FindingRow("f1", "correctness", "correctness", "high", "a.py", "It fails", "open")
WRITER_SCRIPT = f"""
import sys, time
from forereview_cache.ledger.rows import FindingRow, ReviewRow
from forereview_cache.ledger.writer import open_ledger

review, finding = {REVIEW_ROW}, {FINDING_ROW}
name, review_count = sys.argv[1], int(sys.argv[2])
print("ready", flush=True)
sys.stdin.readline()
for index in range(review_count):
    key = name + str(index)
    with open_ledger() as ledger:
        ledger.add_review(review._replace(key=key), [finding._replace(id=key)])
        ledger.record_repeat(key, "blocked", 2)
        ledger.apply_pending_repeats()
if "--stall" in sys.argv:
    with open_ledger() as ledger:
        # With a page cache this small, the unfinished transaction is written to the database file.
        ledger.connection.execute("PRAGMA cache_size = 1")
        ledger.connection.create_function("stall", 0, lambda: (print("stalled", flush=True), time.sleep(60)))
        ledger.connection.execute(
            "CREATE TEMP TRIGGER stall AFTER INSERT ON findings WHEN new.id = '999' BEGIN SELECT stall(); END"
        )
        ledger.add_review(review, [finding._replace(id=str(index)) for index in range(1000)])
"""


def start_writers(*argument_lists):
    """Start one process for each of `argument_lists`, and let all begin writing at the same time."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER_SCRIPT, *arguments], **pipes)
        for arguments in argument_lists
    ]
    for writer in writers:
        assert writer.stdout.readline() == "ready\n"
    for writer in writers:
        writer.stdin.close()
    return writers


def get_full_history(ledger):
    return ReviewHistory(ledger, HistoryPeriod(0, get_local_day(time.time())))


def assert_ledger_is_consistent(review_count):
    with open_ledger() as ledger:
        history = get_full_history(ledger)
        assert ledger.connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert len(history.get_latest_reviews(9999)) == review_count
        assert len(history.get_latest_findings(9999)) == review_count
        assert history.get_totals().review_count == review_count
        assert history.get_totals().cached_units == review_count * 3
        assert history.get_status_counts()["correctness"]["open"] == review_count


@pytest.mark.parametrize("ledger_exists", [False, True])
def test_concurrent_writers_lose_no_review(ledger_exists):
    if ledger_exists:
        with open_ledger():
            pass
    for writer in start_writers(*([name, "5"] for name in "abcdefgh")):
        with writer:
            assert writer.wait(120) == 0
    assert_ledger_is_consistent(review_count=40)


def test_kill_during_a_transaction_loses_no_committed_review():
    (writer,) = start_writers(["a", "5", "--stall"])
    with writer:
        assert writer.stdout.readline() == "stalled\n"
        writer.kill()
    assert Path(f"{get_ledger_path()}-journal").stat().st_size
    assert_ledger_is_consistent(review_count=5)


def test_repeat_does_not_write_to_the_database_and_is_counted_once():
    with open_ledger() as ledger:
        ledger.add_review(REVIEW_ROW, [FINDING_ROW])
        original_bytes = get_ledger_path().read_bytes()
        assert ledger.record_repeat("key", "blocked", 2)
        ledger.set_finding_statuses("/shop", {"f1": "open"})
        assert get_ledger_path().read_bytes() == original_bytes
    assert_ledger_is_consistent(review_count=1)
    assert_ledger_is_consistent(review_count=1)


def test_sums_reflect_a_retry_a_status_change_and_a_new_author():
    with open_ledger() as ledger:
        ledger.add_review(REVIEW_ROW, [FINDING_ROW, FINDING_ROW._replace(id="f2", category="docs")])
        retry = REVIEW_ROW._replace(verdict="pass", risk=1.0)
        ledger.add_review(retry, [FINDING_ROW._replace(status="dismissed")])
        ledger.set_finding_status("/shop", ["f1", "f2"], "fixed")
        ledger.link_commits("/shop", "", [CommitLink("abc", "Other", "", 1)])

        history = get_full_history(ledger)
        assert history.get_totals().review_count == 1
        assert history.get_totals().verdict_counts == {"pass": 1, "blocked": 0, "incomplete": 0}
        assert history.get_status_counts() == {
            "correctness": {"fixed": 1, "dismissed": 1, "accepted": 0, "open": 0, "refuted": 0}
        }
        (stats,) = history.get_contributors(9)
        assert (stats.name, stats.review_count, stats.blocked_count, stats.mean_risk) == ("Other", 1, 0, 1.0)
        assert stats.category_counts == {"docs": 1}


def test_format_1_ledger_is_readable_and_writable():
    get_ledger_path().parent.mkdir(parents=True)
    with closing(sqlite3.connect(get_ledger_path())) as connection:
        connection.executescript(Path(__file__).with_name("ledger_format_1.sql").read_text("utf-8"))
    first_review = REVIEW_ROW._replace(commit_id="abc", co_authors="Agent")
    second_review = REVIEW_ROW._replace(
        key="second", time=REVIEW_ROW.time + SECONDS_PER_DAY, verdict="pass", cost_usd=None
    )
    with open_ledger() as ledger:
        history = get_full_history(ledger)
        assert history.get_latest_reviews(9) == [second_review, first_review]
        assert [row.finding for row in history.get_latest_findings(9)] == [
            FINDING_ROW._replace(status="fixed")
        ]
        review_counts = [(stats.name, stats.review_count) for stats in history.get_contributors(9)]
        assert review_counts == [("Tester", 2), ("Agent", 1)]
        assert [review_id for review_id, *_ in ledger.get_uncommitted_reviews("/shop", "new")] == [2]

        ledger.add_review(REVIEW_ROW._replace(key="third"), [FINDING_ROW._replace(id="f3")])
        totals = history.get_totals()
        assert (totals.review_count, totals.cost_usd, totals.unpriced_count) == (3, 0.5, 1)
