"""The providers by name. Importing an SDK is slow, so each is imported only when a request is certain."""

from collections.abc import Callable

from forereview.core.messages import Provider
from forereview.llm.config import ModelConfig

type ProviderFactory = Callable[[ModelConfig, str], Provider]
"""Takes the configuration and the API key. Raises `ProviderError` for what is missing, and sends nothing."""


def load_provider(name: str) -> ProviderFactory:
    if name == "command":
        from forereview.llm.providers.command import create_command_provider

        return create_command_provider

    if name == "anthropic":
        from forereview.llm.providers.anthropic import create_anthropic_provider

        return create_anthropic_provider

    if name == "bedrock":
        from forereview.llm.providers.bedrock import create_bedrock_provider

        return create_bedrock_provider

    if name == "vertex":
        from forereview.llm.providers.vertex import create_vertex_provider

        return create_vertex_provider

    from forereview.llm.providers.openai import OpenAIProvider

    return OpenAIProvider
