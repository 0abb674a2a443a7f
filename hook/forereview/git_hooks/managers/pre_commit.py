"""pre-commit and prek. Their tracked config gets no entry.

Their generated hook file gets the wrapper block. Reinstalling overwrites that file but keeps NAME.legacy,
which they run, and from which the launcher restores the block.
"""

import json
import re
from typing import Any

from forereview.git.command import Git
from forereview.git_hooks.events import HookEvent, has_default_options
from forereview.git_hooks.hook_files import attach_launcher
from forereview.git_hooks.installation import Installation, read_text
from forereview.git_hooks.managers.config_files import get_mappings, read_config

_YAML_CONFIG = ".pre-commit-config.yaml"
# In prek's order of precedence.
_CONFIG_NAMES = ("prek.toml", _YAML_CONFIG, ".pre-commit-config.yml")
_HOOK_IDS = ("forereview", "forereview-offline")
# What forereview 0.1 wrote. It fails for each teammate who lacks the program in `entry`.
_VERSION_1_ENTRY = re.compile(
    r"^ *- repo: local\r?\n +hooks:\r?\n +- id: (forereview(-offline)?)\r?\n +name: \1\r?\n"
    r' +entry: ".* review( --offline)? --"\r?\n +language: system\r?\n +stages: \[pre-commit, manual\]\r?\n'
    r" +always_run: true\r?\n +require_serial: true\r?\n +verbose: true\r?\n"
    # The entry must end here: the user may have added a key or another hook to it.
    r"(?=(?:\s|#.*+)*+(- repo|^\S|\Z))",
    re.MULTILINE,
)


def install_hook(installation: Installation, event: HookEvent) -> bool:
    file = installation.hooks_directory / event.name
    if "hook-impl" not in read_text(file) or not installation.is_private(file):
        return False
    attach_launcher(installation, file.with_suffix(".legacy"), event)
    return attach_launcher(installation, file, event)


def uninstall_hooks(installation: Installation) -> None:
    """Do nothing: `plain_git` restores NAME and NAME.legacy, whichever manager generated them."""


def prepare_probe(installation: Installation, scratch_git: Git) -> None:
    config = _read_config(installation)
    repositories = []
    for repository in get_mappings(config, "repos"):
        hooks = [hook for hook in get_mappings(repository, "hooks") if _runs_forereview(hook)]
        if hooks:
            repositories.append({**repository, "hooks": hooks})
    (scratch_git.cwd / _YAML_CONFIG).write_text(json.dumps({**config, "repos": repositories}, default=str))


def find_duplicate_hook_ids(installation: Installation) -> list[str]:
    """Return the IDs for SKIP: the config's forereview hooks that have no options of their own."""
    hook_ids = []
    has_other_hooks = False
    for repository in get_mappings(_read_config(installation), "repos"):
        for hook in get_mappings(repository, "hooks"):
            arguments = [*str(hook.get("entry", "")).split(), *map(str, hook.get("args") or [])]
            if hook.get("id") in _HOOK_IDS and has_default_options(arguments):
                hook_ids.append(hook["id"])
            else:
                has_other_hooks = True
    # prek fails if SKIP leaves it no hook. Without SKIP, only a pinned forereview 0.1 repeats the review.
    return hook_ids if has_other_hooks else []


def remove_version_1_entry(installation: Installation) -> bool:
    """Return whether the config had the entry."""
    file = installation.root / _YAML_CONFIG
    text, entry_count = _VERSION_1_ENTRY.subn("", read_text(file))
    if not entry_count or file.is_symlink():
        return False
    text = re.sub(r"(?m)^(\ufeff?repos:)(?=(?:\s|#.*+)*+(?!-))", r"\1 []", text, count=1)
    installation.write_text(file, text)
    installation.add_message(f"Removed the `language: system` entry. Stage {_YAML_CONFIG} before you commit.")
    return True


def _read_config(installation: Installation) -> dict[str, Any]:
    for name in _CONFIG_NAMES:
        if config := read_config(installation.root / name):
            return config
    return {}


def _runs_forereview(hook: dict[str, Any]) -> bool:
    return hook.get("id") in _HOOK_IDS or "forereview" in str(hook.get("entry"))
