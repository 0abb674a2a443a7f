"""A fixture for tests that install packages."""

import os
from pathlib import Path

import platformdirs
import pytest

_CACHE_DIRECTORIES = {
    "UV_CACHE_DIR": os.environ.get("UV_CACHE_DIR") or platformdirs.user_cache_dir("uv", False),
    "PIP_CACHE_DIR": os.environ.get("PIP_CACHE_DIR") or platformdirs.user_cache_dir("pip", False),
}
_CONFIG_FILES = {
    "PIP_CONFIG_FILE": platformdirs.user_config_path("pip", False, roaming=True) / "pip.conf",
    "UV_CONFIG_FILE": platformdirs.user_config_path("uv", False, roaming=True) / "uv.toml",
}


@pytest.fixture
def package_index(monkeypatch, home):
    """Give pip and uv the user's index settings and download caches, despite the isolated home directory."""
    for name, value in {**_CACHE_DIRECTORIES, **_CONFIG_FILES}.items():
        if name not in os.environ and (name in _CACHE_DIRECTORIES or Path(value).exists()):
            monkeypatch.setenv(name, str(value))
