"""Sheets as tables, whose rows are labelled by keys, and as sets."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.data.periods import calendar_order, chronological
from fuzzydsl.errors import DataError, listing
from fuzzydsl.values.labels import Labels, LabelSet, distinct
from fuzzydsl.values.table import Cells, Sheet, Table


def table_of(sheet: Sheet, keys: Sequence[str] = ()) -> Table:
    """The rows of a sheet. Those keyed by periods are put in the order of time."""
    columns = [sheet.column(key) for key in keys]
    headers = [sheet.find(key) or key for key in keys]
    if len(set(headers)) < len(headers):
        raise DataError("a column is named twice among the keys", place=sheet.name)
    labels = [own_labels(cells) for cells in columns]
    if labels:
        refuse_repeats(labels, columns[0], "add the column that tells them apart to `key =`, or remove one of the rows")
    rows = calendar_order(labels, headers)
    for position, header in enumerate(headers):
        if (order := chronological(labels[position].set, header)) is not None:
            labels[position] = reordered(labels[position], order)
            rows = np.argsort(labels[position].codes, kind="stable") if rows is None else rows
    if rows is not None:
        sheet, labels = sheet.take(rows), [part.take(rows) for part in labels]
    return Table(sheet, headers, labels)


def members_of(table: Table, set_name: str) -> LabelSet:
    """A table's keys, or else the distinct labels in the column named like the set, or in its only column."""
    if table.key_headers:
        return table
    sheet = table.sheet
    others = [header for header in sheet.headers if header not in sheet.index_headers] or sheet.headers
    header = sheet.find(set_name) or (others[0] if len(others) == 1 else None)
    if header is None:
        advice = f'name one of them "{set_name}", or choose one with `read(..., columns = ["{others[0]}"])`'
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
    order = chronological(labels.set, *names)
    return labels if order is None else reordered(labels, order)


def reordered(labels: Labels, order: Ints) -> Labels:
    return Labels(LabelSet(labels.set.members[order], from_data=True), np.argsort(order)[labels.codes])


def first_repeat(labels: Sequence[Labels]) -> tuple[int, int] | None:
    """The first row whose labels an earlier one has, and that earlier row."""
    keys, bound = labels[0].codes, labels[0].set.size
    for part in labels[1:]:
        if bound * part.set.size >= 2**62:
            keys, bound = distinct(keys)[1], len(keys)
        keys, bound = keys * part.set.size + part.codes, bound * part.set.size
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return None
    first, codes = distinct(keys)
    row = int((first[codes] != np.arange(len(keys))).argmax())
    return row, int(first[codes[row]])


def refuse_repeats(labels: Sequence[Labels], cells: Cells, advice: str) -> None:
    if repeat := first_repeat(labels):
        row, earlier = repeat
        key = ", ".join(part.text(row) for part in labels)
        error = DataError(f'the key "{key}" is given twice', place=cells.place(row), help=advice)
        error.trail.append(f"it is first given at {cells.place(earlier)}")
        raise error
