"""Each provider's default model and endpoint, and its environment variables."""

from typing import NamedTuple


class ProviderPreset(NamedTuple):
    model: str = ""
    """Empty for a local server, which serves whichever model the user loaded."""
    endpoint: str = ""
    endpoint_variable: str = ""
    api_path: str = ""
    """The path that is appended to an endpoint URL that has none."""
    key_variable: str = ""
    needs_key: bool = False
    is_free: bool = False
    is_local: bool = False
    """Whether it serves open models, which are weaker and have a shorter context."""


PRESETS = {
    "anthropic": ProviderPreset(
        model="claude-sonnet-5-6",
        endpoint="https://api.anthropic.com",
        endpoint_variable="ANTHROPIC_BASE_URL",
        key_variable="ANTHROPIC_API_KEY",
        needs_key=True,
    ),
    "bedrock": ProviderPreset(
        model="global.anthropic.claude-sonnet-5-6",
        endpoint_variable="ANTHROPIC_BEDROCK_BASE_URL",
        key_variable="AWS_BEARER_TOKEN_BEDROCK",
    ),
    "vertex": ProviderPreset(
        model="claude-sonnet-5-6",
        endpoint_variable="ANTHROPIC_VERTEX_BASE_URL",
        key_variable="CLOUDSDK_AUTH_ACCESS_TOKEN",
    ),
    "openai": ProviderPreset(
        model="gpt-6.2-sol",
        endpoint="https://api.openai.com",
        endpoint_variable="OPENAI_BASE_URL",
        api_path="/v1",
        key_variable="OPENAI_API_KEY",
        needs_key=True,
    ),
    "gemini": ProviderPreset(
        model="gemini-3.8-flash",
        endpoint="https://generativelanguage.googleapis.com",
        endpoint_variable="GOOGLE_GEMINI_BASE_URL",
        api_path="/v1beta/openai",
        key_variable="GEMINI_API_KEY",
        needs_key=True,
    ),
    "ollama": ProviderPreset(
        endpoint="http://127.0.0.1:11434",
        endpoint_variable="OLLAMA_HOST",
        api_path="/v1",
        key_variable="OLLAMA_API_KEY",
        is_free=True,
        is_local=True,
    ),
    "lmstudio": ProviderPreset(
        endpoint="http://127.0.0.1:1234",
        api_path="/v1",
        key_variable="LM_API_TOKEN",
        is_free=True,
        is_local=True,
    ),
    "llamacpp": ProviderPreset(
        endpoint="http://127.0.0.1:8080",
        api_path="/v1",
        key_variable="LLAMA_API_KEY",
        is_free=True,
        is_local=True,
    ),
    "command": ProviderPreset(model="default", is_free=True),
}
