"""Writes to the job summary page of GitHub Actions and Gitea Actions."""

from collections.abc import Mapping
from contextlib import suppress

ACTIONS_HOSTS = ("github", "gitea")
"""The hosts whose runner shows annotations and a job summary."""


def append_job_summary(markdown: str, environment: Mapping[str, str]) -> None:
    """Append `markdown` to the file that GITHUB_STEP_SUMMARY names, if it is set and writable."""
    if path := environment.get("GITHUB_STEP_SUMMARY"):
        with suppress(OSError), open(path, "a", encoding="utf-8", errors="replace") as stream:
            stream.write(markdown)
