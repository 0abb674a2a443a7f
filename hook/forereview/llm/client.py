"""Sending one request, within the run's timeout, retry limit and budget."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock

from forereview.core.messages import (
    ModelReply,
    ModelRequest,
    ModelSpec,
    ProviderError,
    RateLimitError,
    ToolsRejectedError,
)
from forereview.llm.budget import Budget
from forereview.llm.config import BudgetConfig, ModelConfig
from forereview.llm.connection import Connection, open_connection
from forereview.llm.json_text import is_encodable
from forereview.llm.passes import MaskRequest
from forereview.llm.reads_protocol import decode_reads_reply, encode_reads_request
from forereview.llm.throttle import Throttle

MAX_ATTEMPTS = 3
INITIAL_RETRY_DELAY_SECONDS = 0.4
MIN_ANNOUNCED_DELAY_SECONDS = 5
MAX_CONSECUTIVE_FAILURES = 12


class _CircuitBreaker:
    """Stops the requests to one model. That model's outage says nothing about another's."""

    def __init__(self, concurrency: int) -> None:
        self.throttle = Throttle(concurrency)
        self.tripped = Event()
        self.trip_reason = ""
        self._failure_count = 0
        self._lock = Lock()

    def stop_requests(self, reason: str) -> None:
        with self._lock:
            self.trip_reason = self.trip_reason or reason
        self.tripped.set()
        self.throttle.cancel_waits()

    def record_success(self) -> None:
        with self._lock:
            self._failure_count = 0
        self.throttle.record_success()

    def record_failure(self, reason: str) -> None:
        with self._lock:
            self._failure_count += 1
            should_trip = self._failure_count >= MAX_CONSECUTIVE_FAILURES
        if should_trip:
            self.stop_requests(reason)


class ModelClient:
    """Thread-safe. Every request to a model goes through `send_request`."""

    def __init__(
        self, config: ModelConfig, budget_config: BudgetConfig, report_notice: Callable[[str], None]
    ) -> None:
        self.config = config
        self.budget = Budget(budget_config, config)
        self.timeout_message = f"the model did not answer within the deadline of {config.timeout:g} s"
        self._report_notice = report_notice
        self._deadline = time.monotonic() + config.timeout
        self._connection_lock = Lock()
        self._connection: Connection | ProviderError | None = None
        self._breakers: dict[str, _CircuitBreaker] = {}
        self._models_without_tools: set[str] = set()
        self._tools_lock = Lock()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def send_request(
        self,
        request: ModelRequest,
        model: ModelSpec,
        mask_request: MaskRequest,
        reserved_seconds: float = 0.0,
    ) -> ModelReply:
        """Mask and send `request`. A `model` without native tool calls gets the JSON `reads` protocol.

        No retry waits into the last `reserved_seconds` of the timeout.
        """
        request = mask_request(request)
        if not request.tools:
            return self._send_with_retries(request, model, reserved_seconds)
        if self._has_native_tools(model) and is_encodable(request.history):
            with suppress(ToolsRejectedError):
                return self._send_with_retries(request, model, reserved_seconds)
        reply = self._send_with_retries(encode_reads_request(request), model, reserved_seconds)
        # Only this success shows that the tools were the cause of the rejection.
        self._disable_native_tools(model)
        return decode_reads_reply(reply, request)

    def open_connection(self) -> None:
        """Load the SDK and find the key now. An error is left for the requests to report."""
        with suppress(ProviderError):
            self._get_connection()

    def abandon_model(self, model: ModelSpec) -> None:
        """Fail all later requests to `model`, which has timed out."""
        self._get_breaker(model).stop_requests(self.timeout_message)

    def close(self) -> None:
        for breaker in list(self._breakers.values()):
            breaker.stop_requests(self.timeout_message)
        self.budget.close()

    def _has_native_tools(self, model: ModelSpec) -> bool:
        with self._tools_lock:
            return self.config.provider != "command" and model.name not in self._models_without_tools

    def _disable_native_tools(self, model: ModelSpec) -> None:
        with self._tools_lock:
            self._models_without_tools.add(model.name)

    def _send_with_retries(
        self, request: ModelRequest, model: ModelSpec, reserved_seconds: float
    ) -> ModelReply:
        breaker = self._get_breaker(model)
        attempt_count = 0
        while True:
            # The slot is held until the failure is recorded, so no queued request precedes a backoff.
            with breaker.throttle.acquire_slot() as generation:
                try:
                    return self._send_once(request, model, breaker)
                except ProviderError as error:
                    delay = max(error.retry_after, INITIAL_RETRY_DELAY_SECONDS * 2**attempt_count)
                    can_wait = delay < self.seconds_left - reserved_seconds
                    if error.retry_after and not can_wait:
                        breaker.stop_requests(f"{error}, and asked for a wait of {delay:g} s")
                        raise ProviderError(breaker.trip_reason, "stop") from None
                    self._record_error(error, breaker, generation, delay)
                    if not (isinstance(error, RateLimitError) and error.retry_after):
                        attempt_count += 1
                    is_retryable = error.recovery == "retry" and attempt_count < MAX_ATTEMPTS
                    if not is_retryable or not can_wait or breaker.tripped.is_set():
                        raise
            breaker.tripped.wait(delay)

    def _get_breaker(self, model: ModelSpec) -> _CircuitBreaker:
        return self._breakers.setdefault(model.name, _CircuitBreaker(self.config.concurrency))

    def _send_once(self, request: ModelRequest, model: ModelSpec, breaker: _CircuitBreaker) -> ModelReply:
        connection = self._get_connection()
        with self.budget.reserve_cost(request, model) as reservation:
            if breaker.tripped.is_set() or self.seconds_left <= 0:
                raise ProviderError(breaker.trip_reason or self.timeout_message, "stop")
            self.budget.mark_sent(reservation)
            timeout = self.seconds_left + 1
            try:
                reply = connection.provider.send(request, model, reservation.max_output_tokens, timeout)
            except ProviderError as error:
                reservation.billed_tokens = error.tokens
                # A service may repeat the key in its error message.
                if connection.key.value:
                    error.args = (str(error).replace(connection.key.value, "[MASKED]"),)
                if not isinstance(error, RateLimitError | ToolsRejectedError):
                    breaker.record_failure(str(error))
                raise
            reservation.billed_tokens = reply.tokens
        breaker.record_success()
        return reply

    def _record_error(
        self, error: ProviderError, breaker: _CircuitBreaker, generation: int, delay: float
    ) -> None:
        if error.recovery == "stop":
            breaker.stop_requests(str(error))
        # Concurrent requests that hit one rate limit count as one failure.
        if isinstance(error, RateLimitError) and breaker.throttle.back_off(generation, delay):
            breaker.record_failure(str(error))
            if delay >= MIN_ANNOUNCED_DELAY_SECONDS:
                self._report_notice(f"the model's service is rate limiting requests: retrying in {delay:g} s")

    def _get_connection(self) -> Connection:
        """Open the connection on first use. A failure to open it is raised again for every request."""
        with self._connection_lock:
            if self._connection is None:
                try:
                    self._connection = open_connection(self.config, self.seconds_left)
                except ProviderError as error:
                    self._connection = error
            if isinstance(self._connection, ProviderError):
                raise ProviderError(str(self._connection), "stop")
            return self._connection
