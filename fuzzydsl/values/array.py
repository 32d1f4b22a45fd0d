"""Labelled arrays, and the flat groups of entries that they are built from and taken apart into."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp.sparse import Ints, offsets_of, owners_of, runs
from fuzzydsl.errors import FuzzyError, ModelError
from fuzzydsl.values.labels import Labels, LabelSet, joint_codes
from fuzzydsl.values.ragged import Hesitant, Sets, numbered, taken_groups
from fuzzydsl.values.value import Value, expand

Reading = TypeVar("Reading")
_LARGEST_KEY = 2**62


@dataclass(frozen=True, eq=False)
class Group:
    """For each row, the labelled items `offsets[r]:offsets[r + 1]`. `names` are the indices of a generator.

    If it `is_ordered`, each row's items are in the order of its own loop, whatever that of the labels' set.
    """

    offsets: Ints
    labels: tuple[Labels, ...]
    items: Value
    names: tuple[str, ...] = ()
    is_ordered: bool = False

    @staticmethod
    def of(value: Array | Sets | Hesitant) -> Group:
        match value:
            case Array():
                return value.group()
            case Sets():
                return Group(value.offsets, (value.members,), value.members)
            case Hesitant():
                return Group(value.offsets, (numbered(value.offsets),), value.numbers)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def total(self) -> int:
        return int(self.offsets[-1])

    @cached_property
    def counts(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def owners(self) -> Ints:
        return owners_of(self.counts)

    def full_items(self) -> Value:
        return expand(self.items, self.total)

    def take(self, rows: Ints) -> Group:
        offsets, entries = taken_groups(self.offsets, rows)
        labels = tuple(labels.take(entries) for labels in self.labels)
        return Group(offsets, labels, self.full_items().take(entries), self.names, self.is_ordered)

    def read(self, reader: Callable[[Value], Reading]) -> Reading:
        """Apply a reader to the items. An error in one of them names its labels, and the row that it belongs to."""
        try:
            return reader(self.full_items())
        except FuzzyError as error:
            if self.total:
                entry = (error.row or 0) % self.total
                if self.labels and error.row is not None:
                    error.trail.append(f"at the entry {', '.join(labels.text(entry) for labels in self.labels)}")
                error.row = int(self.owners[entry])
            raise

    def deeper(self) -> Group:
        """Where the items are arrays: their entries, under both the outer and the inner labels."""
        assert isinstance(self.items, Array)
        inner = expand(self.items, self.total).group()
        labels = tuple(labels.take(inner.owners) for labels in self.labels) + inner.labels
        return Group(inner.offsets[self.offsets], labels, inner.items)

    def leaves(self) -> Group:
        """The same with every nested array opened."""
        return self.deeper().leaves() if isinstance(self.items, Array) else self

    def split(self) -> Group:
        """The same with each compound label taken apart."""
        return replace(self, labels=tuple(part for labels in self.labels for part in labels.split()))


@dataclass(frozen=True, eq=False)
class Array:
    """Cells labelled by the members of `axes`.

    The entry with given codes has the key `base + ravel(codes)`. Each row has its own `base`, so taking a row of
    a matrix copies no cell. A dense array keeps the cell of key k at position k; a sparse one lists its `keys`.
    If it comes from a group that `is_ordered`, `turns` gives each cell's place there, unless that is its own.
    """

    axes: tuple[LabelSet, ...]
    cells: Value
    keys: Ints | None = None
    base: Ints = field(default_factory=lambda: np.zeros(1, dtype=np.int64))
    is_ordered: bool = False
    turns: Ints | None = None

    @staticmethod
    def of(group: Group) -> Array:
        """No row of the group may have the same labels twice."""
        axes = tuple(labels.set for labels in group.labels)
        size = math.prod(axis.size for axis in axes)
        if size * len(group) >= _LARGEST_KEY:
            raise ModelError("this value has too many combinations of indices", help="index it by the rows of a table")
        base, cells = np.arange(len(group)) * size, group.full_items()
        keys = joint_codes(group.labels) if len(group) == 1 else base[group.owners] + joint_codes(group.labels)
        turns = None
        if (keys[1:] < keys[:-1]).any():
            order = np.argsort(keys, kind="stable")
            keys, cells = keys[order], cells.take(order)
            turns = order if group.is_ordered else None
        return Array(axes, cells, None if len(keys) == size * len(group) else keys, base, group.is_ordered, turns)

    @staticmethod
    def over(labels: Sequence[Labels], cells: Value) -> Array:
        """One array, with a cell for each combination listed."""
        return Array.of(Group(np.array([0, len(labels[0])]), tuple(labels), cells))

    def __len__(self) -> int:
        return len(self.base)

    def take(self, rows: Ints) -> Array:
        return Array(self.axes, self.cells, self.keys, self.base.take(rows), self.is_ordered, self.turns)

    @property
    def size(self) -> int:
        return math.prod(axis.size for axis in self.axes)

    def along_first(self, codes: Ints) -> Array:
        """The part with these codes on the first axis."""
        stride = math.prod([axis.size for axis in self.axes[1:]])
        steps = np.asarray(codes if stride == 1 else codes * stride, dtype=np.int64)
        is_whole = len(self.base) == 1 and not self.base[0]
        return Array(self.axes[1:], self.cells, self.keys, steps if is_whole else self.base + steps)

    def positions(self) -> Ints:
        """Once no axis is left: where each row's cell is, or -1 if it has none."""
        if self.keys is None:
            return self.base
        if not len(self.keys):
            return np.full(len(self), -1)
        places = np.searchsorted(self.keys, self.base).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == self.base, places, -1)

    def layout(self) -> tuple[Ints, tuple[Labels, ...], Ints]:
        """The offsets of each row's entries, their labels, and their positions among the cells."""
        if self.keys is None:
            starts, counts = self.base, np.full(len(self), self.size)
        else:
            starts = np.searchsorted(self.keys, self.base)
            counts = np.searchsorted(self.keys, self.base + self.size) - starts
        offsets = offsets_of(counts)
        limits.enforce("rows", offsets[-1], "this expands to {} combinations of indices")
        positions = runs(starts, counts)
        if self.turns is not None:
            positions = positions[np.lexsort((self.turns[positions], owners_of(counts)))]
        rest = (positions if self.keys is None else self.keys[positions]) - self.base.repeat(counts)
        labels = []
        for axis in self.axes[:0:-1]:
            rest, codes = np.divmod(rest, max(axis.size, 1))
            labels.append(Labels(axis, codes))
        return offsets, (Labels(self.axes[0], rest), *labels[::-1]), positions

    def group(self) -> Group:
        offsets, labels, positions = self.layout()
        return Group(offsets, labels, self.cells.take(positions), is_ordered=self.is_ordered)

    @cached_property
    def flat(self) -> Array:
        """The same entries with nested arrays and compound labels spread over axes of their own."""
        if isinstance(self.cells, Array) or any(axis.parts for axis in self.axes):
            return Array.of(self.group().leaves().split())
        return self
