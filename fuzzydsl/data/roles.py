"""Which columns of a table are the keys of a parameter, and which hold its values.

A long table has a key column for each set and one column of values. In a wide table, one set has no column:
its members are the remaining headers.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from fuzzydsl.data.dates import date_readings
from fuzzydsl.data.matching import codes_in
from fuzzydsl.data.periods import is_period_name
from fuzzydsl.data.point_columns import PointColumns, point_columns
from fuzzydsl.data.sheets import UNNAMED_INDEX, folded, holds_words
from fuzzydsl.data.tables import first_repeat, own_labels
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, counted, listing
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.table import Table

_IDENTIFIER = re.compile(
    r"#|no\.?|nr|obs|observation|row|case|item|key|label|name|index_*|(?:.*[ _])?(?:id|code)", re.IGNORECASE
)


@dataclass(frozen=True)
class Roles:
    """`keys` has the column of each set that has one. A set that has none, and is not `wide`, counts the rows."""

    keys: dict[int, str]
    values: tuple[str, ...] | PointColumns
    wide: int | None = None


def roles_of(table: Table, target: Target, rows_count: bool = False) -> Roles:
    """`rows_count` says that rows with no label are known by their position, as in a data frame."""
    return _Casting(table, target, rows_count).roles()


class _Casting:
    def __init__(self, table: Table, target: Target, rows_count: bool) -> None:
        self.sheet, self.target, self.rows_count = table.sheet, target, rows_count
        self.given = table.key_headers
        self.points = point_columns(self.sheet, target)
        self.keys: dict[int, str] = {}
        self.named = self.sheet.find(target.name)
        others = {self.sheet.find(name) for name in target.taken} - {self.named}
        self.free = [header for header in self.sheet.headers if header not in others or header in self.given]

    def roles(self) -> Roles:
        self._key_by_name()
        if self.given:
            return self._with_given_keys()
        self._drop_row_numbers()
        unkeyed = self._unkeyed()
        if not unkeyed:
            return self._long()
        *leading, last = unkeyed
        for axis in leading:
            header = self._next_key()
            if header and self._labels_rows(header, axis, last):
                self._assign(axis, header)
            elif len(unkeyed) == 2 and not self.keys and (self.rows_count or self._are_members(self.free, last)):
                return Roles({}, tuple(self.free), last)
            else:
                raise self._no_key(axis, header)
        return self._long_or_wide(last)

    def _unkeyed(self) -> list[int]:
        return [axis for axis in range(len(self.target.axes)) if axis not in self.keys]

    def _assign(self, axis: int, header: str) -> None:
        self.keys[axis] = header
        self.free.remove(header)
        if header == self.named:
            self.named = None

    def _key_by_name(self) -> None:
        """A column named like a set is its key, and so is a column of words with a longer form of that name."""
        axes, candidates = self.target.axes, self.given or self.sheet.headers
        for axis, name in enumerate(axes):
            header = self.sheet.find(name)
            is_value = header == self.named and header != name and len(self.free) <= len(axes)
            if header in candidates and header in self.free and not is_value and axes.count(name) == 1:
                self._assign(axis, header)
        for axis in self._unkeyed():
            alike = [each for each in candidates if each in self.free and _resembles(each, axes[axis])]
            if len(alike) == 1 and alike[0] != self.named and self._has_words(alike[0]) and axes.count(axes[axis]) == 1:
                self._assign(axis, alike[0])
        if not self.named and not self.target.is_numeric and self.sheet.find(self.target.kind or "") in self.free:
            self.named = self.sheet.find(self.target.kind or "") if self.target.kind else None

    def _with_given_keys(self) -> Roles:
        spare = [header for header in self.given if header in self.free]
        unkeyed = self._unkeyed()
        if len(unkeyed) - len(spare) not in (0, 1):
            message = (
                f"{self.target} has {counted(len(self.target.axes), 'set')}, but the keys are {listing(self.given)}"
            )
            raise DataError(message, place=self.sheet.name, help="give one key for each set")
        for axis, header in zip(unkeyed, spare, strict=False):
            self._assign(axis, header)
        self.free = [header for header in self.free if header not in self.sheet.index_headers]
        return self._wide(unkeyed[-1]) if len(unkeyed) > len(spare) else self._long()

    def _drop_row_numbers(self) -> None:
        """The unnamed index that pandas leaves is a key only if it has labels that no other column could replace."""
        if self.sheet.index_headers[:1] != (UNNAMED_INDEX,) or self.free[0] != UNNAMED_INDEX or len(self.free) < 2:
            return
        if len(self.sheet.index_headers) > 1 or self._has_words(UNNAMED_INDEX):
            return
        counts = np.array_equal(self._labels(UNNAMED_INDEX).values(), np.arange(self.sheet.size))
        labelled = self.keys or (len(self.free) > 2 and self._has_words(self.free[1]))
        if counts or labelled:
            self.free.remove(UNNAMED_INDEX)
            self.rows_count = True

    def _next_key(self) -> str | None:
        values = self.points.headers if self.points else {self.named}
        return next((header for header in self.free if header not in values), None)

    def _labels_rows(self, header: str, axis: int, last: int) -> bool:
        """Whether a column is a key, where it could also be the first column of a matrix of numbers."""
        if header in self.sheet.index_headers or (self._has_words(header) and not self._are_members(self.free, last)):
            return True
        if self._are_members([header], last) or not self._can_be_key(header, axis):
            return False
        rest = [other for other in self.free if other != header]
        if self._is_named_as_key(header, axis) or self._are_members(rest, last) or any(map(self._has_words, rest[:1])):
            return True
        if self.named and len(rest) == len(self._unkeyed()) and first_repeat([self._labels(header)]):
            return True
        numbering = self._labels(header).set.members
        counts = np.array_equal(numbering, np.arange(1, len(numbering) + 1))
        return counts and not self.rows_count and _are_a_series(rest) and not _are_a_series(self.free)

    def _long_or_wide(self, axis: int) -> Roles:
        header, alone = self._next_key(), len(self.target.axes) == 1
        if alone and (header is None or len(self.free) == 1) and not self._are_members(self.free, axis):
            return self._long()
        wide = self._fits_wide(axis)
        if header is None or (wide and self._are_members(self.free, axis)):
            return self._wide(axis)
        one_value = bool(self.named or self.points) or len(self.free) == 2
        if not wide:
            if not self._can_be_key(header, axis) or (alone and self._is_measured(header, axis)):
                if alone and self.rows_count and (self.named or self.points):
                    return self._long()
                raise self._no_key(axis, header)
            if one_value or alone or self._has_words(header):
                self._assign(axis, header)
                return self._long()
            return self._wide(axis)
        known = self.target.members[axis]
        is_key = self._is_named_as_key(header, axis) or (known is not None and self._has_members(header, axis))
        if one_value and self._can_be_key(header, axis) and (is_key or self.points or self._is_before_named(header)):
            if is_key or self.points or self._has_words(header) or alone:
                self._assign(axis, header)
                return self._long()
            raise self._both_fit(axis, header)
        if one_value and self._has_words(header) and known is None and not _are_a_series(self.free):
            raise self._both_fit(axis, header)
        return self._wide(axis)

    def _is_before_named(self, header: str) -> bool:
        return self.named is not None and self.free.index(header) < self.free.index(self.named)

    def _is_measured(self, header: str, axis: int) -> bool:
        """Whether a data frame's column of numbers is more data, beside rows that its index already counts."""
        return self.rows_count and not (
            self._has_words(header) or self._is_named_as_key(header, axis) or len(self.free) == 2
        )

    def _fits_wide(self, axis: int) -> bool:
        filled = [header for header in self.free if not self.sheet.column(header).blank().all()]
        words = set(map(self._has_words, filled))
        if len(words) > 1 or (words == {True} and self.target.is_numeric):
            return False
        keys = [self._labels(header) for header in self.keys.values()]
        return not first_repeat(keys) if keys else self.sheet.size == 1

    def _long(self) -> Roles:
        if self.points:
            return Roles(self.keys, self.points)
        left = [header for header in self.free if header not in self.sheet.index_headers] or self.free
        if self.named or len(left) == 1:
            return Roles(self.keys, (self.named or left[0],))
        name = self.target.name
        if not left:
            message = f"no column is left for the values of {self.target}: {listing(self.keys.values())} are its keys"
            raise DataError(message, place=self.sheet.name, help=f'add a column named "{name}"')
        chosen = ", ".join(f'"{header}"' for header in (*self.keys.values(), left[-1]))
        advice = f'name one of them "{name}", or choose with `read(..., columns = [{chosen}])`'
        if self.target.is_fuzzy and len(left) in (2, 3, 4):
            call = {2: "interval", 3: "tri", 4: "trap"}[len(left)]
            points = ", ".join(f'r["{header}"]' for header in left)
            advice += f"; if they are points, read a `table t` with a key, and write `[{call}({points}) for r in t]`"
        message = f"which column holds the values of {self.target}? There are {listing(left)}"
        raise DataError(message, place=self.sheet.name, help=advice)

    def _wide(self, axis: int) -> Roles:
        if not self.free or self.points:
            raise self._no_key(axis, None)
        return Roles(self.keys, tuple(self.free), axis)

    def _labels(self, header: str) -> Labels:
        return own_labels(self.sheet.column(header))

    def _has_words(self, header: str) -> bool:
        return holds_words(self.sheet, header)

    def _has_members(self, header: str, axis: int) -> bool:
        known = self.target.members[axis]
        return known is not None and bool((codes_in(known, self._labels(header).set) >= 0).all())

    def _are_members(self, headers: list[str], axis: int) -> bool:
        known = self.target.members[axis]
        return (
            known is not None and bool(headers) and bool((codes_in(known, Labels.of(objects(headers)).set) >= 0).all())
        )

    def _is_named_as_key(self, header: str, axis: int) -> bool:
        name = self.target.axes[axis]
        periods = is_period_name(header) and (is_period_name(name) or len(self.target.axes) != 2 or axis > 0)
        return (
            periods
            or header in self.sheet.index_headers
            or _resembles(header, name)
            or bool(_IDENTIFIER.fullmatch(header))
        )

    def _can_be_key(self, header: str, axis: int) -> bool:
        """Fractions and fuzzy numbers are data, unless the set is known to hold them."""
        if self._has_words(header) or self._is_named_as_key(header, axis):
            return True
        if self.sheet.column(header).blank().any():
            return False
        members = self._labels(header).set.members
        whole = members.dtype != object or all(re.fullmatch(r"\w+(\.0)?", str(member)) for member in members)
        return whole or self._has_members(header, axis)

    def _no_key(self, axis: int, header: str | None) -> DataError:
        name = self.target.axes[axis]
        message = f"no column holds the labels of `{name}` for {self.target}"
        advice = f'add a column named "{name}"'
        if header:
            message += f': "{header}" holds numbers, which may be data'
            advice += f'; if "{header}" is that column, rename it or write `read(..., key = "{header}")`'
        return DataError(message, place=self.sheet.name, help=advice)

    def _both_fit(self, axis: int, header: str) -> DataError:
        name = self.target.axes[axis]
        message = f'for {self.target}, the column "{header}" may hold the labels of `{name}`, or be one of its members'
        advice = (
            f'if it holds the labels, name it "{name}"; if not, list the members in the model: `set {name} = {{...}}`'
        )
        return DataError(message, place=self.sheet.name, help=advice)


def _resembles(header: str, set_name: str) -> bool:
    """As "criterion" resembles `Crit`, and "product" `Products`."""
    one, other = folded(header), folded(set_name)
    return (
        min(len(one), len(other)) >= 3
        and not re.search(r"\d", one)
        and (one.startswith(other) or other.startswith(one))
    )


def _are_a_series(headers: list[str]) -> bool:
    """Whether headers differ only in a number, as `C1, C2` do, or are all dates."""
    return len(headers) > 1 and (
        len({re.sub(r"[\d.]+", "0", each) for each in headers}) == 1 or bool(date_readings(headers))
    )
