"""The parts of a request that detection and verification share: guidance, the diff and related code."""

from collections.abc import Sequence

from forereview.core.messages import ModelRequest
from forereview.core.unit import ReviewUnit
from forereview.model_review.context.related_code import RelatedSnippet
from forereview.model_review.diff_view import DiffView
from forereview.model_review.prompt_format import format_tag
from forereview.model_review.tasks import ReviewTask
from forereview.secret_scan.masker import Masker

_GUIDANCE_START = "\n<guidance source="


def format_guidance(tasks: Sequence[ReviewTask], masker: Masker) -> list[str]:
    """Return a tag for each document that applies to one of `tasks`, and for each reviewer's documents."""
    all_paths = {task.unit.path: task.profile for task in tasks}
    documents: dict[str, ReviewUnit] = {}
    paths_by_source: dict[str, list[str]] = {}
    for path, profile in all_paths.items():
        for document in profile.guidance:
            paths_by_source.setdefault(document.path, []).append(path)
            # Files with different guidance may have had one document cut to different lengths.
            if len(document.text) >= len(documents.get(document.path, document).text):
                documents[document.path] = document

    tags = []
    for source, document in documents.items():
        files = ""
        if len(paths_by_source[source]) < len(all_paths):
            files = masker.mask_text(" ".join(paths_by_source[source]))
        tags.append(format_tag("guidance", document.text, source=source, files=files))
    for reviewer in tasks[0].profile.reviewers.values():
        for document in reviewer.documents:
            tags.append(format_tag("guidance", document.text, source=document.path, reviewer=reviewer.name))
    return tags


def format_code(view: DiffView, snippets: Sequence[RelatedSnippet], masker: Masker) -> list[str]:
    """Return a tag for each file of `view` and for each of `snippets`."""
    tags = []
    for file_view in view.files:
        task = file_view.tasks[0]
        reviewers = ""
        if len(task.profile.reviewer_names) < len(task.profile.reviewers):
            reviewers = ",".join(task.profile.reviewer_names)
        # A header names a definition, and a test's name can be any text.
        lines = [
            row.mark + (masker.mask_text(row.text) if row.mark == "@" else row.text) for row in file_view.rows
        ]
        tags.append(
            format_tag("file", "\n".join(lines), path=masker.mask_text(task.unit.path), reviewers=reviewers)
        )
    for role, snippet in snippets:
        path = masker.mask_text(snippet.path)
        tags.append(
            format_tag(
                "context", snippet.text, role=role, path=path, definition=masker.mask_text(snippet.name)
            )
        )
    return tags


def mask_request(masker: Masker, request: ModelRequest) -> ModelRequest:
    """Mask the secrets that a reviewer has reported, everywhere but in our own instructions."""
    instructions, separator, guidance = request.system.partition(_GUIDANCE_START)
    system = instructions + separator + masker.mask_reported_secrets(guidance)
    return request._replace(system=system, user=masker.mask_reported_secrets(request.user))
