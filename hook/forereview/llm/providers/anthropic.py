"""The Anthropic Messages API, through any of its SDK's clients."""

import json
import re
from collections.abc import Mapping
from typing import Any

import anthropic

from forereview.core.messages import (
    ModelReply,
    ModelRequest,
    ModelSpec,
    ProviderError,
    RecoveryAction,
    TokenCounts,
    ToolCall,
)
from forereview.llm.config import ModelConfig
from forereview.llm.providers import errors
from forereview.llm.providers.http_client import create_http_client
from forereview.llm.providers.schemas import format_schema_instruction
from forereview.llm.providers.truncation import require_untruncated_prompt
from forereview.settings.environment import get_variable
from forereview.settings.presets import PRESETS

type AnthropicClient = anthropic.Anthropic | anthropic.AnthropicBedrock | anthropic.AnthropicVertex

_ERROR_BY_STOP_REASON: dict[str, tuple[str, RecoveryAction]] = {
    "max_tokens": errors.TRUNCATED_REPLY,
    "model_context_window_exceeded": ("the request was too long for the model", "split"),
    "schema_enforcement_failed": ("the model's reply did not fit the schema", "retry"),
}
# A refusal before any output is not billed in these categories. "" stands for a null category.
_UNBILLED_REFUSAL_CATEGORIES = ("", "cyber", "cryptanalysis", "general_harms")
# Bedrock has structured output for some models only, and Vertex only where an organisation has turned it on.
_NO_STRUCTURED_OUTPUT = re.compile(rb"output_config(\.format)?: Extra inputs|allowedPartnerModelFeatures")
_CACHE_BREAKPOINT = {"type": "ephemeral"}


class AnthropicProvider:
    def __init__(self, client: AnthropicClient) -> None:
        self._host = client.base_url.netloc.decode()
        self._client = client
        self._unstructured_models: set[str] = set()

    def send(self, request: ModelRequest, model: ModelSpec, max_tokens: int, timeout: float) -> ModelReply:
        is_structured = model.name not in self._unstructured_models
        parameters = _build_parameters(request, model, max_tokens, is_structured)
        try:
            body = self._create_message(parameters, timeout)
        except anthropic.APIStatusError as error:
            response = error.response
            if is_structured and _NO_STRUCTURED_OUTPUT.search(response.content):
                self._unstructured_models.add(model.name)
                message = "the service has no structured output for this model"
                raise ProviderError(message, "retry", TokenCounts()) from None
            raise errors.build_request_error(
                request, error.status_code, response.headers, response.content
            ) from None
        except anthropic.APITimeoutError:
            raise errors.build_timeout_error() from None
        except anthropic.APIConnectionError as error:
            raise errors.build_connection_error(self._host, error) from None
        return _parse_reply(body, request, model)

    def _create_message(self, parameters: Mapping[str, Any], timeout: float) -> bytes:
        """Return the raw response body, because the SDK does not validate the shape of a 200."""
        response = self._client.messages.with_raw_response.create(**parameters, timeout=timeout)
        return response.http_response.content


def create_anthropic_provider(config: ModelConfig, key: str) -> AnthropicProvider:
    endpoint = config.endpoint or PRESETS["anthropic"].endpoint
    headers = {}
    # The SDK does not read this variable for an API key, but an identity-linked key requires the header.
    if workspace_id := get_variable("ANTHROPIC_WORKSPACE_ID", config.environment):
        if not (workspace_id.isascii() and workspace_id.isprintable()):
            raise ProviderError("ANTHROPIC_WORKSPACE_ID must be printable ASCII: copy the ID again", "stop")
        headers["anthropic-workspace-id"] = workspace_id
    client = anthropic.Anthropic(api_key=key, default_headers=headers, **build_client_options(endpoint))
    return AnthropicProvider(client)


def build_client_options(endpoint: str) -> dict[str, Any]:
    """Return the arguments that every Anthropic client takes.

    The SDK's own retries would obey a `retry-after` of any length, and its tracing can export prompts.
    """
    return {
        "base_url": endpoint or None,
        "http_client": create_http_client(anthropic.DefaultHttpxClient, endpoint),
        "max_retries": 0,
        "open_telemetry": False,
    }


def _build_parameters(
    request: ModelRequest, model: ModelSpec, max_tokens: int, is_structured: bool
) -> dict[str, Any]:
    system = request.system
    output_config: dict[str, Any] = {}
    if model.effort != "default":
        output_config["effort"] = model.effort
    if is_structured:
        output_config["format"] = {"type": "json_schema", "schema": request.schema}
    else:
        system += f"\n\n{format_schema_instruction(request)}"
    parameters: dict[str, Any] = {
        "model": model.name,
        "max_tokens": max_tokens,
        "system": [{"type": "text", "text": system, "cache_control": _CACHE_BREAKPOINT}],
        "messages": [{"role": "user", "content": request.user}],
    }
    if output_config:
        parameters["output_config"] = output_config
    if request.tools:
        parameters["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        parameters["messages"] = _build_conversation(request)
        if request.is_final_turn:
            parameters["tool_choice"] = {"type": "none"}
    return parameters


def _build_conversation(request: ModelRequest) -> list[dict[str, Any]]:
    """Return the messages of `request`, with a cache breakpoint on the last block."""
    blocks: list[dict[str, Any]] = [{"type": "text", "text": request.user}]
    messages = [{"role": "user", "content": blocks}]
    for turn in request.history:
        blocks = [
            {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error}
            for call_id, text, is_error in turn.results
        ]
        messages.append({"role": "assistant", "content": turn.reply_items})
        messages.append({"role": "user", "content": blocks})
    blocks[-1]["cache_control"] = _CACHE_BREAKPOINT
    return messages


def _parse_reply(body: bytes, request: ModelRequest, model: ModelSpec) -> ModelReply:
    try:
        message = json.loads(body)
        tokens = _parse_usage(message["usage"])
        require_untruncated_prompt(request, model, tokens)
        stop_reason = str(message["stop_reason"])
        if stop_reason == "refusal":
            raise _build_refusal(message.get("stop_details") or {}, tokens)
        blocks = tuple(message["content"])
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        tool_calls = tuple(
            ToolCall(block["id"], str(block.get("name")), block.get("input"))
            for block in blocks
            if block["type"] == "tool_use"
        )
    except errors.MALFORMED_BODY_ERRORS:
        raise errors.build_unreadable_reply_error() from None
    if request.tools and tool_calls and stop_reason in ("tool_use", "end_turn"):
        return ModelReply(text, tokens, tool_calls, blocks)
    if stop_reason != "end_turn":
        raise errors.build_stop_error(stop_reason, _ERROR_BY_STOP_REASON, tokens)
    if not text.strip():
        raise errors.build_unreadable_reply_error(tokens)
    return ModelReply(text, tokens)


def _parse_usage(usage: Mapping[str, Any]) -> TokenCounts:
    return TokenCounts(
        uncached_input=errors.get_token_count(usage, "input_tokens"),
        cache_write=errors.get_token_count(usage, "cache_creation_input_tokens"),
        cache_read=errors.get_token_count(usage, "cache_read_input_tokens"),
        output=errors.get_token_count(usage, "output_tokens"),
    )


def _build_refusal(stop_details: Mapping[str, object], tokens: TokenCounts) -> ProviderError:
    category = str(stop_details.get("category") or "")
    if tokens.output == 0 and category in _UNBILLED_REFUSAL_CATEGORIES:
        tokens = TokenCounts()
    return errors.build_refusal(tokens, category)
