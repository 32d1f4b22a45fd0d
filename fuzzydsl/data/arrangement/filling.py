"""Filling a parameter from a table, or from a sheet for each member of a set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzydsl.data.accounting import refuse_twin_keys
from fuzzydsl.data.arrangement import refusals
from fuzzydsl.data.arrangement.axes import are_members, assigned, evidence_for
from fuzzydsl.data.arrangement.margins import roles_of
from fuzzydsl.data.arrangement.roles import Roles
from fuzzydsl.data.cells.forms import looks_numeric
from fuzzydsl.data.cells.parsing import ERROR_VALUE
from fuzzydsl.data.cells.views import BlockCells, StackedCells
from fuzzydsl.data.matching import as_members, codes_in
from fuzzydsl.data.names import PANELLIST, ends_in, folded, matches, names_set, resembles
from fuzzydsl.data.periods import compare_orders
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.tables import first_repeat, in_time, own_labels, refuse_no_rows, refuse_repeats, which_sheet
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, counted, listing
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet, distinct, joint_codes, objects, united
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value


@dataclass(frozen=True)
class _Entries:
    """Cells row by row, with the labels of each row and of each column, by axis."""

    rows: dict[int, Labels]
    columns: dict[int, Labels]
    cells: Cells

    def labels(self) -> list[Labels]:
        """The labels of each cell, in the order of the axes."""
        width = max(map(len, self.columns.values()), default=1)
        rows, columns = np.divmod(np.arange(len(self.cells)), width)
        parts = {axis: part.take(rows) if width > 1 else part for axis, part in self.rows.items()}
        parts |= {axis: part.take(columns) for axis, part in self.columns.items()}
        return [parts[axis] for axis in sorted(parts)]

    def value(self) -> Value:
        parts = self.rows | self.columns
        in_order = all(np.array_equal(part.codes, np.arange(part.set.size)) for part in parts.values())
        if len(self.rows) == len(self.columns) == 1 and list(parts) == sorted(parts) and in_order:
            return Array(tuple(part.set for part in parts.values()), self.cells)  # no cell needs labels of its own
        return Array.over(self.labels(), self.cells) if parts else self.cells


def arrange(sheets: Sequence[Grid], target: Target) -> Value:
    """An array of cells with an axis for each set, or one cell if there is no set. Blank cells are kept."""
    if len(sheets) == 1:
        return _entries(sheets[0], target).value()
    axis = sheet_axis(sheets, target)
    if axis is not None and target.members[axis] is None:
        refusals.refuse_derived_sheets(sheets, target.axes[axis])
        refusals.refuse_points_as_members(sheets[0], target, axis, (grid.title for grid in sheets))
    part = target if axis is None else target.without(target.axes[axis])
    pages = [_entries(grid, part) for grid in sheets]
    labels = [page.labels() for page in pages]
    if len(set(map(len, labels))) > 1 or (axis is None and len({len(page.cells) for page in pages}) > 1):
        error = which_sheet(sheets)
        odd = [sheet for sheet, own in zip(sheets, labels, strict=True) if len(own) != len(labels[0])]
        if odd and (others := listing(str(each) for each in target.others if each.axes)):
            advice = f"if one is for other parameters, name each of its columns for one ({others})"
            error.help = f'"{odd[0].title}" is laid out unlike "{sheets[0].title}": {advice}; {error.help}'
        raise error
    cells = StackedCells.of([page.cells for page in pages])
    stacked = [united([_spelt_like(each, column[0]) for each in column]) for column in zip(*labels, strict=True)]
    if axis is not None:
        titles = Labels.of(objects(grid.title for grid in sheets), from_data=True)
        titles = as_members(titles, target.members[axis], target.axes[axis], lambda at: sheets[at].name)
        of_cells = np.arange(len(pages)).repeat([len(page.cells) for page in pages])
        stacked.insert(axis, in_time(titles, target.axes[axis]).take(of_cells))
        compare_orders(target, stacked)
        return Array.over(stacked, cells)
    error = which_sheet(sheets)
    if len(target.required) > 1:
        error.help = f"{refusals.pooling(target)}; {error.help}"
    if not stacked or len(distinct(joint_codes(stacked))[0]) != len(pages[0].cells):
        raise error
    return Array.over(*_agreed(stacked, cells, target, str(error.help) if len(target.required) > 1 else None))


def sheet_axis(sheets: Sequence[Grid], target: Target) -> int | None:
    """The set whose members are the sheets: that of a panel, or else one that a sheet has no labels for."""
    unnamed = [k for k, name in enumerate(target.axes) if not names_set(sheets[0].headers, name)]
    if target.optional is not None and 0 in unnamed:
        return _beside_panel(sheets[0], target, unnamed[1:])
    if target.optional is not None or not unnamed or len(target.axes) < 2:
        return None
    titles = [grid.title for grid in sheets]
    axis = assigned(target, _open_to_sheets(sheets, target, unnamed), [titles])[0]
    try:
        whole = roles_of(sheets[0], target)
    except DataError as error:
        try:
            roles_of(sheets[0], target.without(target.axes[axis]))
        except DataError:
            raise error from None
        return axis
    if not whole.across or len(whole.values) > 1:
        return None
    are_arcs = ends_in(sheets[0].headers) and len({grid.headers for grid in sheets}) == 1
    return axis if target.is_called(whole.values[0].name) or are_arcs or are_members(target, axis, titles) else None


def _open_to_sheets(sheets: Sequence[Grid], target: Target, unnamed: list[int]) -> list[int]:
    """The axes that the sheets may be. In `d[City, City, Mode]`, the labels show where the cities are."""
    first, titles = sheets[0], [grid.title for grid in sheets]
    twice = [axis for axis, name in enumerate(target.axes) if target.axes.count(name) > 1]
    if twice and not any(evidence_for(target, axis, titles) > 1 for axis in unnamed):
        keys = [[grid.cells[header].column for header in grid.headers[:2]] for grid in sheets]
        down = set(map(folded, set().union(*(own[0].coded[0] for own in keys))))
        beside = set(map(folded, set().union(*(each.coded[0] for own in keys for each in own[1:] if each.has_words))))
        across = set(map(folded, first.headers[1:]))
        # Numbers may be the labels of any set, so only words or a whole list of them tell.
        is_pair = down == across or not all(map(looks_numeric, down & (across | beside)))
        titled = (down | across | beside) & set(map(folded, titles))
        if ends_in(first.headers) or (is_pair and not titled):
            unnamed = [axis for axis in unnamed if axis not in twice] or unnamed
        elif not (is_pair or all(map(looks_numeric, titled))):
            if twice[0] in unnamed[1:] and not first.source.across and all(each is None for each in target.members):
                message = f"the sheets are members of `{target.axes[twice[0]]}`, but of which set are the headers?"
                advice = f"name it, as in {first.source.call(across=target.axes[unnamed[0]])}"
                raise DataError(message, place=first.name, help=advice)
            return twice
    return [k for k in unnamed if target.members[k] is None or are_members(target, k, titles, any)] or unnamed


def _beside_panel(grid: Grid, target: Target, unnamed: list[int]) -> int:
    """The sheets are the panel, unless its members are named in the header, as `DM1` and `DM2` are."""
    if not unnamed or sum(matches(PANELLIST, header) for header in grid.headers) < 2:
        return 0
    if len(unnamed) > 1:
        advice = f"head the first column with the name of its set, {' or '.join(target.required)}"
        raise DataError(
            f"the columns are the panel of {target}, but which set are the sheets?", place=grid.name, help=advice
        )
    return unnamed[0]


def _entries(grid: Grid, target: Target) -> _Entries:
    if not target.may_be_empty:
        refuse_no_rows(grid)
    roles = roles_of(grid, target)
    refusals.refuse_unread(grid, target, roles.margins)
    numeric = [*roles.values, *(each for each, other in roles.theirs.items() if other.is_numeric)]
    grid = roles.grid.with_mark_from([header for each in numeric for header in each.headers])
    fields = [each.cells(grid) for each in roles.values]
    rows = _row_labels(roles, target)
    columns = {axis: _header_labels(roles, target, axis) for axis in roles.across}
    if columns and not roles.may_repeat and (repeat := first_repeat(list(columns.values()))):
        first, second = (roles.values[at].name for at in repeat[::-1])
        message = f'the columns "{first}" and "{second}" are the same member of `{target.axes[max(columns)]}`'
        raise DataError(message, place=grid.name, help="remove one of them")
    for axis, other in ((axis, other) for axis in rows for other in columns):
        if target.axes[axis] == target.axes[other]:
            rows[axis] = _spelt_like(rows[axis], columns[other])
            if target.is_pairwise and target.members[axis] is None and axis in roles.keys:
                down, across = (list(map(str, each.set.members)) for each in (rows[axis], columns[other]))
                refusals.refuse_unpaired(grid, down, across)
    entries = _Entries(rows, columns, fields[0] if len(fields) == 1 else BlockCells(tuple(fields)))
    if roles.may_repeat and (rows or columns):
        labels, cells = _agreed(entries.labels(), entries.cells, target, None)
        return _Entries(dict(zip(roles.axes, labels, strict=True)), {}, cells)
    if not rows and grid.size != 1:
        message = f"the columns are the members of {target}, so it takes one row, not {grid.size}"
        if not columns:
            message = f"{target} is one value, but there are {counted(grid.size, 'row')}"
        raise DataError(message, place=grid.name, help="give one row, or a column of keys and a set for it")
    if not columns:
        compare_orders(target, entries.labels())
    if roles.keys:
        headers = " and ".join(f'"{roles.keys[axis]}"' for axis in sorted(roles.keys))
        advice = (
            f"{target} takes one row for each {headers}; remove one of the two, or add a set for what tells them apart"
        )
        if columns and len(roles.values) == 2:
            keys = [*roles.keys.values(), roles.values[0].name]
            advice += f'; if "{keys[-1]}" is a key, write {grid.source.call(key=keys)}'
        if any(resembles(header, "expert") for header in grid.headers if header not in roles.keys.values()):
            advice = refusals.pooling(target)
        refuse_repeats([rows[axis] for axis in sorted(rows)], grid.column(roles.keys[min(roles.keys)]).place, advice)
    return entries


def _row_labels(roles: Roles, target: Target) -> dict[int, Labels]:
    labels = {}
    for axis, header in roles.keys.items():
        cells, name = roles.grid.column(header), target.axes[axis]
        if target.members[axis] is None:
            refuse_twin_keys(roles.grid, header)
        labels[axis] = in_time(as_members(own_labels(cells), target.members[axis], name, cells.place), header, name)
    if roles.counted is not None:
        labels[roles.counted] = LabelSet.counting(roles.grid.size, positional=True).everyone
    return labels


def _header_labels(roles: Roles, target: Target, axis: int) -> Labels:
    name, headers, grid = target.axes[axis], roles.across[axis], roles.grid
    given = Labels.of(objects(headers), from_data=True)
    try:
        for at in (at for at, header in enumerate(headers) if ERROR_VALUE.fullmatch(header)):
            raise DataError(f'the header "{headers[at]}" is a spreadsheet\'s error value', place=grid.name)
        labels = as_members(given, target.members[axis], name, lambda at: f'{grid.name}, column "{headers[at]}"')
    except DataError as error:
        known = target.members[axis]
        strangers = np.flatnonzero(codes_in(known or given.set, given.set)[given.codes] < 0)
        call = grid.source.call(
            skip_columns=[headers[at] for at in strangers] or [*filter(ERROR_VALUE.fullmatch, headers)]
        )
        error.trail.append(f"the headers are read as members of `{name}`; if one is not data, write {call}")
        keyed = [target.axes[each] for each in roles.keys]
        if owners := [str(other) for other in target.others if other.fits_beside(keyed)]:
            error.trail.append(f"if one is for another parameter ({listing(owners)}), give it that name")
        raise
    return in_time(labels, name)


def _spelt_like(labels: Labels, model: Labels) -> Labels:
    """The labels in the letter case and spacing of others, where those have them."""
    codes = codes_in(model.set, labels.set)
    if labels.set.positional or np.array_equal(codes, model.set.locate(labels.set.everyone)):
        return labels
    spelt = np.where(codes >= 0, model.set.members[codes], labels.set.members.astype(object))
    return Labels.of(spelt, from_data=True).take(labels.codes)


def _agreed(labels: list[Labels], cells: Cells, target: Target, advice: str | None) -> tuple[list[Labels], Cells]:
    """One of each entry that is written several times, as a weight is beside every rating. All must be alike."""
    order = np.argsort(blank := cells.blank(), kind="stable")
    first, codes = distinct(joint_codes(labels)[order])
    texts = Labels.of(objects(map(str.casefold, cells.typed()))).codes[order]
    if (differs := (texts != texts[first[codes]]) & ~blank[order]).any():
        row, earlier = int(order[differs.argmax()]), int(order[first[codes[differs.argmax()]]])
        entry = f"{target.name}[{', '.join(part.text(row) for part in labels)}]"
        error = DataError(
            f"`{entry}` is given two different values", place=cells.place(row), help=advice or "make them alike"
        )
        error.trail.append(f"it is first given at {cells.place(earlier)}")
        raise error
    kept = np.sort(order[first])
    return [part.take(kept) for part in labels], cells.take(kept)
