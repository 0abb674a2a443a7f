"""The prompt that asks, once for each clone, whether its code may be sent to the model."""

import asyncio

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from forereview.git.config import read_consent, write_consent
from forereview_lsp.engine_thread import run_in_engine_thread
from forereview_lsp.notifier import format_message
from forereview_lsp.repository_state import RepositoryState
from forereview_lsp.session import Session

_YES_TITLE = "Yes, review this clone"
_NO_TITLE = "No"


class ConsentPrompter:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._prompt_tasks: dict[RepositoryState, asyncio.Task[None]] = {}

    async def request_consent(self, state: RepositoryState, is_explicit: bool) -> bool:
        """Return whether the code of `state` may be sent, after a prompt if no choice is stored.

        A prompt that the user declined or closed is repeated only if `is_explicit`: for a review command.
        """
        git = state.repository.git
        stored_consent = await run_in_engine_thread(read_consent, git)
        if stored_consent:
            return True
        if stored_consent is False and not is_explicit:
            return False
        prompt_task = self._prompt_tasks.get(state)
        if prompt_task is None or (is_explicit and prompt_task.done()):
            prompt_task = self._session.start_task(self._show_prompt(state))
            self._prompt_tasks[state] = prompt_task
        await asyncio.wait([prompt_task])
        return bool(await run_in_engine_thread(read_consent, git))

    async def _show_prompt(self, state: RepositoryState) -> None:
        prompt = format_message(
            f"send the code that you change in {state.root.name} to the model for review?"
        )
        choices = [types.MessageActionItem(_YES_TITLE), types.MessageActionItem(_NO_TITLE)]
        params = types.ShowMessageRequestParams(types.MessageType.Info, prompt, choices)
        try:
            choice = await self._session.window_show_message_request_async(params)
        except JsonRpcException:
            self._session.notifier.show_info(
                f"to enable model reviews on save, run `forereview init` in {state.root}."
            )
            return
        if choice:
            await run_in_engine_thread(write_consent, state.repository.git, choice.title == _YES_TITLE)
