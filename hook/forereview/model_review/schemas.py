"""The schema of a detection reply, and parsing one."""

from typing import NamedTuple, cast

from forereview.core.finding import SEVERITIES, is_severity_at_least
from forereview.core.messages import ProviderError
from forereview.llm.passes import JsonObject
from forereview.model_review.prompt_format import build_array_schema, build_object_schema, parse_json_items
from forereview.model_review.stored_results import Severity

CATEGORIES = "correctness security performance breaking tests design style docs secrets licence".split()
MAX_TEXT_LENGTH = 2000
MAX_TITLE_LENGTH = 200

_STRING: JsonObject = {"type": "string"}
SCHEMA = build_object_schema(
    findings=build_array_schema(
        unit={"type": "integer"},
        path=_STRING,
        reviewer=_STRING,
        quote=_STRING,
        because=_STRING,
        category={"type": "string", "enum": CATEGORIES},
        title=_STRING,
        explanation=_STRING,
        trigger=_STRING,
        severity={"type": "string", "enum": SEVERITIES},
        replacement={"type": ["string", "null"]},
        confidence={"type": "number"},
    ),
    earlier=build_array_schema(number={"type": "integer"}, fixed={"type": "boolean"}),
)


class RawFinding(NamedTuple):
    """A finding as the model gave it, before its quote is located."""

    unit_number: int | None
    path: str
    reviewer: str
    quote: str
    cited_line: str
    category: str
    severity: Severity
    confidence: float
    title: str
    explanation: str
    trigger: str
    replacement: str

    @property
    def is_major(self) -> bool:
        return is_severity_at_least(self.severity, "high")


def parse_raw_findings(reply: str) -> list[RawFinding]:
    return [_parse_raw_finding(item) for item in parse_json_items(reply, "findings")]


def parse_fixed_flags(reply: str) -> dict[int, bool]:
    """Map the number of each previous finding that `reply` judges to whether it is fixed."""
    is_fixed_by_number = {}
    for item in parse_json_items(reply, "earlier", optional=True):
        if isinstance(item.get("number"), int) and isinstance(item.get("fixed"), bool):
            is_fixed_by_number[item["number"]] = item["fixed"]
    return is_fixed_by_number


def _parse_raw_finding(item: JsonObject) -> RawFinding:
    def get_text(field: str) -> str:
        return str(item.get(field) or "").strip()[:MAX_TEXT_LENGTH]

    severity = get_text("severity").lower()
    quote = item.get("quote")
    confidence = item.get("confidence")
    if not (severity in SEVERITIES and isinstance(quote, str) and isinstance(confidence, int | float)):
        raise ProviderError("the model's reply had a finding with no quote, severity or confidence")
    # Neither NaN nor a percentage may hide a finding.
    if not confidence <= 1:
        confidence = 1
    unit_number = item.get("unit")
    replacement = item.get("replacement")
    title = get_text("title") or get_text("explanation")
    return RawFinding(
        unit_number=unit_number if isinstance(unit_number, int) else None,
        path=get_text("path"),
        reviewer=get_text("reviewer").lower(),
        quote=quote,
        cited_line=get_text("because"),
        category=get_text("category").lower()[:30] or "correctness",
        severity=cast("Severity", severity),
        confidence=float(max(0, confidence)),
        title=" ".join(title.split())[:MAX_TITLE_LENGTH],
        explanation=get_text("explanation"),
        trigger=get_text("trigger"),
        replacement=replacement if isinstance(replacement, str) else "",
    )
