"""Both SDK adapters against a real Ollama. Invalid output must never pass, or block without a quote."""

import json
import os
from contextlib import closing
from functools import partial

import pytest

from forereview.core.messages import ModelRequest, ModelSpec, ProviderError
from forereview.llm.client import ModelClient
from forereview.llm.config import build_budget_config, build_model_config
from forereview.llm.connection import open_connection
from forereview.llm.tool_loop import run_tool_loop
from forereview.model_review.tools import TOOLS
from forereview.settings.schema import Settings
from tests.support.ollama import TOOL_CALLER, forward_request, serve_ollama

ADAPTERS = ("anthropic", "ollama")
BUGGY_SOURCE = "def average(values):\n    total = sum(values)\n    return total / len(values)\n"
SCHEMA = {
    "type": "object",
    "properties": {"is_even": {"type": "boolean"}},
    "required": ["is_even"],
    "additionalProperties": False,
}


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    with serve_ollama(tmp_path_factory.mktemp("ollama")) as url:
        yield url


@pytest.fixture
def run_review(repo, model, ollama):
    """A function that reviews through a proxy, which limits the output length and records the replies."""
    repo.stage({"stats.py": BUGGY_SOURCE})

    def run_review(provider, name, edit_body=lambda body: None):
        replies = []

        def forward_response(request):
            body = request.body
            edit_body(body)
            response = forward_request(ollama, body)
            replies.append(json.loads(response.body))
            return response

        model.build_response = forward_response
        env = {"FOREREVIEW_PROVIDER": provider, "FOREREVIEW_ENDPOINT": model.url, "FOREREVIEW_MODEL": name}
        return repo.review("--deadline", "240", "--on-incomplete", "fail", env=env), replies

    return run_review


def require_one_finding(body):
    """Constrain the response schema in `body`, which Ollama enforces, to one short critical finding."""

    def constrain_schema(schema, name=""):
        for field, field_schema in schema.get("properties", {}).items():
            constrain_schema(field_schema, field)
        if name == "severity":
            schema["enum"] = ["critical"]
        elif schema.get("type") == "array":
            schema |= dict.fromkeys(("minItems", "maxItems"), int(name in ("findings", "verdicts")))
            constrain_schema(schema["items"])
        elif "string" in schema.get("type", "") and "enum" not in schema:
            schema |= {"type": "string", "minLength": 5, "maxLength": 24}
        elif schema.get("type") in ("integer", "number"):
            schema["enum"] = [1]

    constrain_schema(body["response_format"]["json_schema"]["schema"])


@pytest.mark.parametrize("provider", ADAPTERS)
def test_an_adapter_gets_a_reply(ollama, model, provider):
    adapter, _ = open_connection(
        build_model_config(Settings(provider=provider, endpoint=ollama), os.environ), 20
    )
    request = ModelRequest("Answer in one word.", "Is 4 an even number?", SCHEMA)
    reply = adapter.send(request, ModelSpec("small-context"), 200, 120)
    assert reply.text and reply.tokens.uncached_input > 10 and reply.tokens.output > 0
    assert provider == "anthropic" or json.loads(reply.text).keys() == {"is_even"}


@pytest.mark.parametrize("provider", ADAPTERS)
def test_a_truncated_prompt_is_a_gap(run_review, provider):
    report, _ = run_review(provider, "small-context", lambda body: body.update(max_tokens=1))
    assert (report["exit"], report["findings"]) == (3, [])
    assert "cut the prompt" in report["gaps"][0]["reason"]


def test_truncation_to_any_context_length_is_detected(ollama):
    adapter, _ = open_connection(
        build_model_config(Settings(provider="ollama", endpoint=ollama), os.environ), 20
    )
    request = ModelRequest("Answer in one word.", "Is 4 an even number? " * 50, SCHEMA)
    with pytest.raises(ProviderError, match="cut the prompt"):
        adapter.send(request, ModelSpec("odd-context"), 200, 120)


def test_prose_is_a_gap(run_review):
    # Ollama ignores the schema of the Messages API. This model would never end its turn unprompted.
    report, replies = run_review("anthropic", "large-context", lambda body: body.update(stop_sequences=["."]))
    assert any(reply["stop_reason"] == "end_turn" and reply["content"] for reply in replies)
    assert (report["exit"], report["findings"]) == (3, [])


def test_a_fabricated_finding_is_a_gap_unless_it_quotes_the_code(run_review):
    report, replies = run_review("ollama", "large-context", require_one_finding)
    contents = [json.loads(reply["choices"][0]["message"]["content"]) for reply in replies]
    quotes = [finding["quote"] for content in contents for finding in content.get("findings", [])]
    assert quotes and (report["findings"] or report["exit"] == 3)
    for finding in report["findings"]:
        lines = BUGGY_SOURCE.splitlines()[finding["line"] - 1 : finding["end_line"]]
        assert any("".join(quote.split()) in "".join("".join(lines).split()) for quote in quotes)


@pytest.fixture
def run_tools(model, ollama):
    """A function that runs one round of tools through a proxy. It records the calls and the exchanges."""

    def run_tools(provider, name, edit_body=lambda body: None, padding=""):
        def forward_response(request):
            body = request.body | {"temperature": 0}
            if "max_tokens" in body:
                body["max_tokens"] = 40
            edit_body(body)
            response = forward_request(ollama, body)
            run_tools.exchanges.append((body, json.loads(response.body)))
            return response

        def run_tool(tool, arguments):
            run_tools.calls.append((tool, arguments))
            return BUGGY_SOURCE + padding

        model.build_response = forward_response
        settings = Settings(provider=provider, endpoint=model.url, model=name, deadline=240)
        config = build_model_config(settings, os.environ | {"OPENAI_API_KEY": "dummy"})
        request = ModelRequest("Be exact.", f"Is 4 an even number?{padding}", SCHEMA, TOOLS)
        with closing(ModelClient(config, build_budget_config(settings), print)) as client:
            send = partial(client.send_request, model=ModelSpec(name), mask_request=lambda request: request)
            return json.loads(run_tool_loop(request, send, run_tool, max_rounds=1))

    run_tools.calls = []
    run_tools.exchanges = []
    return run_tools


def test_chat_completions_call_a_tool_and_then_answer(run_tools):
    assert run_tools("ollama", TOOL_CALLER).keys() == {"is_even"}
    assert run_tools.calls == [("read", {"target": "stats.py"})]
    first, second = (response["usage"]["prompt_tokens"] for _, response in run_tools.exchanges)
    assert second > first + len(BUGGY_SOURCE.split())


def test_response_format_suppresses_tool_calls(run_tools):
    response_format = {"type": "json_schema", "json_schema": {"name": "answer", "schema": SCHEMA}}
    run_tools("ollama", TOOL_CALLER, lambda body: body.update(response_format=response_format))
    assert run_tools.calls == []


def test_the_responses_api_calls_a_tool_and_then_answers(run_tools):
    def allow_calls(body):
        # Unlike OpenAI, Ollama applies the schema to every turn.
        if "tool_choice" not in body:
            del body["text"]

    assert run_tools("openai", TOOL_CALLER, allow_calls).keys() == {"is_even"}
    assert run_tools.calls == [("read", {"target": "stats.py"})]


def test_an_endless_caller_is_stopped_in_the_messages_api(run_tools):
    # Ollama ignores `tool_choice`, and the schema of the Messages API.
    with pytest.raises(ProviderError, match="still calling tools after 1 round"):
        run_tools("anthropic", TOOL_CALLER)
    assert run_tools.calls == [("read", {"target": "stats.py"})]
    assert [response["stop_reason"] for _, response in run_tools.exchanges] == ["tool_use", "tool_use"]


def test_an_answer_to_a_history_that_overflows_the_context_is_discarded(run_tools):
    def limit_last_request(body):
        if "tools" not in body:
            body["max_tokens"] = 1

    with pytest.raises(ProviderError):
        run_tools("ollama", TOOL_CALLER, limit_last_request, padding=" word" * 190)
    (_, first), (_, second), (last_request, _) = run_tools.exchanges
    assert second["usage"]["prompt_tokens"] < first["usage"]["prompt_tokens"] + 190
    assert second["choices"][0]["finish_reason"] == "stop"
    assert "tools" not in last_request


def test_a_model_without_tools_answers_in_the_reads_protocol(run_tools):
    def forbid_reads(body):
        if "response_format" in body:
            body["response_format"]["json_schema"]["schema"]["properties"]["reads"]["maxItems"] = 0

    assert run_tools("ollama", "large-context", forbid_reads).keys() == {"is_even", "reads"}
    assert "does not support tools" in run_tools.exchanges[0][1]["error"]["message"]
