"""Which columns of a table are the keys of a parameter, and which hold its values.

A long table has a key column for each set and one column of values. In a wide table, one set has no column:
its members are the remaining headers. A column of numbers that looks like data is not taken as a key.
"""

from __future__ import annotations

from dataclasses import dataclass

from fuzzydsl.data.arrangement import doubts
from fuzzydsl.data.arrangement.clues import Clues, are_a_series, resembles
from fuzzydsl.data.arrangement.point_columns import PointColumns, point_columns
from fuzzydsl.data.periods import is_period_name
from fuzzydsl.data.sheets import UNNAMED_INDEX, Grid
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, counted, listing
from fuzzydsl.values.table import Sheet, Table


@dataclass(frozen=True)
class Roles:
    """`keys` has the column of each set that has one. A set that has none, and is not `wide`, counts the rows."""

    keys: dict[int, str]
    values: tuple[str, ...] | PointColumns
    wide: int | None = None


def roles_of(table: Table, target: Target, rows_count: bool = False) -> Roles:
    """`rows_count` says that rows with no label are known by their position, as in a data frame."""
    return _Casting(table, target, rows_count).roles()


def has_columns_for(sheet: Sheet, parameter: str) -> bool:
    return bool(_columns_of(sheet, parameter))


def _columns_of(sheet: Sheet, parameter: str) -> set[str]:
    """The column named like a parameter, or else those that would be its points."""
    points = point_columns(sheet, parameter)
    return points.headers if points else set(filter(None, [sheet.find(parameter)]))


class _Casting:
    """Gives out the `free` columns one at a time. `named` is the one that is named for the values."""

    def __init__(self, table: Table, target: Target, rows_count: bool) -> None:
        assert isinstance(table.sheet, Grid)
        self.sheet, self.target, self.rows_count = table.sheet, target, rows_count
        self.clues, self.given = Clues(self.sheet, target), table.key_headers
        self.points = point_columns(self.sheet, target.name) if target.is_fuzzy else None
        self.keys: dict[int, str] = {}
        self.named = self.sheet.find(target.name)
        own = self.points.headers if self.points else {self.named}
        others = {header for name in target.taken for header in _columns_of(self.sheet, name)} - own
        self.free = [header for header in self.sheet.headers if header not in others or header in self.given]

    def roles(self) -> Roles:
        self._key_by_name()
        if self.given:
            return self._with_given_keys()
        self._key_by_dates()
        self._drop_row_numbers()
        self._put_labels_first()
        if not self._unkeyed():
            return self._long()
        *leading, last = self._unkeyed()
        for axis in leading:
            header = self._next_key()
            if header and self._labels_rows(header, axis, last):
                self._assign(axis, header)
            elif len(self.target.axes) == 2 and (self.rows_count or self.clues.are_members(self.free, last)):
                return self._wide(last)
            else:
                raise doubts.no_key(self.sheet, self.target, axis, header)
        return self._one_set() if len(self.target.axes) == 1 else self._long_or_wide(last)

    def _key_by_name(self) -> None:
        """A column named like a set is its key, and so is a column of words with a longer form of that name."""
        axes, candidates = self.target.axes, self.given or self.sheet.headers
        distinct = [axis for axis, name in enumerate(axes) if axes.count(name) == 1]
        for axis in distinct:
            header = self.sheet.find(axes[axis])
            is_value = header == self.named and header != axes[axis]  # as "t" is for `t[T]`
            if header in candidates and header in self.free and not is_value:
                self._assign(axis, header)
        for axis in distinct:
            alike = [header for header in candidates if header in self.free and resembles(header, axes[axis])]
            if axis not in self.keys and len(alike) == 1 and alike[0] != self.named and self.clues.has_words(alike[0]):
                self._assign(axis, alike[0])
        if not self.named and self.target.kind and self.sheet.find(self.target.kind) in self.free:
            self.named = None if self.target.is_numeric else self.sheet.find(self.target.kind)

    def _key_by_dates(self) -> None:
        """A set of periods takes the only column of dates, wherever it stands."""
        periods = [axis for axis in self._unkeyed() if is_period_name(self.target.axes[axis])]
        dated = [header for header in self.free if periods and header != self.named and self.clues.has_dates(header)]
        if len(periods) == len(dated) == 1:
            self._assign(periods[0], dated[0])

    def _put_labels_first(self) -> None:
        """Among columns of data, the only one of words labels the rows, wherever it stands."""
        clues, first = self.clues, self._next_key()
        if not (first and self._unkeyed() and self.target.is_numeric):
            return
        axis, words = self._unkeyed()[0], [header for header in self.free if clues.has_words(header)]
        if len(words) != 1 or words[0] in (first, self.named) or clues.are_members(words, self._unkeyed()[-1]):
            return
        is_label = clues.has_prose(words[0]) or clues.has_dates(words[0])
        if is_label and not (clues.is_named_as_key(first, axis) or clues.is_coded(first, axis)):
            self.free.sort(key=lambda header: header not in words)

    def _with_given_keys(self) -> Roles:
        spare, unkeyed = [header for header in self.given if header in self.free], self._unkeyed()
        if len(unkeyed) - len(spare) not in (0, 1) or (len(unkeyed) > len(spare) and self.free == [*spare, self.named]):
            sets = counted(len(self.target.axes), "set")
            message = f"{self.target} has {sets}, but the data have {counted(len(self.given), 'key')}"
            raise DataError(f"{message}: {listing(self.given)}", place=self.sheet.name, help="give a key for each set")
        for axis, header in zip(unkeyed, spare, strict=False):
            self._assign(axis, header)
        self.free = [header for header in self.free if header not in self.sheet.index_headers]
        return self._wide(unkeyed[-1]) if len(unkeyed) > len(spare) else self._long()

    def _drop_row_numbers(self) -> None:
        """The unnamed index that pandas leaves is a key only if it has labels that no other column could replace."""
        if self.sheet.index_headers != (UNNAMED_INDEX,) or self.free[:1] != [UNNAMED_INDEX] or len(self.free) < 2:
            return
        if self.clues.has_words(UNNAMED_INDEX):
            return
        labelled = self.keys or (len(self.free) > 2 and self.clues.has_words(self.free[1]))
        counts = self.clues.counts_rows(UNNAMED_INDEX, start=0)
        if labelled or (counts and not (self.target.axes and self.clues.has_members(UNNAMED_INDEX, 0))):
            self.free.remove(UNNAMED_INDEX)
            self.rows_count = True

    def _labels_rows(self, header: str, axis: int, last: int) -> bool:
        """Whether a column is a key, where it could also be the first column of a matrix."""
        clues, rest = self.clues, [other for other in self.free if other != header]
        if header in self.sheet.index_headers:
            return True
        if clues.are_members(self.free, last) or (clues.are_members([header], last) and not clues.has_words(header)):
            return False
        if clues.has_words(header) or clues.is_named_as_key(header, axis):
            return True
        if not self.rows_count and clues.may_name_rows(header) and not are_a_series(self.free):
            return True
        if not (clues.is_coded(header, axis) or clues.are_members(rest, last)):
            return False
        stands_out = are_a_series(rest) and not are_a_series(self.free) and not self.rows_count
        return stands_out or clues.are_members(rest, last) or self._starts_long_table(header, rest, last)

    def _starts_long_table(self, header: str, rest: list[str], last: int) -> bool:
        """Whether a column's labels recur, and the next column tells its rows apart."""
        clues, unkeyed = self.clues, len(self._unkeyed())
        if len(rest) < unkeyed or not clues.repeat([header]):
            return False
        if clues.has_words(rest[0]) or clues.is_named_as_key(rest[0], last):
            return True
        has_values = self.named or self.points or (len(rest) == unkeyed and not self.rows_count)
        is_grid = clues.is_coded(rest[0], last) and not clues.repeat(
            [*self.keys.values(), header, *rest[: unkeyed - 1]]
        )
        return bool(has_values) and is_grid and not are_a_series(self.free)

    def _one_set(self) -> Roles:
        """One column of values with or without a key, or else one row under the members."""
        clues, header = self.clues, self._next_key()
        if self.sheet.size == 1 and clues.are_members(self.free, 0):
            return self._wide(0)
        if header is None or len(self.free) == 1:
            return self._long()
        is_row = self.sheet.size == 1 and not (self.named or self.points) and clues.are_alike(self.free)
        if is_row and not clues.is_named_as_key(header, 0) and not clues.has_members(header, 0):
            if len(self.free) == 2 and clues.has_words(header) and not are_a_series(self.free):
                raise doubts.both_fit(self.sheet, self.target, 0, header)
            return self._wide(0)
        if not (clues.has_words(header) or clues.is_named_as_key(header, 0)):
            if self.rows_count and (self.named or self.points) and not clues.has_members(header, 0):
                return self._long()
            if not (clues.is_coded(header, 0) or (clues.may_name_rows(header) and not self.rows_count)):
                raise doubts.no_key(self.sheet, self.target, 0, header)
        return self._long(0, header)

    def _long_or_wide(self, axis: int) -> Roles:
        """Only one set of several is still without a column."""
        clues, header = self.clues, self._next_key()
        if header is None or clues.are_members(self.free, axis):
            return self._wide(axis)
        fits_wide = clues.are_alike(self.free) and not clues.repeat(list(self.keys.values()))
        if not (self.named or self.points or len(self.free) == 2):
            return self._long(axis, header) if clues.has_words(header) and not fits_wide else self._wide(axis)
        precedes_a_key = axis < max(self.keys) and clues.has_words(header) and not are_a_series(self.free)
        if precedes_a_key or clues.is_named_as_key(header, axis) or clues.has_members(header, axis):
            return self._long(axis, header)
        if not fits_wide and (
            clues.has_words(header) or (clues.is_coded(header, axis) and not are_a_series(self.free))
        ):
            return self._long(axis, header)
        fits_long = clues.has_words(header) or (self.named == self.free[-1] and clues.is_coded(header, axis))
        if fits_wide and fits_long and self.target.members[axis] is None and not are_a_series(self.free):
            raise doubts.both_fit(self.sheet, self.target, axis, header)
        return self._wide(axis)

    def _long(self, axis: int = 0, key: str | None = None) -> Roles:
        if key:
            self._assign(axis, key)
        if self.points:
            return Roles(self.keys, self.points)
        left = [header for header in self.free if header not in self.sheet.index_headers] or self.free
        if self.target.is_numeric and not self.named:
            left = [header for header in left if not self.clues.has_prose(header)] or left
        if self.named or len(left) == 1:
            return Roles(self.keys, (self.named or left[0],))
        raise doubts.no_values(self.sheet, self.target, list(self.keys.values()), left)

    def _wide(self, axis: int) -> Roles:
        if not self.free or self.points:
            raise doubts.no_key(self.sheet, self.target, axis, None)
        return Roles(self.keys, tuple(self.free), axis)

    def _unkeyed(self) -> list[int]:
        return [axis for axis in range(len(self.target.axes)) if axis not in self.keys]

    def _next_key(self) -> str | None:
        values = self.points.headers if self.points else {self.named}
        return next((header for header in self.free if header not in values), None)

    def _assign(self, axis: int, header: str) -> None:
        self.keys[axis] = header
        self.free.remove(header)
        if header == self.named:
            self.named = None
