"""The HTML page of the history."""

import re
from base64 import b64encode
from hashlib import sha256

import pytest

from forereview.reports.history.page import render_history_page
from forereview_cache.ledger.queries import HistoryPeriod, ReviewHistory
from forereview_cache.ledger.rows import SECONDS_PER_DAY, get_local_day
from forereview_cache.ledger.writer import open_ledger
from tests.cache.test_ledger import FINDING_ROW, REVIEW_ROW

MARKUP = '"><img src=//example.invalid>'


def render_page(*reviews, repository=""):
    with open_ledger() as ledger:
        for review, findings in reviews:
            ledger.add_review(review, findings)
        return render_history_page(
            ReviewHistory(ledger, HistoryPeriod(0, get_local_day(REVIEW_ROW.time), repository))
        )


@pytest.mark.parametrize("repository", ["", "<img>"])
def test_markup_in_ledger_values_is_escaped(repository):
    review = REVIEW_ROW._replace(
        repository="<img>", **dict.fromkeys(("author", "co_authors", "branch"), MARKUP)
    )
    finding = FINDING_ROW._replace(**dict.fromkeys(("rule", "category", "path", "title"), MARKUP))
    html = render_page((review, [finding]), repository=repository)
    assert "<img" not in html
    assert "&quot;&gt;&lt;img src=//example.invalid&gt;" in html


def test_content_security_policy_allows_only_the_inline_style():
    html = render_page((REVIEW_ROW, [FINDING_ROW]))
    style_hash = b64encode(sha256(re.search("<style>(.*)</style>", html)[1].encode()).digest()).decode()
    assert f"default-src 'none'; style-src 'sha256-{style_hash}';" in html
    assert not re.search(r"<script|href=|src=|style=|url\(|@import", html)


@pytest.mark.parametrize(
    ("age_in_days", "interval"), [(0, "day"), (61, "day"), (200, "week"), (1200, "month"), (4000, "year")]
)
def test_bar_interval_depends_on_the_period_and_bars_count_every_review(age_in_days, interval):
    html = render_page(
        (REVIEW_ROW, []),
        (
            REVIEW_ROW._replace(
                key="old", time=REVIEW_ROW.time - age_in_days * SECONDS_PER_DAY, cost_usd=None
            ),
            [],
        ),
    )
    assert f"Reviews per {interval}." in html
    assert "</i>blocked 2<" in html
    assert "no known price: 1." in html


def test_empty_ledger_shows_a_message():
    assert "There are no reviews in this period." in render_page()


@pytest.mark.parametrize(("fixed", "dismissed", "is_marked"), [(2, 6, True), (1, 3, False), (6, 6, False)])
def test_rule_is_marked_only_above_the_dismissal_thresholds(fixed, dismissed, is_marked):
    statuses = ["fixed"] * fixed + ["dismissed"] * dismissed + ["open"]
    html = render_page(
        (
            REVIEW_ROW,
            [FINDING_ROW._replace(id=str(index), status=status) for index, status in enumerate(statuses)],
        )
    )
    assert ("<mark>" in html) == is_marked
    assert f'"share">{dismissed / (fixed + dismissed):.0%}<' in html
