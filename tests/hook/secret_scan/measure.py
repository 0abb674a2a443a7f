"""Prints the figures in docs/secrets.md. Usage: tree DIRECTORY | commits REPOSITORY | misses | speed."""

import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

from forereview.secret_scan.masking import mask_secrets
from forereview.secret_scan.scanner import find_secrets
from tests.hook.secret_scan.token_samples import expand_shape
from tests.support.tokens import generate_github_token

FIRST_SCAN_SCRIPT = """
import time
start = time.perf_counter()
from forereview.secret_scan.scanner import find_secrets
find_secrets("token = get(key)", "a.py")
print(time.perf_counter() - start)
"""


def read_text_files(directory, pattern, excluded_names):
    for path in Path(directory).rglob(pattern):
        if path.is_file() and not {"__pycache__", *excluded_names} & set(path.relative_to(directory).parts):
            data = path.read_bytes()
            if b"\0" not in data[:8000]:
                yield str(path), data.decode(errors="replace")


def print_secrets(texts):
    count = 0
    for path, text in texts:
        count += 1
        for secret in find_secrets(text, path):
            print(f"{path}: {secret.kind}")
    print(count, "texts scanned")


def scan_tree(directory):
    print_secrets(read_text_files(directory, "*", ["site-packages"]))


def scan_commits(repository):
    print_secrets(read_added_lines(repository))


def read_added_lines(repository):
    command = ["git", "-C", repository, "log", "-500", "--no-merges", "-p", "-U0", "--format=%x01%h"]
    for commit in ("\n" + subprocess.check_output(command).decode(errors="replace")).split("\n\x01")[1:]:
        name, *patches = commit.split("\ndiff --git ")
        for patch in patches:
            header, *lines = patch.split("\n")
            added = [line[1:] for line in lines if line.startswith("+") and not line.startswith("+++ ")]
            yield f"{name.strip()}/{header.rpartition(' b/')[2]}", "\n".join(added)


def count_misses():
    for shape in ("<a16>", "<a20>", "<a32>", "<h32>", "<b40>"):
        lines = [f'api_key = "{expand_shape(shape, seed)}"' for seed in range(2000)]
        print(shape, sum(not find_secrets(line, "a.py") for line in lines), "of", len(lines))


def measure_speed():
    runs = [float(subprocess.check_output([sys.executable, "-c", FIRST_SCAN_SCRIPT])) for _ in range(9)]
    print(f"import and first scan: {statistics.median(runs):.4f} s")
    library = list(
        read_text_files(sysconfig.get_path("stdlib"), "*.py", ["site-packages", "test", "tests", "idle_test"])
    )
    print_duration("standard library", find_secrets, library)
    for size in (500_000, 2_000_000):
        print_duration(
            "tokens", mask_secrets, [(".env", " ".join(map(generate_github_token, range(size // 41))))]
        )
        print_duration("unclosed assignments", mask_secrets, [(".env", 'key="' * (size // 5))])


def print_duration(label, function, texts):
    start = time.perf_counter()
    for path, text in texts:
        function(text, path)
    print(f"{label}, {sum(len(text) for _, text in texts) / 1e6:.1f} MB: {time.perf_counter() - start:.3f} s")


if __name__ == "__main__":
    commands = {"tree": scan_tree, "commits": scan_commits, "misses": count_misses, "speed": measure_speed}
    commands[sys.argv[1]](*sys.argv[2:])
