"""API keys: from the keyring, or else from the provider's standard environment variable."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from typing import Literal, NamedTuple

from forereview.core.errors import UserError
from forereview.settings.environment import get_variable, is_ci
from forereview.settings.presets import PRESETS

KEY_VARIABLES = {name: preset.key_variable for name, preset in PRESETS.items() if preset.key_variable}
LOOKUP_TIMEOUT = 3.0
UNLOCK_TIMEOUT = 60.0
_KEYRING_SOURCE = "the keyring"


class ApiKey(NamedTuple):
    value: str | None
    source: str
    """The keyring or the name of a variable, as messages show it."""
    keyring_error: str = ""
    """Why an installed keyring could not be queried."""


class KeyringCall:
    """A keyring operation in a child process. It starts at once, so the caller can work while it runs."""

    def __init__(
        self, action: Literal["get", "set", "delete"], provider: str, environment: Mapping[str, str]
    ) -> None:
        self._process = subprocess.Popen(
            # -P keeps the repository, which is the working directory, off the import path.
            [sys.executable, "-P", "-m", "forereview.settings.keyring_process", action, provider],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in environment.items() if not name.startswith("GIT_")},
        )

    def wait_for_result(self, timeout: float, secret: str = "") -> ApiKey:
        """Return the stored key, waiting up to `timeout` seconds. `secret` is the key that "set" stores."""
        try:
            stdout, _ = self._process.communicate(secret.encode(), timeout)
            response = json.loads(stdout)
        except subprocess.TimeoutExpired:
            return ApiKey(None, _KEYRING_SOURCE, f"the keyring did not answer within {timeout:.0f} s")
        except ValueError:
            response = {"error": "no response"}
        finally:
            self._process.kill()
            self._process.wait()
        return ApiKey(response.get("key"), _KEYRING_SOURCE, _format_keyring_error(response.get("error")))


def _format_keyring_error(error_name: str | None) -> str:
    """Return the message for `error_name`, or "" if there is no error or the machine has no keyring."""
    if not error_name or error_name in ("NoKeyringError", "InitError"):
        return ""
    if error_name == "KeyringLocked":
        return "the keyring is locked"
    return f"the keyring failed ({error_name})"


def get_environment_key(provider: str, environment: Mapping[str, str]) -> str | None:
    return get_variable(KEY_VARIABLES[provider], environment) or None


def get_lookup_timeout(environment: Mapping[str, str]) -> float:
    """Return the seconds to wait for the keyring: long enough to answer its prompt, if a user can."""
    if is_ci(environment):
        return LOOKUP_TIMEOUT
    has_terminal = any(os.isatty(descriptor) for descriptor in (0, 1, 2))
    # The macOS keychain prompts for each new Python executable, also under an editor or a git GUI.
    has_macos_desktop = sys.platform == "darwin" and "SSH_CONNECTION" not in environment
    if has_terminal or has_macos_desktop:
        return UNLOCK_TIMEOUT
    return LOOKUP_TIMEOUT


def choose_key(provider: str, stored_key: ApiKey, environment: Mapping[str, str]) -> ApiKey:
    """Return `stored_key` if the keyring had one, or else the key of `provider` in `environment`."""
    if stored_key.value:
        return stored_key
    value = get_environment_key(provider, environment)
    return ApiKey(value, KEY_VARIABLES[provider], stored_key.keyring_error)


def find_key(provider: str, environment: Mapping[str, str]) -> ApiKey:
    lookup = KeyringCall("get", provider, environment)
    stored_key = lookup.wait_for_result(get_lookup_timeout(environment))
    return choose_key(provider, stored_key, environment)


def store_key(provider: str, secret: str, environment: Mapping[str, str]) -> None:
    """Store `secret` as the key of `provider`. Raise `UserError` if the keyring does not keep it."""
    stored_key = KeyringCall("set", provider, environment).wait_for_result(UNLOCK_TIMEOUT, secret)
    # Some backends silently discard a password, so only reading it back proves that it is stored.
    if stored_key.value != secret:
        reason = stored_key.keyring_error or "this machine has no keyring"
        raise UserError(
            "keyring", f"The key was not stored: {reason}. Set {KEY_VARIABLES[provider]} instead."
        )


def delete_key(provider: str, environment: Mapping[str, str]) -> bool:
    """Delete the key of `provider` from the keyring, and return whether there was one."""
    deleted_key = KeyringCall("delete", provider, environment).wait_for_result(UNLOCK_TIMEOUT)
    if deleted_key.keyring_error:
        raise UserError(
            "keyring", f"The key was not removed: {deleted_key.keyring_error}. Unlock it and try again."
        )
    return bool(deleted_key.value)
