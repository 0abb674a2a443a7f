"""The services' requirements for a request, and the meaning of their error responses."""

import os

import pytest

from forereview.core.messages import ProviderError
from forereview.llm.config import build_model_config
from forereview.llm.providers.errors import build_status_error
from forereview.llm.providers.registry import load_provider
from forereview.llm.reads_protocol import encode_reads_request
from forereview.model_review import schemas
from forereview.model_review.passes import explanation, record_matching, verification
from forereview.model_review.tools import TOOLS
from forereview.settings.schema import Settings
from tests.hook.llm.conftest import REQUEST, build_json_response
from tests.support.model import API_KEY, build_error_response, build_message_response

SCHEMAS = [
    *(
        schemas.SCHEMA,
        verification.SCHEMA,
        record_matching.SCHEMA,
        explanation.EXPLAIN.schema,
        explanation.WEIGH_OBJECTION.schema,
    ),
    encode_reads_request(REQUEST._replace(schema=schemas.SCHEMA, tools=TOOLS)).schema,
]


def assert_strict_schema(schema):
    """Assert that `schema` uses only the keywords that every service's strict mode accepts."""
    if "anyOf" in schema:
        assert len(schema) == 1
        parts = schema["anyOf"]
    elif schema["type"] == "object":
        assert schema.keys() == {"type", "properties", "required", "additionalProperties"}
        assert schema["required"] == [*schema["properties"]] and schema["additionalProperties"] is False
        parts = schema["properties"].values()
    else:
        assert isinstance(schema["type"], str) and schema.keys() <= {"type", "items", "enum"}
        parts = [schema["items"]] if schema["type"] == "array" else []
    for part in parts:
        assert_strict_schema(part)


def test_every_schema_is_sent_in_the_strict_subset(send_request, server):
    for schema in SCHEMAS:
        send_request("ollama", REQUEST._replace(schema=schema))
        assert_strict_schema(server.requests[-1].body["response_format"]["json_schema"]["schema"])


@pytest.mark.parametrize(
    ("response", "expected_text", "expected_recovery", "expected_delay"),
    [
        (
            build_error_response(400, "You have reached your specified workspace API usage limits."),
            "billing",
            "stop",
            0,
        ),
        (build_error_response(400, "Your credit balance is too low."), "billing", "stop", 0),
        (
            build_json_response({"error": {"details": {"code": "enforced_spend_limit_reached"}}}, 429),
            "billing",
            "stop",
            0,
        ),
        (build_json_response({"error": {"code": "credit_balance_exhausted"}}, 429), "billing", "stop", 0),
        (
            build_json_response({"message": "The provided model identifier is invalid."}, 400),
            "`model`",
            "stop",
            0,
        ),
        (build_json_response([{"error": {"details": [{"retryDelay": "17s"}]}}], 429), "429", "retry", 17),
        (
            build_error_response(429, "Too many input tokens for this API key", retry_after="2"),
            "429",
            "retry",
            2,
        ),
        (build_error_response(500, x_should_retry="false"), "500", "none", 0),
        (build_error_response(500, "Context size has been exceeded."), "500", "split", 0),
        (
            build_error_response(400, "This model does not support the effort parameter."),
            "`effort` setting",
            "none",
            0,
        ),
    ],
)
def test_an_error_response_maps_to_a_recovery_action(
    response, expected_text, expected_recovery, expected_delay
):
    error = build_status_error(response.status, dict(response.headers), response.body)
    assert expected_text in str(error) and (error.recovery, error.retry_after) == (
        expected_recovery,
        expected_delay,
    )


def test_a_service_without_structured_output_gets_the_schema_in_the_prompt(repo_with_bug, model):
    refusal = build_error_response(400, "output_config.format: Extra inputs are not permitted")
    model.build_response = lambda request: (
        refusal if "output_config" in request.body else build_message_response({"findings": []})
    )
    assert repo_with_bug.review()["verdict"] == "pass"
    assert ['"additionalProperties"' in request.system for request in model.requests] == [False, True]


def test_an_empty_reply_is_retryable(send_request, server):
    server.responses = [build_message_response("")]
    with pytest.raises(ProviderError, match="empty") as raised:
        send_request("anthropic", ANTHROPIC_API_KEY=API_KEY)
    assert raised.value.recovery == "retry"


def test_a_loopback_anthropic_endpoint_bypasses_the_proxy(send_request, server):
    server.responses = [build_message_response("{}")]
    assert send_request(
        "anthropic", ANTHROPIC_API_KEY=API_KEY, HTTP_PROXY="http://127.0.0.1:9", NO_PROXY="", no_proxy=""
    )


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_an_unsupported_proxy_raises_a_provider_error(monkeypatch, provider):
    monkeypatch.setenv("ALL_PROXY", "socks4://127.0.0.1:9")
    with pytest.raises(ProviderError, match="ALL_PROXY"):
        # Loopback too, but not one of the names that bypass a proxy. Nothing is sent.
        load_provider(provider)(
            build_model_config(Settings(provider=provider, endpoint="http://127.0.0.2:9"), os.environ),
            API_KEY,
        )


@pytest.mark.parametrize("schema", SCHEMAS)
def test_no_array_item_ends_in_free_text(schema):
    for array in schema["properties"].values():
        if array["type"] == "array":
            *_, last_property = array["items"]["properties"].values()
            assert "enum" in last_property or last_property["type"] in ("number", "integer", "boolean")


@pytest.mark.parametrize(("value", "expected_header"), [(" wrkspc_1\r\n", "wrkspc_1"), ("", None)])
def test_the_workspace_id_is_sent_if_set(send_request, server, value, expected_header):
    server.responses = [build_message_response("{}")]
    send_request("anthropic", ANTHROPIC_API_KEY=API_KEY, ANTHROPIC_WORKSPACE_ID=value)
    assert server.requests[0].headers.get("anthropic-workspace-id") == expected_header


@pytest.mark.parametrize("value", ["", "\u201cwrkspc_1\u201d"])
def test_a_missing_or_malformed_workspace_id_names_the_variable(send_request, server, value):
    server.responses = [
        build_error_response(400, "anthropic-workspace-id is required with an identity-linked API key")
    ]
    with pytest.raises(ProviderError, match="ANTHROPIC_WORKSPACE_ID") as raised:
        send_request("anthropic", ANTHROPIC_API_KEY=API_KEY, ANTHROPIC_WORKSPACE_ID=value)
    assert raised.value.recovery == "stop"
