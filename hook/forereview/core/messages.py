"""A request to a model and its reply, independent of the provider."""

from typing import Any, Literal, NamedTuple, Protocol


class ToolDefinition(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of the arguments. Its `target` property is a required string."""
    reads_name: str
    """The tool's name in the JSON `reads` protocol, which passes only `target`."""


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: object
    """Decoded JSON, not validated. None if the model wrote invalid JSON."""


class ToolResult(NamedTuple):
    call_id: str
    text: str
    """Already masked. The client sends it unchanged."""
    is_error: bool = False


class ToolTurn(NamedTuple):
    """A reply that called tools, and the results of those calls."""

    reply_items: tuple[Any, ...]
    results: tuple[ToolResult, ...]
    tokens: TokenCounts


class ModelRequest(NamedTuple):
    system: str
    user: str
    schema: dict[str, Any]
    """The JSON Schema of the final reply."""
    tools: tuple[ToolDefinition, ...] = ()
    history: tuple[ToolTurn, ...] = ()
    """The turns after `user`. Append only: services reject reasoning that follows an edited turn."""
    is_final_turn: bool = False
    """Whether calls are forbidden. `tools` is still sent, because it is part of the history's prefix."""

    @property
    def size(self) -> int:
        """The size in bytes."""
        parts = [self.system, self.user, str(self.schema)]
        for tool in self.tools:
            parts += [tool.name, tool.description, str(tool.parameters)]
        for turn in self.history:
            parts.append(str(turn.reply_items))
            parts += [result.text for result in turn.results]
        return len("".join(parts).encode("utf-8", "replace"))


class ModelSpec(NamedTuple):
    name: str
    effort: str = "default"


class TokenCounts(NamedTuple):
    uncached_input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0

    @property
    def total_input(self) -> int:
        return self.uncached_input + self.cache_write + self.cache_read


RecoveryAction = Literal["retry", "split", "none", "stop"]


class ProviderError(Exception):
    """A request that produced no usable reply.

    `recovery` tells the caller to `retry` the request, `split` it into smaller ones, fail only this request
    (`none`), or `stop` sending requests. `retry_after` is in seconds.
    """

    def __init__(
        self,
        reason: str,
        recovery: RecoveryAction = "none",
        tokens: TokenCounts | None = None,
        retry_after: float = 0.0,
    ) -> None:
        super().__init__(reason)
        self.recovery = recovery
        self.tokens = tokens
        """The tokens that were billed. None if that is unknown."""
        self.retry_after = retry_after


class RateLimitError(ProviderError):
    """HTTP 429 for a limit that resets over time, unlike an exhausted quota."""


class ToolsRejectedError(ProviderError):
    """A request with tools that failed, and may succeed in the JSON `reads` protocol."""


class ModelReply(NamedTuple):
    text: str
    tokens: TokenCounts
    tool_calls: tuple[ToolCall, ...] = ()
    items: tuple[Any, ...] = ()
    """The reply in the provider's wire format, with its reasoning. The next request replays it verbatim."""
    is_draft: bool = False
    """Whether `text` violates the schema, which was not enforced so that the model could call tools."""


class Provider(Protocol):
    def send(self, request: ModelRequest, model: ModelSpec, max_tokens: int, timeout: float) -> ModelReply:
        """Send `request` once, with no retry. Raise `ProviderError` unless the reply is complete."""
