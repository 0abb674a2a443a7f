"""Code actions. They are built from the published findings, and each names a command that does the work."""

from pathlib import Path

from lsprotocol import types

from forereview.core.finding import Finding
from forereview.reports.escaping import escape_line
from forereview_lsp.diagnostics import LocatedFinding, build_diagnostic
from forereview_lsp.session import Session

ACTION_TITLES = {
    "forereview.fix": "Accept suggested fix",
    "forereview.accept": "Accept risk (won't fix)",
    "forereview.dismiss": "Dismiss as false positive",
    "forereview.restore": "Restore",
    "forereview.explain": "Explain",
}
_ACTION_KIND = types.CodeActionKind.QuickFix


def register_handlers(session: Session) -> None:
    @session.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_ACTION_KIND]))
    def handle_code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        if params.context.only and _ACTION_KIND not in params.context.only:
            return []
        uri = params.text_document.uri
        actions = []
        for located in session.get_published_findings(uri):
            if _has_common_line(located.range, params.range):
                actions += _build_actions(located, uri, session.open_files[uri].state.root)
        return actions


def _has_common_line(first: types.Range, second: types.Range) -> bool:
    return first.start.line <= second.end.line and second.start.line <= first.end.line


def _build_actions(located: LocatedFinding, uri: str, repository_root: Path) -> list[types.CodeAction]:
    finding = located.finding
    diagnostics = None
    if finding.status == "open":
        diagnostics = [build_diagnostic(located, repository_root)]
    actions = []
    for command_name in _select_commands(finding):
        title = ACTION_TITLES[command_name]
        action = types.CodeAction(
            title=f"{title}: {escape_line(finding.title)}",
            kind=_ACTION_KIND,
            diagnostics=diagnostics,
            is_preferred=command_name == "forereview.fix",
            command=types.Command(title, command_name, arguments=[uri, finding.id]),
        )
        actions.append(action)
    return actions


def _select_commands(finding: Finding) -> list[str]:
    if finding.status != "open":
        return ["forereview.restore", "forereview.explain"]
    command_names = ["forereview.accept", "forereview.dismiss", "forereview.explain"]
    if finding.replacement is not None:
        command_names.insert(0, "forereview.fix")
    return command_names
