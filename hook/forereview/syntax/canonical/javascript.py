"""Equivalent spellings in JavaScript and TypeScript, between which formatters convert."""

import re

from ast_grep_py import SgNode

from forereview.syntax.canonical.rules import FormattingRules

JSX_TEXT = re.compile(r"[^<{]*")
JSX_SPACE = re.compile(r"""\{(?:" "|' ')\}""")
GUARD_SEMICOLON = re.compile(r"\s*;[(\[`]")

_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*", re.ASCII)
_OPERAND_KINDS = ("binary_expression", "call_expression", "member_expression", "identifier")
_JSX_KINDS = ("jsx_element", "jsx_self_closing_element")


def unwrap_node(node: SgNode, parent_kind: str, rules: FormattingRules) -> SgNode | None:
    """Return the only operand of `node` if the punctuation around it is optional."""
    kind = node.kind()
    if kind not in ("parenthesized_expression", "formal_parameters", "union_type"):
        return None
    operands = [child for child in node.children() if child.is_named()]
    if len(operands) != 1:
        return None
    operand = operands[0]
    if kind == "union_type":
        # A wrapped union starts with `|`.
        return operand
    if kind == "formal_parameters":
        return _unwrap_parameter(node, operand, parent_kind)
    if parent_kind in rules.parenthesis_parents and _is_grouping_only(node, operand, parent_kind):
        return operand
    return None


def _unwrap_parameter(parameters: SgNode, parameter: SgNode, parent_kind: str) -> SgNode | None:
    """Return the identifier of `(name) =>`, which equals `name =>`."""
    if parent_kind != "arrow_function" or not _IDENTIFIER.fullmatch(parameter.text()):
        return None
    arrow = parameters.next()
    previous = parameters.prev()
    if arrow is None or arrow.kind() != "=>" or (previous and previous.kind() != "async"):
        return None
    return parameter.child(0) or parameter


def _is_grouping_only(node: SgNode, operand: SgNode, parent_kind: str) -> bool:
    """Return False if the parentheses may have a meaning that the shape of the tree does not show."""
    kind = operand.kind()
    parent = node.parent()
    if kind in _JSX_KINDS:
        return True
    if parent_kind == "binary_expression":
        operators = {_get_operator(parent), _get_operator(operand)}
        return kind in _OPERAND_KINDS and operators.isdisjoint(("??", "**", "<", ">", "in", "instanceof"))
    if parent_kind in ("ternary_expression", "assignment_expression") and _is_first_child(node, parent):
        return parent_kind == "ternary_expression" and kind in _OPERAND_KINDS
    return kind not in ("sequence_expression", "object") or parent_kind != "arrow_function"


def _is_first_child(node: SgNode, parent: SgNode | None) -> bool:
    return parent is not None and parent.child(0) == node


def _get_operator(node: SgNode | None) -> str:
    if node and (operator := node.field("operator")):
        return operator.kind()
    return ""


def normalize_string(literal: str, parent_kind: str) -> str:
    """Return the content of `literal`, without its quotes and the escapes that they require."""
    content = literal[1:-1]
    # A backslash is an ordinary character in a JSX attribute.
    if parent_kind != "jsx_attribute":
        content = re.sub(r"""(?s)\\(["'])|(\\.)""", r"\1\2", content)
    return f"quoted {content}"


def render_jsx_text(text: str) -> str:
    """Return `text` as JSX renders it: indentation is dropped, and a line break between words is a space."""
    if "\n" not in text:
        return text
    first, *middle, last = text.split("\n")
    lines = [first.rstrip(" \t"), *(line.strip(" \t") for line in middle), last.lstrip(" \t")]
    return " ".join(line for line in lines if line)
