"""Taking one case through its reviews and the judge."""

import shutil

from tests.bench.evaluation import check_reply
from tests.bench.evaluation.cases import PULL_REQUEST
from tests.bench.evaluation.exchange import Exchange
from tests.bench.evaluation.findings import (
    BASELINE,
    PRODUCT,
    build_baseline_request,
    parse_baseline_findings,
    parse_product_findings,
)
from tests.bench.evaluation.judge import build_judge_request, parse_issues, pool_findings
from tests.bench.evaluation.product import Product, compute_settings_digest
from tests.bench.evaluation.requester import Requester
from tests.bench.evaluation.scoring import CaseResult


class Evaluator:
    def __init__(self, options, run_directory, scheduler):
        """Configure a run from the parsed command-line `options`. Its state is kept in `run_directory`."""
        self._reviewers = options.reviewers
        self._scheduler = scheduler
        self._is_export = options.exchange is not None
        exchange_root = run_directory / "replies" / compute_settings_digest()
        if self._is_export:
            exchange_root = options.exchange / options.run

        def create_exchange(name):
            return Exchange(exchange_root / name, run_directory / "pending" / options.depth / name)

        self._baseline = Requester(create_exchange(BASELINE), scheduler, self._is_export)
        self._judge = Requester(create_exchange("judge"), scheduler, self._is_export)
        product_exchange = None
        if self._is_export:
            product_exchange = create_exchange(PRODUCT)
            shutil.copy(check_reply.__file__, exchange_root)
        self._product = Product(
            options.work / "staged", run_directory / "outcomes", options.depth, scheduler, product_exchange
        )

    def evaluate_case(self, case):
        """Return the result for `case`, or None if a request is pending."""
        with self._scheduler.acquire_slot():
            findings, outcome = self._collect_findings(case)
            if findings is None:
                self._judge.withdraw_request(case)
                return None
            pooled_findings = pool_findings(case, findings)
            if not pooled_findings:
                self._judge.withdraw_request(case)
                return CaseResult(case, findings, [], outcome)
            request = build_judge_request(case, pooled_findings, self._is_export)
            self._judge.submit_request(case, request)
            reply = self._judge.receive_reply(request)
            if reply is None:
                return None
            return CaseResult(case, findings, parse_issues(case, pooled_findings, reply), outcome)

    def _collect_findings(self, case):
        """Return the findings of all reviewers, or None if one is pending, and the product's outcome."""
        baseline_request = None
        if case.kind == PULL_REQUEST and BASELINE in self._reviewers:
            baseline_request = build_baseline_request(case)
            self._baseline.submit_request(case, baseline_request)

        findings = []
        outcome = None
        if PRODUCT in self._reviewers:
            outcome = self._product.review_case(case)
            if outcome.report is None:
                return None, outcome
            findings += parse_product_findings(outcome.report)
        if baseline_request:
            reply = self._baseline.receive_reply(baseline_request)
            if reply is None:
                return None, outcome
            findings += parse_baseline_findings(reply)
        return findings, outcome
