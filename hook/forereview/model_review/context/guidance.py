"""The project's written rules that apply to a path, masked and within a size limit."""

from collections.abc import Sequence
from functools import cached_property
from posixpath import normpath
from typing import NamedTuple

from forereview.core.errors import UserError
from forereview.core.unit import DiffRow, ReviewUnit
from forereview.git.snapshots import Snapshot
from forereview.model_review.context.front_matter import parse_front_matter
from forereview.model_review.context.guidance_files import (
    Audience,
    GuidanceFile,
    compile_scope,
    list_guidance_files,
)
from forereview.model_review.context.rule_filter import select_rule_lines
from forereview.model_review.file_kinds import is_allowed_as_context
from forereview.model_review.units import MAX_LINE_CHARACTERS, OMISSION_ROW, measure_row, sanitize_line
from forereview.secret_scan.masker import Masker
from forereview.settings.globs import PathPredicate, compile_globs
from forereview.settings.schema import Settings

MAX_REVIEWER_CHARACTERS = 60_000
"""The limit for the documents that are meant for reviews or that the settings name."""
MAX_OTHER_CHARACTERS = 12_000
MIN_DOCUMENT_CHARACTERS = 300


class Guidance(NamedTuple):
    documents: tuple[ReviewUnit, ...]
    truncated_paths: tuple[str, ...]


class GuidanceIndex:
    """Reads guidance from `policy`, except from paths that `is_sendable` rejects. Not thread-safe."""

    def __init__(
        self, policy: Snapshot, settings: Settings, masker: Masker, is_sendable: PathPredicate
    ) -> None:
        self._policy = policy
        self._settings = settings
        self._masker = masker
        self._is_sendable = is_sendable
        self._documents: dict[GuidanceFile, ReviewUnit] = {}
        self._scopes: dict[GuidanceFile, PathPredicate] = {}
        self._guidance_by_files: dict[tuple[GuidanceFile, ...], Guidance] = {}

    def get_guidance(self, path: str) -> Guidance:
        """Return the guidance for `path`. Paths with the same documents get the same object."""
        candidates = [file for file in self._files if path.startswith(file.directory)]
        self._load_files([file for file in candidates if file not in self._documents])
        files_by_text: dict[str, GuidanceFile] = {}
        for file in candidates:
            document = self._documents[file]
            if document.rows and (not file.glob_key or self._scopes[file](path)):
                files_by_text.setdefault(document.text, file)
        files = tuple(files_by_text.values())
        if files not in self._guidance_by_files:
            self._guidance_by_files[files] = self._build_guidance(files)
        return self._guidance_by_files[files]

    @cached_property
    def _files(self) -> list[GuidanceFile]:
        configured_paths = sorted(filter(compile_globs(self._settings.guidance), self._policy.files))
        if self._settings.criteria_file:
            configured_paths.insert(0, self._resolve_criteria_file(self._settings.criteria_file))
        files_by_path = {path: GuidanceFile(Audience.REVIEWER, path) for path in configured_paths}
        for file in list_guidance_files(self._policy):
            files_by_path.setdefault(file.path, file)
        return [file for file in files_by_path.values() if self._is_sendable(file.path)]

    @cached_property
    def _inline_documents(self) -> list[ReviewUnit]:
        if not self._settings.criteria.strip():
            return []
        return [build_document("criteria", self._settings.criteria, self._masker)]

    def _resolve_criteria_file(self, setting: str) -> str:
        path = normpath(setting.replace("\\", "/"))
        if path not in self._policy.files:
            raise UserError(
                "settings",
                f"`criteria-file` names {setting}, which is no plain file that git tracks. "
                "Give its path from the repository's root, and `git add` it.",
            )
        return path

    def _load_files(self, files: list[GuidanceFile]) -> None:
        if files:
            self._policy.preload_files(file.path for file in files)
        for file in files:
            text = self._policy.read_text(file.path) or ""
            if not is_allowed_as_context(file.path, text):
                text = ""
            self._documents[file] = build_document(file.path, text, self._masker, file.audience)
            if file.glob_key:
                self._scopes[file] = compile_scope(file, text)

    def _build_guidance(self, files: tuple[GuidanceFile, ...]) -> Guidance:
        reviewer_documents = [self._documents[file] for file in files if file.audience == Audience.REVIEWER]
        other_documents = [self._documents[file] for file in files if file.audience != Audience.REVIEWER]
        reviewer_part = fit_documents([*self._inline_documents, *reviewer_documents], MAX_REVIEWER_CHARACTERS)
        other_part = fit_documents(other_documents, MAX_OTHER_CHARACTERS)
        return Guidance(
            reviewer_part.documents + other_part.documents,
            reviewer_part.truncated_paths + other_part.truncated_paths,
        )


def build_document(
    path: str, text: str, masker: Masker, audience: Audience = Audience.REVIEWER
) -> ReviewUnit:
    """Return the masked lines of `text` after its front matter: all for a reviewer, else those with rules."""
    lines = masker.mask_lines(text, path)[:]
    start = parse_front_matter(lines).line_count
    while start < len(lines) and not lines[start].strip():
        start += 1
    indexes: Sequence[int] = range(len(lines) - start)
    if audience != Audience.REVIEWER:
        indexes = select_rule_lines(lines[start:], is_for_contributors=audience == Audience.CONTRIBUTOR)
    rows = []
    for index in indexes:
        line = lines[start + index].rstrip()
        # A paragraph may be on one long line.
        for offset in range(0, len(line), MAX_LINE_CHARACTERS):
            rows.append(
                DiffRow(" ", sanitize_line(line[offset : offset + MAX_LINE_CHARACTERS]), start + index + 1)
            )
    return ReviewUnit(path, "", tuple(rows))


def fit_documents(documents: Sequence[ReviewUnit], max_characters: int) -> Guidance:
    """Fit `documents` into `max_characters`. Short ones stay whole, and long ones share the remainder."""
    included = documents[: max_characters // MIN_DOCUMENT_CHARACTERS]
    remaining_characters = max_characters
    fitted: dict[ReviewUnit, ReviewUnit] = {}
    for document in sorted(included, key=lambda document: len(document.text)):
        share = remaining_characters // (len(included) - len(fitted))
        fitted[document] = _truncate_document(document, share)
        remaining_characters -= len(fitted[document].text)
    truncated_paths = [document.path for document in documents if fitted.get(document) is not document]
    return Guidance(tuple(fitted[document] for document in included), tuple(truncated_paths))


def _truncate_document(document: ReviewUnit, max_characters: int) -> ReviewUnit:
    remaining_characters = max_characters
    for index, row in enumerate(document.rows):
        if measure_row(row) > remaining_characters:
            last_row = row._replace(text=row.text[: max(remaining_characters - 2, 0)])
            return ReviewUnit(document.path, "", (*document.rows[:index], last_row, OMISSION_ROW))
        remaining_characters -= measure_row(row)
    return document
