"""What a formatter may change in each language. A grammar that is not listed has no canonical form."""

import re
from collections.abc import Callable
from typing import NamedTuple


class Boundary(NamedTuple):
    """The position between two tokens, ignoring comments."""

    previous: str
    next: str
    previous_parent_kind: str
    parent_kind: str
    """The kind of the node that contains `next`."""
    has_space: bool
    has_line_break: bool
    """Whether there is a line break or an optional semicolon."""
    starts_statement: bool


class FormattingRules(NamedTuple):
    describe_boundary: Callable[[Boundary], str] = lambda _: ""
    """Return the part of the whitespace that has a meaning. A grammar accepts more than its language does."""
    comma_parents: frozenset[str] = frozenset()
    """The kinds in which a trailing comma is optional."""
    semicolon_parents: frozenset[str] = frozenset()
    """The kinds in which a semicolon is equivalent to a line break."""
    parenthesis_parents: frozenset[str] = frozenset()
    """The kinds in which parentheses around a child only group it."""
    interchangeable_string: re.Pattern[str] | None = None
    """Matches a string literal that has the same value in either kind of quote."""
    wrappers: tuple[tuple[str, str], ...] = (("", ""),)
    """Prefixes and suffixes to try in order. A method may not parse outside a class."""
    unsupported_text: re.Pattern[str] | None = None
    has_preprocessor: bool = False
    is_javascript: bool = False


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A line break after or before these tokens ends a JavaScript or TypeScript statement, or is an error.
_NO_BREAK_AFTER = _split_words(
    "return throw yield break continue async using type declare abstract namespace module interface accessor "
    "readonly public private protected override static get set asserts"
)
_NO_BREAK_BEFORE = _split_words("++ -- => as satisfies is")
_POSTFIX_PARENTS = _split_words("non_null_expression array_type lookup_type type_arguments conditional_type")
_GO_STATEMENT_END = re.compile(r"""[\w)\]}"'`]|\+\+|--""")
_CONTINUED_AFTER = _split_words("( [ { , = && ||")
_CONTINUED_BEFORE = _split_words(") ] } . ?. &. ?:")
_CSS_SEPARATORS = ("", "{", "}", ";", ",", ">")
_OPERATOR_CHARACTERS = "!#$%&*+-./:<=>?@^|~'"


def _describe_javascript_boundary(boundary: Boundary) -> str:
    if not boundary.has_line_break:
        if boundary.previous in ("", "{", "}", ":", ","):
            return ""
        if boundary.starts_statement or boundary.next == "else":
            return "unterminated"
        return ""
    if boundary.previous in _NO_BREAK_AFTER and boundary.next not in ("}", ")", "]", ".", "?", ":"):
        return "\n"
    if boundary.next in _NO_BREAK_BEFORE and not boundary.starts_statement:
        return "\n"
    if boundary.parent_kind in _POSTFIX_PARENTS and boundary.next in ("!", "[", "<", "extends"):
        return "\n"
    return ""


def _describe_go_boundary(boundary: Boundary) -> str:
    if not boundary.has_line_break:
        return ""
    if boundary.next == "}" and boundary.parent_kind != "literal_value":
        return ""
    previous = boundary.previous
    if _GO_STATEMENT_END.fullmatch(previous[-1:]) or _GO_STATEMENT_END.fullmatch(previous):
        return "\n"
    return ""


def _describe_rust_boundary(boundary: Boundary) -> str:
    """A macro can tell `= =` from `==`."""
    if not boundary.parent_kind.startswith("token_") or boundary.has_space:
        return ""
    if boundary.previous[-1:] in _OPERATOR_CHARACTERS and boundary.next[0] in _OPERATOR_CHARACTERS:
        return "joined"
    return ""


def _describe_line_boundary(boundary: Boundary) -> str:
    """Keep each line break that may end a statement, and the space that tells `f (a)` from `f(a)`."""
    if boundary.previous in _CONTINUED_AFTER or boundary.next in _CONTINUED_BEFORE or not boundary.previous:
        return ""
    if boundary.has_line_break:
        return "\n"
    if boundary.has_space and boundary.next in ("(", "[", "::", "@") and boundary.previous[-1].isalnum():
        return " "
    return ""


def _describe_shell_boundary(boundary: Boundary) -> str:
    if not boundary.previous:
        return ""
    if boundary.has_line_break:
        return "\n"
    if boundary.has_space:
        return " "
    return ""


def _describe_css_boundary(boundary: Boundary) -> str:
    if boundary.previous in _CSS_SEPARATORS or boundary.next in _CSS_SEPARATORS:
        return ""
    if boundary.previous == ":" and boundary.previous_parent_kind in ("declaration", "feature_query"):
        return ""
    if boundary.has_space:
        return " "
    return ""


_CLASS_WRAPPERS = (("", ""), ("class Wrapper {\n", "\n}"))
_JAVASCRIPT = FormattingRules(
    _describe_javascript_boundary,
    comma_parents=_split_words(
        "arguments array array_pattern object object_pattern formal_parameters named_imports export_clause "
        "enum_body tuple_type type_parameters"
    ),
    semicolon_parents=_split_words(
        "expression_statement lexical_declaration variable_declaration return_statement throw_statement "
        "break_statement continue_statement debugger_statement do_statement import_statement "
        "export_statement type_alias_declaration function_signature class_body interface_body object_type"
    ),
    parenthesis_parents=_split_words(
        "return_statement throw_statement variable_declarator assignment_expression arrow_function arguments "
        "augmented_assignment_expression array pair jsx_expression ternary_expression binary_expression "
        "spread_element parenthesized_expression"
    ),
    interchangeable_string=re.compile(r"""(?s)".*"|'.*'"""),
    wrappers=(*_CLASS_WRAPPERS, ("wrapper = {\n", "\n}")),
    is_javascript=True,
)
_C = FormattingRules(
    comma_parents=_split_words("initializer_list enumerator_list"),
    wrappers=_CLASS_WRAPPERS,
    # Trigraphs, and a line continuation that only some compilers accept.
    unsupported_text=re.compile(r"\?\?[/=]|\\[ \t]+\n"),
    has_preprocessor=True,
)
RULES_BY_GRAMMAR = {
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "tsx": _JAVASCRIPT,
    "c": _C,
    "cpp": _C,
    "csharp": FormattingRules(
        comma_parents=_split_words("initializer_expression enum_member_declaration_list switch_expression"),
        wrappers=_CLASS_WRAPPERS,
        has_preprocessor=True,
    ),
    "java": FormattingRules(
        comma_parents=_split_words("array_initializer enum_body element_value_array_initializer"),
        wrappers=_CLASS_WRAPPERS,
        # The compiler decodes these line breaks before it finds the end of a comment.
        unsupported_text=re.compile(r"(?i)\\u+000[ad]"),
    ),
    "go": FormattingRules(
        _describe_go_boundary,
        comma_parents=_split_words("argument_list parameter_list literal_value type_parameter_list"),
        semicolon_parents=_split_words("source_file block statement_list field_declaration_list"),
        # With cgo, a comment is C source.
        unsupported_text=re.compile(r'(?m)^[ \t]*+(?:import[ \t(]*+)?"C"'),
    ),
    "rust": FormattingRules(
        _describe_rust_boundary,
        comma_parents=_split_words(
            "arguments parameters array_expression field_initializer_list field_declaration_list use_list "
            "ordered_field_declaration_list enum_variant_list struct_pattern tuple_struct_pattern "
            "slice_pattern type_arguments type_parameters tuple_expression tuple_pattern tuple_type"
        ),
    ),
    "kotlin": FormattingRules(
        _describe_line_boundary,
        comma_parents=_split_words("value_arguments function_value_parameters primary_constructor"),
        wrappers=_CLASS_WRAPPERS,
    ),
    "ruby": FormattingRules(
        _describe_line_boundary,
        comma_parents=_split_words("argument_list array hash"),
        interchangeable_string=re.compile(r"""(["'])[^\\#"']*\1"""),
        unsupported_text=re.compile(r"(?m)^[ \t]*+(?:__END__|=begin)"),
    ),
    "php": FormattingRules(
        comma_parents=_split_words("arguments array_creation_expression formal_parameters match_block"),
        interchangeable_string=re.compile(r"""(["'])[^\\$"']*\1"""),
        wrappers=(("", ""), ("<?php class Wrapper {\n", "\n}")),
        # Whitespace outside the tags is output.
        unsupported_text=re.compile(r"(?si)\?>|\A.+?<\?|__halt_compiler"),
    ),
    "bash": FormattingRules(_describe_shell_boundary),
    "css": FormattingRules(_describe_css_boundary, interchangeable_string=re.compile(r"""(["'])[^"']*\1""")),
}
