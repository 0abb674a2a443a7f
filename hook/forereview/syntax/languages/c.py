"""Definitions in C and C++."""

from typing import NamedTuple

from ast_grep_py import SgNode

from forereview.syntax.languages.base import Definition, Language
from forereview.syntax.parser import get_field_text

_TYPE_KINDS = ("struct_specifier", "union_specifier", "enum_specifier")
_WRAPPER_KINDS = ("template_declaration", "type_definition", "friend_declaration")
_TEST_MACRO_PREFIXES = ("TEST", "TYPED_TEST", "BOOST_", "SYSCALL_DEFINE")
_MAX_SIGNATURE_LINES = 60


class _Declarator(NamedTuple):
    name: SgNode | None
    function: SgNode | None
    """The innermost `function_declarator`: the name with its parameter list."""


def _read_definition(node: SgNode) -> Definition | None:
    outer_node = node
    while (parent := outer_node.parent()) and parent.kind() in _WRAPPER_KINDS:
        outer_node = parent
    if node.kind() == "function_definition":
        return _read_function(node, outer_node)
    if node.kind() == "preproc_function_def":
        return Definition(get_field_text(node, "name"), node, is_function=True)
    name = node.field("name") or outer_node.field("declarator")
    # A specifier without a body, as in `struct point p;`, only references the type.
    if not name or not node.field("body"):
        return None
    return Definition(_get_dotted_name(name), outer_node, is_function=False)


def _read_function(node: SgNode, outer_node: SgNode) -> Definition | None:
    name, function = _unwrap_declarator(node.field("declarator"))
    if not name:
        return None
    body = node.field("body")
    # Macros can make the grammar parse a long run of declarations as one signature.
    if body and body.range().start.line - node.range().start.line > _MAX_SIGNATURE_LINES:
        return None
    if get_field_text(node, "type") == "namespace" or (not function and "operator" not in name.text()):
        # A macro made the grammar parse a container as a function, as in `class EXPORT Name { ... }`.
        return Definition(_get_dotted_name(name), outer_node, is_function=False)
    if function and not node.field("type") and name.text().startswith(_TEST_MACRO_PREFIXES):
        return Definition(function.text(), outer_node, is_function=True)
    return Definition(_get_dotted_name(name), outer_node, is_function=True)


def _unwrap_declarator(node: SgNode | None) -> _Declarator:
    """Descend from `node` through the pointer, reference and function declarators to the declared name."""
    function = None
    while node and node.kind().endswith("declarator") and node.named_children():
        if node.kind() == "function_declarator":
            function = node
        children = (child for child in node.named_children() if child.kind() != "ms_call_modifier")
        node = node.field("declarator") or next(children, None)
    return _Declarator(node, function)


def _get_dotted_name(name: SgNode) -> str:
    """Return `A.b` for `A<T>::b`, which is the name that the member would have inside its class."""
    if name.kind() in ("qualified_identifier", "template_type", "template_function"):
        parts = (name.field("scope"), name.field("name"))
        return ".".join(_get_dotted_name(part) for part in parts if part)
    if name.kind() == "operator_cast":
        return f"operator {get_field_text(name, 'type')}"
    return name.text().replace("::", ".")


C = Language(
    grammar="c",
    definition_kinds=("function_definition", "preproc_function_def", *_TYPE_KINDS),
    read_definition=_read_definition,
    preamble_prefixes=("//", "/*", "*"),
)
CPP = C._replace(
    grammar="cpp", definition_kinds=(*C.definition_kinds, "class_specifier", "namespace_definition")
)
