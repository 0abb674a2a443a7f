"""The detection pass: one request shows the change, and its reply becomes a result for each unit."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from forereview.core.messages import ModelRequest, ProviderError
from forereview.llm.passes import BatchGroup, JsonObject, MaskRequest, SendRequest, TaskResult
from forereview.model_review.batching import split_tasks
from forereview.model_review.context.related_code import find_imported_paths
from forereview.model_review.diff_view import DiffView, build_diff_view
from forereview.model_review.finding_locator import LocatedFindings, find_named_tasks, locate_findings
from forereview.model_review.incremental import merge_findings
from forereview.model_review.prompt_builder import format_code, format_guidance, mask_request
from forereview.model_review.prompt_format import format_json, format_tag, load_prompt
from forereview.model_review.request_context import ContextBuilder, RequestContext
from forereview.model_review.schemas import SCHEMA, RawFinding, parse_fixed_flags, parse_raw_findings
from forereview.model_review.stored_results import (
    Dependency,
    UnitFinding,
    UnitResult,
    find_masked_rows,
    parse_unit_result,
)
from forereview.model_review.task_builder import TaskSet
from forereview.model_review.tasks import ReviewTask
from forereview.model_review.tools import TOOLS, Conversation, RepositoryTools
from forereview.model_review.units import measure_row
from forereview.settings.presets import PRESETS
from forereview.workspace import Workspace

MAX_REQUEST_CHARACTERS = 160_000
MAX_SMALL_REQUEST_CHARACTERS = 36_000
"""For whole files, where every line needs attention, and for a local model's short context."""
MAX_TOOL_ROUNDS = 3
MAX_FIXING_PATHS = 8
UNANCHORED_MESSAGE = "the model reported a serious problem, but quoted code that is not there"


class _PreviousFinding(NamedTuple):
    task: ReviewTask
    finding: UnitFinding


class DetectionPass:
    activity = "reviewing"

    def __init__(self, workspace: Workspace, task_set: TaskSet, context_builder: ContextBuilder) -> None:
        self.mask_request: MaskRequest = partial(mask_request, task_set.masker)
        self._dependencies = context_builder.dependencies
        self._workspace = workspace
        self._settings = workspace.settings
        self._lookup = task_set.lookup
        self._masker = task_set.masker
        self._tools = RepositoryTools(task_set.lookup, task_set.masker)
        self._context_builder = context_builder
        # Filled by `plan_batches`, before a worker thread gets the task.
        self._contexts: dict[ReviewTask, RequestContext] = {}

    def get_group(self, task: ReviewTask) -> BatchGroup:
        return BatchGroup(task.profile.model, "detection")

    def get_cache_identity(self, task: ReviewTask) -> object:
        """The rest of the request stays out, or the hook would not find what the editor has paid for."""
        return task.unit.path, task.unit.name, task.unit.text, task.profile.digest

    def is_cached_value_valid(self, task: ReviewTask, value: JsonObject) -> bool:
        result = parse_unit_result(value, task.unit)
        return result is not None and self.is_result_current(task, result)

    def is_result_current(self, task: ReviewTask, result: UnitResult) -> bool:
        if previous := task.previous:
            if previous.recheck_key and previous.recheck_key != result.recheck_key:
                return False
            # A result from before a major finding was made does not say whether that finding is fixed.
            judged_titles = {*result.judged_titles, *(finding.title for finding in result.findings)}
            if any(finding.is_major and finding.title not in judged_titles for finding in previous.findings):
                return False
        if not set(result.masked_rows) <= set(find_masked_rows(self._masker, task.unit, result.findings)):
            return False
        return not self.find_stale_dependencies(result) and all(
            map(self._tools.is_read_current, result.reads)
        )

    def find_stale_dependencies(self, result: UnitResult) -> tuple[Dependency, ...]:
        with self._lookup.lock:
            return self._dependencies.find_stale_dependencies(result)

    def preload_dependencies(self, task: ReviewTask) -> None:
        with self._lookup.lock:
            self._dependencies.get_callee_dependencies(task.unit)

    def plan_batches(self, tasks: Sequence[ReviewTask]) -> Iterator[list[ReviewTask]]:
        max_characters = MAX_REQUEST_CHARACTERS
        if self._workspace.config.scope.is_full_file or PRESETS[self._settings.provider].is_local:
            max_characters = MAX_SMALL_REQUEST_CHARACTERS
        with self._lookup.lock:
            batches = list(
                split_tasks(tasks, max_characters, partial(find_imported_paths, lookup=self._lookup))
            )
        for batch in batches:
            with self._lookup.lock:
                self._contexts.update(dict.fromkeys(batch, self._context_builder.build_context(batch)))
            yield batch

    def build_request(self, batch: Sequence[ReviewTask]) -> ModelRequest:
        request = self._format_request(batch, self._build_view(batch))
        if self._settings.depth == "deep":
            return request._replace(tools=TOOLS)
        return request

    def run_batch(self, batch: Sequence[ReviewTask], send: SendRequest) -> list[TaskResult]:
        view = self._build_view(batch)
        request = self._format_request(batch, view)
        if self._settings.depth == "deep":
            conversation = self._tools.run_conversation(request, send, MAX_TOOL_ROUNDS)
        else:
            conversation = Conversation(send(request).text, [], [])
        snippets = [*(snippet for _, snippet in self._contexts[batch[0]].snippets), *conversation.snippets]
        located = locate_findings(parse_raw_findings(conversation.reply), view, snippets, self._masker)
        located, error_by_task = self._retry_misquoted_findings(located, view, send)
        self._share_findings(batch, located.findings_by_task)

        is_fixed = parse_fixed_flags(conversation.reply)
        fixed_flags: dict[ReviewTask, dict[UnitFinding, bool]] = {task: {} for task in batch}
        for number, (task, finding) in enumerate(_list_previous_findings(batch), 1):
            if number in is_fixed:
                fixed_flags[task][finding] = is_fixed[number]
        dropped_tasks = [find_named_tasks(finding, view)[0] for finding in located.unanchored]
        edited_paths = list(dict.fromkeys(task.unit.path for task in batch if task.is_edited))
        edited_paths += self._workspace.change.removed_paths

        results = []
        for task in batch:
            result = _build_result(task, located, fixed_flags[task], edited_paths)
            result = replace(result, reads=tuple(conversation.reads), dropped_count=dropped_tasks.count(task))
            results.append(TaskResult(msgspec.to_builtins(result), error_by_task.get(task, "")))
        return results

    def finalize_value(self, task: ReviewTask, value: JsonObject) -> JsonObject:
        result = msgspec.convert(value, UnitResult)
        # An unedited unit is sent abridged, so its result still relies on all that the previous one did.
        previous_result = (task.previous and task.previous.result) or UnitResult(())
        current_reads = filter(self._tools.is_read_current, previous_result.reads)
        result = replace(result, reads=tuple(dict.fromkeys([*current_reads, *result.reads])))
        if not self._workspace.config.scope.is_full_file:
            with self._lookup.lock:
                dependencies = self._dependencies.collect_dependencies(task.unit, result, previous_result)
            result = replace(result, dependencies=dependencies)
        final_value: JsonObject = msgspec.to_builtins(result)
        return final_value

    def _build_view(self, batch: Sequence[ReviewTask]) -> DiffView:
        """Return the view of `batch`, which may be only a part of the batch that its context is for."""
        changed_characters = sum(
            measure_row(row) for task in batch for row in task.unit.rows if row.is_change
        )
        target_characters = changed_characters + self._contexts[batch[0]].surrounding_characters
        return build_diff_view(batch, self._workspace.masker, target_characters)

    def _format_request(self, batch: Sequence[ReviewTask], view: DiffView) -> ModelRequest:
        system_parts = [load_prompt("review")]
        for reviewer in batch[0].profile.reviewers.values():
            system_parts.append(f"## Reviewer `{reviewer.name}`\n\n{reviewer.rubric}")
        if self._settings.depth == "deep":
            system_parts.append(load_prompt("deep"))
        system_parts += format_guidance(batch, self._masker)

        context = self._contexts[batch[0]]
        user_parts = format_code(view, context.snippets, self._masker)
        for number, (task, finding) in enumerate(_list_previous_findings(batch), 1):
            fields = {
                "title": finding.title,
                "trigger": finding.trigger,
                "line": self._masker.mask_reported_secrets(finding.get_lines(task.unit))[:300],
            }
            user_parts.append(
                format_tag("earlier", format_json(fields), number=number, unit=view.unit_numbers[task])
            )
        user_parts += context.trailing_parts
        return ModelRequest("\n".join(system_parts), "\n\n".join(user_parts), SCHEMA)

    def _retry_misquoted_findings(
        self, located: LocatedFindings, view: DiffView, send: SendRequest
    ) -> tuple[LocatedFindings, dict[ReviewTask, str]]:
        """Ask once more for each finding that could block but quotes no changed line.

        Return `located` with the corrected findings, and an error for the tasks that may still hide one.
        """
        unanchored = [finding for finding in located.unanchored if self._could_block(finding)]
        misquoted = unanchored + [finding for finding in located.outside_diff if self._could_block(finding)]
        minor_findings = [finding for finding in located.unanchored if finding not in unanchored]
        located = located._replace(unanchored=minor_findings)
        if not misquoted:
            return located, {}
        tasks = list(dict.fromkeys(task for finding in misquoted for task in find_named_tasks(finding, view)))
        retry_view = self._build_view(tasks)
        request = self._format_request(tasks, retry_view)
        summaries = [{"title": finding.title, "quote": finding.quote[:500]} for finding in misquoted]
        postscript = load_prompt("requote") + self._masker.mask_text(format_json(summaries))
        request = request._replace(user=f"{request.user}\n\n{postscript}")
        try:
            raw_findings = parse_raw_findings(send(mask_request(located.masker, request)).text)
        except ProviderError as error:
            return located, dict.fromkeys(tasks, f"{UNANCHORED_MESSAGE}; on a second try, {error}")

        known_titles = {
            finding.title for findings in located.findings_by_task.values() for finding in findings
        }
        raw_findings = [finding for finding in raw_findings if finding.title not in known_titles]
        retried = locate_findings(raw_findings, retry_view, [], located.masker)
        for task, findings in retried.findings_by_task.items():
            located.findings_by_task.setdefault(task, []).extend(findings)
        located = located._replace(masker=retried.masker)
        if _are_all_requoted(unanchored, raw_findings, retried.unanchored):
            return located, {}
        return located, dict.fromkeys(tasks, UNANCHORED_MESSAGE)

    def _share_findings(
        self, batch: Sequence[ReviewTask], findings_by_task: dict[ReviewTask, list[UnitFinding]]
    ) -> None:
        """Add each finding to the identical units in `batch`, because they share one cache entry."""
        shared_findings: dict[object, dict[object, UnitFinding]] = {}
        for task, findings in findings_by_task.items():
            shared_findings.setdefault(self.get_cache_identity(task), {}).update(_index_findings(findings))
        for task in batch:
            findings = findings_by_task.setdefault(task, [])
            existing_findings = _index_findings(findings)
            for key, finding in shared_findings.get(self.get_cache_identity(task), {}).items():
                if key not in existing_findings:
                    findings.append(finding)

    def _could_block(self, finding: RawFinding) -> bool:
        return finding.is_major and finding.confidence >= self._settings.min_confidence


def _index_findings(findings: list[UnitFinding]) -> dict[object, UnitFinding]:
    return {(finding.rows, finding.reviewer, finding.severity): finding for finding in findings}


def _list_previous_findings(batch: Sequence[ReviewTask]) -> list[_PreviousFinding]:
    return [_PreviousFinding(task, finding) for task in batch for finding in task.open_findings]


def _build_result(
    task: ReviewTask, located: LocatedFindings, is_fixed: dict[UnitFinding, bool], edited_paths: list[str]
) -> UnitResult:
    findings = list(dict.fromkeys(located.findings_by_task[task]))
    result = UnitResult(())
    if task.previous:
        findings = merge_findings(task.previous, findings, is_fixed)
        judged_titles = tuple(finding.title for finding in task.open_findings)
        result = replace(result, judged_titles=judged_titles, recheck_key=task.previous.recheck_key)
        if not task.is_edited and any(is_fixed.values()):
            result = replace(result, fixing_paths=tuple(edited_paths[:MAX_FIXING_PATHS]))
    masked_rows = find_masked_rows(located.masker, task.unit, tuple(findings))
    return replace(result, findings=tuple(findings), masked_rows=masked_rows)


def _are_all_requoted(
    misquoted: list[RawFinding], retry_findings: list[RawFinding], still_unanchored: list[RawFinding]
) -> bool:
    """Return whether a retry accounts for each of `misquoted`. A different, minor finding does not."""
    if any(finding.is_major for finding in still_unanchored):
        return False
    titles = {finding.title for finding in misquoted}
    corrections = {finding for finding in retry_findings if finding.is_major or finding.title in titles}
    return len(corrections.difference(still_unanchored)) >= len(misquoted)
