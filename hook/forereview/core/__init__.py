"""The data types and pure functions that all other packages share. No I/O.

Records are named tuples: a dataclass costs about a millisecond to define, and every commit pays for it.
"""
