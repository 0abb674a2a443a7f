"""A directory of requests and replies: NAME.request is pending until NAME.reply holds a valid reply."""

import json
import uuid

from forereview.core.text import compute_digest
from tests.bench.evaluation.check_reply import find_reply_errors

MAX_PAGE_LENGTH = 90_000


class Exchange:
    def __init__(self, directory, index_directory):
        """Export to `directory`. `index_directory` records which case is waiting for which request."""
        self.directory = directory
        self._index_directory = index_directory
        directory.mkdir(parents=True, exist_ok=True)
        index_directory.mkdir(parents=True, exist_ok=True)

    def read_reply(self, prompt):
        """Return the reply to `prompt`, or None if it is missing or invalid."""
        path = self.directory / f"{get_request_name(prompt)}.reply"
        if not path.exists():
            return None
        reply = path.read_text("utf-8-sig", "replace")
        if find_reply_errors(prompt, reply):
            return None
        return reply

    def write_reply(self, prompt, reply):
        write_atomically(self.directory / f"{get_request_name(prompt)}.reply", reply)

    def set_pending_prompts(self, case, prompts):
        """Export `prompts`, and delete the unanswered requests that `case` no longer waits for."""
        index_path = self._index_directory / case.key
        names = [get_request_name(prompt) for prompt in prompts]
        if index_path.exists():
            for name in set(json.loads(index_path.read_bytes())) - set(names):
                self._delete_if_unanswered(name)
        write_atomically(index_path, json.dumps(names))
        for name, prompt in zip(names, prompts, strict=True):
            if not (self.directory / f"{name}.request").exists():
                self._export_request(name, prompt)

    def _delete_if_unanswered(self, name):
        if not (self.directory / f"{name}.reply").exists():
            for path in self.directory.glob(f"{name}.*"):
                path.unlink(missing_ok=True)

    def _export_request(self, name, prompt):
        footer = (
            f"\n[Write the JSON to {self.directory / name}.reply, then check it with: "
            f"python3 {self.directory.parent / 'check_reply.py'} {self.directory / name}.reply]\n"
        )
        pages = split_pages(prompt)
        # The first page is written last, so that a visible request is complete.
        for number in range(len(pages), 1, -1):
            file_name = f"{name}.page{number:02}"
            write_atomically(self.directory / file_name, pages[number - 1] + footer)
            footer = f"\n[This request continues in {self.directory / file_name}]\n"
        write_atomically(self.directory / f"{name}.request", pages[0] + footer)


def get_request_name(prompt):
    return compute_digest(prompt)[:16]


def split_pages(text):
    """Split `text` into pages of at most MAX_PAGE_LENGTH characters, at line ends where possible."""
    pages = []
    start = 0
    while len(text) - start > MAX_PAGE_LENGTH:
        end = text.rfind("\n", start, start + MAX_PAGE_LENGTH) + 1
        if end == 0:
            end = start + MAX_PAGE_LENGTH
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]


def write_atomically(path, text):
    temporary_path = path.with_name(f".{uuid.uuid4().hex}")
    temporary_path.write_bytes(text.encode("utf-8", "replace"))
    temporary_path.replace(path)
