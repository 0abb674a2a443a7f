"""`forereview ci`: review a pull request or a push, and publish the result on its host."""

import argparse
import os
from functools import partial
from pathlib import Path

from forereview.ci.commit_range import ScopeOptions
from forereview.ci.environment import detect_ci_run
from forereview.ci.hosts.registry import TOKEN_VARIABLES
from forereview.ci.job_summary import ACTIONS_HOSTS, append_job_summary
from forereview.ci.run_info import CiRun
from forereview.cli.exit_codes import get_exit_code
from forereview.cli.options import add_review_options, build_review_request
from forereview.cli.output import output_reports
from forereview.cli.progress import run_review_with_progress
from forereview.cli.terminal import print_message, write_stdout
from forereview.core.errors import UserError
from forereview.core.review import Review
from forereview.core.scope import Scope
from forereview.engine.request import ReviewRequest
from forereview.git.repository import Repository, find_repository
from forereview.reports.formats import render_report

_FLAG_HELP = {
    "--skip-if-key-missing": "without a model's key, run only the checks and report that",
    "--quiet-when-clean": "post no summary if there is nothing to report",
    "--approve": "approve a pull request that passes",
}
_SETTING_NAMES = ("skip_if_key_missing", "quiet_when_clean", "approve", "skip", "summary")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--base", metavar="REF", help="default: the pull request's target, or the commit before the push"
    )
    parser.add_argument("--head", metavar="REF")
    parser.add_argument("--all-files", action="store_true", help="review every file in full")
    for flag, help_text in _FLAG_HELP.items():
        parser.add_argument(flag, action="store_const", const=True, help=help_text)
    parser.add_argument("--skip", metavar="KIND,...", help="skip drafts, forks or bots")
    parser.add_argument("--summary", metavar="edit|append", help="how the summary comment is updated")
    parser.add_argument("--no-post", action="store_true", help="write nothing to the host")
    add_review_options(parser)
    host_group = parser.add_argument_group("for a CI service that is not detected")
    host_group.add_argument("--host", choices=tuple(TOKEN_VARIABLES))
    host_group.add_argument("--api-url", metavar="URL", default="")
    host_group.add_argument("--repo", metavar="OWNER/NAME", default="")
    host_group.add_argument("--pr", metavar="NUMBER", default="")


def run_command(args: argparse.Namespace) -> int:
    # The runner imports msgspec, which `--help` does not need.
    from forereview.ci.review_steps import CiConfig
    from forereview.ci.runner import run_ci

    repository = find_repository(Path.cwd(), os.environ)
    ci_run = _parse_ci_run(args)
    config = CiConfig(
        repository=repository,
        scope_options=ScopeOptions(args.base, args.head, args.all_files),
        shard=args.shard or "",
        can_post=not args.no_post,
        build_request=partial(_build_request, repository, args),
        run_review=run_review_with_progress,
    )
    result = run_ci(ci_run, config, os.environ)
    # The same call to the host can fail more than once.
    messages = list(dict.fromkeys(result.messages))
    if result.request is None or result.review is None:
        _print_unreviewed_run(messages, result.skip_reason)
        return 0
    review = result.review._replace(notes=(*result.review.notes, *messages))
    _print_review(review, ci_run, args)
    return get_exit_code(review, result.request)


def _parse_ci_run(args: argparse.Namespace) -> CiRun:
    """Return the run that `--host` describes, or else the one that the environment describes."""
    if args.host:
        if not (args.api_url and args.repo and args.pr.isdecimal()):
            raise UserError("usage", "--host needs --api-url, --repo and the number of a --pr.")
        return CiRun(args.host, args.api_url.rstrip("/"), args.repo, args.pr)
    if ci_run := detect_ci_run(os.environ):
        return ci_run
    if args.base or args.all_files:
        return CiRun(host="", api_url="", repository="")
    raise UserError("usage", "No CI service was detected. Pass --base REF, or name the --host.")


def _build_request(
    repository: Repository, args: argparse.Namespace, scope: Scope, ci_run: CiRun
) -> ReviewRequest:
    ci_settings = {name: getattr(args, name) for name in _SETTING_NAMES}
    return build_review_request(repository, scope, args, ci_settings, ci_run)


def _print_unreviewed_run(messages: list[str], skip_reason: str) -> None:
    if skip_reason:
        messages = [*messages, f"forereview: skipped. {skip_reason}"]
        append_job_summary(f"## forereview: skipped\n\n{skip_reason}\n", os.environ)
    print_message("\n".join(messages))


def _print_review(review: Review, ci_run: CiRun, args: argparse.Namespace) -> None:
    output_reports(review, args)
    if ci_run.host not in ACTIONS_HOSTS:
        return
    # Annotations would corrupt a machine-readable report on stdout.
    if args.format == "text" or args.output:
        # The text report already ends with the verdict.
        annotations = render_report(review, "github").rpartition("forereview: ")[0]
        write_stdout(annotations)
    append_job_summary(render_report(review, "markdown"), os.environ)
