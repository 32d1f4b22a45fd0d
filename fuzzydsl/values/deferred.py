"""Cells that are computed when something first reads them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.values.merging import concatenate, scattered
from fuzzydsl.values.value import Value, expand


class Unfinished(Exception):
    """These `reads`, of all that were asked for at once, are of `cells` that a recurrence has yet to work out."""

    def __init__(self, reads: Ints, cells: Ints) -> None:
        super().__init__()
        self.reads, self.cells = reads, cells
        self.reader: object = None  # the scope, if the reads are its rows


class Stored:
    """Serves as the cells of an array while they are filled in."""

    def __init__(self, count: int) -> None:
        self._slots = np.full(count, -1)  # each cell's place in the order of storing
        self._chunks: list[Value] = []
        self._ends: list[int] = [0]

    def __len__(self) -> int:
        return len(self._slots)

    def missing(self) -> Ints:
        return np.flatnonzero(self._slots < 0)

    def store(self, positions: Ints, value: Value) -> None:
        self._slots[positions] = np.arange(self._ends[-1], self._ends[-1] + len(positions))
        self._ends.append(self._ends[-1] + len(positions))
        self._chunks.append(expand(value, len(positions)))
        # Joining chunks of like size keeps them few, so storing one cell at a time stays near linear.
        while len(self._chunks) > 1 and len(self._chunks[-2]) <= len(self._chunks[-1]):
            self._chunks[-2:] = [concatenate(self._chunks[-2:])]
            del self._ends[-2]

    def take(self, positions: Ints) -> Value:
        if not len(positions):
            return np.zeros(0)
        slots = self._slots[positions]
        if slots.min() < 0:
            self._fill(positions, np.flatnonzero(slots < 0))
            slots = self._slots[positions]
        if len(self._chunks) == 1:
            return self._chunks[0].take(slots)
        chunks = np.searchsorted(self._ends, slots, side="right") - 1
        pieces = ((chunk, np.flatnonzero(chunks == chunk)) for chunk in set(chunks.tolist()))
        return scattered([(rows, self._chunks[c].take(slots[rows] - self._ends[c])) for c, rows in pieces])

    def _fill(self, positions: Ints, reads: Ints) -> None:
        raise Unfinished(reads, positions[reads])


class Deferred(Stored):
    """`compute` gets ascending positions, each at most once."""

    def __init__(self, count: int, compute: Callable[[Ints], Value]) -> None:
        super().__init__(count)
        self._compute = compute

    def _fill(self, positions: Ints, reads: Ints) -> None:
        missing = np.unique(positions[reads])
        self.store(missing, self._compute(missing))
