"""Plain-text descriptions of a review that several report formats share."""

from collections import Counter
from collections.abc import Callable, Sequence

from forereview.core.change import EXCLUDED_REASON, SkippedFile
from forereview.core.finding import Finding
from forereview.core.review import AddedRecord, ModelUsage, Review
from forereview.core.text import format_count
from forereview.reports.escaping import escape_line

MAX_LIST_ITEMS = 50
MAX_LISTED_NAMES = 5
MISSING_REASON_TEXT = "no reason given"


def format_summary(review: Review) -> str:
    """Return the finding counts, file counts and cost of `review` as one sentence."""
    if not (review.file_count or review.skipped or review.gaps or review.findings):
        if review.scope == "staged":
            return "Nothing is staged."
        return "Nothing to review."
    clauses = [_format_finding_counts(review), _format_file_counts(review)]
    if review.unchecked_languages:
        clauses.append(f"no language check applies to {format_names(review.unchecked_languages)}")
    clauses.append(_format_model_use(review))
    return "; ".join(clause for clause in clauses if clause) + "."


def format_usage(usage: ModelUsage) -> str:
    cost = "price unknown"
    if usage.cost_usd is not None:
        cost = format_dollars(usage.cost_usd)
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    return f"{format_count(usage.requests, 'request')}, {tokens}, {cost}"


def format_dollars(amount: float) -> str:
    if amount < 0.1:
        return f"${amount:.4f}"
    return f"${amount:,.2f}"


def format_added_records(review: Review) -> list[str]:
    """Return a heading and a line for each record that the change adds, or nothing if it adds none."""
    records = review.added_records
    if not records:
        return []
    items = []
    baseline_paths = [record.path for record in records if record.action == "baseline"]
    if baseline_paths:
        items.append(f"baseline {format_names(baseline_paths)}")
    items += [_format_added_record(record) for record in records if record.action != "baseline"]
    status = _format_honour_status(all(record.is_honoured for record in records))
    heading = f"This change adds {format_count(len(records), 'record')} to the state file ({status}):"
    return _format_list(heading, items)


def format_added_waivers(review: Review) -> list[str]:
    """Return a heading and a line for each waiver that the change adds, or nothing if it adds none."""
    waivers = review.added_waivers
    if not waivers:
        return []
    items = [f"{waiver.path}:{waiver.line}: {waiver.title} ({waiver.comment})" for waiver in waivers]
    status = _format_honour_status(all(waiver.is_honoured for waiver in waivers))
    return _format_list(f"This change adds {format_count(len(waivers), 'inline waiver')} ({status}):", items)


def get_recurrence_label(finding: Finding, review: Review) -> str:
    """Return `still open` or `new`, or "" if `review` has no finding from the previous review."""
    if finding.id in review.still_open_ids:
        return "still open"
    if review.still_open_ids or review.fixed_findings:
        return "new"
    return ""


def group_paths_by_reason(files: Sequence[SkippedFile]) -> dict[str, list[str]]:
    paths_by_reason: dict[str, list[str]] = {}
    for file in files:
        paths_by_reason.setdefault(file.reason, []).append(file.path)
    return paths_by_reason


def format_names(
    names: Sequence[str], max_count: int = MAX_LISTED_NAMES, escape: Callable[[str], str] = escape_line
) -> str:
    """Join the first `max_count` of `names`, followed by the number of those omitted."""
    text = ", ".join(map(escape, names[:max_count]))
    if len(names) > max_count:
        text += f" and {len(names) - max_count:,} more"
    return text


def _format_finding_counts(review: Review) -> str:
    status_counts = Counter(finding.status for finding in review.findings if not finding.blocking)
    counts_by_label = {
        "blocking": sum(finding.blocking for finding in review.findings),
        "advisory": status_counts["open"],
        "dismissed": status_counts["dismissed"],
        "accepted": status_counts["accepted"],
        "fixed": len(review.fixed_findings),
    }
    return ", ".join(f"{count:,} {label}" for label, count in counts_by_label.items() if count)


def _format_file_counts(review: Review) -> str:
    unsent_paths = {file.path for file in review.skipped if file.is_checked}
    excluded_paths = {file.path for file in review.skipped if file.reason == EXCLUDED_REASON} - unsent_paths
    skipped_paths = {file.path for file in review.skipped} - unsent_paths - excluded_paths
    text = f"{format_count(review.file_count, 'file')} checked"
    if unsent_paths:
        text += f" ({len(unsent_paths):,} not sent to the model)"
    counts_by_label = {
        "not reviewed": len({gap.path for gap in review.gaps}),
        "skipped": len(skipped_paths),
        EXCLUDED_REASON: len(excluded_paths),
    }
    for label, count in counts_by_label.items():
        if count:
            text += f", {count:,} {label}"
    return text


def _format_model_use(review: Review) -> str:
    if review.offline:
        return "no model"
    if review.usage.requests:
        return format_usage(review.usage)
    if review.unit_count and not review.gaps:
        return "from the cache"
    return ""


def _format_added_record(record: AddedRecord) -> str:
    title = record.title or "an earlier record"
    return f"{record.action} {record.path}: {title} ({record.author}: {record.reason or MISSING_REASON_TEXT})"


def _format_honour_status(is_honoured: bool) -> str:
    if is_honoured:
        return "honoured"
    return "not honoured: it comes from a fork"


def _format_list(heading: str, items: list[str]) -> list[str]:
    lines = [heading, *(f"  {item}" for item in items[:MAX_LIST_ITEMS])]
    if len(items) > MAX_LIST_ITEMS:
        lines.append(f"  and {len(items) - MAX_LIST_ITEMS:,} more")
    return lines
