"""Build the finding for a broken import: its title, its span and its related locations."""

import re
from posixpath import splitext

from forereview.checks.base import CheckContext, Rule
from forereview.checks.broken_imports.search import UnresolvedImport
from forereview.core.finding import Finding, RelatedLocation
from forereview.core.text import split_lines

_MAX_SEARCHED_FILES = 20
_MAX_NEW_DEFINITIONS = 3


def build_import_finding(
    rule: Rule, context: CheckContext, unresolved: UnresolvedImport, unstaged_path: str, *, trace_name: bool
) -> Finding:
    """Return the finding for `unresolved`.

    `unstaged_path` is the file in the work tree that would satisfy the import, if any. With `trace_name`,
    the finding for a missing name also lists the changed files that define that name.
    """
    importer, entry, target, base_target = unresolved
    line = split_lines(context.snapshot.read_text(importer) or "")[entry.line - 1]
    marked_text = entry.module
    if target.is_name_missing or not entry.module.strip("."):
        marked_text = entry.name
    if target.is_name_missing:
        start = line.rfind(marked_text)
    else:
        start = line.find(marked_text)
    finding = rule.build_finding(importer, entry.line, "")
    if start >= 0 and marked_text:
        finding = finding._replace(column=start + 1, end_column=start + len(marked_text) + 1)

    if unstaged_path:
        return _describe_unstaged_file(finding, unstaged_path)
    if target.module.status == "miscased":
        return _describe_wrong_case(finding, line, marked_text, target.module.path)
    was_submodule = base_target.is_found and not base_target.name
    if target.is_name_missing and not was_submodule:
        return _describe_missing_name(finding, context, unresolved, trace_name)
    if not base_target.is_found:
        return finding._replace(title=f"`{entry.module}` is not a module of this project")
    return _describe_removed_module(finding, context, unresolved)


def _describe_unstaged_file(finding: Finding, path: str) -> Finding:
    command = ""
    # Any other path would need quoting, which differs between shells.
    if re.fullmatch(r"[\w@+./-]+", path):
        command = f"git add :/{path}"
    return finding._replace(
        title=f"{path} is imported, but is not in the commit: `git add` it",
        command=command,
        related=(RelatedLocation(path, 1, "only in the working tree"),),
    )


def _describe_wrong_case(finding: Finding, line: str, module: str, actual_path: str) -> Finding:
    return finding._replace(
        title=f"`{module}` differs in letter case from {actual_path}",
        explanation="The import fails where file names are case-sensitive, as on Linux.",
        replacement=_fix_letter_case(line, module, actual_path),
        related=(RelatedLocation(actual_path, 1, "actual file name"),),
    )


def _describe_missing_name(
    finding: Finding, context: CheckContext, unresolved: UnresolvedImport, trace_name: bool
) -> Finding:
    path = unresolved.target.module.path
    name = unresolved.target.name
    title = f"{path} has no `{name}`"
    old_symbol = None
    if unresolved.was_resolved:
        title = f"{path} no longer has `{name}`"
        old_symbol = context.index.base.get_facts(path).symbols.get(name)

    related = []
    if old_symbol:
        related.append(RelatedLocation(path, old_symbol.line, "previously defined here"))
    elif not path.endswith("/"):
        related.append(RelatedLocation(path, 1, "module defined here"))
    if trace_name:
        related += _find_new_definitions(context, name)
    return finding._replace(title=title, related=tuple(related))


def _describe_removed_module(
    finding: Finding, context: CheckContext, unresolved: UnresolvedImport
) -> Finding:
    old_path = unresolved.base_target.module.path
    if old_path in context.snapshot.files:
        title = f"`{unresolved.entry.module}` no longer resolves to {old_path}"
        location = RelatedLocation(old_path, 1, "previous target")
    elif new_path := context.change.renames.get(old_path):
        title = f"{old_path} is still imported, but this change renames it to {new_path}"
        location = RelatedLocation(new_path, 1, "its new name")
    else:
        title = f"{old_path} is still imported, but this change deletes it"
        location = RelatedLocation(old_path, 1, "deleted")
    return finding._replace(title=title, related=(location,))


def _find_new_definitions(context: CheckContext, name: str) -> list[RelatedLocation]:
    """Return the definitions of `name` in the changed files."""
    if name == "default":
        return []
    resolver = context.index.current
    paths = [
        file.path
        for file in context.change.files
        if name in (file.after or "") and resolver.get_module_resolver(file.path)
    ]
    locations = []
    for path in paths[:_MAX_SEARCHED_FILES]:
        symbol = resolver.get_facts(path).symbols.get(name)
        if symbol and symbol.kind != "import":
            locations.append(RelatedLocation(path, symbol.line, f"`{name}` is defined here"))
    return locations[:_MAX_NEW_DEFINITIONS]


def _fix_letter_case(line: str, module: str, actual_path: str) -> str | None:
    """Return `line` with `module` in the letter case of `actual_path`, or None if that is not safe."""
    actual_names = {}
    for segment in actual_path.split("/"):
        for name in (segment, splitext(segment)[0]):
            actual_names[name.lower()] = name
    separator = "."
    if "/" in module:
        separator = "/"
    fixed_module = separator.join(actual_names.get(part.lower(), part) for part in module.split(separator))
    # In Python, `import Shop` also binds a name, so only a module that is quoted or follows `from` is fixed.
    pattern = rf"""(?<=["']){re.escape(module)}(?=["'])|(?<=from ){re.escape(module)}(?= import)"""
    fixed_line = re.sub(pattern, lambda _: fixed_module, line)
    if fixed_line == line:
        return None
    return fixed_line
