"""Report credentials that the change adds."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.shared.edited_files import iter_edited_files
from forereview.core.change import ChangedFile
from forereview.core.finding import Finding
from forereview.core.review import AddedWaiver
from forereview.secret_scan.scanner import Secret, find_secrets
from forereview.secret_scan.waivers import find_waivers

# The password is concatenated, so that this file does not itself contain a secret.
_EXAMPLE_SOURCE = 'DATABASE = "postgres://shop:{}@db.internal/shop"\n'.format("Zq8" + "vT3xLw9" + "Kd2")
RULE = Rule(
    name="secrets",
    category="security",
    severity="high",
    explanation="A committed credential can be read by everyone who ever gets the history. Move it to the "
    "environment or a secret store. If it has been pushed or shared, revoke it as well.",
    example=RuleExample({}, {"settings.py": _EXAMPLE_SOURCE}),
)


class _Occurrence(NamedTuple):
    secret: Secret
    value: str
    lines: range
    line_start: int  # The offset of its first line.
    waiver: str  # The comment that waives it, if any.

    @property
    def title(self) -> str:
        return f"Secret in the code: {self.secret.kind}"


def _run_check(context: CheckContext) -> Iterator[Finding]:
    for file, _ in iter_edited_files(context):
        yield from _check_file(context, file)


def _check_file(context: CheckContext, file: ChangedFile) -> Iterator[Finding]:
    occurrences = _find_occurrences(file.after, file.path)
    if not occurrences:
        return
    newly_waived = _list_newly_waived(context, file, occurrences)
    context.added_waivers.extend(
        AddedWaiver(file.path, item.lines[0], item.title, item.waiver, is_honoured=not context.is_from_fork)
        for item in newly_waived
    )
    reportable = [item for item in occurrences if not item.waiver]
    if context.is_from_fork:
        reportable += newly_waived

    # Values are counted, so that a secret that was only reformatted or moved is not new.
    added_counts = Counter(item.value for item in reportable)
    added_counts.subtract(item.value for item in _find_occurrences(file.before, file.path) if not item.waiver)
    for item in reportable:
        if added_counts[item.value] > 0 and any(map(file.is_line_added, item.lines)):
            yield _build_finding(file.path, item)


def _list_newly_waived(
    context: CheckContext, file: ChangedFile, occurrences: list[_Occurrence]
) -> list[_Occurrence]:
    """Return the waived `occurrences` whose value the trusted base does not waive in this file."""
    waived = [item for item in occurrences if item.waiver]
    if not waived or not context.has_trusted_base:
        return []
    base_occurrences = _find_occurrences(context.policy.read_text(file.old_path), file.path)
    base_values = {item.value for item in base_occurrences if item.waiver}
    return [item for item in waived if item.value not in base_values]


def _find_occurrences(text: str | None, path: str) -> list[_Occurrence]:
    if not text:
        return []
    secrets = find_secrets(text, path)
    if not secrets:
        return []
    # A carriage return ends a comment, though git does not count it as a line end.
    waivers = find_waivers(text.replace("\r", "\n"))
    occurrences = []
    line = 1
    line_start = 0
    offset = 0
    carriage_return_count = 0
    for secret in secrets:
        line += text.count("\n", offset, secret.start)
        carriage_return_count += text.count("\r", offset, secret.start)
        line_start = text.rfind("\n", offset, secret.start) + 1 or line_start
        offset = secret.start
        value = text[secret.start : secret.end]
        lines = range(line, line + value.count("\n") + 1)
        waivable_lines = lines
        if len(lines) > 1:
            # The body of a private key cannot contain a comment, but its BEGIN and END lines can.
            waivable_lines = range(lines.start - 1, lines.stop + 1)
        comments = (waivers.get(number + carriage_return_count) for number in waivable_lines)
        waiver = next(filter(None, comments), "")
        occurrences.append(_Occurrence(secret, value, lines, line_start, waiver))
    return occurrences


def _build_finding(path: str, occurrence: _Occurrence) -> Finding:
    secret = occurrence.secret
    lines = occurrence.lines
    end_column = 0
    if len(lines) == 1:
        end_column = secret.end - occurrence.line_start + 1
    return RULE.build_finding(
        path,
        lines[0],
        occurrence.title,
        severity=secret.severity,
        end_line=lines[-1],
        column=secret.start - occurrence.line_start + 1,
        end_column=end_column,
    )


CHECK = Check((RULE,), _run_check)
