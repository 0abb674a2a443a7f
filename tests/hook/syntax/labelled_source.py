"""Source lines prefixed with their expected region: `name |`, or `name() |` for a function."""

from typing import NamedTuple


class LabelledSource(NamedTuple):
    labels: list[str]
    code_lines: list[str]


def parse_labelled_source(text):
    source = LabelledSource([], [])
    for line in text.strip("\n").split("\n"):
        label, code = line.split("|", 1)
        source.labels.append(label.strip())
        source.code_lines.append(code)
    return source


def list_line_labels(outline):
    """Return the label of each line's region in `outline`."""
    labels = []
    for region in outline.regions:
        label = region.name
        if region.is_function:
            label += "()"
        labels += [label] * len(region.line_indexes)
    return labels


def list_line_indexes(outline):
    """Return the concatenated line indexes of the regions in `outline`."""
    indexes = []
    for region in outline.regions:
        indexes += region.line_indexes
    return indexes
