"""`forereview explain`."""

import argparse
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from forereview.ci.trusted_request import prepare_trusted_request
from forereview.cli.exit_codes import EXIT_INCOMPLETE
from forereview.cli.progress import show_progress
from forereview.cli.terminal import detect_style, print_message, write_stdout
from forereview.core.errors import UserError
from forereview.core.finding import Finding
from forereview.core.review import ModelUsage
from forereview.core.scope import Scope
from forereview.engine.request import ReviewRequest
from forereview.git.repository import find_repository
from forereview.reports.escaping import escape_lines
from forereview.reports.summary import format_usage
from forereview.reports.terminal_finding import format_finding_lines
from forereview.state.decisions import apply_current_status
from forereview.state.review_store import resolve_finding_id
from forereview.state.state_file import read_state

_STDOUT = "-"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a finding's ID, or a unique prefix of it")
    parser.add_argument(
        "--test",
        nargs="?",
        const=_STDOUT,
        metavar="FILE",
        help="print a regression test, or write it to a new FILE",
    )
    parser.add_argument("--offline", action="store_const", const=True, help="show only the stored finding")


def run_command(args: argparse.Namespace) -> int:
    repository = find_repository(Path.cwd(), os.environ)
    finding = resolve_finding_id(repository, args.id)
    overrides = {"offline": args.offline}
    request = prepare_trusted_request(repository, Scope("working-tree"), overrides, os.environ)
    # The code of a `secrets` finding contains the secret, so it is never sent.
    can_use_model = not request.settings.offline and finding.rule != "secrets"
    if args.test and not can_use_model:
        raise UserError("usage", "--test needs the model, which is not used offline or for a secret.")
    if args.test not in (None, _STDOUT) and os.path.lexists(args.test):
        raise UserError("usage", f"{args.test} exists, and is never overwritten. Name a new file.")
    _print_finding(apply_current_status(finding, read_state(repository).records, request.settings.fail_on))
    if can_use_model and (args.test or finding.is_from_model):
        return _explain_with_model(request, finding, args.test)
    return 0


def _print_finding(finding: Finding) -> None:
    style = detect_style(sys.stdout)
    lines = format_finding_lines(finding, style)
    if finding.evidence == "confirmed":
        lines += style.wrap_paragraph(finding.objection, "Confirmed by verification:")
    if finding.is_from_model:
        origin = f"a model, with confidence {finding.confidence:.2f}"
    else:
        origin = "a check, with no model"
    lines += style.wrap_paragraph(f"Found by {origin}. It is {finding.status}. {finding.reason}")
    write_stdout("\n".join(lines) + "\n")


def _explain_with_model(request: ReviewRequest, finding: Finding, test_path: str | None) -> int:
    """Print the model's explanation, and output a regression test if `test_path` is set."""
    from forereview.engine.explain import request_explanation
    from forereview.model_review.passes.explanation import EXPLAIN, WRITE_TEST

    template = WRITE_TEST if test_path else EXPLAIN
    with show_progress() as report_progress:
        request = request._replace(report_progress=report_progress)
        result, usage = request_explanation(request, finding, template)
    response, error_message = result
    if error_message:
        print_message(f"warning: the model gave no explanation: {error_message}")
        if test_path:
            return EXIT_INCOMPLETE
        return 0
    _print_explanation(response, usage, include_test=test_path == _STDOUT)
    if test_path and test_path != _STDOUT:
        _write_test_file(Path(test_path), response["test"])
    return 0


def _print_explanation(response: Mapping[str, str], usage: ModelUsage, include_test: bool) -> None:
    style = detect_style(sys.stdout)
    sections = ["\n".join(style.wrap_paragraph(paragraph)) for paragraph in response["account"].split("\n\n")]
    if response["fix"]:
        sections.append(f"A fix:\n{escape_lines(response['fix'])}")
    if include_test:
        sections.append(escape_lines(f"A regression test, for {response['test_path']}:\n{response['test']}"))
    if usage.requests:
        sections.append(format_usage(usage))
    else:
        sections.append("From the cache.")
    write_stdout("".join(f"\n{section}\n" for section in sections))


def _write_test_file(file: Path, source: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8", errors="replace") as stream:
            stream.write(source.rstrip() + "\n")
    except OSError as error:
        raise UserError("usage", f"{file} cannot be written: {error.strerror}.") from None
    print_message(f"Wrote {file}. A model wrote it, and it has not been run: read it first.")
