"""Review labelled changes with forereview, and pull requests also with a bare-diff prompt, and score both.

Requests go to the provider that the environment configures. With --exchange, each is written to
EXCHANGE/RUN/{product,baseline,judge}/NAME.request instead, to be answered in NAME.reply. Whoever answers
product/ or baseline/ must not read judge/ or the work directory, which hold labels.
The exit code is 0 when every case is scored, 3 while requests are pending, and 1 if a case failed.
"""

import argparse
import re
import signal
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from tests.bench.evaluation.cases import KINDS, ORDINARY, PULL_REQUEST, load_manifest, sample_ordinary_commits
from tests.bench.evaluation.evaluator import Evaluator
from tests.bench.evaluation.exchange import write_atomically
from tests.bench.evaluation.figures import format_details, format_figures
from tests.bench.evaluation.findings import BASELINE, PRODUCT
from tests.bench.evaluation.product import prepare_environment
from tests.bench.evaluation.scheduler import CancelledError, Scheduler

EXIT_FAILED = 1
EXIT_PENDING = 3


def parse_options():
    def resolve_path(text):
        return Path(text).resolve()

    parser = argparse.ArgumentParser("python -m tests.bench.evaluation", description=__doc__)
    add_option = parser.add_argument
    add_option("--clones", type=resolve_path, required=True, help="a directory of clones")
    add_option("--work", type=resolve_path, required=True, help="where staged clones and results are kept")
    add_option("--manifests", type=resolve_path, nargs="+", default=(), help="pull requests or regressions")
    add_option("--histories", metavar="OWNER/NAME", nargs="+", default=(), help="sources of ordinary commits")
    add_option("--commits", type=int, default=30, help="the number of ordinary commits (default: 30)")
    add_option("--seed", default="1", help="selects the ordinary commits")
    add_option("--kinds", nargs="+", choices=KINDS, default=KINDS)
    add_option("--names", metavar="REGEX", type=re.compile, nargs="+", help="keep the cases that match one")
    add_option("--reviewers", nargs="+", choices=(PRODUCT, BASELINE), default=(PRODUCT, BASELINE))
    add_option("--depth", choices=("fast", "deep"), default="fast")
    add_option("--run", metavar="NAME", default="1", help="runs with different names share no replies")
    add_option("--exchange", type=resolve_path, help="export the requests to this directory")
    add_option("--wait", action="store_true", help="keep running until every exported request has a reply")
    add_option("--jobs", type=int, default=2, help="how many cases may compute at a time (default: 2)")
    return parser.parse_args()


def select_cases(options):
    cases = []
    for manifest in options.manifests:
        cases += load_manifest(manifest, options.clones)
    if ORDINARY in options.kinds:
        cases += sample_ordinary_commits(options.histories, options.clones, options.commits, options.seed)
    cases = [case for case in cases if case.kind in options.kinds]
    if PRODUCT not in options.reviewers:
        cases = [case for case in cases if case.kind == PULL_REQUEST]
    if options.names:
        cases = [case for case in cases if any(pattern.search(case.name) for pattern in options.names)]
    # In this order, the time at which a request appears does not reveal its kind.
    return sorted(cases, key=lambda case: case.key)


def main():
    options = parse_options()
    prepare_environment(options.work, is_export=options.exchange is not None)
    cases = select_cases(options)
    if not cases:
        raise SystemExit("No case is selected: check --manifests, --histories, --kinds and --names.")
    scheduler = Scheduler(options.jobs, options.wait)
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: scheduler.cancelled.set())
    run_directory = options.work / "runs" / options.run
    evaluator = Evaluator(options, run_directory, scheduler)
    figures_path = run_directory / f"figures-{options.depth}.txt"
    details_path = run_directory / f"details-{options.depth}.txt"

    results = []
    failure_count = 0
    with ThreadPoolExecutor(len(cases)) as executor:
        case_by_future = {executor.submit(evaluator.evaluate_case, case): case for case in cases}
        for future in as_completed(case_by_future):
            error = future.exception()
            if isinstance(error, CancelledError):
                continue
            if error:
                failure_count += 1
                print(f"{case_by_future[future].name} failed: {error!r}", flush=True)
            elif result := future.result():
                results.append(result)
                print(f"Scored {len(results)} of {len(cases)}: {result.case.name}", flush=True)
                write_atomically(figures_path, format_figures(cases, results, options.reviewers))
                write_atomically(details_path, format_details(results))

    if results:
        print(f"\n{format_figures(cases, results, options.reviewers)}\nDetails: {details_path}")
    pending_count = len(cases) - len(results) - failure_count
    print(f"Cases: {len(results)} scored, {pending_count} pending, {failure_count} failed.")
    if failure_count:
        return EXIT_FAILED
    if pending_count:
        return EXIT_PENDING
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
