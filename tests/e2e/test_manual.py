"""The commands, examples and links in the manual work."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from forereview.cli.main import COMMANDS
from forereview.settings.layers import parse_config_file
from forereview.settings.schema import SETTING_PARSERS
from tests.support.isolation import require_programs

ROOT = Path(__file__).parents[2]
PAGES = {page: page.read_text("utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
README = PAGES[ROOT / "README.md"]
# These need a keyring, a pull request or a summary comment, which other tests set up.
SEPARATELY_TESTED_COMMANDS = ("auth login", "auth logout", "state import")


def extract_code_blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def list_documented_commands():
    """Return the arguments of each forereview command in the manual, without optional parts."""
    lines = []
    for text in PAGES.values():
        lines += "".join(extract_code_blocks(text, "sh")).splitlines()
        lines += re.findall("`(forereview [a-z[-][^`]*)`", text)
    commands = set()
    for line in lines:
        command = re.sub(r"\[[^]]*\]+|\.\.\.|\s+#.*", "", line)
        if line.startswith("forereview ") and not any(name in command for name in SEPARATELY_TESTED_COMMANDS):
            commands.add(" ".join(command.split()[1:]))
    return sorted(commands)


@pytest.mark.parametrize("command", list_documented_commands())
def test_a_documented_command_runs(repo_with_bug, tmp_path, command):
    if "ID" in command.split():
        finding_id = repo_with_bug.review()["findings"][0]["id"]
        if command.startswith("restore"):
            repo_with_bug.run_cli("dismiss", finding_id)
        command = command.replace("ID", finding_id)
    arguments = shlex.split(command)
    if arguments[:1] == ["fix"]:
        arguments.append("--yes")  # Required without a terminal.
    if arguments[:1] == ["ci"]:
        arguments += ["--base", "HEAD"]
    result = repo_with_bug.run_cli(*arguments, env=dict.fromkeys(("TMPDIR", "TEMP"), str(tmp_path)))
    assert result.returncode in (0, 1) and result.stdout, result.stderr


def test_the_readme_shows_what_the_demo_prints(repo, tmp_path):
    output = repo.run_cli("demo", "--offline", env=dict.fromkeys(("TMPDIR", "TEMP"), str(tmp_path))).stdout
    assert extract_code_blocks(README, "console")[0] in re.sub(
        r"(False positive:|Won't fix:     ) .*(?= (dismiss|accept) )", r"\1 forereview", output
    )


def test_ci_runs_the_readmes_test_command():
    assert extract_code_blocks(README, "sh")[1].strip() in (ROOT / ".ci" / "run").read_text("utf-8")


def test_the_readmes_workflow_is_valid(repo):
    require_programs("actionlint")
    result = repo.run("actionlint", "-", stdin=extract_code_blocks(README, "yaml")[0])
    assert result.returncode == 0, result.stdout


def test_the_apis_example_runs(repo_with_bug):
    result = repo_with_bug.run(
        sys.executable, "-c", extract_code_blocks(PAGES[ROOT / "docs" / "commands.md"], "python")[0]
    )
    assert result.stdout.startswith("pass []") and "SHOP-7" in result.stdout


def test_each_example_of_settings_can_be_read():
    examples = [
        (page.name, block) for page, text in PAGES.items() for block in extract_code_blocks(text, "toml")
    ]
    assert len(examples) > 5 and all(
        parse_config_file(name, block.encode(), is_trusted=True) for name, block in examples
    )


def test_each_setting_and_command_is_in_the_manual():
    settings, manual = (PAGES[ROOT / "docs" / name] for name in ("settings.md", "commands.md"))
    assert [key for key in SETTING_PARSERS if f"`{key}`" not in settings] == []
    assert [name for name in COMMANDS if not re.search(rf"`(forereview )?\[?{name}\b", manual)] == []


def list_heading_anchors(page):
    """Return the anchor of each heading in `page`: lower case, no punctuation, hyphens for spaces."""
    headings = re.findall(r"(?m)^#+ (.*)$", page.lower())
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_each_relative_link_resolves():
    for page, text in PAGES.items():
        prose = re.sub(r"(?s)```.*?```", "", text)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = (page.parent / (path or page.name)).resolve()
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                assert anchor in list_heading_anchors(PAGES[target])
