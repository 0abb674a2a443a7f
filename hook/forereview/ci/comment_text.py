"""Renders the bodies of the summary comment and of the inline comments."""

from forereview.ci.comment_metadata import format_summary_metadata, format_thread_metadata
from forereview.ci.comment_state import SummaryState, ThreadState
from forereview.ci.hosts.base import HostCapabilities
from forereview.ci.payload_codec import encode_payload
from forereview.core.finding import Finding
from forereview.core.review import Review
from forereview.core.text import format_count
from forereview.reports.markdown import render_markdown
from forereview.reports.markdown_elements import (
    escape_markdown,
    format_code_block,
    format_finding_paragraphs,
    format_fix_blocks,
)
from forereview.state.records import parse_state_file

_COMMAND_HINT = (
    "`@forereview dismiss`, `accept`, `resolved` or `explain`, or `@forereview` and your objection"
)


def render_open_thread(
    finding: Finding, state: ThreadState, capabilities: HostCapabilities, allow_suggestion: bool
) -> str:
    """Return the first comment of the thread of an open `finding`.

    With `allow_suggestion`, the fix is a suggestion that the host can apply, where that is possible.
    """
    fix_blocks = format_fix_blocks(finding)
    if allow_suggestion and (suggestion := _format_suggestion(finding, capabilities)):
        fix_blocks = [suggestion]
    paragraphs = list(format_finding_paragraphs(finding))
    if sum(map(len, fix_blocks)) < capabilities.max_comment_length // 2:
        paragraphs += fix_blocks
    if capabilities.supports_commands:
        paragraphs.append(f"Reply with {_COMMAND_HINT}.")
    return format_thread_metadata(state, capabilities) + "\n\n".join(paragraphs)


def render_closed_thread(state: ThreadState, capabilities: HostCapabilities) -> str:
    """Return the first comment of the thread of a finding that is no longer open."""
    text = f"**{state.status.capitalize()}:** {escape_markdown(state.fingerprint.title)}"
    return format_thread_metadata(state, capabilities) + text


def render_summary(review: Review, state: SummaryState, capabilities: HostCapabilities) -> str:
    """Return the summary comment for `review`, within the host's limit on length."""
    metadata = format_summary_metadata(state, capabilities)
    if len(metadata) > capabilities.max_comment_length // 2:
        metadata = format_summary_metadata(state._replace(open_findings=(), fixed_findings=()), capabilities)
    max_length = capabilities.max_comment_length - len(metadata)
    footer = []
    if state.shard:
        footer.append(f"Shard {state.shard}")
    footer += _format_import_instructions(review, state, max_length // 4)
    if capabilities.supports_commands and review.open_findings:
        footer.append(f"Comment with {_COMMAND_HINT}, followed by a finding's ID.")
    return metadata + render_markdown(review, max_length, footer)


def can_store_records(state: SummaryState, capabilities: HostCapabilities) -> bool:
    """Return whether the records of `state` fit in half of the longest comment that the host accepts."""
    return len(encode_payload(state.record_lines)) <= capabilities.max_comment_length // 2


def _format_suggestion(finding: Finding, capabilities: HostCapabilities) -> str:
    """Return the fix of `finding` as a suggestion block, or "" if it cannot be one."""
    if finding.replacement is None or not capabilities.suggestion_syntax:
        return ""
    # The host applies the text as it is shown, so a replacement that needs escaping cannot be suggested.
    if not finding.replacement.replace("\t", "").replace("\n", "").isprintable():
        return ""
    info_string = capabilities.suggestion_syntax.format(lines_above=finding.end_line - finding.line)
    return format_code_block(finding.replacement, info_string, verbatim=True)


def _format_import_instructions(review: Review, state: SummaryState, max_payload_length: int) -> list[str]:
    """Return paragraphs on copying to the state file the records of `state` that `review` applied."""
    applied_ids: set[str] = set()
    for finding in review.findings:
        applied_ids.update(finding.record_ids)
    finding_ids = []
    lines = []
    for record, line in parse_state_file("\n".join(state.record_lines).encode()).values():
        if record.id in applied_ids and record.id in review.uncommitted_record_ids:
            finding_ids.append(f"`{record.finding_id}`")
            lines.append(line)
    if not lines:
        return []
    record_count = len(lines)
    while len(lines) > 1 and len(encode_payload(lines)) > max_payload_length:
        lines.pop()
    text = (
        f"**{format_count(record_count, 'decision')} made here will end with this pull request:** "
        f"{', '.join(finding_ids)}. To keep them, run this, and commit the state file."
    )
    if len(lines) < record_count:
        text += f" The command imports {len(lines)}, and the next summary will offer the others."
    return [text, format_code_block(f"forereview state import {encode_payload(lines)}", "sh")]
