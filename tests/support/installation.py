"""Helpers for tests that install this project from a git URL."""

import os
import shutil
import sys
from pathlib import Path

from tests.support.repo import Repo

PROJECT_ROOT = Path(__file__).parents[2]
SCRIPTS_DIRECTORY = os.path.dirname(sys.executable)
_DISTRIBUTED_PATHS = (
    "hook",
    "cache",
    "lsp",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    ".pre-commit-hooks.yaml",
)


def create_source_repo(directory):
    """Create a repository in `directory` with one commit of the work tree's current source."""
    repo = Repo.create(directory)
    for name in _DISTRIBUTED_PATHS:
        if (PROJECT_ROOT / name).is_dir():
            shutil.copytree(
                PROJECT_ROOT / name,
                directory / name,
                ignore=shutil.ignore_patterns("__pycache__", "node_modules"),
            )
        else:
            shutil.copy(PROJECT_ROOT / name, directory / name)
    repo.run_git("add", "--all")
    repo.commit()
    return repo


def find_program(name, directory=SCRIPTS_DIRECTORY):
    """Return the path of program `name` in `directory`, or else on PATH."""
    return shutil.which(name, path=directory) or shutil.which(name)


def build_framework_config(source, hook="forereview"):
    """Return a .pre-commit-config.yaml that installs `hook` from the repository `source`."""
    revision = source.run_git("rev-parse", "HEAD")
    return f"repos:\n- repo: {source.root.as_uri()}\n  rev: '{revision}'\n  hooks:\n  - id: {hook}\n"
