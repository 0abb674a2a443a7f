"""Obtaining replies to the benchmark's own requests, from exported files or from a provider."""

import json
import os
from contextlib import closing

from forereview.core.messages import ModelSpec, ProviderError
from forereview.llm.client import ModelClient
from forereview.llm.config import build_budget_config, build_model_config
from forereview.model_review.prompt_format import parse_json_object
from forereview.settings.loader import load_settings
from tests.bench.evaluation.check_reply import find_reply_errors


class Requester:
    def __init__(self, exchange, scheduler, is_export):
        """Unless `is_export`, the configured provider replies, and `exchange` only stores its replies."""
        self._exchange = exchange
        self._scheduler = scheduler
        self._is_export = is_export

    def submit_request(self, case, request):
        """Export or send `request`, unless it has a reply already."""
        prompt = _format_prompt(request)
        if self._is_export:
            self._exchange.set_pending_prompts(case, [prompt])
        elif self._exchange.read_reply(prompt) is None:
            reply = json.dumps(parse_json_object(_send_request(request)))
            if errors := find_reply_errors(prompt, reply):
                raise ProviderError(f"invalid reply: {errors[0]}")
            self._exchange.write_reply(prompt, reply)

    def withdraw_request(self, case):
        self._exchange.set_pending_prompts(case, [])

    def receive_reply(self, request):
        """Return the parsed reply to the submitted `request`, or None if it is pending."""
        prompt = _format_prompt(request)
        if self._scheduler.should_wait and self._exchange.read_reply(prompt) is None:
            self._scheduler.wait_until(lambda: self._exchange.read_reply(prompt))
        reply = self._exchange.read_reply(prompt)
        if reply is None:
            return None
        return json.loads(reply)


def _format_prompt(request):
    instruction = "Answer with one JSON object that fits this schema, and nothing else:"
    return f"{request.system}\n\n{request.user}\n\n{instruction}\n{json.dumps(request.schema)}\n"


def _send_request(request):
    settings = load_settings(lambda path: None, {}, "ci", False, os.environ)
    client = ModelClient(build_model_config(settings, os.environ), build_budget_config(settings), print)
    with closing(client):
        reply = client.send_request(request, ModelSpec(settings.model, settings.effort), lambda same: same)
    return reply.text
