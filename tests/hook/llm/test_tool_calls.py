"""Tool calls in each wire format, through the real SDKs."""

import json
import os
from contextlib import closing
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forereview.core.messages import ModelReply, ModelRequest, ModelSpec, ProviderError, TokenCounts, ToolCall
from forereview.llm.client import ModelClient
from forereview.llm.config import build_budget_config, build_model_config
from forereview.llm.json_text import matches_schema
from forereview.llm.reads_protocol import decode_reads_reply
from forereview.llm.tool_loop import (
    FINAL_TURN_NOTICE,
    MAX_CALLS_PER_ROUND,
    MAX_CHARACTERS_PER_ROUND,
    run_tool_loop,
)
from forereview.model_review.tools import TOOLS
from forereview.settings.credentials import KEY_VARIABLES
from forereview.settings.schema import Settings
from tests.hook.llm.conftest import build_completion, build_json_response
from tests.support.in_process import stub_missing_keyring
from tests.support.model import API_KEY, build_error_response, build_message_response

SCHEMA = {"type": "object", "properties": {"is_safe": {"type": "boolean"}}, "required": ["is_safe"]}
REQUEST = ModelRequest("Be exact.", "Review this.", SCHEMA, TOOLS)
FINAL_TEXT = '{"is_safe": true}'
READ_CALL = ("read", {"target": "a.py"})
GREP_CALL = ("grep", {"target": "total", "directory": "src"})
MESSAGES_PROVIDERS = ("anthropic", "bedrock", "vertex")
ONE_PROVIDER_PER_FORMAT = ("anthropic", "openai", "gemini")
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["file", "a.py"]),
    lambda values: (
        st.lists(values, max_size=3)
        | st.dictionaries(st.sampled_from(["tool", "target", "directory"]), values)
    ),
    max_leaves=8,
)


def build_reply_items(provider, calls):
    """Return the wire items of a reply with `calls`, and with reasoning that must be replayed."""
    if provider in MESSAGES_PROVIDERS:
        items = [
            {"type": "thinking", "thinking": "", "signature": "c2ln"},
            {"type": "redacted_thinking", "data": "eA"},
        ]
        for index, (name, arguments) in enumerate(calls):
            items.append({"type": "tool_use", "id": f"call_{index}", "name": name, "input": arguments})
        return items
    functions = []
    for name, arguments in calls:
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        functions.append({"name": name, "arguments": arguments})
    if provider == "openai":
        items = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2ln"}]
        for index, function in enumerate(functions):
            items.append({"type": "function_call", "call_id": f"call_{index}", **function})
        return items
    fields = {"type": "function", "extra_content": {"google": {"thought_signature": "c2ln"}}}
    tool_calls = [
        {"id": f"call_{index}", "function": function, **fields} for index, function in enumerate(functions)
    ]
    return [{"role": "assistant", "content": None, "tool_calls": tool_calls}]


def build_responses_body(items, **fields):
    usage = {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 60}, "output_tokens": 10}
    return build_json_response({"status": "completed", "output": items, "usage": usage, **fields})


def build_call_response(provider, *calls, prompt_tokens=0):
    items = build_reply_items(provider, calls)
    if provider in MESSAGES_PROVIDERS:
        return build_json_response({"content": items, "stop_reason": "tool_use", "usage": {}})
    if provider == "openai":
        return build_responses_body(items, usage={"output_tokens": 10})
    choice = {"message": items[0], "finish_reason": "tool_calls"}
    return build_json_response({"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}})


def build_final_response(provider):
    if provider in MESSAGES_PROVIDERS:
        return build_message_response(FINAL_TEXT)
    if provider == "openai":
        messages = [
            {"type": "message", "content": [{"type": "output_text", "text": text}]}
            for text in ("Done.", FINAL_TEXT)
        ]
        return build_responses_body(messages)
    return build_completion(FINAL_TEXT)


@pytest.fixture
def run_conversation(server):
    """A function that runs `conversation_count` conversations on one client, and returns the last reply."""
    environment = os.environ | dict.fromkeys(KEY_VARIABLES.values(), API_KEY)
    environment |= dict.fromkeys(("AWS_REGION", "CLOUD_ML_REGION", "GOOGLE_CLOUD_PROJECT"), "dummy")

    def run_conversation(provider, max_rounds=2, conversation_count=1, tool_output=None, **options):
        def run_tool(name, arguments):
            return tool_output or f"{name} of {arguments['target']}"

        settings = Settings(provider=provider, endpoint=server.url, model="some-model", max_cost=5)._replace(
            **options
        )
        client = ModelClient(build_model_config(settings, environment), build_budget_config(settings), print)
        send = partial(
            client.send_request, model=ModelSpec("some-model"), mask_request=lambda request: request
        )
        with closing(client):
            replies = [run_tool_loop(REQUEST, send, run_tool, max_rounds) for _ in range(conversation_count)]
        return replies[-1]

    with stub_missing_keyring():
        yield run_conversation


@pytest.mark.parametrize("provider", MESSAGES_PROVIDERS)
def test_the_messages_api_gets_thinking_blocks_back_and_caches_the_history(
    run_conversation, server, provider
):
    server.responses = [build_call_response(provider, READ_CALL, GREP_CALL), build_final_response(provider)]
    assert run_conversation(provider) == FINAL_TEXT
    first, second = (request.body for request in server.requests)
    breakpoint_field = {"cache_control": {"type": "ephemeral"}}
    prompt = {"type": "text", "text": REQUEST.user}
    result = {"type": "tool_result", "is_error": False}
    assert first.pop("messages") == [{"role": "user", "content": [prompt | breakpoint_field]}]
    assert second.pop("messages") == [
        {"role": "user", "content": [prompt]},
        {"role": "assistant", "content": build_reply_items(provider, [READ_CALL, GREP_CALL])},
        {
            "role": "user",
            "content": [
                result | {"tool_use_id": "call_0", "content": "read of a.py"},
                result | {"tool_use_id": "call_1", "content": "grep of total"} | breakpoint_field,
            ],
        },
    ]
    assert first == second
    assert first["output_config"]["format"]["schema"] == SCHEMA
    assert "tool_choice" not in first


def test_the_responses_api_gets_encrypted_reasoning_back_and_stores_nothing(run_conversation, server):
    server.responses = [build_call_response("openai", READ_CALL, GREP_CALL), build_final_response("openai")]
    assert run_conversation("openai") == FINAL_TEXT
    assert [request.path for request in server.requests] == ["/v1/responses"] * 2
    body = server.requests[1].body
    assert body["input"] == [
        {"role": "user", "content": REQUEST.user},
        *build_reply_items("openai", [READ_CALL, GREP_CALL]),
        {"type": "function_call_output", "call_id": "call_0", "output": "read of a.py"},
        {"type": "function_call_output", "call_id": "call_1", "output": "grep of total"},
    ]
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])
    assert body["text"]["format"]["schema"] == SCHEMA


@pytest.mark.parametrize("provider", ["gemini", "llamacpp"])
def test_chat_completions_get_the_assistant_message_back(run_conversation, server, provider):
    server.responses = [build_call_response(provider, READ_CALL, GREP_CALL), build_final_response(provider)]
    assert run_conversation(provider) == FINAL_TEXT
    first, second = (request.body for request in server.requests)
    assert second["messages"] == [
        *first["messages"],
        *build_reply_items(provider, [READ_CALL, GREP_CALL]),
        {"role": "tool", "tool_call_id": "call_0", "content": "read of a.py"},
        {"role": "tool", "tool_call_id": "call_1", "content": "grep of total"},
    ]
    assert "response_format" not in second
    assert json.dumps(SCHEMA) in first["messages"][0]["content"]


@pytest.mark.parametrize("draft", ["It looks safe.", "", '{"is_safe": "yes"}', '{"name": "read"}'])
def test_a_draft_is_requested_again_with_the_schema_enforced(run_conversation, server, draft):
    server.responses = [build_completion(draft), build_completion(FINAL_TEXT)]
    assert run_conversation("ollama") == FINAL_TEXT
    assert ["response_format" in request.body for request in server.requests] == [False, True]


@pytest.mark.parametrize("provider", ONE_PROVIDER_PER_FORMAT)
def test_an_endless_caller_fails_after_a_turn_that_forbids_calls(run_conversation, server, provider):
    server.responses = [build_call_response(provider, READ_CALL)]
    with pytest.raises(ProviderError, match="still calling tools after 2 rounds"):
        run_conversation(provider)
    first, second, last = server.requests
    assert "tool_choice" not in second.body
    assert last.body["tool_choice"] in ("none", {"type": "none"})
    assert last.body["tools"] == first.body["tools"]
    assert last.raw.count(FINAL_TURN_NOTICE.encode()) == 1


@pytest.mark.parametrize("provider", ONE_PROVIDER_PER_FORMAT)
def test_malformed_and_surplus_calls_get_error_results(run_conversation, server, provider):
    malformed_calls = [
        ("shell", {"target": "ls"}),
        ("read", '{"target": '),
        ("read", {}),
        ("read", {"target": 1}),
    ]
    valid_calls = [("grep", {"target": "total", "directory": None})] * MAX_CALLS_PER_ROUND
    server.responses = [
        build_call_response(provider, *malformed_calls, *valid_calls),
        build_final_response(provider),
    ]
    assert run_conversation(provider) == FINAL_TEXT
    body = server.requests[1].raw
    assert body.count(b"Error: ") == 2 * len(malformed_calls)
    assert body.count(b"grep of total") == MAX_CALLS_PER_ROUND - len(malformed_calls)


@pytest.mark.parametrize(
    ("provider", "rejection"),
    [
        ("ollama", build_error_response(400, "some-model does not support tools")),
        ("llamacpp", build_error_response(500, "tools param requires --jinja flag")),
        ("openai", build_error_response(404, "Not Found")),
    ],
)
def test_a_server_that_rejects_tools_gets_the_reads_protocol_from_then_on(
    run_conversation, server, provider, rejection
):
    reads = json.dumps({"is_safe": False, "reads": [{"tool": "file", "target": "a.py"}]})
    server.responses = [rejection, build_completion(reads), build_completion(FINAL_TEXT)]
    assert run_conversation(provider, conversation_count=2) == FINAL_TEXT
    assert ["tools" in request.body for request in server.requests] == [True, False, False, False]
    assert server.requests[2].body["messages"][1]["content"] == "Review this.\n\nread of a.py"


def test_a_rejected_history_continues_in_the_reads_protocol(run_conversation, server):
    rejection = build_error_response(400, "The thinking block is bound to a different conversation.")
    server.responses = [
        build_call_response("anthropic", READ_CALL),
        rejection,
        build_final_response("anthropic"),
    ]
    assert run_conversation("anthropic") == FINAL_TEXT
    assert server.requests[2].body["messages"] == [
        {"role": "user", "content": "Review this.\n\nread of a.py"}
    ]


@pytest.mark.parametrize(
    ("second_count", "expected_tools"), [(300, [True, True, False]), (900, [True, True])]
)
def test_a_prompt_that_shrinks_is_sent_again_as_one_message(
    run_conversation, server, second_count, expected_tools
):
    server.responses = [
        build_call_response("lmstudio", READ_CALL, prompt_tokens=800),
        build_completion(FINAL_TEXT, prompt_tokens=second_count),
    ]
    run_conversation("lmstudio")
    assert ["tools" in request.body for request in server.requests] == expected_tools


@pytest.mark.parametrize("target", ["\ud83d", float("nan")])
def test_a_call_that_cannot_be_replayed_continues_in_the_reads_protocol(run_conversation, server, target):
    server.responses = [
        build_call_response("anthropic", ("read", {"target": target})),
        build_final_response("anthropic"),
    ]
    assert run_conversation("anthropic", tool_output="text") == FINAL_TEXT
    assert "tools" not in server.requests[1].body


def test_the_output_of_a_round_is_bounded(run_conversation, server):
    server.responses = [build_call_response("anthropic", *[READ_CALL] * 3), build_final_response("anthropic")]
    run_conversation("anthropic", tool_output="x" * (MAX_CHARACTERS_PER_ROUND // 2))
    results = server.requests[1].body["messages"][2]["content"]
    assert [result["is_error"] for result in results] == [False, False, True]


def test_an_error_that_is_not_about_tools_is_reported(run_conversation, server):
    server.responses = [build_error_response(400, "This model does not support the effort parameter.")]
    with pytest.raises(ProviderError, match="`effort` setting"):
        run_conversation("anthropic")


def test_the_history_counts_against_the_spending_cap(run_conversation, server):
    server.responses = [build_call_response("anthropic", READ_CALL)]
    with pytest.raises(ProviderError, match="max-cost"):
        run_conversation("anthropic", tool_output="x" * 300_000, max_cost=1)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("response", "expected_text", "expected_recovery"),
    [
        (
            build_responses_body([], status="incomplete", incomplete_details={"reason": "max_output_tokens"}),
            "cut off",
            "split",
        ),
        (
            build_responses_body([], status="incomplete", incomplete_details={"reason": "content_filter"}),
            "refused",
            "none",
        ),
        (build_responses_body([{"type": "message", "content": [{"type": "refusal"}]}]), "refused", "none"),
        (build_responses_body([], status="failed"), "stopped early", "none"),
        (build_responses_body([]), "empty", "retry"),
        (build_responses_body([{"type": "function_call"}]), "unreadable", "retry"),
        (build_json_response([]), "unreadable", "retry"),
        (build_error_response(401), "auth status", "stop"),
    ],
)
def test_an_incomplete_response_raises(send_request, server, response, expected_text, expected_recovery):
    server.responses = [response]
    with pytest.raises(ProviderError, match=expected_text) as raised:
        send_request("openai", REQUEST, OPENAI_API_KEY=API_KEY)
    assert raised.value.recovery == expected_recovery


def test_the_responses_api_gets_the_effort_and_reports_cached_tokens(send_request, server):
    server.responses = [build_final_response("openai")]
    reply = send_request("openai", REQUEST, effort="max", OPENAI_API_KEY=API_KEY)
    assert reply.tokens == TokenCounts(40, 0, 60, 10)
    assert server.requests[0].body["reasoning"] == {"effort": "max"}


@given(reads=st.lists(JSON_VALUES, max_size=3), arguments=JSON_VALUES)
def test_a_tool_runs_only_with_valid_arguments(reads, arguments):
    final_reply = ModelReply(FINAL_TEXT, TokenCounts())
    replies = [
        final_reply._replace(tool_calls=(ToolCall("1", "grep", arguments),)),
        decode_reads_reply(final_reply._replace(text=json.dumps({"reads": reads})), REQUEST),
        final_reply,
    ]

    def run_tool(name, arguments):
        assert isinstance(arguments["target"], str)
        assert isinstance(arguments.get("directory", ""), str)
        return name

    assert run_tool_loop(REQUEST, lambda _: replies.pop(0), run_tool, max_rounds=2)


@pytest.mark.parametrize(
    ("items", "expected"),
    [([1, None], True), ([], True), ([2], False), ([True], False), (["1"], False), (None, False)],
)
def test_a_value_is_validated_against_its_schema(items, expected):
    item_schema = {"type": ["integer", "null"], "enum": [1, None]}
    schema = {"type": "object", "properties": {"items": {"type": "array", "items": item_schema}}}
    assert matches_schema({"items": items}, schema) == expected
