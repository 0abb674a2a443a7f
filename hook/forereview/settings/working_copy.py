"""The configuration in the work tree, as opposed to that of the snapshot under review."""

from collections.abc import Mapping
from typing import NamedTuple

from forereview.settings.schema import Settings

HOOK_CONFIG_NAMES = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")


class WorkingCopyConfig(NamedTuple):
    """It can prevent code from being sent to the model, and has no other effect."""

    settings: Settings | None = None
    """None if the work tree has the same settings as the snapshot."""
    differing_paths: tuple[str, ...] = ()
    """The settings files whose working copy changes the settings."""
    hook_configs: Mapping[str, bytes] = {}
    """The contents of pre-commit's and prek's configuration files, by path."""
