"""Definitions in JavaScript and TypeScript."""

from ast_grep_py import SgNode

from forereview.syntax.languages.base import Definition, Language
from forereview.syntax.languages.javascript_facts import read_javascript_facts
from forereview.syntax.languages.javascript_imports import find_member_calls
from forereview.syntax.parser import get_field_text

_FUNCTION_DECLARATION_KINDS = ("function_declaration", "generator_function_declaration", "method_definition")
_FUNCTION_EXPRESSION_KINDS = ("arrow_function", "function_expression", "generator_function")
_CLASS_KINDS = ("class_declaration", "class")
_TYPESCRIPT_CONTAINER_KINDS = ("abstract_class_declaration", "interface_declaration", "internal_module")
# A function expression takes its name from this field of its parent.
_NAME_FIELD_BY_PARENT_KIND = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
}
_SUITE_FUNCTIONS = ("describe", "context", "suite")


def _read_definition(node: SgNode) -> Definition | None:
    parent = node.parent()
    if node.kind() not in _FUNCTION_EXPRESSION_KINDS or parent is None:
        name = get_field_text(node, "name") or "class"
        return Definition(name, node, is_function=node.kind() in _FUNCTION_DECLARATION_KINDS)
    if name_field := _NAME_FIELD_BY_PARENT_KIND.get(parent.kind()):
        return Definition(get_field_text(parent, name_field), parent, is_function=True)
    if parent.kind() == "export_statement":
        return Definition(get_field_text(node, "name") or "default", parent, is_function=True)
    if parent.kind() == "arguments":
        return _read_callback(parent)
    return None


def _read_callback(arguments: SgNode) -> Definition | None:
    """Return a test or route, named after the call that `arguments` belongs to: `it("adds", ...)`."""
    call = arguments.parent()
    label = arguments.child(1)
    if call is None or label is None or label.kind() not in ("string", "template_string"):
        return None
    callee = get_field_text(call, "function")
    if "(" in callee:
        return None
    # The name omits modifiers and quotes, so that changing them does not rename the test.
    callee = callee.removesuffix(".only").removesuffix(".skip")
    is_suite = callee.rpartition(".")[2] in _SUITE_FUNCTIONS
    return Definition(f"{callee}({label.text()[1:-1]})", call, is_function=not is_suite)


JAVASCRIPT = Language(
    grammar="javascript",
    definition_kinds=(*_FUNCTION_DECLARATION_KINDS, *_FUNCTION_EXPRESSION_KINDS, *_CLASS_KINDS),
    read_definition=_read_definition,
    read_facts=read_javascript_facts,
    find_references=find_member_calls,
)
TYPESCRIPT = JAVASCRIPT._replace(
    grammar="typescript", definition_kinds=(*JAVASCRIPT.definition_kinds, *_TYPESCRIPT_CONTAINER_KINDS)
)
TSX = TYPESCRIPT._replace(grammar="tsx")
