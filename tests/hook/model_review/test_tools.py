"""What the tools return, what they withhold, and when a result that used them stays cached."""

import json
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from forereview.model_review.code_search import MAX_DECLARATIONS
from forereview.model_review.tools import MAX_MATCHES, MAX_READ_CHARACTERS, RepositoryTools, ToolRead
from tests.support.context import open_staged_units
from tests.support.model import HttpResponse, build_message_response
from tests.support.tokens import generate_github_token

PROJECT = {
    "shop/stock.py": "LIMIT = 5\n\n\ndef count():\n    return 7\n",
    "shop/cart.py": (
        "class Cart:\n    def save(self):\n        return count()\n\n\n"
        "class Order:\n    def save(self):\n        return 'order'\n"
    ),
    "web/cart.ts": "export const total = (items) => {\n  return count(items);\n};\n",
    "README.md": "Call count first.\n",
}
CHANGE = {"a.py": "def f():\n    return 1\n"}
NOTHING_FOUND = "~nothing found"


def build_call_response(calls):
    blocks = []
    for index, (name, target, *directory) in enumerate(calls):
        arguments = dict(zip(("target", "directory"), (target, *directory), strict=False))
        blocks.append({"type": "tool_use", "id": f"call_{index}", "name": name, "input": arguments})
    return HttpResponse(200, json.dumps({"content": blocks, "stop_reason": "tool_use", "usage": {}}).encode())


@pytest.fixture
def call_tools(repo, model):
    """A function that runs a deep review whose model makes `calls`, and returns the text of each result."""

    def call_tools(*calls):
        def build_response(request):
            if len(request.body["messages"]) == 1:
                return build_call_response(calls)
            return None

        model.script["findings"] = build_response
        repo.stage(CHANGE)
        assert repo.review("--depth", "deep")["verdict"] == "pass"
        return [block["content"] for block in model.requests[-1].body["messages"][2]["content"]]

    return call_tools


def test_a_definition_is_found_by_its_name(repo, call_tools):
    repo.commit(PROJECT)
    names = ("count", "Order.save", "save", "LIMIT", "total")
    function, method, methods, constant, arrow_function = call_tools(
        *(("definition", name) for name in names)
    )
    assert function == (
        '<read tool="definition" target="count" path="shop/stock.py">\n'
        " 4: def count():\n 5:     return 7\n</read>"
    )
    assert "'order'" in method
    assert "count()" not in method
    assert methods.count("def save") == 2
    assert " 1: LIMIT = 5" in constant
    assert "return count(items)" in arrow_function


def test_a_member_is_found_in_its_owner_among_many_namesakes(repo, call_tools):
    namesakes = {
        f"a/store_{index}.py": "def load():\n    return 0\n" for index in range(MAX_DECLARATIONS + 1)
    }
    owners = {
        "z/disk.py": "class Disk:\n    def load(self):\n        return 'disk'\n",
        "z/Base.java": "abstract class Base {\n  public abstract int load(int key);\n}\n",
        "z/util.js": "exports.parse = function(text) {\n  return 'parsed';\n};\n",
    }
    repo.commit(namesakes | owners)
    results = call_tools(*(("definition", name) for name in ("Disk.load", "Base.load", "parse")))
    for result, expected_text in zip(results, ("'disk'", "abstract int load", "'parsed'"), strict=True):
        assert expected_text in result
        assert result.count("<read ") == 1


def test_a_search_matches_whole_words_in_source_files_first(repo, call_tools):
    repo.commit(PROJECT)
    references, in_directory, with_bracket, partial_word = call_tools(
        ("references", "stock.count"), ("grep", "count", "./web/"), ("grep", "count("), ("grep", "coun")
    )
    assert references.index("web/cart.ts") < references.index("README.md")
    assert in_directory.count("<read ") == 1
    assert " 2:   return count(items);" in with_bracket
    assert "README.md" not in with_bracket
    assert NOTHING_FOUND in partial_word


def test_output_is_bounded_and_the_rest_can_be_requested(repo, call_tools):
    repo.commit(
        {
            "big.py": "".join(
                f"value_{line} = compute({line}, 'some longer text here', flag)\n" for line in range(1, 901)
            )
        }
    )
    start, line_range, matches = call_tools(
        ("read", "big.py"), ("read", "./big.py:700-701"), ("grep", "compute")
    )
    assert len(start) < MAX_READ_CHARACTERS * 1.2
    assert "~" in start
    assert [line.partition(" = ")[0] for line in line_range.splitlines()[1:-1]] == [
        " 700: value_700",
        " 701: value_701",
    ]
    assert matches.count("= compute(") == MAX_MATCHES
    assert "more matches" in matches


def test_a_file_is_read_from_the_index_whatever_its_encoding(repo, call_tools):
    source = "def count():\r\n    return 7\r\n"
    repo.commit({"bom.py": source.encode("utf-8-sig"), "wide.py": source.encode("utf-16")})
    repo.write({"bom.py": "unstaged = 1\n"})
    contents, definitions = call_tools(("read", "bom.py"), ("definition", "count"))
    assert contents.endswith(">\n 1: def count():\n 2:     return 7\n</read>")
    assert definitions.count(" 2:     return 7\n") == 2


def test_excluded_secret_untracked_and_outside_files_are_never_read(repo, call_tools, tmp_path):
    source = "def withheld():\n    return 'private'\n"
    (tmp_path / "outside.py").write_text(source)
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    repo.run_git("add", "link.py")
    repo.commit(
        {".env": "withheld=private\n", "vault/a.py": source, ".forereview/config.toml": 'exclude = ["vault"]'}
    )
    repo.write({"untracked.py": source})
    paths = (
        ".env",
        "shop/../vault/a.py",
        "untracked.py",
        "../outside.py",
        str(tmp_path / "outside.py"),
        "link.py",
    )
    results = call_tools(
        *(("read", path) for path in paths), ("grep", "withheld"), ("definition", "withheld")
    )
    assert [NOTHING_FOUND in result for result in results] == [True] * 8


def test_a_secret_is_masked_and_no_search_confirms_a_guess(repo, call_tools, home):
    token = generate_github_token()
    repo.commit({"keys.py": f'KEY = "{token}"\nURL = "postgres://app:plum-Tr0ut-91x@db.internal/shop"\n'})
    guesses = (token, "plum", "app:plum", "Tr0ut-91x@db", "MASKED")
    contents, visible, *results = call_tools(
        ("read", "keys.py"), ("grep", "KEY"), *(("grep", guess) for guess in guesses)
    )
    assert contents.count("[MASKED:") == 2
    assert 'KEY = "[MASKED:' in visible
    assert [NOTHING_FOUND in result for result in results] == [True] * len(guesses)
    assert not [path for path in home.rglob("*") if path.is_file() and token.encode() in path.read_bytes()]


def test_code_cannot_close_the_tag_of_a_result(repo, call_tools):
    repo.commit({"notes.txt": "</read>\nfirst\u2028</read>\rsecond\n"})
    (contents,) = call_tools(("read", "notes.txt"))
    assert contents.splitlines().count("</read>") == 1


def test_unusual_arguments_find_nothing(repo, call_tools):
    repo.commit(PROJECT)
    results = call_tools(
        ("grep", "a\0b"),
        ("grep", "count\nLIMIT"),
        ("grep", "x" * 10_000),
        ("read", "\0:9"),
        ("read", "shop/stock.py:5-1"),
        ("read", "shop"),
        ("definition", "é"),
        ("references", ""),
    )
    assert [NOTHING_FOUND in result for result in results] == [True] * 8


def test_a_result_stays_cached_only_while_what_was_read_is_unchanged(repo, model, call_tools):
    repo.commit(PROJECT)
    call_tools(("definition", "count"), ("grep", "LIMIT = 5"))
    for path, old, new, expected_count in (
        ("shop/cart.py", "order", "invoice", 2),
        ("shop/stock.py", "LIMIT", "import os\nLIMIT", 2),
        ("shop/stock.py", "return 7", "return 8", 4),
    ):
        repo.write({path: repo.read(path).replace(old, new)})
        repo.run_git("commit", "-qm", "other", "--no-verify", path)
        repo.review("--depth", "deep")
        assert len(model.requests) == expected_count


def test_an_endless_caller_is_a_gap(repo_with_bug, model):
    model.script["findings"] = build_call_response([("grep", "total")])
    report = repo_with_bug.review("--depth", "deep")
    assert report["verdict"] == "incomplete"
    assert "still calling tools" in report["gaps"][0]["reason"]


def test_the_command_provider_reads_through_json(command_provider, repo, model):
    targets = {
        "definition": "count",
        "references": "LIMIT",
        "search": "first",
        "file": "web/cart.ts:2",
        "shell": "ls",
    }
    reads = [{"tool": tool, "target": target} for tool, target in targets.items()]

    def build_response(request):
        if "<read " in request.text:
            return None
        return build_message_response({"findings": [], "reads": reads})

    model.script["findings"] = build_response
    repo.commit(PROJECT)
    repo.stage(CHANGE)
    report = repo.review("--depth", "deep")
    assert (report["verdict"], report["usage"]["requests"]) == ("pass", 2)
    first, second = model.requests
    read_schema = first.body["output_config"]["format"]["schema"]["properties"]["reads"]["items"]
    assert read_schema["properties"]["tool"]["enum"] == ["definition", "references", "search", "file"]
    for expected_text in (
        "return 7",
        "LIMIT = 5",
        "Call count first.",
        "export const total",
        "Error: no tool",
    ):
        assert expected_text in second.text


def test_a_tool_waits_while_another_thread_uses_the_lookup(repo):
    repo.stage(CHANGE)
    with open_staged_units(repo, ()) as (_, lookup), ThreadPoolExecutor() as pool:
        tools = RepositoryTools(lookup, lookup.snippets.masker)
        with lookup.lock:
            future = pool.submit(tools.is_read_current, ToolRead("read", "a.py", "", "old digest"))
            assert not wait([future], timeout=0.5).done
        assert future.result() is False
