"""The wire format of Chat Completions."""

import json
from collections.abc import Callable
from typing import Any

from forereview.core.messages import ModelReply, ModelRequest, ModelSpec, TokenCounts, ToolCall
from forereview.llm.json_text import decode_json, matches_schema
from forereview.llm.pricing import BYTES_PER_TOKEN
from forereview.llm.providers import errors, ollama
from forereview.llm.providers.schemas import convert_type_lists, format_schema_instruction
from forereview.llm.providers.truncation import require_untruncated_prompt
from forereview.settings.presets import PRESETS

_ERROR_BY_STOP_REASON = {"length": errors.TRUNCATED_REPLY}


def build_parameters(
    request: ModelRequest, model: ModelSpec, max_tokens: int, provider: str
) -> dict[str, Any]:
    parameters: dict[str, Any] = {"model": model.name, "messages": _build_messages(request, provider)}
    if _is_schema_enforced(request):
        parameters["response_format"] = {"type": "json_schema", "json_schema": build_json_schema(request)}
    if request.tools:
        parameters["tools"] = [
            {
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                },
            }
            for tool in request.tools
        ]
        if request.is_final_turn:
            parameters["tool_choice"] = "none"
    # OpenAI's reasoning models refuse `max_tokens`, and Ollama knows no other name for it.
    if provider == "openai":
        parameters["max_completion_tokens"] = max_tokens
    else:
        parameters["max_tokens"] = max_tokens
    if model.effort in ("xhigh", "max"):
        # OpenAI reserves `max` for its Responses API.
        parameters["reasoning_effort"] = "xhigh" if provider == "openai" else "high"
    elif model.effort != "default":
        parameters["reasoning_effort"] = model.effort
    return parameters


def build_json_schema(request: ModelRequest) -> dict[str, Any]:
    return {"name": "answer", "strict": True, "schema": convert_type_lists(request.schema)}


def parse_reply(
    body: bytes, request: ModelRequest, model: ModelSpec, fetch_context_length: Callable[[str], int | None]
) -> ModelReply:
    """Parse the completion in `body`. `fetch_context_length` asks Ollama about a model's name."""
    try:
        completion = json.loads(body)
        tokens = parse_usage(completion.get("usage"), "prompt_tokens", "completion_tokens")
        if tokens:
            context_length = None
            if completion.get("system_fingerprint") == ollama.FINGERPRINT:
                context_length = fetch_context_length(model.name)
            require_untruncated_prompt(request, model, tokens, context_length)
        choice = completion["choices"][0]
        message = choice.get("message") or {}
        finish_reason = "refusal" if message.get("refusal") else str(choice["finish_reason"])
        text = (message.get("content") or "").strip()
        tool_calls = tuple(_parse_tool_call(call) for call in message.get("tool_calls") or ())
    except errors.MALFORMED_BODY_ERRORS:
        raise errors.build_unreadable_reply_error() from None
    tokens = tokens or estimate_usage(request, body)
    stop_reason, _, category = finish_reason.partition(":")
    if stop_reason in ("refusal", "content_filter"):
        raise errors.build_refusal(tokens, category.strip())
    if request.tools and tool_calls and stop_reason in ("tool_calls", "stop"):
        # The whole message is replayed, because Gemini requires its thought signatures back.
        return ModelReply(text, tokens, tool_calls, (message,))
    if stop_reason != "stop":
        raise errors.build_stop_error(stop_reason, _ERROR_BY_STOP_REASON, tokens)
    if not _is_schema_enforced(request):
        return ModelReply(text, tokens, is_draft=not matches_schema(decode_json(text), request.schema))
    if not text:
        raise errors.build_unreadable_reply_error(tokens)
    return ModelReply(text, tokens)


def parse_usage(usage: Any, input_field: str, output_field: str) -> TokenCounts | None:
    if not usage:
        return None
    input_tokens = errors.get_token_count(usage, input_field)
    details = usage.get(f"{input_field}_details") or {}
    cache_read = min(errors.get_token_count(details, "cached_tokens"), input_tokens)
    cache_write = min(errors.get_token_count(details, "cache_write_tokens"), input_tokens - cache_read)
    # Gemini bills for thinking, but counts it in the total alone.
    output = max(
        errors.get_token_count(usage, output_field),
        errors.get_token_count(usage, "total_tokens") - input_tokens,
    )
    return TokenCounts(input_tokens - cache_read - cache_write, cache_write, cache_read, output)


def estimate_usage(request: ModelRequest, body: bytes) -> TokenCounts:
    """Estimate the tokens of a response `body` that reports none, which must still count against the caps."""
    return TokenCounts(request.size // BYTES_PER_TOKEN, output=len(body) // BYTES_PER_TOKEN)


def _is_schema_enforced(request: ModelRequest) -> bool:
    """Local servers turn `response_format` into a grammar, which leaves the model no way to call a tool."""
    return not request.tools or request.is_final_turn


def _build_messages(request: ModelRequest, provider: str) -> list[dict[str, Any]]:
    system = request.system
    if request.tools:
        system += f"\n\nCall tools first if you need them. {format_schema_instruction(request)}"
    elif PRESETS[provider].is_local:
        # A local server enforces the schema, but does not show it to the model.
        system += f"\n\n{format_schema_instruction(request)}"
    messages = [{"role": "system", "content": system}, {"role": "user", "content": request.user}]
    for turn in request.history:
        messages += turn.reply_items
        for result in turn.results:
            messages.append({"role": "tool", "tool_call_id": result.call_id, "content": result.text})
    return messages


def _parse_tool_call(call: dict[str, Any]) -> ToolCall:
    arguments = call["function"].get("arguments")
    # Some servers send an object instead of its JSON text.
    if isinstance(arguments, str):
        arguments = decode_json(arguments)
    return ToolCall(call.get("id") or "", str(call["function"].get("name")), arguments)
