"""One clone's hook installation: its directories, and the edits that `uninstall` must be able to revert."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from forereview.git.config import read_local_config, set_local_config, unset_local_config
from forereview.git.repository import Repository
from forereview.git.worktree import write_file_atomically
from forereview.git_hooks.events import HookEvent
from forereview.git_hooks.scripts import LAUNCHER_PATH


def read_text(file: Path) -> str:
    """Return the text of `file`, or "" if it is no file. `Installation.write_text` restores every byte."""
    if not file.is_file():
        return ""
    return file.read_bytes().decode("utf-8", "surrogateescape")


class Installation:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.git = repository.git
        self.root = repository.root
        self.common_directory = repository.find_common_directory().resolve()
        self.hooks_directory = repository.find_hooks_directory().resolve()
        self.launcher_directory = self.common_directory / LAUNCHER_PATH
        self.messages: list[str] = []
        self._undo_file = self.launcher_directory / "undo.json"
        undo_data = json.loads(read_text(self._undo_file) or "{}")
        self._original_config: dict[str, str | None] = undo_data.get("config", {})
        self._created_directories: list[str] = undo_data.get("directories", [])

    def get_launcher(self, event: HookEvent) -> Path:
        return self.launcher_directory / event.name

    def is_private(self, path: Path) -> bool:
        """Return whether `path` is in the git directory, which no teammate or other clone reads."""
        return path.is_relative_to(self.common_directory) and not self.is_in_work_tree(path)

    def is_in_work_tree(self, path: Path) -> bool:
        # Either directory can contain the other: a bare repository may hold its linked work trees.
        if self.common_directory.is_relative_to(self.root) and path.is_relative_to(self.common_directory):
            return False
        return path.is_relative_to(self.root)

    def add_message(self, message: str) -> None:
        if message not in self.messages:
            self.messages.append(message)

    def write_text(self, file: Path, text: str) -> bool:
        """Write `text` unless `file` already holds it. Return whether it was written."""
        if file.is_file() and read_text(file) == text:
            return False
        if not file.is_relative_to(self.launcher_directory):
            self.add_message(f"{'Updated' if file.exists() else 'Created'} {file}")
            self._created_directories += [str(parent) for parent in file.parents if not parent.exists()]
            self._save_undo_data()
        write_file_atomically(file, text.encode("utf-8", "surrogateescape"))
        return True

    def delete_file(self, file: Path) -> None:
        file.unlink()
        self.add_message(f"Deleted {file}")

    def save_config(self, key: str) -> None:
        """Record the current local value of `key`, once, for `restore_config`."""
        if key in self._original_config:
            return
        self._original_config[key] = read_local_config(self.git, key)
        self._save_undo_data()

    def set_config(self, key: str, value: str) -> None:
        self.save_config(key)
        if self.repository.read_config(key) != value:
            set_local_config(self.git, key, value)
            self.add_message(f"Set {key} in this clone's git config")

    def restore_config(self, key_prefix: str = "") -> None:
        for key, value in list(self._original_config.items()):
            if not key.startswith(key_prefix):
                continue
            if value is None:
                unset_local_config(self.git, key)
            else:
                set_local_config(self.git, key, value)
            del self._original_config[key]
            self._save_undo_data()

    def delete_directories(self) -> None:
        """Delete the launchers, and each directory that `write_text` created and that is now empty."""
        if self.launcher_directory.exists():
            shutil.rmtree(self.launcher_directory)
        directories = [*sorted(self._created_directories, reverse=True), str(self.launcher_directory.parent)]
        for directory in directories:
            with suppress(OSError):
                Path(directory).rmdir()

    def _save_undo_data(self) -> None:
        undo_data = {"config": self._original_config, "directories": self._created_directories}
        write_file_atomically(self._undo_file, json.dumps(undo_data).encode())
