"""Asking whether a finding raises the same concern as a record on the same lines."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from forereview.core.messages import ModelRequest, ModelSpec
from forereview.llm.passes import BatchGroup, JsonObject, MaskRequest, SendRequest, TaskResult, split_by_count
from forereview.model_review.prompt_builder import mask_request
from forereview.model_review.prompt_format import (
    build_array_schema,
    build_object_schema,
    format_json,
    format_tag,
    load_prompt,
    parse_json_items,
)
from forereview.secret_scan.masker import Masker

MAX_BATCH_PAIRS = 20
SCHEMA = build_object_schema(pairs=build_array_schema(pair={"type": "integer"}, same={"type": "boolean"}))


class ConcernPair(NamedTuple):
    """Every field is masked."""

    code: str
    recorded_concern: str
    new_concern: str


class RecordMatchingPass:
    activity = "comparing"

    def __init__(self, model: ModelSpec, masker: Masker) -> None:
        self.mask_request: MaskRequest = partial(mask_request, masker)
        self._model = model

    def get_group(self, pair: ConcernPair) -> BatchGroup:
        return BatchGroup(self._model, load_prompt("same"))

    def get_cache_identity(self, pair: ConcernPair) -> object:
        # Only the words of the code count, so that formatting it costs no request.
        return re.findall(r"\w+", pair.code), pair.recorded_concern, pair.new_concern

    def is_cached_value_valid(self, pair: ConcernPair, value: JsonObject) -> bool:
        return isinstance(value.get("same"), bool)

    def plan_batches(self, pairs: Sequence[ConcernPair]) -> Iterator[list[ConcernPair]]:
        return split_by_count(pairs, MAX_BATCH_PAIRS)

    def build_request(self, batch: Sequence[ConcernPair]) -> ModelRequest:
        tags = []
        for number, pair in enumerate(batch, 1):
            fields = {"code": pair.code, "settled": pair.recorded_concern, "found": pair.new_concern}
            tags.append(format_tag("pair", format_json(fields), number=number))
        return ModelRequest(load_prompt("same"), "\n\n".join(tags), SCHEMA)

    def run_batch(self, batch: Sequence[ConcernPair], send: SendRequest) -> list[TaskResult]:
        items = parse_json_items(send(self.build_request(batch)).text, "pairs")
        is_same_by_number = {str(item.get("pair")): item.get("same") for item in items}
        results = []
        for number in range(1, len(batch) + 1):
            is_same = is_same_by_number.get(str(number))
            if isinstance(is_same, bool):
                results.append(TaskResult({"same": is_same}))
            else:
                results.append(TaskResult({}, "the model gave no answer"))
        return results

    def finalize_value(self, pair: ConcernPair, value: JsonObject) -> JsonObject:
        return value
