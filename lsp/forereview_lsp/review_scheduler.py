"""Scheduling of model reviews: debounced after a save, or at once for a command."""

import asyncio
import subprocess
from contextlib import suppress

from forereview.core.errors import UserError
from forereview.core.scope import Scope
from forereview.git.config import read_consent
from forereview_lsp.consent import ConsentPrompter
from forereview_lsp.engine_thread import run_in_engine_thread
from forereview_lsp.progress import show_progress
from forereview_lsp.repository_state import RepositoryState
from forereview_lsp.session import Session
from forereview_lsp.worker_client import WorkerResult, read_worker_result, start_worker

_SAVE_SCOPE = Scope("working-tree")


class ReviewScheduler:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._consent_prompter = ConsentPrompter(session)
        self._start_times: dict[RepositoryState, float] = {}
        """The event loop time at which each pending review is to start."""
        self._warning_keys: dict[RepositoryState, set[str]] = {}

    def schedule_save_review(self, state: RepositoryState) -> None:
        """Review the working tree of `state` once the debounce interval passes without another call."""
        delay = self._session.options.save_debounce_seconds
        self._start_times[state] = asyncio.get_running_loop().time() + delay
        if not state.has_unreviewed_save:
            state.has_unreviewed_save = True
            self._session.start_task(self._run_save_reviews(state))

    async def run_explicit_review(self, state: RepositoryState, scope: Scope) -> None:
        """Review `scope` now, and show the result in a message."""
        if not await self._consent_prompter.request_consent(state, is_explicit=True):
            self._session.notifier.show_info("nothing was sent, because this clone is not opted in.")
            return
        result = await self._run_worker(state, scope)
        await self._session.reload_repository(state)
        self._session.notifier.show_info(f"{result.summary} {result.warning}")

    def start_pending_reviews(self) -> None:
        """Start a detached worker for each pending review, before the server exits.

        A commit often follows a save and a quit, and it can then reuse that review.
        """
        for state in self._start_times:
            with suppress(OSError, UserError):
                if read_consent(state.repository.git):
                    start_worker(state.root, _SAVE_SCOPE, stdout=subprocess.DEVNULL)
        self._start_times.clear()

    async def _run_save_reviews(self, state: RepositoryState) -> None:
        """Run one review after another until `state` has none pending."""
        try:
            while state in self._start_times:
                await self._run_next_save_review(state)
        finally:
            state.has_unreviewed_save = False
        await self._session.reload_repository(state)

    async def _run_next_save_review(self, state: RepositoryState) -> None:
        """Run the pending review, or return without running it if its start time may have changed."""
        start_time = self._start_times[state]
        delay = start_time - asyncio.get_running_loop().time()
        if delay > 0:
            await asyncio.sleep(delay)
            return
        # The review stays pending until its worker starts, because the editor may quit during this wait.
        has_consent = await self._has_consent_for_save(state)
        if self._start_times.get(state) != start_time:
            return
        del self._start_times[state]
        if has_consent:
            self._update_warning(state, await self._run_worker(state, _SAVE_SCOPE))

    async def _has_consent_for_save(self, state: RepositoryState) -> bool:
        if state.is_offline:
            # Nothing is sent, so there is no prompt. But git runs the clone's filters to read the work tree.
            return bool(await run_in_engine_thread(read_consent, state.repository.git))
        return await self._consent_prompter.request_consent(state, is_explicit=False)

    def _update_warning(self, state: RepositoryState, result: WorkerResult) -> None:
        """Show the warning of `result` once. A result without one lets earlier warnings be shown again."""
        notifier = self._session.notifier
        if not result.warning:
            for key in self._warning_keys.pop(state, ()):
                notifier.reset_warning(key)
            return
        key = result.warning
        if result.has_gaps:
            # The message for one outage can differ between saves.
            key = f"gap {state.root}"
        self._warning_keys.setdefault(state, set()).add(key)
        notifier.show_warning_once(result.warning, key)

    async def _run_worker(self, state: RepositoryState, scope: Scope) -> WorkerResult:
        # The worker starts first, because the editor may quit while the indicator is being created.
        process = start_worker(state.root, scope)
        async with show_progress(self._session) as report_progress:
            return await read_worker_result(process, report_progress)
