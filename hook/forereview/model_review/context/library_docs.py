"""Loading the documentation of the third-party libraries that a change uses, if `library_docs` is set."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from forereview.core.text import compute_digest
from forereview.core.unit import DiffRow, ReviewUnit
from forereview.model_review.context.context7 import fetch_library_docs
from forereview.model_review.context.contracts import get_row_code
from forereview.model_review.context.related_code import RelatedSnippet
from forereview.model_review.context.source_file import iter_references
from forereview.model_review.context.symbols import SymbolLookup
from forereview.model_review.units import sanitize_line
from forereview.secret_scan.masking import mask_secrets
from forereview.settings.environment import get_variable
from forereview_cache.store import CacheStore

MAX_LIBRARIES = 5
MAX_LIBRARIES_PER_UNIT = 2
MAX_PAGE_CHARACTERS = 3000
TIMEOUT_SECONDS = 4.0
PAGE_TTL_SECONDS = 30 * 86400
FAILURE_TTL_SECONDS = 3600
_PROJECT_MODULE_PREFIXES = (".", "@/", "~", "#")


def load_library_docs(
    units: Sequence[ReviewUnit],
    lookup: SymbolLookup,
    store: CacheStore,
    endpoint: str,
    environment: Mapping[str, str],
    is_dry_run: bool,
) -> list[RelatedSnippet]:
    """Return a page for each library that `units` use, from `store` or else from `endpoint`.

    Only the names of libraries are sent to `endpoint`, and if `is_dry_run`, nothing is.
    """
    used_names = set()
    for unit in units:
        used_names.update(_find_libraries(unit, lookup)[:MAX_LIBRARIES_PER_UNIT])
    # The selection ignores what is cached, so that the same units give the same request.
    names = sorted(used_names)[:MAX_LIBRARIES]
    cache_keys = {name: "library:" + compute_digest(endpoint, name) for name in names}
    pages = {name: page for name in names if isinstance(page := store.get(cache_keys[name]), str)}

    if not is_dry_run:
        api_key = get_variable("CONTEXT7_API_KEY", environment)
        with ThreadPoolExecutor(MAX_LIBRARIES) as pool:
            futures = {
                name: pool.submit(fetch_library_docs, name, endpoint, api_key, TIMEOUT_SECONDS)
                for name in names
                if name not in pages
            }
        for name, future in futures.items():
            pages[name] = mask_secrets(future.result())[:MAX_PAGE_CHARACTERS]
            store.set(cache_keys[name], pages[name], PAGE_TTL_SECONDS if pages[name] else FAILURE_TTL_SECONDS)

    snippets = []
    for name in names:
        if page := pages.get(name):
            rows = tuple(DiffRow(" ", sanitize_line(line), 0) for line in page.splitlines())
            snippets.append(RelatedSnippet("library", ReviewUnit(name, "", rows)))
    return snippets


def _find_libraries(unit: ReviewUnit, lookup: SymbolLookup) -> list[str]:
    """Return the third-party packages that the changed lines of `unit` use."""
    module_resolver = lookup.index.current.get_module_resolver(unit.path)
    if module_resolver is None:
        return []
    source = lookup.snippets.get_source(unit.path)
    global_names: set[str] = set()
    for row in unit.rows:
        if row.mark in "+-":
            global_names.update(
                name.partition(".")[0] for name, _ in iter_references(get_row_code(row, source))
            )

    libraries = set()
    for entry in lookup.index.current.get_facts(unit.path).imports:
        if entry.alias.partition(".")[0] not in global_names or entry.module.startswith(
            _PROJECT_MODULE_PREFIXES
        ):
            continue
        status = module_resolver.resolve_module(unit.path, entry.module).status
        # A Python module of unknown status is in the standard library, or may belong to the project.
        if status == "found" or (status != "missing" and unit.path.endswith(".py")):
            continue
        if entry.module.startswith("@"):
            libraries.add("/".join(entry.module.split("/")[:2]))
        else:
            libraries.add(re.split("[./]", entry.module)[0])
    return sorted(libraries)
