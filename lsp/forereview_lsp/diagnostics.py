"""Conversion of findings to LSP diagnostics."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from forereview.core.errors import UserError
from forereview.core.finding import Finding
from forereview.engine.rule_docs import render_rule_page
from forereview.git.worktree import write_file_atomically
from forereview.reports.escaping import escape_line
from forereview_cache.store import get_cache_directory


class LocatedFinding(NamedTuple):
    finding: Finding
    range: types.Range


def build_diagnostic(located: LocatedFinding, repository_root: Path) -> types.Diagnostic:
    finding = located.finding
    related_information = []
    for related in finding.related:
        location = _build_location(repository_root / related.path, related.line)
        related_information.append(types.DiagnosticRelatedInformation(location, escape_line(related.note)))
    return types.Diagnostic(
        range=located.range,
        message=escape_line(finding.title),
        severity=_get_severity(finding),
        code=finding.rule,
        code_description=_write_rule_page(finding.rule),
        source="forereview",
        related_information=related_information,
        data={"id": finding.id},
    )


def _get_severity(finding: Finding) -> types.DiagnosticSeverity:
    if finding.blocking:
        return types.DiagnosticSeverity.Error
    if finding.severity == "low":
        return types.DiagnosticSeverity.Information
    return types.DiagnosticSeverity.Warning


def _build_location(file: Path, line: int) -> types.Location:
    start = types.Position(max(line - 1, 0), 0)
    return types.Location(file.as_uri(), types.Range(start, start))


@cache
def _write_rule_page(rule: str) -> types.CodeDescription | None:
    """Write the documentation of `rule` to the cache. Return a link to it, or None if the write fails.

    A local page matches the installed version, and needs no network.
    """
    file = get_cache_directory() / "rules" / (re.sub(r"[^\w-]", "-", rule) + ".md")
    try:
        get_cache_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_file_atomically(file, render_rule_page(rule).encode(), durable=False)
    except OSError, UserError:
        return None
    return types.CodeDescription(file.as_uri())
