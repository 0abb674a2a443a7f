"""An installation outside the checkout runs the demo and gates a commit."""

import sys
import sysconfig

import pytest

from tests.support.hook_setups import run_checked
from tests.support.installation import create_source_repo, find_program
from tests.support.sample_bug import stage_bug


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installation_runs_the_demo_and_gates_a_commit(
    repo, model, tmp_path, tmp_path_factory, package_index, origin
):
    uv = find_program("uv")
    source = create_source_repo(tmp_path / "source")
    requirement = f"git+{source.root.as_uri()}"
    if origin == "wheel":
        run_checked(source, uv, "build", "--wheel", "--python", sys.executable)
        requirement = str(next((source.root / "dist").glob("*.whl")))
    # Both origins use one environment, so that its dependencies are compiled to bytecode only once.
    venv = tmp_path_factory.getbasetemp() / "installation"
    if not venv.exists():
        run_checked(repo, uv, "venv", "--python", sys.executable, str(venv))
    run_checked(repo, uv, "pip", "uninstall", "--python", str(venv), "forereview")
    run_checked(repo, uv, "pip", "install", "--exact", "--python", str(venv), requirement)
    program = find_program("forereview", sysconfig.get_path("scripts", "venv", {"base": str(venv)}))
    assert program.startswith(str(venv))

    demo = repo.run(program, "demo", env=dict.fromkeys(("TMPDIR", "TEMP"), str(tmp_path)))
    assert demo.returncode == 0
    assert "critical[secrets]" in demo.stdout
    assert "1 request" in demo.stdout
    run_checked(repo, program, "init")
    stage_bug(repo, model)
    result = repo.run("git", "commit", "-m", "change")
    assert result.returncode == 1
    assert "stats.py:6" in result.stderr
