"""Select the lines of a Markdown document that may hold rules about code, by English keywords.

A heading classifies its section. In a section about process, a block is kept only if it reads as a rule.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

type _SectionKind = Literal["rules", "process", "unknown"]


def _compile_words(words: str) -> re.Pattern[str]:
    """Return a pattern for any of `words`: regular expressions in which `_` stands for a separator."""
    return re.compile(rf"(?i)\b(?:{'|'.join(words.split()).replace('_', r'[\s-]')})\b")


_WORKFLOW = r"""
    conduct pull_requests? prs? commit_messages? cla dco license_agreement certificate_of_origin
    sign(?:ing)?_off bug_reports? feature_requests? triag\w+ maintainers? community changelog changesets?
"""
_WORKFLOW_HEADING = _compile_words(
    rf"{_WORKFLOW} commits? branch(?:es|ing)? git(?:hub)? ai contribution_policy"
)
_RULES_HEADING = _compile_words(r"""
    style(?:guide)? conventions? standards? rules? patterns? idioms? practices principles invariants gotchas
    pitfalls naming coding formatting architecture error_handling compatibility checklist writing_tests
""")
_PROCESS_HEADING = _compile_words(r"""
    issues? bugs? report\w* filing suggest\w* propos\w+ questions? help support_channels? contact thanks?
    welcome contribut\w+ developers collaborators? involved join submit\w* process workflows? governance
    roadmap values mission discussions? job set(?:ting)?_?up install\w* prerequisites environments?
    (?:getting|quick)_?start\w* develop(?:ing|ment)$ build(?:ing)? run(?:ning)? commands? scripts
    test(?:s|ing)? ci lint\w* debugging troubleshooting releas\w+ publish\w* deploy\w* versioning
    licen[cs]\w+ translations? documentation docs security_policy resources references? reading links
    overview stack layout repository_map key_files everything_else code_review
""")
_WORKFLOW_TEXT = _compile_words(_WORKFLOW)
_PROCESS_TEXT = _compile_words(r"""
    issues? fork clone rebase git(?:hub)? slack discord forum mailing_list e?mail_us thanks? welcome
    install\w* run re-?run reproduc\w+ submit\w* reviewers? commits? push report(?:ing)? ai llms? ci
""")
_SOCIAL_TEXT = _compile_words(r"contribut\w+ please help\w* https? read see guides? we our you(?:'re|'d)")
_RULE_WORD = _compile_words(r"""
    must never always shall should avoid prefer do_not don['’]t (?<![a-z]\s)use (?<![a-z]\s)no forbidden
""")
_STRICT_RULE_WORD = _compile_words("must never always")
_CODE_TERM = _compile_words(r"""
    functions? methods? class(?:es)? variables? imports? exceptions? errors? types? apis? quer(?:y|ies) sql
    inputs? strings? migrations? dependenc(?:y|ies) handlers? endpoints? locks? secrets? log(?:s|ging)?
""")
# Another tool's opt-out must not silence this review.
_OPT_OUT = re.compile(r"(?i)\b(?:do not|don't|never) (?:review this|post any comments)|your only output")

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})[ \t]*$")
_FENCE = re.compile(r"[ \t]*+(`{3,}+|~{3,}+)[ \t]*+(\w*)")
_LIST_ITEM = re.compile(r" ?(?:[-*+]|\d+[.)])[ \t]")
# A link definition, a badge, a bare link, an HTML tag, a file import or a horizontal rule.
_MARKUP_LINE = re.compile(r"\[[^\]]+\]: |\[?!\[|[-*] \[[^\]]+\]\([^)]+\)$|<[^>]*>$|@\S+$|[-*_]{3,}$")
_SHELL_LANGUAGES = ("sh", "bash", "shell", "zsh", "console", "powershell")


class _Block(NamedTuple):
    """A heading, a paragraph, a top-level list item, a comment or a fenced code block."""

    line_indexes: range
    text: str
    heading_level: int = 0
    fence_language: str | None = None


class _Section(NamedTuple):
    heading: _Block
    section_kind: _SectionKind
    is_title: bool = False


def select_rule_lines(lines: Sequence[str], is_for_contributors: bool) -> list[int]:
    """Return the indexes in `lines` of the blocks that may hold rules, and of the headings above them."""
    indexes: set[int] = set()
    sections: list[_Section] = []
    section_kind: _SectionKind = "unknown"
    is_selected = True
    for block in _iter_blocks(lines):
        if block.heading_level:
            _open_section(sections, block, is_for_contributors)
            section_kind = sections[-1].section_kind
            is_selected = section_kind != "process"
            continue
        # A fenced example is selected with the block before it.
        if block.fence_language is None:
            is_selected = _may_hold_rule(block.text, section_kind, is_for_contributors)
        if is_selected and block.fence_language not in _SHELL_LANGUAGES:
            indexes.update(block.line_indexes, *(section.heading.line_indexes for section in sections))
    return sorted(indexes)


def _open_section(sections: list[_Section], heading: _Block, is_for_contributors: bool) -> None:
    """Close the `sections` that `heading` ends, and append its own."""
    title = heading.text.partition("\n")[0].strip("# ")
    if not sections and heading.heading_level == 1:
        # The title of a document does not classify its subsections.
        is_introduction = is_for_contributors and not _RULES_HEADING.search(title)
        sections.append(_Section(heading, "process" if is_introduction else "unknown", is_title=True))
        return
    while sections and sections[-1].heading.heading_level >= heading.heading_level:
        sections.pop()
    parent_kind: _SectionKind = "unknown"
    if sections and not sections[-1].is_title:
        parent_kind = sections[-1].section_kind
    sections.append(_Section(heading, _classify_title(title, parent_kind)))


def _classify_title(title: str, parent_kind: _SectionKind) -> _SectionKind:
    if _WORKFLOW_HEADING.search(title):
        return "process"
    if _RULES_HEADING.search(title):
        return "rules"
    if parent_kind != "rules" and _PROCESS_HEADING.search(title):
        return "process"
    return parent_kind


def _may_hold_rule(text: str, section_kind: _SectionKind, is_for_contributors: bool) -> bool:
    is_markup = all(_MARKUP_LINE.match(line) for line in text.split("\n"))
    if is_markup or _OPT_OUT.search(text) or (text.startswith("<!--") and text.endswith("-->")):
        return False
    if section_kind == "rules" or (section_kind == "unknown" and not is_for_contributors):
        return True
    if _WORKFLOW_TEXT.search(text):
        return False
    is_about_process = _PROCESS_TEXT.search(text) is not None
    if not _RULE_WORD.search(text):
        return section_kind == "unknown" and not is_about_process and not _SOCIAL_TEXT.search(text)
    if section_kind == "unknown":
        return True
    if is_about_process:
        return bool(_STRICT_RULE_WORD.search(text) and _CODE_TERM.search(text))
    if not is_for_contributors or "`" in text:
        return True
    return bool(_STRICT_RULE_WORD.search(text) or _CODE_TERM.search(text))


def _iter_blocks(lines: Sequence[str]) -> Iterator[_Block]:
    start = 0
    while start < len(lines):
        stop = start + 1
        if not lines[start].strip():
            start = stop
            continue
        heading_level = 0
        fence_language = None
        if fence := _FENCE.match(lines[start]):
            fence_language = fence[2].lower()
            while stop < len(lines) and not lines[stop].strip().startswith(fence[1]):
                stop += 1
            stop = min(stop + 1, len(lines))
        elif lines[start].startswith("<!--"):
            while stop < len(lines) and "-->" not in lines[stop - 1]:
                stop += 1
        elif heading := _HEADING.match(lines[start]):
            heading_level = len(heading[1])
        elif stop < len(lines) and _UNDERLINE.match(lines[stop]) and not _LIST_ITEM.match(lines[start]):
            heading_level = 1 if lines[stop].startswith("=") else 2
            stop += 1
        else:
            while stop < len(lines) and not _ends_block(lines[stop]):
                stop += 1
        yield _Block(range(start, stop), "\n".join(lines[start:stop]), heading_level, fence_language)
        start = stop


def _ends_block(line: str) -> bool:
    return not line.strip() or any(pattern.match(line) for pattern in (_HEADING, _FENCE, _LIST_ITEM))
