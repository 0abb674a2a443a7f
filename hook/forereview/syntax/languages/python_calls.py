"""References to names in Python code, with the arguments of those that are calls."""

import re
from collections.abc import Collection, Iterator

from ast_grep_py import SgNode

from forereview.syntax.facts import CallArguments, NameReference
from forereview.syntax.languages.python_facts import is_guarded
from forereview.syntax.parser import find_nodes_by_kind, get_field_text, get_start_line

_DOTTED_NAME = re.compile(r"\w+(\.\w+)*")
_BINDING_KIND = re.compile("parameter|pattern")
_ASSIGNMENT_KINDS = ("assignment", "for_statement", "for_in_clause")
# An identifier with one of these parents is imported, called or accessed, and so not assigned.
_NON_ASSIGNING_PARENT_KINDS = ("dotted_name", "aliased_import", "call", "attribute")


def find_name_references(root: SgNode, names: Collection[str]) -> Iterator[NameReference]:
    """Yield each read of one of `names`, unless it is guarded or may refer to a local variable."""
    pattern = "^({})$".format("|".join(sorted(filter(str.isidentifier, names))))
    for identifier in root.find_all(kind="identifier", regex=pattern):
        node = identifier
        parent = node.parent()
        if parent and _is_field(parent, "attribute", identifier):
            node = parent
            parent = node.parent()
        dotted_name = node.text()
        if not _DOTTED_NAME.fullmatch(dotted_name) or not parent or _is_field(parent, "left", node):
            continue
        ancestors = node.ancestors()
        if is_guarded(node) or may_be_local(dotted_name.partition(".")[0], ancestors):
            continue
        arguments = None
        if _is_field(parent, "function", node):
            arguments = read_call_arguments(parent)
        column = node.range().start.column + 1
        yield NameReference(dotted_name, get_start_line(node), column, _get_class_name(ancestors), arguments)


def _get_class_name(ancestors: list[SgNode]) -> str:
    """Return the name of the class in `ancestors`, or "" unless there is exactly one."""
    classes = [ancestor for ancestor in ancestors if ancestor.kind() == "class_definition"]
    if len(classes) != 1:
        return ""
    return get_field_text(classes[0], "name")


def read_call_arguments(call: SgNode) -> CallArguments | None:
    """Return the arguments of `call`, or None if it unpacks any or has a syntax error."""
    argument_list = call.field("arguments")
    if argument_list is None or argument_list.kind() != "argument_list":
        # The only argument is a generator expression.
        return CallArguments(1, ())
    positional_count = 0
    keywords = []
    for node in argument_list.named_children():
        kind = node.kind()
        if kind.endswith("splat") or kind == "ERROR":
            return None
        if kind == "keyword_argument":
            keywords.append(get_field_text(node, "name"))
        elif kind not in ("comment", "line_continuation"):
            positional_count += 1
    return CallArguments(positional_count, tuple(keywords))


def may_be_local(name: str, ancestors: list[SgNode]) -> bool:
    """Return whether `name` may be a local variable of the outermost function in `ancestors`.

    It may be, unless the function only calls it, imports it or accesses its attributes.
    """
    scopes = [ancestor for ancestor in ancestors if _is_scope(ancestor.kind())]
    if not scopes:
        return False
    outermost_scope = scopes[-1]
    if name in ("self", "cls"):
        return not _is_receiver(name, outermost_scope)
    for identifier in find_nodes_by_kind(outermost_scope, "identifier"):
        if identifier.text() == name and (parent := identifier.parent()):
            is_function_name = parent.range() == outermost_scope.range()
            if not is_function_name and parent.kind() not in _NON_ASSIGNING_PARENT_KINDS:
                return True
    return False


def _is_scope(kind: str) -> bool:
    return kind in ("function_definition", "lambda") or "comprehension" in kind


def _is_receiver(name: str, method: SgNode) -> bool:
    """Return whether `name` is the first parameter of `method`, and is never rebound in it."""
    if not re.match(rf"\(\s*{name}\b", get_field_text(method, "parameters")):
        return False
    identifiers = method.find_all(kind="identifier", regex=f"^{name}$")
    return sum(map(_is_binding_target, identifiers)) == 1


def _is_binding_target(identifier: SgNode) -> bool:
    parent = identifier.parent()
    if not parent:
        return False
    if _BINDING_KIND.search(parent.kind()):
        return True
    return parent.kind() in _ASSIGNMENT_KINDS and _is_field(parent, "left", identifier)


def _is_field(parent: SgNode, field: str, node: SgNode) -> bool:
    """Return whether `node` is the child of `parent` that the grammar names `field`."""
    child = parent.field(field)
    return child is not None and child.range() == node.range()
