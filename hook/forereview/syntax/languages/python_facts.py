"""The imports and top-level names of a Python module."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from forereview.syntax.facts import FileFacts, Import, Symbol, SymbolKind
from forereview.syntax.parser import find_nodes_by_kind, get_field_text, get_start_line

# Code that may add names to the module at run time: anywhere in the file, and at its top level only.
_DYNAMIC_EXPORT_MARKERS = (
    "globals()",
    "sys.modules[",
    "sys.modules.update",
    "__path__",
    "global_enum",
    "._convert_(",
)
_TOP_LEVEL_DYNAMIC_EXPORT = re.compile(
    r"\b(locals|vars|exec|execfile|setattr|declare_namespace)\b|\bsys\.modules\b"
)
# An exception that a broken import or call raises, a bare `except`, or a variable, which may be any class.
_RELEVANT_EXCEPT_CLAUSE = re.compile(
    r"\b((Import|ModuleNotFound|Attribute|Type|Standard)Error|(Base)?Exception)\b|^except\W*$"
    r"|\b(?!except\b|as\b)(?<!as )([a-z_]\w*|[A-Z_]+)\b(?!\.)"
)
_EXPECTS_FAILURE = re.compile(r"suppress|[rR]aises")
_SKIP_DECORATOR = re.compile(r"@([\w.]+\.)?(xfail|skip|expectedFailure)\b", re.IGNORECASE)
_PLATFORM_CONDITION = re.compile(
    r"\b(sys|os|six|platform)\.(?!path\.|argv)|hasattr|(?i:py[23]|version|windows)"
)
_SYMBOL_KIND_BY_NODE_KIND: dict[str, SymbolKind] = {
    "function_definition": "function",
    "class_definition": "class",
}
_SIMPLE_STATEMENT_KINDS = (
    "expression_statement",
    "assignment",
    "call",
    "exec_statement",
    "type_alias_statement",
)
# The grammar lacks type parameter defaults and `{**a for a in b}`. An error there hides no top-level name.
_HARMLESS_ERROR_PARENT_KINDS = (
    "type_parameter",
    "dictionary",
    "dictionary_splat",
    "dictionary_comprehension",
)
_IMPORT_KINDS = ("import_statement", "import_from_statement")
_SKIPPED_KINDS = ("comment", "string", *_IMPORT_KINDS)


def read_python_facts(root: SgNode) -> FileFacts:
    facts = FileFacts([], {})
    text = root.text()
    has_dynamic_exports = any(marker in text for marker in _DYNAMIC_EXPORT_MARKERS)
    for node in find_nodes_by_kind(root, *_IMPORT_KINDS, "global_statement", "ERROR"):
        if node.kind() == "ERROR":
            parent = node.parent()
            if parent is None or parent.kind() not in _HARMLESS_ERROR_PARENT_KINDS:
                has_dynamic_exports = True
        elif node.kind() == "global_statement":
            for name in find_nodes_by_kind(node, "identifier"):
                _add_symbol(facts, name.text(), Symbol(get_start_line(name), "value"))
        else:
            _add_imports(facts, node)
    for statement in _iter_top_level_statements(root):
        if kind := _SYMBOL_KIND_BY_NODE_KIND.get(statement.kind()):
            _add_symbol(facts, get_field_text(statement, "name"), Symbol(get_start_line(statement), kind))
            continue
        if _TOP_LEVEL_DYNAMIC_EXPORT.search(statement.text()):
            has_dynamic_exports = True
        for name in _find_bound_names(statement):
            _add_symbol(facts, name.text(), Symbol(get_start_line(name), "value"))
    return facts._replace(has_dynamic_exports=has_dynamic_exports or "__getattr__" in facts.symbols)


def is_guarded(node: SgNode) -> bool:
    """Return whether the code around `node` handles its failure, expects it, or may skip `node`."""
    ancestors = node.ancestors()
    is_in_function = any(ancestor.kind() == "function_definition" for ancestor in ancestors)
    return any(_is_guard(ancestor, is_in_function) for ancestor in ancestors)


def _is_guard(node: SgNode, is_in_function: bool) -> bool:
    match node.kind():
        case "try_statement":
            return any(map(_may_catch_reference_error, node.children()))
        case "with_statement":
            header = node.text().partition(":\n")[0]
            return bool(_EXPECTS_FAILURE.search(header))
        case "decorated_definition":
            return any(_SKIP_DECORATOR.match(decorator.text()) for decorator in node.children()[:-1])
        case "if_statement":
            condition = get_field_text(node, "condition")
            is_ordinary_branch = is_in_function or "TYPE_CHECKING" in condition or "__name__" in condition
            return not is_ordinary_branch or bool(_PLATFORM_CONDITION.search(condition))
    return False


def _may_catch_reference_error(clause: SgNode) -> bool:
    if clause.kind() != "except_clause":
        return False
    return bool(_RELEVANT_EXCEPT_CLAUSE.search(clause.text().partition(":")[0]))


def _add_symbol(facts: FileFacts, name: str, symbol: Symbol) -> None:
    """Add `symbol` to `facts`. A `name` that is bound with two different kinds gets the kind "value"."""
    existing = facts.symbols.setdefault(name, symbol)
    if existing.kind != symbol.kind:
        facts.symbols[name] = existing._replace(kind="value")


def _add_imports(facts: FileFacts, statement: SgNode) -> None:
    from_module = "".join(get_field_text(statement, "module_name").replace("\\", "").split())
    parent = statement.parent()
    is_nested = parent is not None and parent.kind() != "module"
    has_guard = is_nested and is_guarded(statement)
    is_local = is_nested and any(node.kind() in _SYMBOL_KIND_BY_NODE_KIND for node in statement.ancestors())
    if from_module and statement.text().endswith("*"):
        facts.imports.append(Import(from_module, "*", "", get_start_line(statement), has_guard))
    for node in statement.field_children("name"):
        name = get_field_text(node, "name") or node.text()
        alias = get_field_text(node, "alias") or name
        line = get_start_line(node)
        if from_module:
            facts.imports.append(Import(from_module, name, alias, line, has_guard))
        else:
            facts.imports.append(Import(name, "", alias, line, has_guard))
        if not is_local:
            _add_symbol(facts, alias.partition(".")[0], Symbol(line, "import"))


def _iter_top_level_statements(root: SgNode) -> Iterator[SgNode]:
    """Yield the statements that run on import, and the header expressions of compound statements."""
    stack = root.children()[::-1]
    while stack:
        node = stack.pop()
        kind = node.kind()
        if kind in _SKIPPED_KINDS:
            continue
        if kind in _SYMBOL_KIND_BY_NODE_KIND or kind in _SIMPLE_STATEMENT_KINDS:
            yield node
        elif kind == "decorated_definition":
            stack += node.field_children("definition")
        elif kind == "block" or kind.endswith(("_statement", "_clause")):
            stack += node.children()[::-1]
        elif node.is_named():
            yield node


def _find_bound_names(statement: SgNode) -> Iterator[SgNode]:
    """Yield the identifiers that `statement` may bind.

    For a header expression or one with `:=`, that is all of them: an extra name only causes a false negative.
    """
    if statement.kind() not in _SIMPLE_STATEMENT_KINDS or ":=" in statement.text():
        yield from find_nodes_by_kind(statement, "identifier")
    assignment: SgNode | None = statement
    if statement.kind() == "expression_statement":
        assignment = statement.child(0)
    while assignment and (target := assignment.field("left")):
        if target.kind() == "identifier":
            yield target
        elif target.kind() not in ("attribute", "subscript"):
            yield from find_nodes_by_kind(target, "identifier")
        # `a = b = 1` nests the second assignment in the first one's value.
        assignment = assignment.field("right")
        if assignment and assignment.kind() != "assignment":
            return
