"""The keyring's child process. It can be killed if it hangs, and its slow import runs in parallel."""

import json
import sys

SERVICE = "forereview"


def _run_action(action: str, provider: str) -> str | None:
    """Run `action` on the key of `provider`, and return the stored key. "set" reads the key from stdin."""
    import keyring

    if action == "set":
        keyring.set_password(SERVICE, provider, sys.stdin.read())
    stored_key = keyring.get_password(SERVICE, provider)
    if action == "delete" and stored_key:
        keyring.delete_password(SERVICE, provider)
    return stored_key


if __name__ == "__main__":
    try:
        print(json.dumps({"key": _run_action(*sys.argv[1:])}))
    except Exception as error:  # noqa: BLE001 - each backend raises different exception types
        print(json.dumps({"error": type(error).__name__}))
