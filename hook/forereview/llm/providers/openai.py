"""The OpenAI SDK's client: OpenAI itself, Gemini, and local servers."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import openai

from forereview.core.messages import (
    ModelReply,
    ModelRequest,
    ModelSpec,
    ProviderError,
    TokenCounts,
    ToolsRejectedError,
)
from forereview.llm.config import ModelConfig
from forereview.llm.providers import errors, ollama, openai_chat, openai_responses
from forereview.llm.providers.http_client import create_http_client
from forereview.settings.presets import PRESETS

_STORE_PARAMETER = re.compile(rb"\bstore\b")
_UNKNOWN_ROUTE_STATUSES = (404, 405, 501)


class OpenAIProvider:
    def __init__(self, config: ModelConfig, key: str) -> None:
        self._provider = config.provider
        self._client = _create_client(config, key)
        self._host = self._client.base_url.netloc.decode()
        # Without `store=False`, the OpenAI project's logging setting decides whether the code is retained.
        self._should_disable_storage = config.provider == "openai"

    def send(self, request: ModelRequest, model: ModelSpec, max_tokens: int, timeout: float) -> ModelReply:
        try:
            # OpenAI's reasoning models call tools only in the Responses API.
            if request.tools and self._provider == "openai":
                return self._create_response(request, model, max_tokens, timeout)
            return self._create_completion(request, model, max_tokens, timeout)
        except openai.APIStatusError as error:
            response = error.response
            raise errors.build_request_error(
                request, error.status_code, response.headers, response.content
            ) from None
        except openai.APITimeoutError:
            raise errors.build_timeout_error() from None
        except openai.APIConnectionError as error:
            raise errors.build_connection_error(self._host, error) from None

    def _create_response(
        self, request: ModelRequest, model: ModelSpec, max_tokens: int, timeout: float
    ) -> ModelReply:
        parameters = openai_responses.build_parameters(request, model, max_tokens)
        try:
            body = self._client.responses.with_raw_response.create(**parameters, timeout=timeout).content
        except openai.APIStatusError as error:
            if error.status_code in _UNKNOWN_ROUTE_STATUSES:
                raise ToolsRejectedError("the service has no Responses API", "none", TokenCounts()) from None
            raise
        return openai_responses.parse_reply(body, request, model)

    def _create_completion(
        self, request: ModelRequest, model: ModelSpec, max_tokens: int, timeout: float
    ) -> ModelReply:
        parameters = openai_chat.build_parameters(request, model, max_tokens, self._provider)
        if self._should_disable_storage:
            parameters["store"] = False
        try:
            body = self._client.chat.completions.with_raw_response.create(
                **parameters, timeout=timeout
            ).content
        except openai.APIStatusError as error:
            is_invalid_request = error.status_code in (400, 422)
            if (
                "store" in parameters
                and is_invalid_request
                and _STORE_PARAMETER.search(error.response.content)
            ):
                self._should_disable_storage = False
                message = "the service does not accept the `store` parameter"
                raise ProviderError(message, "retry", TokenCounts()) from None
            raise
        return openai_chat.parse_reply(
            body, request, model, partial(ollama.fetch_context_length, self._client)
        )


def _create_client(config: ModelConfig, key: str) -> openai.OpenAI:
    preset = PRESETS[config.provider]
    url = urlsplit(config.endpoint or preset.endpoint)
    # Given no key, the SDK would send OPENAI_API_KEY to this server.
    key = key or "none"
    headers = None
    if config.provider != "openai":
        headers = _build_third_party_headers(key, config.environment)
    return openai.OpenAI(
        api_key=key,
        base_url=url._replace(path=url.path or preset.api_path).geturl(),
        max_retries=0,
        default_headers=headers,
        http_client=create_http_client(openai.DefaultHttpxClient, url.geturl()),
    )


def _build_third_party_headers(key: str, environment: Mapping[str, str]) -> dict[str, Any]:
    """Return headers that cancel those which the SDK adds from its variables. They are for OpenAI alone."""
    headers: dict[str, Any] = {"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()}
    for line in environment.get("OPENAI_CUSTOM_HEADERS", "").split("\n"):
        name = line.partition(":")[0].strip()
        if name and name.lower() != "authorization":
            headers[name] = openai.Omit()
    headers["Authorization"] = f"Bearer {key}"
    return headers
