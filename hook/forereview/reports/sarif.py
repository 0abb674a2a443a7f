"""The SARIF 2.1.0 report."""

from urllib.parse import quote

from forereview import __version__
from forereview.core.finding import Finding
from forereview.core.review import Review
from forereview.reports.json_report import JsonObject
from forereview.reports.summary import MISSING_REASON_TEXT

_SECURITY_SCORES = {"low": "2.0", "medium": "5.5", "high": "8.0", "critical": "9.5"}
# In a SARIF message, brackets form a link and braces form a placeholder.
_MESSAGE_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def serialize_sarif_report(review: Review) -> JsonObject:
    findings = [finding for finding in review.findings if finding.status != "refuted"]
    # Findings are sorted by descending severity, so the most severe one describes its rule.
    rules_by_id = {finding.rule: _serialize_rule(finding) for finding in reversed(findings)}
    notifications = [
        {"level": "error", "message": _serialize_message(f"Not reviewed: {gap.path}: {gap.reason}")}
        for gap in review.gaps
    ]
    driver = {"name": "forereview", "version": __version__, "rules": list(rules_by_id.values())}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {"executionSuccessful": not review.gaps, "toolExecutionNotifications": notifications}
        ],
        "results": [_serialize_result(finding) for finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _serialize_rule(finding: Finding) -> JsonObject:
    description = finding.explanation
    if finding.is_from_model:
        description = f"The {finding.rule} reviewer."
    properties: JsonObject = {"tags": [finding.category]}
    if finding.category in ("security", "secrets"):
        properties["security-severity"] = _SECURITY_SCORES[finding.severity]
    return {
        "id": finding.rule,
        "shortDescription": _serialize_message(finding.rule),
        "fullDescription": _serialize_message(description),
        "properties": properties,
    }


def _serialize_result(finding: Finding) -> JsonObject:
    region = {"startLine": finding.line, "startColumn": finding.column, "endLine": finding.end_line}
    if finding.end_column:
        region["endColumn"] = finding.end_column
    related_locations = []
    for index, related in enumerate(finding.related):
        location = _serialize_location(related.path, {"startLine": related.line})
        related_locations.append({"id": index, **location, "message": _serialize_message(related.note)})
    result: JsonObject = {
        "ruleId": finding.rule,
        "level": _get_level(finding),
        "message": _serialize_message(f"{finding.title}\n\n{finding.description}"),
        "locations": [_serialize_location(finding.path, region)],
        "relatedLocations": related_locations,
        "partialFingerprints": {"forereview/v1": finding.id},
        "properties": {
            "severity": finding.severity,
            "confidence": finding.confidence,
            "evidence": finding.evidence,
        },
    }
    if finding.replacement is not None:
        result["fixes"] = [_serialize_fix(finding)]
    if finding.status != "open":
        justification = f"{finding.status.capitalize()}: {finding.reason or MISSING_REASON_TEXT}"
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": justification}]
    return result


def _serialize_fix(finding: Finding) -> JsonObject:
    # A region without columns excludes its last line terminator, which a deletion must remove too.
    region = {"startLine": finding.line, "endLine": finding.end_line}
    if not finding.replacement:
        region |= {"endLine": finding.end_line + 1, "endColumn": 1}
    replacement = {"deletedRegion": region, "insertedContent": {"text": finding.replacement}}
    change = {"artifactLocation": _serialize_artifact(finding.path), "replacements": [replacement]}
    return {"artifactChanges": [change]}


def _get_level(finding: Finding) -> str:
    if finding.blocking:
        return "error"
    if finding.severity == "low":
        return "note"
    return "warning"


def _serialize_message(text: str) -> JsonObject:
    return {"text": text.translate(_MESSAGE_ESCAPES)}


def _serialize_artifact(path: str) -> JsonObject:
    return {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _serialize_location(path: str, region: JsonObject) -> JsonObject:
    return {"physicalLocation": {"artifactLocation": _serialize_artifact(path), "region": region}}
