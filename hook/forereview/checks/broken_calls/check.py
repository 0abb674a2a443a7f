"""Report each Python call that does not match the new signature of its function."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.broken_calls.prefilter import find_called_names, find_changed_functions
from forereview.checks.shared.comment_edits import changes_only_comments
from forereview.core.change import MAX_DIFFED_BYTES, ChangedFile
from forereview.core.finding import Finding, RelatedLocation

if TYPE_CHECKING:
    from forereview.checks.broken_calls.call_resolution import ResolvedCall
    from forereview.syntax.languages.python_signatures import FunctionSignature

MAX_SEARCH_ROUNDS = 4
MAX_UNFILTERED_FILES = 16
_ALIAS = r"\b(\w++) as (?=(\w+))"
_SUBCLASS = r"(?m)^class (\w+)(?:\[.*\])?\(([\w.]+)"
RULE = Rule(
    name="broken-call",
    category="correctness",
    severity="high",
    explanation="The change gives a function a new signature, and this call to it now raises a TypeError.",
    example=RuleExample(
        {"tax.py": "def gross(net):\n    ...\n", "cart.py": "from tax import gross\n\ngross(10)\n"},
        {"tax.py": "def gross(net, rate):\n    ...\n"},
    ),
)


class _FunctionId(NamedTuple):
    path: str
    name: str
    """The name of a function, or `Class.method`."""


class _SignatureChange(NamedTuple):
    old: FunctionSignature
    new: FunctionSignature


class _CallerSearch(NamedTuple):
    paths: list[str]
    """The files that may call a changed function."""
    names: set[str]
    """The names that they may call it by."""


def _run_check(context: CheckContext) -> Iterator[Finding]:
    changes = _find_incompatible_changes(context)
    if not changes:
        return

    from forereview.checks.broken_calls.call_resolution import CallResolver

    call_resolver = CallResolver(context.index.current)
    snapshot = context.index.current.snapshot
    changed_files = {file.path: file for file in context.change.files}
    search = _search_callers(context, {function.name for function in changes})
    snapshot.preload_files(search.paths)
    for path in search.paths:
        called_names = search.names & find_called_names(snapshot.read_text(path) or "")
        if not called_names:
            continue
        for call in call_resolver.resolve_calls(path, called_names):
            change = changes.get(_FunctionId(call.target.module.path, call.target.name))
            if not change or not call.target.is_found:
                continue
            if finding := _check_call(path, changed_files.get(path), call, change):
                yield finding


def _check_call(
    path: str, file: ChangedFile | None, call: ResolvedCall, change: _SignatureChange
) -> Finding | None:
    """Return a finding if `change` breaks `call` in the file `path`. `file` is None if that is unchanged."""
    reference = call.reference
    if not reference.arguments:
        return None
    error = change.new.find_call_error(*reference.arguments, call.is_bound)
    if not error:
        return None
    was_broken = change.old.find_call_error(*reference.arguments, call.is_bound)
    if was_broken and not (file and file.is_line_added(reference.line)):
        return None
    return RULE.build_finding(
        path,
        reference.line,
        f"The call no longer matches `{call.target.name}`: {error}",
        column=reference.column,
        end_column=reference.column + len(reference.dotted_name),
        related=(RelatedLocation(call.target.module.path, change.new.line, "the new signature"),),
    )


def _search_callers(context: CheckContext, function_names: set[str]) -> _CallerSearch:
    """Search for the files that mention `function_names`, following import aliases and subclasses."""
    # A method call can be resolved only in a file that names its class or a subclass.
    top_level_names = {name.partition(".")[0] for name in function_names}
    known_names = set(top_level_names)
    new_names = top_level_names
    paths: set[str] = set()
    for _ in range(MAX_SEARCH_ROUNDS):
        mentions = context.index.find_mentions(new_names, (".py",))
        paths.update(mentions)
        text = "\n".join(line for _, line in chain.from_iterable(mentions.values()))
        new_names = _find_aliases_and_subclasses(text, new_names) - known_names
        if not new_names:
            break
        known_names |= new_names

    callable_names = {name.rpartition(".")[2] for name in function_names}
    if any("." not in name for name in function_names):
        callable_names |= known_names - top_level_names
    return _CallerSearch(sorted(paths), callable_names)


def _find_aliases_and_subclasses(text: str, names: set[str]) -> set[str]:
    aliases = {alias for name, alias in re.findall(_ALIAS, text) if name in names}
    subclasses = {name for name, base in re.findall(_SUBCLASS, text) if not names.isdisjoint(base.split("."))}
    return aliases | subclasses


def _find_incompatible_changes(context: CheckContext) -> dict[_FunctionId, _SignatureChange]:
    """Return the functions whose new signature may reject a call that the old one accepted."""
    files = _find_files_to_compare(context)
    if not files:
        return {}

    from forereview.syntax.languages.python_signatures import find_signatures

    changes = {}
    for file in files:
        old_signatures = find_signatures(file.before or "")
        new_signatures = find_signatures(file.after or "")
        for name in sorted(old_signatures.keys() & new_signatures.keys()):
            change = _SignatureChange(old_signatures[name], new_signatures[name])
            if not change.new.is_compatible_with(change.old):
                changes[_FunctionId(file.path, name)] = change
    return changes


def _find_files_to_compare(context: CheckContext) -> list[ChangedFile]:
    """Return the files in which the signature of a function that is called may have changed."""
    changed_names = {}
    for file in context.change.files:
        if not (file.path.endswith(".py") and file.before and file.after) or file.size > MAX_DIFFED_BYTES:
            continue
        # The grammar does not end a line at a lone CR.
        if "\r" in file.before or "\r" in file.after:
            continue
        if file.before != file.after and not changes_only_comments(file):
            changed_names[file] = find_changed_functions(file.before, file.after)
    files = [file for file, names in changed_names.items() if names]
    if len(files) <= MAX_UNFILTERED_FILES:
        return files
    # This many trees exceed the parser's cache, and one search costs less than parsing the files again.
    paths = context.index.find_mentions(set().union(*changed_names.values()), (".py",))
    context.snapshot.preload_files(paths)
    called_names = {"__init__", "__new__"}
    for path in paths:
        called_names |= find_called_names(context.snapshot.read_text(path) or "")
    return [file for file in files if not called_names.isdisjoint(changed_names[file])]


CHECK = Check((RULE,), _run_check)
