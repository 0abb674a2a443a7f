"""Definitions and imports in Go."""

import re

from ast_grep_py import SgNode

from forereview.syntax.facts import FileFacts, Import
from forereview.syntax.languages.base import Definition, Language
from forereview.syntax.parser import find_nodes_by_kind, get_field_text, get_start_line

_IGNORE_CONSTRAINT = r"//(?:go:build| \+build) (?:.*[ (])?ignore\b"


def _read_definition(node: SgNode) -> Definition:
    name = get_field_text(node, "name")
    receiver = node.field("receiver")
    if receiver and (receiver_type := receiver.find(kind="type_identifier")):
        name = f"{receiver_type.text()}.{name}"
    return Definition(name, node, is_function=node.kind() != "type_spec")


def _read_facts(root: SgNode) -> FileFacts:
    """Return the imports. They are guarded in a file that a build constraint excludes from every build."""
    imports = []
    is_excluded = False
    for node in root.children():
        if node.kind() == "comment" and re.match(_IGNORE_CONSTRAINT, node.text()):
            is_excluded = True
        elif node.kind() == "import_declaration":
            for spec in find_nodes_by_kind(node, "import_spec"):
                package_path = get_field_text(spec, "path")[1:-1]
                imports.append(Import(package_path, "", "", get_start_line(spec), is_guarded=is_excluded))
    return FileFacts(imports, {}, has_dynamic_exports=True)


GO = Language(
    grammar="go",
    definition_kinds=("function_declaration", "method_declaration", "type_spec"),
    read_definition=_read_definition,
    preamble_prefixes=("//",),
    read_facts=_read_facts,
)
