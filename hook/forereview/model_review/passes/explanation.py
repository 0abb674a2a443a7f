"""Requests about one finding: a fuller explanation, a regression test, or a ruling on an objection."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from forereview.core.messages import ModelRequest, ModelSpec, ProviderError
from forereview.llm.passes import BatchGroup, JsonObject, MaskRequest, SendRequest, TaskResult, split_by_count
from forereview.model_review.context.related_code import RelatedSnippet
from forereview.model_review.prompt_builder import mask_request
from forereview.model_review.prompt_format import (
    MALFORMED_REPLY_MESSAGE,
    build_object_schema,
    format_json,
    format_tag,
    load_prompt,
    parse_json_object,
)
from forereview.secret_scan.masker import Masker

MAX_FIELD_LENGTH = 20_000
_STRING = {"type": "string"}


class PromptTemplate(NamedTuple):
    prompt_name: str
    schema: JsonObject
    required_fields: tuple[str, ...]
    postscript: str = ""


EXPLAIN = PromptTemplate(
    "explain",
    build_object_schema(account=_STRING, fix=_STRING, test=_STRING, test_path=_STRING),
    ("account",),
)
WRITE_TEST = EXPLAIN._replace(required_fields=("account", "test"), postscript="A test is wanted.")
WEIGH_OBJECTION = PromptTemplate(
    "weigh",
    build_object_schema(reason=_STRING, ruling={"type": "string", "enum": ["upheld", "withdrawn"]}),
    ("ruling", "reason"),
)


class ExplanationRequest(NamedTuple):
    finding_json: str
    snippets: tuple[RelatedSnippet, ...]
    user_message: str


class ExplanationPass:
    activity = "asking"

    def __init__(self, template: PromptTemplate, masker: Masker, model: ModelSpec) -> None:
        self.mask_request: MaskRequest = partial(mask_request, masker)
        self._template = template
        self._masker = masker
        self._model = model

    def get_group(self, task: ExplanationRequest) -> BatchGroup:
        return BatchGroup(self._model, load_prompt(self._template.prompt_name))

    def get_cache_identity(self, task: ExplanationRequest) -> object:
        return self.build_request([task]).user

    def is_cached_value_valid(self, task: ExplanationRequest, value: JsonObject) -> bool:
        return all(isinstance(value.get(field), str) for field in self._template.schema["properties"])

    def plan_batches(self, tasks: Sequence[ExplanationRequest]) -> Iterator[list[ExplanationRequest]]:
        return split_by_count(tasks, 1)

    def build_request(self, batch: Sequence[ExplanationRequest]) -> ModelRequest:
        [task] = batch
        parts = [
            format_tag("code", snippet.text, role=role, path=snippet.path) for role, snippet in task.snippets
        ]
        parts.append(format_tag("finding", task.finding_json))
        if task.user_message:
            parts.append(format_tag("words", format_json(self._masker.mask_text(task.user_message))))
        parts.append(self._template.postscript)
        user = self._masker.mask_text("\n\n".join(parts).strip())
        return ModelRequest(load_prompt(self._template.prompt_name), user, self._template.schema)

    def run_batch(self, batch: Sequence[ExplanationRequest], send: SendRequest) -> list[TaskResult]:
        reply = parse_json_object(send(self.build_request(batch)).text)
        value = {}
        for field in self._template.schema["properties"]:
            value[field] = self._masker.mask_credentials(str(reply.get(field) or ""))[:MAX_FIELD_LENGTH]
        if not all(value[field].strip() for field in self._template.required_fields):
            raise ProviderError(MALFORMED_REPLY_MESSAGE)
        return [TaskResult(value)]

    def finalize_value(self, task: ExplanationRequest, value: JsonObject) -> JsonObject:
        return value
