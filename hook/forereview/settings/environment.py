"""The process's start time, and the environment variables that hold keys, tokens and endpoints.

Azure Pipelines passes `$(NAME)` through literally when NAME is undefined. Such a value counts as unset.
"""

import re
import time
from collections.abc import Mapping, MutableMapping

PROCESS_START_TIME = time.time()
"""Approximate: this module is imported with the settings, before any review work."""

_MACRO = re.compile(r"\$\([\w.-]+\)")
_BEDROCK_KEY_VARIABLE = "AWS_BEARER_TOKEN_BEDROCK"
_SERVICE_PREFIXES = (
    *("ANTHROPIC_", "OPENAI_", "AWS_", "GOOGLE_", "GCE_", "CLOUD_ML_", "CLOUDSDK_"),
    *("FOREREVIEW_ENDPOINT", "FOREREVIEW_LIBRARY_DOCS_ENDPOINT"),
)
# Azure Pipelines sets TF_BUILD, but not CI.
_CI_VARIABLES = ("CI", "TF_BUILD", "GITHUB_ACTIONS", "GITLAB_CI")


def is_ci(environment: Mapping[str, str]) -> bool:
    """Return whether `environment` is that of a CI job."""
    return any(environment.get(name, "").strip().lower() not in ("", "0", "false") for name in _CI_VARIABLES)


def get_variable(name: str, environment: Mapping[str, str]) -> str:
    """Return the stripped value of `name` in `environment`, or "" if it is unset or an unexpanded macro."""
    value = environment.get(name, "").strip()
    if _is_unexpanded(value):
        return ""
    return value


def unset_unexpanded_variables(environment: MutableMapping[str, str]) -> None:
    """Remove unexpanded service variables from the process's `environment`, which the SDKs read directly."""
    for name, value in list(environment.items()):
        if name.startswith(_SERVICE_PREFIXES) and _is_unexpanded(value):
            del environment[name]
    # CI leaves a missing secret empty, and the Bedrock client would take that for a key.
    if not environment.get(_BEDROCK_KEY_VARIABLE, "").strip():
        environment.pop(_BEDROCK_KEY_VARIABLE, None)


def _is_unexpanded(value: str) -> bool:
    # A URL such as https://$(HOST)/v1 selects a gateway. The default endpoint must not replace it.
    return "://" not in value and _MACRO.search(value) is not None
