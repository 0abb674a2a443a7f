"""Fixtures for the command line's tests."""

import pytest

from tests.support.tokens import generate_github_token


def build_secret_line(seed):
    return f'x = "{generate_github_token(seed)}"\n'


@pytest.fixture
def repo_with_secrets(repo):
    """Return a repository with a secret in each of two commits, in the index and in the working tree."""
    repo.commit({"first.py": build_secret_line(1), "disk.py": "x = 1\n"})
    repo.commit({"second.py": build_secret_line(2)})
    repo.stage({"staged.py": build_secret_line(3), "-also.py": build_secret_line(5)})
    repo.write({"disk.py": build_secret_line(4)})
    return repo
