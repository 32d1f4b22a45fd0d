"""Values that hold a list for each row: sets, and hesitant values."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints, offsets_of, owners_of, runs
from fuzzydsl.values.labels import Labels, LabelSet, distinct


def taken_groups(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The offsets of the chosen groups when laid end to end, and the entries that they hold."""
    starts = offsets[rows]
    counts = offsets[rows + 1] - starts
    return offsets_of(counts), runs(starts, counts)


def places_in_groups(offsets: Ints) -> Ints:
    """Each entry's position in its group, from 0."""
    return np.arange(offsets[-1]) - offsets[:-1].repeat(np.diff(offsets))


def numbered(offsets: Ints, positional: bool = False) -> Labels:
    """Labels 1, 2, ... for the entries of each group."""
    longest = int(np.diff(offsets).max(initial=0))
    return Labels(LabelSet.counting(longest, positional=positional), places_in_groups(offsets))


@dataclass(frozen=True, eq=False)
class Sets:
    """A set for each row. Row `r` has the distinct members `offsets[r]:offsets[r + 1]`."""

    offsets: Ints
    members: Labels

    @staticmethod
    def of(labels: LabelSet) -> Sets:
        return Sets(np.array([0, labels.size]), labels.everyone)

    @staticmethod
    def collect(offsets: Ints, members: Labels) -> Sets:
        """Each group's distinct labels, in order of first appearance."""
        if len(offsets) == 2:
            return Sets.of(members.compacted().set)
        owners = owners_of(np.diff(offsets))
        first, _ = distinct(owners * members.set.size + members.codes)
        return Sets(offsets_of(np.bincount(owners[first], minlength=len(offsets) - 1)), members.take(first))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Ints) -> Sets:
        offsets, entries = taken_groups(self.offsets, rows)
        return Sets(offsets, self.members.take(entries))

    def pooled(self) -> Sets:
        """The same sets, drawn from one whose order is known not to be that of each."""
        return Sets(self.offsets, self.members.pooled())

    def single(self) -> LabelSet:
        """The set of a value with one row."""
        whole = self.members is self.members.set.everyone
        return self.members.set if whole else self.members.set.subset(self.members.codes)


@dataclass(frozen=True, eq=False)
class Hesitant:
    """A sorted list of numbers for each row, repeats kept."""

    offsets: Ints
    numbers: Floats

    @staticmethod
    def collect(offsets: Ints, numbers: Floats) -> Hesitant:
        return Hesitant(offsets, sorted_groups(offsets, numbers))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Ints) -> Hesitant:
        offsets, entries = taken_groups(self.offsets, rows)
        return Hesitant(offsets, self.numbers[entries])


def sorted_groups(offsets: Ints, numbers: Floats) -> Floats:
    return numbers[np.lexsort((numbers, owners_of(np.diff(offsets))))]
