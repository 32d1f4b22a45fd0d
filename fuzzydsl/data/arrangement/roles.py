"""The roles of a table's columns for one parameter: its keys, its values, and what belongs to others."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.data import names
from fuzzydsl.data.arrangement.axes import SAMPLE, are_members, assigned
from fuzzydsl.data.cells.forms import Kind, kind_of
from fuzzydsl.data.dates import date_readings
from fuzzydsl.data.names import matches
from fuzzydsl.data.points import TableField
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.tables import filled_down, first_repeat
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.number import layers_of


class Margin(NamedTuple):
    """A row, column or sheet that is named and shaped like another parameter. In a matrix it might be a member."""

    owner: Target
    part: str
    label: str
    place: str
    is_in_doubt: bool = True


@dataclass
class Roles:
    """An axis is the position of one of the target's sets. Only that of a panel may end with no labels here."""

    grid: Grid
    target: Target
    in_margin: bool  # the grid is the parameter's own rows, cut from another's table
    free: list[TableField]  # the fields that are not keys
    rows_are_numbered: bool  # they need no key, as in a frame with a default index
    own: TableField | None = None  # the field that is named for the values
    theirs: dict[TableField, Target] = field(default_factory=dict)  # those named for other parameters
    keys: dict[int, str] = field(default_factory=dict)
    counted: int | None = None  # the axis that the rows fill by position
    across: dict[int, list[str]] = field(default_factory=dict)  # the label of each field of values
    values: list[TableField] = field(default_factory=list)
    margins: list[Margin] = field(default_factory=list)
    has_more: bool = False  # a long table has further columns, under which another parameter may have a row
    may_repeat: bool = False  # the rows have a further key, so that a value is written several times

    @property
    def axes(self) -> list[int]:
        return sorted([*self.keys, *self.across, *([] if self.counted is None else [self.counted])])

    def unkeyed(self, required: bool = False) -> list[int]:
        axes = range(int(required and self.target.optional is not None), len(self.target.axes))
        return [axis for axis in axes if axis not in self.keys and axis != self.counted]

    def data(self) -> list[TableField]:
        """The fields that are not keys, remarks or those of another parameter."""
        return [f for f in self.free if (f is self.own and f.levels) or not (f in self.theirs or self._is_remarks(f))]

    def assign(self, labels: list[str], lists: list[list[str]], axes: list[int]) -> None:
        """Give one of the axes to each column of `labels`, and to each of the `lists` of labels in the header."""
        target, source, across = self.target, self.grid.source, []
        for name in source.across[: len(lists)]:
            across.append(next((axis for axis in axes if target.axes[axis] == name and axis not in across), -1))
            if across[-1] < 0:
                message = f"`across` names `{name}`, which is not a set of {target}, or has a column of its own"
                raise DataError(message, place=self.grid.name, help="name the set whose members are the headers")
        rest = [axis for axis in axes if axis not in across]
        is_panel = rest and (target.axes[rest[0]] == target.optional or matches(names.PANELLIST, target.axes[rest[0]]))
        if is_panel and len(lists) - len(across) > 1:  # a group of columns for each of its members
            rest.insert(len(labels), rest.pop(0))
        captions = [*labels, *self.grid.captions[len(across) :]]
        codes = [h for h in labels if names.is_among(h, ["id", "code"]) and not self.holds_words(h)]  # 2001 is no year
        samples = [[] if h in codes and not self.holds_members(h) else self.sample(h) for h in labels]
        order = assigned(target, rest, [*samples, *lists[len(across) :]], captions)
        if source.key and not lists:
            order = tuple(rest)
        self.keys |= dict(zip(order, labels, strict=False))
        written = [*map(self.grid.header, source.key or ()), *self.grid.headers]
        for name in set(target.axes):  # in `parent, node` for `p[Node, Node]`, the name does not say which is first
            same = [axis for axis in sorted(self.keys) if target.axes[axis] == name]
            self.keys |= dict(zip(same, sorted(map(self.keys.__getitem__, same), key=written.index), strict=True))
        self.across = dict(zip([*across, *order[len(labels) :]], lists, strict=True))

    def has_member(self, labels: Sequence[str], axes: Sequence[int]) -> bool:
        return any(are_members(self.target, axis, labels, any) for axis in axes)

    def sample(self, header: str) -> list[str]:
        cells = self.grid.cells[header]
        return list(dict.fromkeys(filter(None, map(cells.text, range(min(self.grid.size, SAMPLE))))))

    @cached_property
    def numbers(self) -> Floats:
        """The values as a matrix, empty unless all are numbers. A fuzzy one is the mean of its points."""
        fields = [[self.grid.cells[header].column.uniform for header in each.layers[0]] for each in self.values]
        points: Any = [[p for c in each for p in (layers_of(c)[0] if c is not None else ())] for each in fields]
        table = np.column_stack([np.mean(each, axis=0) for each in points]) if all(points) else np.zeros((0, 0))
        return table if np.isfinite(table).all() else np.zeros((0, 0))

    def holds_words(self, header: str) -> bool:
        return self.grid.cells[header].column.has_words

    def is_scaled(self, header: str) -> bool:
        words = [names.folded(text) for text in self.sample(header) if kind_of(text) is Kind.WORD]
        return 2 * sum(word in self.target.words or word.startswith("1/") for word in words) > len(words)

    def holds_labels(self, header: str) -> bool:
        """Words, other than those of the scale. After the first column, "5 kg" is a number with a fault."""
        if header == self.grid.headers[0] and self.grid.cells[header].column.reading == "labels":
            return self.grid.size == 0 or not self.is_scaled(header) or matches(names.LABELS, header)
        if not self.holds_words(header) or self.is_scaled(header):
            return self.grid.size == 0
        return self.holds_dates(header) or not any(re.match(r"\W*\d", text) for text in self.sample(header))

    def holds_dates(self, header: str) -> bool:
        return self.holds_words(header) and bool(date_readings(self.sample(header)[:1]))

    def holds_members(self, header: str) -> bool:
        return any(are_members(self.target, axis, self.sample(header)) for axis in self.unkeyed())

    def repeat(self, keys: list[str], inner: str) -> bool:
        """Whether two rows agree in all the keys."""
        grid = filled_down(self.grid, [*keys, inner])
        labels = [grid.cells[header].column.labels for header in keys]
        return first_repeat(labels) is not None if keys else grid.size > 1

    def _is_remarks(self, each: TableField) -> bool:
        if not (each.is_single and matches(names.REMARKS, each.name)) or self.grid.keeps(each.name):
            return False
        return self.holds_words(each.name) or bool(self.grid.cells[each.name].blank().all())
