"""The entry points. They sanitize the search paths before they import anything else.

As a top-level package, it keeps the console scripts from importing a repository's own `forereview`.
"""

from forereview_launcher.search_paths import sanitize_search_paths


def run_cli() -> None:
    sanitize_search_paths()
    from forereview.cli.main import run_console_script

    run_console_script()


def run_language_server() -> None:
    sanitize_search_paths()
    from forereview_lsp.server import run_console_script

    run_console_script()
