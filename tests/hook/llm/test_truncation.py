"""Both adapters detect a truncated prompt, and accept other unusual token counts."""

import json
from contextlib import nullcontext

import pytest

from forereview.core.messages import ProviderError, TokenCounts, ToolResult, ToolsRejectedError, ToolTurn
from tests.hook.llm.conftest import REQUEST, build_completion, build_json_response
from tests.support.model import API_KEY, build_message_response

HOSTED_MODEL = "claude-sonnet-5-6"


@pytest.mark.parametrize("provider", ["anthropic", "llamacpp"])
@pytest.mark.parametrize(
    ("kilobytes", "prompt_tokens", "model", "is_truncated"),
    [
        *[(60, count, HOSTED_MODEL, True) for count in (1026, 2048, 2050, 4095, 4096, 3072, 5000)],
        *[(60, count, "local", False) for count in (0, 1, 10, 100, 1000, 1234, 15_000)],
        (17, 4096, "local", True),
        (17, 2050, "local", True),
        (17, 4096, HOSTED_MODEL, False),
        (17, 4000, "local", False),
        (1, 4096, "local", False),
    ],
)
def test_truncation_is_inferred_from_the_prompt_token_count(
    send_request, server, provider, kilobytes, prompt_tokens, model, is_truncated
):
    server.responses = [
        build_message_response("{}", input_tokens=prompt_tokens)
        if provider == "anthropic"
        else build_completion(prompt_tokens=prompt_tokens)
    ]
    request = REQUEST._replace(user="total = sum(values)\n" * 50 * kilobytes)
    with pytest.raises(ProviderError, match="cut the prompt") if is_truncated else nullcontext():
        send_request(provider, request, model, ANTHROPIC_API_KEY=API_KEY)


def test_cached_tokens_count_as_prompt_tokens(send_request, server):
    server.responses = [
        build_completion(prompt_tokens=15_000, prompt_tokens_details={"cached_tokens": 15_000 - 2048})
    ]
    assert send_request("llamacpp", REQUEST._replace(user="word " * 12_000)).tokens.uncached_input == 2048


@pytest.mark.parametrize(
    ("context_length", "prompt_tokens", "output_tokens", "is_truncated"),
    [
        (6000, 6000, 10, True),
        (6000, 3002, 10, True),
        (6000, 5500, 700, True),
        (6000, 5500, 400, False),
        (32_768, 4096, 10, False),
        (None, 4096, 10, True),
    ],
)
def test_ollamas_context_length_overrides_the_inference(
    send_request, server, context_length, prompt_tokens, output_tokens, is_truncated
):
    body = json.loads(build_completion(prompt_tokens=prompt_tokens, completion_tokens=output_tokens).body)
    loaded_models = [
        {"name": "other:latest", "context_length": 100},
        {"name": "local:latest", "context_length": context_length},
    ]
    server.responses = [
        build_json_response({**body, "system_fingerprint": "fp_ollama"}),
        build_json_response({"models": loaded_models}),
    ]
    request = REQUEST._replace(user="total = sum(values)\n" * 800)
    with pytest.raises(ProviderError, match="cut the prompt") if is_truncated else nullcontext():
        send_request("ollama", request, "local")
    assert server.requests[1].path == "/api/ps"


@pytest.mark.parametrize(("context_length", "is_overflow"), [(5000, True), (8000, False)])
def test_a_history_that_may_overflow_ollamas_context_is_rejected(
    send_request, server, context_length, is_overflow
):
    body = json.loads(build_completion(prompt_tokens=3700).body) | {"system_fingerprint": "fp_ollama"}
    loaded_model = {"name": "local:latest", "context_length": context_length}
    server.responses = [build_json_response(body), build_json_response({"models": [loaded_model]})]
    turn = ToolTurn((), (ToolResult("call_0", "total = sum(values)\n" * 400),), TokenCounts(2000))
    with pytest.raises(ToolsRejectedError) if is_overflow else nullcontext():
        send_request("ollama", REQUEST._replace(history=(turn,)), "local")
