"""Reviewing a case through the command line. The outcome is reused until code, settings or replies change."""

import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import forereview
from forereview.core.text import compute_digest
from forereview.settings.loader import get_user_config_path
from forereview_cache import masking_key
from tests.bench.evaluation import answerer
from tests.bench.evaluation.cases import stage_case
from tests.bench.evaluation.exchange import write_atomically

BYTES_PER_TOKEN = 4
CONCURRENT_REQUEST_TIMEOUT = 2
"""The seconds for which a review that will not be awaited may still start concurrent requests."""

# No limit may truncate a review. The benchmark applies the higher confidence thresholds itself.
_DEFAULT_SETTINGS = {
    "MIN_CONFIDENCE": "0.2",
    "MAX_ADVISORY": "10000",
    "MAX_COST": "20",
    "MAX_COST_PER_DAY": "1000",
    "DEADLINE": "900",
    "LEDGER": "false",
}
_EXPORT_SETTINGS = {"PROVIDER": "command", "DEADLINE": "86400", "CONCURRENCY": "32"}


class ReviewError(Exception):
    """The command line printed no report."""


class Outcome(NamedTuple):
    report: dict | None
    """None while a request is pending."""
    transcript: list
    """For an export, the prompt and the reply of each request. The reply to a pending request is None."""

    @property
    def request_count(self):
        return len(self.transcript) or self.report["usage"]["requests"]

    @property
    def request_bytes(self):
        """The size of all requests. Without a transcript, it is estimated from the input tokens."""
        if self.transcript:
            return sum(len(prompt.encode()) for prompt, _ in self.transcript)
        return self.report["usage"]["input_tokens"] * BYTES_PER_TOKEN


def prepare_environment(work_directory, is_export):
    """Set the variables of this process that the reviews and the benchmark's own requests inherit."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "PRE_COMMIT", "GITHUB_")):
            del os.environ[name]
    for name, value in _DEFAULT_SETTINGS.items():
        os.environ.setdefault(f"FOREREVIEW_{name}", value)
    os.environ["FOREREVIEW_CACHE_DIR"] = str(work_directory / "cache")
    if is_export:
        os.environ["XDG_CONFIG_HOME"] = str(work_directory / "no-settings")
        for name, value in _EXPORT_SETTINGS.items():
            os.environ[f"FOREREVIEW_{name}"] = value


def compute_settings_digest():
    variables = sorted(item for item in os.environ.items() if item[0].startswith("FOREREVIEW_"))
    user_config = ""
    if get_user_config_path().exists():
        user_config = get_user_config_path().read_text("utf-8")
    return compute_digest(variables, user_config)[:16]


class Product:
    def __init__(self, staging_directory, outcome_directory, depth, scheduler, exchange):
        """Export the requests to `exchange`. If that is None, use the configured provider."""
        self._staging_directory = staging_directory
        self._depth = depth
        self._scheduler = scheduler
        self._exchange = exchange
        source_paths = sorted(Path(forereview.__file__).parent.rglob("*"))
        sources = [path.read_text("utf-8") for path in source_paths if path.suffix in (".py", ".md")]
        version = compute_digest(sources, depth, compute_settings_digest())[:16]
        self._outcome_directory = outcome_directory / version
        self._outcome_directory.mkdir(parents=True, exist_ok=True)

    def review_case(self, case):
        """Return the outcome of the review of `case`, and export the requests that it waits for."""
        path = self._outcome_directory / f"{case.key}.json"
        outcome = None
        if path.exists():
            outcome = Outcome(*json.loads(path.read_bytes()))
        if outcome is None or not self._is_current(outcome):
            outcome = self._run_review(case)
            write_atomically(path, json.dumps(outcome))
        if self._exchange:
            prompts = [prompt for prompt, reply in outcome.transcript if reply is None]
            self._exchange.set_pending_prompts(case, prompts)
        return outcome

    def _is_current(self, outcome):
        if outcome.report is None and self._scheduler.should_wait:
            return False
        if not self._exchange:
            return not outcome.report["gaps"]
        return all(self._exchange.read_reply(prompt) == reply for prompt, reply in outcome.transcript)

    def _run_review(self, case):
        root = stage_case(case, self._staging_directory)
        with TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
            spool_directory = Path(temporary_directory)
            with self._start_process(root, spool_directory) as process:
                transcript = self._serve_requests(case, process, spool_directory)
                if process.poll() is None:
                    return Outcome(None, transcript)
            return Outcome(_read_report(spool_directory), transcript)

    @contextmanager
    def _start_process(self, root, spool_directory):
        # An empty cache and a constant masking key make the requests the same in every replay.
        cache_directory = spool_directory / "cache"
        cache_directory.mkdir()
        (cache_directory / masking_key.KEY_FILE_NAME).write_bytes(bytes(masking_key.KEY_SIZE))
        environment = os.environ | {"FOREREVIEW_CACHE_DIR": str(cache_directory)}
        if self._exchange:
            answerer_command = [sys.executable, "-I", "-S", answerer.__file__, str(spool_directory)]
            environment["FOREREVIEW_COMMAND"] = shlex.join(answerer_command)
        command = [sys.executable, "-P", "-m", "forereview", "review", "--format=json"]
        command.append(f"--depth={self._depth}")
        with (
            (spool_directory / "stdout").open("wb") as stdout,
            (spool_directory / "stderr").open("wb") as stderr,
        ):
            process = subprocess.Popen(
                command, cwd=root, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    def _serve_requests(self, case, process, spool_directory):
        """Pass replies to `process` until it exits or, without --wait, blocks. Return the transcript."""
        prompts = {}
        replies = {}
        last_activity_time = time.monotonic()

        def has_progress():
            if process.poll() is not None or len(list(spool_directory.glob("*.prompt"))) > len(prompts):
                return True
            return any(self._exchange.read_reply(prompt) for prompt in pending_prompts)

        while process.poll() is None:
            pending_prompts = []
            for path in sorted(set(spool_directory.glob("*.prompt")) - set(replies)):
                if path not in prompts:
                    prompts[path] = path.read_bytes().decode()
                    last_activity_time = time.monotonic()
                if reply := self._exchange.read_reply(prompts[path]):
                    replies[path] = reply
                    write_atomically(path.with_suffix(".reply"), reply)
                else:
                    pending_prompts.append(prompts[path])
            if pending_prompts and self._scheduler.should_wait:
                self._exchange.set_pending_prompts(case, pending_prompts)
                self._scheduler.wait_until(has_progress)
            elif pending_prompts and time.monotonic() - last_activity_time > CONCURRENT_REQUEST_TIMEOUT:
                break
            else:
                self._scheduler.sleep()
        return [(prompt, replies.get(path)) for path, prompt in prompts.items()]


def _read_report(spool_directory):
    stdout = (spool_directory / "stdout").read_bytes()
    if not stdout:
        raise ReviewError((spool_directory / "stderr").read_text("utf-8", "replace")[-2000:])
    report = json.loads(stdout)
    if "error" in report:
        raise ReviewError(report["error"]["message"])
    return report
