"""The checks of `forereview doctor`, apart from those of the hooks. Nothing is sent to a model.

Each function returns a description of a working part, or raises `UserError` with the problem and its fix.
"""

from collections.abc import Mapping
from contextlib import closing
from urllib.parse import urlsplit

from forereview.core.errors import UserError
from forereview.core.messages import ProviderError
from forereview.core.scope import Scope
from forereview.core.text import format_count
from forereview.engine.checks import select_rules
from forereview.engine.request import prepare_request
from forereview.git.repository import Repository
from forereview.git.snapshots import create_index_snapshot
from forereview.llm.config import ModelConfig, build_model_config
from forereview.llm.connection import open_connection
from forereview.llm.pricing import get_price
from forereview.settings.credentials import ApiKey
from forereview.settings.globs import build_path_filter
from forereview.settings.loader import get_user_config_path
from forereview.settings.presets import PRESETS
from forereview.settings.schema import Settings
from forereview.state.state_file import read_state
from forereview_cache.store import open_result_cache


def check_settings(repository: Repository, environment: Mapping[str, str]) -> str:
    settings = _load_settings(repository, environment)
    # These two raise `UserError` for an invalid glob or an unknown rule.
    build_path_filter(settings)
    select_rules(settings, create_index_snapshot(repository.git, repository.head_tree, {}))
    severity: str = settings.fail_on
    if severity == "never":
        severity = "no"
    return f"{severity} findings block; user settings are read from {get_user_config_path()}"


def check_model(repository: Repository, environment: Mapping[str, str], is_hook_offline: bool) -> str:
    try:
        settings = _load_settings(repository, environment)
    except UserError:
        return "not checked until the settings can be read"
    if settings.offline or is_hook_offline:
        return "none: offline"
    model_config = build_model_config(settings, environment)
    try:
        key = open_connection(model_config, settings.deadline).key
    except ProviderError as error:
        message = str(error)
        raise UserError("doctor", f"{message[0].upper()}{message[1:]}.") from None
    return _describe_model(settings, model_config, key)


def check_state_file(repository: Repository) -> str:
    return f"{format_count(len(read_state(repository).records), 'record')} in force"


def check_cache() -> str:
    with closing(open_result_cache()) as store:
        if store.error_message:
            raise UserError(
                "doctor", f"{store.directory}: {store.error_message}. Repair it, or set FOREREVIEW_CACHE_DIR."
            )
        return str(store.directory.parent)


def _load_settings(repository: Repository, environment: Mapping[str, str]) -> Settings:
    return prepare_request(repository, Scope(), {}, "hook", environment).settings


def _describe_model(settings: Settings, model_config: ModelConfig, key: ApiKey) -> str:
    if settings.provider == "command":
        return f"{settings.model}, through the program {settings.command[0]}"
    description = settings.model
    if not get_price(model_config, settings.model):
        description += " (its price is unknown, so it is capped in tokens: add it to `prices`)"
    endpoint = settings.endpoint or PRESETS[settings.provider].endpoint
    description += f" at {urlsplit(endpoint).hostname or settings.provider}"
    if key.value:
        description += f", with the key in {key.source}"
    return description
