"""Helpers that stage a change from a public repository's history in a temporary clone."""

import os
import shutil
from pathlib import Path

from tests.support.repo import Repo


def find_clone(directory, name):
    """Return the path of the clone of `name` ("owner/repository") in `directory`, in any common layout."""
    for relative in (name, name.partition("/")[2], name.replace("/", "+") + "/repo", name.replace("/", "+")):
        if (Path(directory) / relative).is_dir():
            return (Path(directory) / relative).resolve()
    raise SystemExit(f"Clone {name} into {directory} first.")


def create_shared_clone(clone, destination):
    """Create a repository at `destination` that shares the objects of `clone`, with no checkout."""
    Repo(destination.parent).run_git(
        "-c", "safe.directory=*", "clone", "-q", "--shared", "--no-checkout", str(clone), str(destination)
    )
    return Repo(destination)


def stage_change(repo, base, head, with_files=False):
    """Set HEAD to `base` and the index to `head`. With `with_files`, update the work tree too."""
    repo.run_git("update-ref", "--no-deref", "HEAD", repo.run_git("rev-parse", f"{base}^{{commit}}"))
    if with_files:
        repo.run_git("read-tree", "--reset", "-u", head)
    else:
        repo.run_git("read-tree", "--reset", head)


def clear_cache():
    shutil.rmtree(os.environ["FOREREVIEW_CACHE_DIR"], ignore_errors=True)


def check_out_ignore_files(repo):
    """Write the index's `.gitignore` files to the work tree, which is where git reads ignore rules."""
    paths = repo.run_git("ls-files", "-z", "*.gitignore")
    repo.run_git("checkout-index", "--force", "-z", "--stdin", stdin=paths)
