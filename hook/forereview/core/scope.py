"""The scope of a review: which change, and which of its files."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from forereview.core.text import compute_digest

ScopeKind = Literal["staged", "working-tree", "range", "push", "diff", "files", "all-files"]


class Scope(NamedTuple):
    kind: ScopeKind = "staged"
    base: str = ""
    head: str = "HEAD"
    paths: tuple[str, ...] = ()
    """Repository paths of the files or directories to review. Empty means all."""
    patch: bytes = b""
    """For the kind `diff`, the patch to apply."""
    shard: tuple[int, int] = (1, 1)
    """The number of this shard, from 1, and the number of shards."""
    refs: tuple[str, ...] = ()
    """For a push, the remote refs that are set to `head`."""
    bases: tuple[str, ...] = ()
    """For a push, the published commits that the new ones are built on. A root commit has none."""
    commits: tuple[str, ...] = ()
    """For a push, the commits that the remote lacks and no earlier scope has, newest first."""
    tags: tuple[str, ...] = ()
    """For a push, the IDs of the annotated tags and of the blobs that tags point to."""

    def build_path_filter(self) -> Callable[[str], bool]:
        """Return a predicate for the paths that are among `paths`, or below one."""
        if not self.paths or "." in self.paths:
            return lambda path: True
        selected_paths = frozenset(self.paths)
        return lambda path: not selected_paths.isdisjoint(iter_path_prefixes(path))

    def is_in_shard(self, path: str) -> bool:
        """Return whether `path` belongs to this shard.

        Only the path is hashed, so a file stays on the machine that has its results cached.
        """
        shard_number, shard_count = self.shard
        return shard_count == 1 or int(compute_digest(path), 16) % shard_count == shard_number - 1

    @property
    def is_full_file(self) -> bool:
        """Whether files are reviewed in full, as opposed to their changed lines."""
        return self.kind in ("files", "all-files")


def iter_path_prefixes(path: str) -> Iterator[str]:
    """Yield "a", "a/b" and "a/b/c" for "a/b/c"."""
    return accumulate(path.split("/"), "{}/{}".format)
