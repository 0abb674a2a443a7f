"""Detect infinitely recursive ast-grep utility rules, which overflow its stack and abort the process."""

from collections.abc import Iterator
from typing import Any, NamedTuple

_RELATIONS = ("inside", "has", "precedes", "follows")


class _UtilityReference(NamedTuple):
    name: str
    relations: frozenset[str]
    """The relational rules that lead to the reference. Each moves to another node."""

    @property
    def can_revisit_node(self) -> bool:
        if not self.relations:
            return True
        return self.relations >= {"inside", "has"} or self.relations >= {"precedes", "follows"}


def find_infinite_recursion(utilities: dict[str, Any]) -> str | None:
    """Return the name of a rule in `utilities` that can reach itself at the same node, if there is one."""
    references_by_name = {name: list(_find_references(rule, frozenset())) for name, rule in utilities.items()}
    for name, direct_references in references_by_name.items():
        visited = set(direct_references)
        stack = list(direct_references)
        while stack:
            reference = stack.pop()
            if reference.name == name and reference.can_revisit_node:
                return name
            for nested in references_by_name.get(reference.name, ()):
                indirect = _UtilityReference(nested.name, reference.relations | nested.relations)
                if indirect not in visited:
                    visited.add(indirect)
                    stack.append(indirect)
    return None


def _find_references(rule: object, relations: frozenset[str]) -> Iterator[_UtilityReference]:
    """Yield the `matches` references in `rule`, which is itself reached through `relations`."""
    if isinstance(rule, list):
        for item in rule:
            yield from _find_references(item, relations)
    elif isinstance(rule, dict):
        for key, value in rule.items():
            if key == "matches" and isinstance(value, str):
                yield _UtilityReference(value, relations)
            elif key == "matches" and isinstance(value, dict):
                yield from (_UtilityReference(name, relations) for name in value)
            yield from _find_references(value, relations | _get_relations(key))


def _get_relations(key: str) -> set[str]:
    if key == "ofRule":
        # `ofRule` is tested on every sibling, including the node itself.
        return {"precedes", "follows"}
    return {key}.intersection(_RELATIONS)
