"""The wire format of OpenAI's Responses API, used without server-side state."""

import json
from typing import Any

from forereview.core.messages import ModelReply, ModelRequest, ModelSpec, ToolCall
from forereview.llm.json_text import decode_json
from forereview.llm.providers import errors
from forereview.llm.providers.openai_chat import build_json_schema, estimate_usage, parse_usage
from forereview.llm.providers.truncation import require_untruncated_prompt

_ERROR_BY_STOP_REASON = {"max_output_tokens": errors.TRUNCATED_REPLY}


def build_parameters(request: ModelRequest, model: ModelSpec, max_tokens: int) -> dict[str, Any]:
    items = [{"role": "user", "content": request.user}]
    for turn in request.history:
        items += turn.reply_items
        for result in turn.results:
            items.append({"type": "function_call_output", "call_id": result.call_id, "output": result.text})
    # Strict tools cannot have optional parameters. The tool loop validates the arguments.
    tools = [
        {
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters,
            "strict": False,
        }
        for tool in request.tools
    ]
    parameters: dict[str, Any] = {
        "model": model.name,
        "instructions": request.system,
        "input": items,
        "tools": tools,
        "text": {"format": {"type": "json_schema", **build_json_schema(request)}},
        "max_output_tokens": max_tokens,
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    if request.is_final_turn:
        parameters["tool_choice"] = "none"
    if model.effort != "default":
        parameters["reasoning"] = {"effort": model.effort}
    return parameters


def parse_reply(body: bytes, request: ModelRequest, model: ModelSpec) -> ModelReply:
    try:
        response = json.loads(body)
        tokens = parse_usage(response.get("usage"), "input_tokens", "output_tokens")
        if tokens:
            require_untruncated_prompt(request, model, tokens)
        stop_reason = str((response.get("incomplete_details") or {}).get("reason") or response["status"])
        items = tuple(response["output"])
        parts = _get_last_message_parts(items)
        is_refusal = any(part["type"] == "refusal" for part in parts)
        text = "".join(part["text"] for part in parts if part["type"] == "output_text").strip()
        tool_calls = tuple(
            ToolCall(item["call_id"], str(item.get("name")), decode_json(str(item.get("arguments"))))
            for item in items
            if item["type"] == "function_call"
        )
    except errors.MALFORMED_BODY_ERRORS:
        raise errors.build_unreadable_reply_error() from None
    tokens = tokens or estimate_usage(request, body)
    if is_refusal or stop_reason == "content_filter":
        raise errors.build_refusal(tokens)
    if stop_reason != "completed":
        raise errors.build_stop_error(stop_reason, _ERROR_BY_STOP_REASON, tokens)
    if not text and not tool_calls:
        raise errors.build_unreadable_reply_error(tokens)
    return ModelReply(text, tokens, tool_calls, items)


def _get_last_message_parts(items: tuple[dict[str, Any], ...]) -> list[dict[str, Any]]:
    """Return the content of the last message in `items`. Earlier messages are commentary."""
    for item in reversed(items):
        if item["type"] == "message":
            return list(item["content"])
    return []
