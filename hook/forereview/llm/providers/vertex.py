"""Claude on Google's Vertex AI, with an access token or Application Default Credentials."""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from anthropic import AnthropicVertex

from forereview.core.messages import ProviderError
from forereview.llm.config import ModelConfig
from forereview.llm.providers.anthropic import AnthropicProvider, build_client_options
from forereview.settings.environment import get_variable
from forereview.settings.presets import PRESETS

_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_SIGN_IN_HINT = "run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS"


def create_vertex_provider(config: ModelConfig, key: str) -> AnthropicProvider:
    environment = config.environment
    region = get_variable("CLOUD_ML_REGION", environment)
    if not region:
        raise ProviderError("there is no Vertex region: set CLOUD_ML_REGION, for example to `global`", "stop")
    token = key
    default_project = None
    if not token:
        token, default_project = _load_default_credentials(environment)
    project = (
        get_variable("ANTHROPIC_VERTEX_PROJECT_ID", environment)
        or get_variable("GOOGLE_CLOUD_PROJECT", environment)
        or default_project
    )
    if not project:
        raise ProviderError("there is no Google Cloud project: set ANTHROPIC_VERTEX_PROJECT_ID", "stop")
    options = build_client_options(config.endpoint)
    return AnthropicProvider(
        AnthropicVertex(region=region, project_id=project, access_token=token, **options)
    )


def _load_default_credentials(environment: Mapping[str, str]) -> tuple[str, str | None]:
    """Return an access token and its project."""
    try:
        auth = import_module("google.auth")
        transport = import_module("google.auth.transport.requests")
    except ImportError:
        raise ProviderError(
            "Google credentials need a library: install `anthropic[vertex]` beside forereview, "
            f"or set {PRESETS['vertex'].key_variable}",
            "stop",
        ) from None
    # With none of these, the library would probe for a metadata server, which stalls a commit.
    is_configured = environment.get("GOOGLE_APPLICATION_CREDENTIALS") or environment.get("GCE_METADATA_HOST")
    default_file = _get_gcloud_directory(environment) / "application_default_credentials.json"
    if not (is_configured or os.path.isfile(default_file)):
        raise ProviderError(f"there are no Google credentials: {_SIGN_IN_HINT}", "stop")
    try:
        credentials, project = auth.default(scopes=[_SCOPE])
        credentials.refresh(transport.Request())
    except Exception as error:  # noqa: BLE001 - each kind of credentials raises its own error types
        message = f"the Google credentials did not work ({type(error).__name__}): {_SIGN_IN_HINT}"
        raise ProviderError(message, "stop") from None
    return credentials.token, project


def _get_gcloud_directory(environment: Mapping[str, str]) -> Path:
    if "CLOUDSDK_CONFIG" in environment:
        return Path(environment["CLOUDSDK_CONFIG"])
    if os.name == "nt":
        return Path(environment.get("APPDATA", ""), "gcloud")
    return Path(os.path.expanduser("~/.config"), "gcloud")
