"""husky 9, which regenerates `.husky/_/` and runs the tracked scripts in `.husky/` from there."""

import shlex
from pathlib import Path

from forereview.git.command import Git
from forereview.git_hooks.events import ALL_EVENTS, HookEvent
from forereview.git_hooks.hook_files import attach_launcher, detach_launcher
from forereview.git_hooks.installation import Installation
from forereview.git_hooks.managers.config_hooks import add_config_hook
from forereview.git_hooks.managers.plain_git import copy_hook_files, get_scratch_hooks_directory
from forereview.git_hooks.scripts import LAUNCHER_PATH


def install_hook(installation: Installation, event: HookEvent) -> bool:
    directory = _find_script_directory(installation)
    # Before husky is installed, git runs other hook files. This one takes over after `npm install`.
    is_attached = directory and attach_launcher(installation, directory / event.name, event, runner="sh -e")
    key_prefix = f"hook.forereview-husky-{event.name}."
    if not is_attached or not _is_active(installation):
        installation.restore_config(key_prefix)
        return False
    # The block is absent from older branches, and a new work tree has no `.husky/_/`.
    has_fallback = add_config_hook(
        installation, event, key_prefix, _build_skip_condition(installation, event)
    )
    if not has_fallback and not installation.hooks_directory.exists():
        installation.add_message("git runs no hook in this work tree until you run `npx husky`.")
    return True


def uninstall_hooks(installation: Installation) -> None:
    if directory := _find_script_directory(installation):
        for event in ALL_EVENTS:
            detach_launcher(installation, directory / event.name)


def prepare_probe(installation: Installation, scratch_git: Git) -> None:
    if _is_active(installation):
        target_directory = get_scratch_hooks_directory(installation, scratch_git).parent
        copy_hook_files(installation.hooks_directory.parent, target_directory)


def _build_skip_condition(installation: Installation, event: HookEvent) -> str:
    """Return a shell command that succeeds if husky is disabled, or will run the launcher itself."""
    directory = installation.hooks_directory.relative_to(installation.root)
    generated_hook = shlex.quote((directory / event.name).as_posix())
    script = shlex.quote((directory.parent / event.name).as_posix())
    runs_launcher = f"[ -x {generated_hook} ] && command -p grep -qs {LAUNCHER_PATH}/ {script}"
    return f'[ "${{HUSKY-}}" = 0 ] || {{ {runs_launcher}; }}'


def _is_active(installation: Installation) -> bool:
    directory = installation.hooks_directory
    return directory.name == "_" and installation.is_in_work_tree(directory)


def _find_script_directory(installation: Installation) -> Path | None:
    if _is_active(installation):
        return installation.hooks_directory.parent
    directory = installation.root / ".husky"
    # husky 8 and earlier make `.husky` itself the hooks directory.
    if directory.is_dir() and not directory.is_symlink() and directory != installation.hooks_directory:
        return directory
    return None
