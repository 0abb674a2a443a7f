"""The verification pass, which tries to refute findings and may read the repository to do so."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from forereview.core.messages import ModelRequest, ModelSpec
from forereview.llm.passes import BatchGroup, JsonObject, MaskRequest, SendRequest, TaskResult, split_by_count
from forereview.model_review.context.related_code import RelatedSnippet, select_related_code
from forereview.model_review.context.symbols import SymbolLookup
from forereview.model_review.diff_view import build_diff_view
from forereview.model_review.prompt_builder import format_code, format_guidance, mask_request
from forereview.model_review.prompt_format import (
    build_array_schema,
    build_object_schema,
    format_json,
    format_tag,
    load_prompt,
    parse_json_items,
)
from forereview.model_review.schemas import MAX_TEXT_LENGTH
from forereview.model_review.stored_results import UnitFinding
from forereview.model_review.tasks import ReviewTask
from forereview.model_review.tools import RepositoryTools, ToolRead
from forereview.secret_scan.masker import Masker

MAX_BATCH_FINDINGS = 8
MAX_TOOL_ROUNDS = 1
DIFF_CHARACTERS = 8000
RELATED_CHARACTERS = 4000
VERDICTS = ("confirmed", "uncertain", "refuted")
SCHEMA = build_object_schema(
    verdicts=build_array_schema(
        finding={"type": "integer"}, reason={"type": "string"}, verdict={"type": "string", "enum": VERDICTS}
    )
)


class VerificationTask(NamedTuple):
    task: ReviewTask
    finding: UnitFinding
    dependency_fingerprints: tuple[str, ...]


class Verdict(Struct, frozen=True):
    verdict: Literal["confirmed", "uncertain", "refuted"]
    reason: str
    reads: tuple[ToolRead, ...]


class VerificationPass:
    activity = "verifying"

    def __init__(self, lookup: SymbolLookup, masker: Masker, verifier_model: str) -> None:
        """Without a `verifier_model`, each finding goes to the model that made it."""
        self.mask_request: MaskRequest = partial(mask_request, masker)
        self._lookup = lookup
        self._masker = masker
        self._verifier_model = verifier_model
        self._tools = RepositoryTools(lookup, masker)
        self._snippets: dict[VerificationTask, list[RelatedSnippet]] = {}

    def get_group(self, task: VerificationTask) -> BatchGroup:
        model = task.task.profile.model
        if self._verifier_model:
            model = ModelSpec(self._verifier_model)
        return BatchGroup(model, load_prompt("verify"))

    def get_cache_identity(self, task: VerificationTask) -> object:
        return (
            task.task.unit.text,
            task.task.profile.digest,
            _format_finding(task),
            task.dependency_fingerprints,
        )

    def is_cached_value_valid(self, task: VerificationTask, value: JsonObject) -> bool:
        try:
            return all(map(self._tools.is_read_current, msgspec.convert(value, Verdict).reads))
        except msgspec.ValidationError:
            return False

    def plan_batches(self, tasks: Sequence[VerificationTask]) -> Iterator[list[VerificationTask]]:
        for batch in split_by_count(tasks, MAX_BATCH_FINDINGS):
            units = list(dict.fromkeys(task.task.unit for task in batch))
            with self._lookup.lock:
                related_code = select_related_code(units, self._lookup, RELATED_CHARACTERS)
            self._snippets.update(dict.fromkeys(batch, related_code.snippets))
            yield batch

    def build_request(self, batch: Sequence[VerificationTask]) -> ModelRequest:
        # Each unit is shown as in a first review.
        review_tasks = {
            task.task: ReviewTask(task.task.unit, task.task.file, task.task.profile) for task in batch
        }
        view = build_diff_view(list(review_tasks.values()), self._masker, DIFF_CHARACTERS)
        user_parts = format_code(view, self._snippets[batch[0]], self._masker)
        for number, task in enumerate(batch, 1):
            unit_number = view.unit_numbers[review_tasks[task.task]]
            user_parts.append(format_tag("finding", _format_finding(task), number=number, unit=unit_number))
        system_parts = [load_prompt("verify"), *format_guidance(list(review_tasks), self._masker)]
        return ModelRequest("\n".join(system_parts), "\n\n".join(user_parts), SCHEMA)

    def run_batch(self, batch: Sequence[VerificationTask], send: SendRequest) -> list[TaskResult]:
        conversation = self._tools.run_conversation(self.build_request(batch), send, MAX_TOOL_ROUNDS)
        item_by_number = {
            str(item.get("finding")): item for item in parse_json_items(conversation.reply, "verdicts")
        }
        results = []
        for number in range(1, len(batch) + 1):
            item = item_by_number.get(str(number), {})
            verdict = str(item.get("verdict")).strip().lower()
            if verdict in VERDICTS:
                reason = self._masker.mask_credentials(str(item.get("reason") or ""))[:MAX_TEXT_LENGTH]
                results.append(
                    TaskResult({"verdict": verdict, "reason": reason, "reads": conversation.reads})
                )
            else:
                results.append(TaskResult({}, "the model gave no verdict"))
        return results

    def finalize_value(self, task: VerificationTask, value: JsonObject) -> JsonObject:
        return value


def _format_finding(task: VerificationTask) -> str:
    finding = task.finding
    fields = {
        "quote": finding.get_lines(task.task.unit),
        "reviewer": finding.reviewer,
        "severity": finding.severity,
        "title": finding.title,
        "explanation": finding.explanation,
        "trigger": finding.trigger,
    }
    return format_json(fields)
