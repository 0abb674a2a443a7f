"""The signatures of a Python module's functions, and whether a call matches one."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ast_grep_py import SgNode

from forereview.syntax.parser import find_nodes_by_kind, get_field_text, get_start_line, parse_tree

if TYPE_CHECKING:
    from inspect import Parameter, Signature

_BINDING_BY_DECORATOR = {"@staticmethod": "static", "@classmethod": "class"}
_SIGNATURE_PRESERVING_DECORATOR = re.compile(
    r"@((functools|contextlib|typing)\.)?((lru_)?cache|(async)?contextmanager|final|override)(\(.*\))?"
)


class FunctionSignature(NamedTuple):
    """A function's parameter list as text. A node would keep the file's entire tree in memory."""

    line: int
    parameters: str
    binding: str
    """`function`, or for a method `instance`, `class` or `static`."""

    def is_compatible_with(self, old: FunctionSignature) -> bool:
        """Return whether this signature equals `old`, except for appended parameters with defaults."""
        if self.binding != old.binding:
            return False
        if self.parameters == old.parameters:
            return True
        old_parameters = _list_parameters(old.parameters)
        new_parameters = _list_parameters(self.parameters)
        if new_parameters[: len(old_parameters)] != old_parameters:
            return False
        appended_parameters = new_parameters[len(old_parameters) :]
        return all(parameter.default is not parameter.empty for parameter in appended_parameters)

    def find_call_error(self, positional_count: int, keywords: tuple[str, ...], is_bound: bool) -> str:
        """Return the message of the `TypeError` that the call would raise, or "" if it is valid.

        `is_bound` is whether the function is called on an instance, which supplies `self`.
        """
        signature = _parse_signature(self.parameters)
        if signature is None:
            return ""
        if self.binding == "class" or (self.binding == "instance" and is_bound):
            positional_count += 1
        try:
            signature.bind(*range(positional_count), **dict.fromkeys(keywords))
        except TypeError as error:
            return str(error)
        return ""


class _NameBinding(NamedTuple):
    name: str
    signature: FunctionSignature | None
    """None if an assignment or a decorator may have changed the signature."""


def find_signatures(text: str) -> dict[str, FunctionSignature]:
    """Return, by dotted name, the functions and methods in `text` whose `def` alone sets their signature.

    A class is listed with the signature of its `__init__`.
    """
    bindings = list(_find_bindings(parse_tree("python", text), class_name=""))
    binding_counts = Counter(binding.name for binding in bindings)
    return {name: signature for name, signature in bindings if signature and binding_counts[name] == 1}


def _find_bindings(body: SgNode, class_name: str) -> Iterator[_NameBinding]:
    """Yield the names that `body` binds. It is the body of `class_name`, or the module if that is empty."""
    for statement in body.children():
        if statement.kind() == "expression_statement" and (expression := statement.child(0)):
            # `parse = cached(parse)` is equivalent to a decorator.
            yield _NameBinding(_qualify_name(class_name, get_field_text(expression, "left")), None)
        node = statement
        decorators = []
        if definition := statement.field("definition"):
            node = definition
            decorators = [child.text() for child in statement.children()[:-1]]
        if node.kind() == "function_definition":
            name = _qualify_name(class_name, get_field_text(node, "name"))
            yield _NameBinding(name, _read_signature(node, decorators, is_method=bool(class_name)))
        elif node.kind() == "class_definition" and not class_name:
            yield from _find_class_bindings(node, decorators)


def _qualify_name(class_name: str, name: str) -> str:
    return f"{class_name}.{name}".removeprefix(".")


def _read_signature(function: SgNode, decorators: list[str], is_method: bool) -> FunctionSignature | None:
    """Return the signature of `function`, or None if one of `decorators` may change it."""
    decorators = [text for text in decorators if not _SIGNATURE_PRESERVING_DECORATOR.fullmatch(text)]
    if any(text not in _BINDING_BY_DECORATOR for text in decorators):
        return None
    if decorators:
        binding = _BINDING_BY_DECORATOR[decorators[0]]
    elif is_method:
        binding = "instance"
    else:
        binding = "function"
    return FunctionSignature(get_start_line(function), get_field_text(function, "parameters"), binding)


def _find_class_bindings(class_node: SgNode, decorators: list[str]) -> Iterator[_NameBinding]:
    """Yield the members of `class_node`, then the class itself if calling it only calls `__init__`."""
    body = class_node.field("body")
    if not body:
        return
    class_name = get_field_text(class_node, "name")
    members = list(_find_bindings(body, class_name))
    yield from members
    if decorators or "metaclass" in get_field_text(class_node, "superclasses"):
        return
    if any(member.name == f"{class_name}.__new__" for member in members):
        return
    for member in members:
        if member.name == f"{class_name}.__init__":
            yield _NameBinding(class_name, member.signature)


def _list_parameters(parameter_list: str) -> list[Parameter]:
    signature = _parse_signature(parameter_list)
    if signature is None:
        return []
    return list(signature.parameters.values())


@lru_cache(maxsize=1024)
def _parse_signature(parameter_list: str) -> Signature | None:
    """Return the signature for source text such as `(a, b=1)`, or None if it is invalid."""
    from inspect import Parameter, Signature

    root = parse_tree("python", f"def f{parameter_list}: ...")
    parameters: list[Parameter] = []
    is_keyword_only = False
    try:
        for node in find_nodes_by_kind(root, "parameters")[0].children():
            text = re.split("[:=]", node.text(), maxsplit=1)[0].strip()
            if text == "/":
                parameters = [parameter.replace(kind=Parameter.POSITIONAL_ONLY) for parameter in parameters]
            elif text.startswith("*"):
                is_keyword_only = True
                if text.startswith("**"):
                    parameters.append(Parameter(text.lstrip("* "), Parameter.VAR_KEYWORD))
                elif text != "*":
                    parameters.append(Parameter(text.lstrip("* "), Parameter.VAR_POSITIONAL))
            elif node.is_named() and not text.startswith(("#", "\\")):
                parameter = Parameter(text, Parameter.POSITIONAL_OR_KEYWORD)
                if is_keyword_only:
                    parameter = parameter.replace(kind=Parameter.KEYWORD_ONLY)
                if node.field("value"):
                    parameter = parameter.replace(default=...)
                parameters.append(parameter)
        return Signature(parameters)
    except ValueError, IndexError:
        return None
