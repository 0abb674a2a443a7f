"""The history as JSON. Its keys are a public format."""

import json
import time

from forereview.reports.json_report import SCHEMA_VERSION, JsonObject
from forereview_cache.ledger.queries import AttributedFinding, ContributorStats, ReviewHistory, ReviewTotals
from forereview_cache.ledger.rows import SECONDS_PER_DAY, ReviewRow


def serialize_history(history: ReviewHistory, limit: int, is_digest: bool) -> JsonObject:
    """Return up to `limit` contributors if `is_digest`, or else up to `limit` reviews and findings."""
    data: JsonObject = {
        "schema_version": SCHEMA_VERSION,
        "since": time.strftime("%Y-%m-%d", time.gmtime(history.period.first_day * SECONDS_PER_DAY)),
    }
    if is_digest:
        data["people"] = [_serialize_contributor(stats) for stats in history.get_contributors(limit)]
        return data
    data["totals"] = _serialize_totals(history.get_totals())
    data["reviews"] = [_serialize_review(review) for review in history.get_latest_reviews(limit)]
    data["findings"] = [_serialize_finding(finding) for finding in history.get_latest_findings(limit)]
    data["rules"] = history.get_status_counts()
    return data


def _serialize_contributor(stats: ContributorStats) -> JsonObject:
    return {
        "name": stats.name,
        "is_agent": stats.is_co_author,
        "reviews": stats.review_count,
        "blocked": stats.blocked_count,
        "risk": stats.mean_risk,
        "earlier_risk": stats.earlier_risk,
        "later_risk": stats.later_risk,
        "categories": stats.category_counts,
        "latest": [_serialize_review(review) for review in stats.latest_reviews],
    }


def _serialize_totals(totals: ReviewTotals) -> JsonObject:
    return {
        "reviews": totals.review_count,
        "verdicts": totals.verdict_counts,
        "grades": totals.grade_counts,
        "cost": totals.cost_usd,
        "unpriced": totals.unpriced_count,
        "input_tokens": totals.input_tokens,
        "output_tokens": totals.output_tokens,
        "units": totals.unit_count,
        "cached_units": totals.cached_units,
        "sent_units": totals.sent_units,
        "saved": totals.saved_usd,
    }


def _serialize_review(review: ReviewRow) -> JsonObject:
    return {
        "time": _format_timestamp(review.time),
        "repository": review.repository,
        "branch": review.branch,
        "commit_id": review.commit_id,
        "author": review.author,
        "agents": review.co_authors.split("\n") if review.co_authors else [],
        "door": review.entry_point,
        "model": review.model,
        "verdict": review.verdict,
        "grade": review.grade,
        "risk": review.risk,
        "scores": json.loads(review.scores_json),
        "files": review.file_count,
        "findings": review.finding_count,
        "units": review.unit_count,
        "cached_units": review.cached_units,
        "input_tokens": review.input_tokens,
        "output_tokens": review.output_tokens,
        "cost": review.cost_usd,
        "seconds": review.duration_seconds,
        "sent_units": review.sent_units,
    }


def _serialize_finding(attributed: AttributedFinding) -> JsonObject:
    finding = attributed.finding
    return {
        "time": _format_timestamp(attributed.time),
        "id": finding.id,
        "author": attributed.author,
        "rule": finding.rule,
        "category": finding.category,
        "severity": finding.severity,
        "path": finding.path,
        "title": finding.title,
        "fate": finding.status,
    }


def _format_timestamp(timestamp: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(timestamp))
