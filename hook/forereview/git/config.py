"""Reads and writes git's config."""

from forereview.git.command import Git

CONSENT_KEY = "forereview.consent"
"""Whether the editor may send this clone's code. It is in the local config, which no other clone inherits."""


def read_local_config(git: Git, key: str) -> str | None:
    """Return the exact value of `key` in the repository's own config, or None if it is unset."""
    result = git.run_unchecked("config", "--local", "--get", key)
    if result.returncode:
        return None
    return result.stdout.decode().removesuffix("\n")


def set_local_config(git: Git, key: str, value: str) -> None:
    git.run_checked("config", "--local", key, value)


def add_local_config(git: Git, key: str, value: str) -> None:
    """Add `value` to the values that `key` already has."""
    git.run_checked("config", "--local", "--add", key, value)


def unset_local_config(git: Git, key: str) -> None:
    """Remove every value of `key`. It need not be set."""
    git.run_unchecked("config", "--local", "--unset-all", key)


def has_hooks_path(git: Git) -> bool:
    """Return whether any config file sets `core.hooksPath`."""
    return git.run_unchecked("config", "core.hooksPath", keep_hooks_path=True).returncode == 0


def read_consent(git: Git) -> bool | None:
    """Return the value of `CONSENT_KEY`, or None if the user has not been asked."""
    result = git.run_unchecked("config", "--local", "--type=bool", "--get", CONSENT_KEY)
    if result.returncode:
        return None
    return result.stdout.strip() == b"true"


def write_consent(git: Git, has_consent: bool) -> None:
    set_local_config(git, CONSENT_KEY, str(has_consent).lower())


def clear_consent(git: Git) -> None:
    unset_local_config(git, CONSENT_KEY)
