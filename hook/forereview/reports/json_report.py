"""The JSON report. Its keys are a public format: none is renamed or removed within a schema version."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from forereview.core.change import SkippedFile
from forereview.core.finding import Finding, RelatedLocation
from forereview.core.review import AddedRecord, AddedWaiver, HealthIndicator, ModelUsage, Review, ReviewPlan

if TYPE_CHECKING:
    from forereview.core.messages import ModelRequest
    from forereview.core.scorecard import AxisScore
    from forereview.reports.shapes import IndicatorData, ReviewData

SCHEMA_VERSION = 1
COST_DECIMALS = 6

type JsonObject = dict[str, Any]


def serialize_review(review: Review) -> ReviewData:
    data = {
        "schema_version": SCHEMA_VERSION,
        "verdict": review.verdict,
        "scope": review.scope,
        "offline": review.offline,
        "files": review.file_count,
        "units": review.unit_count,
        "added_records": [_serialize_added_record(record) for record in review.added_records],
        "unchecked_languages": list(review.unchecked_languages),
        "added_waivers": [_serialize_added_waiver(waiver) for waiver in review.added_waivers],
        "findings": [serialize_finding(finding) for finding in review.findings],
        "progress": _serialize_progress(review),
        "context_cut": _serialize_skipped_files(review.omitted_context),
        "gaps": _serialize_skipped_files(review.gaps),
        "skipped": _serialize_skipped_files(review.skipped),
        "health": serialize_health(review.health),
        "scorecard": _serialize_scorecard(review),
        "notes": list(review.notes),
        "usage": _serialize_usage(review.usage),
    }
    return cast("ReviewData", data)


def serialize_finding(finding: Finding) -> JsonObject:
    return {
        "id": finding.id,
        "rule": finding.rule,
        "category": finding.category,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "path": finding.path,
        "line": finding.line,
        "end_line": finding.end_line,
        "column": finding.column,
        "title": finding.title,
        "explanation": finding.explanation,
        "trigger": finding.trigger,
        "status": finding.status,
        "blocking": finding.blocking,
        "evidence": finding.evidence,
        "objection": finding.objection,
        "replacement": finding.replacement,
        "reason": finding.reason,
        "remedy": finding.remedy,
        "command": finding.command,
        "related": [_serialize_location(location) for location in finding.related],
    }


def serialize_health(indicators: Sequence[HealthIndicator]) -> list[IndicatorData]:
    return [
        {
            "name": indicator.name,
            "sentence": indicator.sentence,
            "amount": indicator.amount,
            "evidence": list(indicator.evidence),
        }
        for indicator in indicators
    ]


def serialize_plan(plan: ReviewPlan) -> JsonObject:
    return {
        "schema_version": SCHEMA_VERSION,
        "dry_run": True,
        "model": plan.model,
        "requests": [_serialize_request(request) for request in plan.requests],
        "skipped": _serialize_skipped_files(plan.skipped),
        "estimated_cost_usd": _round_cost(plan.cost_usd),
    }


def serialize_error(code: str, message: str) -> JsonObject:
    return {"schema_version": SCHEMA_VERSION, "error": {"code": code, "message": message}}


def format_json(data: object) -> str:
    # CI runners execute `##[` and `##vso[` as commands anywhere in a log line.
    return json.dumps(data, indent=2).replace("##", "#\\u0023") + "\n"


def _serialize_location(location: RelatedLocation) -> JsonObject:
    return {"path": location.path, "line": location.line, "note": location.note}


def _serialize_added_record(record: AddedRecord) -> JsonObject:
    return {
        "action": record.action,
        "path": record.path,
        "title": record.title,
        "reason": record.reason,
        "author": record.author,
        "is_honoured": record.is_honoured,
    }


def _serialize_added_waiver(waiver: AddedWaiver) -> JsonObject:
    return {
        "path": waiver.path,
        "line": waiver.line,
        "title": waiver.title,
        "comment": waiver.comment,
        "is_honoured": waiver.is_honoured,
    }


def _serialize_progress(review: Review) -> JsonObject:
    still_open_ids = set(review.still_open_ids)
    open_ids = [finding.id for finding in review.open_findings]
    return {
        "new": [finding_id for finding_id in open_ids if finding_id not in still_open_ids],
        "still_open": [finding_id for finding_id in open_ids if finding_id in still_open_ids],
        "fixed": [
            {"id": finding.id, "path": finding.path, "title": finding.title}
            for finding in review.fixed_findings
        ],
    }


def _serialize_skipped_files(files: Sequence[SkippedFile]) -> list[JsonObject]:
    return [{"path": file.path, "reason": file.reason} for file in files]


def _serialize_scorecard(review: Review) -> JsonObject:
    # Imported late, because a repeated commit with text output needs no scorecard.
    from forereview.core.scorecard import compute_scorecard

    scorecard = compute_scorecard(review)
    return {
        "axes": [_serialize_axis(axis) for axis in scorecard.axes],
        "grade": scorecard.grade,
        "risk": scorecard.risk,
    }


def _serialize_axis(axis: AxisScore) -> JsonObject:
    return {
        "name": axis.name,
        "score": axis.score,
        "findings": axis.finding_ids,
        "indicators": axis.indicator_names,
    }


def _serialize_usage(usage: ModelUsage) -> JsonObject:
    return {
        "requests": usage.requests,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cached_input_tokens": usage.cached_input_tokens,
        "cost_usd": _round_cost(usage.cost_usd),
        "cached_units": usage.cached_units,
    }


def _serialize_request(request: ModelRequest) -> JsonObject:
    return {"system": request.system, "user": request.user, "schema": request.schema, "bytes": request.size}


def _round_cost(cost_usd: float | None) -> float | None:
    if cost_usd is None:
        return None
    return round(cost_usd, COST_DECIMALS)
