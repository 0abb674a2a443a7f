"""Noticing that a server cut the prompt to fit its context, and answered as if it had read it all.

The only trace is the count of prompt tokens, which then sits at the context's size or at half of it. A low
count alone proves nothing: gateways report none, or leave out what they had cached.
"""

import re

from forereview.core.messages import (
    ModelRequest,
    ModelSpec,
    ProviderError,
    TokenCounts,
    ToolsRejectedError,
    ToolTurn,
)
from forereview.llm.pricing import get_list_price

MIN_CONTEXT_LENGTH = 1024
MIN_CHARACTERS_PER_TOKEN = 2
TOKEN_TOLERANCE = 8
"""Servers keep a few tokens of the prompt's start, or leave a few for the reply."""
_FULL_CONTEXTS = {2**power + offset for power in range(10, 19) for offset in range(-1, 4)}


def require_untruncated_prompt(
    request: ModelRequest, model: ModelSpec, tokens: TokenCounts, context_length: int | None = None
) -> None:
    """Raise `ProviderError` if the prompt was truncated. `context_length` is in tokens, if known."""
    prompt_tokens = tokens.total_input
    if request.history and _may_have_dropped_messages(
        request.history[-1], model, prompt_tokens, context_length
    ):
        # The `reads` protocol sends one message, whose truncation the checks below do detect.
        raise ToolsRejectedError("the model's server may have dropped earlier messages", "none", tokens)
    if context_length is None:
        is_truncated = _matches_common_context_length(request, model, prompt_tokens)
    else:
        # A context that fills up during generation is shifted, which also discards part of the prompt.
        is_full = prompt_tokens + tokens.output >= context_length
        is_halved = -1 <= prompt_tokens - context_length // 2 <= 3
        is_truncated = is_full or is_halved
    if is_truncated:
        raise ProviderError(
            f"the model's server cut the prompt to {context_length or prompt_tokens:,} tokens or fewer: give "
            "the model a longer context (for Ollama, set OLLAMA_CONTEXT_LENGTH=32768)",
            "split",
            tokens,
        )


def _may_have_dropped_messages(
    last_turn: ToolTurn, model: ModelSpec, prompt_tokens: int, context_length: int | None
) -> bool:
    """Ollama fits a conversation into its context by dropping the oldest message, which holds the change."""
    result_text = " ".join(result.text for result in last_turn.results)
    previous_tokens = last_turn.tokens.total_input
    max_tokens = previous_tokens + last_turn.tokens.output + len(result_text) // MIN_CHARACTERS_PER_TOKEN
    if context_length and max_tokens >= context_length:
        return True
    if not previous_tokens or get_list_price(model.name):
        return False
    return prompt_tokens < previous_tokens + _estimate_min_tokens(result_text)


def _matches_common_context_length(request: ModelRequest, model: ModelSpec, prompt_tokens: int) -> bool:
    if prompt_tokens < MIN_CONTEXT_LENGTH - TOKEN_TOLERANCE:
        return False
    is_round = any((prompt_tokens + TOKEN_TOLERANCE) % step <= 2 * TOKEN_TOLERANCE for step in (512, 500))
    if is_round and prompt_tokens < _estimate_min_tokens(f"{request.system} {request.user}"):
        return True
    # A slight cut leaves a plausible count. The hosted models that we list refuse a prompt that is too long,
    # so for them a context's exact size is chance. For others, a rare needless gap beats a false pass.
    is_full = prompt_tokens in _FULL_CONTEXTS and not get_list_price(model.name)
    return is_full and prompt_tokens < request.size // 2


def _estimate_min_tokens(text: str) -> int:
    """Tokenisers spend a token or more on a word. Bytes are no guide: a long run of spaces is one token."""
    return len(re.findall(r"\w+", text)) * 2 // 3
