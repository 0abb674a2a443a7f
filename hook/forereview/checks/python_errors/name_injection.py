"""Names that other code binds in a module, in a class body, or among the builtins."""

import re
from functools import cached_property
from posixpath import basename

from forereview.checks.base import CheckContext

_BUILTINS_MODULES = ("builtins", "__builtins__", "__builtin__")
_FRAME_NAMESPACES = ("f_globals", "f_locals", "f_builtins")
# These run a file in a namespace that the caller supplies.
_LOADERS = ("exec", "run_path", "run_module", "exec_module")
_STARTUP_FILES = ("conftest.py", "sitecustomize.py", "usercustomize.py", "__init__.py", "__main__.py")
# Their base classes have a metaclass with `__prepare__`.
_PREPARING_LIBRARIES = r"(?m)^\s*(?:from|import) (?:sly|aenum|traits|atom)\b"
# The builtins that each library's `install()` adds by default.
_INSTALLED_BUILTINS = {"icecream": ("ic",), "snoop": ("snoop", "pp", "spy")}
_NAME_PATTERNS = (r"""["'](\w+)(?=["'])""", r"\b(?:def|class) (\w+)", r"\b(\w++) ?=(?!=)")


class NameInjection:
    """Searches the snapshot lazily, and so only when a name is undefined."""

    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._sources_by_terms: dict[tuple[str, ...], dict[str, str]] = {}

    def binds_name(self, path: str, text: str, name: str) -> bool:
        """Return whether another file binds `name` for the module at `path`, whose source is `text`."""
        if name in self._assigned_names:
            return True
        for writer, candidate_names in self._dynamic_writers.items():
            if name in candidate_names or _runs_before(writer, path, text):
                return True
        return name in self._installed_builtins or self._is_set_by_importer(path, name)

    def may_prepare_classes(self, text: str) -> bool:
        """Return whether a base class in `text` may have a metaclass that binds names in class bodies."""
        return bool(re.search(_PREPARING_LIBRARIES, text)) or self._has_prepare_method

    @cached_property
    def _has_prepare_method(self) -> bool:
        return bool(self._context.index.find_mentions({"__prepare__"}, (".py",)))

    @cached_property
    def _installed_builtins(self) -> set[str]:
        """The names that a library's `install()` adds to the builtins: its defaults, and its arguments."""
        names: set[str] = set()
        for source in self._read_sources(tuple(_INSTALLED_BUILTINS)).values():
            for arguments in re.findall(r"\binstall\(([^()]*)", source):
                names.update(re.findall(r"""["'](\w+)["']""", arguments))
                for library, defaults in _INSTALLED_BUILTINS.items():
                    if library in source:
                        names.update(defaults)
        return names

    @cached_property
    def _assigned_names(self) -> set[str]:
        """The names that any file assigns as an attribute of a shared namespace."""
        names: set[str] = set()
        for source, namespaces in self._namespace_writers.values():
            names.update(re.findall(rf"\b(?:{namespaces})\.(\w+)(?=\s*(?::[^=\n]+)?=(?!=))", source))
        return names

    @cached_property
    def _dynamic_writers(self) -> dict[str, set[str]]:
        """For each file that writes computed names to a shared namespace, the names it quotes or defines."""
        writers: dict[str, set[str]] = {}
        for path, (source, namespaces) in self._namespace_writers.items():
            if re.search(_build_dynamic_write_pattern(namespaces), source):
                writers[path] = set()
                for pattern in _NAME_PATTERNS:
                    writers[path].update(re.findall(pattern, source))
        return writers

    @cached_property
    def _namespace_writers(self) -> dict[str, tuple[str, str]]:
        """The source of each file that mentions a shared namespace, and a regex for its spellings."""
        search_terms = (*_BUILTINS_MODULES, *_FRAME_NAMESPACES)
        writers = {}
        for path, source in self._read_sources(search_terms).items():
            aliases = re.findall(r"\b(?:builtins|__builtin__) as (\w+)", source)
            writers[path] = source, "|".join((*search_terms, *aliases))
        return writers

    def _is_set_by_importer(self, path: str, name: str) -> bool:
        """Return whether a file that loads the module at `path` assigns `name` in its namespace."""
        module = _get_module_name(path)
        loader_call = rf"\b(?:{'|'.join(_LOADERS)})\("
        dynamic_write = _build_dynamic_write_pattern(re.escape(module))
        for importer, source in self._read_sources((module,)).items():
            if importer == path or name not in source:
                continue
            attribute = f"{module}.{name}"
            if attribute in source and re.search(rf"\b{re.escape(attribute)}\s*=(?!=)", source):
                return True
            is_key = re.search(rf"""["']{name}["']|[(,]\s*{name}=|\.{name} = """, source)
            if is_key and re.search(f"{loader_call}|{dynamic_write}", source):
                return True
        return False

    def _read_sources(self, search_terms: tuple[str, ...]) -> dict[str, str]:
        # Each search runs git, and every undefined name in a module repeats the same one.
        if search_terms not in self._sources_by_terms:
            snapshot = self._context.snapshot
            paths = self._context.index.find_mentions(search_terms, (".py",))
            snapshot.preload_files(paths)
            self._sources_by_terms[search_terms] = {path: snapshot.read_text(path) or "" for path in paths}
        return self._sources_by_terms[search_terms]


def _get_module_name(path: str) -> str:
    return basename(path.removesuffix(".py").removesuffix("/__init__"))


def _build_dynamic_write_pattern(namespaces: str) -> str:
    mapping = rf"(?:\bvars\((?:{namespaces})\)|\b(?:{namespaces})(?:\.__dict__)?)"
    mutation = r"\[[^\]\n]+\]\s*=(?!=)|\.update\(|\.setdefault\("
    return rf"(?<!\.)\bsetattr\(\s*(?:{namespaces})\b|{mapping}(?:{mutation})"


def _runs_before(writer: str, path: str, text: str) -> bool:
    """Return whether `writer` is a start-up file above `path`, or is imported by its source, `text`."""
    name = basename(writer)
    if name in _STARTUP_FILES and path.startswith(writer.removesuffix(name)):
        return True
    module = _get_module_name(writer)
    if module not in text:
        return False
    return re.search(rf"(?m)^\s*(?:from|import) .*\b{re.escape(module)}\b", text) is not None
