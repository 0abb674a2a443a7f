"""The imports and exports of one file. These records contain names, and no other source text."""

from typing import Any, Literal, NamedTuple

SymbolKind = Literal["function", "class", "value", "import"]

IN_MACRO = "macro"
"""`Import.name` of a Rust module that is declared in a macro's arguments, which the macro may discard."""
BY_PATH = "path"
"""`Import.name` of a Rust module with a `#[path]` attribute."""


class Import(NamedTuple):
    module: str
    """The module specifier, as written in the source."""
    name: str
    """The imported name: "" for the module itself, "*" for all of its exports."""
    alias: str
    """The name that the import binds in the importing file, or ""."""
    line: int
    is_guarded: bool = False
    """Whether the surrounding code allows for the import to fail."""
    allows_missing_name: bool = False
    """Whether a name that the module lacks is `undefined` rather than an error, as with `require`."""


class Symbol(NamedTuple):
    line: int
    kind: SymbolKind


class ParseError(NamedTuple):
    line: int
    column: int
    missing_token: str
    """The kind of token that the parser expected, or "" if it skipped tokens instead."""


class FileFacts(NamedTuple):
    imports: list[Import]
    symbols: dict[str, Symbol]
    """The names that other files can import."""
    has_dynamic_exports: bool = False
    """Whether the file may export names that are not in `symbols`."""
    first_error: ParseError | None = None
    """Not set for Python, whose errors come from ruff."""


class CallArguments(NamedTuple):
    positional_count: int
    keywords: tuple[str, ...]


class NameReference(NamedTuple):
    dotted_name: str
    line: int
    column: int
    enclosing_class: str = ""
    """The name of the top-level class that contains the reference."""
    arguments: CallArguments | None = None
    """None if the reference is not a call, or if the call unpacks arguments."""


def deserialize_facts(data: Any) -> FileFacts:
    """Rebuild `FileFacts` from its JSON form, in which each record is an array of its fields."""
    imports, symbols, has_dynamic_exports, first_error = data
    return FileFacts(
        [Import(*fields) for fields in imports],
        {name: Symbol(*fields) for name, fields in symbols.items()},
        has_dynamic_exports,
        first_error and ParseError(*first_error),
    )
