"""Only `forereview.git` builds git command lines, and it reads no process-wide state."""

import ast
from pathlib import Path

from forereview.git.command import Git

ROOT = Path(__file__).parents[3]
GIT_PACKAGE = ROOT / "hook" / "forereview" / "git"
# These take git's arguments, and have names that no other class uses.
COMMAND_METHODS = {
    method.__name__
    for method in (
        Git.run_unchecked,
        Git.run_checked,
        Git.run_uninterruptible,
        Git.read_output,
        Git.read_fields,
        Git.start_process,
        Git.start_with_hooks,
    )
}


def find_nodes(files, predicate):
    """Return the location of each syntax node in `files` that satisfies `predicate`."""
    assert files
    locations = []
    for file in files:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if predicate(node):
                locations.append(f"{file.relative_to(ROOT)}:{node.lineno}")
    return locations


def is_git_command(node):
    """Return whether `node` is a command method of `Git`, or an argument list that starts with "git"."""
    match node:
        case ast.Attribute(attr=name):
            return name in COMMAND_METHODS
        case ast.List(elts=[ast.Constant("git"), _, *_]) | ast.Tuple(elts=[ast.Constant("git"), _, *_]):
            return True
    return False


def is_process_state(node):
    match node:
        case ast.Attribute(ast.Name("os"), "environ" | "getenv" | "getcwd"):
            return True
        case ast.Attribute(ast.Name("Path"), "cwd"):
            return True
    return False


def test_no_other_package_builds_a_git_command():
    files = []
    for directory in ("hook", "lsp", "cache"):
        files += [file for file in (ROOT / directory).rglob("*.py") if not file.is_relative_to(GIT_PACKAGE)]
    assert find_nodes(files, is_git_command) == []


def test_the_git_package_reads_neither_the_environment_nor_the_working_directory():
    assert find_nodes(list(GIT_PACKAGE.glob("*.py")), is_process_state) == []
