"""Isolation of the tests from the user's settings, keys and caches, and checks for external programs."""

import os
import shutil

import pytest

IN_CI = bool(os.environ.get("CI"))
_REMOVED_PREFIXES = (
    *("GIT_", "FOREREVIEW_", "PRE_COMMIT", "PREK_", "XDG_", "DBUS_"),
    # Model providers and documentation services
    *("ANTHROPIC_", "OPENAI_", "OLLAMA_", "LM_API_", "LLAMA_", "CONTEXT7_"),
    *("AWS_", "BOTO_", "GOOGLE_", "GEMINI_", "GCLOUD_", "GCE_", "CLOUDSDK_", "CLOUD_ML_"),
    # CI services
    *("GITHUB_", "GH_", "GITLAB_", "CI_", "GITEA_", "FORGEJO_", "BITBUCKET_"),
    *("TF_BUILD", "SYSTEM_", "BUILD_"),
)
NO_KEYRING_BACKEND = "keyring.backends.fail.Keyring"
CLOSED_ADDRESS = "127.0.0.1:9"
_ENDPOINT_VARIABLES = (
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_BEDROCK_BASE_URL",
    "ANTHROPIC_VERTEX_BASE_URL",
    "OPENAI_BASE_URL",
    "GOOGLE_GEMINI_BASE_URL",
    "OLLAMA_HOST",
    "FOREREVIEW_LIBRARY_DOCS_ENDPOINT",
    "AWS_ENDPOINT_URL",
    "AWS_EC2_METADATA_SERVICE_ENDPOINT",
)


def build_isolated_environment(home):
    """Return the variables to set for the home directory `home`. A value of None means unset."""
    removed_names = [name for name in os.environ if name.startswith(_REMOVED_PREFIXES)]
    return {
        **dict.fromkeys([*removed_names, "CI", "NO_COLOR", "FORCE_COLOR", "PYTHONDONTWRITEBYTECODE"]),
        **dict.fromkeys(("HOME", "USERPROFILE"), str(home)),
        **dict.fromkeys(("WIN_PD_OVERRIDE_LOCAL_APPDATA", "WIN_PD_OVERRIDE_APPDATA"), str(home / "AppData")),
        **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "Tester"),
        **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "tester@example.com"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "FOREREVIEW_CACHE_DIR": str(home / "cache"),
        "PYTHON_KEYRING_BACKEND": NO_KEYRING_BACKEND,
        # Nothing listens here, so a test that forgets the model still cannot reach a hosted one.
        **dict.fromkeys(_ENDPOINT_VARIABLES, f"http://{CLOSED_ADDRESS}"),
        **dict.fromkeys(("GCE_METADATA_IP", "GCE_METADATA_ROOT"), CLOSED_ADDRESS),
        "CLOUDSDK_CONFIG": str(home / "gcloud"),
        "BOTO_CONFIG": str(home / "boto"),
        "NO_PROXY": "127.0.0.1",
    }


def skip_or_fail_in_ci(reason):
    """Skip the test for a missing prerequisite. CI installs them all, so there the test fails."""
    if IN_CI:
        pytest.fail(reason)
    pytest.skip(reason)


def require_programs(*programs):
    for program in programs:
        if not shutil.which(program):
            skip_or_fail_in_ci(f"{program} is not installed")
