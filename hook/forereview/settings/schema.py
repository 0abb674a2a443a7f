"""The settings, their defaults, and the parser of each."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from forereview.core.errors import format_suggestion
from forereview.core.finding import SEVERITIES
from forereview.settings import parsers
from forereview.settings.presets import PRESETS

EntryPoint = Literal["hook", "ci", "editor"]
"""What started the review. "hook" also covers a command or an API call outside CI."""

_REVIEWER_KEYS = ("include", "exclude", "criteria", "model", "effort", "fail-on")


class ReviewerSettings(NamedTuple):
    """A `[reviewers.NAME]` table. An empty field falls back to the general setting."""

    name: str
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    criteria: str = ""
    model: str = ""
    effort: str = ""
    fail_on: str = ""


class Settings(NamedTuple):
    """The effective settings of one run. A setting `a-b` is the field `a_b`."""

    fail_on: str = "high"
    score_above: float = 10.0
    on_incomplete: str = "warn"
    offline: bool = False
    only: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    rules: tuple[tuple[str, str], ...] = ()
    allowed_licences: tuple[str, ...] = ()
    provider: str = "anthropic"
    endpoint: str = ""
    command: tuple[str, ...] = ()
    prices: tuple[tuple[str, float, float], ...] = ()
    model: str = PRESETS["anthropic"].model
    effort: str = "default"
    min_confidence: float = 0.4
    block_confidence: float = 0.5
    verify: str = "default"
    verify_below: float = 0.7
    verifier_model: str = ""
    fallback_model: str = ""
    depth: str = "fast"
    reviewers: tuple[ReviewerSettings, ...] = ()
    guidance: tuple[str, ...] = ()
    criteria: str = ""
    criteria_file: str = ""
    library_docs: bool = False
    library_docs_endpoint: str = "https://context7.com/api"
    max_advisory: int = 5
    summary: str = "edit"
    inline: bool = True
    quiet_when_clean: bool = False
    approve: bool = False
    skip: tuple[str, ...] = ()
    skip_if_key_missing: bool = False
    speakers: tuple[str, ...] = ()
    ledger: bool = True
    message_prefix: str = ""
    concurrency: int = 5
    deadline: float = 90.0
    max_cost: float = 1.0
    max_cost_per_day: float = 10.0
    max_editor_cost_per_day: float = 3.0

    # Set by the caller, never by a file.
    entry_point: EntryPoint = "hook"
    use_cache: bool = True
    user_include: tuple[str, ...] = ()
    user_exclude: tuple[str, ...] = ()

    def get_model_identity(self) -> tuple[str, ...]:
        """Return the values that determine which model responds, for use in cache keys."""
        return self.provider, self.endpoint, self.model, self.effort, *self.command

    def get_outcome_identity(self) -> Settings:
        """Return a copy for use in cache keys, with each field reset that cannot affect a complete review."""
        return self._replace(
            on_incomplete="",
            concurrency=0,
            deadline=0,
            max_cost=0,
            max_cost_per_day=0,
            max_editor_cost_per_day=0,
            entry_point="hook",
            use_cache=True,
        )


def _parse_reviewers(value: object) -> tuple[ReviewerSettings, ...]:
    if not isinstance(value, dict) or not all(isinstance(table, dict) for table in value.values()):
        raise ValueError("must contain a table for each reviewer, such as [reviewers.security].")
    return tuple(_parse_reviewer(name, table) for name, table in value.items())


def _parse_reviewer(name: str, table: dict[str, object]) -> ReviewerSettings:
    fields = {}
    for raw_key, value in table.items():
        key = raw_key.lower().replace("_", "-")
        try:
            if key not in _REVIEWER_KEYS:
                raise ValueError(f"is not a reviewer's setting. {format_suggestion(key, _REVIEWER_KEYS)}")
            fields[key.replace("-", "_")] = SETTING_PARSERS[key](value)
        except ValueError as error:
            raise ValueError(f"has `{name}.{raw_key}`, which {error}") from None
    return ReviewerSettings(name.lower(), **fields)


SETTING_PARSERS: dict[str, Callable[[object], Any]] = {
    "fail-on": parsers.build_choice_parser(*SEVERITIES, "never"),
    "on-incomplete": parsers.build_choice_parser("warn", "fail"),
    "offline": parsers.parse_boolean,
    "only": parsers.parse_lowercase_list,
    "include": parsers.parse_string_list,
    "exclude": parsers.parse_string_list,
    "rules": parsers.parse_rule_severities,
    "allowed-licences": parsers.parse_string_list,
    "provider": parsers.build_choice_parser(*PRESETS),
    "endpoint": parsers.parse_url,
    "command": parsers.parse_command,
    "prices": parsers.parse_prices,
    "model": parsers.parse_model_name,
    "effort": parsers.build_choice_parser("default", "low", "medium", "high", "xhigh", "max"),
    "min-confidence": parsers.build_number_parser(0, 1),
    "block-confidence": parsers.build_number_parser(0, 1),
    "verify": parsers.parse_verify_mode,
    "verify-below": parsers.build_number_parser(0, 1),
    "verifier-model": parsers.parse_model_name,
    "fallback-model": parsers.parse_model_name,
    "depth": parsers.build_choice_parser("fast", "deep"),
    "reviewers": _parse_reviewers,
    "guidance": parsers.parse_string_list,
    "criteria": parsers.parse_text,
    "criteria-file": parsers.parse_text,
    "library-docs": parsers.parse_boolean,
    "library-docs-endpoint": parsers.parse_url,
    "max-advisory": parsers.build_number_parser(0, 100_000, int),
    "summary": parsers.build_choice_parser("edit", "append"),
    "inline": parsers.parse_boolean,
    "quiet-when-clean": parsers.parse_boolean,
    "approve": parsers.parse_boolean,
    "skip": parsers.parse_skip_conditions,
    "skip-if-key-missing": parsers.parse_boolean,
    "speakers": parsers.parse_string_list,
    "score-above": parsers.build_number_parser(0, 10),
    "ledger": parsers.parse_boolean,
    "message-prefix": parsers.parse_single_line,
    "concurrency": parsers.build_number_parser(1, 32, int),
    "deadline": parsers.build_number_parser(0.1, 86400),
    "max-cost": parsers.build_number_parser(0, 100_000),
    "max-cost-per-day": parsers.build_number_parser(0, 100_000),
    "max-editor-cost-per-day": parsers.build_number_parser(0, 100_000),
}

USER_ONLY_SETTINGS = (
    "provider",
    "endpoint",
    "command",
    "prices",
    "ledger",
    "library-docs",
    "library-docs-endpoint",
)
"""These choose where code and keys go, or what counts against the caps, so no repository may set them."""
SPENDING_CAP_FIELDS = ("max_cost", "max_cost_per_day", "max_editor_cost_per_day")
