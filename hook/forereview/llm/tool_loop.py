"""A conversation in which the model calls tools for a bounded number of rounds, and then answers."""

from collections.abc import Callable, Sequence

from forereview.core.messages import (
    ModelRequest,
    ProviderError,
    ToolCall,
    ToolDefinition,
    ToolResult,
    ToolTurn,
)
from forereview.core.text import format_count
from forereview.llm.json_text import matches_schema
from forereview.llm.passes import SendRequest

MAX_CALLS_PER_ROUND = 8
MAX_CHARACTERS_PER_ROUND = 32_000
"""No further call of a round runs once its results are this long."""
FINAL_TURN_NOTICE = "You can read no more. Give your answer now."

type RunTool = Callable[[str, dict[str, str]], str]
"""Takes a tool's name and its validated arguments, and returns the masked result."""


def run_tool_loop(request: ModelRequest, send: SendRequest, run_tool: RunTool, max_rounds: int) -> str:
    """Return the text of the final reply to `request`, after at most `max_rounds` rounds of calls.

    Raise `ProviderError` if the model calls a tool in the final turn.
    """
    for rounds_left in reversed(range(max_rounds)):
        reply = send(request)
        if reply.is_draft:
            break
        if not reply.tool_calls:
            return reply.text
        results = _run_calls(reply.tool_calls, request.tools, run_tool)
        if rounds_left == 0:
            results[-1] = results[-1]._replace(text=f"{results[-1].text}\n\n{FINAL_TURN_NOTICE}")
        turn = ToolTurn(reply.items, tuple(results), reply.tokens)
        request = request._replace(history=(*request.history, turn))

    reply = send(request._replace(is_final_turn=True))
    if reply.tool_calls:
        round_count = format_count(len(request.history), "round")
        raise ProviderError(f"the model was still calling tools after {round_count}")
    return reply.text


def _run_calls(
    calls: Sequence[ToolCall], tools: Sequence[ToolDefinition], run_tool: RunTool
) -> list[ToolResult]:
    """Return a result for each of `calls`, because services reject a history with an unanswered call."""
    schema_by_name = {tool.name: tool.parameters for tool in tools}
    results = []
    character_count = 0
    for index, call in enumerate(calls):
        if index >= MAX_CALLS_PER_ROUND or character_count >= MAX_CHARACTERS_PER_ROUND:
            result = _build_error_result(call, "this turn has too many calls or too much output")
        elif call.name not in schema_by_name:
            result = _build_error_result(call, "no tool has this name")
        elif (arguments := _parse_arguments(call.arguments, schema_by_name[call.name])) is None:
            result = _build_error_result(
                call, "the arguments must be a JSON object of strings, with `target`"
            )
        else:
            result = ToolResult(call.id, run_tool(call.name, arguments))
        results.append(result)
        character_count += len(result.text)
    return results


def _parse_arguments(arguments: object, schema: dict[str, object]) -> dict[str, str] | None:
    """Return `arguments` without null values, or None if they do not match `schema`."""
    if not isinstance(arguments, dict):
        return None
    arguments = {name: value for name, value in arguments.items() if value is not None}
    if not matches_schema(arguments, schema):
        return None
    return arguments


def _build_error_result(call: ToolCall, message: str) -> ToolResult:
    return ToolResult(call.id, f"Error: {message}.", is_error=True)
