"""Reconstructs the trees before and after a patch that the user supplied."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from forereview.core.errors import UserError
from forereview.core.text import decode_text, detect_encoding
from forereview.git import blobs
from forereview.git.command import Git, decode_nul_separated, extract_error_message
from forereview.git.repository import Repository
from forereview.git.temporary_index import TemporaryIndex

_SECTION_START = re.compile(rb"(?m)^(?=diff --git )")
_BINARY_MARKER = re.compile(rb"(?m)^(Binary files .* differ|GIT binary patch)$")
_UNPREFIXED_HEADER = re.compile(rb"(?m)^diff --git (.+) (\1|.+\n(.+\n){1,3}rename from \1)$")
_COLOR_ESCAPE = re.compile(rb"\x1b\[[\d;]*m")
_NO_PREFIX_OPTIONS = ("-p0",)


class _PatchPaths(NamedTuple):
    """The new paths of the files in a patch."""

    text_paths: list[str]
    binary_paths: list[str]


def apply_patch(repository: Repository, index: TemporaryIndex, raw_patch: bytes) -> str:
    """Load the state after `raw_patch` into `index`, and return the tree before it."""
    patch = _normalize_patch(raw_patch)
    index.load_tree(repository.head_tree)
    prefix_options: Sequence[str] = ()
    if _UNPREFIXED_HEADER.search(patch):
        prefix_options = _NO_PREFIX_OPTIONS
    paths = _read_patch_paths(index.git, patch, prefix_options)

    base_tree = repository.head_tree
    if paths.text_paths:
        base_tree = _apply_text_patch(index, _remove_binary_sections(patch), paths.text_paths, prefix_options)
    for path in paths.binary_paths:
        # A patch rarely has binary content. A dummy blob makes the file skipped, as in other scopes.
        blobs.stage_contents(index.git, {path: b"\0" + os.fsencode(path)})
    return base_tree


def _normalize_patch(raw_patch: bytes) -> bytes:
    """Undo what an editor, a Windows shell or `color.ui = always` does to a patch."""
    patch = raw_patch
    if detect_encoding(patch) != "utf-8":
        patch = decode_text(patch).encode()
    if _COLOR_ESCAPE.match(patch):
        patch = _COLOR_ESCAPE.sub(b"", patch)
    if patch.count(b"\r\n") == patch.count(b"\n"):
        patch = patch.replace(b"\r\n", b"\n")
    if not patch.endswith(b"\n"):
        patch += b"\n"
    return patch


def _read_patch_paths(git: Git, patch: bytes, prefix_options: Sequence[str]) -> _PatchPaths:
    result = git.run_unchecked(
        "apply", "--numstat", "-z", "--whitespace=nowarn", *prefix_options, stdin=patch
    )
    if result.returncode:
        raise UserError(
            "usage",
            f"The input is not a unified diff ({extract_error_message(result)}). "
            "Pass the output of `git diff`.",
        )
    paths = _PatchPaths([], [])
    for record in decode_nul_separated(result.stdout):
        added_line_count, _, path = record.split("\t", 2)
        if added_line_count == "-":
            paths.binary_paths.append(path)
        else:
            paths.text_paths.append(path)
    return paths


def _remove_binary_sections(patch: bytes) -> bytes:
    return b"".join(section for section in _SECTION_START.split(patch) if not _is_binary_section(section))


def _is_binary_section(section: bytes) -> bool:
    return section.startswith(b"diff --git ") and _BINARY_MARKER.search(section) is not None


def _apply_text_patch(
    index: TemporaryIndex, patch: bytes, paths: Sequence[str], prefix_options: Sequence[str]
) -> str:
    """Find a base to which `patch` applies, load the result into `index`, and return the base's tree."""
    # The blobs that the patch names are its exact base. A patch without them may apply to HEAD.
    index.load_preimages(patch, paths, prefix_options)
    base_tree = index.write_tree()
    if _try_apply(index, patch, prefix_options):
        return base_tree

    index.load_index()
    index.remove_unmerged_files()
    base_tree = index.write_tree()
    if _try_apply(index, patch, prefix_options):
        return base_tree

    # The work tree may already have the change.
    index.load_worktree()
    patched_tree = index.write_tree()
    if not _try_apply(index, patch, prefix_options, reverse=True):
        raise UserError(
            "usage",
            "The diff does not apply to HEAD, the index or the work tree. "
            "Check out the commit it was made on.",
        )
    base_tree = index.write_tree()
    index.load_tree(patched_tree)
    return base_tree


def _try_apply(
    index: TemporaryIndex, patch: bytes, prefix_options: Sequence[str], *, reverse: bool = False
) -> bool:
    """Apply `patch` with `prefix_options`, or else with unprefixed paths. Return whether it applied."""
    options = []
    # With this option, lines that are appended to a file apply even if the file already has them.
    has_context_lines = b"\n " in patch.partition(b"\n@@ ")[2]
    if not has_context_lines:
        options.append("--unidiff-zero")
    if reverse:
        options.append("--reverse")
    if index.try_apply_patch(patch, *prefix_options, *options):
        return True
    return index.try_apply_patch(patch, *_NO_PREFIX_OPTIONS, *options)
