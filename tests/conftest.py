"""Shared fixtures: an isolated home directory for every test, a repository and a fake model server."""

import gc
import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from tests.support.isolation import build_isolated_environment
from tests.support.model import FakeModel
from tests.support.repo import Repo
from tests.support.sample_bug import stage_bug

settings.register_profile(
    "deterministic", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("deterministic")

TMPFS_DIRECTORY = "/dev/shm"
# The tests that install the project create several virtual environments.
MIN_TMPFS_FREE_BYTES = 3 * 2**30
GC_ALLOCATION_THRESHOLD = 100_000


def can_use_tmpfs():
    """Return whether `TMPFS_DIRECTORY` is writable, has enough space and allows hooks to be executed."""
    return (
        hasattr(os, "ST_NOEXEC")
        and os.access(TMPFS_DIRECTORY, os.W_OK)
        and not os.statvfs(TMPFS_DIRECTORY).f_flag & os.ST_NOEXEC
        and shutil.disk_usage(TMPFS_DIRECTORY).free >= MIN_TMPFS_FREE_BYTES
    )


def pytest_configure():
    # At the default threshold, the collector spends much time traversing the objects of the SDKs.
    gc.set_threshold(GC_ALLOCATION_THRESHOLD)
    # Most tests create and delete a repository and SQLite databases, which on a disk wait for fsync.
    if "TMPDIR" not in os.environ and can_use_tmpfs():
        os.environ["TMPDIR"] = tempfile.tempdir = TMPFS_DIRECTORY


def pytest_xdist_auto_num_workers():
    """Use one more worker than there are cores, because many tests wait for a timeout or a download."""
    return os.cpu_count() + 1


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    directory = tmp_path / "home"
    directory.mkdir()
    for name, value in build_isolated_environment(directory).items():
        if value is None:
            monkeypatch.delenv(name, raising=False)
        else:
            monkeypatch.setenv(name, value)
    return directory


@pytest.fixture
def fresh_interpreter(monkeypatch):
    """Make `Repo.run_cli` start a new process, whose new hash seed exposes any reliance on set order."""
    monkeypatch.setenv("PYTHONHASHSEED", "random")


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def model(monkeypatch, home):
    server = FakeModel()
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


@pytest.fixture
def command_provider(monkeypatch, model):
    """Reach `model` through the `command` provider, which saves each new process seconds of SDK import.

    Use it if a test starts processes and is not about the provider. Requests then have no `system` or `key`.
    """
    for name, value in model.command_environment.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def verify_all(monkeypatch):
    """Verify every finding. By default, one as confident as the sample bug blocks unverified."""
    monkeypatch.setenv("FOREREVIEW_VERIFY", "all")


@pytest.fixture
def repo_with_bug(repo, model):
    """A repository with a staged change for which `model` reports one high-severity finding."""
    stage_bug(repo, model)
    return repo


@pytest.fixture
def finding_id(repo_with_bug):
    """The ID of the finding in `repo_with_bug`, after one review has blocked on it."""
    report = repo_with_bug.review()
    assert report["exit"] == 1
    return report["findings"][0]["id"]
