"""Resolve the calls in a Python file to their functions, where the class of the receiver is certain."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from forereview.checks.broken_calls.method_resolution import ClassHierarchy
from forereview.index.file_tree import ResolvedModule
from forereview.index.resolver import ImportTarget, NameResolver
from forereview.syntax.facts import NameReference
from forereview.syntax.languages.python_calls import may_be_local, read_call_arguments
from forereview.syntax.languages.python_facts import is_guarded
from forereview.syntax.parser import get_field_text, get_start_line, parse_tree

_DOTTED_NAME = re.compile(r"\w+(\.\w+)*")
_SCOPE_KINDS = ("function_definition", "lambda", "class_definition")
# An identifier directly below such a node is read, and not bound.
_READING_KINDS = ("attribute", "argument_list", "return_statement", "comparison_operator")


class ResolvedCall(NamedTuple):
    reference: NameReference
    target: ImportTarget
    is_bound: bool
    """Whether an instance is passed implicitly, if `target` is a method."""


class _InstanceCall(NamedTuple):
    reference: NameReference
    constructor: str
    """The dotted name that was called to create the receiver, or `super`."""


class CallResolver:
    def __init__(self, resolver: NameResolver) -> None:
        self._resolver = resolver
        self._hierarchy = ClassHierarchy(resolver)

    def resolve_calls(self, path: str, names: set[str]) -> Iterator[ResolvedCall]:
        """Yield the calls of `names` in the file `path`. A target that is not certain is not `is_found`."""
        for reference in self._resolver.find_uses(path, names):
            if reference.arguments:
                yield self._resolve_named_call(path, reference)
        text = self._resolver.snapshot.read_text(path) or ""
        for reference, constructor in _find_instance_calls(text, names):
            method_name = reference.dotted_name
            if constructor == "super":
                owner = _get_enclosing_class(path, reference)
                target = self._hierarchy.resolve_method(owner, method_name, is_super=True)
                yield ResolvedCall(reference, target, is_bound=True)
            elif not self._hierarchy.is_shadowed(path, method_name):
                owner = self._resolver.resolve_name(path, constructor)
                target = self._hierarchy.resolve_method(owner, method_name, is_new_instance=True)
                yield ResolvedCall(reference, target, is_bound=True)

    def _resolve_named_call(self, path: str, reference: NameReference) -> ResolvedCall:
        """Resolve a call such as `self.add()`, `Cart.add()`, `Cart()` or `tax.gross()`."""
        receiver, _, method_name = reference.dotted_name.partition(".")
        if receiver in ("self", "cls") and reference.enclosing_class:
            method = self._hierarchy.resolve_method(_get_enclosing_class(path, reference), method_name)
            return ResolvedCall(reference, method, is_bound=receiver == "self")

        target = self._resolver.resolve_name(path, reference.dotted_name)
        class_name, _, method_name = target.name.partition(".")
        if method_name:
            method = self._hierarchy.resolve_method(target._replace(name=class_name), method_name)
            return ResolvedCall(reference, method, is_bound=False)

        initializer = self._hierarchy.resolve_method(target, "__init__", is_new_instance=True)
        if initializer.is_found:
            # The signature of a constructor is stored under the name of the class that defines it.
            target = initializer._replace(name=initializer.name.removesuffix(".__init__"))
        return ResolvedCall(reference, target, is_bound=True)


def _get_enclosing_class(path: str, reference: NameReference) -> ImportTarget:
    return ImportTarget(ResolvedModule("found", path), reference.enclosing_class)


def _find_instance_calls(text: str, method_names: Collection[str]) -> Iterator[_InstanceCall]:
    """Yield each call in `text` of one of `method_names` on a newly created instance or on `super()`."""
    called_names = [name for name in method_names if f".{name}(" in text]
    if not called_names:
        return
    pattern = rf"\.({'|'.join(called_names)})$"
    for attribute in parse_tree("python", text).find_all(kind="attribute", regex=pattern):
        call = attribute.parent()
        receiver = attribute.field("object")
        if not call or call.kind() != "call" or not receiver or is_guarded(call):
            continue
        constructor = _get_constructor_name(receiver)
        ancestors = call.ancestors()
        class_name = _get_top_level_class_name(ancestors)
        if constructor == "super" and receiver.text() not in ("super()", f"super({class_name}, self)"):
            continue
        if not _DOTTED_NAME.fullmatch(constructor) or may_be_local(constructor.partition(".")[0], ancestors):
            continue
        name_node = attribute.children()[-1]
        line = get_start_line(name_node)
        column = name_node.range().start.column + 1
        reference = NameReference(name_node.text(), line, column, class_name, read_call_arguments(call))
        yield _InstanceCall(reference, constructor)


def _get_top_level_class_name(ancestors: list[SgNode]) -> str:
    """Return the name of the class among `ancestors`, or "" unless there is exactly one."""
    classes = [node for node in ancestors if node.kind() == "class_definition"]
    if len(classes) != 1:
        return ""
    return get_field_text(classes[0], "name")


def _get_constructor_name(receiver: SgNode) -> str:
    """Return the expression that was called to create `receiver`, or "" if that is not known."""
    value: SgNode | None = receiver
    if receiver.kind() == "identifier":
        value = _find_single_assignment(receiver)
    if value is None or value.kind() != "call":
        return ""
    return get_field_text(value, "function")


def _find_single_assignment(variable: SgNode) -> SgNode | None:
    """Return the value of `variable`, if its scope assigns it once and otherwise only reads it."""
    ancestors = variable.ancestors()
    scope = next((node for node in ancestors if node.kind() in _SCOPE_KINDS), ancestors[-1])
    bindings = []
    for identifier in scope.find_all(kind="identifier", regex=f"^{variable.text()}$"):
        parent = identifier.parent()
        if parent and parent.kind() not in _READING_KINDS:
            bindings.append(parent)
    if len(bindings) != 1 or bindings[0].kind() != "assignment":
        return None
    if get_field_text(bindings[0], "left") != variable.text():
        return None
    return bindings[0].field("right")
