"""`auth`, `doctor` and `demo` with each provider, as real processes."""

import shlex
import sys

import pytest

from forereview.settings.presets import PRESETS
from tests.support.model import API_KEY, build_message_response


@pytest.mark.parametrize("provider", PRESETS)
def test_a_configured_provider_reviews_the_demo(repo, server, home, provider):
    if provider in ("anthropic", "bedrock", "vertex"):
        server.responses = [build_message_response({"findings": []})]
    preset = PRESETS[provider]
    env = {
        **dict.fromkeys(("TMPDIR", "TEMP"), str(home)),
        **dict.fromkeys(("AWS_REGION", "CLOUD_ML_REGION", "GOOGLE_CLOUD_PROJECT"), "dummy"),
        "FOREREVIEW_PROVIDER": provider,
        "FOREREVIEW_COMMAND": shlex.join([sys.executable, "-c", """print('{"findings": []}')"""]),
        preset.endpoint_variable or "FOREREVIEW_ENDPOINT": server.url,
        **({} if preset.is_free else {preset.key_variable: API_KEY}),
        **({} if preset.model else {"FOREREVIEW_MODEL": "local"}),
    }
    assert repo.run_cli("auth", "status", env=env).returncode == 0
    doctor = repo.run_cli("doctor", env=env).stdout
    assert "ok       model" in doctor and "unknown" not in doctor and not server.requests
    demo = repo.run_cli("demo", env=env)
    assert demo.returncode == 0 and " request" in demo.stdout, demo.stdout + demo.stderr
    assert "checks alone" not in demo.stdout and "incomplete" not in demo.stdout.lower()


@pytest.mark.parametrize(
    ("provider", "expected_hint"),
    [
        ("gemini", "set GEMINI_API_KEY"),
        ("ollama", "no default model for ollama"),
        ("command", "set `command"),
    ],
)
def test_an_unconfigured_provider_names_the_missing_setting(repo, home, provider, expected_hint):
    env = {
        "FOREREVIEW_PROVIDER": provider,
        "OPENAI_API_KEY": API_KEY,
        **dict.fromkeys(("TMPDIR", "TEMP"), str(home)),
    }
    assert expected_hint in repo.run_cli("doctor", env=env).stdout
    assert expected_hint in repo.run_cli("demo", env=env).stdout
