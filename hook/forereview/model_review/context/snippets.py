"""Cutting masked snippets out of a snapshot's files. A snippet is a `ReviewUnit` with no changed row."""

from collections.abc import Callable, Iterable, Sequence

from forereview.core.unit import DiffRow, ReviewUnit
from forereview.git.snapshots import Snapshot
from forereview.model_review.context.source_file import SourceFile
from forereview.model_review.file_kinds import is_allowed_as_context
from forereview.model_review.units import OMISSION_ROW, sanitize_line
from forereview.secret_scan.masker import Masker
from forereview.syntax.notebook import is_notebook

MAX_SNIPPET_CHARACTERS = 1400
MAX_LINE_CHARACTERS = 240
MAX_DOCSTRING_LINES = 4


class SnippetReader:
    """Caches the files that it reads, and is not thread-safe."""

    def __init__(self, snapshot: Snapshot, masker: Masker, is_included: Callable[[str], bool]) -> None:
        self.snapshot = snapshot
        self.masker = masker
        self._is_included = is_included
        self._sources: dict[str, SourceFile] = {}
        self._masked_lines: dict[str, Sequence[str]] = {}

    def is_sendable(self, path: str) -> bool:
        """Return whether `path` permits sending the file. Its content may still rule that out."""
        return self._is_included(path) and is_allowed_as_context(path) and not is_notebook(path)

    def get_source(self, path: str) -> SourceFile:
        """Return the file at `path`, for analysis only: it is not masked, and may not be sendable."""
        if path not in self._sources:
            self._sources[path] = SourceFile(path, self.snapshot.read_text(path) or "")
        return self._sources[path]

    def get_definition(
        self, path: str, name: str, max_characters: int = MAX_SNIPPET_CHARACTERS
    ) -> ReviewUnit | None:
        """Return the function or variable `name` in `path`, or a class's own lines and its constructor."""
        if not self._get_masked_lines(path):
            return None
        return self.cut_snippet(path, name, self.get_source(path).find_definition_lines(name), max_characters)

    def read_definition_text(self, path: str, name: str) -> str:
        """Return the whole definition `name` in `path`, or "". It is not masked, and only for hashing."""
        source = self.get_source(path)
        return "\n".join(source.outline.lines[index] for index in source.find_definition_lines(name))

    def cut_snippet(
        self, path: str, name: str, line_indexes: Iterable[int], max_characters: int = MAX_SNIPPET_CHARACTERS
    ) -> ReviewUnit | None:
        """Return the lines of `path` at the ascending `line_indexes`, or None if none may be sent.

        Blank lines are dropped. A `~` row replaces a gap, the end of a long docstring, and the lines beyond
        `max_characters`.
        """
        lines = self._get_masked_lines(path)
        rows: list[DiffRow] = []
        previous_index = None
        docstring_line_count = 0
        has_gap = False
        for index in line_indexes:
            if index >= len(lines):
                break
            text = lines[index]
            if previous_index is not None and index != previous_index + 1:
                has_gap = True
            previous_index = index

            has_delimiter = text.count('"""') % 2 == 1
            if docstring_line_count and has_delimiter:
                docstring_line_count = 0
            elif docstring_line_count or (has_delimiter and _starts_docstring(lines, index)):
                docstring_line_count += 1
            if docstring_line_count > MAX_DOCSTRING_LINES:
                has_gap = True
                continue
            if not text.strip():
                continue

            text = sanitize_line(text[:MAX_LINE_CHARACTERS])
            # A row also takes a mark and a line break.
            max_characters -= len(text) + 2
            if has_gap or max_characters < 0:
                rows.append(OMISSION_ROW)
            if max_characters < 0:
                break
            rows.append(DiffRow(" ", text, index + 1))
            has_gap = False
        if not any(row.line for row in rows):
            return None
        return ReviewUnit(path, name, tuple(rows))

    def _get_masked_lines(self, path: str) -> Sequence[str]:
        """Return the lines of `path`, or none if it may not be sent.

        Secrets that a reviewer has reported are masked later, when a request is built.
        """
        if path not in self._masked_lines:
            self._masked_lines[path] = ()
            if path in self.snapshot.files and self.is_sendable(path):
                text = self.get_source(path).text
                if text and is_allowed_as_context(path, text):
                    self._masked_lines[path] = self.masker.mask_stable_lines(text, path)
        return self._masked_lines[path]


def _starts_docstring(lines: Sequence[str], index: int) -> bool:
    """Return whether the line at `index` opens a string that is the first statement of a block."""
    return index > 0 and lines[index].lstrip().startswith('"""') and lines[index - 1].rstrip().endswith(":")
