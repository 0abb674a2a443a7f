"""Merge the layers of settings. In order of precedence: options, environment, project, user, defaults."""

from collections.abc import Callable, Mapping
from pathlib import Path

import platformdirs

from forereview.core.errors import UserError
from forereview.settings import layers, parsers
from forereview.settings.environment import get_variable
from forereview.settings.layers import SettingsLayer
from forereview.settings.presets import PRESETS
from forereview.settings.schema import SPENDING_CAP_FIELDS, EntryPoint, Settings

PROJECT_CONFIG_PATH = ".forereview/config.toml"
_PROVIDER_SPECIFIC_FIELDS = ("endpoint", "model", "verifier_model", "fallback_model")


def get_user_config_path() -> Path:
    return platformdirs.user_config_path("forereview", False) / "config.toml"


def load_settings(
    read_project_file: Callable[[str], bytes | None],
    options: Mapping[str, object],
    entry_point: EntryPoint,
    is_full_file: bool,
    environment: Mapping[str, str],
) -> Settings:
    """Return the settings for one run. Raise `UserError` if a layer is invalid.

    `read_project_file` returns the content of a path in the repository, or None if there is no such file.
    `entry_point` and `is_full_file` select the defaults.
    """
    user_layer = _read_user_layer()
    overrides = layers.parse_environment(environment) | layers.parse_options(options)
    user_provider: str = user_layer.get("provider", Settings().provider)
    provider: str = overrides.get("provider", user_provider)
    if provider != user_provider:
        # Otherwise the key of `provider` would be sent to the endpoint of `user_provider`.
        for field in _PROVIDER_SPECIFIC_FIELDS:
            user_layer.pop(field, None)

    defaults = _get_defaults(entry_point, is_full_file)._replace(model=PRESETS[provider].model)
    user_settings = defaults._replace(**user_layer)
    # The user's globs move to separate fields, where the project's globs cannot override them.
    user_settings = user_settings._replace(
        include=(), exclude=(), user_include=user_settings.include, user_exclude=user_settings.exclude
    )
    project_layer = _restrict_project_layer(_read_project_layer(read_project_file), user_settings)
    endpoint_layer = _read_endpoint_variable(provider, environment)
    return user_settings._replace(**(project_layer | endpoint_layer | overrides))


def _get_defaults(entry_point: EntryPoint, is_full_file: bool) -> Settings:
    if entry_point == "ci":
        return Settings(entry_point=entry_point, on_incomplete="fail", max_cost=5.0, deadline=900.0)
    if is_full_file:
        return Settings(entry_point=entry_point, deadline=900.0)
    return Settings(entry_point=entry_point)


def _read_user_layer() -> SettingsLayer:
    path = get_user_config_path()
    try:
        return layers.parse_config_file(str(path), path.read_bytes(), is_trusted=True)
    except FileNotFoundError, NotADirectoryError:
        return {}
    except OSError as error:
        raise UserError("settings", f"{path} cannot be read: {error.strerror}. Fix or remove it.") from None


def _read_project_layer(read_project_file: Callable[[str], bytes | None]) -> SettingsLayer:
    pyproject_layer = layers.parse_pyproject(read_project_file("pyproject.toml"))
    config_data = read_project_file(PROJECT_CONFIG_PATH)
    return pyproject_layer | layers.parse_config_file(PROJECT_CONFIG_PATH, config_data, is_trusted=False)


def _restrict_project_layer(project_layer: SettingsLayer, user_settings: Settings) -> SettingsLayer:
    """Return `project_layer`, limited so that it cannot send or spend more than `user_settings` allow."""
    restricted_layer = dict(project_layer)
    for field in SPENDING_CAP_FIELDS:
        if field in restricted_layer:
            restricted_layer[field] = min(restricted_layer[field], getattr(user_settings, field))
    if user_settings.offline:
        restricted_layer.pop("offline", None)
    return restricted_layer


def _read_endpoint_variable(provider: str, environment: Mapping[str, str]) -> SettingsLayer:
    """Return a layer with the endpoint from the standard variable of `provider`, such as OPENAI_BASE_URL."""
    variable = PRESETS[provider].endpoint_variable
    url = get_variable(variable, environment)
    if not url:
        return {}
    if provider == "ollama":
        url = parsers.normalize_ollama_host(url)
    try:
        return {"endpoint": parsers.parse_url(url)}
    except ValueError as error:
        raise UserError("settings", f"{variable} {error}") from None
