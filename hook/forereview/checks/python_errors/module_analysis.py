"""Evidence within one module that a name which ruff reports as undefined causes no error at run time."""

import re
from bisect import bisect_right
from functools import cache, cached_property

from ast_grep_py import SgNode

from forereview.checks.python_errors.ruff import RuffDiagnostic
from forereview.core.file_types import is_test_path, split_name_words
from forereview.syntax.parser import get_field_text, parse_tree

# `gettext.install`, IPython, hosted notebooks, profilers and the import system provide these.
_IMPLICIT_GLOBALS = frozenset(
    """_ N_ gettext ngettext pgettext npgettext get_ipython display __IPYTHON__ dbutils displayHTML
    snakemake __path__ __compiled__ reveal_type reveal_locals __annotations__ __annotate__
    __conditional_annotations__ __classdict__ __firstlineno__ __static_attributes__ __type_params__""".split()
)
_IMPLICIT_GLOBALS_BY_FILE_NAME = {
    "conf.py": {"tags"},
    "config.py": {"c", "config"},
    "setup.py": {"__version__"},
}
_JUPYTER_CONFIG = r"(?:jupyter|ipython|binderhub|nbgrader|voila)\w*_config\.py"
# A host program, such as SCons or a notebook, runs these scripts with additional globals.
_HOSTED_SCRIPT_PATH = r"(?i)(^|/)(sconstruct|sconscript|scsub|wscript|snippets?/|docs?/(?!(.*/)?conf\.py$))"
_HOSTED_SCRIPT_TEXT = (
    r"\A# Databricks notebook|^(?:Import|Export|Return)\([\"']|\bget_config\(\)|^# (?:%%|In\[)"
    r"|^## Script \(Python\)|^#.*pylint: ?disable=.*(?:undefined-variable|E0602)"
)
_WRITES_GLOBALS = (
    r"\bglobals\(\)(?!\.(?:get|items|keys|values|copy)\b)|\b(?:locals|vars)\(\)(?:\.update|\[)"
    r"|^(?:    |\t)?exec(?:file)?[ (]|\bsys\.modules\[__name__\]|\bf_globals\b|\._convert_?\(|\bglobal_enum\b"
    r"|\b(?:builtins|__builtin__|__builtins__)(?:\.\w+ *= |\.__dict__|\[)|setattr\(_*builtin"
)
_RARELY_TRUE_CONDITION = (
    r"TYPE_CHECKING|MYPY|^(?:False|0)$|sys\.version|(?i:py_?2|jython)|\b(?:locals|dir|vars)\("
)
_SUPPRESSION_COMMENT = (
    r"#.*(?:(?:type|ty|pyright|pyrefly): ?ignore|undefined-variable|E0602|@UndefinedVariable|pyflakes)"
)


def has_dynamic_globals(path: str, text: str) -> bool:
    """Return whether a host program, or the module `text` itself, creates globals at run time."""
    if re.search(_HOSTED_SCRIPT_PATH, path):
        return True
    return re.search(f"{_HOSTED_SCRIPT_TEXT}|{_WRITES_GLOBALS}", text, re.M) is not None


def _get_end_position(node: SgNode) -> tuple[int, int]:
    end = node.range().end
    return end.line, end.column


class ModuleAnalysis:
    def __init__(self, path: str, text: str, lines: list[str]) -> None:
        self._path = path
        self._text = text
        self._lines = lines
        self._get_children = cache(SgNode.children)

    def provides_name(self, name: str) -> bool:
        """Return whether the module may have `name`, although ruff sees no binding for it."""
        file_name = self._path.rpartition("/")[2]
        if name in _IMPLICIT_GLOBALS or name in _IMPLICIT_GLOBALS_BY_FILE_NAME.get(file_name, ()):
            return True
        if name == "c" and re.fullmatch(_JUPYTER_CONFIG, file_name):
            return True
        if re.fullmatch("__[A-Z_]+__", name):
            # A placeholder, which a build step fills in.
            return True
        if name in ("spark", "sc", "sqlContext") and re.search(r"\bspark\.(sql|read|table)\b", self._text):
            return True
        # Ruff treats a name as undefined after `del`, even in a closure that has already run.
        return name in self._deleted_names

    @cached_property
    def _deleted_names(self) -> set[str]:
        targets = "\n".join(re.findall(r"\bdel\b(.*)", self._text))
        return set(re.findall(r"(?<![.\[])\b\w++(?![.\[])", targets))

    def is_harmless_use(self, diagnostic: RuffDiagnostic) -> bool:
        """Return whether the use at `diagnostic` is suppressed, never evaluated, or expected to fail."""
        if re.search(_SUPPRESSION_COMMENT, self._lines[diagnostic.line - 1]):
            return True
        node = self._find_node(diagnostic)
        if node is None:
            # The name is in a string, such as a forward reference.
            return True
        inner = node
        for outer in node.ancestors():
            if self._prevents_error(outer, inner, diagnostic.name):
                return True
            inner = outer
        return False

    def is_annotation(self, diagnostic: RuffDiagnostic) -> bool:
        node = self._find_node(diagnostic)
        return node is not None and any(outer.kind() == "type" for outer in node.ancestors())

    def get_class_arguments(self, diagnostic: RuffDiagnostic) -> str:
        """Return the bases and keywords of the class whose body evaluates `diagnostic`, if there is one."""
        inner = self._find_node(diagnostic)
        if inner is None:
            return ""
        for outer in inner.ancestors():
            if inner.kind() == "block" and outer.kind() == "function_definition":
                break
            if inner.kind() == "block" and outer.kind() == "class_definition":
                return get_field_text(outer, "superclasses")
            inner = outer
        return ""

    @cached_property
    def _root(self) -> SgNode:
        return parse_tree("python", self._text)

    def _find_node(self, diagnostic: RuffDiagnostic) -> SgNode | None:
        """Return the innermost node at `diagnostic`, or None if that is in a string."""
        position = (diagnostic.line - 1, diagnostic.column - 1)
        node = self._root
        while children := self._get_children(node):
            index = bisect_right(children, position, key=_get_end_position)
            if index == len(children):
                break
            node = children[index]
        if node.kind() in ("string_content", "escape_sequence"):
            return None
        return node

    def _prevents_error(self, outer: SgNode, inner: SgNode, name: str) -> bool:
        """Return whether `outer` makes the undefined `name` in its child `inner` harmless."""
        match outer.kind():
            case "type":
                return self._is_never_evaluated(outer)
            case "if_statement" | "elif_clause":
                condition = get_field_text(outer, "condition")
                return inner.text() != condition and re.search(_RARELY_TRUE_CONDITION, condition) is not None
            case "for_statement" | "while_statement":
                # An earlier iteration may have bound the name.
                assignment = rf"^[ \t]*(?:\w+, *)*{name}(?:, *\w+)* = (?!.*\b{name}\b)"
                return inner.kind() == "block" and re.search(assignment, outer.text(), re.M) is not None
            case "try_statement":
                # A one-line `try` tests whether the name exists.
                handlers = [child.text() for child in outer.children() if child.kind() == "except_clause"]
                is_probe = inner.kind() == "block" and re.fullmatch(rf"(\w+ = )?{name}", inner.text())
                return bool(handlers and is_probe)
            case "expression_statement":
                return outer.text() == name and is_test_path(self._path)
            case "with_statement":
                return (
                    "raises" in split_name_words(outer.text().partition("\n")[0])
                    and "Exception)" in outer.text()
                )
            case "function_definition":
                return "NameError" in outer.text() or self._is_only_inspected(outer)
            case "class_definition":
                return "NameError" in get_field_text(outer, "name")
        return False

    def _is_only_inspected(self, function: SgNode) -> bool:
        """Return whether a test defines `function` only to disassemble it or to read its signature."""
        name = get_field_text(function, "name")
        parent = function.parent()
        if not is_test_path(self._path) or not parent or parent.kind() == "decorated_definition":
            return False
        inspection = re.search(
            rf"\b{name}\.__(?:code|closure)__|\b(?:dis|inspect)\.\w+\({name}\b", self._text
        )
        return inspection is not None

    def _is_never_evaluated(self, annotation: SgNode) -> bool:
        if re.search(r"^from __future__ import .*\bannotations\b", self._text, re.M):
            return True
        kinds = [outer.kind() for outer in annotation.ancestors()]
        scopes = [kind for kind in kinds if kind in ("function_definition", "class_definition")]
        # Python does not evaluate the annotation of a local variable.
        return kinds[0] == "assignment" and scopes[:1] == ["function_definition"]
