"""Hook files that git runs directly: in the git directory, in the work tree, or shared by many clones."""

import os
import shutil
from pathlib import Path

from forereview.git.command import Git
from forereview.git.config import set_local_config
from forereview.git_hooks.events import ALL_EVENTS, HookEvent
from forereview.git_hooks.hook_files import attach_launcher, detach_launcher
from forereview.git_hooks.installation import Installation, read_text

# In a shared hooks directory, this file lists the clones that need the wrapper blocks.
_CLONE_LIST = "forereview-clones"
# pre-commit and prek rename a hook that they replace to NAME.legacy, and lefthook to NAME.old.
_SUFFIXES = ("", ".legacy", ".old")
# The other hooks that a test commit would run.
_UNPROBED_HOOKS = {
    *("prepare-commit-msg", "commit-msg", "post-commit"),
    *("post-index-change", "reference-transaction", "pre-auto-gc"),
}


def install_hook(installation: Installation, event: HookEvent) -> bool:
    directory = installation.hooks_directory
    if directory.exists() and not (directory.is_dir() and os.access(directory, os.W_OK)):
        return False
    if not attach_launcher(installation, directory / event.name, event):
        return False
    if _is_shared(installation):
        _write_clone_list(
            installation, _read_other_clones(installation) | {str(installation.common_directory)}
        )
    return True


def uninstall_hooks(installation: Installation) -> None:
    directories = {(installation.common_directory / "hooks").resolve(), installation.hooks_directory}
    if _is_shared(installation):
        other_clones = _read_other_clones(installation)
        _write_clone_list(installation, other_clones)
        if other_clones:
            directories.remove(installation.hooks_directory)
    for directory in sorted(directories):
        for event in ALL_EVENTS:
            for suffix in _SUFFIXES:
                detach_launcher(installation, directory / (event.name + suffix))


def prepare_probe(installation: Installation, scratch_git: Git) -> None:
    hooks_directory = get_scratch_hooks_directory(installation, scratch_git)
    copy_hook_files(installation.hooks_directory, hooks_directory)
    if hooks_directory != scratch_git.cwd / ".git/hooks":
        set_local_config(scratch_git, "core.hooksPath", str(hooks_directory))


def get_scratch_hooks_directory(installation: Installation, scratch_git: Git) -> Path:
    if installation.is_in_work_tree(installation.hooks_directory):
        return scratch_git.cwd / installation.hooks_directory.relative_to(installation.root)
    return scratch_git.cwd / ".git/hooks"


def copy_hook_files(source_directory: Path, target_directory: Path) -> None:
    """Copy the files directly in `source_directory`, with their modes, and following symbolic links."""
    target_directory.mkdir(parents=True, exist_ok=True)
    for file in source_directory.glob("*"):
        if file.is_file() and file.name not in _UNPROBED_HOOKS:
            shutil.copy(file, target_directory)


def _is_shared(installation: Installation) -> bool:
    directory = installation.hooks_directory
    return not installation.is_private(directory) and not installation.is_in_work_tree(directory)


def _read_other_clones(installation: Installation) -> set[str]:
    clones = set(read_text(installation.hooks_directory / _CLONE_LIST).splitlines())
    return clones - {str(installation.common_directory)}


def _write_clone_list(installation: Installation, clones: set[str]) -> None:
    file = installation.hooks_directory / _CLONE_LIST
    if clones:
        installation.write_text(file, "".join(f"{clone}\n" for clone in sorted(clones)))
    elif file.exists():
        installation.delete_file(file)
