"""The front matter of a rule file. It is parsed by line, since `globs: *.ts` is common and is not YAML."""

import re
from collections.abc import Sequence
from typing import NamedTuple

MAX_EXPANDED_GLOBS = 200

_ALL_PATHS = ("**",)
_FIELD = re.compile(r"([a-z][\w-]*)[ \t]*:(.*)")
_GLOB = re.compile(r"(?:\{[^{}]*+\}|[^,\n])++")
_BRACE_GROUP = re.compile(r"\{([^{}]*+)\}")


class FrontMatter(NamedTuple):
    fields: dict[str, str]
    """The unparsed value of each top-level key."""
    line_count: int


def parse_front_matter(lines: Sequence[str]) -> FrontMatter:
    """Return the front matter at the start of `lines`. It is empty if absent or unterminated."""
    if not lines or lines[0].rstrip() != "---":
        return FrontMatter({}, 0)
    values: dict[str, list[str]] = {}
    value_lines = None
    for line_count, line in enumerate(lines[1:], 2):
        if line.rstrip() == "---":
            return FrontMatter({key: "\n".join(value).strip() for key, value in values.items()}, line_count)
        content = f" {line}".partition(" #")[0][1:]
        if match := _FIELD.match(content):
            value_lines = values[match[1]] = [match[2]]
        elif value_lines is not None:
            value_lines.append(content)
        elif content.strip():
            # The first line was a horizontal rule above prose.
            break
    return FrontMatter({}, 0)


def parse_globs(value: str) -> tuple[str, ...]:
    """Return the globs in `value`, a YAML list or a comma-separated string, with their braces expanded.

    A malformed or oversized `value` matches every path, so that its rules are not lost.
    """
    if value.count("[") != value.count("]") or value.count("{") != value.count("}"):
        return _ALL_PATHS
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    pending_globs = [item.strip().removeprefix("- ").strip(" \"'") for item in _GLOB.findall(value)]
    globs: list[str] = []
    pending_globs.reverse()
    while pending_globs:
        glob = pending_globs.pop()
        if len(globs) + len(pending_globs) > MAX_EXPANDED_GLOBS:
            return _ALL_PATHS
        if group := _BRACE_GROUP.search(glob):
            prefix, suffix = glob[: group.start()], glob[group.end() :]
            pending_globs += [prefix + option.strip() + suffix for option in reversed(group[1].split(","))]
        elif glob not in ("", "null", ">", "|", ">-", "|-"):
            globs.append(glob)
    return tuple(globs)
