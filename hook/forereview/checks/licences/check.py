"""Report a licence that the change adds, and that is incompatible with the project's licence."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.licences.declarations import (
    SPDX_TAG,
    LicenceDeclaration,
    classify_directory_declaration,
    find_declarations,
    get_scope_directory,
)
from forereview.checks.licences.vendored_code import find_library_root
from forereview.checks.shared.edited_files import iter_edited_files
from forereview.core.change import MAX_DIFFED_BYTES, ChangedFile
from forereview.core.finding import Finding, RelatedLocation
from forereview.git.attributes import GitAttributes
from forereview.git.snapshots import Snapshot
from forereview.syntax.grammars import get_grammar_for_path

if TYPE_CHECKING:
    from forereview.checks.licences.compatibility import LicenceContext, LicenceTerm

RULE = Rule(
    name="licence",
    category="licence",
    severity="high",
    explanation="The change adds a licence header, a licence file or a manifest licence that conflicts with "
    "the project's licence, or that is not in `allowed-licences`. Only an undisputed conflict blocks; weak "
    "copyleft and vendored code are advisory.",
    example=RuleExample(
        {"pyproject.toml": '[project]\nname = "shop"\nlicense = "MIT"\n'},
        {"archive.py": f"# {SPDX_TAG} GPL-3.0-only\nBLOCK_SIZE = 4096\n"},
    ),
)
_ALWAYS_COMPATIBLE_LICENCES = ("MIT", "ISC", "BSD-2-Clause", "BSD-3-Clause")
_FIXTURE_DIRECTORIES = frozenset(
    "fixtures __fixtures__ fixture testdata test-data test_data templates template".split()
)
_TEST_DIRECTORIES = frozenset(("test", "tests", "__tests__", "spec"))


class _ExistingLicences(NamedTuple):
    """The declarations that added ones are compared with."""

    project: list[LicenceDeclaration]
    """The licence files and manifests in the root directory."""
    directories: list[LicenceDeclaration]
    """The licence files and manifests in each directory above an added declaration."""


def _run_check(context: CheckContext) -> Iterator[Finding]:
    has_allow_list = bool(context.settings.allowed_licences)
    added = []
    for file, text in iter_edited_files(context):
        added += _find_added_declarations(file, text)
    if not has_allow_list:
        added = [declaration for declaration in added if _can_conflict(declaration)]
    existing = _read_existing_licences(context, added)
    added = [declaration for declaration in added if not _is_inherited(declaration, existing.directories)]
    # An allow list is validated even if the change adds no licence.
    if has_allow_list or (added and existing.project):
        yield from _find_conflicts(context, added, existing)


def _find_added_declarations(file: ChangedFile, text: str) -> list[LicenceDeclaration]:
    if _is_test_data(file.path):
        return []
    declarations = find_declarations(file.path, text[:MAX_DIFFED_BYTES])
    if not declarations:
        return []
    old_expressions = {declaration.expression for declaration in _find_old_declarations(file)}
    return [declaration for declaration in declarations if declaration.expression not in old_expressions]


def _find_old_declarations(file: ChangedFile) -> list[LicenceDeclaration]:
    return find_declarations(file.old_path, (file.before or "")[:MAX_DIFFED_BYTES])


def _is_test_data(path: str) -> bool:
    directory_names = path.lower().split("/")[:-1]
    if not _FIXTURE_DIRECTORIES.isdisjoint(directory_names):
        return True
    is_in_tests = not _TEST_DIRECTORIES.isdisjoint(directory_names)
    return is_in_tests and classify_directory_declaration(path) is not None


def _can_conflict(declaration: LicenceDeclaration) -> bool:
    return declaration.expression not in _ALWAYS_COMPATIBLE_LICENCES or _is_project_wide(declaration)


def _is_project_wide(declaration: LicenceDeclaration) -> bool:
    """Return whether `declaration` covers the entire project. A file like `LICENSE.zlib` covers a part."""
    stem = declaration.path.lower().removesuffix(".md").removesuffix(".txt").removesuffix(".rst")
    return stem in ("license", "licence", "copying") or (declaration.kind == "manifest" and "/" not in stem)


def _read_existing_licences(context: CheckContext, added: list[LicenceDeclaration]) -> _ExistingLicences:
    if not added:
        return _ExistingLicences([], [])
    base_snapshot = context.policy
    if context.policy is context.snapshot:
        # Outside a pull request the policy includes the change, which may have edited the licence.
        base_snapshot = context.base_snapshot
    directories = _read_directory_declarations(base_snapshot, _collect_parent_directories(added))
    project = [declaration for declaration in directories if not get_scope_directory(declaration.path)]
    if not project:
        project = _read_directory_declarations(context.policy, {""})
        # In a first commit or a run on all files, the project's licence is part of the change.
        if not base_snapshot.files:
            directories += project
    return _ExistingLicences(project, directories)


def _collect_parent_directories(declarations: list[LicenceDeclaration]) -> set[str]:
    """Return each directory above one of `declarations`, with a trailing slash. The root is ""."""
    directories = {""}
    for declaration in declarations:
        directory = ""
        for name in declaration.path.split("/")[:-1]:
            directory += f"{name}/"
            directories.add(directory)
    return directories


def _read_directory_declarations(snapshot: Snapshot, directories: set[str]) -> list[LicenceDeclaration]:
    """Return the declarations in the licence files and manifests of `directories`."""
    paths = [
        path
        for path in snapshot.files
        if get_scope_directory(path) in directories and classify_directory_declaration(path)
    ]
    snapshot.preload_files(paths)
    declarations = []
    for path in sorted(paths):
        declarations += find_declarations(path, snapshot.read_text(path) or "")
    return declarations


def _list_covering_expressions(path: str, directory_declarations: list[LicenceDeclaration]) -> list[str]:
    """Return the expressions of those `directory_declarations` whose directory contains `path`."""
    return [
        declaration.expression
        for declaration in directory_declarations
        if path.startswith(get_scope_directory(declaration.path))
    ]


def _is_inherited(declaration: LicenceDeclaration, directory_declarations: list[LicenceDeclaration]) -> bool:
    return declaration.expression in _list_covering_expressions(declaration.path, directory_declarations)


def _find_conflicts(
    context: CheckContext, added: list[LicenceDeclaration], existing: _ExistingLicences
) -> Iterator[Finding]:
    from forereview.checks.licences.compatibility import (
        Compatibility,
        check_compatibility,
        parse_allowed_licences,
    )

    has_allow_list = bool(context.settings.allowed_licences)
    allowed_terms = []
    if has_allow_list:
        allowed_terms = parse_allowed_licences(context.settings.allowed_licences)
    file_by_path = {file.path: file for file in context.change.files}
    attributes = GitAttributes(context.policy)
    reported_directories: list[LicenceDeclaration] = []
    reported_libraries: set[tuple[str, str]] = set()
    for declaration in sorted(added, key=_get_report_order):
        # An allow list is the project's explicit policy, so it also applies to vendored code.
        library_root = None
        if not has_allow_list:
            library_root = find_library_root(attributes, declaration.path)
        if (library_root, declaration.expression) in reported_libraries:
            continue
        file = file_by_path[declaration.path]
        licence_context = _build_licence_context(
            declaration, file, existing, reported_directories, allowed_terms
        )
        compatibility, reason = check_compatibility(declaration.expression, licence_context)
        if compatibility == Compatibility.COMPATIBLE:
            continue
        if declaration.kind == "comment" and not _is_in_comment(file, declaration.line):
            continue
        if classify_directory_declaration(declaration.path):
            reported_directories.append(declaration)
        if library_root is not None:
            reported_libraries.add((library_root, declaration.expression))
            reason += " The code is vendored, so it may be distributed as a separate work."
        is_blocking = compatibility == Compatibility.CONFLICT and library_root is None
        yield _build_finding(declaration, existing.project, reason, is_blocking, has_allow_list)


def _get_report_order(declaration: LicenceDeclaration) -> tuple[bool, int, str, str]:
    """Sort licence files and manifests first. Their finding covers the files below, as in a relicensing."""
    is_in_source_file = classify_directory_declaration(declaration.path) is None
    return is_in_source_file, declaration.path.count("/"), declaration.kind, declaration.path


def _build_licence_context(
    declaration: LicenceDeclaration,
    file: ChangedFile,
    existing: _ExistingLicences,
    reported_directories: list[LicenceDeclaration],
    allowed_terms: list[LicenceTerm],
) -> LicenceContext:
    from forereview.checks.licences.compatibility import LicenceContext

    inherited_licences = _list_covering_expressions(file.path, existing.directories)
    # A licence that the file offered only as one alternative is new once the choice is removed.
    existing_licences = [
        old.expression for old in _find_old_declarations(file) if " OR " not in old.expression.upper()
    ]
    existing_licences += _list_covering_expressions(file.path, reported_directories)
    if allowed_terms:
        existing_licences += inherited_licences
    return LicenceContext(
        project_licences=[project.expression for project in existing.project] + inherited_licences,
        existing_licences=existing_licences,
        allowed_terms=allowed_terms,
        is_project_wide=_is_project_wide(declaration),
    )


def _is_in_comment(file: ChangedFile, line: int) -> bool:
    """Return whether the parser finds `line` in a comment, rather than in a string that quotes one."""
    grammar = get_grammar_for_path(file.path)
    if not grammar or not file.after or len(file.after) > MAX_DIFFED_BYTES:
        return False

    from forereview.syntax.parser import parse_tree

    node = parse_tree(grammar, file.after)
    while "comment" not in node.kind():
        children_on_line = [
            child
            for child in node.children()
            if child.range().start.line <= line - 1 <= child.range().end.line
        ]
        if not children_on_line:
            return False
        node = children_on_line[-1]
    return True


def _build_finding(
    declaration: LicenceDeclaration,
    project_declarations: list[LicenceDeclaration],
    reason: str,
    is_blocking: bool,
    has_allow_list: bool,
) -> Finding:
    expression = declaration.expression
    project_licences = ", ".join(dict.fromkeys(project.expression for project in project_declarations))
    if has_allow_list:
        title = f"{expression} is not an allowed licence"
    elif _is_project_wide(declaration):
        title = f"The project's licence was {project_licences}, and this declares {expression}"
    elif is_blocking:
        title = f"{expression} conflicts with the project's {project_licences}"
    else:
        title = f"{expression} may conflict with the project's {project_licences}"
    if _is_project_wide(declaration):
        hint = "If the relicensing is intentional, accept this finding."
    else:
        hint = (
            "Remove the code or obtain it under other terms. If it is a separate work, accept this finding."
        )
    related = tuple(
        RelatedLocation(project.path, project.line, f"the project's licence: {project.expression}")
        for project in project_declarations[:1]
    )
    return RULE.build_finding(
        declaration.path,
        declaration.line,
        title,
        severity="high" if is_blocking else "medium",
        explanation=f"This {declaration.kind} declares {expression}. {reason} {hint}",
        related=related,
    )


CHECK = Check((RULE,), _run_check)
