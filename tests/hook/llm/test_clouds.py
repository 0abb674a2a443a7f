"""Bedrock and Vertex, on loopback with dummy credentials."""

import json
import sys

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from forereview.core.messages import ProviderError
from tests.hook.llm.conftest import build_json_response
from tests.support.model import API_KEY, build_message_response

AWS = {"AWS_ACCESS_KEY_ID": "dummy-id", "AWS_SECRET_ACCESS_KEY": "dummy-secret"}
REGIONS = {"AWS_REGION": "eu-west-1", "CLOUD_ML_REGION": "global"}


@pytest.fixture(autouse=True)
def redirect_metadata_requests(server, monkeypatch):
    """Point the libraries' metadata addresses at `server`, which records any request."""
    server.responses = [build_message_response("{}")]
    monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.url)
    monkeypatch.setenv("GCE_METADATA_IP", server.url.removeprefix("http://"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-private")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "")  # So that it is restored.
    monkeypatch.delenv("AWS_EC2_METADATA_DISABLED")
    yield
    assert "dummy-private" not in str(server.requests)


@pytest.mark.parametrize(
    ("env", "authorization"),
    [
        ({"AWS_BEARER_TOKEN_BEDROCK": API_KEY}, f"Bearer {API_KEY}"),
        ({"AWS_BEARER_TOKEN_BEDROCK": "", **AWS}, "AWS4-HMAC-SHA256 Credential=dummy-id/"),
    ],
)
def test_bedrock_uses_a_bearer_token_or_a_signature(send_request, server, env, authorization):
    assert send_request("bedrock", **REGIONS, **env).text == "{}"
    [received] = server.requests
    assert received.path == "/model/some-model/invoke" and received.headers["authorization"].startswith(
        authorization
    )


def test_vertex_exchanges_a_service_account_for_a_token(send_request, server, tmp_path):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "project_id": "shop", "client_email": "dummy@example.com"}
    file = tmp_path / "account.json"
    file.write_text(json.dumps({**account, "private_key": key.decode(), "token_uri": f"{server.url}/token"}))
    server.responses.insert(0, build_json_response({"access_token": API_KEY, "expires_in": 3600}))
    assert send_request("vertex", **REGIONS, GOOGLE_APPLICATION_CREDENTIALS=str(file)).text == "{}"
    _, received = server.requests
    assert (
        received.path == "/projects/shop/locations/global/publishers/anthropic/models/some-model:rawPredict"
    )
    assert received.headers["authorization"] == f"Bearer {API_KEY}"


@pytest.mark.parametrize(
    ("provider", "env", "expected_hint"),
    [
        ("bedrock", REGIONS, "no AWS credentials"),
        ("bedrock", AWS, "set AWS_REGION"),
        ("bedrock", {**REGIONS, "AWS_PROFILE": "gone"}, "check AWS_PROFILE"),
        ("vertex", REGIONS, "no Google credentials"),
        ("vertex", {**REGIONS, "GOOGLE_APPLICATION_CREDENTIALS": "gone.json"}, "did not work"),
        ("vertex", {"CLOUDSDK_AUTH_ACCESS_TOKEN": API_KEY}, "set CLOUD_ML_REGION"),
        ("vertex", {**REGIONS, "CLOUDSDK_AUTH_ACCESS_TOKEN": API_KEY}, "set ANTHROPIC_VERTEX_PROJECT_ID"),
    ],
)
def test_missing_configuration_is_reported_without_a_metadata_request(
    send_request, server, provider, env, expected_hint
):
    with pytest.raises(ProviderError, match=expected_hint) as raised:
        send_request(provider, **env)
    assert (raised.value.recovery, server.requests) == ("stop", [])


@pytest.mark.parametrize(("provider", "library"), [("bedrock", "boto3"), ("vertex", "google.auth")])
def test_a_missing_extra_is_named(send_request, monkeypatch, provider, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ProviderError, match=rf"install `anthropic\[{provider}\]`"):
        send_request(provider, **REGIONS)


@pytest.mark.parametrize(
    ("model_name", "is_legacy"),
    [
        ("global.anthropic.claude-sonnet-4-6", True),
        ("us.anthropic.claude-opus-4-6-v1", True),
        ("anthropic.claude-sonnet-4-20250514-v1:0", True),
        ("anthropic.claude-3-5-haiku-20241022-v1:0", True),
        ("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-haiku-4-5-20251001-v1:0", True),
        ("global.anthropic.claude-opus-4-7", False),
        ("global.anthropic.claude-opus-5", False),
        ("global.anthropic.claude-sonnet-5-6", False),
    ],
)
def test_bedrock_gets_the_legacy_api_version_before_claude_4_7(send_request, server, model_name, is_legacy):
    send_request("bedrock", model=model_name, **REGIONS, AWS_BEARER_TOKEN_BEDROCK=API_KEY)
    [received] = server.requests
    assert (received.body["anthropic_version"] == "bedrock-2023-05-31") == is_legacy


def test_bedrock_retries_an_opaque_profile_with_the_legacy_api_version(send_request, server):
    server.responses.insert(0, build_json_response({"message": "Invalid API version: 2026-10-21"}, 400))
    profile = "arn:aws:bedrock:eu-west-1:1:application-inference-profile/a1b2c3"
    assert send_request("bedrock", model=profile, **REGIONS, AWS_BEARER_TOKEN_BEDROCK=API_KEY).text == "{}"
    assert server.requests[1].body["anthropic_version"] == "bedrock-2023-05-31"
