"""Conversion of the engine's lines and columns to LSP positions."""

from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from forereview.core.finding import Finding
from forereview.core.text import get_indentation

_BYTE_ORDER_MARK = "\ufeff"


class DocumentText:
    """The text of a document, and the LSP positions in it.

    pygls also splits lines at form feeds, so its codec is used only to count code units.
    """

    def __init__(self, raw_text: str, codec: PositionCodec) -> None:
        self.line_ending = "\n"
        if "\r\n" in raw_text:
            self.line_ending = "\r\n"
        self.content = raw_text.removeprefix(_BYTE_ORDER_MARK).replace("\r\n", "\n")
        """The text as the engine reads it: with LF line endings and no byte order mark."""
        self._has_byte_order_mark = raw_text.startswith(_BYTE_ORDER_MARK)
        self._codec = codec

    @cached_property
    def _lines(self) -> list[str]:
        return self.content.split("\n")

    @cached_property
    def _has_lone_carriage_return(self) -> bool:
        return "\r" in self.content

    def get_finding_range(self, finding: Finding) -> types.Range:
        """Return the range to underline for `finding`, without the indentation of its first line."""
        indentation = get_indentation(self._lines[finding.line - 1])
        start = self._get_position(finding.line - 1, max(finding.column - 1, len(indentation)))
        if finding.end_column:
            end = self._get_position(finding.end_line - 1, finding.end_column - 1)
        else:
            end = self._get_line_end(finding.end_line - 1)
        return types.Range(start, end)

    def get_lines_range(self, line_indexes: range, include_line_ending: bool) -> types.Range:
        """Return the range of the lines at `line_indexes`, optionally with the last one's line ending."""
        if include_line_ending and line_indexes.stop < len(self._lines):
            end = self._get_position(line_indexes.stop, 0)
        else:
            end = self._get_line_end(line_indexes.stop - 1)
        return types.Range(self._get_position(line_indexes.start, 0), end)

    def _get_line_end(self, line_index: int) -> types.Position:
        return self._get_position(line_index, len(self._lines[line_index]))

    def _get_position(self, line_index: int, offset: int) -> types.Position:
        """Return the position of the character at `offset` in the line at `line_index` of `content`."""
        prefix = self._lines[line_index][:offset]
        if line_index == 0 and self._has_byte_order_mark:
            prefix = _BYTE_ORDER_MARK + prefix
        editor_line = line_index
        # A lone carriage return ends a line in an editor, but not in git.
        if self._has_lone_carriage_return:
            editor_line += sum(line.count("\r") for line in self._lines[:line_index]) + prefix.count("\r")
        return types.Position(editor_line, self._codec.client_num_units(prefix.rpartition("\r")[2]))
