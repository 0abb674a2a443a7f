"""A repository with one commit, created once and copied."""

import os
import shutil

import pytest

from tests.hook.git.scenarios import OTHER_TEXT, TEXT
from tests.support.repo import Repo


@pytest.fixture(scope="session")
def template_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("template") / "repo"


@pytest.fixture
def repo_with_commit(template_directory, tmp_path, home):
    if not os.path.exists(template_directory):
        Repo.create(template_directory, "--template=").commit({"f": TEXT, "src/g": OTHER_TEXT})
    return Repo(shutil.copytree(template_directory, tmp_path / "repo_with_commit"))
