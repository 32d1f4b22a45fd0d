"""Ordered sets of labels, and vectors of their members. A label becomes an integer code once, when data are bound."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.problem import Index, Label
from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.errors import ModelError

if TYPE_CHECKING:
    from fuzzydsl.values.table import Cells

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{0,11}[1-9])?")
_LARGEST_EXACT = 2.0**53
_REMEMBERED_TRANSLATIONS = 8


def canonical(label: object) -> Label:
    """One form for each label: `"7"`, `7` and `7.0` are the same, while `"007"` and `"1.10"` stay as typed."""
    if isinstance(label, str):
        if not _PLAIN_NUMBER.fullmatch(label):
            return label
        number = canonical(float(label))
        return number if str(number) == label else label
    if isinstance(label, bool | np.bool_):
        return "true" if label else "false"
    if isinstance(label, int | np.integer):
        return int(label)
    if isinstance(label, float | np.floating):
        # Rounding lets 0.1 * 3 find the member 0.3.
        rounded = float(label) if label % 1 == 0 else float(f"{label:.12g}")
        return int(rounded) if rounded % 1 == 0 and abs(rounded) < _LARGEST_EXACT else rounded
    return str(label)


def _unrounded(given: object, label: Label) -> object:
    """A label stands for the number that it was made from, unless that is a decimal but for rounding."""
    is_cut_short = isinstance(given, float) and isinstance(label, float) and abs(given - label) > 1e-15 * abs(label)
    return given if is_cut_short else label


def objects(items: Iterable[object]) -> NDArray[Any]:
    return np.fromiter(items, dtype=object)


class LabelSet:
    """Distinct canonical labels in order: an int64 array if all are whole numbers, else an object array.

    A member of a compound set is a tuple, held as `parts`. A subset remembers its members in the `parent`.
    A `positional` set numbers the items of a plain list. The order of a set `from_data` is that of a file's rows.
    """

    def __init__(
        self,
        members: NDArray[Any] | None = None,
        *,
        parts: Sequence[Labels] = (),
        parent: Labels | None = None,
        positional: bool = False,
        from_data: bool = False,
    ) -> None:
        if members is not None:
            self.members = members
        self.size = len(parts[0]) if members is None else len(members)
        self.parts, self.parent = tuple(parts), parent
        self.positional, self.from_data = positional, from_data
        self.name: str | None = None  # of the first declaration that it was bound to
        self.resorted = False  # its periods were put in order on reading, so positions no longer match the file
        self.pooled = False  # it only gathers the members of sets that differ from row to row
        self.united: tuple[LabelSet, ...] = ()  # the sets that it is the union of
        self.cells: Cells | None = None  # the column whose distinct labels it holds, for a key of a table
        self.weights: Floats | None = None  # of its members in sums and means, if they are the weighted rows of a fit
        self._translations: dict[LabelSet, Ints] = {}

    @staticmethod
    def counting(size: int, first: int = 1, positional: bool = False) -> LabelSet:
        return LabelSet(np.arange(first, first + size), positional=positional)

    @cached_property
    def members(self) -> NDArray[Any]:
        return objects(zip(*(part.values().tolist() for part in self.parts), strict=True))

    @cached_property
    def captions(self) -> NDArray[Any]:
        """What results and messages call each member. Only the rows of a data frame differ: they go by its index."""
        if self.parent is None or self.root.captions is self.root.members:
            return self.members
        return self.parent.captions()

    @property
    def width(self) -> int:
        """The number of labels in a member."""
        return len(self.parts) or 1

    @property
    def lineage(self) -> list[LabelSet]:
        """This set, then each that it is a subset of."""
        return [self] if self.parent is None else [self, *self.parent.set.lineage]

    @property
    def is_resorted(self) -> bool:
        """Whether it has its order from a set that is `resorted`."""
        return any(each.resorted for each in self.lineage)

    @property
    def root(self) -> LabelSet:
        return self if self.parent is None else self.parent.set.root

    @property
    def ancestry(self) -> set[LabelSet]:
        """This set, and all that it is made from by filters and unions."""
        return set(self.lineage).union(*(side.ancestry for each in self.lineage for side in each.united))

    @cached_property
    def everyone(self) -> Labels:
        return Labels(self, np.arange(self.size))

    @cached_property
    def unrounded(self) -> NDArray[Any]:
        """The members, with all the digits of a computed number such as 1/3, which its label lacks."""
        if self.parent is None or self.root.unrounded is self.root.members:
            return self.members
        return self.parent.set.unrounded[self.parent.codes]

    @cached_property
    def numbers(self) -> Floats:
        """Each member as a number, or NaN if it is not one."""
        if self.parts:
            return np.full(self.size, np.nan)
        if self.members.dtype != object:
            return self.members.astype(float)
        if self.parent is not None and "numbers" in vars(self.root):
            return self.parent.set.numbers[self.parent.codes]
        return np.array([np.nan if isinstance(member, str) else member for member in self.unrounded], dtype=float)

    def subset(self, codes: Ints) -> LabelSet:
        """The members with these distinct codes, in their order."""
        if len(codes) == self.size and (codes == self.everyone.codes).all():
            return self
        members = None if self.parts else self.members[codes]
        parts = [part.take(codes) for part in self.parts]
        return LabelSet(members, parts=parts, parent=Labels(self, codes), from_data=self.from_data)

    def locate(self, labels: Labels) -> Ints:
        """The code of each label in this set, or -1."""
        source = labels.set
        if source is self:
            return labels.codes
        if source.parent is not None and source.parent.set is self:
            return source.parent.codes[labels.codes]
        if self.parent is not None and self.parts and source.root is self.root:
            # Rows of one table are the same rows, however their keys are spelt.
            return self._codes_in_root[labels.within(self.root).codes]
        if source not in self._translations:
            if len(self._translations) == _REMEMBERED_TRANSLATIONS:
                self._translations.clear()
            compound = source.parts or self.parts
            self._translations[source] = self.locate_parts(source.parts) if compound else self._find(source.members)
            if compound and len(source.parts) != len(self.parts):
                self._translations[source] = np.full(source.size, -1)
        return self._translations[source][labels.codes]

    def locate_parts(self, parts: Sequence[Labels]) -> Ints:
        """The code of the member with these parts, or -1."""
        if len(parts) != len(self.parts) or not parts:
            return np.full(max(map(len, parts), default=1), -1)
        codes = np.broadcast_arrays(*(own.set.locate(part) for own, part in zip(self.parts, parts, strict=True)))
        keys = np.ravel_multi_index(codes, [max(part.set.size, 1) for part in self.parts], mode="clip")
        return np.where(np.min(codes, axis=0) >= 0, _positions(*self._sorted_keys, keys), -1)

    def _find(self, members: NDArray[Any]) -> Ints:
        if object in (members.dtype, self.members.dtype):
            return np.fromiter(map(self._codes.get, members.tolist(), repeat(-1)), np.int64, len(members))
        return _positions(*self._sorted_keys, members)

    @cached_property
    def _codes_in_root(self) -> Ints:
        codes = np.full(self.root.size, -1)
        codes[self.everyone.within(self.root).codes] = np.arange(self.size)
        return codes

    @cached_property
    def _codes(self) -> dict[Label, int]:
        return dict(zip(self.members.tolist(), range(self.size), strict=True))

    @cached_property
    def _sorted_keys(self) -> tuple[Ints, Ints]:
        keys = joint_codes(self.parts) if self.parts else self.members
        order = np.argsort(keys, kind="stable")
        return keys[order], order


@dataclass(frozen=True, eq=False)
class Labels:
    """A member of one set for each row."""

    set: LabelSet
    codes: Ints

    @staticmethod
    def of(values: NDArray[Any], from_data: bool = False) -> Labels:
        """Numbers or texts as members of a new set, which has them in order of first appearance."""
        if values.dtype != object:
            first, codes = distinct(values)
            values = values[first]
            if values.dtype != bool and (values % 1 == 0).all() and (np.abs(values) < _LARGEST_EXACT).all():
                return Labels(LabelSet(values.astype(np.int64), from_data=from_data), codes)
            return Labels.of(values.astype(object), from_data).take(codes)
        labels = list(map(canonical, values.tolist()))
        numbering = {label: code for code, label in enumerate(dict.fromkeys(labels))}
        whole = all(type(label) is int and abs(label) < _LARGEST_EXACT for label in numbering)
        members = np.fromiter(numbering, np.int64 if whole else object, len(numbering))
        codes = np.fromiter(map(numbering.__getitem__, labels), np.int64, len(labels))
        found = LabelSet(members, from_data=from_data)
        if not whole and float in set(map(type, numbering)):
            found.unrounded = objects(map(_unrounded, values[distinct(codes)[0]].tolist(), numbering))
        return Labels(found, codes)

    @staticmethod
    def tuples(columns: Sequence[Labels]) -> Labels:
        """Each row's labels as one member of a new compound set. A tuple among them is spread out."""
        count = max(map(len, columns)) if all(map(len, columns)) else 0
        parts = [Labels(part.set, np.broadcast_to(part.codes, count)) for each in columns for part in each.split()]
        first, codes = distinct(parts[0].codes)
        for part in parts[1:]:
            first, codes = distinct(codes * part.set.size + part.codes)
        return Labels(LabelSet(parts=[part.take(first) for part in parts]), codes)

    def __len__(self) -> int:
        return len(self.codes)

    def within(self, ancestor: LabelSet) -> Labels:
        """The same labels, as members of a set that theirs is a subset of."""
        parent = self.set.parent
        return self if self.set is ancestor or parent is None else parent.take(self.codes).within(ancestor)

    def take(self, rows: Ints) -> Labels:
        return Labels(self.set, self.codes.take(rows))

    def values(self) -> NDArray[Any]:
        return self.set.members[self.codes]

    def captions(self) -> NDArray[Any]:
        return self.set.captions[self.codes]

    def text(self, row: int) -> str:
        """One label, for a message."""
        return ", ".join(str(part.set.captions[part.codes[row % len(part)]]) for part in self.split())

    def split(self) -> tuple[Labels, ...]:
        """The parts of compound labels, or else these labels alone."""
        return tuple(part.take(self.codes) for part in self.set.parts) or (self,)

    def present(self) -> LabelSet:
        """The members that occur, in the set's order."""
        return self.set.subset(np.flatnonzero(np.bincount(self.codes, minlength=self.set.size)))

    def pooled(self) -> Labels:
        """The same labels, in a set whose order is known not to be that of each row's own."""
        home = self.set
        pool = LabelSet(None if home.parts else home.members, parts=home.parts, parent=home.everyone)
        pool.name, pool.pooled = home.name, True
        return Labels(pool, self.codes)

    def compacted(self) -> Labels:
        """The same labels, as members of the set of those that occur, in order of first appearance."""
        first, codes = distinct(self.codes)
        return Labels(self.set.subset(self.codes[first]), codes)


def distinct(keys: NDArray[Any]) -> tuple[Ints, Ints]:
    """The row where each distinct key first appears, in order, and for each row the number of its key."""
    count = len(keys)
    if count <= 1 or (keys[1:] > keys[:-1]).all():
        return np.arange(count), np.arange(count)
    if keys.dtype.kind == "i" and keys.min() >= 0 and keys.max() < 4 * count:
        earliest = np.full(keys.max() + 1, count)
        np.minimum.at(earliest, keys, np.arange(count))
        slots = keys
    else:
        _, earliest, slots = np.unique(keys, return_index=True, return_inverse=True)
    first = np.sort(earliest[earliest < count])
    numbers = np.empty(len(earliest), dtype=np.int64)
    numbers[slots[first]] = np.arange(len(first))
    return first, numbers[slots]


def joint_codes(labels: Sequence[Labels]) -> Ints:
    """One number for each combination of labels, which sorts as the combinations do."""
    keys = labels[0].codes
    for part in labels[1:]:
        keys = keys * part.set.size + part.codes
    return keys


def united(parts: Sequence[Labels]) -> Labels:
    """The labels one after another, as members of one set: an existing one if it holds them all."""
    sets = list(dict.fromkeys(part.set for part in parts))
    home = max(sets, key=lambda candidate: candidate.size)
    codes = np.concatenate([home.locate(part) for part in parts])
    if len(sets) == 1 or (codes >= 0).all():
        return Labels(home, codes)
    if all(len(candidate.parts) == len(home.parts) > 0 for candidate in sets):
        return Labels.tuples([united(column) for column in zip(*(part.split() for part in parts), strict=True)])
    if any(candidate.parts for candidate in sets):
        advice = "give every member the same number of parts"
        raise ModelError("tuples cannot stand together with members of another length", help=advice)
    members = np.concatenate([candidate.unrounded.astype(object) for candidate in sets])
    union = Labels.of(members, any(candidate.from_data for candidate in sets)).set
    return Labels(union, np.concatenate([union.locate(part) for part in parts]))


def index_of(labels: Iterable[Labels]) -> Index:
    parts = [part for compound in labels for part in compound.split()]
    return Index(tuple(part.set.captions for part in parts), tuple(part.codes for part in parts))


def _positions(sorted_keys: Ints, order: Ints, keys: Ints) -> Ints:
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    places = np.searchsorted(sorted_keys, keys).clip(max=len(sorted_keys) - 1)
    return np.where(sorted_keys[places] == keys, order[places], -1)
