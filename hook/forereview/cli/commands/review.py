"""`forereview review`."""

import argparse
import os
from pathlib import Path

from forereview.cli.exit_codes import get_exit_code
from forereview.cli.options import add_review_options, build_review_request
from forereview.cli.output import output_reports, write_report_file
from forereview.cli.progress import run_review_with_progress
from forereview.cli.scopes import add_scope_options, resolve_scopes
from forereview.cli.terminal import write_stdout
from forereview.core.errors import UserError
from forereview.engine.request import ReviewRequest
from forereview.git.repository import find_repository
from forereview.reports.json_report import format_json, serialize_plan
from forereview.reports.terminal import render_plan_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scope_options(parser)
    add_review_options(parser)
    parser.add_argument("--dry-run", action="store_true", help="show what would be sent, and its cost")


def run_command(args: argparse.Namespace) -> int:
    repository = find_repository(Path.cwd(), os.environ)
    requests = [build_review_request(repository, scope, args) for scope in resolve_scopes(repository, args)]
    # Only a push can have more than one request.
    request = requests[0]
    is_push = request.scope.kind == "push"
    if request.pull_request_origin and not is_push:
        from forereview.ci.checkout import require_pull_request_checkout

        require_pull_request_checkout(request, os.environ)
    if args.dry_run:
        if len(requests) > 1:
            raise UserError("usage", "--dry-run shows the requests for one pushed ref. Pass only one.")
        _output_plan(request, args)
        return 0

    if is_push:
        from forereview.engine.push_review import review_push

        review = review_push(requests, run_review_with_progress)
    else:
        review = run_review_with_progress(request)
    output_reports(review, args)
    return get_exit_code(review, request)


def _output_plan(request: ReviewRequest, args: argparse.Namespace) -> None:
    from forereview.engine.dry_run import plan_review

    plan = plan_review(request)
    if args.format == "json":
        report = format_json(serialize_plan(plan))
    else:
        report = render_plan_text(plan)
    if args.output:
        write_report_file(report, args.output)
    else:
        write_stdout(report)
