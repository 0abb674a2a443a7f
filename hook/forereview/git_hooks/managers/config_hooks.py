"""Hooks in git's config (git 2.54 and later).

git runs them before the hook file, so a hook file already follows their formatters. forereview becomes a
config hook only where the hook file cannot be edited, and as a fallback for husky.
"""

import re

from forereview.git.command import Git, list_config_hooks, read_git_version
from forereview.git.config import add_local_config, set_local_config
from forereview.git_hooks.events import HookEvent, has_default_options
from forereview.git_hooks.installation import Installation
from forereview.git_hooks.scripts import LAUNCHER_DIRECTORY_EXPRESSION

_MINIMUM_GIT_VERSION = (2, 54)
_REVIEW_COMMAND = re.compile(r"(\S*/)?forereview( review)?(?P<options>( --\S*)*)")


def install_hook(installation: Installation, event: HookEvent) -> bool:
    return add_config_hook(installation, event, get_key_prefix(event))


def add_config_hook(
    installation: Installation, event: HookEvent, prefix: str, skip_condition: str = ""
) -> bool:
    """Run the launcher unless the shell command `skip_condition` succeeds. Return False if git is too old."""
    if read_git_version(installation.git) < _MINIMUM_GIT_VERSION:
        return False
    command = f'/bin/sh "{LAUNCHER_DIRECTORY_EXPRESSION}/{event.name}"'
    if skip_condition:
        command = f"{skip_condition} || {command}"
    installation.set_config(f"{prefix}command", command)
    installation.set_config(f"{prefix}event", event.name)
    return True


def uninstall_hooks(installation: Installation) -> None:
    installation.restore_config("hook.")


def prepare_probe(installation: Installation, scratch_git: Git) -> None:
    inherited_hooks = list_config_hooks(scratch_git)
    for name, entries in (inherited_hooks | list_config_hooks(installation.git)).items():
        command = dict(entries).get("command")
        if command is not None and "forereview" not in command:
            set_local_config(scratch_git, f"hook.{name}.enabled", "false")
            continue
        for key, value in entries:
            add_local_config(scratch_git, f"hook.{name}.{key}", value)


def get_key_prefix(event: HookEvent) -> str:
    return f"hook.forereview-{event.name}."


def disable_duplicate_hooks(installation: Installation, event: HookEvent) -> None:
    """Disable, in this clone, each config hook of `event` that runs the same review as the launcher."""
    for name, entries in list_config_hooks(installation.git).items():
        match = _REVIEW_COMMAND.fullmatch(dict(entries).get("command", ""))
        if match and ("event", event.name) in entries and has_default_options(match["options"].split()):
            installation.set_config(f"hook.{name}.enabled", "false")
