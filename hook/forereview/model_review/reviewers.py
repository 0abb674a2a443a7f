"""The five built-in reviewers, and those that a project defines."""

import re
from typing import NamedTuple

from forereview.core.messages import ModelSpec
from forereview.core.unit import ReviewUnit
from forereview.git.snapshots import Snapshot
from forereview.model_review.context.guidance import MAX_REVIEWER_CHARACTERS, build_document, fit_documents
from forereview.model_review.prompt_format import load_prompt
from forereview.model_review.reviewer_names import BUILT_IN_REVIEWERS, find_rubric_files
from forereview.secret_scan.masker import Masker
from forereview.settings.globs import PathPredicate, compile_globs
from forereview.settings.schema import ReviewerSettings, Settings

LICENCE_HEADING_CHARACTERS = 160

_LICENCE_PATH = re.compile(r"(?i)(licen[cs]e|copying)[^/]*")


class Reviewer(NamedTuple):
    name: str
    rubric: str
    documents: tuple[ReviewUnit, ...]
    """The project's texts for this reviewer alone."""
    applies_to: PathPredicate
    model: ModelSpec
    fail_on: str


def load_reviewer(name: str, settings: Settings, policy: Snapshot, masker: Masker) -> Reviewer:
    """Return the reviewer `name`, with its table in `settings` and its rubric file in `policy`."""
    table = next((table for table in settings.reviewers if table.name == name), ReviewerSettings(name))
    texts_by_source = {f"criteria for {name}": table.criteria}
    if path := find_rubric_files(policy).get(name):
        texts_by_source[path] = policy.read_text(path) or ""
    if name == "licence":
        texts_by_source["the project's licence"] = _describe_licence(settings, policy)
    documents = [
        build_document(source, text, masker) for source, text in texts_by_source.items() if text.strip()
    ]
    return Reviewer(
        name=name,
        rubric=load_prompt(name if name in BUILT_IN_REVIEWERS else "own"),
        documents=fit_documents(documents, MAX_REVIEWER_CHARACTERS).documents,
        applies_to=_compile_scope(table),
        model=ModelSpec(table.model or settings.model, table.effort or settings.effort),
        fail_on=table.fail_on,
    )


def _compile_scope(table: ReviewerSettings) -> PathPredicate:
    is_included = compile_globs(table.include)
    is_excluded = compile_globs(table.exclude)
    return lambda path: (not table.include or is_included(path)) and not is_excluded(path)


def _describe_licence(settings: Settings, policy: Snapshot) -> str:
    """Return the start of the licence file in `policy`, and the licences that `settings` also allow."""
    lines = []
    path = min(filter(_LICENCE_PATH.fullmatch, policy.files), default=None)
    if path and (words := (policy.read_text(path) or "").split()):
        lines.append(f"It begins: {' '.join(words)[:LICENCE_HEADING_CHARACTERS]}")
    if settings.allowed_licences:
        lines.append(f"Also allowed: {', '.join(settings.allowed_licences)}")
    return "\n".join(lines)
