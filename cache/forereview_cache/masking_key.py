"""The random key from which the placeholders of masked values are derived. It never leaves the cache."""

import os
from contextlib import suppress

from forereview_cache.store import get_cache_directory

KEY_FILE_NAME = "masking-key"
KEY_SIZE = 32


def load_masking_key() -> bytes:
    """Return the stored key, creating it if needed. Runs that share it can share cached results."""
    file = get_cache_directory() / KEY_FILE_NAME
    with suppress(OSError):
        key = file.read_bytes()
        if len(key) == KEY_SIZE:
            return key
    key = os.urandom(KEY_SIZE)
    # Without a writable cache the key lasts for this run, like the results.
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_bytes(key)
    return key
