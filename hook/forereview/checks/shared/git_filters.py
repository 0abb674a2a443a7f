"""Detect blobs that differ from the checked-out content: ciphertext, or a pointer such as Git LFS's."""

from collections.abc import Collection

from forereview.checks.base import CheckContext
from forereview.git.attributes import GitAttributes

# These identify a blob even if the `filter` attribute is not in the snapshot.
_FILTERED_BLOB_PREFIXES = (
    "version https://git-lfs",
    "/annex/objects/",
    "#$# git-fat ",
    "$ANSIBLE_VAULT;",
    "U2FsdGVkX1",  # OpenSSL's "Salted__" in base64, which transcrypt writes.
    "-----BEGIN AGE ENCRYPTED FILE-----",
    "-----BEGIN PGP MESSAGE-----",
    "age-encryption.org/",
)


def find_filtered_paths(context: CheckContext, paths: Collection[str]) -> set[str]:
    """Return those of `paths` whose blob is encrypted, is a pointer, or has a `filter` attribute."""
    if not paths:
        return set()
    context.snapshot.preload_files(paths)
    attributes = GitAttributes(context.snapshot)
    filtered_paths = set()
    for path in paths:
        text = context.snapshot.read_text(path) or ""
        if text.startswith(_FILTERED_BLOB_PREFIXES) or attributes.has_filter(path):
            filtered_paths.add(path)
    return filtered_paths
