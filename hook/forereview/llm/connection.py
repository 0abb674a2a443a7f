"""Finding the API key, and creating the provider."""

from typing import NamedTuple

from forereview.core.messages import Provider, ProviderError
from forereview.llm.config import ModelConfig
from forereview.llm.providers.registry import load_provider
from forereview.settings.credentials import (
    ApiKey,
    KeyringCall,
    choose_key,
    get_environment_key,
    get_lookup_timeout,
)
from forereview.settings.presets import PRESETS


class Connection(NamedTuple):
    provider: Provider
    key: ApiKey


def open_connection(config: ModelConfig, timeout: float) -> Connection:
    """Create the provider without sending to a model. The keyring may take half of `timeout`."""
    if not config.model:
        raise ProviderError(
            f"there is no default model for {config.provider}: set `model` to one that your server has",
            "stop",
        )
    key = _find_key(config, timeout / 2)
    create_provider = load_provider(config.provider)
    return Connection(create_provider(config, key.value or ""), key)


def _find_key(config: ModelConfig, timeout: float) -> ApiKey:
    provider = config.provider
    preset = PRESETS[provider]
    if not preset.key_variable:
        return ApiKey(None, "")
    keyring_call = KeyringCall("get", provider, config.environment)
    if get_environment_key(provider, config.environment) or not preset.needs_key:
        # A request is certain, so the SDK can load while the keyring answers.
        load_provider(provider)
    stored_key = keyring_call.wait_for_result(min(get_lookup_timeout(config.environment), timeout))
    key = choose_key(provider, stored_key, config.environment)
    if not key.value and preset.needs_key:
        reason = "there is no API key: run `forereview auth login`"
        if key.keyring_error:
            reason = f"{key.keyring_error}: unlock it"
        raise ProviderError(f"{reason}, set {key.source}, or pass --offline", "stop")
    if key.value and not (key.value.isascii() and key.value.isprintable()):
        raise ProviderError(f"the key in {key.source} is not printable ASCII: copy it again", "stop")
    return key
