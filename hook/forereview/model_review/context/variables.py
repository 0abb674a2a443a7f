"""The variables that a function or class declares, and their types where the declaration states them."""

import re

from forereview.core.file_types import get_suffix

_TYPE = r"(?P<type>(?:\w+(?:\.|::))*[A-Z]\w*+)"
_ANNOTATION = rf"\b(?P<name>\w++)[?!]?: (?:&(?:'\w+ )?(?:mut )?)?{_TYPE}(?!\[\]|[.(:])"
_CONSTRUCTION = rf"\b(?P<name>\w++) = (?:new )?{_TYPE}(?:\.new|::new)?(?:<[\w, ]*>)?\((?!.*\)\.)"
_C_DECLARATION = rf"\b{_TYPE}(?:<[^()=;\n]{{0,100}}>)?[ &*]+(?P<name>\w++)(?= *[;=,):])"
_GO_DECLARATION = r"\b(?P<name>\w++)(?= +\*?(?P<type>[\w.]++))"
_GO_LITERAL = r"\b(?P<name>\w++) := &?(?P<type>[\w.]++)\{"

_SIGNATURE = re.compile(r"(?s).{0,2000}?(?:[{:] *(?:\n|\Z)|=>)|[^\n]*")
_VARIABLE_NAME = re.compile(r"(?<![\w.@])[a-z_]\w*+(?![.(])")
# In each pattern, the group that matches contains the names that a statement binds.
_BLOCK_BINDING = (
    r"\b(?:let|const|var|val) +(\{[^{}]*\}|[^=:;\n]*)"
    r"|\(([^()]*)\)(?::[^=(\n]*)? *[=-]>|\b(\w+) *[=-]> |\|([\w, &]+)\|"
    r"|\b(?:def|function|class) +(\w+)|\b(?:function|catch) *\(([^()]*)\)"
)
_PYTHON_BINDING = (
    r"(?m)^ *+\(?((?:\w+, *)*+[\w.]+)\)? (?==[^=])|\b(\w+) :=|\bfor ([\w, ()]+) in\b|\bas (\w+)"
    r"|\blambda ([^:\n]*)|\b(?:def|class) (\w+)(?:\(([^()]*))?"
)
_GO_BINDING = r"\b((?:\w++, *){0,9}\w++) :=|\bvar (\w+)|\bfunc\(([^()]*)"


def find_variable_types(path: str, code: str, is_function: bool) -> dict[str, str]:
    """Map each variable that `code` of the file `path` declares to its type, or to "" if that is not evident.

    `code` is a function if `is_function`, and otherwise the body of a class.
    """
    typed_patterns, binding_pattern = _get_patterns(get_suffix(path))
    declarations: dict[int, tuple[str, str]] = {}
    if is_function:
        signature = _SIGNATURE.match(code)
        assert signature
        for variable in _VARIABLE_NAME.finditer(code, 0, signature.end()):
            declarations[variable.start()] = (variable[0], "")
        for binding in re.compile(binding_pattern).finditer(code, signature.end()):
            for group in range(1, len(binding.groups()) + 1):
                for variable in _VARIABLE_NAME.finditer(code, *binding.span(group)):
                    declarations[variable.start()] = (variable[0], "")
    for pattern in typed_patterns:
        for match in re.finditer(pattern, code):
            is_attribute = code[match.start("name") - 1 : match.start("name")] == "."
            if not (is_function and is_attribute):
                declarations[match.start("name")] = (match["name"], match["type"].replace("::", "."))

    types: dict[str, str] = {}
    for name, type_name in declarations.values():
        if types.setdefault(name, type_name) != type_name:
            types[name] = ""
    return types


def _get_patterns(suffix: str) -> tuple[tuple[str, ...], str]:
    """Return the patterns of declarations with a type, and the pattern of all bindings, for `suffix`."""
    if suffix == ".go":
        return (_GO_DECLARATION, _GO_LITERAL), _GO_BINDING
    if suffix in (".py", ".pyi", ".rb"):
        return (_ANNOTATION, _CONSTRUCTION), _PYTHON_BINDING
    if suffix in (".java", ".cs", ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp"):
        return (_CONSTRUCTION, _C_DECLARATION), _BLOCK_BINDING
    return (_ANNOTATION, _CONSTRUCTION), _BLOCK_BINDING
