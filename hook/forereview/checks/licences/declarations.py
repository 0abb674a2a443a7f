"""Find the licence declarations in licence files, manifests and comments."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from forereview.checks.licences.manifest_fields import MANIFEST_NAMES, read_licence_names
from forereview.checks.licences.spdx import convert_to_expression, identify_licence_text, identify_notice

DeclarationKind = Literal["licence file", "manifest", "header", "comment"]

SPDX_TAG = "SPDX-License-Identifier:"
_LICENCE_FILE_STEM = r"(?:\w+-|un)?(?:licen[sc]e|copying)(?:[-_.\d].*)?"
_PROSE_SUFFIXES = ("md", "markdown", "rst", "txt", "adoc")
# Data, patches and templates, whose licence text is about other files.
_EXEMPT_SUFFIXES = (
    "json",
    "lock",
    "patch",
    "diff",
    "spdx",
    "snap",
    "csv",
    "map",
    "tmpl",
    "tpl",
    "j2",
    "template",
)
# Every notice contains one of these. They omit the first letter, which may be in either case.
_NOTICE_KEYWORDS = ("icens", "icenc", "GPL", "ermission is hereby", "edistribution and use")
_MAX_NOTICE_LENGTH = 2000
_LINE_COMMENT_PREFIXES = ("#", "//", "--", ";", "%", "dnl ")
_BLOCK_COMMENT_DELIMITERS = {"/*": "*/", "<!--": "-->", '"""': '"""', "'''": "'''", "(*": "*)", "{-": "-}"}
_COMMENT_PREFIXES = (*_LINE_COMMENT_PREFIXES, *_BLOCK_COMMENT_DELIMITERS)
# These lines may precede a file's header comment.
_PROLOGUE_PREFIXES = ("<?", "<!DOCTYPE", "package ", '"use strict"', "'use strict'")


class LicenceDeclaration(NamedTuple):
    path: str
    line: int
    kind: DeclarationKind
    """A `header` precedes all code. A `comment` follows code, so it may actually be part of a string."""
    expression: str


class _CommentBlock(NamedTuple):
    """Consecutive comment lines and blank lines."""

    start_line: int
    lines: list[str]
    is_header: bool

    @property
    def kind(self) -> DeclarationKind:
        if self.is_header:
            return "header"
        return "comment"


def classify_directory_declaration(path: str) -> DeclarationKind | None:
    """Return the kind of `path` if it declares the licence of its directory, and otherwise None."""
    directory, _, name = path.rpartition("/")
    if name in MANIFEST_NAMES:
        return "manifest"
    lower_name = name.lower()
    is_in_licences_directory = directory.rpartition("/")[2] == "LICENSES"
    if not is_in_licences_directory and "licen" not in lower_name and "copying" not in lower_name:
        return None
    stem, dot, suffix = name.rpartition(".")
    is_text = not dot or suffix.lower() in (*_PROSE_SUFFIXES, "lesser", "lib") or not suffix.islower()
    has_licence_name = re.fullmatch(_LICENCE_FILE_STEM, (stem or name).lower())
    if is_text and (is_in_licences_directory or has_licence_name):
        return "licence file"
    return None


def get_scope_directory(path: str) -> str:
    """Return the directory that the licence file or manifest at `path` covers, with a trailing slash."""
    directory = path[: path.rfind("/") + 1]
    if f"/{directory}".endswith("/LICENSES/"):
        return directory.removesuffix("LICENSES/")
    return directory


def find_declarations(path: str, text: str) -> list[LicenceDeclaration]:
    kind = classify_directory_declaration(path)
    if kind == "manifest":
        return _read_manifest(path, text)
    if kind == "licence file":
        return _read_licence_file(path, text)
    return list(_read_comments(path, text))


def _read_manifest(path: str, text: str) -> list[LicenceDeclaration]:
    licence_names = read_licence_names(path.rpartition("/")[2], text)
    expressions = [convert_to_expression(name) for name in licence_names]
    if not expressions or not all(expressions):
        return []
    line = _find_manifest_line(text.split("\n"), licence_names[0])
    # Composer, Maven and npm all interpret a list of licences as alternatives.
    return [LicenceDeclaration(path, line, "manifest", " OR ".join(expressions))]


def _find_manifest_line(lines: Sequence[str], licence_name: str) -> int:
    """Return the 1-based line of `licence_name` at or after the licence key, or else the line of that key."""
    key_index = 0
    for index, line in enumerate(lines):
        if re.search(r"licenses?\W*[=:.>]|License ::", line):
            key_index = index
            break
    for index in range(key_index, len(lines)):
        if licence_name in lines[index]:
            return index + 1
    return key_index + 1


def _read_licence_file(path: str, text: str) -> list[LicenceDeclaration]:
    content = text.lstrip()
    expression = _parse_spdx_tag(content.partition("\n")[0]) or identify_licence_text(text)
    if not expression:
        return []
    first_line = text.count("\n", 0, len(text) - len(content)) + 1
    return [LicenceDeclaration(path, first_line, "licence file", expression)]


def _parse_spdx_tag(line: str) -> str | None:
    """Return the expression in `line` if it is an SPDX tag, preceded by nothing but comment syntax."""
    if SPDX_TAG not in line:
        return None
    match = re.match(rf"(?:\W|dnl)*{SPDX_TAG}\s*([\w(][\w.+() -]*)", line)
    if not match:
        return None
    return match[1].rstrip(" -.")


def _read_comments(path: str, text: str) -> Iterator[LicenceDeclaration]:
    suffix = path.rpartition(".")[2].lower()
    if suffix in _EXEMPT_SUFFIXES:
        return
    last_keyword_offset = max(map(text.rfind, _NOTICE_KEYWORDS))
    if last_keyword_offset < 0:
        return
    lines = text[: last_keyword_offset + _MAX_NOTICE_LENGTH].split("\n")
    for block in _iter_comment_blocks(lines):
        block_text = "\n".join(block.lines)
        if not _has_notice_keyword(block_text):
            continue
        tags = _read_spdx_tags(path, block)
        if tags and block.is_header:
            # A tag in the header overrides all other notices in the file.
            yield from tags
            return
        if suffix in _PROSE_SUFFIXES:
            continue
        if tags:
            yield from tags
        elif expression := identify_notice(block_text):
            yield LicenceDeclaration(path, _find_notice_line(block), block.kind, expression)


def _has_notice_keyword(text: str) -> bool:
    return any(keyword in text for keyword in _NOTICE_KEYWORDS)


def _read_spdx_tags(path: str, block: _CommentBlock) -> list[LicenceDeclaration]:
    tags = []
    for line_number, line in enumerate(block.lines, block.start_line):
        if expression := _parse_spdx_tag(line):
            tags.append(LicenceDeclaration(path, line_number, block.kind, expression))
    return tags


def _find_notice_line(block: _CommentBlock) -> int:
    for line_number, line in enumerate(block.lines, block.start_line):
        if _has_notice_keyword(line):
            return line_number
    return block.start_line


def _iter_comment_blocks(lines: list[str]) -> Iterator[_CommentBlock]:
    block_lines: list[str] = []
    start_line = 1
    is_header = True
    terminator = ""  # The delimiter that ends the open block comment, if there is one.
    for line_number, line in enumerate(map(str.strip, lines), 1):
        if terminator:
            if terminator in line:
                terminator = ""
        elif line.startswith(_COMMENT_PREFIXES):
            terminator = _get_pending_terminator(line, is_header)
        elif line and not (is_header and line.startswith(_PROLOGUE_PREFIXES)):
            if block_lines:
                yield _CommentBlock(start_line, block_lines, is_header)
            block_lines = []
            start_line = line_number + 1
            is_header = False
            continue
        block_lines.append(line)
    yield _CommentBlock(start_line, block_lines, is_header)


def _get_pending_terminator(line: str, is_header: bool) -> str:
    """Return the closing delimiter of a block comment that `line` opens and does not close, or ""."""
    for opener, terminator in _BLOCK_COMMENT_DELIMITERS.items():
        if not line.startswith(opener) or terminator in line[len(opener) :]:
            continue
        # After code, triple quotes are as likely to close a string as to open one.
        if is_header or opener not in ('"""', "'''"):
            return terminator
    return ""
