"""Azure Pipelines passes `$(NAME)` literally when NAME is undefined. It counts as unset."""

import os

import pytest

from forereview.ci.hosts.registry import TOKEN_VARIABLES, create_adapter
from forereview.ci.run_info import CiRun
from forereview.settings.credentials import KEY_VARIABLES, get_environment_key
from forereview.settings.loader import load_settings
from forereview.settings.presets import PRESETS
from tests.support.model import API_KEY, build_message_response


@pytest.mark.parametrize(("provider", "variable"), KEY_VARIABLES.items())
def test_a_key_is_missing(monkeypatch, provider, variable):
    monkeypatch.setenv(variable, "$(Secrets.model-key)")
    assert get_environment_key(provider, os.environ) is None


@pytest.mark.parametrize("provider", [name for name in PRESETS if PRESETS[name].endpoint_variable])
def test_an_endpoint_is_unset(monkeypatch, provider):
    monkeypatch.setenv(PRESETS[provider].endpoint_variable, "$(GATEWAY)")
    assert load_settings(lambda _: None, {"provider": provider}, "ci", False, os.environ).endpoint == ""


def test_a_partly_expanded_gateway_url_is_not_replaced_by_the_default(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9/$(TEAM)")
    assert load_settings(lambda _: None, {}, "ci", False, os.environ).endpoint == "http://127.0.0.1:9/$(TEAM)"


@pytest.mark.parametrize("host", TOKEN_VARIABLES)
@pytest.mark.parametrize("value", ["$(System.AccessToken)", "me@example.com:$(TOKEN)"])
def test_a_host_token_is_missing(host, value):
    run = CiRun(host, "http://127.0.0.1:9", "acme/shop", "7")
    assert create_adapter(run, dict.fromkeys(TOKEN_VARIABLES[host], value)) is None


@pytest.mark.parametrize(
    ("provider", "variable", "env"),
    [
        ("anthropic", "ANTHROPIC_WORKSPACE_ID", {"ANTHROPIC_API_KEY": API_KEY}),
        ("openai", "OPENAI_PROJECT_ID", {"OPENAI_API_KEY": API_KEY}),
        (
            "bedrock",
            "AWS_SESSION_TOKEN",
            {"AWS_REGION": "eu-west-1", "AWS_ACCESS_KEY_ID": "dummy-id", "AWS_SECRET_ACCESS_KEY": "dummy"},
        ),
    ],
)
def test_no_sdk_sends_an_unexpanded_variable(send_request, server, provider, variable, env):
    if provider != "openai":
        server.responses = [build_message_response("{}")]
    send_request(provider, **env, **{variable: "$(UNDEFINED)"}, AWS_EC2_METADATA_DISABLED="true")
    assert "UNDEFINED" not in str(server.requests)


def test_context7_gets_no_key(repo, model, server):
    repo.stage({"cli.py": "import click\n\nclick.echo(1)\n"})
    env = {"FOREREVIEW_LIBRARY_DOCS": "true", "FOREREVIEW_LIBRARY_DOCS_ENDPOINT": server.url}
    repo.review(env={**env, "CONTEXT7_API_KEY": "$(CONTEXT7_API_KEY)"})
    assert "authorization" not in server.requests[0].headers


def test_skip_if_key_missing_applies(repo_with_bug, model, fresh_interpreter):
    repo_with_bug.commit()
    env = {"ANTHROPIC_API_KEY": "$(ANTHROPIC_API_KEY)", "FOREREVIEW_ENDPOINT": "$(GATEWAY)"}
    result = repo_with_bug.run_cli("ci", "--base=HEAD~", "--skip-if-key-missing", env=env)
    assert "only the checks ran" in result.stdout
    assert model.requests == []
