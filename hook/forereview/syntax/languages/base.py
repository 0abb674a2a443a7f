"""The interface that each language module implements."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from ast_grep_py import SgNode

from forereview.syntax.facts import FileFacts, NameReference


class Definition(NamedTuple):
    name: str
    node: SgNode
    """The outermost node: it includes the decorators, or the statement that names the definition."""
    is_function: bool
    """False for a container, such as a class, whose functions are separate review units."""


class Language(NamedTuple):
    grammar: str
    """The name of the ast-grep grammar."""
    definition_kinds: tuple[str, ...]
    """The node kinds that are passed to `read_definition`."""
    read_definition: Callable[[SgNode], Definition | None]
    """Return the definition at a node, or None if the node defines nothing."""
    preamble_prefixes: tuple[str, ...] = ("//", "/*", "*", "@")
    """The prefixes of the comment and annotation lines above a definition that belong to it."""
    read_facts: Callable[[SgNode], FileFacts] | None = None
    """Return the imports and exports of a root node. None for a language that is not indexed."""
    find_references: Callable[[SgNode, Collection[str]], Iterable[NameReference]] | None = None
    """Return the references to the given names below a root node."""
