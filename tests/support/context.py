"""Helpers that open a repository's staged change for tests of the code that is sent with it."""

import os
from contextlib import contextmanager

from forereview.core.scope import Scope
from forereview.git.comparison import open_comparison
from forereview.git.repository import find_repository
from forereview.model_review.context.snippets import SnippetReader
from forereview.model_review.context.symbols import SymbolLookup
from forereview.model_review.units import cut_units
from forereview.settings.schema import Settings
from forereview.workspace import WorkspaceConfig, open_workspace


@contextmanager
def open_staged_units(repo, excluded_paths=()):
    """Yield the units of the staged change of `repo`, and a lookup that may not send `excluded_paths`."""
    config = WorkspaceConfig(find_repository(repo.root, os.environ), Scope(), Settings(), os.environ)
    with open_comparison(config.repository, config.scope) as comparison:
        workspace = open_workspace(config, comparison)
        units = [unit for file in workspace.change.files for unit in cut_units(file, workspace.masker)]
        snippets = SnippetReader(
            workspace.snapshot, workspace.masker, lambda path: path not in excluded_paths
        )
        yield units, SymbolLookup(workspace.index, snippets)
