"""Finding the code that refers to a definition. A text search proposes lines, and resolution decides."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from posixpath import commonprefix, dirname
from typing import NamedTuple

from forereview.core.file_types import is_fixture_path, is_test_path
from forereview.core.source import Region
from forereview.index.change_index import MAX_GREP_WORDS, LinesByPath
from forereview.model_review.context.contracts import ContractChange, ContractKind
from forereview.model_review.context.scopes.base import SymbolId
from forereview.model_review.context.source_file import C_SUFFIXES, get_language_suffixes, iter_references
from forereview.model_review.context.symbols import SymbolLookup

MAX_READ_FILES = 60
MAX_PARSED_FILES = 6
"""The limits on the files that are examined for one definition."""
MAX_LINES_PER_FILE = 30
_IMPORT_LINE = re.compile(
    r"\s*(?:(?:pub )?use|from|import|module\.exports|export (?:\{|default \w+;?$))(?!\w)|\s*[\w ]+,?\s*$"
)


class CallSite(NamedTuple):
    path: str
    region: Region
    line_index: int


class CallerSearch:
    """Searches for the callers of `changes`, with at most one search of the repository for each language.

    That search covers the first `MAX_GREP_WORDS` symbols. Later ones are searched in their own file.
    """

    def __init__(self, changes: Sequence[ContractChange], lookup: SymbolLookup) -> None:
        self._lookup = lookup
        public_symbols = (
            symbol
            for symbol in (_get_called_symbol(change.symbol) for change in changes)
            if lookup.get_scope(symbol.path).list_visible_paths(symbol) is None
        )
        self._searched_symbols = list(islice(public_symbols, MAX_GREP_WORDS))
        self._mentions_by_language: dict[tuple[str, ...], LinesByPath] = {}

    def iter_call_sites(self, change: ContractChange) -> Iterator[CallSite]:
        """Yield the lines that refer to the symbol of `change`, or override it if its signature changed."""
        symbol = _get_called_symbol(change.symbol)
        word = _get_simple_name(symbol)
        for path in self._list_candidate_paths(symbol):
            source = self._lookup.snippets.get_source(path)
            # A file may import the symbol under another name.
            words = {word, *re.findall(rf"{word} as (\w+)", source.text)}
            pattern = re.compile("|".join(words))
            indexes = [index for index, line in enumerate(source.code_lines) if pattern.search(line)]
            for index in indexes[:MAX_LINES_PER_FILE]:
                site = CallSite(path, source.outline.get_region(index), index)
                if (path, site.region.name) == change.symbol or not site.region.line_indexes:
                    continue
                is_override = change.kind == ContractKind.SIGNATURE and self._is_override(site, symbol)
                is_constructor = symbol != change.symbol
                if is_override or self._has_reference(site, symbol, words, is_call_required=is_constructor):
                    yield site

    def _has_reference(
        self, site: CallSite, symbol: SymbolId, words: set[str], is_call_required: bool
    ) -> bool:
        source = self._lookup.snippets.get_source(site.path)
        code = source.code_lines[site.line_index]
        # Outside a function, C has prototypes and other languages have imports.
        if not site.region.is_function and (site.path.endswith(C_SUFFIXES) or _IMPORT_LINE.match(code)):
            return False
        for dotted_name, is_call in iter_references(code):
            is_enclosing_name = dotted_name == site.region.name.rpartition(".")[2]
            if is_enclosing_name and site.line_index == source.find_heading(site.region):
                continue
            if dotted_name.rpartition(".")[2] not in words or (is_call_required and not is_call):
                continue
            if self._lookup.resolve_reference(site.path, site.region, dotted_name, symbol) == symbol:
                return True
        return False

    def _is_override(self, site: CallSite, method: SymbolId) -> bool:
        subclass_name, _, name = site.region.name.rpartition(".")
        class_name, _, method_name = method.name.rpartition(".")
        if not subclass_name or not class_name or name != method_name:
            return False
        ancestors = self._lookup.list_ancestors(SymbolId(site.path, subclass_name))
        return SymbolId(method.path, class_name) in ancestors[1:]

    def _list_candidate_paths(self, symbol: SymbolId) -> list[str]:
        """Return the files that most likely refer to `symbol`. Tests come last."""
        snippets = self._lookup.snippets
        word = _get_simple_name(symbol)
        paths = self._lookup.get_scope(symbol.path).list_visible_paths(symbol)
        if paths is None:
            paths = self._search_repository(symbol)

        def get_sort_key(path: str) -> tuple[bool, bool, int, str]:
            shared_depth = commonprefix([path, symbol.path]).count("/")
            return is_test_path(path), path == symbol.path, -shared_depth, path

        paths = sorted(paths, key=get_sort_key)
        paths = [
            path
            for path in paths[:MAX_READ_FILES]
            if snippets.is_sendable(path) and not is_fixture_path(path)
        ]
        snippets.snapshot.preload_files(paths)
        owner_name = symbol.name.rpartition(".")[0].rpartition(".")[2]
        candidate_paths = []
        for path in paths:
            text = snippets.get_source(path).text
            # A method's receiver has an evident type only where its class is named, or in its Go package.
            is_same_package = path.endswith(".go") and dirname(path) == dirname(symbol.path)
            if word in text and (owner_name in text or is_same_package):
                candidate_paths.append(path)
        selected_paths = candidate_paths[:MAX_PARSED_FILES]
        return sorted({*selected_paths, symbol.path}, key=get_sort_key)

    def _search_repository(self, symbol: SymbolId) -> list[str]:
        """Return the files that contain the simple name of `symbol`."""
        if symbol not in self._searched_symbols:
            return []
        suffixes = get_language_suffixes(symbol.path)
        if suffixes not in self._mentions_by_language:
            words = {
                _get_simple_name(other) for other in self._searched_symbols if other.path.endswith(suffixes)
            }
            self._mentions_by_language[suffixes] = self._lookup.index.find_mentions(words, suffixes)
        word = _get_simple_name(symbol)
        mentions = self._mentions_by_language[suffixes]
        return [path for path, lines in mentions.items() if any(word in text for _, text in lines)]


def _get_called_symbol(symbol: SymbolId) -> SymbolId:
    """Return the class if `symbol` is a constructor, and otherwise `symbol`."""
    owner_name, _, name = symbol.name.rpartition(".")
    is_constructor = name in ("__init__", "constructor", owner_name.rpartition(".")[2])
    if owner_name and is_constructor and not symbol.path.endswith(".go"):
        return symbol._replace(name=owner_name)
    return symbol


def _get_simple_name(symbol: SymbolId) -> str:
    return symbol.name.rpartition(".")[2]
