"""Finds any of thousands of known values in one pass over a text."""

from collections.abc import Iterable, Iterator

from forereview.secret_scan.candidate import Span

# The text is sampled: a slice of _SAMPLE_LENGTH at every _SAMPLE_LENGTH-th offset. Any occurrence of a value
# of MIN_VALUE_LENGTH contains a full sample, which begins within its first _SAMPLE_LENGTH characters.
_SAMPLE_LENGTH = 4
MIN_VALUE_LENGTH = 2 * _SAMPLE_LENGTH - 1
# A longer value is indexed in chunks, so that rejecting a partial match is cheap.
_MAX_CHUNK_LENGTH = 256
# Up to this many values, `str.find` for each is faster than one pass in Python.
_MAX_DIRECT_SEARCHES = 16


class ValueIndex:
    """An index of `values` by their samples. Compiling an automaton would take longer than the scan."""

    def __init__(self, values: Iterable[str]) -> None:
        self._values: set[str] = set()
        for value in values:
            self._values.update(_split_into_chunks(value))
        # For each sample, its offset in a value and the length of that value.
        self._positions_by_sample: dict[str, set[tuple[int, int]]] = {}
        for value in self._values:
            for offset in range(_SAMPLE_LENGTH):
                sample = value[offset : offset + _SAMPLE_LENGTH]
                self._positions_by_sample.setdefault(sample, set()).add((offset, len(value)))

    def find_occurrences(self, text: str) -> Iterator[Span]:
        """Yield the span of each occurrence in `text`, in no particular order."""
        if len(self._values) <= _MAX_DIRECT_SEARCHES:
            return self._find_directly(text)
        return self._find_by_sampling(text)

    def _find_directly(self, text: str) -> Iterator[Span]:
        for value in self._values:
            start = text.find(value)
            while start >= 0:
                yield start, start + len(value)
                start = text.find(value, start + 1)

    def _find_by_sampling(self, text: str) -> Iterator[Span]:
        positions_by_sample = self._positions_by_sample
        for position in range(0, len(text), _SAMPLE_LENGTH):
            for offset, length in positions_by_sample.get(text[position : position + _SAMPLE_LENGTH], ()):
                start = position - offset
                if 0 <= start <= len(text) - length and text[start : start + length] in self._values:
                    yield start, start + length


def _split_into_chunks(value: str) -> list[str]:
    """Split `value` into chunks that overlap, so that their spans merge into one."""
    starts = range(0, len(value) - _MAX_CHUNK_LENGTH, _MAX_CHUNK_LENGTH - 1)
    chunks = [value[start : start + _MAX_CHUNK_LENGTH] for start in starts]
    chunks.append(value[-_MAX_CHUNK_LENGTH:])
    return chunks
