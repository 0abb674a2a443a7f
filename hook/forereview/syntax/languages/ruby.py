"""Definitions in Ruby."""

from ast_grep_py import SgNode

from forereview.syntax.languages.base import Definition, Language
from forereview.syntax.parser import get_field_text

_BLOCK_KINDS = ("do_block", "block")
_LABEL_KINDS = ("string", "simple_symbol", "constant", "scope_resolution")
_SUITE_METHODS = ("describe", "context", "feature", "shared_examples", "shared_context", "namespace")
_FOCUSED_OR_SKIPPED_METHODS = ("fit", "fdescribe", "fcontext", "xit", "xdescribe", "xcontext")


def _read_definition(node: SgNode) -> Definition | None:
    if node.kind() in _BLOCK_KINDS:
        return _read_block(node.parent())
    name = get_field_text(node, "name").replace("::", ".").removeprefix(".")
    receiver = get_field_text(node, "object")
    if receiver not in ("", "self"):
        name = f"{receiver}.{name}"
    return Definition(name, node, is_function=node.kind().endswith("method"))


def _read_block(call: SgNode | None) -> Definition | None:
    """Return an example, route or task, named after the `call` that takes the block: `it "adds" do`."""
    if call is None or get_field_text(call, "receiver") not in ("", "RSpec"):
        return None
    arguments = call.field("arguments")
    if not arguments:
        return None
    label = next(iter(arguments.named_children()), None)
    if label is None or label.kind() not in _LABEL_KINDS:
        return None
    method = get_field_text(call, "method")
    # Focusing or skipping an example does not rename it.
    if method in _FOCUSED_OR_SKIPPED_METHODS:
        method = method[1:]
    label_text = label.text().strip("\"':")
    return Definition(f"{method}({label_text})", call, is_function=method not in _SUITE_METHODS)


RUBY = Language(
    grammar="ruby",
    definition_kinds=("method", "singleton_method", "class", "module", *_BLOCK_KINDS),
    read_definition=_read_definition,
    preamble_prefixes=("#",),
)
