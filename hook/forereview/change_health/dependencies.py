"""The dependencies that a change adds to a manifest."""

import re
from collections.abc import Callable, Iterable, Iterator
from posixpath import basename, dirname

from forereview.checks.shared.manifests import (
    MANIFEST_PARSE_ERRORS,
    get_nested_list,
    get_nested_table,
    parse_ini,
    parse_json,
    parse_toml,
    parse_xml,
)
from forereview.core.change import ChangedFile

DependencyParser = Callable[[str], Iterable[str]]

_REQUIREMENT_NAME = r"\s*([A-Za-z0-9][\w.-]*)(?<!\.whl)(?<!\.gz)(?<!\.zip)\s*(?:$|[\[(<>=!~;@#]|\s--)"
_EGG_FRAGMENT = r"[^#]+#egg=([\w.-]+)"


def find_added_dependencies(file: ChangedFile) -> list[str] | None:
    """Return the sorted names that `file` adds, or None if its old or new text cannot be parsed."""
    parse_new = _find_parser(file.path)
    if not parse_new or not file.after or file.after == file.before:
        return []
    parse_old = _find_parser(file.old_path) or parse_new
    try:
        names = set(parse_new(file.after))
        if file.before:
            names.difference_update(parse_old(file.before))
    except MANIFEST_PARSE_ERRORS:
        return None
    return sorted(names)


def _find_parser(path: str) -> DependencyParser | None:
    if _is_requirements_file(path):
        return _parse_requirements_txt
    return _PARSERS.get(basename(path))


def _is_requirements_file(path: str) -> bool:
    stem, _, suffix = basename(path).rpartition(".")
    if suffix not in ("txt", "in"):
        return False
    if basename(dirname(path)) == "requirements":
        return True
    return stem.startswith("requirements") or stem.endswith("requirements")


def _extract_python_names(requirements: Iterable[object]) -> Iterator[str]:
    """Yield the project names in `requirements`, normalised as on PyPI so that spellings compare equal."""
    for requirement in requirements:
        if not isinstance(requirement, str):
            continue
        match = re.match(_REQUIREMENT_NAME, requirement) or re.match(_EGG_FRAGMENT, requirement)
        if match:
            yield re.sub(r"[-_.]+", "-", match[1]).lower()


def _parse_requirements_txt(text: str) -> Iterator[str]:
    return _extract_python_names(text.replace("\\\n", " ").split("\n"))


def _parse_pyproject(text: str) -> set[str]:
    data = parse_toml(text)
    poetry = get_nested_table(data, "tool", "poetry")
    groups = [
        get_nested_list(data, "project", "dependencies"),
        get_nested_list(data, "build-system", "requires"),
        get_nested_list(data, "tool", "uv", "dev-dependencies"),
        *get_nested_table(data, "project", "optional-dependencies").values(),
        *get_nested_table(data, "dependency-groups").values(),
        *get_nested_table(data, "tool", "pdm", "dev-dependencies").values(),
        get_nested_table(poetry, "dev-dependencies"),
        get_nested_table(poetry, "dependencies"),
    ]
    groups += [
        get_nested_table(group, "dependencies") for group in get_nested_table(poetry, "group").values()
    ]
    names: set[str] = set()
    for group in groups:
        if isinstance(group, list | dict):
            names.update(_extract_python_names(group))
    # An extra may name the project itself, to include another extra.
    project_name = get_nested_table(data, "project").get("name")
    return names.difference(["python"], _extract_python_names([project_name]))


def _parse_setup_cfg(text: str) -> Iterator[str]:
    data = parse_ini(text)
    options = get_nested_table(data, "options")
    values = [options.get(key, "") for key in ("install_requires", "setup_requires", "tests_require")]
    for value in (*values, *get_nested_table(data, "options.extras_require").values()):
        # In a multi-line value, a semicolon starts an environment marker.
        if "\n" in value:
            yield from _extract_python_names(value.split("\n"))
        else:
            yield from _extract_python_names(value.split(";"))


def _parse_package_json(text: str) -> Iterator[str]:
    data = parse_json(text)
    for section in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"):
        yield from get_nested_table(data, section)


def _parse_composer_json(text: str) -> Iterator[str]:
    data = parse_json(text)
    for section in ("require", "require-dev"):
        for name in get_nested_table(data, section):
            # A name without a vendor is a platform requirement, such as `php` or `ext-json`.
            if "/" in name:
                yield name.lower()


def _parse_cargo_toml(text: str) -> Iterator[str]:
    data = parse_toml(text)
    for table in (data, get_nested_table(data, "workspace"), *get_nested_table(data, "target").values()):
        for section in ("dependencies", "dev-dependencies", "build-dependencies"):
            for name, details in get_nested_table(table, section).items():
                yield str(get_nested_table(details).get("package", name))


def _parse_go_mod(text: str) -> Iterator[str]:
    block_keyword: list[str] = []
    for line in text.split("\n"):
        tokens = line.partition("//")[0].replace("(", " ( ").split()
        if tokens[-1:] == ["("]:
            block_keyword = tokens[:1]
        elif tokens == [")"]:
            block_keyword = []
        else:
            # Inside `require (...)`, each line is a directive without its keyword.
            directive = block_keyword + tokens
            if len(directive) == 3 and directive[0] == "require" and directive[1] != "(":
                yield directive[1].strip('"')


def _parse_pom_xml(text: str) -> Iterator[str]:
    for dependency in parse_xml(text).iterfind(".//{*}dependencies/{*}dependency"):
        yield ":".join(dependency.findtext("{*}" + part, "").strip() for part in ("groupId", "artifactId"))


def _parse_gradle(text: str) -> Iterator[str]:
    code = re.sub(r"(?ms)^[ \t]*/\*.*?(?:\*/|\Z)", "", text)
    configuration = r"(?:api|implementation|compile|runtime|classpath|processor|kapt|ksp)(?:only)?"
    declaration_prefix = rf"(?im)(?:^|\{{)[ \t]*\w*{configuration}[ \t(]+(?:\w*platform\()?"
    string_notation = r"""["']([\w.-]+):([\w.-]+)[:"'@]"""
    map_notation = r"""group *[:=] *["']([\w.-]+)["'], *name *[:=] *["']([\w.-]+)"""
    catalog_notation = r"(libs\.[\w.]+)"
    for notation in (string_notation, map_notation, catalog_notation):
        for match in re.finditer(declaration_prefix + notation, code):
            yield ":".join(match.groups())


def _parse_gemfile(text: str) -> list[str]:
    return re.findall(r"""(?m)^[ \t]*gem[ \t(]+["']([\w.-]+)["']""", text)


_PARSERS: dict[str, DependencyParser] = {
    "pyproject.toml": _parse_pyproject,
    "setup.cfg": _parse_setup_cfg,
    "package.json": _parse_package_json,
    "composer.json": _parse_composer_json,
    "Cargo.toml": _parse_cargo_toml,
    "go.mod": _parse_go_mod,
    "pom.xml": _parse_pom_xml,
    "build.gradle": _parse_gradle,
    "build.gradle.kts": _parse_gradle,
    "Gemfile": _parse_gemfile,
}
