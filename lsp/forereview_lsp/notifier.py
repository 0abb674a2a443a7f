"""The messages that the server shows to the user."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from forereview.reports.escaping import escape_line
from forereview.secret_scan.masking import mask_secrets


class Notifier:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._warning_keys: set[str] = set()

    def show_info(self, text: str) -> None:
        self._show_message(text, types.MessageType.Info)

    def show_warning(self, text: str) -> None:
        self._show_message(text, types.MessageType.Warning)

    def show_warning_once(self, text: str, key: str = "") -> None:
        """Show `text`, unless a warning with the same `key` was shown. The default key is `text`."""
        key = key or text
        if key not in self._warning_keys:
            self._warning_keys.add(key)
            self.show_warning(text)

    def reset_warning(self, key: str) -> None:
        """Let `show_warning_once` show a warning with `key` again."""
        self._warning_keys.discard(key)

    def _show_message(self, text: str, message_type: types.MessageType) -> None:
        self._server.window_show_message(types.ShowMessageParams(message_type, format_message(text)))


def format_message(text: str) -> str:
    """Return `text` as one masked and escaped line, with the program's name in front."""
    return "forereview: " + escape_message_text(" ".join(mask_secrets(text).split()))


def escape_message_text(text: str) -> str:
    """Escape control characters, and `[text](target)`, which some editors render as a link or a command."""
    return escape_line(text).replace("](", "] (")
