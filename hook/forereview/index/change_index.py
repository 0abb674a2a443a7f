"""The index of one change: name resolution before and after it, and text searches for affected files."""

import re
from collections.abc import Collection
from posixpath import basename

from forereview.core.progress import ProgressCallback
from forereview.git.command import Git
from forereview.git.search import MAX_LINE_BYTES, search_words
from forereview.git.snapshots import Snapshot
from forereview.index.facts_cache import FactsCache
from forereview.index.resolver import INDEXED_SUFFIXES, NameResolver
from forereview_cache.store import CacheStore

# Git tries each word on each line, so with more words it is faster to scan the files in this process.
MAX_GREP_WORDS = 8
# Fragments of imports that reach a package's entry file without naming it, such as `require("..")`.
_UNNAMED_IMPORT_FRAGMENTS = (". import", ".'", '."', "./'", './"', "/index")
# A line with nothing but names, or a relative or aliased path, may be part of an import statement.
_CONTINUATION = r"""(?:\w++(?: as \w++)?(?:, *|$|(?=[ )])))++[ )\\]*(?:#.*)?|["'][.@~#][^"']*["'][,;) ]*"""

LinesByPath = dict[str, list[tuple[int, str]]]
"""For each path, the number and text of its matching lines."""


class ChangeIndex:
    def __init__(
        self,
        git: Git,
        snapshot: Snapshot,
        base_snapshot: Snapshot,
        store: CacheStore | None,
        report_progress: ProgressCallback,
    ) -> None:
        facts_cache = FactsCache(store, report_progress)
        self._git = git
        self.current = NameResolver(snapshot, facts_cache)
        self.base = NameResolver(base_snapshot, facts_cache)

    def find_mentions(
        self, words: Collection[str], suffixes: tuple[str, ...] = INDEXED_SUFFIXES
    ) -> LinesByPath:
        """Return the lines that contain one of `words`, in the current files with one of `suffixes`."""
        if len(words) > MAX_GREP_WORDS:
            paths = [path for path in self.current.snapshot.files if path.endswith(suffixes)]
            return self._scan_files(words, paths)
        mentions, undecoded_paths = search_words(self._git, sorted(words), suffixes)
        if undecoded_paths:
            mentions |= self._scan_files(words, sorted(undecoded_paths))
        return mentions

    def _scan_files(self, words: Collection[str], paths: list[str]) -> LinesByPath:
        """Decode each of `paths`, and return its lines that contain one of `words`."""
        import re2

        options = re2.Options()
        # With the default limit, thousands of words leave no memory for the DFA.
        options.max_mem = 2**28
        alternatives = "|".join(map(re2.escape, sorted(words)))
        pattern = re2.compile(rf"\b(?:{alternatives})\b".encode(errors="replace"), options)

        snapshot = self.current.snapshot
        snapshot.preload_files(paths)
        mentions: LinesByPath = {}
        for path in paths:
            data = (snapshot.read_text(path) or "").encode(errors="replace")
            line_number = 1
            line_end = 0
            while match := pattern.search(data, line_end):
                line_start = data.rfind(b"\n", 0, match.start()) + 1
                line_number += data.count(b"\n", line_end, line_start)
                line_end = data.find(b"\n", match.end())
                if line_end < 0:
                    line_end = len(data)
                line = data[line_start:line_end][:MAX_LINE_BYTES].decode(errors="replace")
                mentions.setdefault(path, []).append((line_number, line))
        return mentions

    def find_importers(self, paths: Collection[str]) -> dict[str, set[str]]:
        """Return the files that import each of `paths`. A path in an unindexed language is omitted."""
        importers: dict[str, set[str]] = {}
        search_terms = set()
        suffixes: set[str] = set()
        for path in paths:
            if resolver := self.current.get_module_resolver(path):
                importers[path] = set()
                search_terms.add(resolver.get_search_word(path))
                suffixes.update(resolver.suffixes)

        mentions = self.find_mentions(search_terms, tuple(suffixes))
        if any(basename(path).startswith(("index.", "__init__.")) for path in importers):
            for path, lines in self.find_mentions(_UNNAMED_IMPORT_FRAGMENTS, tuple(suffixes)).items():
                mentions.setdefault(path, []).extend(lines)

        # Most imports can be read from one line. Only a file that may have a multi-line import is parsed.
        paths_to_parse = {path for path, lines in mentions.items() if _has_continuation(lines)}
        self.current.load_facts(sorted(paths_to_parse))
        for importer, lines in mentions.items():
            for path in self._resolve_imports(importer, lines, importer in paths_to_parse):
                if path in importers and path != importer:
                    importers[path].add(importer)
        return importers

    def _resolve_imports(self, importer: str, lines: list[tuple[int, str]], is_parsed: bool) -> set[str]:
        """Return the files that `lines` of `importer` import, and if it `is_parsed`, all that it imports."""
        resolver = self.current.get_module_resolver(importer)
        if resolver is None:
            return set()
        module_names: set[str] = set()
        for _, line in lines:
            module_names.update(resolver.find_imported_modules(line))
        if is_parsed:
            for entry in self.current.get_facts(importer).imports:
                module_names.add(entry.module)
                if importer.endswith((".py", ".pyi")) and entry.name:
                    statement = f"from {entry.module} import {entry.name}"
                    module_names.update(resolver.find_imported_modules(statement))
        modules = (resolver.resolve_module(importer, name) for name in module_names)
        return {module.path for module in modules if module.status == "found"}


def _has_continuation(lines: list[tuple[int, str]]) -> bool:
    return any(re.fullmatch(_CONTINUATION, line.strip()) for _, line in lines)
