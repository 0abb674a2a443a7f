"""Definitions in Kotlin. The grammar has few named fields, so children are identified by kind."""

from ast_grep_py import SgNode

from forereview.syntax.languages.base import Definition, Language

_FUNCTION_KINDS = ("function_declaration", "secondary_constructor", "anonymous_initializer")
_ACCESSOR_NAME_BY_KIND = {"getter": "get", "setter": "set"}
_CONTAINER_KINDS = ("class_declaration", "object_declaration", "companion_object")
_DEFAULT_NAME_BY_KIND = {
    "secondary_constructor": "constructor",
    "anonymous_initializer": "init",
    "companion_object": "Companion",
}
_IDENTIFIER_KINDS = ("simple_identifier", "type_identifier", "identifier")
_RECEIVER_KINDS = ("receiver_type", "user_type", "nullable_type")


def _read_definition(node: SgNode) -> Definition | None:
    if node.kind() in _ACCESSOR_NAME_BY_KIND:
        return _read_accessor(node)
    name = _get_name(node) or _DEFAULT_NAME_BY_KIND.get(node.kind(), "")
    return Definition(name, node, is_function=node.kind() not in _CONTAINER_KINDS)


def _read_accessor(node: SgNode) -> Definition | None:
    if not node.find(kind="function_body"):
        return None
    # An accessor is a child of its property, or a later sibling if it starts on a separate line.
    for candidate in (node.parent(), *node.prev_all()):
        if candidate and candidate.kind() == "property_declaration":
            name = f"{_get_name(candidate)}.{_ACCESSOR_NAME_BY_KIND[node.kind()]}"
            return Definition(name, node, is_function=True)
    return None


def _get_name(node: SgNode) -> str:
    """Return the name that `node` declares. An extension's name includes its receiver: `String.trim`."""
    receiver_prefix = ""
    for child in node.children():
        if child.kind() in _RECEIVER_KINDS:
            receiver_prefix = child.text().partition("<")[0].removesuffix("?") + "."
        elif child.kind() == "variable_declaration":
            return receiver_prefix + _get_name(child)
        elif child.kind() in _IDENTIFIER_KINDS:
            return receiver_prefix + child.text().strip("`")
    return ""


KOTLIN = Language(
    grammar="kotlin",
    definition_kinds=(*_FUNCTION_KINDS, *_ACCESSOR_NAME_BY_KIND, *_CONTAINER_KINDS),
    read_definition=_read_definition,
)
