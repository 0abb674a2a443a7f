"""The public formats still match the files in `released/`, which version 0.1.0 wrote from the values below.

Never regenerate those files. A later version may only add keys.
"""

import json
import sqlite3
from pathlib import Path

import pytest

from forereview.core.change import SkippedFile
from forereview.core.finding import Anchor, Finding, RelatedLocation
from forereview.core.messages import ModelRequest
from forereview.core.review import AddedRecord, HealthIndicator, ModelUsage, Review, ReviewPlan
from forereview.reports.history.json_report import serialize_history
from forereview.reports.json_report import format_json, serialize_error, serialize_plan, serialize_review
from forereview.state.records import STATE_FILE_PATH, StateRecord, parse_state_file, serialize_record
from forereview_cache.ledger.queries import HistoryPeriod, ReviewHistory
from forereview_cache.ledger.rows import FindingRow, ReviewRow
from forereview_cache.ledger.writer import open_ledger

FIXTURE_DIRECTORY = Path(__file__).with_name("released")

# The fields of each value differ from each other, so that a swap of two of them is detected.
FINDING = Finding(
    *("reviewer", "security", "high", "a.py", 3, 5, "The title", "The explanation", "The trigger"),
    column=7,
    end_column=9,
    confidence=0.75,
    evidence="confirmed",
    objection="The objection",
    replacement="fixed()\n",
    command="make fix",
    related=(RelatedLocation("b.py", 11, "The note"),),
    id="00000001",
    blocking=True,
)
NEW_FINDING = Finding("debuggers", "quality", "low", "c.py", 2, 2, "A breakpoint", "It stops", id="00000002")
DISMISSED_FINDING = NEW_FINDING._replace(id="00000003", status="dismissed", reason="The reason")
REVIEW = Review(
    "staged",
    13,
    17,
    findings=(FINDING, NEW_FINDING, DISMISSED_FINDING),
    gaps=(SkippedFile("gap.py", "the model refused"),),
    skipped=(SkippedFile("skipped.png", "binary"),),
    notes=("A note.",),
    usage=ModelUsage(2, 1000, 100, 400, 0.12345678, 6),
    health=(HealthIndicator("size", "The sentence.", 19, ("The evidence",)),),
    rules=("debuggers",),
    reviewers=("security",),
    added_records=(AddedRecord("accept", "d.py", "Its title", "Its reason", "Its author", True),),
    omitted_context=(SkippedFile("cut.py", "too long"),),
    still_open_ids=("00000001",),
    fixed_findings=(NEW_FINDING._replace(id="00000004"),),
)
PLAN = ReviewPlan(
    "the-model", (ModelRequest("System", "User", {"type": "object"}),), REVIEW.skipped, 0.12345678
)
RECORD = StateRecord(
    id="0123456789ab",
    action="dismiss",
    finding_id="00000001",
    path="a.py",
    anchor=Anchor("average", ("1a",), ("2b",), ("3c",), 4, 5),
    rule="reviewer",
    category="security",
    is_from_model=True,
    title="The title",
    reason="The reason",
    author="The author",
    time="2027-01-01T12:00:00Z",
    removed_line_hashes=("6d",),
    cancelled_ids=("7e",),
    unit_hashes=("8f",),
)
RECORDS = [RECORD, RECORD._replace(id="ba9876543210", is_from_model=False, was_blocking=True)]
REVIEW_ROW = ReviewRow(
    *("key", 1798804800, "/shop", "main", "abc", "Tester", "Agent 1\nAgent 2", "hook", "the-model"),
    *("blocked", "C", 4.5, '{"security": 60}', 3, 7, 11, 5, 1000, 100, 0.25, 2.5, 6),
)
LATER_REVIEW_ROW = ReviewRow(
    *("later", 1799668800, "/shop", "next", "def", "Tester", "", "ci", "", "pass"),
    *("A", 1.5, "{}", 2, 0, 8, 4, 0, 0, None, 0.5, 9),
)
FINDING_ROW = FindingRow("00000001", "reviewer", "security", "high", "a.py", "The title", "open")


def load_fixture(name):
    return json.loads((FIXTURE_DIRECTORY / name).read_bytes())


@pytest.fixture
def ledger():
    with open_ledger() as ledger:
        ledger.add_review(REVIEW_ROW, [FINDING_ROW])
        ledger.add_review(LATER_REVIEW_ROW, [])
        yield ledger


def test_review_report():
    added_keys = {"unchecked_languages": [], "added_waivers": []}
    assert json.loads(format_json(serialize_review(REVIEW))) == load_fixture("review.json") | added_keys


def test_dry_run_report():
    assert serialize_plan(PLAN) == load_fixture("plan.json")


def test_error_report():
    assert serialize_error("usage", "The message") == load_fixture("error.json")


@pytest.mark.parametrize(("name", "is_digest"), [("history.json", False), ("history_digest.json", True)])
def test_history_report(ledger, name, is_digest):
    history = ReviewHistory(ledger, HistoryPeriod(20000, 20900))
    assert serialize_history(history, 9, is_digest) == load_fixture(name)


@pytest.mark.parametrize("table", ["reviews", "findings"])
def test_ledger_rows(ledger, table):
    ledger.connection.row_factory = sqlite3.Row
    rows = [dict(row) for row in ledger.connection.execute(f"SELECT * FROM {table}")]
    assert rows == load_fixture("ledger_rows.json")[table]


def test_state_file_is_written_identically():
    expected_lines = (FIXTURE_DIRECTORY / "state.jsonl").read_text().splitlines()
    assert [serialize_record(record) for record in RECORDS] == expected_lines


def test_state_file_is_parsed_identically():
    records_by_id = parse_state_file((FIXTURE_DIRECTORY / "state.jsonl").read_bytes())
    assert [record for record, _line in records_by_id.values()] == RECORDS


def test_state_list_report(repo):
    repo.write({STATE_FILE_PATH: (FIXTURE_DIRECTORY / "state.jsonl").read_text()})
    expected = load_fixture("state_list.json")
    for record in expected["records"]:
        record |= {"twin_neighbours": [], "context": []}
    assert json.loads(repo.run_cli("state", "list", "--format", "json").stdout) == expected
