"""The spending caps. A request reserves its maximum cost, and then pays its actual cost."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Condition

from forereview.core.messages import ModelRequest, ModelSpec, ProviderError, TokenCounts
from forereview.core.review import ModelUsage
from forereview.llm.config import BudgetConfig, ModelConfig, SpendingCap
from forereview.llm.passes import PlannedRequest
from forereview.llm.pricing import BYTES_PER_TOKEN, UNKNOWN_MODEL_PRICE, Price, get_price
from forereview_cache.spending import SpendingTracker, get_daily_counter_name

MAX_OUTPUT_TOKENS = 16_000
MIN_OUTPUT_TOKENS = 2048
TYPICAL_OUTPUT_TOKENS = 1500
ESTIMATE_MARGIN = 1.25
"""The estimate leaves out the verification pass, so a suggested cap is this much higher."""
# Thinking counts as output.
_OUTPUT_FACTOR_BY_EFFORT = {"high": 2, "xhigh": 4, "max": 4}
_CLOSED_MESSAGE = "the review ended before this request was sent"


class Reservation:
    def __init__(self, model: ModelSpec, dollars: float, input_tokens: int, max_output_tokens: int) -> None:
        self.model = model
        self.dollars = dollars
        self.input_tokens = input_tokens
        self.max_output_tokens = max_output_tokens
        self.is_sent = False
        self.prepaid_dollars = 0.0
        self.billed_tokens: TokenCounts | None = None


class Budget:
    """Thread-safe. The daily cap and a pre-commit run's cap are also shared with other processes."""

    def __init__(self, config: BudgetConfig, model_config: ModelConfig) -> None:
        self.usage = ModelUsage()
        self._config = config
        self._model_config = model_config
        self._remaining_dollars = config.run_cap.dollars
        self._tracker: SpendingTracker | None = None
        self._cap_by_counter: dict[str, SpendingCap] = {}
        self._refusal_counter = ""
        self._refused_dollars = 0.0
        self._reservations: set[Reservation] = set()
        self._is_closed = False
        self._changed = Condition()

    def estimate_cost(self, requests: Sequence[PlannedRequest]) -> float:
        dollars = 0.0
        for request, model in requests:
            tokens = TokenCounts(request.size // BYTES_PER_TOKEN, output=TYPICAL_OUTPUT_TOKENS)
            dollars += self._get_price(model).compute_cost(tokens)
        return dollars

    def find_refusal_reason(self, requests: Sequence[PlannedRequest]) -> str:
        """Return why `requests` should not start, if a cap would stop them half-way. Otherwise return ""."""
        estimate = self.estimate_cost(requests)
        if not estimate:
            return ""
        cap, remaining_dollars = self._find_tightest_cap()
        # Once a pre-commit batch is refused, the run cannot complete, so later batches spend nothing.
        total_estimate = estimate
        if self._config.pre_commit_batch:
            total_estimate += self._get_tracker().get_spent(self._refusal_counter)
        if total_estimate <= remaining_dollars:
            return ""
        self._refused_dollars = estimate
        sufficient_cap = math.ceil(cap.dollars - remaining_dollars + total_estimate * ESTIMATE_MARGIN)
        return (
            f"reviewing all of this would cost about ${total_estimate:,.2f}, and {_format_cap(cap)} leaves "
            f"${max(remaining_dollars, 0):,.2f}: {_format_hint(cap, sufficient_cap)}. Otherwise name fewer "
            "files, run `forereview baseline`, or pass --offline"
        )

    @contextmanager
    def reserve_cost(self, request: ModelRequest, model: ModelSpec) -> Iterator[Reservation]:
        reservation = self._wait_for_reservation(request.size // BYTES_PER_TOKEN, model)
        try:
            yield reservation
        finally:
            self._commit_cost(reservation)

    def mark_sent(self, reservation: Reservation) -> None:
        """Charge the estimated input cost now, so that it counts even if the process is killed."""
        with self._changed:
            if reservation not in self._reservations:
                raise ProviderError(_CLOSED_MESSAGE, "stop")
            input_cost = self._get_price(reservation.model).compute_cost(
                TokenCounts(reservation.input_tokens)
            )
            reservation.is_sent = True
            reservation.prepaid_dollars = input_cost
            self._get_tracker().record_cost(self._cap_by_counter, input_cost, released=input_cost)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            for reservation in list(self._reservations):
                self._commit_cost(reservation)
            if batch := self._config.pre_commit_batch:
                # A batch that sent nothing joins the run too, so that the next one finds no pause in it.
                tracker = self._get_tracker()
                tracker.record_cost([self._refusal_counter], self._refused_dollars)
                tracker.leave_run(batch.run_key)
            if self._tracker:
                self._tracker.close()

    def _get_price(self, model: ModelSpec) -> Price:
        return get_price(self._model_config, model.name) or UNKNOWN_MODEL_PRICE

    def _wait_for_reservation(self, input_tokens: int, model: ModelSpec) -> Reservation:
        price = self._get_price(model)
        input_cost = price.compute_cost(TokenCounts(cache_write=input_tokens))
        output_token_cost = price.compute_cost(TokenCounts(output=1))
        max_output_tokens = MAX_OUTPUT_TOKENS * _OUTPUT_FACTOR_BY_EFFORT.get(model.effort, 1)
        max_cost = input_cost + output_token_cost * max_output_tokens
        min_cost = input_cost + output_token_cost * MIN_OUTPUT_TOKENS
        with self._changed:
            while not self._is_closed:
                # Requests in flight will release dollars, so a full reservation is worth waiting for.
                required_dollars = max_cost if self._reservations else min_cost
                dollars = self._reserve_dollars(required_dollars, max_cost)
                if dollars is not None:
                    if output_token_cost:
                        max_output_tokens = round((dollars - input_cost) / output_token_cost)
                    reservation = Reservation(model, dollars, input_tokens, max_output_tokens)
                    self._reservations.add(reservation)
                    return reservation
                if not self._reservations:
                    cap, _ = self._find_tightest_cap()
                    hint = _format_hint(cap, max(1, math.ceil(cap.dollars * 2)))
                    raise ProviderError(f"{_format_cap(cap)} leaves too little for the next request: {hint}")
                self._changed.wait()
        raise ProviderError(_CLOSED_MESSAGE, "stop")

    def _reserve_dollars(self, min_dollars: float, max_dollars: float) -> float | None:
        """Reserve up to `max_dollars` under every cap. Return None if less than `min_dollars` is left."""
        if self._remaining_dollars < min_dollars:
            return None
        tracker = self._get_tracker()
        limits = {counter: cap.dollars for counter, cap in self._cap_by_counter.items()}
        dollars = tracker.reserve_budget(limits, min(max_dollars, self._remaining_dollars), min_dollars)
        if dollars is not None:
            self._remaining_dollars -= dollars
        return dollars

    def _commit_cost(self, reservation: Reservation) -> None:
        with self._changed:
            if reservation not in self._reservations:
                return
            self._reservations.remove(reservation)
            cost = 0.0
            if reservation.is_sent:
                # A request that got no reply may still have been billed for its input.
                tokens = reservation.billed_tokens or TokenCounts(reservation.input_tokens)
                cost = self._get_price(reservation.model).compute_cost(tokens)
                self._add_usage(reservation.billed_tokens or TokenCounts(), reservation.model)
            self._remaining_dollars += reservation.dollars - cost
            self._get_tracker().record_cost(
                self._cap_by_counter,
                cost - reservation.prepaid_dollars,
                released=reservation.dollars - reservation.prepaid_dollars,
            )
            self._changed.notify_all()

    def _add_usage(self, tokens: TokenCounts, model: ModelSpec) -> None:
        usage = self.usage
        price = get_price(self._model_config, model.name)
        cost = None
        if price is not None and usage.cost_usd is not None:
            cost = usage.cost_usd + price.compute_cost(tokens)
        self.usage = ModelUsage(
            requests=usage.requests + 1,
            input_tokens=usage.input_tokens + tokens.total_input,
            output_tokens=usage.output_tokens + tokens.output,
            cached_input_tokens=usage.cached_input_tokens + tokens.cache_read,
            cost_usd=cost,
        )

    def _get_tracker(self) -> SpendingTracker:
        """Open the counters that processes share, on first use."""
        if self._tracker is None:
            self._tracker = SpendingTracker()
            if self._config.daily_cap:
                self._cap_by_counter[get_daily_counter_name(self._config.daily_pool)] = self._config.daily_cap
            if batch := self._config.pre_commit_batch:
                run_counter = self._tracker.join_run(batch.run_key, batch.batch_key, batch.start_time)
                self._cap_by_counter[run_counter] = self._config.run_cap
                self._refusal_counter = f"refused:{run_counter}"
        return self._tracker

    def _find_tightest_cap(self) -> tuple[SpendingCap, float]:
        """Return the cap with the fewest dollars left, and those dollars."""
        tracker = self._get_tracker()
        candidates = [(self._config.run_cap, self._remaining_dollars)]
        for counter, cap in self._cap_by_counter.items():
            candidates.append((cap, tracker.get_remaining_budget({counter: cap.dollars})))
        return min(candidates, key=lambda candidate: candidate[1])


def _format_cap(cap: SpendingCap) -> str:
    return f"`{cap.setting}` (${cap.dollars:g})"


def _format_hint(cap: SpendingCap, dollars: int) -> str:
    """Return how to raise `cap` to `dollars`. Project settings can only lower it."""
    variable = "FOREREVIEW_" + cap.setting.upper().replace("-", "_")
    return f"raise it with {variable}={dollars}, or with `{cap.setting}` in your user settings"
