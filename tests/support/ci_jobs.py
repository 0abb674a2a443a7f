"""A pull request with one bug on a fake host, and the CI jobs that review it."""

import json
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from forereview.ci.environment import detect_ci_run
from forereview.ci.hosts.registry import create_adapter
from tests.support.sample_bug import BUGGY_SOURCE, ORIGINAL_SOURCE


@contextmanager
def serve_pull_request(host_class, origin):
    """Yield a running `host_class`, a `LoopbackHost`, with a pull request in the repository `origin`."""
    origin.commit({"stats.py": ORIGINAL_SOURCE})
    origin.run_git("branch", "topic")
    origin.commit({"later.txt": "A later commit on the target branch.\n"})
    origin.run_git("checkout", "-q", "topic")
    with closing(host_class(origin)) as host:
        host.push({"stats.py": BUGGY_SOURCE})
        yield host


def create_host_adapter(host, **variables):
    environment = {**host.environment, **variables}
    return create_adapter(detect_ci_run(environment), environment)


def run_ci_job(host, *arguments, **variables):
    """Run `forereview ci` in a new shallow clone. Return the JSON report, plus "exit_code" and "log"."""
    directory = Path(tempfile.mkdtemp(dir=host.origin.root.parent))
    clone = host.origin.clone(directory / "clone", "--depth=1", "--branch=topic")
    clone.run_git("checkout", "-q", "--detach")
    report_path = directory / "report.json"
    environment = {**host.environment, **variables}
    result = clone.run_cli("ci", "--report", f"json={report_path}", *arguments, env=environment)
    log = result.stdout + result.stderr
    assert report_path.exists(), log
    return {**json.loads(report_path.read_bytes()), "exit_code": result.returncode, "log": log}
