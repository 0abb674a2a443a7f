"""Detect a text on which the native parser aborts or hangs, which would end a review without a verdict.

Some grammars keep a stack of open constructs, and tree-sitter asserts that it fits in 1,024 bytes. A cheap
heuristic selects the few texts that might overflow it, and a child process parses those first.
"""

import re
import subprocess
import sys
from functools import lru_cache

from forereview.core.change import MAX_PARSED_BYTES

TIMEOUT_SECONDS = 8
_PARSE_SCRIPT = "import sys, ast_grep_py; ast_grep_py.SgRoot(sys.stdin.buffer.read().decode(), sys.argv[1])"
_DEEPLY_NESTED_LIST = r"(?m)^(?:[ \t]*+(?:[-+*>?:]|\d++[.)])){60}"
_RUBY_HEREDOC_START = r"<<[~-]?(?:\w+|['\"`].*)"


def crashes_parser(grammar: str, text: str) -> bool:
    if len(text) > MAX_PARSED_BYTES or not _may_crash_parser(grammar, text):
        return False
    return _fails_in_child_process(grammar, text)


def _may_crash_parser(grammar: str, text: str) -> bool:
    # The lexer scans to the end of the text from each unclosed comment.
    unclosed_comment_count = text.count("/*", text.rfind("*/") + 1)
    if unclosed_comment_count > 1000:
        return True
    if grammar in ("python", "yaml", "markdown") and (" " * 120 in text or "\t" * 15 in text):
        return True
    if grammar in ("yaml", "markdown"):
        return re.search(_DEEPLY_NESTED_LIST, text) is not None
    if grammar == "ruby":
        return sum(map(len, re.findall(_RUBY_HEREDOC_START, text))) > 300
    return grammar == "kotlin" and text.count("${") > 250


@lru_cache(maxsize=32)
def _fails_in_child_process(grammar: str, text: str) -> bool:
    try:
        result = subprocess.run(
            [sys.executable, "-P", "-c", _PARSE_SCRIPT, grammar],
            input=text.encode(errors="replace"),
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return True
    return result.returncode != 0
