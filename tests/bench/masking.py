"""What masking hides from the model: python -m tests.bench.masking CLONES_DIRECTORY PULL_REQUESTS

PULL_REQUESTS is a JSON list, each with a repo, a base and a head. Every masked value is printed.
"""

import json
import os
import random
import re
import sys
from pathlib import Path
from unittest import mock

from forereview.core.change import Change
from forereview.core.scope import Scope
from forereview.engine.dry_run import plan_review
from forereview.engine.request import prepare_request
from forereview.git.repository import find_repository
from forereview.secret_scan.masker import Masker
from forereview.secret_scan.placeholders import TaggedPlaceholders, has_placeholder
from tests.bench.replay import create_shared_clone, find_clone
from tests.bench.timing import isolated_directory, print_target
from tests.support.tokens import ALNUM

SAMPLE_COUNT = 5000
ALPHABETS = {
    "letters and digits": ALNUM,
    "hexadecimal": "0123456789abcdef",
    "base64": ALNUM + "+/",
    "with symbols": ALNUM + "!@#$%^&*()-_=+",
}


def list_request_lines(repo, case, placeholders):
    """Return the lines of the requests for `case`, without forereview's own instructions."""
    job = prepare_request(
        find_repository(repo.root, os.environ),
        Scope("range", case["base"], case["head"]),
        {},
        "hook",
        os.environ,
    )
    with mock.patch("forereview.secret_scan.masker.TaggedPlaceholders", return_value=placeholders):
        plan = plan_review(job)
    texts = [request.user + request.system.partition("\n<guidance ")[2] for request in plan.requests]
    return [line for text in texts for line in text.splitlines()]


def print_miss_rates():
    """Print how many of `SAMPLE_COUNT` random values stay readable, as a string and in a comment."""
    masker = Masker(Change((), (), (), {}), lambda: b"benchmark")
    generator = random.Random(0)
    print(f"Values left readable, of {SAMPLE_COUNT:,}, as a string / in a comment:")
    for name, alphabet in ALPHABETS.items():
        cells = []
        for length in (12, 16, 20, 24, 32):
            values = ["".join(generator.choices(alphabet, k=length)) for _ in range(SAMPLE_COUNT)]
            miss_counts = [
                sum(value in masker.mask_text(template.format(value), "a.py") for value in values)
                for template in ('f("{}")', "# see {} there")
            ]
            cells.append(f"{length}: {miss_counts[0]} / {miss_counts[1]}")
        print(f"  {name}: {', '.join(cells)}")


def main(clones_directory, manifest):
    print_miss_rates()
    cases = json.loads(Path(manifest).read_bytes())
    sources = {case["repo"]: find_clone(clones_directory, case["repo"]) for case in cases}
    placeholders = TaggedPlaceholders(lambda: b"benchmark")
    with isolated_directory() as directory:
        repos = {
            name: create_shared_clone(clone, directory / name.replace("/", "-"))
            for name, clone in sources.items()
        }
        lines = [
            line for case in cases for line in list_request_lines(repos[case["repo"]], case, placeholders)
        ]
    masked_lines = list(filter(has_placeholder, lines))
    for line in dict.fromkeys(masked_lines):
        marked_line = re.sub(r"\[MASKED:\w+\]", r"<<\g<0>>>", line)
        print(placeholders.restore_values(marked_line).strip()[:200])
    print(f"{len(masked_lines):,} of {len(lines):,} lines in the requests for {len(cases)} pull requests")
    print_target("masked lines", 100 * len(masked_lines) / len(lines), 1, "%")


if __name__ == "__main__":
    main(*sys.argv[1:])
