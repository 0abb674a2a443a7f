"""The entry point: command dispatch, and the only top-level exception handler."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from forereview import __version__
from forereview.cli import process_setup
from forereview.cli.exit_codes import EXIT_INTERRUPTED
from forereview.core.errors import PathNotFoundError, UserError, find_closest_match
from forereview.settings.environment import unset_unexpanded_variables

# The description of each module in cli/commands/.
COMMANDS = {
    "review": "review the staged change, or another scope (the default)",
    "ci": "review a pull request in CI, and report on it",
    "dismiss": "record that a finding is a false positive",
    "accept": "record that a finding is valid, but won't be fixed",
    "restore": "undo a dismissal or an acceptance",
    "fix": "apply a finding's suggested fix",
    "explain": "explain a finding in more detail",
    "state": "list, prune or import the records of the state file",
    "baseline": "record the existing code as the baseline",
    "history": "show past reviews, as a table, a digest or a page",
    "message": "suggest a commit message for the staged change",
    "init": "install the commit and push hooks in this repository",
    "uninstall": "remove what init added",
    "auth": "store, remove or check the API key",
    "doctor": "check the set-up",
    "demo": "review a few real mistakes in a scratch repository",
    "cache": "inspect or clear the cache",
}
_COMMANDS_BY_ACTION = {
    "list": "state",
    "prune": "state",
    "import": "state",
    "login": "auth",
    "logout": "auth",
    "status": "auth",
    "info": "cache",
    "clear": "cache",
}
# The variables that git_hooks/events.py defines. A run without them does not import that package.
_HOOK_VARIABLE_PREFIXES = ("FOREREVIEW_HOOK_PROBE", "FOREREVIEW_IN_")


class _ArgumentParser(argparse.ArgumentParser):
    """Raises `UserError` for invalid arguments, and adds every argument to a group.

    For an argument outside a group, argparse creates a help formatter, whose colour support imports
    `dataclasses` and `inspect`. That is a tenth of the time of a repeated commit.
    """

    def __init__(self, prog: str, description: str, usage: str | None = None) -> None:
        super().__init__(
            prog=prog,
            usage=usage,
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            add_help=False,
            allow_abbrev=False,
        )
        self._positional_group = self.add_argument_group("positional arguments")
        self._option_group = self.add_argument_group("options")
        self.add_argument("-h", "--help", action="help", help="show this help message and exit")

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        if names[0].startswith("-"):
            return self._option_group.add_argument(*names, **options)
        return self._positional_group.add_argument(*names, **options)

    def error(self, message: str) -> NoReturn:
        raise UserError("usage", f"{message}. See `{self.prog} --help`.")


def run_console_script() -> NoReturn:
    """Set up the process, run `main`, and exit."""
    # The process is short-lived: garbage collection and interpreter teardown would be much of its run time.
    gc.disable()
    process_setup.ensure_utf8_mode()
    unset_unexpanded_variables(os.environ)
    process_setup.disable_current_directory_search()
    process_setup.install_signal_handlers()
    process_setup.configure_output_streams()
    exit_code = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(exit_code)


def main(argv: Sequence[str]) -> int:
    """Run the command that `argv` names, and return the exit code. One process may call this many times."""
    try:
        if argv and argv[0] in COMMANDS:
            return _run_command(argv[0], _build_command_parser(argv[0]), argv[1:])
        return _run_default_command(argv)
    except SystemExit:
        # argparse raises this after it prints the help or the version.
        return 0
    except KeyboardInterrupt:
        print("\nforereview: interrupted. What was finished is kept.", file=sys.stderr)
        return EXIT_INTERRUPTED
    except Exception as error:  # noqa: BLE001 - Python's exit code 1 for a crash would mean "blocked"
        from forereview.cli.errors import report_error

        return report_error(error, argv)


def _run_default_command(argv: Sequence[str]) -> int:
    """Run `review`, unless the first of `argv` is a mistyped command."""
    if not argv or argv[0].startswith("-") or os.path.lexists(argv[0]):
        return _run_command("review", _build_default_parser(), argv)
    name = argv[0]
    if command := find_closest_match(name.lower(), COMMANDS):
        raise _build_unknown_command_error(name, command)
    # It may still be a path, such as that of a deleted file.
    try:
        return _run_command("review", _build_default_parser(), argv)
    except PathNotFoundError as error:
        if os.path.basename(error.path) != name:
            raise
        raise _build_unknown_command_error(name, _suggest_action(name)) from None


def _suggest_action(name: str) -> str | None:
    """Return the command and the action that `name` resembles, such as "state list" for "lst"."""
    action = find_closest_match(name.lower(), _COMMANDS_BY_ACTION)
    if action is None:
        return None
    return f"{_COMMANDS_BY_ACTION[action]} {action}"


def _build_unknown_command_error(name: str, suggestion: str | None) -> UserError:
    message = f"unknown command or path `{name}`"
    if suggestion:
        return UserError("usage", f"{message}; did you mean `forereview {suggestion}`?")
    return UserError("usage", f"{message}. See `forereview --help`.")


def _run_command(name: str, parser: argparse.ArgumentParser, arguments: Sequence[str]) -> int:
    if name == "review" and any(variable.startswith(_HOOK_VARIABLE_PREFIXES) for variable in os.environ):
        from forereview.git_hooks.hook_calls import intercept_review

        intercepted_exit_code = intercept_review(arguments, os.environ, os.curdir, sys.stdin)
        if intercepted_exit_code is not None:
            return intercepted_exit_code
    module = import_module(f"forereview.cli.commands.{name}")
    module.add_arguments(parser)
    exit_code: int = module.run_command(parser.parse_args(arguments))
    return exit_code


def _build_command_parser(name: str) -> argparse.ArgumentParser:
    return _ArgumentParser(prog=f"forereview {name}", description=COMMANDS[name])


def _build_default_parser() -> argparse.ArgumentParser:
    command_list = "\n".join(f"  {name:<11}{description}" for name, description in COMMANDS.items())
    parser = _ArgumentParser(
        prog="forereview",
        usage="forereview [COMMAND] [OPTIONS] [FILES]",
        description=f"Review a change before it is committed.\n\ncommands:\n{command_list}",
    )
    parser.add_argument("--version", action="version", version=f"forereview {__version__}")
    return parser
