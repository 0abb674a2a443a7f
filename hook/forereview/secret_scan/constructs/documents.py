"""Chooses the parser for a text, and binds literals by the structure that it finds."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from posixpath import splitext

from forereview.core.change import MAX_DIFFED_BYTES
from forereview.secret_scan.candidate import Binding, Span
from forereview.secret_scan.constructs.markup_reader import read_markup_constructs
from forereview.secret_scan.constructs.roles import NO_ROLE, Construct, Key, ResolvedRole, resolve_role
from forereview.secret_scan.constructs.tree_reader import ConstructReader
from forereview.syntax.parser import parse_tree
from forereview.syntax.registry import get_language

# The grammars that `syntax.registry` has no outline for.
_GRAMMARS_BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonc", ".tfstate", ".backup"), "json"),
    **dict.fromkeys((".yaml", ".yml"), "yaml"),
    **dict.fromkeys((".tf", ".tfvars", ".hcl"), "hcl"),
    **dict.fromkeys((".ex", ".exs"), "elixir"),
    **{f".{grammar}": grammar for grammar in ("swift", "dart", "scala", "lua")},
}
# The parser computes a column in time proportional to it.
_MAX_COLUMN = 10_000
_MAX_FRAGMENTS = 500
_FRAGMENT_RADIUS = 400
_TEMPLATE_TAG = r"(?m)^[ \t]*(?:\{\{|\{%|<%)[^\n:]*$|\{\{[^\n{}]*\}\}"


def bind_literals(text: str, path: str, spans: Sequence[Span]) -> Iterator[Binding]:
    """Yield a binding for each of the ascending `spans` that the structure of `text` gives a role."""
    document = _Document(text, path)
    for start, end in spans:
        role, is_explicit = document.find_role(start, end)
        if role:
            yield Binding(start, end, role, is_explicit)


class _Document:
    def __init__(self, text: str, path: str) -> None:
        self._text = text
        self._suffix = splitext(path)[1].lower()
        language = get_language(path)
        self._grammar = _GRAMMARS_BY_SUFFIX.get(self._suffix)
        if language:
            self._grammar = language.grammar
        self._line = 0
        self._line_start = 0
        self._offset = 0
        self._fragment_count = 0

    def find_role(self, start: int, end: int) -> ResolvedRole:
        """Return the role of the literal from `start` to `end`. Calls must be in ascending order."""
        text = self._text
        self._line += text.count("\n", self._offset, start)
        last_line_feed = text.rfind("\n", self._offset, start)
        if last_line_feed >= 0:
            self._line_start = last_line_feed + 1
        self._offset = start
        column = start - self._line_start
        if self._grammar and len(text) <= MAX_DIFFED_BYTES and column <= _MAX_COLUMN:
            constructs = self._reader.read_constructs((self._line, column), end - start)
            if constructs is not None:
                return resolve_role(constructs)
        if self._suffix == ".toml" and text[start:end] in self._toml_constructs:
            return resolve_role(self._toml_constructs[text[start:end]])
        if "<" in text[max(0, start - _FRAGMENT_RADIUS) : start]:
            markup_constructs = read_markup_constructs(text, start, end)
            if markup_constructs:
                return resolve_role(markup_constructs)
        # The language is unknown, or the literal is in a comment or within a longer string.
        self._fragment_count += 1
        if self._fragment_count > _MAX_FRAGMENTS:
            return NO_ROLE
        return _find_role_in_fragment(text, start, end)

    @cached_property
    def _reader(self) -> ConstructReader:
        assert self._grammar
        return _build_reader(self._grammar, self._text)

    @cached_property
    def _toml_constructs(self) -> dict[str, list[Construct]]:
        """The constructs around each string. `tomllib` gives no offsets, so the value is the key."""
        with suppress(ValueError, RecursionError):
            return dict(_walk_toml_value(tomllib.loads(self._text), []))
        return {}


def _walk_toml_value(value: object, constructs: list[Construct]) -> Iterator[tuple[str, list[Construct]]]:
    if isinstance(value, str):
        yield value, constructs
    elif isinstance(value, list):
        for item in value:
            yield from _walk_toml_value(item, constructs)
    elif isinstance(value, dict):
        strings = {name: item for name, item in value.items() if isinstance(item, str)}
        for name, item in value.items():
            yield from _walk_toml_value(item, [Key(name, strings.copy), *constructs])


def _build_reader(grammar: str, text: str) -> ConstructReader:
    if grammar == "yaml":
        text = re.sub(_TEMPLATE_TAG, _replace_template_tag, text)
    return ConstructReader(parse_tree(grammar, text))


def _replace_template_tag(match: re.Match[str]) -> str:
    """Return valid YAML of the same length: a comment for a whole line, and otherwise a scalar."""
    is_line_start = match.start() == 0 or match.string[match.start() - 1] == "\n"
    if is_line_start:
        return "#" * len(match[0])
    return "_" * len(match[0])


def _find_role_in_fragment(text: str, start: int, end: int) -> ResolvedRole:
    """Parse the lines around a literal with each grammar that they resemble. The grammars tolerate errors."""
    # Escaped quotes become plain ones, and Perl's and PHP's arrows become dots.
    before = re.sub(r'"?\\"', '"', text[max(0, start - _FRAGMENT_RADIUS) : start]).replace("->", ".")
    after = re.sub(r'\\""?', '"', text[end : end + _FRAGMENT_RADIUS])
    line_before = before.rpartition("\n")[2].lstrip("#/*+ \t")
    line_after = after.partition("\n")[0]
    if start > _FRAGMENT_RADIUS:
        before = before.partition("\n")[2] or before
    attempts = []
    if re.fullmatch(r"""(?:- )?(?:\{?[\w .,:-]+: +)?["']?""", line_before):
        attempts.append(("yaml", _trim_to_outermost_line(before), line_after))
    if re.search(r'\w += "$', line_before) and "{" in before:
        attempts.append(("hcl", before, after))
    if line_before.endswith(('"', "'")):
        attempts += [(grammar, line_before, line_after) for grammar in ("python", "javascript", "ruby")]
        attempts.append(("python", before, after))
    for grammar, prefix, suffix in attempts:
        position = prefix.count("\n"), len(prefix.rpartition("\n")[2])
        reader = _build_reader(grammar, f"{prefix}{text[start:end]}{suffix}\n")
        resolution = resolve_role(reader.read_constructs(position, end - start) or ())
        if resolution.role:
            return resolution
    return NO_ROLE


def _trim_to_outermost_line(prefix: str) -> str:
    """Return the end of `prefix` from its first least-indented line, which makes it a YAML document."""
    lines = prefix.split("\n")
    first_index = 0
    min_indentation = len(prefix)
    for index, line in enumerate(lines):
        indentation = len(line) - len(line.lstrip())
        if line.strip() and indentation < min_indentation:
            first_index = index
            min_indentation = indentation
    return "\n".join(lines[first_index:])
