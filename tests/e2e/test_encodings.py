"""File encodings, line endings, locales and terminals."""

import json
import os
import re
import subprocess
import unicodedata
from contextlib import suppress
from operator import itemgetter

import pytest

from forereview.cli.main import COMMANDS
from forereview.reports.formats import REPORT_FORMATS
from forereview.settings.loader import get_user_config_path
from forereview.state.records import STATE_FILE_PATH
from tests.support.model import build_error_response, build_message_response
from tests.support.repo import CLI_COMMAND
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE, BUGGY_SOURCE, ORIGINAL_SOURCE
from tests.support.tokens import generate_github_token

SOURCE_PATH = "café/données.py"
CONFIG_FILES = {
    ".forereview/config.toml": 'fail-on = "low"\nexclude = ["privé/"]\n',
    "pyproject.toml": '[tool.forereview]\ncriteria = "Réglé."\n',
    ".forereview/rules/no-fabs.yml": "id: no-fabs\nlanguage: python\nseverity: hint\nmessage: Évitez\n"
    "rule:\n  pattern: math.fabs($A)\n",
    ".forereview/reviewers/money.md": "# Money\nNever round a €.\n",
    "AGENTS.md": "# Rules\nNo naïve dates.\n",
    "tsconfig.json": '{\n"compilerOptions": {"paths": {"@/*": ["./modèles/*"]}}\n}\n',
}
BASE_FILES = {SOURCE_PATH: ORIGINAL_SOURCE, "modèles/tax.ts": "export const rates = [1];\n"}
STAGED_FILES = {
    SOURCE_PATH: BUGGY_SOURCE,
    "app.ts": 'import { rate } from "@/tax";\nconsole.log(rate);\n',
    "privé/a.py": "breakpoint()\n",
}
ENCODERS = {
    "CRLF and a BOM": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
}
ESCAPES = "\x1b]0;x\x07\x1b[2J\x9b1m\u202e"
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a pty, or control characters in a file name")


@pytest.fixture
def run_command(repo, model):
    """A function that runs forereview, asserts that it does not crash, and returns all of its output."""

    def run_command(*arguments):
        result = repo.run_cli(*arguments)
        assert result.returncode != 4, result.stderr
        return result.stdout + result.stderr

    return run_command


def stage_sample_change(repo, model, encode=str.encode):
    get_user_config_path().parent.mkdir(parents=True, exist_ok=True)
    get_user_config_path().write_bytes(encode('\neffort = "High"\n\n'))
    repo.run_git("checkout", "-q", "-B", "réglage\xa0fin")
    repo.commit({path: encode(text) for path, text in (CONFIG_FILES | BASE_FILES).items()}, "Démarré")
    repo.stage({path: encode(text) for path, text in STAGED_FILES.items()})
    model.findings = [{**BUG_FINDING, "path": SOURCE_PATH, "title": "Zéro → ∞"}]


def list_blocking_findings(report):
    findings = [finding for finding in report["findings"] if finding["blocking"]]
    return sorted(map(itemgetter("path", "line", "rule", "status"), findings))


EXPECTED_FINDINGS = [
    ("app.ts", 1, "broken-import", "open"),
    (SOURCE_PATH, 6, "correctness", "open"),
    (SOURCE_PATH, 10, "project/no-fabs", "open"),
]


@pytest.mark.parametrize("encoding", ENCODERS)
def test_every_file_is_read_in_each_encoding(repo, model, run_command, encoding):
    encode = ENCODERS[encoding]
    stage_sample_change(repo, model, encode)
    report = json.loads(run_command("--format", "JSON"))
    assert list_blocking_findings(report) == EXPECTED_FINDINGS
    request = model.get_requests()[0]
    assert all(text in request.system + request.text for text in ("Réglé.", "a €.", "naïve"))
    assert not re.search("[\r\0\ufeff\ufffd]|privé", request.system + request.text)
    assert request.body["output_config"]["effort"] == "high"

    ids = {finding["rule"]: finding["id"] for finding in report["findings"]}
    run_command("dismiss", ids["project/no-fabs"].upper(), "--reason", "Déjà vu")
    repo.stage({STATE_FILE_PATH: encode(f"\n{repo.read(STATE_FILE_PATH)}\n\n")})
    assert "Déjà vu" in run_command("state", "list")
    assert len(list_blocking_findings(json.loads(run_command("--format", "json")))) == 2
    run_command("fix", ids["correctness"], "--yes")
    assert (repo.root / SOURCE_PATH).read_bytes() == encode(
        BUGGY_SOURCE.replace(BUGGY_LINE, BUG_FINDING["replacement"])
    )


@pytest.mark.parametrize("encoding", ENCODERS)
def test_a_diff_on_standard_input_is_read_in_each_encoding(repo, encoding):
    repo.commit({SOURCE_PATH: "é = 1\n"})
    repo.write({SOURCE_PATH: f'é = "{generate_github_token()}"\n'})
    diff = ENCODERS[encoding](f"\n{repo.run_git('diff')}\n\n")
    result = subprocess.run(
        [*CLI_COMMAND, "--offline", "--diff", "-"], input=diff, cwd=repo.root, capture_output=True
    )
    assert result.returncode == 1 and result.stdout.decode().startswith(f"{SOURCE_PATH}:1:6:")


@pytest.mark.parametrize(
    ("path", "content", "command", "expected_pattern"),
    [
        (".forereview/config.toml", '\nexclude = ["privé/"]'.encode("cp1252"), "review", ":2: .* as UTF-8"),
        (".forereview/config.toml", '# Réglé\nfail-on = "HIGH"'.encode("cp1252"), "review", "pass"),
        (".forereview/config.toml", r"exclude = ['docs\*.md']", "review", "backslash. Write /"),
        (".forereview/config.toml", r'exclude = ["docs\old"]', "review", ":1: .*backslash. Write /"),
        (".forereview/config.toml", "fail-on = “high”", "review", ":1: .*curly"),
        (".forereview/config.toml", 'fail-on =\xa0"high"', "review", ":1: .*non-breaking"),
        (".forereview/config.toml", "verify = true\rinline = true\r", "review", ":1: .*bare CR"),
        (".git/hooks/pre-commit", "#!/bin/sh\r\nforereview\r\n", "doctor", "PROBLEM  hook .*LF"),
    ],
)
def test_an_unreadable_file_is_reported_with_the_cause(
    repo, run_command, path, content, command, expected_pattern
):
    repo.stage({"a.txt": "a\n"})
    repo.write({path: content})
    repo.run_git("add", "--all")
    (repo.root / path).chmod(0o755)
    arguments = [command]
    if command == "review":
        arguments.append("--offline")
    assert re.search(expected_pattern, run_command(*arguments))


def list_all_commands(finding_id, other_id):
    commands = [
        *(["review", "--format", name, "--health", "--scorecard"] for name in REPORT_FORMATS),
        *(["review", "--dry-run", "--no-cache"], ["ci"], ["explain", finding_id, "--test"], ["message"]),
        *(
            ["dismiss", finding_id],
            ["accept", other_id],
            ["state", "list"],
            ["review"],
            ["restore", finding_id],
        ),
        *(
            ["review", "--format", "markdown"],
            ["fix", finding_id, "--yes"],
            ["history"],
            ["history", "--digest"],
        ),
        *(["baseline"], ["init"], ["doctor"], ["auth", "status"], ["cache", "info"], ["demo", "--offline"]),
        ["uninstall"],
    ]
    assert {command[0] for command in commands} == set(COMMANDS)
    return commands


@posix_only
def test_no_escape_sequence_reaches_the_terminal(repo, model, verify_all, run_command, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("GIT_AUTHOR_NAME", f"A{ESCAPES}B")
    path = f"a{ESCAPES}.py"
    quoted = json.dumps(f"a{ESCAPES}b")
    line = f"{BUGGY_LINE}  # {ESCAPES}"
    rule = CONFIG_FILES[".forereview/rules/no-fabs.yml"].replace("Évitez", quoted)
    repo.run_git("checkout", "-q", "-b", "a\x9b1m\u202e")
    repo.commit({path: ORIGINAL_SOURCE, ".forereview/rules/a.yml": rule}, f"fix({ESCAPES}): {ESCAPES}")
    repo.stage({path: BUGGY_SOURCE.replace(BUGGY_LINE, line), f"{ESCAPES}.png": b"\0"})
    repo.stage({".forereview/config.toml": f"criteria = {quoted}\nmessage-prefix = {quoted}\n"})
    text_fields = dict.fromkeys(("title", "explanation", "trigger", "category", "because"), f"a{ESCAPES}")
    model.script["findings"] = build_message_response(
        {
            "findings": [
                {**BUG_FINDING, **text_fields, "path": path, "quote": line, "replacement": f"{line} b"}
            ]
        }
    )
    model.script["verdicts"] = build_message_response(
        {"verdicts": [{"finding": 1, "verdict": "confirmed", "reason": ESCAPES}]}
    )
    model.script["account"] = build_message_response(
        dict.fromkeys(("account", "fix", "test", "test_path"), ESCAPES)
    )
    ids = {
        finding["rule"]: finding["id"] for finding in json.loads(run_command("--format", "json"))["findings"]
    }
    commands = list_all_commands(ids["correctness"], ids["project/no-fabs"])
    output = {" ".join(command): run_command(*command) for command in commands}
    model.script["findings"] = build_error_response(400, ESCAPES)
    output |= {name: run_command("--no-cache", "--format", name) for name in REPORT_FORMATS}
    invalid_files = {
        ".forereview/config.toml": f"{quoted} = 1",
        STATE_FILE_PATH: f'{{"version": 1, "action": {quoted}}}',
    }
    for file, content in invalid_files.items():
        repo.write({file: content})
        output[file] = run_command("doctor") + run_command("review") + run_command(ESCAPES)
    assert not [name for name, text in output.items() if re.search("[\x1b\x07\x9b\u202e]", text)]
    assert all("\\x1b[2J" in output[name] for name in ("review", "state list", "message", "history", "text"))


LOCALES = {
    "C": {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    "cp437": {"PYTHONIOENCODING": "cp437"},
}


@pytest.mark.parametrize("env", LOCALES.values(), ids=LOCALES)
def test_another_locale_gives_the_same_review(repo, model, command_provider, env):
    stage_sample_change(repo, model)
    report = repo.review(env=env)
    assert list_blocking_findings(report) == EXPECTED_FINDINGS
    for command in (["review"], ["review", "--format", "markdown"], ["history"], ["message"]):
        assert repo.run_cli(*command, env=env).stderr == ""
    repo.run_cli("dismiss", *(finding["id"] for finding in report["findings"]), env=env)
    assert repo.review()["verdict"] == "pass"


@posix_only
def test_a_narrow_terminal_keeps_the_marks_under_the_code(repo):
    import termios

    name = unicodedata.normalize("NFD", "résumé_of_a_rather_long_name_in_日本")
    repo.stage({"a.js": f"function f(g) {{\n  g({name}, {name}); debugger;\n}}\n"})
    controller_fd, terminal_fd = os.openpty()
    termios.tcsetwinsize(terminal_fd, (24, 40))
    env = {**os.environ, "NO_COLOR": "1", "COLUMNS": ""}
    with subprocess.Popen(
        [*CLI_COMMAND, "--offline"], cwd=repo.root, stdout=terminal_fd, stderr=terminal_fd, env=env
    ):
        os.close(terminal_fd)
        output = b""
        with suppress(OSError), open(controller_fd, "rb", 0) as terminal:
            while chunk := terminal.read(4096):
                output += chunk
    # Each character then takes one column.
    text = unicodedata.normalize("NFC", output.decode()).replace("日本", "wide")
    rows = [row for row in text.split("\r\n") if re.match(r"  [ \d] \|", row)]
    assert max(map(len, rows)) <= 40 and rows[-2].index("debugger") == rows[-1].index("^")
