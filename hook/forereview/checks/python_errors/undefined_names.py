"""Select, from the names that ruff reports as undefined, those that must raise NameError."""

import re
from functools import cached_property
from posixpath import dirname

from forereview.checks.base import CheckContext
from forereview.checks.python_errors import python2
from forereview.checks.python_errors.module_analysis import ModuleAnalysis, has_dynamic_globals
from forereview.checks.python_errors.project_config import PythonProject
from forereview.checks.python_errors.ruff import RuffDiagnostic, lint_sources
from forereview.core.change import ChangedFile
from forereview.core.file_types import is_template_path

_LAZY_ANNOTATIONS_VERSION = (3, 14)
_MAX_SIBLING_FILES = 30


def select_name_errors(
    context: CheckContext,
    project: PythonProject,
    file: ChangedFile,
    diagnostics: list[RuffDiagnostic],
    is_python2: bool,
) -> list[RuffDiagnostic]:
    """Return, for each name in the `diagnostics` of `file`, the first use that raises NameError."""
    text = file.after or ""
    if has_dynamic_globals(file.path, text) or _is_template(file.path, text):
        return []

    uses_by_name: dict[str, list[RuffDiagnostic]] = {}
    for diagnostic in diagnostics:
        uses_by_name.setdefault(diagnostic.name, []).append(diagnostic)
    classifier = _NameClassifier(project, file, is_python2)
    errors = []
    for name, uses in uses_by_name.items():
        if classifier.may_be_defined(name):
            continue
        if first_error := next(filter(classifier.raises_name_error, uses), None):
            errors.append(first_error)

    if errors and file.before is None:
        # A new settings file or plug-in gets the same names from its host program as its siblings do.
        sibling_names = _find_undefined_names_in_siblings(context, file.path)
        return [error for error in errors if error.name not in sibling_names]
    return errors


class _NameClassifier:
    """Decides whether the undefined names of one file are errors."""

    def __init__(self, project: PythonProject, file: ChangedFile, is_python2: bool) -> None:
        self._project = project
        self._path = file.path
        self._text = file.after or ""
        self._is_python2 = is_python2
        self._module = ModuleAnalysis(self._path, self._text, file.lines)
        self._leaked_names = _find_leaked_names(file.lines)

    def may_be_defined(self, name: str) -> bool:
        """Return whether Python 2, a host program or another file may bind `name`."""
        return (
            self._may_be_defined_by_python2(name)
            or self._module.provides_name(name)
            or self._project.allows_name(self._path, name)
            or self._project.injection.binds_name(self._path, self._text, name)
        )

    def raises_name_error(self, use: RuffDiagnostic) -> bool:
        if self._module.is_harmless_use(use):
            return False
        class_arguments = self._module.get_class_arguments(use)
        if re.search(r"\bmetaclass\s*=(?!\s*(?:abc\.)?ABCMeta\b)", class_arguments):
            return False
        if class_arguments and self._project.injection.may_prepare_classes(self._text):
            return False
        return not (self._module.is_annotation(use) and self._has_lazy_annotations())

    def _has_lazy_annotations(self) -> bool:
        version = self._project.get_min_version(self._path)
        if version and version >= _LAZY_ANNOTATIONS_VERSION:
            return True
        return python2.has_python314_syntax(self._text)

    def _may_be_defined_by_python2(self, name: str) -> bool:
        if name in python2.UNAMBIGUOUS_BUILTINS and not self._has_version_evidence():
            return True
        if name in python2.BUILTINS and python2.is_compatibility_code(self._path, self._text):
            return True
        return (name in python2.BUILTINS or name in self._leaked_names) and self._may_be_python2

    def _has_version_evidence(self) -> bool:
        return python2.has_python3_syntax(self._text) or self._project.get_min_version(self._path) is not None

    @cached_property
    def _may_be_python2(self) -> bool:
        if python2.has_python314_syntax(self._text):
            return False
        if self._is_python2 or python2.has_python2_shebang(self._text):
            return True
        if version := self._project.get_min_version(self._path):
            return version < (3, 0)
        return python2.has_python2_syntax(self._text) or self._project.has_python2(self._path)


def _is_template(path: str, text: str) -> bool:
    return "{{" in path or (is_template_path(path) and re.search(r"\{\{|\$", text) is not None)


def _find_leaked_names(lines: list[str]) -> set[str]:
    """Return the variables of list comprehensions and `except` clauses, which outlive them in Python 2."""
    targets = []
    for line in lines:
        targets += re.findall(r" for (?=((?:\w+, ?)*\w+))", line.partition("[")[2])
        if handler := re.search(r"\bexcept\b.*", line):
            targets += re.findall(r"(?:, ?| as )(\w+):", handler[0])
    return set(re.findall(r"\w+", " ".join(targets)))


def _find_undefined_names_in_siblings(context: CheckContext, path: str) -> set[str]:
    """Return the names that are undefined in the other Python files in the directory of `path`."""
    snapshot = context.base_snapshot
    directory = dirname(path)
    sibling_paths = [
        other
        for other in snapshot.files
        if other.endswith(".py") and dirname(other) == directory and other != path
    ]
    sample = sibling_paths[:_MAX_SIBLING_FILES]
    snapshot.preload_files(sample)
    texts = filter(None, map(snapshot.read_text, sample))
    names: set[str] = set()
    for result in lint_sources(texts, context.environment).values():
        names.update(diagnostic.name for diagnostic in result.undefined_names)
    return names
