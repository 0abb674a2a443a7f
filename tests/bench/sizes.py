"""Very large inputs, without a model: `python -m tests.bench.sizes [FILTER...]`.

A filter selects the cases whose name contains it. Each command runs once, with an empty cache.
"""

import json
import resource
import sys

from tests.bench.replay import clear_cache
from tests.bench.timing import FOREREVIEW, BenchmarkCase, isolated_directory, measure_once
from tests.support.repo import Repo
from tests.support.tokens import generate_github_token

MAX_SECONDS = 10
MAX_MEGABYTES = 1024
MB = 10**6
DEPTH = 100_000
RECORD_COUNT = 10_000
REVIEW_ARGUMENTS = ("review", "--offline", "--format", "json", "--output", "../report.json")


def generate_function(number):
    return f"def total_{number}(prices, rate):\n    net = sum(prices) + {number}\n    return net * rate\n\n\n"


def generate_module(number):
    functions = "".join(generate_function(number * 20 + offset) for offset in range(20))
    if number == 0:
        return functions
    parent = number // 2
    return f"from shop.part{parent % 50}.unit{parent} import total_{parent * 20}\n\n\n{functions}"


def generate_project(directory="shop"):
    return {
        f"{directory}/part{number % 50}/unit{number}.py": generate_module(number) for number in range(5000)
    }


def repeat_to_size(generate_chunk, size):
    return "".join(generate_chunk(number) for number in range(size // len(generate_chunk(size // 100))))


def nest_text(opening, core, closing, depth=DEPTH):
    return opening * depth + core + closing * depth


def generate_sentence(number):
    return f"Order {number} left the warehouse at noon and came back unopened.\n"


def generate_json_row(number):
    return f'{{"id": {number}, "name": "item {number}", "tags": ["new", "boxed"]}},'


def build_rename(appended_text):
    files = generate_project()
    return files, dict.fromkeys(files) | {
        path: text + appended_text for path, text in generate_project("store").items()
    }


def build_addition(path, text):
    return {}, {path: text}


def build_edit(path, text):
    return {path: text}, {path: "\n" + text + "\n"}


def build_nested_code():
    reduced_depth = DEPTH // 5
    return {}, {
        "a.py": f"breakpoint()\nx = {nest_text('(', '1', ')')}\n",
        "b.py": "import a\nx = a" + ".b" * DEPTH + "\ny = 1" + " + 1" * DEPTH + "\n",
        "c.js": f"debugger;\nexport const {nest_text('[', 'x', ']', reduced_depth)} = "
        f"{nest_text('[', '', ']')};\n",
        "d.ts": f"debugger;\ntype T = {nest_text('A<', 'B', '>', reduced_depth)};\n",
        "e.js": nest_text("function f() {\n", "debugger;\n", "}\n", reduced_depth),
        "f.go": f"package a\nfunc f() {nest_text('{', 'runtime.Breakpoint()', '}')}\n",
        "g.rs": nest_text("mod a {\n", "fn f() { dbg!(1); }\n", "}\n", reduced_depth),
        "H.java": nest_text("class A {\n", "<<<<<<< HEAD\n", "}\n", reduced_depth),
        "i.c": f"<<<<<<< HEAD\nint {nest_text('(*', 'f', ')', reduced_depth)}(void) {{}}\n",
        "k.py": "".join(" " * depth + "if x:\n" for depth in range(1200)) + " " * 1200 + "'a'\n",
        "l.kt": "<<<<<<< HEAD\nval x = " + nest_text('"${', "1", '}"', 2000),
        "j.rb": nest_text("module A\n", "<<<<<<< HEAD\n", "end\n", reduced_depth),
    }


# Each function returns the files of the base commit, and the files to stage.
CHANGES = {
    "5,000 new files": lambda: ({}, generate_project()),
    "5,000 edited files": lambda: (
        generate_project(),
        {path: text.replace("rate", "tax", 2) for path, text in generate_project().items()},
    ),
    "5,000 files renamed": lambda: build_rename(""),
    "5,000 files renamed and edited": lambda: build_rename("# Moved.\n"),
    "5,000 files deleted": lambda: (generate_project(), dict.fromkeys(generate_project())),
    "50 MB of text": lambda: build_addition("orders.txt", repeat_to_size(generate_sentence, 50 * MB)),
    "50 MB of text, edited": lambda: build_edit("orders.txt", repeat_to_size(generate_sentence, 50 * MB)),
    "50 MB of short lines with a secret": lambda: build_addition(
        "n.csv", repeat_to_size("{0},{0},boxed\n".format, 50 * MB) + generate_github_token()
    ),
    "50 MB of 3-byte lines with a secret": lambda: build_addition(
        "n.csv", "10\n" * (50 * MB // 3) + generate_github_token()
    ),
    "50 MB of 3-byte lines, edited": lambda: build_edit("n.csv", "10\n" * (50 * MB // 3)),
    "50 MB of Python": lambda: build_addition(
        "big.py", repeat_to_size(generate_function, 50 * MB) + "breakpoint()\n"
    ),
    "50 MB of JSON": lambda: build_addition("big.json", f"[{repeat_to_size(generate_json_row, 50 * MB)}0]"),
    "2 MB line of JSON": lambda: build_addition(
        "line.json", f"[{repeat_to_size(generate_json_row, 2 * MB)}]"
    ),
    "2 MB line of JavaScript": lambda: build_addition(
        "line.js", repeat_to_size("f({});".format, 2 * MB) + "debugger;"
    ),
    "2 MB line of Python": lambda: build_addition(
        "line.py", f"x = [{repeat_to_size(generate_json_row, 2 * MB)}missing]\n"
    ),
    "2 MB line of secrets": lambda: build_addition(
        "keys.txt", repeat_to_size(lambda number: generate_github_token(number) + " ", 2 * MB)
    ),
    "nested JSON": lambda: build_addition("package.json", nest_text('{"a":[', "1", "]}")),
    "nested YAML and TOML": lambda: ({}, {"a.yml": nest_text("[", "", "]"), "a.toml": "a=" + "[" * DEPTH}),
    "nested code": build_nested_code,
    "5,000 debugger calls": lambda: build_addition("a.py", "def f():\n" + "    breakpoint()\n" * 5000),
    "5,000 undefined names": lambda: build_addition(
        "a.py", "".join(f"print(n{number})\n" for number in range(5000))
    ),
    "5,000 broken imports": lambda: build_addition(
        "a.js", "".join(f"import './m{number}';\n" for number in range(5000))
    ),
    "5,000 conflicts": lambda: build_addition(
        "a.js", "<<<<<<< HEAD\nf();\n=======\ng();\n>>>>>>> side\n" * 5000
    ),
    "5,000 focused tests": lambda: build_addition("a.test.js", "it.only('adds', () => {});\n" * 5000),
}


def measure_command(name, repo, *arguments):
    """Print one row, and return whether it meets the targets. "incomplete" means an input limit applied."""
    report = repo.root.parent / "report.json"
    report.unlink(missing_ok=True)
    clear_cache()
    cpu_seconds_before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    try:
        seconds, megabytes = measure_once(BenchmarkCase([FOREREVIEW, *arguments], repo.root))
    except AssertionError as error:
        print(f"| {name} | {arguments[0]} | | | | FAILED: {str(error).rpartition('] ')[2]} |", flush=True)
        return False
    cpu_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu_seconds_before
    is_met = seconds <= MAX_SECONDS and megabytes <= MAX_MEGABYTES
    command = arguments[0]
    if command == "state":
        command += f" {arguments[1]}"
    verdict = "done"
    if report.exists():
        verdict = json.loads(report.read_bytes())["verdict"]
    if not is_met:
        verdict += ", MISSED"
    cells = f"{seconds:.1f} | {cpu_seconds:.1f} | {megabytes:,.0f}"
    print(f"| {name} | {command} | {cells} | {verdict} |", flush=True)
    return is_met


def measure_change(name, repo):
    base_files, changed_files = CHANGES[name]()
    repo.write(base_files)
    repo.run_git("add", "--all")
    repo.commit()
    repo.write(changed_files)
    repo.run_git("add", "--all")
    return [measure_command(name, repo, *REVIEW_ARGUMENTS), measure_command(name, repo, "message")]


def measure_state(name, repo):
    """Measure the commands on a baseline of `RECORD_COUNT` records, after deleting one file in ten."""
    text = "".join(f"def step_{number}():\n    breakpoint()\n" for number in range(10))
    files = {
        f"jobs/job{number}.py": text.replace("step", f"job{number}") for number in range(RECORD_COUNT // 10)
    }
    repo.commit(files)
    results = [measure_command(name, repo, "baseline")]
    repo.commit(dict.fromkeys(list(files)[::10]))
    repo.stage({"new.py": "breakpoint()\n"})
    results.append(measure_command(name, repo, *REVIEW_ARGUMENTS))
    finding_id = repo.review("--offline")["findings"][0]["id"]
    commands = [
        ("dismiss", finding_id),
        (*REVIEW_ARGUMENTS, "--all-files"),
        ("state", "list"),
        ("state", "prune"),
    ]
    return results + [measure_command(name, repo, *command) for command in commands]


def main(filters):
    cases = dict.fromkeys(CHANGES, measure_change) | {f"{RECORD_COUNT:,} records": measure_state}
    print(f"Targets: {MAX_SECONDS} s and {MAX_MEGABYTES:,} MB.\n")
    print("| Input | Command | Seconds | CPU seconds | Peak MB | Result |\n|---|---|--:|--:|--:|---|")
    results = []
    for name, measure_case in cases.items():
        if not filters or any(substring in name for substring in filters):
            with isolated_directory() as directory:
                results += measure_case(name, Repo.create(directory / "repo"))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
