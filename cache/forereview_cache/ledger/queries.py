"""Reads the ledger. Queries use the daily sums, so a long history costs little time or memory."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from forereview_cache.ledger.rows import (
    FindingRow,
    ReviewRow,
    deserialize_finding_row,
    deserialize_review_row,
)
from forereview_cache.ledger.schema import DAY_SUMS, GRADES, VERDICTS
from forereview_cache.ledger.writer import Ledger, replace_surrogates

FINDING_STATUSES = ("fixed", "dismissed", "accepted", "open", "refuted")
MAX_REVIEWS_PER_CONTRIBUTOR = 3
MAX_CATEGORIES_PER_CONTRIBUTOR = 5
_TOTAL_COLUMNS = ", ".join(f"total({name}) AS {name}" for name in DAY_SUMS)


class HistoryPeriod(NamedTuple):
    first_day: int
    """In local days since the epoch."""
    last_day: int
    """Today. Reviews with a later date are included too."""
    repository: str = ""
    """Empty for all repositories."""


class ReviewTotals(NamedTuple):
    review_count: int
    verdict_counts: dict[str, int]
    grade_counts: dict[str, int]
    cost_usd: float
    unpriced_count: int
    """The number of reviews whose model has no known price. `cost_usd` excludes them."""
    input_tokens: int
    output_tokens: int
    unit_count: int
    cached_units: int
    sent_units: int

    @property
    def saved_usd(self) -> float:
        """The estimated cost of the cached units, at the mean cost of the sent units."""
        if not self.sent_units:
            return 0.0
        return self.cost_usd * self.cached_units / self.sent_units


class AttributedFinding(NamedTuple):
    """A finding, with the time and author of the review that first reported it."""

    time: int
    author: str
    finding: FindingRow


class Contributor(NamedTuple):
    name: str
    is_co_author: bool


class ContributorStats(NamedTuple):
    name: str
    is_co_author: bool
    review_count: int
    blocked_count: int
    mean_risk: float | None
    earlier_risk: float | None
    """The mean risk in the first half of the days from the period's first review to its last."""
    later_risk: float | None
    """The mean risk in the second half."""
    category_counts: dict[str, int]
    latest_reviews: list[ReviewRow]


class ReviewHistory:
    """The queries over one period of the ledger."""

    def __init__(self, ledger: Ledger, period: HistoryPeriod) -> None:
        ledger.apply_pending_repeats()
        self._connection = ledger.connection
        self.period = period
        self._period_filter = "day >= :period_start"
        if period.repository:
            self._period_filter += " AND repository = :repository"

    def get_latest_reviews(self, limit: int) -> list[ReviewRow]:
        return self._fetch_reviews(f"reviews WHERE {self._period_filter}", limit)

    def get_totals(self, first_day: int = 0, last_day: int = 2**31) -> ReviewTotals:
        """Return the totals of the days of the period from `first_day` to `last_day`, inclusive."""
        # The unary plus makes SQLite search the index by the `BETWEEN` range, not by the period's start.
        (row,) = self._fetch_rows(
            f"SELECT {_TOTAL_COLUMNS} FROM day_sums "
            f"WHERE day BETWEEN :first_day AND :last_day AND +{self._period_filter}",
            first_day=first_day,
            last_day=last_day,
        )
        return ReviewTotals(
            review_count=int(row["reviews"]),
            verdict_counts={verdict: int(row[verdict]) for verdict in VERDICTS},
            grade_counts={grade: int(row[f"grade_{grade}"]) for grade in GRADES},
            cost_usd=_round_non_negative(row["cost"], 9),
            unpriced_count=int(row["unpriced"]),
            input_tokens=int(row["input_tokens"]),
            output_tokens=int(row["output_tokens"]),
            unit_count=int(row["units"]),
            cached_units=int(row["cached_units"]),
            sent_units=int(row["sent_units"]),
        )

    def get_day_range(self) -> tuple[int, int]:
        """Return the first and last days that have a review, or today twice if there are none."""
        (row,) = self._fetch_rows(
            f"SELECT min(day), max(day) FROM day_sums WHERE {self._period_filter} AND reviews"
        )
        first_day, last_day = row
        if first_day is None:
            return self.period.last_day, self.period.last_day
        return first_day, last_day

    def get_status_counts(self) -> dict[str, dict[str, int]]:
        """Count the findings first reported in the period, by rule or reviewer and then by status."""
        rows = self._fetch_rows(
            f"SELECT rule, fate, sum(findings) FROM rule_sums WHERE {self._period_filter} GROUP BY rule, fate"
        )
        counts_by_rule: dict[str, dict[str, int]] = {}
        for rule, status, count in rows:
            if count:
                counts = counts_by_rule.setdefault(rule, dict.fromkeys(FINDING_STATUSES, 0))
                counts[status] = count
        return counts_by_rule

    def get_latest_findings(self, limit: int) -> list[AttributedFinding]:
        rows = self._fetch_rows(
            "SELECT *, (SELECT time FROM reviews WHERE reviews.id = review) AS time "
            f"FROM findings INDEXED BY findings_by_time WHERE {self._period_filter} "
            f"ORDER BY day DESC, review DESC LIMIT {limit:d}"
        )
        return [AttributedFinding(row["time"], row["author"], deserialize_finding_row(row)) for row in rows]

    def get_contributors(self, limit: int) -> list[ContributorStats]:
        """Return the contributors with the most reviews. A review counts for its author and co-authors."""
        first_day, last_day = self.get_day_range()
        review_sums = self._fetch_rows(
            "SELECT author, agents, sum(reviews) AS review_count, sum(blocked) AS blocked_count, "
            "total(risk) AS risk_sum, sum(scored) AS scored_count, "
            "total(risk) FILTER (WHERE day > :middle_day) AS later_risk_sum, "
            "total(scored) FILTER (WHERE day > :middle_day) AS later_scored_count "
            f"FROM person_sums WHERE {self._period_filter} AND author > '' "
            "GROUP BY author, agents HAVING sum(reviews)",
            middle_day=(first_day + last_day) // 2,
        )
        category_sums = self._fetch_rows(
            "SELECT author, agents, category, sum(findings) AS finding_count "
            f"FROM category_sums WHERE {self._period_filter} "
            "GROUP BY author, agents, category HAVING sum(findings)"
        )
        review_rows = _group_by_contributor(review_sums)
        category_rows = _group_by_contributor(category_sums)

        def get_sort_key(contributor: Contributor) -> tuple[int, Contributor]:
            return -sum(row["review_count"] for row in review_rows[contributor]), contributor

        return [
            self._build_stats(contributor, review_rows[contributor], category_rows.get(contributor, []))
            for contributor in sorted(review_rows, key=get_sort_key)[:limit]
        ]

    def _build_stats(
        self, contributor: Contributor, review_rows: list[sqlite3.Row], category_rows: list[sqlite3.Row]
    ) -> ContributorStats:
        def sum_column(name: str) -> float:
            return float(sum(row[name] for row in review_rows))

        risk_sum = sum_column("risk_sum")
        scored_count = sum_column("scored_count")
        later_risk_sum = sum_column("later_risk_sum")
        later_scored_count = sum_column("later_scored_count")
        # Sorted by name, so that categories with equal counts have a stable order.
        category_counts: Counter[str] = Counter()
        for row in sorted(category_rows, key=lambda row: row["category"]):
            category_counts[row["category"]] += row["finding_count"]
        return ContributorStats(
            name=contributor.name,
            is_co_author=contributor.is_co_author,
            review_count=int(sum_column("review_count")),
            blocked_count=int(sum_column("blocked_count")),
            mean_risk=_compute_mean(risk_sum, scored_count),
            earlier_risk=_compute_mean(risk_sum - later_risk_sum, scored_count - later_scored_count),
            later_risk=_compute_mean(later_risk_sum, later_scored_count),
            category_counts=dict(category_counts.most_common(MAX_CATEGORIES_PER_CONTRIBUTOR)),
            latest_reviews=self._fetch_contributor_reviews(review_rows),
        )

    def _fetch_contributor_reviews(self, review_rows: list[sqlite3.Row]) -> list[ReviewRow]:
        """Return the latest reviews of the combinations of author and co-authors in `review_rows`."""
        from_clause = (
            "reviews INDEXED BY reviews_by_person "
            f"WHERE author = :author AND agents = :agents AND {self._period_filter}"
        )
        reviews = []
        for row in review_rows:
            reviews += self._fetch_reviews(
                from_clause, MAX_REVIEWS_PER_CONTRIBUTOR, author=row["author"], agents=row["agents"]
            )
        reviews.sort(key=lambda review: -review.time)
        return reviews[:MAX_REVIEWS_PER_CONTRIBUTOR]

    def _fetch_reviews(self, from_clause: str, limit: int, **parameters: object) -> list[ReviewRow]:
        query = f"SELECT * FROM {from_clause} ORDER BY day DESC, time DESC, id DESC LIMIT {limit:d}"
        return [deserialize_review_row(row) for row in self._fetch_rows(query, **parameters)]

    def _fetch_rows(self, query: str, **parameters: object) -> list[sqlite3.Row]:
        parameters["period_start"] = self.period.first_day
        parameters["repository"] = replace_surrogates(self.period.repository)
        cursor = self._connection.cursor()
        cursor.row_factory = sqlite3.Row
        return cursor.execute(query, parameters).fetchall()


def _group_by_contributor(rows: Sequence[sqlite3.Row]) -> dict[Contributor, list[sqlite3.Row]]:
    """Group `rows` so that each appears under its author and under each of its co-authors."""
    rows_by_contributor: dict[Contributor, list[sqlite3.Row]] = {}
    for row in rows:
        contributors = {Contributor(name, is_co_author=True) for name in row["agents"].split("\n") if name}
        contributors.add(Contributor(row["author"], is_co_author=False))
        for contributor in contributors:
            rows_by_contributor.setdefault(contributor, []).append(row)
    return rows_by_contributor


def _compute_mean(total: float, count: float) -> float | None:
    if not count:
        return None
    return _round_non_negative(total / count, 1)


def _round_non_negative(value: float, decimals: int) -> float:
    # The triggers add and subtract floats, so a sum that should be zero can be slightly negative.
    return abs(round(value, decimals))
