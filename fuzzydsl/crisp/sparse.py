"""Compressed sparse rows on plain NumPy. Importing SciPy beside Pyomo would add a second to every start."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.decimals import plus, restored

# The names tell the reader the element type. NumPy's own inference of it is too weak to check.
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[Any]

# A sum this small beside its terms is what rounding leaves of an exact cancellation.
_CANCELLED = 1e-14
# From this many entries on, a needless copy costs more than the steps that avoid it.
LARGE = 1 << 20
_BATCH_ENTRIES = 1 << 16


def offsets_of(counts: Ints) -> Ints:
    """Where each of consecutive groups starts, with the total at the end."""
    offsets = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def runs(starts: Ints, counts: Ints) -> Ints:
    """The ranges `start, ..., start + count - 1`, one after another."""
    ends = counts.cumsum()
    return (starts - ends + counts).repeat(counts) + np.arange(ends[-1] if len(ends) else 0)


def owners_of(counts: Ints) -> Ints:
    """The group of each entry."""
    return np.arange(len(counts)).repeat(counts)


def group_sums(values: Floats, offsets: Ints) -> Floats:
    """Sums of consecutive groups. `np.add.reduceat` alone is wrong for an empty group."""
    filled = offsets[1:] > offsets[:-1]
    if len(values) and filled.all():
        return np.add.reduceat(values, offsets[:-1])
    sums = np.zeros(len(filled))
    if len(values):
        sums[filled] = np.add.reduceat(values, offsets[:-1][filled])
    return sums


def _sums_and_sizes(slots: Ints, weights: Floats, count: int) -> tuple[Floats, Floats]:
    """For each slot, the sum of its weights and of their magnitudes. `bincount` makes whole copies to do it."""
    if len(slots) < LARGE:
        return np.bincount(slots, weights, count), np.bincount(slots, np.abs(weights), count)
    sums, sizes = np.zeros(count), np.zeros(count)
    for first in range(0, len(slots), _BATCH_ENTRIES):
        own = slice(first, first + _BATCH_ENTRIES)
        places, part = slots[own].astype(np.intp), weights[own]
        with np.errstate(over="ignore", invalid="ignore"):
            np.add.at(sums, places, part)
            np.add.at(sizes, places, np.abs(part))
    return sums, sizes


class SparseRows:
    """Rows of (column, weight) entries. A column may repeat within a row until `merged`. Never changed in place.

    When every row has `width` entries, most operations are a reshape, so that case keeps no offsets.
    """

    __slots__ = ("_starts", "columns", "count", "weights", "width")

    def __init__(self, starts: Ints, columns: Ints, weights: Floats) -> None:
        self._starts: Ints | None = starts
        self.columns, self.weights = columns, weights
        self.count = len(starts) - 1
        self.width: int | None = None

    @classmethod
    def uniform(cls, count: int, width: int, columns: Ints, weights: Floats) -> SparseRows:
        rows = cls.__new__(cls)
        rows._starts, rows.columns, rows.weights, rows.count, rows.width = None, columns, weights, count, width
        return rows

    @classmethod
    def empty(cls, count: int) -> SparseRows:
        return cls.uniform(count, 0, np.zeros(0, dtype=np.int32), np.zeros(0))

    @classmethod
    def units(cls, columns: Ints) -> SparseRows:
        """One row for each column, with weight 1."""
        return cls.uniform(len(columns), 1, columns.astype(np.int32), np.ones(len(columns)))

    @classmethod
    def from_dense(cls, matrix: Floats) -> SparseRows:
        present = matrix != 0
        return cls(offsets_of(present.sum(axis=1)), present.nonzero()[1].astype(np.int32), matrix[present])

    @classmethod
    def stack(cls, parts: Sequence[SparseRows]) -> SparseRows:
        if len(parts) <= 1:
            return parts[0] if parts else cls.empty(0)
        columns = np.concatenate([part.columns for part in parts])
        return cls._stacked(parts, columns, np.concatenate([part.weights for part in parts]))

    @classmethod
    def stack_shared(cls, parts: Sequence[SparseRows]) -> SparseRows:
        """The stack of the parts. Each large part then keeps its entries in it, so that the matrix is held once."""
        sizes = [len(part.columns) for part in parts]
        if len(parts) <= 1 or max(sizes) < LARGE:
            return cls.stack(parts)
        offsets = offsets_of(np.array(sizes))
        columns, weights = np.empty(offsets[-1], np.int32), np.empty(offsets[-1])
        for name, whole in (("weights", weights), ("columns", columns)):
            for part, own in zip(parts, map(slice, offsets[:-1], offsets[1:]), strict=True):
                whole[own] = getattr(part, name)
                if len(part.columns) >= LARGE:  # a branch's few rows must not keep a whole stack alive
                    setattr(part, name, whole[own])
        return cls._stacked(parts, columns, weights)

    @classmethod
    def _stacked(cls, parts: Sequence[SparseRows], columns: Ints, weights: Floats) -> SparseRows:
        width = parts[0].width
        if width is not None and all(part.width == width for part in parts):
            return cls.uniform(sum(part.count for part in parts), width, columns, weights)
        return cls(offsets_of(np.concatenate([part.counts for part in parts])), columns, weights)

    def __len__(self) -> int:
        return self.count

    @property
    def starts(self) -> Ints:
        if self._starts is None:
            self._starts = np.arange(self.count + 1) * (self.width or 0)
        return self._starts

    @property
    def counts(self) -> Ints:
        return np.full(self.count, self.width) if self.width is not None else self.starts[1:] - self.starts[:-1]

    def spread(self, per_row: NDArray[Any]) -> NDArray[Any]:
        """One value for each row, repeated for each of its entries."""
        return per_row if self.width == 1 else per_row.repeat(self.counts if self.width is None else self.width)

    def with_entries(self, columns: Ints, weights: Floats) -> SparseRows:
        """Rows of the same lengths."""
        if self.width is not None:
            return SparseRows.uniform(self.count, self.width, columns, weights)
        return SparseRows(self.starts, columns, weights)

    def take(self, rows: Ints) -> SparseRows:
        if self.width is not None:
            shape = (self.count, self.width)
            columns, weights = (entries.reshape(shape).take(rows, 0) for entries in (self.columns, self.weights))
            return SparseRows.uniform(len(rows), self.width, columns.ravel(), weights.ravel())
        starts = self.starts[rows]
        counts = self.starts[rows + 1] - starts
        entries = runs(starts, counts)
        return SparseRows(offsets_of(counts), self.columns[entries], self.weights[entries])

    def batches(self) -> Iterator[slice]:
        """Runs of rows whose entries, on average, fit in the processor's cache."""
        step = max(1, _BATCH_ENTRIES * self.count // (len(self.columns) + 1))
        return (slice(first, min(first + step, self.count)) for first in range(0, self.count, step))

    def sliced(self, rows: slice) -> SparseRows:
        """A run of rows, with no entry copied."""
        if self.width is not None:
            own = slice(rows.start * self.width, rows.stop * self.width)
            return SparseRows.uniform(rows.stop - rows.start, self.width, self.columns[own], self.weights[own])
        edges = self.starts[rows.start : rows.stop + 1]
        own = slice(edges[0], edges[-1])
        return SparseRows(edges - edges[0], self.columns[own], self.weights[own])

    def scaled(self, factors: Floats) -> SparseRows:
        """Each row times its factor, or all rows times a single one."""
        if len(factors) == 1:
            return self.with_entries(self.columns, self.weights * factors)
        weights = self.spread(factors).astype(float, copy=self.width == 1)
        return self.with_entries(self.columns, np.multiply(weights, self.weights, out=weights))

    def same_pattern(self, other: SparseRows) -> bool:
        if self.width != other.width or len(self.columns) != len(other.columns):
            return False
        if self.width is None and not np.array_equal(self.starts, other.starts):
            return False
        return self.columns is other.columns or bool((self.columns == other.columns).all())

    def plus(self, other: SparseRows) -> SparseRows:
        if not len(other.columns) or not len(self.columns):
            return self if len(self.columns) else other
        if self.same_pattern(other):
            return self.with_entries(self.columns, plus(self.weights, other.weights))
        if self.width is not None and other.width is not None:
            columns, weights = (
                np.concatenate([left.reshape(self.count, -1), right.reshape(self.count, -1)], axis=1).ravel()
                for left, right in ((self.columns, other.columns), (self.weights, other.weights))
            )
            return SparseRows.uniform(self.count, self.width + other.width, columns, weights)
        starts = self.starts + other.starts
        columns, weights = np.empty(starts[-1], dtype=np.int32), np.empty(starts[-1])
        for part, before in ((self, other.starts[:-1]), (other, self.starts[1:])):
            places = np.arange(len(part.columns)) + part.spread(before)
            columns[places], weights[places] = part.columns, part.weights
        return SparseRows(starts, columns, weights)

    def grouped(self, offsets: Ints) -> SparseRows:
        """Consecutive groups of rows, each added into one row."""
        sizes = offsets[1:] - offsets[:-1]
        if self.width is not None and len(sizes) and (sizes == sizes[0]).all():
            return SparseRows.uniform(len(sizes), self.width * int(sizes[0]), self.columns, self.weights)
        return SparseRows(self.starts[offsets], self.columns, self.weights)

    def keeping(self, kept: Bools) -> SparseRows:
        """The rows with only the entries marked as kept."""
        if kept.all():
            return self
        if self.width is not None:
            by_row = kept.reshape(self.count, self.width)
            if (by_row == by_row[0]).all():
                return SparseRows.uniform(self.count, int(by_row[0].sum()), self.columns[kept], self.weights[kept])
        dropped_before = np.searchsorted(np.flatnonzero(~kept), self.starts)
        return SparseRows(self.starts - dropped_before, self.columns[kept], self.weights[kept])

    def merged(self) -> SparseRows:
        """The canonical form: in each row the columns ascend, none repeats, and no weight is 0."""
        if not len(self.columns):
            return self
        if self._ascending():
            return self.keeping(self.weights != 0)
        column_count = int(self.columns.max()) + 1
        keys = self.columns if self.count == 1 else self.spread(np.arange(self.count) * column_count) + self.columns
        if self.count * column_count <= 4 * len(keys):
            distinct, slots = np.arange(self.count * column_count), keys
        else:
            distinct, slots = np.unique(keys, return_inverse=True)
        sums, sizes = _sums_and_sizes(slots, self.weights, len(distinct))
        kept = ~(np.abs(sums) < _CANCELLED * sizes) & (sums != 0)
        rows, columns = np.divmod(distinct[kept], column_count)
        weights = restored(sums[kept], sizes[kept])
        return SparseRows(offsets_of(np.bincount(rows, minlength=self.count)), columns.astype(np.int32), weights)

    def _ascending(self) -> bool:
        if self.width == 1:
            return True
        rising = np.ones(len(self.columns) + 1, dtype=bool)
        np.greater(self.columns[1:], self.columns[:-1], out=rising[1:-1])
        rising[self.starts] = True
        return bool(rising.all())

    def row_sums(self, per_entry: Floats) -> Floats:
        return group_sums(per_entry, self.starts)

    def dot(self, values: Floats) -> Floats:
        """The matrix times a vector of column values."""
        return self.row_sums(self.weights * values[self.columns])

    def column_sums(self, per_row: Floats, column_count: int) -> Floats:
        """The transposed matrix times a vector of row values."""
        return np.bincount(self.columns, self.weights * self.spread(per_row), column_count).astype(np.float64)

    def transposed(self, column_count: int) -> SparseRows:
        order = np.argsort(self.columns, kind="stable")
        rows = self.spread(np.arange(self.count, dtype=np.int32))
        return SparseRows(
            offsets_of(np.bincount(self.columns, minlength=column_count)), rows[order], self.weights[order]
        )

    def dense(self, column_count: int) -> Floats:
        keys = self.spread(np.arange(self.count) * column_count) + self.columns
        sums = np.bincount(keys, self.weights, self.count * column_count).astype(np.float64, copy=False)
        return sums.reshape(self.count, column_count)
