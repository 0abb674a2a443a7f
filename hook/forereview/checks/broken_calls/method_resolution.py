"""Find the class that a Python class inherits a method from, where that is certain."""

import re
from typing import NamedTuple

from ast_grep_py import SgNode

from forereview.index.resolver import MAX_RESOLUTION_DEPTH, UNKNOWN_TARGET, ImportTarget, NameResolver
from forereview.syntax.parser import find_nodes_by_kind, get_field_text, parse_tree


class _ClassDefinition(NamedTuple):
    bases: list[str]
    members: set[str]
    """A superset of the names that the class body binds."""
    has_default_construction: bool
    """Whether calling the class runs `__init__` and returns an instance of it."""


class ClassHierarchy:
    def __init__(self, resolver: NameResolver) -> None:
        self._resolver = resolver
        self._classes_by_path: dict[str, dict[str, _ClassDefinition]] = {}

    def resolve_method(
        self, owner: ImportTarget, name: str, *, is_new_instance: bool = False, is_super: bool = False
    ) -> ImportTarget:
        """Return the definition of method `name` of the class `owner`, or an unknown target.

        `is_new_instance` means that the receiver is the result of calling the class. `is_super` skips the
        definition in `owner` itself.
        """
        has_other_bases = False
        for depth in range(MAX_RESOLUTION_DEPTH):
            definition = self._find_class(owner)
            if definition is None or (is_new_instance and not definition.has_default_construction):
                break
            if self.is_shadowed(owner.module.path, name):
                break
            if name in definition.members and not (is_super and depth == 0):
                return owner._replace(name=f"{owner.name}.{name}")
            # After the first of several bases, any of the others may be next in the resolution order.
            if has_other_bases or not definition.bases:
                break
            has_other_bases = len(definition.bases) > 1
            owner = self._resolver.resolve_name(owner.module.path, definition.bases[0])
        return UNKNOWN_TARGET

    def is_shadowed(self, path: str, name: str) -> bool:
        """Return whether the file `path` assigns to an attribute `name`, which would hide the method."""
        text = self._resolver.snapshot.read_text(path) or ""
        return re.search(rf"\.{re.escape(name)} *(:.*)?=(?!=)", text) is not None

    def _find_class(self, target: ImportTarget) -> _ClassDefinition | None:
        if not target.is_found:
            return None
        path = target.module.path
        if path not in self._classes_by_path:
            self._classes_by_path[path] = _parse_classes(self._resolver.snapshot.read_text(path) or "")
        return self._classes_by_path[path].get(target.name)


def _parse_classes(text: str) -> dict[str, _ClassDefinition]:
    """Return the top-level classes of `text`, by name."""
    classes = {}
    for statement in parse_tree("python", text).children():
        node = statement.field("definition") or statement
        if node.kind() == "class_definition":
            classes[get_field_text(node, "name")] = _read_class(node, is_decorated=node is not statement)
    return classes


def _read_class(node: SgNode, is_decorated: bool) -> _ClassDefinition:
    members: set[str] = set()
    for statement in node.field_children("body")[0].children():
        if name := get_field_text(statement.field("definition") or statement, "name"):
            members.add(name)
        else:
            members.update(identifier.text() for identifier in find_nodes_by_kind(statement, "identifier"))
    if is_decorated:
        # A decorator such as `@dataclass` may generate a constructor.
        members.add("__init__")

    bases = []
    for argument_list in node.field_children("superclasses"):
        for base in argument_list.children():
            if base.is_named() and base.kind() != "comment":
                bases.append(base.text().partition("[")[0])
    has_metaclass = any(base.startswith("metaclass") for base in bases)
    return _ClassDefinition(bases, members, "__new__" not in members and not has_metaclass)
