"""Definitions, imports and top-level classes in Java."""

from ast_grep_py import SgNode

from forereview.syntax.facts import FileFacts, Import, Symbol
from forereview.syntax.languages.base import Definition, Language
from forereview.syntax.parser import get_field_text, get_start_line

_FUNCTION_KINDS = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
_TYPE_KINDS = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")


def _read_definition(node: SgNode) -> Definition:
    return Definition(get_field_text(node, "name"), node, is_function=node.kind() in _FUNCTION_KINDS)


def _read_facts(root: SgNode) -> FileFacts:
    imports = []
    symbols = {}
    for node in root.children():
        if node.kind() == "import_declaration":
            if qualified_name := node.find(kind="scoped_identifier"):
                simple_name = get_field_text(qualified_name, "name")
                imports.append(Import(qualified_name.text(), "", simple_name, get_start_line(node)))
        elif node.kind() in (*_TYPE_KINDS, "annotation_type_declaration"):
            symbols[get_field_text(node, "name")] = Symbol(get_start_line(node), "class")
    return FileFacts(imports, symbols, has_dynamic_exports=True)


JAVA = Language(
    grammar="java",
    definition_kinds=(*_FUNCTION_KINDS, *_TYPE_KINDS),
    read_definition=_read_definition,
    read_facts=_read_facts,
)
