"""Keys in a real Secret Service."""

import signal
import subprocess
import tempfile
import time

import pytest

from tests.support.isolation import require_programs
from tests.support.model import API_KEY
from tests.support.processes import wait_until


@pytest.fixture
def keyring_daemon(monkeypatch):
    require_programs("dbus-daemon", "dbus-send", "gnome-keyring-daemon")
    # pytest's temporary directories can exceed the maximum length of a socket path.
    with tempfile.TemporaryDirectory() as runtime_directory:
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime_directory)
        monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
        stream_options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        address = f"--address=unix:path={runtime_directory}/bus"
        with subprocess.Popen(
            ["dbus-daemon", "--session", address, "--print-address"], **stream_options
        ) as bus:
            monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
            command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
            with subprocess.Popen(command, stdin=subprocess.PIPE, **stream_options) as daemon:
                try:
                    daemon.stdin.write("password")
                    daemon.stdin.close()
                    wait_until(is_secret_service_running)
                    yield daemon
                finally:
                    daemon.kill()
                    bus.kill()


def is_secret_service_running():
    command = ["dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/"]
    result = subprocess.run([*command, "org.freedesktop.DBus.ListNames"], capture_output=True, text=True)
    return "org.freedesktop.secrets" in result.stdout


def test_a_stored_key_overrides_the_variable_until_logout(repo_with_bug, model, keyring_daemon):
    login = repo_with_bug.run_cli("auth", "login", stdin="stored-dummy\r\n")
    status = repo_with_bug.run_cli("auth", "status")
    assert login.returncode == 0 and "from the keyring" in status.stdout
    assert "stored-dummy" not in login.stdout + status.stdout
    repo_with_bug.review()
    assert repo_with_bug.run_cli("auth", "logout").returncode == 0
    repo_with_bug.review("--no-cache")
    assert [request.key for request in model.get_requests()] == ["stored-dummy", API_KEY]


def test_a_stalled_keyring_does_not_hang_the_commit(repo_with_bug, keyring_daemon):
    repo_with_bug.run_cli("init")
    keyring_daemon.send_signal(signal.SIGSTOP)
    started = time.monotonic()
    assert repo_with_bug.review("--working-tree", "--no-cache")["verdict"] == "blocked"
    repo_with_bug.stage({"new.py": "x = 1\n", "stats.py": None})
    result = repo_with_bug.run("git", "commit", "-m", "change", env={"ANTHROPIC_API_KEY": ""})
    assert result.returncode == 0 and "the keyring did not answer" in result.stderr
    assert "set ANTHROPIC_API_KEY" in result.stderr and time.monotonic() - started < 30


def test_login_without_a_keyring_suggests_the_variable(repo, fresh_interpreter):
    result = repo.run_cli("auth", "login", stdin="stored-dummy\n")
    assert result.returncode == 2 and "Set ANTHROPIC_API_KEY" in result.stderr
