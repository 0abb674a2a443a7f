"""The documentation of rules, as Markdown. Run as a program, it prints docs/rules.md."""

from difflib import unified_diff

from forereview.checks.base import Rule
from forereview.checks.registry import CHECK_MODULE_BY_RULE, find_rule
from forereview.model_review.prompt_format import load_prompt
from forereview.model_review.reviewer_names import BUILT_IN_REVIEWERS
from forereview.reports.markdown_elements import format_code_block
from forereview.secret_scan.masking import mask_secrets

_DIFF_HEADER_LINES = 3
_INTRODUCTION = """\
# Rules

<!-- Generated. Do not edit: python -m forereview.engine.rule_docs > docs/rules.md -->

These need no model, and report only what a change introduces. [Checks](checks.md) lists what they skip.
Each can be turned off, or given another severity:

```toml
rules = { debugger = "off", focused-test = "low" }
```
"""


def render_rule_page(name: str) -> str:
    """Return the documentation of the rule or reviewer `name`."""
    if rule := find_rule(name):
        return f"# {_render_rule_section(rule)}"
    if name in BUILT_IN_REVIEWERS:
        prompt = load_prompt(name)
    else:
        prompt = load_prompt("own")
    return f"# {name}\n\nA model made this finding. This reviewer looks for:\n\n{prompt}"


def render_rules_index() -> str:
    """Return the text of docs/rules.md."""
    sections = [_INTRODUCTION]
    for name in CHECK_MODULE_BY_RULE:
        if rule := find_rule(name):
            sections.append(_render_rule_section(rule))
    return "\n## ".join(sections)


def _render_rule_section(rule: Rule) -> str:
    """Return the section of `rule`, without the `#` characters of its heading."""
    old_files, changed_files = rule.example
    lines = []
    for path, new_text in (old_files | changed_files).items():
        lines.append(f"# {path}")
        lines += _render_example_diff(path, old_files.get(path, ""), new_text or "")
    example = format_code_block("\n".join(line.rstrip() for line in lines), "diff")
    return f"{rule.name}\n\n{rule.explanation} Default severity: {rule.severity}.\n\n{example}\n"


def _render_example_diff(path: str, old_text: str, new_text: str) -> list[str]:
    """Return all lines of the file as a diff without headers."""
    old_lines = mask_secrets(old_text, path).splitlines()
    new_lines = mask_secrets(new_text, path).splitlines()
    if old_lines == new_lines:
        return [f" {line}" for line in old_lines]
    return list(unified_diff(old_lines, new_lines, n=99))[_DIFF_HEADER_LINES:]


if __name__ == "__main__":
    print(render_rules_index(), end="")
