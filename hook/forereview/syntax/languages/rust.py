"""Definitions in Rust."""

from ast_grep_py import SgNode

from forereview.syntax.languages.base import Definition, Language
from forereview.syntax.languages.rust_facts import read_rust_facts
from forereview.syntax.parser import get_field_text

_CONTAINER_KINDS = ("impl_item", "trait_item", "mod_item", "struct_item", "enum_item")


def _read_definition(node: SgNode) -> Definition:
    # An `impl` block is named after its type, without the type arguments.
    name = get_field_text(node, "name") or get_field_text(node, "type").partition("<")[0]
    return Definition(name, node, is_function=node.kind() not in _CONTAINER_KINDS)


RUST = Language(
    grammar="rust",
    definition_kinds=("function_item", "macro_definition", *_CONTAINER_KINDS),
    read_definition=_read_definition,
    preamble_prefixes=("//", "#["),
    read_facts=read_rust_facts,
)
