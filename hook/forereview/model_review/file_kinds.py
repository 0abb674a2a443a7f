"""Classification of one version of a file by its path and its text."""

import re

from forereview.core.file_types import is_code_path
from forereview.model_review.generated_files import has_generator_marker, is_lfs_pointer, is_minified
from forereview.secret_scan.heuristics.paths import is_credential_file

KEY_FILE = "may hold keys, so it is never sent"
GENERATED = "generated"
MINIFIED = "minified"
LFS_POINTER = "Git LFS pointer"

_LOCK_FILE_NAME = re.compile(
    r".*(\.lock|\.lockfile|[.-]lock\.(json|ya?ml|hcl))|npm-shrinkwrap\.json|go(\.work)?\.sum"
)
_ARTIFACT_SUFFIXES = (".map", ".svg", ".snap")
_GENERATED_SOURCE_NAME = re.compile(r".*(\.min\.\w+|_pb2(_grpc)?\.pyi?|\.pb\.(go|cc|h))")
_SCRIPT_PATH = re.compile(
    r".*\.(sh|bash|zsh|ksh|fish|ps1|psm1|bat|cmd|vb|vbs|sql|pyw|ipynb|html?|erb|jsp|astro|gjs|gts|coffee"
    r"|hh|cu|s|asm|f90|elm|nim|cr|cljs|el|tcl|awk|rake|gemspec|mk|cmake|bzl|dockerfile)"
    r"|(.*/)?(\.envrc|(gnu)?makefile|(docker|container|jenkins|rake|gem|just|vagrant)file|cmakelists\.txt)"
    r"|\.(github|gitea|forgejo)/workflows/.*|\.gitlab-ci\.yml"
)


def is_source(path: str, text: str) -> bool:
    """Return whether the file is a program, as opposed to data or prose."""
    if text.startswith("#!"):
        return True
    if get_artifact_kind(path):
        return False
    return is_code_path(path) or _SCRIPT_PATH.fullmatch(path.lower()) is not None


def get_artifact_kind(path: str) -> str | None:
    """Return the skip reason for a `path` that names a tool's output other than source code."""
    name = _get_name(path)
    if _LOCK_FILE_NAME.fullmatch(name):
        return "lock file"
    if path.startswith(".forereview/") and name in ("state.jsonl", ".gitattributes"):
        return "state file"
    if name.endswith(_ARTIFACT_SUFFIXES):
        return GENERATED
    return None


def get_content_kind(path: str, text: str) -> str | None:
    """Return the skip reason for a `text` that looks machine-written."""
    if is_lfs_pointer(text):
        return LFS_POINTER
    if has_generator_marker(text):
        return GENERATED
    if is_minified(path, text):
        return MINIFIED
    return None


def is_allowed_as_context(path: str, text: str = "") -> bool:
    """Return whether the file may be sent as context or guidance for the review of another."""
    if is_credential_file(path) or _GENERATED_SOURCE_NAME.fullmatch(_get_name(path)):
        return False
    return not (get_artifact_kind(path) or get_content_kind(path, text))


def _get_name(path: str) -> str:
    return path.rpartition("/")[2].lower()
