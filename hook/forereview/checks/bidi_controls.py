"""Report Unicode bidirectional controls, which make code display differently from how it runs."""

import re
from collections.abc import Iterator

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.shared.edited_files import find_new_findings, iter_edited_files
from forereview.core.file_types import get_suffix, is_fixture_path, is_test_path, split_name_words
from forereview.core.finding import Finding
from forereview.core.text import split_lines

RULE = Rule(
    name="bidi-control",
    category="security",
    severity="high",
    explanation="This invisible character reorders the text after it, so a reader may see different code "
    "than the compiler does (CVE-2021-42574). Remove it, or write it as an escape sequence.",
    example=RuleExample({}, {"access.py": 'ROLE = "user\u202e"  # admin\n'}),
)
_EMBEDDINGS = "\u202a\u202b"
_OVERRIDES = "\u202d\u202e"
_ISOLATES = "\u2066\u2067\u2068"
_POP_FORMATTING = "\u202c"
_POP_ISOLATE = "\u2069"
_CONTROLS = _EMBEDDINGS + _OVERRIDES + _ISOLATES + _POP_FORMATTING + _POP_ISOLATE
_LEFT_TO_RIGHT_MARK = "\u200e"
_RIGHT_TO_LEFT_MARK = "\u200f"
# A string or a character class that contains only controls refers to the characters, and hides no code.
_CONTROL_LITERAL = (
    f"""(["'])[{_CONTROLS}]+\\1|\\[[-{_CONTROLS}{_LEFT_TO_RIGHT_MARK}{_RIGHT_TO_LEFT_MARK}]+\\]"""
)
_CODE_SUFFIXES = frozenset(
    """.py .pyi .pyw .js .jsx .mjs .cjs .ts .mts .cts .tsx .go .rs .java .kt .kts .scala .groovy .gradle .c .h
    .cc .cpp .cxx .hpp .cs .m .mm .swift .rb .php .pl .lua .sh .bash .zsh .ps1 .sql .sol .dart .zig .ex .exs
    .hs .tf .nix""".split()
)
_TRANSLATION_WORDS = frozenset(
    "locale locales i18n l10n lang langs languages translation translations".split()
)


def _run_check(context: CheckContext) -> Iterator[Finding]:
    for file, text in iter_edited_files(context):
        if not text.isascii() and any(control in text for control in _CONTROLS) and _is_code(file.path, text):
            yield from find_new_findings(file, _find_controls)


def _is_code(path: str, text: str) -> bool:
    if is_fixture_path(path) or ".min." in path or _is_translation(path):
        return False
    return (
        get_suffix(path) in _CODE_SUFFIXES or text.startswith("#!") or path.startswith(".github/workflows/")
    )


def _is_translation(path: str) -> bool:
    path_words = split_name_words(path)
    if get_suffix(path) == ".java":
        # `lang` is also the name of a Java package.
        path_words = path_words - {"lang"}
    return bool(path_words & _TRANSLATION_WORDS)


def _find_controls(path: str, text: str) -> list[Finding]:
    """Return a finding at the first control of each line, unless they only delimit right-to-left text."""
    import unicodedata

    findings = []
    for line_number, line in enumerate(split_lines(text), 1):
        if line.isascii():
            continue
        match = re.search(f"[{_CONTROLS}]", line)
        if not match:
            continue
        code = re.sub(_CONTROL_LITERAL, "", line)
        is_balanced = _has_balanced_controls(code)
        directions = map(unicodedata.bidirectional, set(line) - {_RIGHT_TO_LEFT_MARK})
        has_right_to_left_text = not {"R", "AL"}.isdisjoint(directions)
        if is_balanced and has_right_to_left_text:
            continue
        can_reorder_code = not is_balanced or any(override in code for override in _OVERRIDES)
        severity = "medium"
        if can_reorder_code and not has_right_to_left_text and not is_test_path(path):
            severity = RULE.severity
        control = match[0]
        title = f"Invisible U+{ord(control):04X} ({unicodedata.name(control).lower()}) in code"
        findings.append(
            RULE.build_finding(
                path,
                line_number,
                title,
                severity=severity,
                column=match.start() + 1,
                end_column=match.end() + 1,
            )
        )
    return findings


def _has_balanced_controls(line: str) -> bool:
    expected_terminators = []
    for character in line:
        if character in _EMBEDDINGS + _OVERRIDES:
            expected_terminators.append(_POP_FORMATTING)
        elif character in _ISOLATES:
            expected_terminators.append(_POP_ISOLATE)
        elif expected_terminators and character == expected_terminators[-1]:
            expected_terminators.pop()
    return not expected_terminators


CHECK = Check((RULE,), _run_check)
