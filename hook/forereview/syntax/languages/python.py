"""Definitions in Python."""

from ast_grep_py import SgNode

from forereview.syntax.languages.base import Definition, Language
from forereview.syntax.languages.python_calls import find_name_references
from forereview.syntax.languages.python_facts import read_python_facts
from forereview.syntax.parser import get_field_text


def _read_definition(node: SgNode) -> Definition:
    outer_node = node
    parent = node.parent()
    if parent and parent.kind() == "decorated_definition":
        outer_node = parent
    name = get_field_text(node, "name")
    return Definition(name, outer_node, is_function=node.kind() == "function_definition")


PYTHON = Language(
    grammar="python",
    definition_kinds=("function_definition", "class_definition"),
    read_definition=_read_definition,
    preamble_prefixes=("#",),
    read_facts=read_python_facts,
    find_references=find_name_references,
)
