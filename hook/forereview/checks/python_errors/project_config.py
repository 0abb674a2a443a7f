"""What a project's files declare: its Python versions, and the names that its linter treats as defined."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import commonprefix, dirname, join
from typing import Any

from forereview.checks.base import CheckContext
from forereview.checks.python_errors.name_injection import NameInjection
from forereview.checks.python_errors.python2 import has_python2_syntax
from forereview.index.file_tree import list_ancestors

_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini")
_LINTER_FILES = ("pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", "tox.ini", ".flake8", ".pylintrc")
_VERSION_REQUIREMENT = (
    r"""(?m)(?:requires-python|python_requires|^python)\s*=\s*["']?[>~=^]+\s*(\d)(?:\.(\d+))?"""
)
_INI_SETTING = r"(?m)^([\w-]+)[ \t]*[=:](.*(?:\n[ \t#].*)*)"
_MAX_SAMPLED_FILES = 200


class PythonProject:
    """Reads the project's files lazily, and so only when ruff has reported something."""

    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self.injection = NameInjection(context)
        self._has_python2_by_path: dict[str, bool] = {}

    def get_min_version(self, path: str) -> tuple[int, int] | None:
        """Return the oldest Python version that the nearest manifest above `path` supports, if any does."""
        for text in self._read_ancestor_files(path, _MANIFESTS).values():
            if match := re.search(_VERSION_REQUIREMENT, text):
                return int(match[1]), int(match[2] or 0)
            if "Python :: 2" in text:
                return 2, 0
        return None

    def has_python2(self, path: str) -> bool:
        """Return whether the project of `path` supports Python 2, by its manifest or by nearby files."""
        if version := self.get_min_version(path):
            return version < (3, 0)
        if path not in self._has_python2_by_path:
            self._has_python2_by_path[path] = self._has_python2_nearby(path)
        return self._has_python2_by_path[path]

    def allows_name(self, path: str, name: str) -> bool:
        """Return whether a linter's configuration allows the undefined `name` in the file `path`."""
        for config_path, text in self._read_ancestor_files(path, _LINTER_FILES).items():
            if "F8" not in text and "builtins" not in text and "undefined-" not in text:
                continue
            relative_path = path.removeprefix(dirname(config_path)).lstrip("/")
            if config_path.endswith(".toml"):
                settings = _iter_toml_settings(text)
            else:
                settings = _iter_ini_settings(text)
            if any(_setting_allows_name(key, value, relative_path, name) for key, value in settings):
                return True
        return False

    def _has_python2_nearby(self, path: str) -> bool:
        snapshot = self._context.snapshot
        other_paths = [other for other in snapshot.files if other.endswith(".py") and other != path]
        other_paths.sort(key=lambda other: -len(commonprefix([other, path])))
        sample = other_paths[:_MAX_SAMPLED_FILES]
        snapshot.preload_files(sample)
        return any(has_python2_syntax(snapshot.read_text(other) or "") for other in sample)

    def _read_ancestor_files(self, path: str, file_names: tuple[str, ...]) -> dict[str, str]:
        """Return the text by path of each of `file_names` in the directories above `path`, nearest first."""
        paths = []
        for directory in list_ancestors(path):
            paths += [join(directory, name) for name in file_names]
        policy = self._context.policy
        policy.preload_files(paths)
        texts = {}
        for file_path in paths:
            if text := policy.read_text(file_path):
                texts[file_path] = text
        return texts


def _iter_ini_settings(text: str) -> Iterator[tuple[str, Any]]:
    """Yield the key and value of each setting in `text`, in any section."""
    for match in re.finditer(_INI_SETTING, text):
        key = match[1].replace("_", "-")
        value = re.sub("#.*", "", match[2])
        if key.endswith("per-file-ignores"):
            yield key, _parse_per_file_ignores(value)
        else:
            yield key, value


def _iter_toml_settings(text: str) -> Iterator[tuple[str, Any]]:
    """Yield the key and value of each setting in `text`, in any table."""
    import tomllib

    try:
        tables = [tomllib.loads(text)]
    except ValueError, RecursionError:
        return
    while tables:
        for key, value in tables.pop().items():
            yield key, value
            if isinstance(value, dict):
                tables.append(value)


def _parse_per_file_ignores(value: str) -> dict[str, str]:
    """Return the codes for each glob in `value`, which has flake8's form `glob:codes glob:codes`."""
    parts = re.split(r"([^\s,:]+)\s*:", value)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _setting_allows_name(key: str, value: Any, path: str, name: str) -> bool:
    if key in ("builtins", "additional-builtins"):
        return name in re.findall(r"\w+", str(value))
    if key in ("ignore", "extend-ignore"):
        return _includes_undefined_name_rule(value)
    if key.endswith("per-file-ignores") and isinstance(value, dict):
        return any(
            _matches_glob(glob, path) and _includes_undefined_name_rule(codes)
            for glob, codes in value.items()
        )
    return False


def _includes_undefined_name_rule(codes: Any) -> bool:
    return re.search(r"\b(F8(21?)?|undefined-name)\b", str(codes)) is not None


def _matches_glob(glob: str, path: str) -> bool:
    glob = glob.removeprefix("./").replace("**/", "*")
    return fnmatchcase(path, glob) or fnmatchcase(path.rpartition("/")[2], glob)
