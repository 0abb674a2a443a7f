"""Removal of repository directories from `sys.path`, PYTHONPATH and PATH.

Import only modules that are built into the interpreter: any other could be a file of the repository.
"""

import os
import site
import sys

USER_PYTHONPATH = "FOREREVIEW_USER_PYTHONPATH"
"""The variable that holds the original PYTHONPATH, if an entry was removed from it."""


def sanitize_search_paths() -> None:
    """Keep this process and its child processes from executing the code under review."""
    if os.environ.get("PYTHONPATH"):
        _sanitize_python_path(os.environ["PYTHONPATH"])
    if "PATH" in os.environ:
        # A relative or empty entry would resolve `git` in the repository, which is the working directory.
        entries = [entry for entry in os.get_exec_path() if os.path.isabs(entry.strip('"'))]
        os.environ["PATH"] = os.pathsep.join(entries) or os.path.dirname(sys.executable)


def get_user_environment(environment: dict[str, str]) -> dict[str, str]:
    """Return a copy of `environment` for the user's own programs, with the original PYTHONPATH."""
    environment = dict(environment)
    if USER_PYTHONPATH in environment:
        environment["PYTHONPATH"] = environment.pop(USER_PYTHONPATH)
    return environment


def _sanitize_python_path(python_path: str) -> None:
    installation_directories = _get_installation_directories()
    allowed_entries = []
    removed_directories = set()
    for entry in python_path.split(os.pathsep):
        directory = _resolve_path(entry)
        if directory in installation_directories:
            allowed_entries.append(os.path.abspath(entry))
        elif not os.path.isabs(entry) or _is_repository_code(directory):
            removed_directories.add(directory)
        else:
            allowed_entries.append(entry)
    os.environ["PYTHONPATH"] = os.pathsep.join(allowed_entries)
    if removed_directories:
        os.environ[USER_PYTHONPATH] = python_path
        sys.path[:] = [entry for entry in sys.path if _resolve_path(entry) not in removed_directories]


def _get_installation_directories() -> set[str]:
    """Return the directories that this installation is loaded from, which may be inside a repository.

    `site` removes duplicates from `sys.path`, so a PYTHONPATH entry can be the only reference to one.
    """
    standard_library = os.path.dirname(os.__file__)
    package_parent = os.path.dirname(os.path.dirname(__file__))
    directories = [
        standard_library,
        os.path.join(standard_library, "lib-dynload"),
        package_parent,
        site.getusersitepackages(),
        *site.getsitepackages(),
    ]
    if os.path.basename(package_parent) == "hook":
        # In a source checkout, each package has its own parent directory.
        checkout = os.path.dirname(package_parent)
        directories += [os.path.join(checkout, "lsp"), os.path.join(checkout, "cache")]
    return {_resolve_path(directory) for directory in directories}


def _is_repository_code(directory: str) -> bool:
    """Return whether modules in `directory` belong to a work tree that may be under review."""
    current_work_tree = _find_work_tree(_resolve_path(os.curdir))
    work_tree = _find_work_tree(directory)
    if work_tree is None:
        return False
    if work_tree == current_work_tree:
        return True
    # The language server reviews work trees other than the current one. Installed distributions are exempt,
    # because a home directory or a package manager's prefix can be a work tree too.
    return not _has_distributions(directory)


def _find_work_tree(directory: str) -> str | None:
    """Return the root of the innermost git work tree that contains `directory`."""
    configured_root = os.environ.get("GIT_WORK_TREE")
    while not os.path.exists(os.path.join(directory, ".git")):
        if configured_root and directory == _resolve_path(configured_root):
            break
        parent = os.path.dirname(directory)
        if parent == directory:
            return None
        directory = parent
    return directory


def _has_distributions(directory: str) -> bool:
    try:
        return any(name.endswith(".dist-info") for name in os.listdir(directory))
    except OSError:
        return False


def _resolve_path(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
