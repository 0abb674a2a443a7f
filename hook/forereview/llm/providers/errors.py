"""Translating a failed HTTP exchange with a model's service into a `ProviderError`, for either SDK."""

import json
import re
from collections.abc import Mapping
from typing import Any

from forereview.core.messages import (
    ModelRequest,
    ProviderError,
    RateLimitError,
    RecoveryAction,
    TokenCounts,
    ToolsRejectedError,
)

MALFORMED_BODY_ERRORS = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
"""What reading a body of the wrong shape raises. The SDKs accept a 200 of any shape."""
TRUNCATED_REPLY: tuple[str, RecoveryAction] = ("the model's reply was cut off", "split")

_HINT_BY_STATUS = {
    401: "check the key with `forereview auth status`",
    402: "check the account's billing",
    403: "check that the key may use this model",
    404: "check the `model` and `endpoint` settings",
}
_PROMPT_TOO_LONG = re.compile(
    r"(?i)context[ _](length|size|window)|(prompt|input) is too long|input token count"
)
_TOOL_FAILURE = re.compile(rb"(?i)\btool(s\b|.call)")
_BODY_PATTERN_BY_ACTUAL_STATUS = {
    # Gemini's response to a wrong key.
    401: re.compile(rb"API key (not valid|expired)|pass a valid API key|API_KEY_INVALID"),
    402: re.compile(
        rb"insufficient_quota|credit.balance|(spend|usage)_limit_|specified (\w+ )?API usage limits"
    ),
    # Bedrock's response to an unknown model.
    404: re.compile(rb"model identifier is invalid|on-demand throughput"),
}
"""Services also answer 400 or 429 for these errors, which neither a retry nor another request gets past."""


def build_status_error(status: int, headers: Mapping[str, str], body: bytes) -> ProviderError:
    message = _parse_error_message(body)
    reason = f"the model's service answered {status}"
    if message:
        reason += f" ({message[:300]})"
    if status == 400 and "anthropic-workspace-id" in message:
        hint = "set ANTHROPIC_WORKSPACE_ID to the ID of a workspace that the key can use"
        return ProviderError(f"{reason}: {hint}", "stop", TokenCounts())
    status = _get_actual_status(status, body)
    if status in _HINT_BY_STATUS:
        return ProviderError(f"{reason}: {_HINT_BY_STATUS[status]}", "stop", TokenCounts())
    if status == 413 or (status != 429 and _PROMPT_TOO_LONG.search(message)):
        return ProviderError(reason, "split", TokenCounts())
    if (status in (408, 409, 429) or status >= 500) and headers.get("x-should-retry") != "false":
        error_type = RateLimitError if status == 429 else ProviderError
        return error_type(reason, "retry", TokenCounts(), _parse_retry_delay(headers, body))
    if re.search("effort|support thinking", message):
        reason += ": check the `effort` setting"
    return ProviderError(reason, "none", TokenCounts())


def build_request_error(
    request: ModelRequest, status: int, headers: Mapping[str, str], body: bytes
) -> ProviderError:
    """Return the error for a failed `request`: a `ToolsRejectedError` if its tools may be the cause.

    Servers word a rejection of tools in many ways, so every invalid request counts as one. llama.cpp answers
    500 if it has no template for tools, or cannot parse the model's call.
    """
    error = build_status_error(status, headers, body)
    if not request.tools:
        return error
    is_invalid_request = status in (400, 422) and error.recovery == "none"
    if is_invalid_request or (status == 500 and _TOOL_FAILURE.search(body)):
        return ToolsRejectedError(str(error), "none", TokenCounts())
    return error


def build_refusal(tokens: TokenCounts, category: str = "") -> ProviderError:
    """Return the error for a refusal. It is not retried, because the same model would refuse again."""
    reason = "the model refused to review it"
    if category:
        reason += f" (category: {category[:40]})"
    return ProviderError(f"{reason}: name another model in `fallback-model`", "none", tokens)


def build_timeout_error() -> ProviderError:
    return ProviderError("the model did not answer before the deadline", "stop")


def build_connection_error(host: str, error: Exception) -> ProviderError:
    if "CERTIFICATE_VERIFY_FAILED" in str(error.__cause__):
        hint = "set SSL_CERT_FILE to your network's authority"
        return ProviderError(f"the certificate of {host} is not trusted: {hint}", "stop", TokenCounts())
    return ProviderError(f"the model could not be reached at {host}", "retry", TokenCounts())


def build_unreadable_reply_error(tokens: TokenCounts | None = None) -> ProviderError:
    return ProviderError("the model's service sent an empty or unreadable reply", "retry", tokens)


def build_stop_error(
    stop_reason: str, error_by_stop_reason: Mapping[str, tuple[str, RecoveryAction]], tokens: TokenCounts
) -> ProviderError:
    if stop_reason not in error_by_stop_reason:
        return ProviderError(f"the model stopped early ({stop_reason[:40]})", "none", tokens)
    message, recovery = error_by_stop_reason[stop_reason]
    return ProviderError(message, recovery, tokens)


def get_token_count(usage: Any, field: str) -> int:
    return max(int(usage.get(field) or 0), 0)


def _get_actual_status(status: int, body: bytes) -> int:
    if status in (400, 429):
        for actual_status, pattern in _BODY_PATTERN_BY_ACTUAL_STATUS.items():
            if pattern.search(body):
                return actual_status
    return status


def _parse_retry_delay(headers: Mapping[str, str], body: bytes) -> float:
    """Return the seconds that the service asks to wait, or 0. Gemini gives them in `body`."""
    delay = headers.get("retry-after", "")
    if not delay and (match := re.search(rb'"retryDelay":\s*"([\d.]+)s"', body)):
        delay = match[1].decode()
    if delay.replace(".", "", 1).isdecimal():
        return float(delay)
    return 0.0


def _parse_error_message(body: bytes) -> str:
    """Google wraps its error in a list, Bedrock has no wrapper, and local servers may give a bare string."""
    try:
        document = json.loads(body)
        if isinstance(document, list):
            document = document[0]
        error = document.get("error", document)
        if isinstance(error, str):
            return error
        return str(error["message"] or "")
    except MALFORMED_BODY_ERRORS:
        return ""
