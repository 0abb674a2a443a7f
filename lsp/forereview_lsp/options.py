"""The options that the client may set. None of them affects where code is sent."""

from typing import Any, NamedTuple

_FIELDS_BY_CLIENT_NAME = {
    "reviewOnSave": "review_on_save",
    "askReason": "ask_reason",
    "quietSeconds": "save_debounce_seconds",
    "debounceSeconds": "change_debounce_seconds",
}


class ClientOptions(NamedTuple):
    review_on_save: bool = True
    ask_reason: bool = False
    save_debounce_seconds: float = 1.5
    change_debounce_seconds: float = 0.15

    def apply_settings(self, settings: object) -> ClientOptions:
        """Return these options overridden by `settings`, then by its `forereview` section.

        Unknown names, and values that are neither booleans nor numbers, are ignored.
        """
        if not isinstance(settings, dict):
            return self
        overrides: dict[str, Any] = {}
        for client_name, field in _FIELDS_BY_CLIENT_NAME.items():
            value = settings.get(client_name)
            if isinstance(value, bool | int | float):
                overrides[field] = value
        return self._replace(**overrides).apply_settings(settings.get("forereview"))
