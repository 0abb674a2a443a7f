"""No launcher or child process executes a module or a program of the repository under review."""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.editor import start_editor
from tests.support.installation import PROJECT_ROOT, find_program
from tests.support.sample_bug import BUG_FINDING

MODULE_NAMES = ("copy", "queue", "re", "json", "typing", "argparse", "yaml/__init__", "keyring", "ruff")
MODULE_NAMES += ("ast_grep_py", "brotli", "msvcrt", "pygls/__init__", "forereview_cache/__init__")
LAUNCHERS = {
    "console script": [find_program("forereview")],
    "module": [sys.executable, "-m", "forereview"],
    "released hook": [sys.executable, "-P", "-m", "forereview"],
}


@pytest.fixture
def execution_log(tmp_path):
    return tmp_path / "executed.log"


@pytest.fixture
def write_modules(repo, execution_log):
    """Return a function that writes modules which append their own path to `execution_log`."""

    def write_modules(directory=".", names=MODULE_NAMES):
        code = f"print(__file__, file=open({str(execution_log)!r}, 'a'))\n"
        repo.write({f"{directory}/{name}.py": code for name in names})

    return write_modules


@pytest.fixture
def provider(request):
    """Select the provider `request.param`. One case of each launcher covers the SDK's slow imports."""
    if request.param == "command":
        request.getfixturevalue("command_provider")


def assert_normal_review(result, execution_log):
    assert not execution_log.exists(), execution_log.read_text()
    assert result.returncode == 1, result.stderr
    assert BUG_FINDING["title"] in result.stdout


@pytest.mark.parametrize("launcher", LAUNCHERS.values(), ids=LAUNCHERS)
@pytest.mark.parametrize(
    ("python_path", "provider"),
    [(".", "anthropic"), (f"{os.pathsep}/opt/lib", "command")],
    indirect=["provider"],
)
def test_relative_entries_are_ignored(
    repo_with_bug, write_modules, execution_log, launcher, python_path, provider
):
    write_modules()
    # The deep indentation starts the parser probe.
    repo_with_bug.stage({"nested.py": f"x = [\n{' ' * 120}1]\n"})
    assert_normal_review(repo_with_bug.run(*launcher, env={"PYTHONPATH": python_path}), execution_log)


@pytest.mark.parametrize(
    ("directory", "provider"), [(".", "anthropic"), ("src", "command")], indirect=["provider"]
)
def test_absolute_entries_are_ignored_from_a_subdirectory(
    repo_with_bug, write_modules, execution_log, directory, provider
):
    write_modules(directory)
    repo_with_bug.write({"docs/index.md": ""})
    environment = {"PYTHONPATH": str(repo_with_bug.root / directory)}
    assert_normal_review(
        repo_with_bug.run(find_program("forereview"), env=environment, cwd="docs"), execution_log
    )


def test_the_console_script_ignores_a_package_named_forereview(repo_with_bug, write_modules, execution_log):
    write_modules(names=["forereview/__init__"])
    assert_normal_review(
        repo_with_bug.run(find_program("forereview"), env={"PYTHONPATH": "."}), execution_log
    )


def test_the_restart_for_utf8_ignores_the_repository(repo_with_bug, write_modules, execution_log):
    write_modules()
    environment = {"PYTHONPATH": ".", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert_normal_review(repo_with_bug.run(find_program("forereview"), env=environment), execution_log)


def test_the_manifest_entry_ignores_modules_that_load_at_startup(repo_with_bug, write_modules, execution_log):
    write_modules(names=[*MODULE_NAMES, "sitecustomize", "importlib", "forereview/__init__"])
    manifest = (PROJECT_ROOT / ".pre-commit-hooks.yaml").read_text()
    program, *arguments = shlex.split(manifest.partition("entry:")[2].splitlines()[0])
    assert_normal_review(
        repo_with_bug.run(find_program(program), *arguments, env={"PYTHONPATH": "."}), execution_log
    )


def test_isolated_mode_honours_the_output_encoding(repo):
    repo.stage({"caf\xe9.py": "breakpoint()\n"})
    command = [sys.executable, "-I", "-m", "forereview", "--offline"]
    assert "caf\\xe9.py" in repo.run(*command, env={"PYTHONIOENCODING": "ascii"}).stdout


async def test_the_language_server_and_its_worker_ignore_the_repository(
    repo_with_bug, model, write_modules, execution_log, monkeypatch
):
    write_modules()
    repo_with_bug.run_git("config", "forereview.consent", "true")
    monkeypatch.setenv("PYTHONPATH", str(repo_with_bug.root))
    assert repo_with_bug.run(find_program("forereview-lsp"), "--version", cwd="..").returncode == 0
    async with start_editor(repo_with_bug.root) as editor:
        await editor.execute_command("forereview.reviewStaged", (repo_with_bug.root / "stats.py").as_uri())
    assert model.get_requests()
    assert not execution_log.exists()


@pytest.mark.skipif(os.name == "nt", reason="The program is a shell script.")
@pytest.mark.parametrize("entry", [".", ""])
def test_git_is_not_resolved_from_a_relative_path_entry(
    repo_with_bug, execution_log, entry, command_provider
):
    repo_with_bug.write({"git": f"#!/bin/sh\necho git >> {shlex.quote(str(execution_log))}\n"})
    (repo_with_bug.root / "git").chmod(0o755)
    environment = {"PATH": entry + os.pathsep + os.environ["PATH"]}
    assert_normal_review(repo_with_bug.run(find_program("forereview"), env=environment), execution_log)


def test_an_installation_inside_the_repository_stays_importable(repo_with_bug, write_modules, execution_log):
    """The layout is that of `pip install --target`: the interpreter finds everything through PYTHONPATH."""
    write_modules()
    packages = ("hook/forereview", "hook/forereview_launcher", "cache/forereview_cache")
    for package in packages:
        shutil.copytree(PROJECT_ROOT / package, repo_with_bug.root / "tools" / Path(package).name)
    environment = {"PYTHONPATH": os.pathsep.join([".", "tools", sysconfig.get_path("purelib")])}
    result = repo_with_bug.run(sys.executable, "-S", "-P", "-m", "forereview", env=environment)
    assert_normal_review(result, execution_log)


def test_an_editable_installation_stays_importable_in_its_own_checkout(repo):
    directories = [str(PROJECT_ROOT / name) for name in ("hook", "lsp", "cache")]
    environment = {"PYTHONPATH": os.pathsep.join([*directories, sysconfig.get_path("purelib")])}
    assert (
        repo.run(find_program("forereview-lsp"), "--version", env=environment, cwd=PROJECT_ROOT).returncode
        == 0
    )


def test_importing_the_library_changes_neither_the_import_path_nor_the_environment(repo):
    repo.commit()
    program = (
        "import json, os, sys; before = [*sys.path, dict(os.environ)]\n"
        "import forereview; forereview.review(offline=True)\n"
        "print(json.dumps([before, [*sys.path, dict(os.environ)]]))"
    )
    before, after = json.loads(repo.run(sys.executable, "-c", program, env={"PYTHONPATH": "."}).stdout)
    assert after == before


def test_the_command_provider_gets_the_original_python_path(repo_with_bug):
    repo_with_bug.write({"tools/provider.py": f"print({json.dumps({'findings': []})!r})\n"})
    environment = {
        "PYTHONPATH": str(repo_with_bug.root / "tools"),
        "FOREREVIEW_PROVIDER": "command",
        "FOREREVIEW_COMMAND": shlex.join([sys.executable, "-m", "provider"]),
    }
    assert repo_with_bug.review(env=environment)["verdict"] == "pass"
