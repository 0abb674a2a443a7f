"""Hover: a finding's explanation, failing input and fix."""

from lsprotocol import types

from forereview.core.finding import Finding
from forereview.reports.markdown_elements import format_finding_markdown
from forereview.reports.terminal_finding import format_finding_lines
from forereview.reports.terminal_style import TerminalStyle
from forereview_lsp.session import Session


def register_handlers(session: Session) -> None:
    @session.feature(types.TEXT_DOCUMENT_HOVER)
    def handle_hover(params: types.HoverParams) -> types.Hover | None:
        findings = []
        for located in session.get_published_findings(params.text_document.uri):
            if located.range.start <= params.position <= located.range.end:
                findings.append(located.finding)
        if not findings:
            return None
        if _supports_markdown(session.client_capabilities):
            return types.Hover(_format_markdown(findings))
        return types.Hover(_format_plain_text(findings))


def _supports_markdown(capabilities: types.ClientCapabilities) -> bool:
    text_document = capabilities.text_document
    if not (text_document and text_document.hover):
        return False
    return types.MarkupKind.Markdown in (text_document.hover.content_format or ())


def _format_markdown(findings: list[Finding]) -> types.MarkupContent:
    sections = [format_finding_markdown(finding) for finding in findings]
    return types.MarkupContent(types.MarkupKind.Markdown, "\n\n---\n\n".join(sections))


def _format_plain_text(findings: list[Finding]) -> types.MarkupContent:
    sections = ["\n".join(format_finding_lines(finding, TerminalStyle())) for finding in findings]
    return types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(sections))
