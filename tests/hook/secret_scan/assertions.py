"""The three outcomes of scanning a text."""

from forereview.secret_scan.scanner import find_candidates, find_secrets


def list_masked_values(text, path=""):
    """Return the values that are masked, omitting each that is part of another."""
    spans = set()
    for candidate in find_candidates(text, path):
        spans.update(candidate.spans)
    values = []
    for start, end in sorted(spans):
        other_spans = spans - {(start, end)}
        if not any(other_start <= start and end <= other_end for other_start, other_end in other_spans):
            values.append(text[start:end])
    return values


def assert_reported(text, value, path="", *, kind, severity):
    secrets = [(item.kind, text[item.start : item.end], item.severity) for item in find_secrets(text, path)]
    assert secrets == [(kind, value, severity)]
    assert list_masked_values(text, path) == [value]


def assert_only_masked(text, value, path=""):
    assert find_secrets(text, path) == []
    assert list_masked_values(text, path) == [value]


def assert_ignored(text, path=""):
    assert find_secrets(text, path) == []
    assert list_masked_values(text, path) == []
