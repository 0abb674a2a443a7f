"""Lists the paths that are tracked, staged, changed or ignored."""

from collections.abc import Iterable

from forereview.git.command import Git, decode_nul_separated, encode_nul_separated
from forereview.git.comparison import DIFF_INDEX_COMMAND


def list_tracked_paths(git: Git) -> list[str]:
    """Return every path in the index."""
    return git.read_fields("ls-files", "-z")


def find_tracked_paths(git: Git, paths: Iterable[str]) -> set[str]:
    """Return the paths in the index that are among `paths`, or below one."""
    pathspecs = [f":(literal){path}" for path in paths]
    if not pathspecs:
        return set()
    return set(git.read_fields("ls-files", "-z", "--", *pathspecs))


def list_staged_paths(git: Git, base: str) -> list[str]:
    """Return the paths that differ between the tree `base` and the index."""
    return git.read_fields(*DIFF_INDEX_COMMAND, "--name-only", "-z", base, "--")


def list_changed_paths(git: Git, old_tree: str, new_tree: str) -> list[str] | None:
    """Return the paths that differ between two trees, or None if git cannot read both."""
    result = git.run_unchecked("diff-tree", "-r", "-z", "--name-only", old_tree, new_tree)
    if result.returncode:
        return None
    return decode_nul_separated(result.stdout)


def has_uncommitted_changes(git: Git, base: str, *, include_worktree: bool) -> bool:
    """Return whether the index, or with `include_worktree` the work tree, differs from the tree `base`."""
    command = ["diff", "--quiet", "--no-ext-diff", "--no-textconv"]
    if not include_worktree:
        command.append("--cached")
    return git.run_unchecked(*command, base, "--").returncode == 1


def list_untracked_paths(git: Git) -> list[str]:
    """Return the files that are neither in the index nor ignored."""
    return git.read_fields("ls-files", "--others", "--exclude-standard", "-z")


def find_ignored_paths(git: Git, paths: Iterable[str]) -> set[str]:
    """Return those of `paths` that git would ignore. They need not exist."""
    # Git compares each path with every entry of the index, so filter by the ignore patterns alone first.
    matching_paths = _run_check_ignore(git, list(paths), "--no-index")
    return _run_check_ignore(git, sorted(matching_paths))


def _run_check_ignore(git: Git, paths: list[str], *options: str) -> set[str]:
    if not paths:
        return set()
    queries = encode_nul_separated(f"./{path}" for path in paths)
    result = git.run_unchecked("check-ignore", "-z", "--stdin", *options, stdin=queries)
    if result.returncode > 1 and len(paths) > 1:
        # Git aborts at a path that is behind a symbolic link or outside the repository. Bisect to isolate it.
        middle = len(paths) // 2
        return _run_check_ignore(git, paths[:middle], *options) | _run_check_ignore(
            git, paths[middle:], *options
        )
    return {path.removeprefix("./") for path in decode_nul_separated(result.stdout)}
