"""Parse a rule file into plain data, and record the line of each top-level key for error messages."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import yaml

from forereview.core.errors import UserError

_MAX_DEPTH = 40
_MAX_NODE_COUNT = 20_000
_INTEGER_KEYS = ("nthChild", "position", "line", "column", "startChar", "endChar")
_BOOLEAN_KEYS = ("reverse", "caseInsensitive")
_ENUM_KEYS = ("stopBy", "strictness")


class RuleDocument(NamedTuple):
    path: str
    line: int
    fields: dict[str, Any]
    line_by_key: dict[str, int]

    def build_error(self, key: str, message: str) -> UserError:
        """Return an error at the line of `key`, or at the start of the document if it has no such key."""
        return build_rule_error(self.path, self.line_by_key.get(key, self.line), message)


def build_rule_error(path: str, line: int, message: str) -> UserError:
    return UserError("settings", f"{path}:{line}: {message}")


def parse_documents(path: str, text: str) -> Iterator[RuleDocument]:
    """Yield the non-empty YAML documents in `text`. Raise `UserError` for one that is not a mapping."""
    for node in _compose_documents(path, text):
        line = node.start_mark.line + 1
        try:
            fields = _convert_node(node, key="", depth=0, node_counter=count(1))
        except OverflowError:
            raise build_rule_error(
                path, line, "The rule is too large, or contains itself. Use `utils`."
            ) from None
        if isinstance(fields, dict):
            line_by_key = {str(key.value): key.start_mark.line + 1 for key, _ in node.value}
            yield RuleDocument(path, line, fields, line_by_key)
        elif fields is not None:
            message = "Write a rule as `id:`, `language:` and `rule:`, with `---` between rules."
            raise build_rule_error(path, line, message)


def _compose_documents(path: str, text: str) -> list[yaml.Node]:
    line = 1
    try:
        return list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        problem = error.problem
        if error.problem_mark:
            line = error.problem_mark.line + 1
    except yaml.reader.ReaderError as error:
        problem = "a control character"
        line = text.count("\n", 0, error.position) + 1
    except RecursionError, ValueError, OverflowError:
        problem = "nested too deeply, or an invalid escape"
    hint = "Indent with spaces, and put a pattern that contains punctuation in single quotes."
    raise build_rule_error(path, line, f"Invalid YAML ({problem}). {hint}")


def _convert_node(node: yaml.Node, key: str, depth: int, node_counter: Iterator[int]) -> Any:
    """Return `node`, the value of `key`, as plain data. Raise `OverflowError` if it is too large."""
    if depth > _MAX_DEPTH or next(node_counter) > _MAX_NODE_COUNT:
        raise OverflowError
    if isinstance(node, yaml.MappingNode):
        mapping = {}
        for key_node, value_node in node.value:
            child_key = key_node.value if isinstance(key_node.value, str) else "?"
            mapping[child_key] = _convert_node(value_node, child_key, depth + 1, node_counter)
        return mapping
    if isinstance(node, yaml.SequenceNode):
        return [_convert_node(item, key, depth + 1, node_counter) for item in node.value]
    return _convert_scalar(node, key)


def _convert_scalar(node: yaml.Node, key: str) -> str | int | bool | None:
    """Convert `node` to the type of `key`. YAML's typing would misread `pattern: 0` and `severity: off`."""
    text: str = node.value.encode(errors="replace").decode()
    if not text and node.tag.endswith(":null"):
        return None
    if key in _INTEGER_KEYS and text.isdecimal() and len(text) < 10:
        return int(text)
    if key in _BOOLEAN_KEYS and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if key in _ENUM_KEYS:
        return text.lower()
    return text
