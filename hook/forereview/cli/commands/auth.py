"""`forereview auth login`, `logout` and `status`."""

import argparse
import os
import sys
from getpass import getpass

from forereview.cli.exit_codes import EXIT_SETUP_PROBLEM
from forereview.cli.terminal import print_message
from forereview.core.errors import UserError
from forereview.core.text import decode_text
from forereview.settings import credentials
from forereview.settings.loader import load_settings
from forereview.settings.presets import PRESETS

_MAX_KEY_BYTES = 8192


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("login", "logout", "status"))
    parser.add_argument(
        "--provider", type=str.lower, choices=sorted(PRESETS), help="default: the one in your settings"
    )
    # argparse would repeat an unexpected argument, which may be a key, in its error message.
    parser.add_argument("extra_arguments", nargs="*", default=(), help=argparse.SUPPRESS)
    parser.epilog = "login reads the key from a hidden prompt, or from standard input."


def run_command(args: argparse.Namespace) -> int:
    if args.extra_arguments:
        raise UserError(
            "usage",
            "A key is never an argument, because shell history stores those. "
            "Run `forereview auth login` without it.",
        )
    provider = args.provider or load_settings(lambda _: None, {}, "hook", False, os.environ).provider
    if provider not in credentials.KEY_VARIABLES:
        if args.action == "login":
            raise UserError("usage", f"The {provider} provider takes no key. Sign in to your program itself.")
        print_message(f"The {provider} provider needs no key.")
        return 0
    if args.action == "status":
        return _print_key_status(provider)
    if args.action == "login":
        credentials.store_key(provider, _read_key(provider), os.environ)
        print_message(f"Stored the {provider} key in the keyring.")
    elif credentials.delete_key(provider, os.environ):
        print_message(f"Removed the {provider} key.")
    else:
        print_message(f"No {provider} key was stored.")
    return 0


def _print_key_status(provider: str) -> int:
    """Print where the key of `provider` comes from, and return the exit code."""
    key = credentials.find_key(provider, os.environ)
    preset = PRESETS[provider]
    if key.keyring_error:
        print_message(f"warning: {key.keyring_error}")
    if key.value:
        print_message(f"The {provider} key comes from {key.source}.")
    elif preset.needs_key:
        print_message(f"There is no {provider} key. Run `forereview auth login`, or set {key.source}.")
        return EXIT_SETUP_PROBLEM
    elif preset.is_free:
        print_message(f"There is no {provider} key, and a local server needs none.")
    else:
        print_message(
            f"There is no {provider} key, so cloud credentials are used. Check with `forereview doctor`."
        )
    return 0


def _read_key(provider: str) -> str:
    key = _read_secret_input(f"{provider} API key: ").strip()
    if len(key.split()) != 1 or not (key.isascii() and key.isprintable()):
        raise UserError(
            "usage",
            "That is not a key: enter printable ASCII without spaces, at the prompt or on standard input.",
        )
    return key


def _read_secret_input(prompt: str) -> str:
    if not sys.stdin.isatty():
        return decode_text(sys.stdin.buffer.read(_MAX_KEY_BYTES))
    try:
        return getpass(prompt)
    except EOFError:
        return ""
