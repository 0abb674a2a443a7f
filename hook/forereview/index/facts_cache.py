"""The facts of each blob, parsed once and cached in memory and on disk."""

from posixpath import splitext

from forereview import __version__
from forereview.core.progress import ProgressCallback
from forereview.git.snapshots import Snapshot
from forereview.syntax.facts import FileFacts, deserialize_facts
from forereview_cache.store import CacheStore

FORMAT_VERSION = 3
_UNREADABLE_FILE_FACTS = FileFacts([], {}, has_dynamic_exports=True)


class FactsCache:
    def __init__(self, store: CacheStore | None, report_progress: ProgressCallback) -> None:
        self._store = store
        self._report_progress = report_progress
        self._facts_by_key: dict[str, FileFacts] = {}

    def get_facts(self, snapshot: Snapshot, path: str) -> FileFacts:
        key = _build_cache_key(snapshot, path)
        if key not in self._facts_by_key:
            self.load_facts(snapshot, [path])
        return self._facts_by_key[key]

    def load_facts(self, snapshot: Snapshot, paths: list[str], with_outlines: bool = False) -> None:
        """Load the facts of `paths` into memory, parsing the uncached files in one batch."""
        uncached_paths = {}
        for path in paths:
            key = _build_cache_key(snapshot, path)
            if key in self._facts_by_key:
                continue
            stored_facts = self._store and self._store.get(key)
            if stored_facts:
                self._facts_by_key[key] = deserialize_facts(stored_facts)
            else:
                uncached_paths[key] = path
        if uncached_paths:
            self._parse_and_store(snapshot, uncached_paths, with_outlines)

    def _parse_and_store(self, snapshot: Snapshot, paths_by_key: dict[str, str], with_outlines: bool) -> None:
        from forereview.index.parser_pool import SourceFile, parse_files

        snapshot.preload_files(paths_by_key.values())
        files = []
        for path in paths_by_key.values():
            text = snapshot.read_text(path)
            if text is not None:
                files.append(SourceFile(path, text))
        facts_by_path = parse_files(files, self._report_progress, with_outlines)

        new_entries = {}
        for key, path in paths_by_key.items():
            self._facts_by_key[key] = facts_by_path.get(path, _UNREADABLE_FILE_FACTS)
            if path in facts_by_path:
                new_entries[key] = facts_by_path[path]
        if self._store:
            self._store.set_many(new_entries)


def _build_cache_key(snapshot: Snapshot, path: str) -> str:
    return f"facts-{FORMAT_VERSION}:{__version__}:{splitext(path)[1]}:{snapshot.files.get(path)}"
