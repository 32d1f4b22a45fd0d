"""Sheets as tables, whose rows are labelled by keys, and as sets."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.data.accounting import chosen, refuse_flaws, refuse_stray_rows, refuse_twin_keys
from fuzzydsl.data.files import read_sheets
from fuzzydsl.data.frames import grid_of_frame
from fuzzydsl.data.names import resembles
from fuzzydsl.data.periods import calendar_order, chronological
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import DataError, listing
from fuzzydsl.values.labels import Labels, LabelSet, distinct, joint_codes
from fuzzydsl.values.table import Cells, Sheet, Table


def sheets_of(source: TableSource, name: str = "the data frame") -> list[Grid]:
    """The sheets of a file or a data frame, with the rows and columns that are asked for."""
    whole = read_sheets(source, str(source.origin)) if source.is_file else [grid_of_frame(source.origin, name)]
    return chosen(whole, source)


def sheet_of(data: object, name: str = "the data frame") -> Grid:
    return only_sheet(sheets_of(TableSource.of(data), name))


def only_sheet(sheets: Sequence[Grid]) -> Grid:
    """The one sheet, as a table whose every row is data."""
    if len(sheets) > 1:
        raise which_sheet(sheets)
    grid = sheets[0]
    refuse_flaws(grid)
    grid = filled_down(grid, keys := list(map(grid.header, grid.source.key or ())))
    if grid.size:
        refuse_stray_rows(grid, keys)
    return grid


def table_in(sheets: Sequence[Grid], keys: Sequence[str] = ()) -> Table:
    """The one sheet as a table, with the keys that were asked for in reading it, or else these."""
    source = sheets[0].source
    source = replace(source, key=tuple(keys) or None) if source.key is None else source
    grid = only_sheet([grid.having(source=source) for grid in sheets])
    refuse_no_rows(grid)
    if source.key and len(source.key) == 1:  # the parts of a longer key are matched to other sets when they are joined
        refuse_twin_keys(grid, grid.header(source.key[0]))
    return table_of(grid, source.key or ())


def refuse_no_rows(grid: Grid) -> None:
    if not grid.size and grid.source.is_file and not grid.source.empty:
        advice = f"add them under the header; if none is meant, write {grid.source.call(empty=True)}"
        raise DataError("this file has no rows of data", place=grid.name, help=advice)


def which_sheet(sheets: Sequence[Grid]) -> DataError:
    titles, source = [grid.title for grid in sheets], sheets[0].source
    advice = f"if only one of them is meant, choose it, as in {source.call(sheet=titles[0])}"
    message = f"this workbook has {len(sheets)} sheets with data: {listing(titles)}"
    return DataError(message, place=sheets[0].name.rpartition(", sheet ")[0], help=advice)


def filled_down(grid: Grid, keys: Sequence[str]) -> Grid:
    """An outer key that is written once for each run of rows, as a merged cell is saved, holds for the whole run."""
    for header in sorted(keys, key=grid.headers.index)[:-1]:
        cells = grid.cells[header]
        if (blank := cells.blank()).any() and not blank[0]:
            written = np.flatnonzero(~blank)
            if np.diff(cells.take(written).labels().codes).all():
                grid = grid.holding({**grid.cells, header: cells.only(written[(~blank).cumsum() - 1])})
    return grid


def table_of(sheet: Sheet, keys: Sequence[str] = ()) -> Table:
    """The rows of a sheet. Those keyed by periods are put in the order of time."""
    columns = [sheet.column(key) for key in keys]
    headers = [sheet.find(key) or key for key in keys]
    if len(set(headers)) < len(headers):
        raise DataError("a column is named twice among the keys", place=sheet.name)
    labels = [own_labels(cells) for cells in columns]
    if labels:
        refuse_repeats(labels, columns[0].place, "add the column that tells them apart to `key =`, or remove a row")
    rows = calendar_order(labels, headers)
    labels = list(map(in_time, labels, headers))
    if rows is None:
        rows = next((np.argsort(part.codes, kind="stable") for part in labels if part.set.resorted), None)
    if rows is not None:
        sheet, labels = sheet.take(rows), [part.take(rows) for part in labels]
    table = Table(sheet, headers, labels)
    table.resorted = rows is not None and bool((np.diff(rows) < 0).any())
    return table


def members_of(table: Table, set_name: str) -> LabelSet:
    """A table's keys, or else the distinct labels in the column named like the set, or in its only column."""
    if table.key_headers:
        return table
    sheet = table.sheet
    others = [header for header in sheet.headers if header not in sheet.index_headers] or sheet.headers
    alike = [header for header in sheet.headers if resembles(header, set_name)] or others
    header = sheet.find(set_name) or (alike[0] if len(alike) == 1 else None)
    if header is None:
        call = getattr(sheet, "source", TableSource()).call(columns=others[:1])
        advice = f'name one of them "{set_name}", or choose one, as in {call}'
        message = f"which column holds the members of `{set_name}`? There are {listing(sheet.headers)}"
        raise DataError(message, place=sheet.name, help=advice)
    return in_time(own_labels(sheet.column(header)), header, set_name).set


def own_labels(cells: Cells) -> Labels:
    """Cells as members of a new set, which holds just them, in order of first appearance."""
    labels = cells.labels()
    first, codes = distinct(labels.codes)
    members = labels.set.members[labels.codes[first]]
    if members.dtype == object and len(members) < labels.set.size:
        return Labels.of(members, from_data=True).take(codes)  # those left may all be whole numbers
    return Labels(LabelSet(members, from_data=True), codes)


def in_time(labels: Labels, *names: str) -> Labels:
    """The same labels, in a set whose members are in the order of time if they are periods."""
    if (order := chronological(labels.set, *names)) is None:
        return labels
    members = LabelSet(labels.set.members[order], from_data=True)
    members.resorted = True
    return Labels(members, np.argsort(order)[labels.codes])


def first_repeat(labels: Sequence[Labels]) -> tuple[int, int] | None:
    """The first row whose labels an earlier one has, and that earlier row."""
    ordered = np.sort(keys := joint_codes(labels))
    if (ordered[1:] != ordered[:-1]).all():
        return None
    first, codes = distinct(keys)
    row = int((first[codes] != np.arange(len(keys))).argmax())
    return row, int(first[codes[row]])


def refuse_repeats(labels: Sequence[Labels], place: Callable[[int], str], advice: str) -> None:
    if repeat := first_repeat(labels):
        row, earlier = repeat
        key = ", ".join(part.text(row) for part in labels)
        error = DataError(f'the key "{key}" is given twice', place=place(row), help=advice)
        error.trail.append(f"it is first given at {place(earlier)}")
        raise error
