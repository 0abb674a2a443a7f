"""What accompanies the diff in a detection request, and how many characters each part may take."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from forereview.core.change import SkippedFile
from forereview.model_review.context.related_code import RelatedSnippet, select_related_code
from forereview.model_review.dependencies import DependencyTracker
from forereview.model_review.prompt_format import format_json, format_tag
from forereview.model_review.task_builder import TaskSet
from forereview.model_review.tasks import ReviewTask
from forereview.workspace import Workspace
from forereview_cache.store import CacheStore

MAX_STALE_SNIPPETS = 6
MAX_MESSAGE_CHARACTERS = 3000
MAX_OUTLINE_CHARACTERS = 600


class _SizeBudget(NamedTuple):
    surrounding_code: int
    related_code: int


_FIRST_REVIEW_BUDGET = _SizeBudget(surrounding_code=16_000, related_code=6000)
_LATER_REVIEW_BUDGET = _SizeBudget(surrounding_code=2500, related_code=1500)


class RequestContext(NamedTuple):
    surrounding_characters: int
    snippets: list[RelatedSnippet]
    trailing_parts: list[str]


class ContextBuilder:
    def __init__(
        self,
        workspace: Workspace,
        task_set: TaskSet,
        store: CacheStore,
        commit_messages: Sequence[str],
        environment: Mapping[str, str],
        is_dry_run: bool = False,
    ) -> None:
        self.dependencies = DependencyTracker(task_set.lookup)
        self.omitted: list[SkippedFile] = []
        """The related code that did not fit."""
        self._workspace = workspace
        self._task_set = task_set
        self._store = store
        self._commit_messages = commit_messages
        self._environment = environment
        self._is_dry_run = is_dry_run

    def build_context(self, batch: Sequence[ReviewTask]) -> RequestContext:
        edited_units = [task.unit for task in batch if task.is_edited]
        new_characters = sum(map(_measure_new_rows, batch))
        budget = _FIRST_REVIEW_BUDGET
        if all(task.previous for task in batch) and new_characters < _LATER_REVIEW_BUDGET.surrounding_code:
            budget = _LATER_REVIEW_BUDGET

        snippets = self._read_stale_dependencies(batch)
        trailing_parts = []
        lookup = self._task_set.lookup
        # Whole files change no contract, and are independent of each other.
        if not self._workspace.config.scope.is_full_file:
            related_code = select_related_code(edited_units, lookup, budget.related_code)
            # An unedited unit of the batch is in the diff already, with its calls to the edited code.
            shown_definitions = {
                (task.unit.path, task.unit.name) for task in batch if task.unit.name and not task.is_edited
            }
            for item in related_code.snippets:
                if item.role != "caller" or (item.snippet.path, item.snippet.name) not in shown_definitions:
                    snippets.append(item)
            self.omitted += related_code.omitted
            trailing_parts = [*self._format_commit_messages(), *self._format_outline(batch)]
        settings = self._workspace.settings
        if settings.library_docs:
            from forereview.model_review.context.library_docs import load_library_docs

            endpoint = settings.library_docs_endpoint
            snippets += load_library_docs(
                edited_units, lookup, self._store, endpoint, self._environment, self._is_dry_run
            )
        return RequestContext(budget.surrounding_code, snippets, trailing_parts)

    def _read_stale_dependencies(self, batch: Sequence[ReviewTask]) -> list[RelatedSnippet]:
        """Return the present code of the dependencies that have changed, unless `batch` shows the edit."""
        edited_definitions = {
            (task.unit.path, name) for task in batch if task.is_edited for name in (task.unit.name, "")
        }
        dependencies = {}
        for task in batch:
            for dependency in task.previous.stale_dependencies if task.previous else ():
                if (dependency.path, dependency.name) not in edited_definitions:
                    dependencies[dependency.path, dependency.name] = dependency
        snippets = map(self.dependencies.read_snippet, list(dependencies.values())[:MAX_STALE_SNIPPETS])
        return [snippet for snippet in snippets if snippet]

    def _format_commit_messages(self) -> list[str]:
        tags = []
        remaining_characters = MAX_MESSAGE_CHARACTERS
        for message in self._commit_messages:
            if remaining_characters <= 0:
                break
            masked_message = self._task_set.masker.mask_text(message.strip())[:remaining_characters]
            remaining_characters -= len(masked_message) + len("<message></message>")
            tags.append(format_tag("message", format_json(masked_message)))
        return tags

    def _format_outline(self, batch: Sequence[ReviewTask]) -> list[str]:
        """Name the parts of the change that this request does not show."""
        shown_units = {task.unit for task in batch}
        names = []
        for file in self._workspace.change.files:
            if file.after is None and self._task_set.lookup.snippets.is_sendable(file.path):
                names.append(f"{file.path} (deleted)")
        if any(task.open_findings for task in batch):
            names += self._describe_removals(batch)
        for task in self._task_set.tasks:
            if task.unit not in shown_units:
                names.append(f"{task.unit.path} {task.unit.name}".strip())
        if not names:
            return []
        outline = self._task_set.masker.mask_text(", ".join(list(dict.fromkeys(names))[:100]))
        if len(outline) > MAX_OUTLINE_CHARACTERS:
            outline = outline[:MAX_OUTLINE_CHARACTERS] + " ..."
        return [f"The change also touches: {format_json(outline)}"]

    def _describe_removals(self, batch: Sequence[ReviewTask]) -> list[str]:
        """Name the renamed files, and the dependencies of `batch` that are gone. Either can fix a finding."""
        snippets = self._task_set.lookup.snippets
        renames = self._workspace.change.renames
        names = []
        for old_path, new_path in renames.items():
            if snippets.is_sendable(old_path) and snippets.is_sendable(new_path):
                names.append(f"{old_path} (renamed to {new_path})")
        for task in batch:
            for dependency in task.previous.stale_dependencies if task.previous else ():
                path = dependency.path
                if path not in snippets.snapshot.files and path not in renames and snippets.is_sendable(path):
                    names.append(f"{path} (deleted)")
        return names


def _measure_new_rows(task: ReviewTask) -> int:
    """Return the size of the rows that were edited since the previous review."""
    if task.previous is None:
        return 0
    return sum(len(task.unit.rows[index].text) for index in task.previous.edited_rows)
