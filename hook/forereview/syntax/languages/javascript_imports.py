"""The imports of a JavaScript or TypeScript module, and its calls to the members of imported modules."""

import re
from collections.abc import Collection, Iterator

from ast_grep_py import SgNode

from forereview.syntax.facts import Import, NameReference
from forereview.syntax.parser import find_nodes_by_kind, get_field_text, get_start_line

_GUARD_KINDS = (
    "try_statement",
    "if_statement",
    "ternary_expression",
    "binary_expression",
    "switch_statement",
)
_EXPECTS_FAILURE = re.compile(r"throws|toThrow|rejects|\.throw\b|\.catch\(")
_MAX_ASSERTION_LENGTH = 300


def get_module_specifier(node: SgNode | None) -> str:
    """Return the value of the string literal `node`, or "" if it is not one or has a scheme like `node:`."""
    if not node or node.kind() != "string":
        return ""
    specifier = node.text()[1:-1]
    if ":" in specifier:
        return ""
    return specifier


def read_import_statement(statement: SgNode) -> Iterator[Import]:
    """Yield an import of the module itself, then one for each name that `statement` binds."""
    source = statement.field("source")
    module = get_module_specifier(source or statement.find(kind="string"))
    if not module:
        return
    previous = statement.prev()
    has_ts_directive = previous is not None and "@ts-" in previous.text()
    module_import = Import(module, "", "", get_start_line(source or statement), is_guarded=has_ts_directive)
    yield module_import
    for node in find_nodes_by_kind(statement, "import_specifier", "import_clause", "namespace_import"):
        first_child = node.child(0)
        if node.kind() == "import_specifier":
            name = get_field_text(node, "name").strip("'\"")
            alias = get_field_text(node, "alias") or name
            yield module_import._replace(name=name, alias=alias, line=get_start_line(node))
        elif node.kind() == "namespace_import":
            yield module_import._replace(alias=node.children()[-1].text())
        elif first_child and first_child.kind() == "identifier":
            # Bundlers synthesize a default export for a module that has none.
            yield module_import._replace(
                name="default",
                alias=first_child.text(),
                line=get_start_line(first_child),
                allows_missing_name=True,
            )


def read_import_call(call: SgNode) -> Iterator[Import]:
    """Yield the imports of `call`, which is `require(...)` or `import(...)`."""
    arguments = call.field("arguments")
    if not arguments:
        return
    module = get_module_specifier(arguments.child(1))
    if not module:
        return
    ancestors = call.ancestors()
    module_import = Import(
        module, "", "", get_start_line(call), is_guarded=_is_guarded(ancestors), allows_missing_name=True
    )
    parent = ancestors[0]
    target = None
    if parent.kind() == "variable_declarator":
        target = parent.field("name")
    if target and target.kind() == "identifier":
        yield module_import._replace(alias=target.text())
    else:
        yield module_import
    if get_field_text(call, "function") != "require":
        return
    if parent.kind() == "member_expression":
        yield module_import._replace(name=get_field_text(parent, "property"))
    if target and target.kind() == "object_pattern":
        yield from _read_destructured_names(target, module_import)


def _read_destructured_names(pattern: SgNode, module_import: Import) -> Iterator[Import]:
    for node in pattern.children():
        if node.kind() in ("shorthand_property_identifier_pattern", "pair_pattern"):
            name = get_field_text(node, "key") or node.text()
            if name.isidentifier():
                yield module_import._replace(name=name, alias=name, line=get_start_line(node))


def _is_guarded(ancestors: list[SgNode]) -> bool:
    """Return whether `ancestors` include a condition, a `try`, or a statement that expects a failure."""
    if any(node.kind() in _GUARD_KINDS for node in ancestors):
        return True
    statements = [node for node in ancestors if node.kind() == "expression_statement"]
    for statement in statements[:2]:
        text = statement.text()
        if len(text) < _MAX_ASSERTION_LENGTH and _EXPECTS_FAILURE.search(text):
            return True
    return False


def find_member_calls(root: SgNode, names: Collection[str]) -> Iterator[NameReference]:
    """Yield calls such as `tax.gross()` to a member in `names`. Reading a missing member does not throw."""
    for call in find_nodes_by_kind(root, "call_expression"):
        receiver, _, name = get_field_text(call, "function").partition(".")
        if name in names and not _is_tested_before_call(name, call):
            yield NameReference(f"{receiver}.{name}", get_start_line(call), call.range().start.column + 1)


def _is_tested_before_call(name: str, call: SgNode) -> bool:
    return any(
        node.kind() in _GUARD_KINDS and name in get_field_text(node, "condition") for node in call.ancestors()
    )
