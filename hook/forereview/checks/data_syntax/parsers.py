"""Find the first syntax error in JSON, YAML or TOML. Syntax on which parsers disagree is not an error."""

import json
import re
from typing import TYPE_CHECKING, NamedTuple

from forereview.checks.shared.edited_files import get_line_and_column
from forereview.checks.shared.manifests import has_oversized_key

if TYPE_CHECKING:
    from yaml import MarkedYAMLError

# Parsers slow down or overflow their stack on deeper nesting, which only generated input has.
MAX_DEPTH = 200
# The closing quote is optional. Otherwise each escaped quote of a truncated string would start a new search.
_JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_JSON_COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
# Libyaml implements YAML 1.1. It reports these problems for input that YAML 1.2 or a common parser accepts.
_IGNORED_YAML_PROBLEMS = (
    "undefined tag handle",
    "incompatible YAML document",
    "unknown directive",
    "nesting depth",
    "invalid Unicode character escape",
    "unexpected ':'",
    "where an indentation space is expected",
)


class DataSyntaxError(NamedTuple):
    line: int
    column: int
    message: str


def _build_error(text: str, offset: int, message: str) -> DataSyntaxError:
    line, column = get_line_and_column(text, offset)
    return DataSyntaxError(line, column, message)


def find_json_error(text: str) -> DataSyntaxError | None:
    try:
        # Numbers are not converted, because Python rejects an integer with thousands of digits.
        json.loads(text, parse_int=len, parse_float=len)
    except json.JSONDecodeError as error:
        return _build_error(text, error.pos, error.msg.removesuffix(" at").removesuffix(" starting"))
    except RecursionError:
        pass
    return None


def blank_comments(text: str) -> str:
    """Replace the comments in the JSON `text` with spaces, which preserves all positions."""
    pattern = f"({_JSON_STRING})|{_JSON_COMMENT}"
    return re.sub(pattern, lambda match: match[1] or re.sub(".", " ", match[0]), text)


def blank_trailing_commas(text: str) -> str:
    return re.sub(rf"({_JSON_STRING})|,(?=\s*+[\]}}])", lambda match: match[1] or " ", text)


def find_yaml_error(text: str) -> DataSyntaxError | None:
    """Check `text` as an event stream, which constructs no object, expands no alias and does not recurse."""
    import yaml

    anchors = set()
    depth = 0
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        for event in yaml.parse(text.encode(errors="replace"), loader):
            if isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors and event.start_mark:
                    return _build_error(text, event.start_mark.index, f"no anchor is named `{event.anchor}`")
            elif isinstance(event, yaml.NodeEvent):
                anchors.add(event.anchor)
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > MAX_DEPTH:
                break
    except yaml.MarkedYAMLError as error:
        return _convert_yaml_error(error, text)
    except yaml.YAMLError, UnicodeError:
        # A control character, which most parsers accept.
        pass
    return None


def _convert_yaml_error(error: MarkedYAMLError, text: str) -> DataSyntaxError | None:
    """Return `error` with its position in `text`, or None if other parsers accept that syntax."""
    problem = error.problem or ""
    context = error.context or ""
    if not error.problem_mark or any(ignored in problem for ignored in _IGNORED_YAML_PROBLEMS):
        return None
    offset = error.problem_mark.index
    has_punctuation_in_anchor = context.endswith(("an anchor", "an alias")) and text[offset - 1] not in "*&"
    is_tab_on_blank_line = re.match(r"\t[ \t]*(#|\n|\Z)", text[offset : offset + 200])
    if has_punctuation_in_anchor or is_tab_on_blank_line:
        return None
    # The parser detects an unclosed bracket, quote or key later in the text, so report where it starts.
    is_unclosed = context.endswith(("flow sequence", "flow mapping", "simple key")) or "end of" in problem
    if is_unclosed and error.context_mark:
        offset = error.context_mark.index
    return _build_error(text, offset, f"{problem} {context}".strip())


def find_toml_error(text: str) -> DataSyntaxError | None:
    import tomllib

    if has_oversized_key(text):
        return None
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        message, _, position = str(error).rpartition(" (at ")
        offset = _convert_toml_position(position, text)
        if not _is_toml_1_1_syntax(text[:offset], text[offset:], message):
            return _build_error(text, offset, message)
    except ValueError, RecursionError:
        pass
    return None


def _convert_toml_position(position: str, text: str) -> int:
    """Return the offset in `text` of `position`, which is "line 1, column 2" or "end of document"."""
    match = re.match(r"line (\d+), column (\d+)", position)
    if not match:
        return len(text)
    line, column = map(int, match.groups())
    preceding_lines = text.split("\n")[: line - 1]
    return sum(len(preceding) + 1 for preceding in preceding_lines) + column - 1


def _is_toml_1_1_syntax(text_before: str, text_after: str, message: str) -> bool:
    """Return whether the error is at a multi-line inline table, a new escape, or a time without seconds."""
    if message.startswith("Invalid initial character for a key"):
        return text_before.rstrip(" \t").endswith(("{", ",")) and text_after.startswith(("\n", "#", "}"))
    if message.startswith("Unclosed inline table"):
        return re.match(r"(?:\s|#.*+)++[,}]", text_after) is not None
    if message.startswith("Unescaped"):
        is_hex_escape = text_before.endswith("\\x") and bool(re.match("[0-9a-fA-F]{2}", text_after))
        return is_hex_escape or text_before.endswith("\\e")
    return re.search(r"\d\d:\d\d(?!:)", text_before[-2:] + text_after[:7]) is not None
