"""The imports and exports of a JavaScript or TypeScript module, in ES and CommonJS style."""

import re
from collections.abc import Iterator
from typing import Any

from ast_grep_py import SgNode

from forereview.syntax.facts import FileFacts, Import, Symbol, SymbolKind
from forereview.syntax.languages.javascript_imports import (
    get_module_specifier,
    read_import_call,
    read_import_statement,
)
from forereview.syntax.parser import find_nodes_by_kind, get_field_text, get_start_line

_EXPORTS_TARGET = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")
_EXPORTS_REFERENCE = re.compile(r"\bexports\b(?!\.\w+\s*[^\w\s=])")
_MODULE_KEYWORD = re.compile(r"\bexports?\b|\bimport\b")
# The last alternative matches a file without code, which may be a placeholder that the build fills.
_OTHER_MODULE_SYSTEM = re.compile(r"\b(define|declare|module|this|goog|System|eval)\b|\A[^=(]*\Z")
_IMPORT_AND_EXPORT_RULES: list[Any] = [
    {"kind": "import_statement"},
    {"kind": "export_statement"},
    {"kind": "ERROR"},
    {"kind": "assignment_expression", "regex": r"^(module\.)?exports\b"},
    {"kind": "call_expression", "has": {"field": "function", "regex": "^(require|import)$"}},
]


def read_javascript_facts(root: SgNode) -> FileFacts:
    facts = FileFacts([], {})
    are_exports_known = True
    assignment_count = 0
    for node in root.find_all(any=_IMPORT_AND_EXPORT_RULES):
        kind = node.kind()
        parent = node.parent()
        if kind == "call_expression":
            facts.imports.extend(read_import_call(node))
        elif kind == "assignment_expression":
            are_exports_known &= _add_commonjs_exports(facts, node)
            assignment_count += 1
        elif kind == "ERROR":
            are_exports_known = False
        elif parent and parent.kind() == "program":
            if kind == "import_statement":
                facts.imports.extend(read_import_statement(node))
            else:
                are_exports_known &= _add_es_exports(facts, node)
    text = root.text()
    if "@typedef" in text or "@callback" in text:
        _add_jsdoc_types(facts, root)
    if assignment_count:
        facts.symbols.setdefault("default", Symbol(1, "value"))
    has_dynamic_exports = (
        not are_exports_known
        or _has_other_exports_references(root, text, assignment_count)
        or _uses_other_module_system(text)
    )
    return facts._replace(has_dynamic_exports=has_dynamic_exports)


def _has_other_exports_references(root: SgNode, text: str, assignment_count: int) -> bool:
    """Return whether code references `exports` outside its assignments, which may add names to it."""
    other_count = len(_EXPORTS_REFERENCE.findall(text)) - assignment_count
    if other_count <= 0:
        return False
    comments = find_nodes_by_kind(root, "comment")
    return other_count > sum(len(_EXPORTS_REFERENCE.findall(comment.text())) for comment in comments)


def _uses_other_module_system(text: str) -> bool:
    return not _MODULE_KEYWORD.search(text) and bool(_OTHER_MODULE_SYSTEM.search(text))


def _add_jsdoc_types(facts: FileFacts, root: SgNode) -> None:
    """Add the types that JSDoc comments declare to `facts`, because TypeScript can import them."""
    for comment in find_nodes_by_kind(root, "comment"):
        for name in _find_jsdoc_type_names(comment.text()):
            facts.symbols.setdefault(name, Symbol(get_start_line(comment), "value"))


def _find_jsdoc_type_names(comment: str) -> Iterator[str]:
    """Yield the name of each `@typedef` and `@callback`. It follows the braces, which may nest."""
    for declaration in re.split(r"@(?:typedef|callback)\b", comment)[1:]:
        depth = 0
        for token in re.findall(r"[{}]|[\w$]+", declaration):
            if token == "{":
                depth += 1
            elif token == "}":
                depth -= 1
            elif not depth:
                yield token
                break


def _add_es_exports(facts: FileFacts, statement: SgNode) -> bool:
    """Add the names that `statement` exports to `facts`. Return whether all of them are known."""
    child_kinds = [node.kind() for node in statement.children()]
    module = get_module_specifier(statement.field("source"))
    line = get_start_line(statement)
    is_star_export = "*" in child_kinds
    if module:
        facts.imports.append(Import(module, "*" if is_star_export else "", "", line))
    if "default" in child_kinds:
        facts.symbols["default"] = Symbol(line, "value")
    elif declaration := statement.field("declaration"):
        for node in _find_declared_names(declaration):
            facts.symbols[node.text()] = Symbol(get_start_line(node), _get_symbol_kind(declaration))
    else:
        for node in find_nodes_by_kind(statement, "export_specifier", "namespace_export"):
            _add_export_specifier(facts, node, module)
    if "=" in child_kinds or "import_alias" in child_kinds:
        return False
    return bool(module) or not is_star_export


def _add_export_specifier(facts: FileFacts, specifier: SgNode, module: str) -> None:
    """Add `specifier` to `facts`. `module` is the source of a re-export, or ""."""
    name = get_field_text(specifier, "name")
    alias = (get_field_text(specifier, "alias") or name or specifier.children()[-1].text()).strip("'\"")
    line = get_start_line(specifier)
    if module and name:
        facts.symbols[alias] = Symbol(line, "import")
        facts.imports.append(Import(module, name, alias, line, allows_missing_name=name == "default"))
    else:
        facts.symbols[alias] = Symbol(line, "value")


def _find_declared_names(declaration: SgNode) -> Iterator[SgNode]:
    if declaration.kind() == "ambient_declaration":
        declaration = declaration.child(1) or declaration
    if declaration.kind() == "import_alias":
        yield from declaration.children()[1:2]
    declarators = [child for child in declaration.children() if child.kind() == "variable_declarator"]
    for node in (declaration, *declarators):
        name = node.field("name")
        if not name:
            continue
        if name.kind().endswith("_pattern") or name.kind() == "nested_identifier":
            yield from find_nodes_by_kind(name, "identifier", "shorthand_property_identifier_pattern")
        else:
            yield name


def _get_symbol_kind(declaration: SgNode) -> SymbolKind:
    if "function" in declaration.kind():
        return "function"
    if "class" in declaration.kind():
        return "class"
    return "value"


def _add_commonjs_exports(facts: FileFacts, assignment: SgNode) -> bool:
    """Add the names that `assignment` exports to `facts`. Return whether all of them are known."""
    target = _EXPORTS_TARGET.fullmatch(get_field_text(assignment, "left"))
    value = assignment.field("right")
    if not target or not value:
        return False
    if property_name := target[1]:
        facts.symbols[property_name] = Symbol(get_start_line(assignment), "value")
        return True
    if value.kind() != "object":
        return False
    symbols = {}
    for member in value.named_children():
        if member.kind() == "comment":
            continue
        name = (get_field_text(member, "key") or get_field_text(member, "name") or member.text()).strip("'\"")
        if not name.replace("$", "_").isidentifier():
            return False
        symbols[name] = Symbol(get_start_line(member), "value")
    facts.symbols.update(symbols)
    return True
