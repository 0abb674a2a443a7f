"""The adapter for chat completions, and its presets."""

import json

import pytest

from forereview.core.messages import ProviderError, TokenCounts
from forereview.settings.credentials import KEY_VARIABLES
from tests.hook.llm.conftest import REQUEST, build_completion, build_json_response
from tests.support.model import HttpResponse
from tests.support.sample_bug import BUG_FINDING, BUGGY_SOURCE


@pytest.mark.parametrize(
    ("provider", "path", "limit", "effort"),
    [
        ("openai", "/v1", "max_completion_tokens", "xhigh"),
        ("gemini", "/v1beta/openai", "max_tokens", "high"),
        ("ollama", "/v1", "max_tokens", "high"),
        ("lmstudio", "/v1", "max_tokens", "high"),
        ("llamacpp", "/v1", "max_tokens", "high"),
    ],
)
def test_each_preset_uses_its_own_path_parameters_and_key(
    send_request, server, provider, path, limit, effort
):
    reply = send_request(
        provider, effort="max", **{variable: f"dummy-{name}" for name, variable in KEY_VARIABLES.items()}
    )
    [received] = server.requests
    assert (reply.text, reply.tokens) == ('{"findings": []}', TokenCounts(100, output=10))
    assert (received.path, received.headers["authorization"]) == (
        f"{path}/chat/completions",
        f"Bearer dummy-{provider}",
    )
    assert (received.body[limit], received.body["reasoning_effort"]) == (500, effort)
    assert received.body["response_format"]["json_schema"] == {
        "name": "answer",
        "strict": True,
        "schema": REQUEST.schema,
    }


def test_openai_credentials_are_not_sent_to_another_server(send_request, server):
    names = ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
    custom = "authorization: Bearer dummy-private\nX-Gateway-Key: dummy-private"
    send_request("ollama", **dict.fromkeys(names, "dummy-private"), OPENAI_CUSTOM_HEADERS=custom)
    assert "dummy-private" not in str(server.requests)


def test_a_loopback_openai_endpoint_bypasses_the_proxy(send_request):
    assert send_request("ollama", HTTP_PROXY="http://127.0.0.1:9", NO_PROXY="", no_proxy="").text


@pytest.mark.parametrize(
    ("response", "reason", "expected_recovery"),
    [
        (build_completion('{"findings": [', "length"), "cut off", "split"),
        (build_completion(None, refusal="No."), "refused", "none"),
        (build_completion(None, "content_filter"), "refused", "none"),
        (build_completion("{}", "tool_calls"), "stopped early", "none"),
        (build_completion("{}", None), "stopped early", "none"),
        (build_completion(""), "empty", "retry"),
        (build_completion(["text"]), "unreadable", "retry"),
        (HttpResponse(200, b""), "empty", "retry"),
        (HttpResponse(200, b"<html>"), "unreadable", "retry"),
        (build_json_response({"choices": []}), "empty", "retry"),
        (
            build_json_response({"error": {"message": "Wrong key"}}, 401),
            r"401 \(Wrong key\).*auth status",
            "stop",
        ),
        (build_json_response([{"error": {"message": "API key not valid."}}], 400), "auth status", "stop"),
        (build_json_response({"error": "model not found"}, 404), r"model not found.*`model`", "stop"),
        (build_json_response({"error": {"code": "insufficient_quota"}}, 429), "billing", "stop"),
        (
            build_json_response({"error": {"message": "exceeds the available context size"}}, 400),
            "400",
            "split",
        ),
        (build_json_response({}, 429, retry_after="300"), "429", "retry"),
        (HttpResponse(503, b"busy"), "503", "retry"),
        (None, "deadline", "stop"),
    ],
)
def test_an_incomplete_reply_raises_without_a_retry(
    send_request, server, response, reason, expected_recovery
):
    server.responses = [response]
    with pytest.raises(ProviderError, match=reason) as raised:
        send_request("ollama", timeout=20 if response else 0.5)
    assert (raised.value.recovery, len(server.requests)) == (expected_recovery, 1)


def test_cached_and_thinking_tokens_are_counted(send_request, server):
    details = {"cached_tokens": 60, "cache_write_tokens": 30}
    server.responses = [build_completion(prompt_tokens_details=details, total_tokens=400)]
    assert send_request("ollama").tokens == TokenCounts(10, 30, 60, 300)


def test_a_reply_without_usage_is_not_free(send_request, server):
    server.responses = [
        build_json_response({"choices": [{"message": {"content": "{}"}, "finish_reason": "stop"}]})
    ]
    assert send_request("ollama").tokens.uncached_input > 0


@pytest.mark.parametrize(("provider", "expected_store"), [("openai", False), ("gemini", None)])
def test_only_openai_requests_disable_storage(send_request, server, provider, expected_store):
    send_request(provider, OPENAI_API_KEY="dummy", GEMINI_API_KEY="dummy")
    assert server.requests[0].body.get("store") is expected_store


def test_a_rejected_store_parameter_is_omitted_on_retry(repo_with_bug, server):
    rejection = build_json_response({"error": {"message": 'Unknown name "store": Cannot find field.'}}, 400)
    server.responses = [rejection, build_completion()]
    env = {"FOREREVIEW_PROVIDER": "openai", "OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "dummy"}
    assert repo_with_bug.review(env=env)["verdict"] == "pass"
    assert ["store" in received.body for received in server.requests] == [True, False]


@pytest.mark.parametrize(
    ("provider", "severity", "expected_evidence"),
    [("ollama", "high", "refuted"), ("llamacpp", "low", "refuted"), ("openai", "high", "unverified")],
)
def test_a_local_provider_verifies_every_finding_by_default(
    repo, server, provider, expected_evidence, severity
):
    repo.stage({"stats.py": BUGGY_SOURCE})
    server.responses = [
        build_completion(json.dumps({"findings": [{**BUG_FINDING, "severity": severity}]})),
        build_completion(
            json.dumps({"verdicts": [{"finding": 1, "verdict": "refuted", "reason": "Guarded."}]})
        ),
    ]
    env = {
        "FOREREVIEW_PROVIDER": provider,
        "FOREREVIEW_ENDPOINT": server.url,
        "FOREREVIEW_MODEL": "some-model",
        "OPENAI_API_KEY": "dummy-key",
    }
    assert [finding["evidence"] for finding in repo.review(env=env)["findings"]] == [expected_evidence]
