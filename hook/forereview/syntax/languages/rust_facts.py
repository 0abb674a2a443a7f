"""The modules that a Rust file declares with `mod name;`."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from forereview.syntax.facts import BY_PATH, IN_MACRO, FileFacts, Import
from forereview.syntax.parser import get_field_text, get_start_line

MAX_INLINE_DEPTH = 32
# An absolute path, or one with backslashes, depends on the machine.
_PATH_ATTRIBUTE = r"""#\[\s*path\s*=\s*r?#*"(?!/)([^":\\]+)"#*\s*\]"""
_ALWAYS_FALSE_CFG = r"\[\s*cfg\(\s*(?:any\(\s*\)|(?i:false))\s*\)"
_CONDITIONAL_CFG = r"\[\s*cfg\((?!\s*test\s*\))"
_ITEM_PREFIX_KINDS = ("attribute_item", "line_comment", "block_comment")


def read_rust_facts(root: SgNode) -> FileFacts:
    """Return an import for each declaration.

    `module` is a relative path: the enclosing inline modules, then the name or the `#[path]`. `alias` is the
    name, prefixed with the enclosing inline modules and `::`. `is_guarded` means under a `cfg` condition.
    """
    return FileFacts(list(_find_declarations(root, (), False)), {}, has_dynamic_exports=True)


def _find_declarations(body: SgNode, parents: tuple[str, ...], is_guarded: bool) -> Iterator[Import]:
    attributes = ""
    for node in body.children():
        kind = node.kind()
        if kind == "attribute_item":
            attributes += node.text()
        elif kind == "inner_attribute_item":
            if re.search(_ALWAYS_FALSE_CFG, node.text()):
                return
            is_guarded |= bool(re.search(_CONDITIONAL_CFG, node.text()))
        elif kind == "mod_item" and not re.search(_ALWAYS_FALSE_CFG, attributes):
            is_conditional = is_guarded or bool(re.search(_CONDITIONAL_CFG, attributes))
            yield from _read_module(node, attributes, parents, is_conditional)
        elif kind == "macro_invocation":
            yield from _read_macro(node, parents)
        if kind not in _ITEM_PREFIX_KINDS:
            attributes = ""


def _read_module(
    node: SgNode, attributes: str, parents: tuple[str, ...], is_guarded: bool
) -> Iterator[Import]:
    name = get_field_text(node, "name").removeprefix("r#")
    alias = "::".join((*parents, name))
    body = node.field("body")
    if not re.search(r"\bpath\s*=", attributes):
        if body is None:
            yield Import("/".join((*parents, name)), "", alias, get_start_line(node), is_guarded)
        elif len(parents) < MAX_INLINE_DEPTH:
            yield from _find_declarations(body, (*parents, name), is_guarded)
    elif body is None and "cfg_attr" not in attributes and (path := re.search(_PATH_ATTRIBUTE, attributes)):
        yield Import("/".join((*parents, path[1])), BY_PATH, alias, get_start_line(node), is_guarded)


def _read_macro(node: SgNode, parents: tuple[str, ...]) -> Iterator[Import]:
    """Macro arguments are only tokens, so skip inline modules and declarations with a `#[path]`."""
    if not re.search(r"\bmod\b", node.text()):
        return
    token_trees = [node]
    while token_trees:
        tokens = token_trees.pop().children()
        has_path = False
        for index, token in enumerate(tokens):
            is_after_module_name = index >= 2 and tokens[index - 2].kind() == "mod"
            if is_after_module_name:
                if token.kind() == ";" and not has_path:
                    name = tokens[index - 1]
                    names = (*parents, name.text().removeprefix("r#"))
                    yield Import(
                        "/".join(names), IN_MACRO, "::".join(names), get_start_line(name), is_guarded=True
                    )
                has_path = False
            elif token.kind() == "token_tree":
                if tokens[index - 1].kind() == "#":
                    has_path |= bool(re.search(r"\bpath\s*=", token.text()))
                else:
                    token_trees.append(token)
