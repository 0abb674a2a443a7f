"""`forereview demo`."""

import pytest

from tests.support.model import build_raw_finding


@pytest.mark.parametrize("has_key", [False, True])
def test_the_demo_runs_the_checks_and_with_a_key_the_model(repo, model, home, has_key):
    model.findings = [build_raw_finding("shop/orders.py", "if not orders:", title="An empty shop crashes")]
    env = dict.fromkeys(("TMPDIR", "TEMP"), str(home))
    if not has_key:
        env["ANTHROPIC_API_KEY"] = ""
    result = repo.run_cli("demo", env=env)
    assert result.returncode == 0
    assert "critical[secrets]" in result.stdout
    assert ("An empty shop crashes" in result.stdout) is has_key
    assert repo.run_git("status", "--porcelain") == ""
