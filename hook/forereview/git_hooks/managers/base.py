"""What each hook manager's module provides."""

from typing import Protocol

from forereview.git.command import Git
from forereview.git_hooks.events import HookEvent
from forereview.git_hooks.installation import Installation


class HookManager(Protocol):
    def install_hook(self, installation: Installation, event: HookEvent) -> bool:
        """Configure this manager, if the repository uses it. Return whether git now runs the launcher."""

    def uninstall_hooks(self, installation: Installation) -> None:
        """Revert `install_hook`, for every event."""

    def prepare_probe(self, installation: Installation, scratch_git: Git) -> None:
        """Copy this manager's set-up to the repository of `scratch_git`, without unrelated commands."""
