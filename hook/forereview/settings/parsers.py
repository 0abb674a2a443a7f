"""Parsers for the value of one setting.

Each raises `ValueError` with a message that follows the setting's name, as in "`fail-on` cannot be ...".
"""

import os
import re
from collections.abc import Callable
from typing import TypeGuard

from forereview.core.errors import format_suggestion
from forereview.core.finding import SEVERITIES

_URL = r"(?i)https?://([^\s/@\[\]]*@)?([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?([/?]\S*)?"
# A project may set the model, which goes into URLs and the user's command: it must not be a path or option.
_MODEL_NAME = r"(?!.*\.\.)\w[\w.:/@+\[\]-]*"
_OLLAMA_PORT = 11434


def build_choice_parser(*choices: str) -> Callable[[object], str]:
    """Return a parser that accepts one of `choices`, in any letter case."""

    def parse_choice(value: object) -> str:
        choice = str(value).strip().lower()
        if choice not in choices:
            raise ValueError(f"cannot be `{value}`. {format_suggestion(choice, choices)}")
        return choice

    return parse_choice


def build_number_parser(
    minimum: float, maximum: float, number_type: type[float] = float
) -> Callable[[object], float]:
    """Return a parser that accepts a `number_type` from `minimum` to `maximum`, inclusive."""
    description = "number"
    if number_type is int:
        description = "whole number"
    hint = f"Use a {description} from {minimum:g} to {maximum:g}."

    def parse_number(value: object) -> float:
        try:
            number = number_type(str(value))
        except ValueError:
            number = None
        if number is None or not minimum <= number <= maximum:
            raise ValueError(f"cannot be `{value}`. {hint}")
        return number

    return parse_number


def parse_boolean(value: object) -> bool:
    text = str(value).strip().lower()
    if text in ("true", "yes", "on", "1"):
        return True
    if text in ("false", "no", "off", "0"):
        return False
    raise ValueError(f"cannot be `{value}`. Use true or false.")


def parse_verify_mode(value: object) -> str:
    """Return "all", "blocking", "off", or "default" for true, which leaves the choice to the provider."""
    text = str(value).strip().lower()
    if text in ("all", "blocking"):
        return text
    try:
        return "default" if parse_boolean(text) else "off"
    except ValueError:
        raise ValueError(f'cannot be `{value}`. Use true, false, "blocking" or "all".') from None


def parse_model_name(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(_MODEL_NAME, value.strip()):
        raise ValueError(f"cannot be `{value}`. Use a name in quotes, with no spaces or special characters.")
    return value.strip()


def parse_text(value: object) -> str:
    """Parse a string, or a list of lines."""
    if isinstance(value, str):
        return value.strip()
    if not _is_string_list(value):
        raise ValueError("must be a string, or a list of strings.")
    return "\n".join(value).strip()


def parse_single_line(value: object) -> str:
    return " ".join(parse_text(value).split())


def parse_string_list(value: object) -> tuple[str, ...]:
    """Parse a list of strings, or one comma-separated string. Blank items are dropped."""
    items = value
    if isinstance(value, str):
        items = value.split(",")
    if not _is_string_list(items):
        raise ValueError(f'cannot be `{value}`. Use a list of strings, such as ["a", "b"].')
    return tuple(item.strip() for item in items if item.strip())


def parse_lowercase_list(value: object) -> tuple[str, ...]:
    return tuple(item.lower() for item in parse_string_list(value))


def parse_skip_conditions(value: object) -> tuple[str, ...]:
    parse_condition = build_choice_parser("drafts", "forks", "bots")
    return tuple(parse_condition(item) for item in parse_string_list(value))


def parse_url(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(_URL, value.strip()):
        raise ValueError("must be a URL that starts with https:// or http://.")
    return value.strip().rstrip("/")


def normalize_ollama_host(value: str) -> str:
    """Convert OLLAMA_HOST to a URL. It is also a listen address, so it may lack a scheme, port or host."""
    address = value.strip().rstrip("/")
    if "://" not in address:
        if not re.search(r":\d+$", address):
            address = f"{address}:{_OLLAMA_PORT}"
        address = f"http://{address}"
    return re.sub(r"://(0\.0\.0\.0|\[::\]|)(?=:|$)", "://127.0.0.1", address)


def parse_command(value: object) -> tuple[str, ...]:
    """Parse a program and its arguments, from a list or a shell-style string."""
    parts = value
    if isinstance(value, str):
        parts = _split_command_line(value)
    if not _is_string_list(parts) or not parts or not parts[0] or "\0" in "".join(parts):
        raise ValueError('must be a program and its arguments, such as ["program", "--flag"].')
    program, *arguments = map(os.path.expanduser, parts)
    if os.path.dirname(program) and not os.path.isabs(program):
        raise ValueError("cannot be a relative path. Use a full path, or the name of a program on PATH.")
    return program, *arguments


def parse_prices(value: object) -> tuple[tuple[str, float, float], ...]:
    """Return a sorted tuple of (model, input price, output price), in dollars per million tokens."""
    if not isinstance(value, dict) or not all(map(_is_price_table, value.values())):
        raise ValueError(
            'must be a table of dollars for a million tokens: { "my-model" = { input = 2, output = 10 } }.'
        )
    parse_price = build_number_parser(0, 100_000)
    prices = []
    for model, table in value.items():
        dollars = {direction.lower(): parse_price(price) for direction, price in table.items()}
        prices.append((model, dollars["input"], dollars["output"]))
    return tuple(sorted(prices))


def parse_rule_severities(value: object) -> tuple[tuple[str, str], ...]:
    """Return a sorted tuple of (rule, severity), from a table or a string such as "debugger=off"."""
    if isinstance(value, dict):
        table = value
    elif isinstance(value, str):
        table = {}
        for item in parse_string_list(value):
            rule, _, severity = item.partition("=")
            table[rule] = severity
    else:
        raise ValueError('must be a table, such as { debugger = "off", focused-test = "low" }.')

    parse_severity = build_choice_parser(*SEVERITIES, "off")
    severities = []
    for rule, raw_severity in table.items():
        if raw_severity is False:
            severity = "off"
        else:
            severity = parse_severity(raw_severity)
        severities.append((rule.strip().lower(), severity))
    return tuple(sorted(severities))


def _is_string_list(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_price_table(value: object) -> bool:
    return isinstance(value, dict) and sorted(map(str.lower, value)) == ["input", "output"]


def _split_command_line(line: str) -> list[str]:
    import shlex

    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if os.name == "nt":
        lexer.escape = ""
    try:
        return list(lexer)
    except ValueError:
        raise ValueError("has a quotation mark that is not closed.") from None
