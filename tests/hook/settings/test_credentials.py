"""The timeout for a keyring that shows an unlock prompt."""

import os
import sys

import pytest

from forereview.llm.config import build_model_config
from forereview.llm.connection import open_connection
from forereview.settings import credentials
from forereview.settings.schema import Settings

SLOW_BACKEND = """\
import time
from keyring.backends.null import Keyring

class SlowKeyring(Keyring):
    def get_password(self, service, username):
        time.sleep(0.3)
        return "stored-dummy"
"""


@pytest.fixture(autouse=True)
def slow_keyring(tmp_path, monkeypatch):
    """Install a keyring backend that responds after `LOOKUP_TIMEOUT`."""
    (tmp_path / "slow_backend.py").write_text(SLOW_BACKEND)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "slow_backend.SlowKeyring")
    monkeypatch.setattr(credentials, "LOOKUP_TIMEOUT", 0.1)
    monkeypatch.delenv("SSH_CONNECTION", raising=False)


@pytest.mark.parametrize(
    ("platform", "has_terminal", "env", "expected_key"),
    [
        ("linux", True, {}, "stored-dummy"),
        ("darwin", False, {}, "stored-dummy"),
        ("linux", False, {}, None),
        ("darwin", False, {"SSH_CONNECTION": "dummy"}, None),
        ("darwin", True, {"CI": "true"}, None),
    ],
)
def test_the_timeout_is_long_only_if_a_user_is_present(
    monkeypatch, platform, has_terminal, env, expected_key
):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(os, "isatty", lambda _: has_terminal)
    monkeypatch.setattr(sys, "platform", platform)
    assert credentials.find_key("anthropic", os.environ).value == expected_key


def test_a_review_in_a_terminal_uses_the_long_timeout(monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda _: True)
    _, key = open_connection(build_model_config(Settings(endpoint="http://127.0.0.1:9"), os.environ), 90)
    assert key.value == "stored-dummy"
