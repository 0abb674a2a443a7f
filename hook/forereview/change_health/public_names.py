"""The public top-level names that a change adds or removes."""

from typing import NamedTuple

from forereview.change_health.test_changes import is_source_path
from forereview.core.change import Change
from forereview.index.change_index import ChangeIndex
from forereview.index.resolver import INDEXED_SUFFIXES

MAX_INDEXED_FILES = 300


class PublicName(NamedTuple):
    path: str
    name: str


class PublicNameDiff(NamedTuple):
    added: list[PublicName]
    removed: list[PublicName]


def get_index_skip_reason(change: Change) -> str:
    """Return why the index is not consulted for `change`, or "" if it is."""
    file_count = sum(file.path.endswith(INDEXED_SUFFIXES) for file in change.files)
    if file_count == 0:
        return "no Python, JavaScript, TypeScript or Java file changed"
    if file_count > MAX_INDEXED_FILES:
        return f"over {MAX_INDEXED_FILES} source files changed"
    return ""


def diff_public_names(change: Change, index: ChangeIndex) -> PublicNameDiff:
    """Return the public top-level names that `change` adds to source files and removes from them."""
    diff = PublicNameDiff(added=[], removed=[])
    if get_index_skip_reason(change):
        return diff
    for file in change.files:
        is_indexed_source = file.path.endswith(INDEXED_SUFFIXES) and is_source_path(file.path)
        if file.before == file.after or not is_indexed_source:
            continue
        old_symbols = {}
        if file.before is not None:
            old_symbols = index.base.get_facts(file.old_path).symbols
        new_symbols = {}
        if file.after is not None:
            new_symbols = index.current.get_facts(file.path).symbols
        # In Python, only a package's `__init__.py` imports names in order to export them.
        exports_imports = not file.path.endswith(".py") or file.path.endswith("__init__.py")
        for name, symbol in (old_symbols | new_symbols).items():
            if name.startswith("_") or (symbol.kind == "import" and not exports_imports):
                continue
            if name not in old_symbols:
                diff.added.append(PublicName(file.path, name))
            if name not in new_symbols:
                diff.removed.append(PublicName(file.old_path, name))
    return diff
