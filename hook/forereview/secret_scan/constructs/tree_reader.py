"""Reads from a syntax tree the constructs that enclose a literal.

Grammars name their nodes differently but share operators, so one reader serves code, JSON, YAML and HCL.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from ast_grep_py import SgNode

from forereview.secret_scan.constructs.roles import (
    Argument,
    Construct,
    Element,
    Key,
    Operand,
    extract_last_name,
)

type Position = tuple[int, int]  # Line and column, from 0.

_ASSIGNMENTS = frozenset("= : := => <- ||= ??= ?= to".split())
_FALLBACKS = frozenset("|| ?? ?: or".split())
_COMPARISONS = frozenset("== === != !==".split())
_ARGUMENT_LISTS = frozenset("arguments argument_list value_arguments function_arguments".split())
_SEQUENCES = frozenset(
    "tuple list set array array_literal list_literal array_expression tuple_expression array_initializer "
    "array_creation_expression initializer_list initializer_expression literal_value sequence_expression "
    "expression_list block_sequence flow_sequence".split()
)
_LABELS = frozenset(("keyword", "label"))  # In Elixir and Dart, these include the colon.
_LITERAL_KIND = "string|scalar|template_literal|quoted_content|str_text"
_BOUNDARY_KIND = "statement|definition|^jsx_.*element|subscript|index_expression|element_(?:reference|access)"
_MAX_DEPTH = 200
_MAX_SIBLINGS = 40


class _Frame:
    """A node on the path from the root to a literal, and the index of the next one among its children."""

    def __init__(self, node: SgNode) -> None:
        self.node = node
        self.kind = node.kind()
        self.children = [child for child in node.children() if "comment" not in child.kind()]
        self.index = -1

    @cached_property
    def item_indexes(self) -> list[int]:
        """The indexes of the children that are not punctuation."""
        return [
            index
            for index, child in enumerate(self.children)
            if child.is_named() and not child.kind().endswith(("_start", "_end"))
        ]

    @cached_property
    def entries(self) -> dict[str, str]:
        """The keys of a mapping, with the source text of their values."""
        entries = {}
        for child in self.children[:_MAX_SIBLINGS]:
            if match := re.match(r"""[:"']?([\w:-]+?)["']?\s*(?:=>|[:=])\s*(\S*)""", child.text()[:200]):
                entries[match[1]] = match[2]
        return entries

    def get_entries(self) -> dict[str, str]:
        return self.entries


class ConstructReader:
    """Reads one tree. If positions are requested in ascending order, each node is expanded only once."""

    def __init__(self, root: SgNode) -> None:
        self._root = root
        self._frames = [_Frame(root)]

    def read_constructs(self, position: Position, length: int) -> Iterator[Construct] | None:
        """Return the constructs around the `length` characters at `position`, if those are one literal."""
        self._descend_to_position(position)
        for frame in reversed(self._frames[-3:]):
            # A literal's node may include its quotes and a prefix.
            if re.search(_LITERAL_KIND, frame.kind) and 0 <= len(frame.node.text()) - length <= 8:
                return self._read_enclosing_constructs()
        return None

    def _descend_to_position(self, position: Position) -> None:
        """Update `_frames` to the path to the node at `position`, reusing the common ancestors."""
        for depth in range(_MAX_DEPTH):
            frame = self._frames[depth]
            index = bisect_right(frame.children, position, key=_get_start) - 1
            if index >= 0 and _get_end(frame.children[index]) <= position:
                index = -1
            if index != frame.index:
                frame.index = index
                del self._frames[depth + 1 :]
                if index >= 0:
                    self._frames.append(_Frame(frame.children[index]))
            if index < 0:
                return

    def _read_enclosing_constructs(self) -> Iterator[Construct]:
        for depth in reversed(range(1, len(self._frames) - 1)):
            frame = self._frames[depth]
            parent = self._frames[depth - 1]
            previous = frame.children[max(frame.index - 1, 0)]
            operator = ""
            if frame.index > 0 and previous.is_leaf():
                operator = previous.text()
            if re.search("conditional|ternary", frame.kind) and operator not in _FALLBACKS:
                continue
            if operator in _ASSIGNMENTS or (frame.index > 0 and previous.kind() in _LABELS):
                yield Key(self._read_target(depth), parent.get_entries)
            elif operator in _FALLBACKS or operator in _COMPARISONS:
                yield Operand(frame.children[frame.index - 2].text(), operator in _FALLBACKS)
            elif frame.kind in _ARGUMENT_LISTS:
                yield self._read_argument(depth)
            elif frame.kind in _SEQUENCES and len(frame.item_indexes) > 1:
                if frame.kind != "expression_list" or not self._is_unpacked(depth - 1):
                    yield _read_element(frame)
            elif frame.kind == "call" and previous.kind() in _ARGUMENT_LISTS:
                yield Operand(previous.text(), is_fallback=True)  # Ruby's `fetch(name) { default }`.
            elif frame.kind == "block" and frame.children[0].kind() == "identifier":
                labels = [child.text() for child in frame.children if child.kind() == "string_lit"]
                yield Key(extract_last_name("".join(labels[-1:])))  # An HCL block.
            elif frame.kind == "return_statement":
                yield Key(self._read_function_name(depth))
                return
            elif _is_key(frame) or re.search(_BOUNDARY_KIND, frame.kind):
                return

    def _read_target(self, depth: int) -> str:
        """Return the name that the assignment at `depth` assigns the literal to."""
        frame = self._frames[depth]
        if self._is_unpacked(depth):
            targets = self._read_left_side(depth).split(",")
            position = _read_element(self._frames[depth + 1]).position
            return extract_last_name("".join(targets[position : position + 1]))
        for field in ("key", "left", "name", "pattern", "declarator"):
            if target := frame.node.field(field):
                return extract_last_name(target.text())
        # A type annotation follows the name.
        return extract_last_name(re.split(r":\s", self._read_left_side(depth))[0])

    def _read_left_side(self, depth: int) -> str:
        frame = self._frames[depth]
        children = frame.children[max(0, frame.index - 8) : frame.index]
        return " ".join(child.text()[-200:] for child in children if child.text() not in _ASSIGNMENTS)

    def _is_unpacked(self, depth: int) -> bool:
        """Return whether the assignment at `depth` has several targets, as in `user, password = ...`."""
        return self._frames[depth + 1].kind == "expression_list" and "," in self._read_left_side(depth)

    def _read_argument(self, depth: int) -> Argument:
        frame = self._frames[depth]
        call_depth = depth - 1
        if self._frames[call_depth].kind == "call_suffix":
            call_depth -= 1
        callee = self._read_left_side(call_depth)[-200:]
        position = _read_element(frame).position
        arguments = [frame.children[index].text()[:200] for index in frame.item_indexes[:_MAX_SIBLINGS]]
        if not 0 <= position < len(arguments):
            return Argument("", 0, [""])
        parameters = self._parameters_by_function.get(extract_last_name(callee), [])
        return Argument(callee, position, arguments, "".join(parameters[position : position + 1]))

    def _read_function_name(self, depth: int) -> str:
        for frame in reversed(self._frames[:depth]):
            if re.search("function|method|lambda", frame.kind):
                name = frame.node.field("name")
                if name is None:
                    return ""
                return name.text()
        return ""

    @cached_property
    def _parameters_by_function(self) -> dict[str, list[str]]:
        """The parameters' names for each function at the top level or in a top-level class."""
        parameters_by_function = {}
        nodes = self._root.children()
        for _ in range(3):
            nested_nodes = []
            for node in nodes:
                name = node.field("name")
                parameters = node.field("parameters")
                if name and parameters:
                    parameters_by_function[name.text()] = _read_parameter_names(parameters)
                elif re.search("class|export|decorated|block", node.kind()):
                    nested_nodes += node.children()
            nodes = nested_nodes
        return parameters_by_function


def _read_parameter_names(parameters: SgNode) -> list[str]:
    parameter_names = []
    for parameter in parameters.children():
        if parameter.is_named() and parameter.text() not in ("self", "cls", "&self"):
            name = parameter.field("name") or parameter
            parameter_names.append(extract_last_name(re.split("[:=]", name.text())[0]))
    return parameter_names


def _read_element(frame: _Frame) -> Element:
    position = bisect_right(frame.item_indexes, frame.index) - 1
    previous = ""
    if position > 0:
        previous = frame.children[frame.item_indexes[position - 1]].text()[:200].removeprefix("- ")
    return Element(position, len(frame.item_indexes), previous)


def _is_key(frame: _Frame) -> bool:
    """Return whether the literal is on the left of an assignment or a comparison."""
    following = frame.children[frame.index + 1 : frame.index + 2]
    return any(child.kind() in _ASSIGNMENTS or child.kind() in _COMPARISONS for child in following)


def _get_start(node: SgNode) -> Position:
    start = node.range().start
    return start.line, start.column


def _get_end(node: SgNode) -> Position:
    end = node.range().end
    return end.line, end.column
