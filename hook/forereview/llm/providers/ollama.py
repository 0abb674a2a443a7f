"""Ollama's report of the context length that a loaded model runs with."""

import json

import openai

from forereview.llm.providers.errors import MALFORMED_BODY_ERRORS

FINGERPRINT = "fp_ollama"
"""The `system_fingerprint` of every chat completion from Ollama."""
TIMEOUT_SECONDS = 2.0


def fetch_context_length(client: openai.OpenAI, model_name: str) -> int | None:
    """Return the context length of `model_name` in tokens, or None if the server does not report it."""
    url = str(client.base_url.join("../api/ps"))
    names = (model_name.lower(), f"{model_name.lower()}:latest")
    try:
        body = client.get(url, cast_to=bytes, options={"timeout": TIMEOUT_SECONDS})
        for loaded_model in json.loads(body)["models"]:
            if loaded_model["name"].lower() in names:
                return int(loaded_model["context_length"]) or None
    except (openai.APIError, *MALFORMED_BODY_ERRORS):
        return None
    return None
