"""The grammars that ast-grep bundles, with their file suffixes. It panics on any other grammar name.

Unlike `registry.py`, this module does not import ast-grep, and includes grammars without a `Language`.
"""

from posixpath import splitext

SUFFIXES_BY_GRAMMAR = {
    "bash": "sh bash bats ksh zsh",
    "c": "c h",
    "cpp": "cc cpp cxx c++ hh hpp hxx cu ino",
    "csharp": "cs",
    "css": "css scss",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "hcl": "hcl tf tfvars",
    "html": "html htm xhtml",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "json": "json",
    "kotlin": "kt kts",
    "lua": "lua",
    "markdown": "md markdown",
    "nix": "nix",
    "php": "php",
    "python": "py pyi pyw",
    "ruby": "rb rbw gemspec",
    "rust": "rs",
    "scala": "scala sc sbt",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
    "yaml": "yml yaml",
    "zig": "zig",
}
_GRAMMAR_BY_SUFFIX = {
    suffix: grammar for grammar, suffixes in SUFFIXES_BY_GRAMMAR.items() for suffix in suffixes.split()
}
_GRAMMAR_BY_ALIAS = {**_GRAMMAR_BY_SUFFIX, "golang": "go", "c#": "csharp"}


def get_grammar_for_path(path: str) -> str | None:
    suffix = splitext(path)[1].removeprefix(".")
    return _GRAMMAR_BY_SUFFIX.get(suffix.lower())


def get_grammar_by_name(name: str) -> str | None:
    """Return the grammar for `name`, which is a grammar's name, an alias or a file suffix."""
    name = name.strip().lower()
    if name in SUFFIXES_BY_GRAMMAR:
        return name
    return _GRAMMAR_BY_ALIAS.get(name)
