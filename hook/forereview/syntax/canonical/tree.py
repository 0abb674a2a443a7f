"""The canonical form of a text with an ast-grep grammar: its nodes and tokens, without optional ones."""

import re
from functools import cache

from ast_grep_py import SgNode

from forereview.syntax.canonical import javascript
from forereview.syntax.canonical.rules import RULES_BY_GRAMMAR, Boundary, FormattingRules
from forereview.syntax.parse_errors import find_first_error
from forereview.syntax.parser import can_parse, parse_tree

_LITERAL_KIND = re.compile(
    r"(?<!concatenated_)(?<!chained_)(?<!template_)string|char|rune|heredoc|nowdoc|regex|symbol|subshell|shell_command"
    r"|template_literal_type|^expansion$|integer_value|float_value|comment"
)
# The whitespace around these comments decides whether they apply.
_POSITIONAL_COMMENT = re.compile(r"#!|//go:(?:build|generate)|//line |// ?\+build|#.*coding[:=]")
_STATEMENT_PARENTS = frozenset(
    (
        "program",
        "statement_block",
        "class_body",
        "switch_case",
        "switch_default",
        "interface_body",
        "object_type",
    )
)
# A single element's comma makes `(a,)` a tuple in Rust, and `type T[P *C,]` a generic type in Go.
_SINGLETON_COMMA_KINDS = ("tuple_expression", "tuple_pattern", "tuple_type", "type_parameter_list")
_QUOTED_KINDS = ("string", "encapsed_string", "string_value")
_WHITESPACE = " \t\n"


def canonicalize_tree(grammar: str, text: str) -> list[str] | None:
    """Return the canonical form of `text`, or None if it does not parse without errors."""
    rules = RULES_BY_GRAMMAR[grammar]
    if rules.unsupported_text and rules.unsupported_text.search(text):
        return None
    for prefix, suffix in rules.wrappers:
        source = f"{prefix}{text}{suffix}\n"
        if grammar == "php" and not source.startswith("<?php"):
            continue
        if not can_parse(grammar, source):
            return None
        root = parse_tree(grammar, source)
        if find_first_error(root) is None:
            try:
                return [prefix, *_TreeWriter(rules, source).write_root(root)]
            except RecursionError, ValueError:
                return None
    return None


@cache
def _is_literal_kind(kind: str) -> bool:
    return _LITERAL_KIND.search(kind) is not None


class _TreeWriter:
    """Follows the tree through the source, so that text which belongs to no node is written too."""

    def __init__(self, rules: FormattingRules, source: str) -> None:
        self._rules = rules
        self._source = source
        self._items: list[str] = []
        self._pending_comments: list[str] = []
        """Written with the next token, since an optional semicolon decides which node contains a comment."""
        self._offset = 0
        self._previous_token = ""
        self._previous_parent_kind = ""
        self._has_space = False
        self._has_line_break = False
        self._starts_statement = False
        self._is_in_directive = False

    def write_root(self, root: SgNode) -> list[str]:
        self._write_children(root.children(), root.kind(), "")
        return [*self._items, *self._pending_comments, self._source[self._offset :].strip(_WHITESPACE)]

    def _write_node(self, node: SgNode, kind: str, parent_kind: str) -> None:
        children = node.children()
        if not children or _is_literal_kind(kind):
            self._write_leaf(node.text(), kind, parent_kind)
        elif self._rules.is_javascript and (inner := javascript.unwrap_node(node, parent_kind, self._rules)):
            self._write_unwrapped(node, inner, parent_kind)
        else:
            self._items.append(f"<{kind}")
            self._write_children(children, kind, parent_kind)
            self._items.append(">")

    def _write_unwrapped(self, node: SgNode, inner: SgNode, parent_kind: str) -> None:
        """Write `inner` in place of `node`, whose other children are optional punctuation."""
        for child in node.children():
            if child.is_named():
                self._write_node(inner, inner.kind(), parent_kind)
            else:
                self._write_boundary(child.text(), node.kind())

    def _write_children(self, children: list[SgNode], kind: str, parent_kind: str) -> None:
        if kind == "jsx_element":
            self._write_jsx_children(children)
            return
        kinds = [child.kind() for child in children]
        comma_index = self._find_optional_comma(kinds, kind, parent_kind)
        has_optional_semicolons = kind in self._rules.semicolon_parents and parent_kind != "for_statement"
        for index, (child, child_kind) in enumerate(zip(children, kinds, strict=True)):
            if index == comma_index:
                self._write_boundary(",", kind)
            elif (child_kind == ";" and has_optional_semicolons) or self._is_guard_semicolon(
                child_kind, kind
            ):
                self._read_gap(";")
                self._has_line_break = True
            else:
                if kind in _STATEMENT_PARENTS and child.is_named() and "comment" not in child_kind:
                    self._starts_statement = True
                self._write_node(child, child_kind, kind)

    def _is_guard_semicolon(self, kind: str, parent_kind: str) -> bool:
        """Return whether the next node is the `;` that precedes a bracket in code without semicolons."""
        if (
            kind != "empty_statement"
            or parent_kind not in _STATEMENT_PARENTS
            or not self._rules.is_javascript
        ):
            return False
        return javascript.GUARD_SEMICOLON.match(self._source, self._offset) is not None

    def _find_optional_comma(self, kinds: list[str], parent_kind: str, grandparent_kind: str) -> int | None:
        """Return the index in `kinds` of a trailing comma that has no meaning."""
        if parent_kind not in self._rules.comma_parents:
            return None
        indexes = [index for index, kind in enumerate(kinds) if "comment" not in kind]
        if len(indexes) < 4:
            return None
        element, comma, closer = (kinds[index] for index in indexes[-3:])
        if comma != "," or closer not in (")", "]", "}", ">"):
            return None
        if element in (",", "rest_pattern", "base_field_initializer"):
            return None
        # Without its comma, `<T,>() => a` starts an element in TSX.
        is_arrow_generic = (parent_kind, grandparent_kind) == ("type_parameters", "arrow_function")
        if (parent_kind in _SINGLETON_COMMA_KINDS or is_arrow_generic) and kinds.count(",") == 1:
            return None
        return indexes[-2]

    def _write_jsx_children(self, children: list[SgNode]) -> None:
        """Write the children of a JSX element, with its text as it is rendered."""
        text = ""
        for index, child in enumerate(children):
            kind = child.kind()
            if kind in ("jsx_text", "html_character_reference"):
                continue
            if index > 0:
                raw_text = javascript.JSX_TEXT.match(self._source, self._offset)
                assert raw_text is not None
                self._offset = raw_text.end()
                text += javascript.render_jsx_text(raw_text[0])
                if space := javascript.JSX_SPACE.match(self._source, self._offset):
                    self._offset = space.end()
                    text += " "
                    continue
            self._items.append(f"text {text}")
            text = ""
            self._write_node(child, kind, "jsx_element")

    def _write_leaf(self, token: str, kind: str, parent_kind: str) -> None:
        if "comment" in kind:
            self._write_comment(token)
            return
        # Some grammars have tokens for line breaks.
        if not token.strip(_WHITESPACE) and not _is_literal_kind(kind):
            return
        self._write_boundary(token, parent_kind)
        self._items += self._pending_comments
        self._pending_comments.clear()
        pattern = self._rules.interchangeable_string
        if pattern and kind in _QUOTED_KINDS and pattern.fullmatch(token):
            self._items.append(javascript.normalize_string(token, parent_kind))
        elif kind == "preproc_arg":
            self._items.append(f"{kind} {token.rstrip(_WHITESPACE)}")
        else:
            self._items.append(f"{kind} {token}")

    def _write_comment(self, token: str) -> None:
        comment = token.strip(_WHITESPACE)
        is_at_start = self._offset == 0
        gap = self._read_gap(comment)
        if _POSITIONAL_COMMENT.match(comment):
            self._pending_comments.append(f"position {gap} {self._source[self._offset : self._offset + 2]}")
        lines = [line.strip(_WHITESPACE) for line in comment.split("\n")]
        self._pending_comments.append(f"comment {is_at_start or '\n' in gap} {'\n'.join(lines)}")
        if len(lines) > 1:
            self._has_line_break = True

    def _write_boundary(self, token: str, parent_kind: str) -> None:
        """Advance past `token`, and write the whitespace before it if that has a meaning."""
        self._read_gap(token)
        previous = self._previous_token
        boundary = Boundary(
            previous,
            token,
            self._previous_parent_kind,
            parent_kind,
            self._has_space,
            self._has_line_break,
            self._starts_statement,
        )
        if description := self._rules.describe_boundary(boundary):
            self._items.append(f"boundary {description}")
        if (
            not self._has_space
            and previous[-1:].isalnum()
            and token[:1].isalnum()
            and not self._has_line_break
        ):
            self._items.append("joined")
        if self._rules.has_preprocessor and token.startswith("#"):
            self._items.append(f"directive {self._has_line_break or not previous}")
            self._is_in_directive = True
        self._previous_token = token
        self._previous_parent_kind = parent_kind
        self._has_space = self._has_line_break = self._starts_statement = False

    def _read_gap(self, token: str) -> str:
        """Advance past `token`, and return the text before it."""
        start = self._source.index(token, self._offset)
        gap = self._source[self._offset : start]
        self._offset = start + len(token)
        if not gap:
            return gap
        # After a space, a line continuation is only more space.
        gap = gap.replace(" \\\n", " ")
        self._has_space = True
        if gap.strip(_WHITESPACE):
            self._items.append(f"gap {gap}")
        if "\n" in gap:
            self._has_line_break = True
            if self._is_in_directive:
                self._items.append("end of directive")
                self._is_in_directive = gap.count("\n") == gap.count("\\\n")
        return gap
