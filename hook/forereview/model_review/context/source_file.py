"""The definitions of one file, and the names that its code refers to."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from forereview.core.file_types import get_suffix
from forereview.core.lines import get_line_sequence
from forereview.core.source import Region, SourceOutline
from forereview.syntax.outline import parse_source

JAVASCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
C_SUFFIXES = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp")
MAX_SCANNED_LINE_CHARACTERS = 400
# A macro can make the C grammar parse a statement as the definition of a function with such a name.
_KEYWORDS = frozenset(("if", "for", "while", "switch", "return", "sizeof"))

# Each closing delimiter is optional, so that an unterminated literal is scanned once.
_DOUBLE_QUOTED = r'"""(?s:.*?)(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?'
_SINGLE_QUOTED = r"'''(?s:.*?)(?:'''|\Z)|'(?:[^'\\\n]|\\.)*+'?"
_SLASH_COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
_PYTHON_LITERAL = re.compile(rf"#.*|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}")
_JAVASCRIPT_LITERAL = re.compile(
    rf"{_SLASH_COMMENT}|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|`(?:[^`\\]|\\(?s:.))*+`?"
)
# Here an apostrophe starts a character literal, or a Rust lifetime.
_C_LITERAL = re.compile(rf"{_SLASH_COMMENT}|{_DOUBLE_QUOTED}|'\\?.'|`[^`]*+`?")
_REFERENCE = re.compile(r"(?<![\w.$])(<?)([A-Za-z_$][\w$]*+(?:\.[A-Za-z_#][\w$]*+)*+)((?:<[\w, ]*>|!)? ?\()?")
# A keyword argument, an assignment's target, or a key in a literal.
_LABEL = re.compile(r"(?<![\w.])\w++(?= ?=(?![=>]))|(?:^|(?<=[{,])) *+\w++(?=:(?!:))")
_MEMBER_OPERATOR = re.compile(r"::|->(?! )|[?!]\.|(?<=\bsuper)\([\w, ]*\)\.")
_OVERLOAD_DECORATOR = re.compile(r"@(?:\w+\.)?overload\b")
_VARIABLE_DECLARATION = re.compile(
    r"\s*(?:# ?define +(\w+)|(?:[\w<>\[\]()]++ +){0,6}?\**(\w++)(?:\[\w*\])?(?: *:[^=]+)? +=(?!=))"
)
_GO_VARIABLE_DECLARATION = re.compile(r"\s*(?:var |const )?+(\w++)[^=(]* =(?!=)")


class Reference(NamedTuple):
    dotted_name: str
    is_call: bool


class SourceFile:
    """The unmasked `text` of `path`, which is parsed on demand."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def outline(self) -> SourceOutline:
        return parse_source(self.path, self.text)

    @cached_property
    def code_lines(self) -> Sequence[str]:
        """The lines without their comments and string literals."""
        code = strip_literals(self.path, "\n".join(get_line_sequence(self.text)))
        return [line[:MAX_SCANNED_LINE_CHARACTERS] for line in code.split("\n")]

    @cached_property
    def _variable_indexes(self) -> dict[str, int]:
        """The index of the line that declares each top-level variable."""
        indexes = {}
        for region in self.outline.definitions[""]:
            for index in region.line_indexes:
                line = self.code_lines[index]
                if not line[:1].isspace() and (name := find_declared_variable(self.path, line)):
                    indexes[name] = index
        return indexes

    def get_code(self, line_indexes: Sequence[int]) -> str:
        return "\n".join(self.code_lines[index] for index in line_indexes)

    def find_heading(self, region: Region) -> int:
        """Return the index of the line of `region` that states its name, or else of its first line."""
        simple_name = region.name.rpartition(".")[2]
        for index in region.line_indexes:
            if simple_name in self.code_lines[index]:
                return index
        return region.line_indexes.start

    def find_definition_lines(self, name: str) -> list[int]:
        """Return the line indexes of the function or variable `name`, or of a class and its constructor."""
        simple_name = name.rpartition(".")[2]
        if not name or simple_name not in self.text:
            return []
        indexes: list[int] = []
        for suffix in ("", ".__init__", ".constructor", f".{simple_name}"):
            for region in self.outline.definitions.get(name + suffix, ()):
                # Python's overload stubs precede the implementation, and would use up the snippet.
                if not _OVERLOAD_DECORATOR.search(self.get_code(region.line_indexes[:5])):
                    indexes += region.line_indexes
        if indexes or name not in self._variable_indexes:
            return sorted(indexes)

        start = self._variable_indexes[name]
        stop = start + 1
        lines = self.outline.lines
        while stop < len(lines) and lines[stop][:1] in " \t)]}":
            stop += 1
        return list(range(start, stop))


def get_language_suffixes(path: str) -> tuple[str, ...]:
    """Return the suffixes of the files whose code can refer to a definition in `path`."""
    suffix = get_suffix(path)
    for suffixes in (JAVASCRIPT_SUFFIXES, C_SUFFIXES):
        if suffix in suffixes:
            return suffixes
    return (suffix,)


def find_declared_variable(path: str, code_line: str) -> str:
    """Return the variable that `code_line` of `path` assigns, or the macro that it defines, or ""."""
    pattern = _VARIABLE_DECLARATION
    if path.endswith(".go"):
        pattern = _GO_VARIABLE_DECLARATION
    if match := pattern.match(code_line):
        return "".join(match.groups(""))
    return ""


def strip_literals(path: str, text: str) -> str:
    """Remove the comments and strings from `text`, in the language of `path`. Line breaks are preserved."""
    pattern = _C_LITERAL
    if path.endswith((".py", ".pyi", ".rb")):
        pattern = _PYTHON_LITERAL
    elif path.endswith((*JAVASCRIPT_SUFFIXES, ".php")):
        pattern = _JAVASCRIPT_LITERAL
    return pattern.sub(lambda match: " " + "\n" * match[0].count("\n"), text)


def iter_references(code_line: str) -> Iterator[Reference]:
    """Yield the dotted names in `code_line`, except members of an expression, such as `b` in `a().b`."""
    # A spread operator would look like a member access.
    normalized_line = _MEMBER_OPERATOR.sub(".", code_line.replace("...", " ").replace("$this", "this"))
    for tag_start, dotted_name, call_start in _REFERENCE.findall(_LABEL.sub("", normalized_line)):
        if dotted_name in _KEYWORDS:
            continue
        is_jsx_element = bool(tag_start) and dotted_name[0].isupper()
        yield Reference(dotted_name, bool(call_start) or is_jsx_element)
