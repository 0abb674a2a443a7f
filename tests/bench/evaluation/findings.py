"""The findings of both reviewers in one shape, and the baseline's request."""

from typing import NamedTuple

from forereview.core.finding import SEVERITIES
from forereview.core.messages import ModelRequest
from forereview.model_review.prompt_format import build_array_schema, build_object_schema
from tests.bench.evaluation.cases import read_diff

PRODUCT = "product"
BASELINE = "baseline"

_BASELINE_PROMPT = (
    "Review this diff and report the problems that it introduces. "
    "For each, give the path, the line in the new file, a severity, a title and a short explanation."
)
_BASELINE_SCHEMA = build_object_schema(
    findings=build_array_schema(
        path={"type": "string"},
        line={"type": "integer"},
        title={"type": "string"},
        explanation={"type": "string"},
        severity={"type": "string", "enum": SEVERITIES},
    )
)


class Finding(NamedTuple):
    reviewer: str
    """PRODUCT or BASELINE."""
    path: str
    line: int
    title: str
    explanation: str
    severity: str
    confidence: float = 1.0
    is_blocking: bool = False
    rule: str = ""


def build_baseline_request(case):
    return ModelRequest(_BASELINE_PROMPT, read_diff(case), _BASELINE_SCHEMA)


def parse_baseline_findings(reply):
    return [_parse_finding(BASELINE, item) for item in reply["findings"]]


def parse_product_findings(report):
    """Return the open findings in the JSON `report`, those of the checks included."""
    findings = []
    for item in report["findings"]:
        if item["status"] != "open":
            continue
        finding = _parse_finding(PRODUCT, item)._replace(
            explanation=f"{item['explanation']} {item['trigger']}".strip(),
            confidence=item["confidence"],
            is_blocking=item["blocking"],
            rule=item["rule"],
        )
        findings.append(finding)
    return findings


def _parse_finding(reviewer, item):
    return Finding(reviewer, item["path"], item["line"], item["title"], item["explanation"], item["severity"])
