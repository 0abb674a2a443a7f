"""Definitions in C#."""

from ast_grep_py import SgNode

from forereview.syntax.languages.base import Definition, Language
from forereview.syntax.parser import get_field_text

_FUNCTION_KINDS = (
    "method_declaration",
    "constructor_declaration",
    "destructor_declaration",
    "operator_declaration",
    "conversion_operator_declaration",
    "property_declaration",
    "indexer_declaration",
    "event_declaration",
    "local_function_statement",
)
# Namespaces are omitted, so that converting one to `namespace N;` renames no definition.
_TYPE_KINDS = (
    "class_declaration",
    "struct_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
)


def _read_definition(node: SgNode) -> Definition | None:
    name = get_field_text(node, "name")
    match node.kind():
        case "property_declaration" if not _has_accessor_body(node):
            # `{ get; set; }` is effectively a field, so it is reviewed with the other fields.
            return None
        case "destructor_declaration":
            name = f"~{name}"
        case "indexer_declaration":
            name = "this[]"
        case "operator_declaration":
            name = f"operator{get_field_text(node, 'operator')}"
        case "conversion_operator_declaration":
            name = f"operator {get_field_text(node, 'type')}"
    return Definition(name, node, is_function=node.kind() not in _TYPE_KINDS)


def _has_accessor_body(node: SgNode) -> bool:
    return node.find(any=[{"kind": "block"}, {"kind": "arrow_expression_clause"}]) is not None


CSHARP = Language(
    grammar="csharp",
    definition_kinds=(*_FUNCTION_KINDS, *_TYPE_KINDS),
    read_definition=_read_definition,
    preamble_prefixes=("//", "/*", "*"),
)
