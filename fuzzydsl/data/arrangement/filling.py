"""Filling a parameter from a table."""

from __future__ import annotations

import numpy as np

from fuzzydsl.data.arrangement.point_columns import PointColumns
from fuzzydsl.data.arrangement.roles import Roles, roles_of
from fuzzydsl.data.cells.views import BlockCells, ColumnCells
from fuzzydsl.data.matching import as_members
from fuzzydsl.data.tables import first_repeat, in_time, own_labels, refuse_repeats
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, counted
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet, objects
from fuzzydsl.values.table import Cells, Sheet, Table
from fuzzydsl.values.value import Value


def arrange(table: Table, target: Target, rows_count: bool = False) -> Value:
    """An array of cells with an axis for each set, or one cell if there is no set. Blank cells are kept.

    `rows_count` says that rows with no label are known by their position, as in a data frame.
    """
    sheet = table.sheet
    roles = roles_of(table, target, rows_count)
    cells = _values(sheet, roles)
    if not target.axes:
        if sheet.size != 1:
            message = f"{target} is one value, but there are {counted(sheet.size, 'row')}"
            raise DataError(message, place=sheet.name, help=f"give one row, or an index: `param {target.name}[S]`")
        return cells
    labels = _row_labels(sheet, target, roles)
    if roles.wide is not None:
        members = _header_labels(sheet, target, roles.wide, roles.values)
        if not roles.keys and len(target.axes) == 1 and sheet.size != 1:
            message = f"the columns are the members of {target}, so it takes one row, not {sheet.size}"
            raise DataError(message, place=sheet.name)
        if _is_in_order(labels, members, roles.wide):
            return Array((*(part.set for part in labels.values()), members.set), cells)
        rows, columns = np.divmod(np.arange(len(cells)), len(members))
        labels = {axis: part.take(rows) for axis, part in labels.items()} | {roles.wide: members.take(columns)}
    return Array.over([labels[axis] for axis in sorted(labels)], cells)


def _is_in_order(rows: dict[int, Labels], columns: Labels, wide: int) -> bool:
    """Whether a matrix is already laid out as its array would be, so that no cell needs labels of its own."""
    parts = (*rows.values(), columns)
    return wide == len(rows) == 1 and all(np.array_equal(part.codes, np.arange(part.set.size)) for part in parts)


def _values(sheet: Sheet, roles: Roles) -> Cells:
    if isinstance(roles.values, PointColumns):
        return roles.values.cells(sheet)
    columns = [cells for cells in map(sheet.column, roles.values) if isinstance(cells, ColumnCells)]
    return columns[0] if len(columns) == 1 else BlockCells(tuple(columns))


def _row_labels(sheet: Sheet, target: Target, roles: Roles) -> dict[int, Labels]:
    labels = {}
    for axis, name in enumerate(target.axes):
        if header := roles.keys.get(axis):
            cells = sheet.column(header)
            labels[axis] = in_time(as_members(own_labels(cells), target.members[axis], name, cells.place), header, name)
        elif axis != roles.wide:
            labels[axis] = LabelSet.counting(sheet.size, positional=True).everyone
    if roles.keys:
        headers = " and ".join(f'"{roles.keys[axis]}"' for axis in sorted(roles.keys))
        advice = (
            f"{target} takes one row for each {headers}; remove one of the two, or name the key columns like its sets"
        )
        if headers.lower() == '"year"' and any(map(sheet.find, ("quarter", "month", "week"))):
            advice = "a period is one label: write the year and its part in one column, as in 2024-01 or 2024Q1"
        refuse_repeats(list(labels.values()), sheet.column(roles.keys[min(roles.keys)]), advice)
    return labels


def _header_labels(sheet: Sheet, target: Target, axis: int, headers: tuple[str, ...] | PointColumns) -> Labels:
    assert isinstance(headers, tuple)
    name, given = target.axes[axis], Labels.of(objects(headers), from_data=True)
    try:
        labels = as_members(given, target.members[axis], name, lambda at: f'{sheet.name}, column "{headers[at]}"')
    except DataError as error:
        error.trail.append(f"the headers are read as members of `{name}`; `columns = [...]` leaves a column out")
        raise
    if repeat := first_repeat([labels]):
        message = f'the columns "{headers[repeat[1]]}" and "{headers[repeat[0]]}" are the same member of `{name}`'
        raise DataError(message, place=sheet.name, help="remove one of them")
    return in_time(labels, name)
