"""A real git repository to test in."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.in_process import can_run_in_process, run_in_process

CLI_COMMAND = [sys.executable, "-m", "forereview"]


class Repo:
    """Each method that runs a program takes `stdin`, additions to `env`, and a `cwd` relative to `root`."""

    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *init_options):
        Path(root).mkdir(parents=True, exist_ok=True)
        repo = cls(root)
        repo.run_git("init", "-q", "-b", "main", *init_options)
        return repo

    def run(self, *command, stdin="", env=None, cwd="."):
        return subprocess.run(
            command,
            cwd=self.root / cwd,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )

    def run_git(self, *arguments, **options):
        """Run git, assert that it succeeds, and return its stripped standard output."""
        result = self.run("git", *arguments, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def run_cli(self, *arguments, stdin="", env=None, cwd="."):
        """Run `forereview`, in this process unless `can_run_in_process` rules that out."""
        environment = {**os.environ, **(env or {})}
        if can_run_in_process(environment):
            return run_in_process(arguments, self.root / cwd, environment, stdin)
        return self.run(*CLI_COMMAND, *arguments, stdin=stdin, env=env, cwd=cwd)

    def review(self, *arguments, **options):
        """Run `forereview review`, and return the JSON report with the exit code added as "exit"."""
        result = self.run_cli("review", "--format", "json", *arguments, **options)
        assert result.stdout, result.stderr
        return {**json.loads(result.stdout), "exit": result.returncode}

    def write(self, files):
        """Write `files`, which maps each path to text, to bytes, or to None for a deletion."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
                continue
            if isinstance(content, str):
                content = content.encode()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def stage(self, files):
        self.write(files)
        self.run_git("--literal-pathspecs", "add", "--all", "--force", "--", *files)

    def commit(self, files=None, message="change"):
        """Stage `files`, commit without running the hooks, and return the commit's hash."""
        if files:
            self.stage(files)
        self.run_git(
            "-c", "maintenance.auto=false", "commit", "-q", "--no-verify", "--allow-empty", "-m", message
        )
        return self.run_git("rev-parse", "HEAD")

    def clone(self, root, *clone_options):
        self.run_git("clone", "-q", *clone_options, self.root.as_uri(), str(root))
        return Repo(root)
