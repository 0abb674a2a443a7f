"""The files of an index or a tree, read as blobs. Symbolic links are never followed."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from forereview.core.change import MAX_DIFFED_BYTES
from forereview.core.text import decode_text, is_binary
from forereview.git import blobs
from forereview.git.command import Git, decode_nul_separated
from forereview.git.comparison import REGULAR_FILE_MODE_PREFIX, DiffEntry

# For SHA-1 and for SHA-256.
_EMPTY_BLOB_PREFIXES = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda118543",
)
_LS_TREE_BLOB_COLUMN = 2
_LS_FILES_BLOB_COLUMN = 1


class FileListing(NamedTuple):
    files: dict[str, str]
    """The blob ID of each regular file, by path."""
    opaque_paths: frozenset[str]
    """Symbolic links and submodules, whose content is unknown."""


class Snapshot:
    """Calls `list_files` on first use, and caches the texts of files, starting with `known_texts`."""

    def __init__(
        self, git: Git, list_files: Callable[[], FileListing], known_texts: Mapping[str, str | None]
    ) -> None:
        self._git = git
        self._list_files = list_files
        self._texts = dict(known_texts)

    @cached_property
    def listing(self) -> FileListing:
        return self._list_files()

    @property
    def files(self) -> dict[str, str]:
        return self.listing.files

    def read_text(self, path: str) -> str | None:
        """Return the text of `path`, or None if it is absent, binary or longer than `MAX_DIFFED_BYTES`."""
        self.preload_files([path])
        text = self._texts[path]
        if text is not None and len(text) > MAX_DIFFED_BYTES:
            return None
        return text

    def preload_files(self, paths: Iterable[str]) -> None:
        """Read `paths` into the cache with one git process."""
        uncached_paths = [path for path in paths if path not in self._texts]
        blobs_by_path = {path: self.files[path] for path in uncached_paths if path in self.files}
        texts_by_blob = {}
        for blob_id, data in blobs.read_blobs(self._git, set(blobs_by_path.values())):
            if len(data) <= MAX_DIFFED_BYTES and not is_binary(data):
                texts_by_blob[blob_id] = decode_text(data)
        for path in uncached_paths:
            self._texts[path] = texts_by_blob.get(blobs_by_path.get(path, ""))


def create_tree_snapshot(git: Git, tree: str) -> Snapshot:
    def list_files() -> FileListing:
        return _parse_listing(
            git.run_checked("ls-tree", "-r", "-z", "--full-tree", tree), _LS_TREE_BLOB_COLUMN
        )

    return Snapshot(git, list_files, {})


def create_index_snapshot(git: Git, base: str, known_texts: Mapping[str, str | None]) -> Snapshot:
    """Return the files that a commit of the index on top of the tree `base` would have."""

    def list_files() -> FileListing:
        output = git.run_checked("ls-files", "--stage", "-z")
        listing = _parse_listing(output, _LS_FILES_BLOB_COLUMN)
        if any(prefix.encode() in output for prefix in _EMPTY_BLOB_PREFIXES):
            for path in _find_intent_to_add_paths(git, base, listing):
                del listing.files[path]
        return listing

    return Snapshot(git, list_files, known_texts)


def create_reverted_snapshot(
    git: Git, snapshot: Snapshot, entries: Iterable[DiffEntry], known_texts: Mapping[str, str | None]
) -> Snapshot:
    """Return `snapshot` with the changes in `entries` reverted."""

    def list_files() -> FileListing:
        files = dict(snapshot.files)
        old_files = {}
        for entry in entries:
            files.pop(entry.path, None)
            if entry.was_file:
                old_files[entry.old_path] = entry.old_blob
        return FileListing(files | old_files, snapshot.listing.opaque_paths)

    return Snapshot(git, list_files, known_texts)


def _parse_listing(output: bytes, blob_column: int) -> FileListing:
    """Parse the `output` of `ls-tree` or `ls-files --stage`. The first column is the file mode."""
    files = {}
    opaque_paths = set()
    for record in decode_nul_separated(output):
        columns, _, path = record.partition("\t")
        if columns.startswith(REGULAR_FILE_MODE_PREFIX):
            files[path] = columns.split()[blob_column]
        else:
            opaque_paths.add(path)
    return FileListing(files, frozenset(opaque_paths))


def _find_intent_to_add_paths(git: Git, base: str, listing: FileListing) -> set[str]:
    """Return the files of `git add -N`. The index lists them as empty, and a commit omits them."""

    def find_added_empty_files(visibility_option: str) -> set[str]:
        paths = git.read_fields(
            "diff-index", "--cached", visibility_option, "--diff-filter=A", "--name-only", "-z", base, "--"
        )
        return {path for path in paths if listing.files.get(path, "").startswith(_EMPTY_BLOB_PREFIXES)}

    candidates = find_added_empty_files("--ita-visible-in-index")
    if not candidates:
        return set()
    return candidates - find_added_empty_files("--ita-invisible-in-index")
