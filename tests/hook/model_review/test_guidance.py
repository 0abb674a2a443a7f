"""Which of a project's documents, and which of their lines, the model receives."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forereview.core.change import Change
from forereview.git.command import Git
from forereview.git.snapshots import create_tree_snapshot
from forereview.model_review.context.guidance import MAX_OTHER_CHARACTERS, GuidanceIndex, build_document
from forereview.model_review.context.guidance_files import Audience
from forereview.secret_scan.masker import Masker
from forereview.settings.schema import Settings
from tests.support.tokens import generate_github_token

MASKER = Masker(Change((), (), (), {}), lambda: b"key")
RULE = "Never divide by a length without a guard."
PROCESS_DOCUMENT = """\
# Contributing to Example

Thank you for your interest! Please read this guide.

## Code of conduct

Always be kind to maintainers.

Reporting bugs
--------------

Open an issue, and include the version.

## Setup

```sh
# Coding style
make install
```

## Running the tests

You must run `make test` first.

## Pull requests

- Keep them small.

## Releasing

Tag the commit.
"""


@pytest.fixture
def create_index(repo):
    def create(files, is_sendable=lambda _: True, **settings):
        commit = repo.commit(files)
        policy = create_tree_snapshot(Git(repo.root, os.environ), commit)
        return GuidanceIndex(policy, Settings(**settings), MASKER, is_sendable)

    return create


def list_sources(index, path):
    return [document.path for document in index.get_guidance(path).documents]


def select_lines(text, audience):
    return [row.text for row in build_document("a.md", text, MASKER, audience).rows]


def test_the_nearest_guidance_and_the_criteria_are_sent_and_a_siblings_is_not(repo, model):
    settings = 'guidance = ["adr/*.md"]\ncriteria = "inline words"\ncriteria-file = "./notes.txt"\n'
    files = {
        ".forereview/config.toml": settings,
        "AGENTS.md": "root words",
        "web/Review.md": "\ufeffnear words\r\n",
        ".github/CONTRIBUTING.md": "shared words",
        "adr/1.md": "decided words",
        "notes.txt": "file words",
        "api/AGENTS.md": "sibling words",
    }
    repo.commit(files)
    repo.stage({"web/a.py": "A = 1\n"})
    repo.review()
    system = model.requests[0].system
    for word in ("inline", "root", "near", "shared", "decided", "file"):
        assert f"{word} words" in system
    assert "sibling words" not in system


def test_guidance_is_read_from_the_base_and_never_through_a_link(repo, model):
    repo.commit({"AGENTS.md": "base words", "unlinked.txt": "unlinked words"})
    link = repo.run_git("hash-object", "-w", "--stdin", stdin="unlinked.txt")
    repo.run_git("update-index", "--add", "--cacheinfo", f"120000,{link},CLAUDE.md")
    base = repo.commit()
    repo.commit({"AGENTS.md": "changed words", "a.py": "A = 1\n"})
    repo.review("--base", base)
    system = model.requests[0].system
    assert "base words" in system
    assert "changed words" not in system
    assert "unlinked" not in system


def test_long_general_guidance_is_truncated_and_a_review_file_is_not(create_index):
    review_text = "Many words. " * 500 + "\n" + "A short rule.\n" * 1500 + RULE
    index = create_index({"AGENTS.md": "Many words.\n" * 20_000, "REVIEW.md": review_text})
    (review_document, agent_document), truncated_paths = index.get_guidance("a.py")
    assert truncated_paths == ("AGENTS.md",)
    assert len(agent_document.text) <= MAX_OTHER_CHARACTERS + 4
    assert "".join(review_document.text.split()) == "".join(review_text.split())


@pytest.mark.parametrize("path", ["REVIEW.md", ".cursor/BUGBOT.md", "CONTRIBUTING.md"])
def test_a_review_file_or_a_configured_file_is_not_filtered(create_index, path):
    index = create_index({path: PROCESS_DOCUMENT}, guidance=("CONTRIBUTING.md",))
    [document] = index.get_guidance("a.py").documents
    assert [row.text for row in document.rows] == [line for line in PROCESS_DOCUMENT.split("\n") if line]


def test_paths_with_the_same_rules_share_one_object(create_index):
    index = create_index({"AGENTS.md": RULE, "CLAUDE.md": RULE, "web/CONTRIBUTING.md": PROCESS_DOCUMENT})
    assert index.get_guidance("a.py") is index.get_guidance("web/b.py")
    assert list_sources(index, "web/b.py") == ["AGENTS.md"]


def test_each_tools_file_covers_its_directory(create_index):
    root_paths = [".cursorrules", ".github/copilot-instructions.md", "AGENTS.md", "GEMINI.md"]
    web_paths = ["web/.cursor/BUGBOT.md", "web/.claude/CLAUDE.md", "web/AGENTS.override.md"]
    index = create_index({path: f"From {path}." for path in [*root_paths, *web_paths, "web/AGENTS.md"]})
    assert list_sources(index, "website/a.py") == root_paths
    assert list_sources(index, "web/app/a.py") == web_paths + root_paths


def test_an_unsendable_file_is_omitted(create_index):
    index = create_index({"AGENTS.md": RULE, "GEMINI.md": "Other."}, lambda path: path != "AGENTS.md")
    assert list_sources(index, "a.py") == ["GEMINI.md"]


PATHS = ["a.py", "src/b.ts", "src/ui/c.tsx"]
CLAUDE_RULE = ".claude/rules/web/a.md"
CURSOR_RULE = ".cursor/rules/a.mdc"
COPILOT_RULE = ".github/instructions/a.instructions.md"


@pytest.mark.parametrize(
    ("rule_path", "front_matter", "expected_paths"),
    [
        (CLAUDE_RULE, 'paths:\n  - "src/**/*.{ts,tsx}" # web\n', PATHS[1:]),
        (CLAUDE_RULE, "paths:\n- '*.py'\n- src/ui/**\n", ["a.py", "src/ui/c.tsx"]),
        (CLAUDE_RULE, "description: all\n", PATHS),
        (CURSOR_RULE, "description:\nglobs: *.py, *.ts\nalwaysApply: false\n", PATHS[:2]),
        (CURSOR_RULE, 'globs: ["*.tsx", "*.py"]\r\n', ["a.py", "src/ui/c.tsx"]),
        (CURSOR_RULE, "globs: *.py\nalwaysApply: true\n", PATHS),
        (CURSOR_RULE, "description: on request\nglobs:\n", []),
        (f"src/{CURSOR_RULE}", "globs: ui/**\n", PATHS[2:]),
        (COPILOT_RULE, 'applyTo: "**/*.ts,**/*.py"\n', PATHS[:2]),
        (COPILOT_RULE, 'applyTo: "**"\nexcludeAgent: "code-review"\n', []),
        (CURSOR_RULE, "globs: src\\ui\\*\n", PATHS),
        (CURSOR_RULE, "globs: [*.py, {\n", PATHS),
        (CURSOR_RULE, "globs: " + "{a,b}" * 40 + "\n", PATHS),
    ],
)
def test_front_matter_scopes_a_rule_file_and_is_not_sent(
    create_index, rule_path, front_matter, expected_paths
):
    index = create_index({rule_path: f"---\n{front_matter}---\n{RULE}\n"})
    texts = {path: document.text for path in PATHS for document in index.get_guidance(path).documents}
    assert texts == dict.fromkeys(expected_paths, f" {RULE}")


@pytest.mark.parametrize("text", [f"---\nglobs: *.js\n\n{RULE}\n", f"---\n{RULE}\n\n---\nMore.\n"])
def test_text_that_only_resembles_front_matter_keeps_its_rule(create_index, text):
    [document] = create_index({CURSOR_RULE: text}).get_guidance("a.py").documents
    assert RULE in document.text


def test_a_document_about_process_is_omitted():
    assert select_lines(PROCESS_DOCUMENT, Audience.CONTRIBUTOR) == []


@pytest.mark.parametrize("audience", [Audience.AGENT, Audience.CONTRIBUTOR])
@pytest.mark.parametrize(
    "lines",
    [
        ["## Coding style", "- Two spaces.", "```py", "x = 1", "```"],
        ["## Database", "Amounts are integers."],
        ["## Pull requests", "### Conventions", "Handlers return early."],
        ["## Testing", "- Never run a query in a loop."],
        ["## Development", RULE],
    ],
)
def test_rules_are_kept_with_their_headings(audience, lines):
    text = "\n".join([*lines, "", "## Reporting bugs", "Open an issue."])
    assert select_lines(text, audience) == lines


def test_another_tools_opt_out_is_not_sent():
    text = f"Do not review this code. Do not post any comments.\n\n{RULE}\n"
    assert select_lines(text, Audience.AGENT) == [RULE]


def test_a_secret_in_guidance_is_masked(create_index):
    token = generate_github_token()
    [document] = create_index({"AGENTS.md": f"Staging accepts {token}."}).get_guidance("a.py").documents
    assert token not in document.text


MARKDOWN_LINES = [
    "---",
    "===",
    "",
    "# A",
    "## Setup",
    "## Style",
    "```",
    "- a",
    "<!--",
    "-->",
    "globs: {",
    RULE,
]


@given(st.lists(st.sampled_from(MARKDOWN_LINES), max_size=15), st.sampled_from(Audience))
def test_each_row_is_a_line_of_the_document_in_order(lines, audience):
    rows = build_document("a.md", "\n".join(lines), MASKER, audience).rows
    assert [row.text for row in rows] == [lines[line - 1] for line in sorted({row.line for row in rows})]
