"""Writing of a review's reports to stdout and to files."""

import argparse
import sys
from pathlib import Path

from forereview.cli.terminal import detect_style, get_executable_command, write_stdout
from forereview.core.errors import UserError
from forereview.core.review import Review
from forereview.reports.formats import render_report
from forereview.reports.terminal import render_health_text, render_review_text
from forereview.reports.terminal_style import TerminalStyle


def output_reports(review: Review, args: argparse.Namespace) -> None:
    """Write the reports that `--format`, `--output` and `--report` request."""
    if args.output or args.format == "text":
        write_stdout(_render_text(review, args, detect_style(sys.stdout)))
    else:
        write_stdout(render_report(review, args.format))
    if args.output:
        write_report_file(_render_for_file(review, args, args.format), args.output)
    for report_file in args.report:
        write_report_file(_render_for_file(review, args, report_file.format), report_file.path)


def write_report_file(report: str, path: str) -> None:
    file = Path(path)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        # The change under review could add a symbolic link at the path where CI writes its report.
        if file.is_symlink() and file.absolute().is_relative_to(Path.cwd()):
            file.unlink()
        file.write_text(report, "utf-8", "backslashreplace")
    except OSError as error:
        raise UserError("usage", f"{path} cannot be written: {error.strerror}.") from None


def _render_for_file(review: Review, args: argparse.Namespace, report_format: str) -> str:
    if report_format == "text":
        return _render_text(review, args, TerminalStyle(get_executable_command()))
    return render_report(review, report_format)


def _render_text(review: Review, args: argparse.Namespace, style: TerminalStyle) -> str:
    sections = []
    if args.health:
        sections.append(render_health_text(review, style))
    if args.scorecard:
        sections.append(render_report(review, "scorecard"))
    sections.append(render_review_text(review, style))
    return "".join(sections)
