"""Rows and columns that may not be data. None is left out on a guess: it is skipped or kept by name, or an error."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.data import names
from fuzzydsl.data.cells.forms import Kind, kind_of, looks_numeric
from fuzzydsl.data.cells.parsing import quoted
from fuzzydsl.data.names import is_among, matches
from fuzzydsl.data.sheets import Grid, holds_words
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import DataError, listing, suggestion
from fuzzydsl.fuzzy.number import corners

_LEADING = 3  # how far to the right a row's label is looked for
_SAMPLE = 20
_NEAR_THE_MEAN = 0.1  # as a rounded or weighted one is
_DITTO = "(?:[\"“”„〃]|'') *$"
_MOST_STRAYS = 1000  # more labels of one pattern are ordinary
_ODDS = 1000  # against a row that equals a sum by chance


class Labelled(NamedTuple):
    """The rows that have one label in a column."""

    header: str
    label: str
    rows: Ints


def chosen(sheets: Sequence[Grid], source: TableSource) -> list[Grid]:
    """The sheets with only the rows and columns that `read` asks for. What it skips must be in one of them."""
    unmet, kept = dict.fromkeys([*source.skip_columns, *source.skip_rows]), []
    for grid in sheets:
        cells = {header: replace(each, source=source) for header, each in grid.cells.items()}
        grid, dropped, skipped = grid.having(source=source, cells=cells if source.is_file else grid.cells), [], set()
        for item in source.skip_rows:
            found = [each.rows for each in labelled(grid, f"{names.spelt(item)} *$")] if isinstance(item, str) else []
            dropped.append(np.concatenate([*found, np.flatnonzero(np.asarray(grid.places.numbers) == item)]))
            if len(dropped[-1]):
                unmet.pop(item, None)
        for name in source.skip_columns:
            if found_columns := {each for each in grid.headers if is_among(name, [each, *grid.levels.get(each, ())])}:
                skipped |= found_columns
                unmet.pop(name, None)
        wanted = grid.headers if source.columns is None else [*(source.key or ()), *source.columns, *source.value]
        kept.append(grid.select([name for name in wanted if grid.find(name) not in skipped]).without(dropped))
    for item in unmet:
        what = "column" if item in source.skip_columns else "row"
        advice = suggestion(str(item), sheets[0].headers) if what == "column" else "give a row's label, or its line"
        raise DataError(f"there is no {what} {quoted(str(item))} to skip", place=sheets[0].name, help=advice)
    return kept


def labelled(grid: Grid, pattern: str, headers: Sequence[str] = ()) -> list[Labelled]:
    """The rows with a label like the pattern: in a column that labels the rows, or first in their row."""
    leading = grid.headers[:_LEADING]
    top = [_texts(grid, row) for row in range(min(grid.size, _LEADING))]
    words = (each for each, *texts in zip(grid.headers, *top, strict=True) if set(map(kind_of, texts)) == {Kind.WORD})
    keys = {*headers, *grid.index_headers, *map(grid.find, grid.source.key or ()), leading[0], next(words, None)}
    found = []
    for header in (header for header in grid.headers if header in keys or header in leading):
        cells = grid.cells[header]
        rows = cells.column.rows_matching(pattern)
        for before in leading[: leading.index(header)] if header not in keys and len(rows) else ():
            rows = rows[grid.cells[before].blank()[rows]]
        texts, codes = cells.column.take(rows).coded if len(rows) else ([], rows)
        groups = np.split(rows[np.argsort(codes, kind="stable")], np.bincount(codes, minlength=len(texts)).cumsum())
        found += [Labelled(header, text, own) for text, own in zip(texts, groups, strict=False)]
    return sorted((each for each in found if len(each.rows)), key=lambda each: each.rows[0])


def refuse_flaws(grid: Grid, set_names: Sequence[str] = (), may_end_early: bool = False) -> None:
    """Refuse a sheet that is not one table of data under a header."""
    flaws, source, lines = grid.flaws, grid.source, np.asarray(grid.places.numbers)
    first = grid.headers[0]
    below = grid.cells[first].text(0) if grid.size else ""
    # Over `Shop B`, `Shop A` is a label, and not the name of the set.
    is_alike = len(first) == len(below) or min(len(first.split()), len(below.split())) > 1
    is_named = any(
        names.resembles(first, name) and not (is_alike and names.resembles(below, name)) for name in set_names
    )
    is_named = is_named or is_among(first, set_names) or any(names.resembles(first, key) for key in source.key or ())
    if flaws.header_may_be_data and not (is_named or matches(names.LABELS, first)):
        call = source.call(header=flaws.header)
        advice = f"add a first row that names the columns; if these are their names, write {call}"
        place = grid.places.at(flaws.header)
        raise DataError("this file has no header: its first row holds data", place=place, help=advice)
    if not grid.size:
        return
    if flaws.second_key in grid.headers[1:] and source.key is None and not grid.keeps(flaws.second_key):
        one, other = (source.call(key=header) for header in (first, flaws.second_key))
        message = f"the columns from {quoted(flaws.second_key)} on may be another table, with its rows in another order"
        advice = f"put each on a sheet of its own, or read a parameter with the key of its table: {one} or {other}"
        raise DataError(message, place=grid.name, help=advice)
    if len(flaws.under_gaps):
        _refuse_rows_under_a_gap(grid)
    for row in np.flatnonzero(np.isin(lines, list(flaws.ragged))).tolist() if flaws.ragged else ():
        error = flaws.ragged[lines[row]]
        if not (may_end_early and grid.cells[grid.headers[-1]].blank()[row]):
            skip = f"; if it is not data, write {_skipping(grid, [row])}"
            advice = str(error.help) + skip * (not any(map(looks_numeric, _texts(grid, row))))
            raise DataError(error.message, place=error.place, help=advice)


def refuse_stray_rows(
    grid: Grid, keys: Sequence[str], is_member: Callable[[str, str], bool] | None = None, owners: Sequence[str] = ()
) -> None:
    """Refuse units and summaries. `is_member(header, label)` says that the model knows a label.

    Where rows have no keys, a word that recurs in its column, as "average" may, is a category.
    The `owners` are the parameters that a row could be for.
    """
    units, first = _words_over_numbers(grid, 0), _texts(grid, 0)
    is_marked = len(units) > 1 or (units and (units[0][0] in "([" or not first[0]))
    if is_marked and not any(map(looks_numeric, _texts(grid, 0, keys))):
        message = f"this row holds units or headings such as {quoted(units[0])}, not data"
        advice = f"leave it out with {_skipping(grid, [0])}"
        if owners:
            advice = (
                f"if it is for a parameter ({listing(owners)}), write that name in its first cell; if not, {advice}"
            )
        if all(first) and grid.source.is_file:
            header = f"if it is the header, write {grid.source.call(header=(line := int(grid.places.numbers[0])))}"
            advice = f"{header}; if not, {advice}" if 0 < grid.flaws.header < line - 1 else f"{advice}; {header}"
        raise DataError(message, place=grid.places.row(0), help=advice)
    strays: list[Labelled] = []
    summary = f"{names.SUMMARY}|{names.BESIDE_SUMMARY}"
    doubtful = rf"{names.MAY_BE_TOTAL}|{names.NOTE}|{_DITTO}|# |\*|{names.spelt(grid.headers[0])} *$"
    both = labelled(grid, f"{summary}|{doubtful}", [*keys, *grid.headers[:_LEADING]])
    found, others = ([each for each in both if matches(pattern, each.label)] for pattern in (summary, doubtful))

    def is_kept(each: Labelled) -> bool:
        return grid.keeps(each.label) or bool(is_member and is_member(each.header, each.label))

    if len(others) <= _MOST_STRAYS:
        _refuse_by_cells(grid, keys, [each for each in others if not is_kept(each)])
    for each in found:
        is_total, is_key = matches(names.TOTAL, each.label), each.header in keys
        is_label = is_total or is_key or (len(each.rows) == 1 and _opens_its_row(grid, each))
        is_footer = 1 < each.rows[0] >= grid.size - len(found) and matches(names.FOOTER, each.label)
        is_footer = is_footer and not names.is_in_series(each.label, grid.cells[each.header].column.coded[0])
        if is_label and not is_kept(each) and (strays or is_footer or matches(names.SUMMARY, each.label)):
            strays.append(each)
    if strays:
        labels = list(dict.fromkeys(each.label for each in strays))
        raise in_doubt(grid, "row", labels, "may sum up the others", grid.places.row(int(strays[0].rows[0])))
    blank = grid.cells[header := grid.headers[0]].blank()
    is_unlabelled = not keys and grid.size > 2 and blank[-1] and blank.sum() == 1 and holds_words(grid, header)
    if is_unlabelled and not grid.keeps(header):
        advice = f"leave it out with {_skipping(grid, [-1])}, or keep it with {grid.source.call(keep=[header])}"
        raise DataError(
            "only the last row has no label: it may sum up the others", place=grid.places.row(-1), help=advice
        )


def _refuse_by_cells(grid: Grid, keys: Sequence[str], found: Sequence[Labelled]) -> None:
    """Refuse rows that their labels alone do not give away: totals, notes with cells, dittos and the header again."""
    first = grid.headers[0]
    for each in (each for each in found if each.header in keys and matches(_DITTO, each.label)):
        advice = f"write out the label that it stands for, or keep it with {grid.source.call(keep=[each.label])}"
        raise DataError("this label is a ditto mark", place=grid.cells[each.header].place(each.rows[0]), help=advice)
    in_file = [each for each in found if grid.source.is_file and each.header == first]
    totals = [e for e in found if matches(names.MAY_BE_TOTAL, e.label) and not matches(names.SUMMARY, e.label)]
    for cause, strays in {
        "may hold notes": [each for each in in_file if _is_note(grid, each)],
        "may repeat the header": [e for e in in_file if tuple(_texts(grid, e.rows[0])) == grid.headers != (first,)],
        "may sum up the others": _adding_up(grid, totals, keys),
    }.items():
        if strays:
            raise in_doubt(grid, "row", [each.label for each in strays], cause, grid.places.row(int(strays[0].rows[0])))


def _is_note(grid: Grid, found: Labelled) -> bool:
    """Unless the first labels are marked in the same way."""
    texts, tops = _texts(grid, found.rows[0]), map(grid.cells[found.header].text, range(min(grid.size, 2)))
    marks = [names.NOTE, *[r"\*"] * (not any(texts[1:])), *["# (?!of )"] * (not texts[1:] or looks_numeric(texts[-1]))]
    mark = next((each for each in marks if matches(each, found.label)), None)
    return mark is not None and not all(matches(mark, top) for top in tops)


def _adding_up(grid: Grid, found: Sequence[Labelled], keys: Sequence[str]) -> list[Labelled]:
    """Those that, in most columns of numbers, are the sum of all the other rows or of those since the one before."""
    if not found:
        return []
    votes = np.zeros(len(found))
    starts = [0, *(int(each.rows[-1]) + 1 for each in found)]
    for column in (cells.column for header, cells in grid.cells.items() if header not in keys):
        filled, numbers = np.flatnonzero(~column.blank), np.zeros(grid.size)
        if len(filled) and (uniform := column.take(filled).uniform) is not None:
            numbers[filled] = np.nan_to_num(np.asarray(corners(uniform)[-1]), posinf=0, neginf=0)
        own, others = np.array([numbers[each.rows].sum() for each in found]), numbers.copy()
        others[np.concatenate([each.rows for each in found])] = 0
        sums, counts = (np.append(0, each.cumsum()) for each in (others, others != 0))
        ends = np.array([starts[:-1], [each.rows[0] for each in found]])
        is_part = np.isclose(np.diff(sums[ends], axis=0)[0], own, 1e-3, 0) & (np.diff(counts[ends], axis=0)[0] > 1)
        adds_up = (is_part & (len(found) > 1)) | (np.isclose(sums[-1], own, 1e-3, 0) & (counts[-1] > 1))
        may_be_mean = (own == 0) | np.isclose(own, sums[-1] / max(counts[-1], 1), _NEAR_THE_MEAN, 0)
        votes += np.where(adds_up, 1.0, -1.0 * ~may_be_mean)
        votes += 0.5 * (np.abs(own) >= _ODDS) * (sums[-1] == own)  # which is hardly chance
    return [each for each, vote in zip(found, votes, strict=True) if vote > 0]


def refuse_margins_above(grid: Grid, is_claimed: Callable[[str], bool]) -> None:
    """Refuse a parameter's row above the header, where it would pass for a title, or for the header itself."""
    above = {row.filled[0]: row.line for row in grid.flaws.above if row.extent >= len(grid.headers) and row.filled[2:]}
    header = grid.flaws.header
    if header and is_claimed(first := grid.headers[0]):
        labels = list(takewhile(is_claimed, map(grid.cells[first].text, range(min(grid.size, _SAMPLE)))))
        if len(labels) < grid.size and len(_words_over_numbers(grid, len(labels))) == len(grid.headers) - 1 > 1:
            above, header = above | {first: header}, int(grid.places.numbers[len(labels)])
    for label in filter(is_claimed, above):
        advice = f"move such rows under the header, or leave them out with {grid.source.call(header=header)}"
        place = grid.places.at(above[label])
        raise DataError(
            f"the row {quoted(label)} is named for a parameter, but is above the header", place=place, help=advice
        )


def refuse_stray_columns(grid: Grid, members: Sequence[str], has_labels: bool) -> None:
    """Refuse summaries and serial numbers among columns that are taken as data without being named."""
    members = [name for name in members if not grid.keeps(name)]
    if nameless := [name for name in members if name in grid.cells and name not in {*grid.levels, *grid.index_headers}]:
        error = in_doubt(grid, "column", nameless, "may belong to another: there is no name in the header", grid.name)
        error.help = f"for the points of a number, add a row of `l, m, u` under the header; otherwise {error.help}"
        raise error
    summary = f"{names.SUMMARY}|{names.SCORE}" if len(members) > 1 else names.SUMMARY
    if summaries := [
        name for name in members if matches(summary, name) or matches(names.TOTAL, grid.over.get(name, ""))
    ]:
        raise in_doubt(grid, "column", summaries, "may sum up the others", grid.name)
    if serials := [name for name in members if name in grid.cells and _is_serial(grid, name, has_labels)]:
        raise in_doubt(grid, "column", serials[:1], "may only number the rows", grid.name)


def refuse_twin_keys(grid: Grid, header: str) -> None:
    """Refuse `Ash` beside `ASH` among the labels of a new set."""
    if grid.source.is_file and not grid.keeps(header) and holds_words(grid, header):
        grid.cells[header].refuse_twins("..+", f"write {grid.source.call(keep=[header])}")


def refuse_reversed_ends(grid: Grid, keys: list[str]) -> None:
    """Refuse `to` before `from`: a model may index its arcs either way."""
    if grid.source.key is None and (ends := names.ends_in(keys)) and keys.index(ends[0]) > keys.index(ends[1]):
        swapped = [ends[each == ends[0]] if each in ends else each for each in keys]
        advice = f"name the keys in the model's order: {grid.source.call(key=swapped)} or {grid.source.call(key=keys)}"
        raise DataError(f"is the first index {quoted(ends[0])} or {quoted(ends[1])}?", place=grid.name, help=advice)


def summaries_in(table: Floats) -> list[int]:
    """The rows that sum up the rest, to their last digit and hardly by chance: the first, or one of the last."""
    found = []
    for at in [0, *range(max(len(table) - _LEADING, 2), len(table))] if len(table) > 2 and table.shape[1] > 1 else ():
        whole, rest = (table[: at + 1], table[:at]) if at else (table, table[1:])
        step = 10.0 ** -next((digits for digits in range(6) if np.allclose(table[at].round(digits), table[at], 0)), 6)
        counts = (1, at) if at > 2 else (1,)  # a base case that is first, or has two others, is often their mean
        if any(np.allclose(table[at], rest.sum(axis=0) / count, 0, 0.501 * step) for count in counts):
            is_telling = np.diff(whole, 2, axis=0).any(axis=0)  # 30 simply follows 10 and 20
            found += [at] * bool(np.log(np.ptp(whole, axis=0)[is_telling] / step).sum() > np.log(_ODDS))
    return found


def counts_rows(grid: Grid, header: str) -> bool:
    """Whether a column is 1, 2, 3, ... or 0, 1, 2, ..."""
    cells = grid.cells[header]
    if not grid.size or cells.column.text(0) not in ("0", "1", "1.", "01"):
        return False
    numbers = cells.column.uniform
    return isinstance(numbers, np.ndarray) and np.array_equal(numbers - numbers[0], np.arange(grid.size))


def _is_serial(grid: Grid, header: str, has_labels: bool) -> bool:
    """Three rows can count by chance, so a column named as a variable is, such as `x1`, is exempt."""
    is_named = matches(names.IDENTIFIER, header)
    if not (has_labels or header in grid.index_headers or (is_named and counts_rows(grid, header))):
        return False
    if is_named and not matches(names.ENDPOINT, header):
        return not holds_words(grid, header)
    is_telling = grid.size > 2 or (grid.size == 2 and header == grid.headers[0])
    return is_telling and not matches(names.NUMBERED, header) and counts_rows(grid, header)


def in_doubt(grid: Grid, part: str, labels: list[str], cause: str, place: str) -> DataError:
    it, call = "it" if len(labels) == 1 else "them", grid.source.call
    message = f"the {part}{'s' * (len(labels) > 1)} {listing(map(quoted, labels))} {cause}"
    advice = f"leave {it} out with {call(**{f'skip_{part}s': labels})}, or keep {it} as data with {call(keep=labels)}"
    return DataError(message, place=place, help=advice)


def _refuse_rows_under_a_gap(grid: Grid) -> None:
    """A blank row makes no difference if the rows under it are like those above."""
    starts = np.flatnonzero(np.isin(grid.places.numbers, grid.flaws.under_gaps))
    for start in starts.tolist() if len(starts) <= _LEADING else []:
        blanks = (cells.blank() for cells in grid.cells.values())
        is_unlike = start > 1 and any(blank[start:].all() and not blank[:start].any() for blank in blanks)
        label = next(filter(None, _texts(grid, start)), "")
        if (is_unlike or (start and _is_a_header(grid, start))) and not grid.keeps(label):
            skipped, kept = _skipping(grid, range(start, grid.size)), grid.source.call(keep=[label])
            message = f"the rows under the gap, from {quoted(label)} on, are not like the table above it"
            advice = f"leave them out with {skipped}, or keep them as data with {kept}"
            raise DataError(message, place=grid.places.row(start), help=advice)


def _is_a_header(grid: Grid, row: int) -> bool:
    kinds = {kind_of(text) for text in _texts(grid, row) if text}
    return kinds == {Kind.WORD} and any(map(looks_numeric, _texts(grid, row - 1)))


def _words_over_numbers(grid: Grid, row: int) -> list[str]:
    """The words in a row whose columns hold numbers in the next few."""
    below, tops = range(row + 1, min(grid.size, row + _SAMPLE)), _texts(grid, row)
    return [
        top
        for top, cells in zip(tops, grid.cells.values(), strict=True)
        if (kind_of(top) is Kind.WORD or (top == "-" and not tops[0])) and not top.startswith("#")
        if len(below) > 1 and all(looks_numeric(cells.text(each)) for each in below)
    ]


def _opens_its_row(grid: Grid, found: Labelled) -> bool:
    before = _texts(grid, int(found.rows[0]))[: grid.headers.index(found.header)]
    return all(not text or looks_numeric(text) for text in before)


def _skipping(grid: Grid, rows: Sequence[int]) -> str:
    lines = [int(line) if isinstance(line, np.integer) else line for line in np.asarray(grid.places.numbers)[rows]]
    if len(lines) > _SAMPLE:
        return f"`skip_rows = {lines[0]}..{lines[-1]}` in {grid.source.call()}"
    return grid.source.call(skip_rows=lines)


def _texts(grid: Grid, row: int, leaving: Sequence[str] = ()) -> list[str]:
    return [cells.text(row) for header, cells in grid.cells.items() if header not in leaving]
