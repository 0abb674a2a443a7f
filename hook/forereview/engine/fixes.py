"""Applying a finding's replacement to the work tree and the index. The code is located in each separately."""

from typing import NamedTuple

from forereview.core.errors import UserError
from forereview.core.finding import Finding
from forereview.core.text import decode_text, detect_encoding, split_lines
from forereview.engine.relocation import relocate_finding
from forereview.git import blobs
from forereview.git.repository import Repository
from forereview.git.worktree import read_worktree_file, write_and_stage_files
from forereview.workspace import parse_masked_source

# These codecs decode a byte order mark as a character, so that it is written back unchanged.
_CODEC_BY_BYTE_ORDER_MARK = {b"\xff\xfe\0\0": "utf-32-le", b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
_BYTE_ORDER_MARK = "\ufeff"
_REPLACEMENT_CHARACTER = "\ufffd"


class FixPlan(NamedTuple):
    """The contents of a file before and after a fix, in the work tree and in the index."""

    finding: Finding
    line: int
    """The first replaced line in the work tree, from 1."""
    working_data: bytes
    fixed_working_data: bytes
    staged_data: bytes | None
    fixed_staged_data: bytes | None
    """None if the code is not staged."""


def find_replaceable_lines(finding: Finding, text: str) -> range | None:
    """Return the indexes of the lines that the fix replaces, if `text` has them exactly as reviewed."""
    relocated = relocate_finding(finding, parse_masked_source(finding.path, text))
    if relocated is None or relocated.replacement is None:
        return None
    # A fix that only adds lines still matches after it is applied, so test whether it already was.
    lines = split_lines(text)
    new_lines = split_lines(relocated.replacement)
    for start in range(max(relocated.end_line - len(new_lines), 0), relocated.line):
        if lines[start : start + len(new_lines)] == new_lines:
            return None
    return range(relocated.line - 1, relocated.end_line)


def plan_fix(repository: Repository, finding: Finding) -> FixPlan:
    """Compute the fix of `finding` without writing it. Raise `UserError` if it has none, or it is stale."""
    if finding.replacement is None:
        raise UserError(
            "no-fix", f"{finding.id} has no fix that can be applied. See `forereview explain {finding.id}`."
        )
    working_data = read_worktree_file(repository.root, finding.path)
    working_lines = None
    if working_data is not None:
        working_lines = find_replaceable_lines(finding, decode_text(working_data))
    if working_data is None or working_lines is None:
        raise UserError(
            "stale",
            f"{finding.path} has changed where {finding.id} is, so nothing was edited. Review it again.",
        )

    staged_data = blobs.read_tree_file(repository.git, "", finding.path)
    fixed_staged_data = None
    if staged_data and (staged_lines := find_replaceable_lines(finding, decode_text(staged_data))):
        fixed_staged_data = _replace_lines(staged_data, staged_lines, finding.replacement)
    return FixPlan(
        finding=finding,
        line=working_lines.start + 1,
        working_data=working_data,
        fixed_working_data=_replace_lines(working_data, working_lines, finding.replacement),
        staged_data=staged_data,
        fixed_staged_data=fixed_staged_data,
    )


def apply_fix(repository: Repository, plan: FixPlan) -> None:
    """Write `plan` to the work tree and the index. Raise `UserError` if either has changed since."""
    path = plan.finding.path
    # The confirmation prompt may have been open for a long time.
    working_data = read_worktree_file(repository.root, path)
    staged_data = blobs.read_tree_file(repository.git, "", path)
    if working_data != plan.working_data or staged_data != plan.staged_data:
        raise UserError("stale", f"{path} has just changed, so nothing was edited. Try again.")
    staged_contents = {}
    if plan.fixed_staged_data is not None:
        staged_contents[path] = plan.fixed_staged_data
    mode = blobs.read_staged_mode(repository.git, path)
    write_and_stage_files(repository, {path: plan.fixed_working_data}, staged_contents, mode)


def _replace_lines(data: bytes, line_indexes: range, replacement: str) -> bytes:
    """Replace `line_indexes` of `data`, preserving every other byte, the encoding and the line endings."""
    codec = _detect_codec(data)
    error_handler = "surrogatepass"
    if detect_encoding(data).startswith("utf-8"):
        error_handler = "surrogateescape"
    old_lines = data.decode(codec, error_handler).split("\n")
    if _REPLACEMENT_CHARACTER in replacement:
        raise UserError(
            "no-fix", "Those lines are not UTF-8, and the fix would damage them. Edit them by hand."
        )

    lines_before = old_lines[: line_indexes.start]
    lines_after = old_lines[line_indexes.stop :]
    if replacement:
        new_lines = [*lines_before, _match_line_endings(replacement, old_lines, line_indexes), *lines_after]
    else:
        # If the last line is deleted, the one before it keeps its newline.
        new_lines = lines_before + (lines_after or [""])
    text = "\n".join(new_lines)
    if line_indexes.start == 0 and old_lines[0].startswith(_BYTE_ORDER_MARK):
        text = _BYTE_ORDER_MARK + text
    return text.encode(codec, error_handler)


def _detect_codec(data: bytes) -> str:
    for byte_order_mark, codec in _CODEC_BY_BYTE_ORDER_MARK.items():
        if data.startswith(byte_order_mark):
            return codec
    return "utf-8"


def _match_line_endings(replacement: str, old_lines: list[str], line_indexes: range) -> str:
    """Return `replacement` with the carriage returns of the `old_lines` that it replaces."""
    # The last item of `old_lines` has no line ending to go by.
    last_terminated_index = max(len(old_lines) - 2, 0)
    if old_lines[min(line_indexes.start, last_terminated_index)].endswith("\r"):
        replacement = replacement.replace("\n", "\r\n")
    if old_lines[line_indexes.stop - 1].endswith("\r"):
        replacement += "\r"
    return replacement
