"""The types of the JSON report. docs/review.schema.json is generated from these."""

from typing import Literal, TypedDict


class PlaceData(TypedDict):
    path: str
    line: int
    note: str


class FindingData(TypedDict):
    id: str
    rule: str
    category: str
    severity: Literal["low", "medium", "high", "critical"]
    confidence: float
    path: str
    line: int
    end_line: int
    column: int
    title: str
    explanation: str
    trigger: str
    status: Literal["open", "dismissed", "accepted", "refuted"]
    blocking: bool
    evidence: Literal["proved", "confirmed", "uncertain", "refuted", "unverified"]
    objection: str
    replacement: str | None
    reason: str
    remedy: Literal["mechanical", "decision"]
    command: str
    related: list[PlaceData]


class OmissionData(TypedDict):
    path: str
    reason: str


class RecordData(TypedDict):
    action: str
    path: str
    title: str
    reason: str
    author: str
    is_honoured: bool


class WaiverData(TypedDict):
    path: str
    line: int
    title: str
    comment: str
    is_honoured: bool


class FixedData(TypedDict):
    id: str
    path: str
    title: str


class ProgressData(TypedDict):
    new: list[str]
    still_open: list[str]
    fixed: list[FixedData]


class IndicatorData(TypedDict):
    name: str
    sentence: str
    amount: int | None
    evidence: list[str]


class AxisData(TypedDict):
    name: str
    score: int | None
    findings: list[str]
    indicators: list[str]


class ScorecardData(TypedDict):
    axes: list[AxisData]
    grade: Literal["A", "B", "C", "D", "F"] | None
    risk: float | None


class UsageData(TypedDict):
    requests: int
    input_tokens: int
    output_tokens: int
    cached_input_tokens: int
    cost_usd: float | None
    cached_units: int


class ReviewData(TypedDict):
    schema_version: Literal[1]
    verdict: Literal["pass", "blocked", "incomplete"]
    scope: str
    offline: bool
    files: int
    units: int
    added_records: list[RecordData]
    unchecked_languages: list[str]
    added_waivers: list[WaiverData]
    findings: list[FindingData]
    progress: ProgressData
    context_cut: list[OmissionData]
    gaps: list[OmissionData]
    skipped: list[OmissionData]
    health: list[IndicatorData]
    scorecard: ScorecardData
    notes: list[str]
    usage: UsageData
