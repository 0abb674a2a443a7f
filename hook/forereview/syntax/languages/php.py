"""Definitions in PHP."""

from ast_grep_py import SgNode

from forereview.syntax.languages.base import Definition, Language
from forereview.syntax.parser import get_field_text

_FUNCTION_KINDS = ("function_definition", "method_declaration")
_TYPE_KINDS = ("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration")


def _read_definition(node: SgNode) -> Definition:
    return Definition(get_field_text(node, "name"), node, is_function=node.kind() in _FUNCTION_KINDS)


PHP = Language(
    grammar="php",
    definition_kinds=(*_FUNCTION_KINDS, *_TYPE_KINDS),
    read_definition=_read_definition,
    preamble_prefixes=("//", "/*", "*", "#"),
)
