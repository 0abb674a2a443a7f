"""Installing and uninstalling the hooks, through whichever managers the repository uses."""

from collections.abc import Sequence

from forereview.core.errors import UserError
from forereview.git import config
from forereview.git_hooks.events import ALL_EVENTS, POST_CHECKOUT, PRE_COMMIT, REVIEW_EVENTS, HookEvent
from forereview.git_hooks.hook_files import is_version_1_script
from forereview.git_hooks.installation import Installation
from forereview.git_hooks.managers import config_hooks, husky, lefthook, plain_git, pre_commit
from forereview.git_hooks.managers.base import HookManager
from forereview.git_hooks.scripts import build_launcher

# The first one that makes git run the launcher ends the search.
MANAGERS: tuple[HookManager, ...] = (husky, lefthook, pre_commit, plain_git, config_hooks)


def install_review_hooks(installation: Installation, offline: bool) -> None:
    """Install the commit and push hooks, and give the editor consent unless `offline`."""
    is_upgrade = pre_commit.remove_version_1_entry(installation) or _has_version_1_script(installation)
    install_hooks(installation, REVIEW_EVENTS, offline)
    if is_upgrade:
        # That version's `init` set the key, so `uninstall` must not restore it.
        config.clear_consent(installation.git)
    for event in REVIEW_EVENTS:
        config_hooks.disable_duplicate_hooks(installation, event)
    installation.save_config(config.CONSENT_KEY)
    is_consent_given = not offline
    if config.read_consent(installation.git) != is_consent_given:
        config.write_consent(installation.git, is_consent_given)


def install_hooks(installation: Installation, events: Sequence[HookEvent], offline: bool = False) -> None:
    """Install a hook for each of `events`. A first installation that fails is reverted."""
    is_first_install = not installation.launcher_directory.exists() and not _has_version_1_script(
        installation
    )
    skipped_hook_ids = pre_commit.find_duplicate_hook_ids(installation)
    try:
        for event in events:
            launcher = build_launcher(event, offline, skipped_hook_ids)
            if installation.write_text(installation.get_launcher(event), launcher):
                message = f"Installed the {event.name} hook"
                if offline:
                    message += " (offline)"
                installation.add_message(message)
        if lefthook.is_configured(installation.root):
            # A new work tree needs the local config before lefthook regenerates the hook files from it.
            installation.write_text(
                installation.get_launcher(POST_CHECKOUT), build_launcher(POST_CHECKOUT, False, [])
            )
        repair_hooks(installation)
    except UserError:
        if is_first_install:
            _remove_hooks(installation)
        raise


def repair_hooks(installation: Installation) -> None:
    """Make git run each launcher that exists."""
    for event in ALL_EVENTS:
        if installation.get_launcher(event).exists():
            _register_launcher(installation, event)


def uninstall_hooks(installation: Installation) -> None:
    had_version_1_script = _has_version_1_script(installation)
    if installation.launcher_directory.exists():
        installation.add_message("Removed the hooks.")
    _remove_hooks(installation)
    if pre_commit.remove_version_1_entry(installation) or had_version_1_script:
        config.clear_consent(installation.git)


def _remove_hooks(installation: Installation) -> None:
    for manager in MANAGERS:
        manager.uninstall_hooks(installation)
    installation.restore_config()
    installation.delete_directories()


def _has_version_1_script(installation: Installation) -> bool:
    return is_version_1_script(installation.hooks_directory / PRE_COMMIT.name)


def _register_launcher(installation: Installation, event: HookEvent) -> None:
    for manager in MANAGERS:
        if manager.install_hook(installation, event):
            if manager is not config_hooks:
                installation.restore_config(config_hooks.get_key_prefix(event))
            return
    command = "forereview " + event.arguments.format(offline="")
    raise UserError(
        "init",
        f"{installation.hooks_directory / event.name} is not a writable, executable shell script. "
        f"Check core.hooksPath, install git 2.54 or later, or make that hook run: {command}",
    )
