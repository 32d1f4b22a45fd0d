"""Finding the table among the rows of a text file or a worksheet: titles above it, its header, and notes below it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

import numpy as np

from fuzzydsl.crisp.sparse import Bools
from fuzzydsl.data.cells.columns import Column
from fuzzydsl.data.cells.forms import Kind, kind_of, looks_numeric
from fuzzydsl.data.dates import YEAR
from fuzzydsl.data.names import NOTE, REMARKS, folded, matches
from fuzzydsl.data.points import are_points
from fuzzydsl.data.sheets import SAMPLE_ROWS, Flaws, Grid, Row, RowNames, holds_words
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import DataError

_NOTE = re.compile(f"```|{NOTE}", re.IGNORECASE)


def split_at_header(rows: Sequence[Row], name: str, source: TableSource) -> tuple[Sequence[Row], Sequence[Row]]:
    """The rows of the header and those under it, among the first that are not blank."""
    if not rows:
        raise DataError("this file is empty", place=name, help="it needs a row of column names, and the data below")
    if source.header:
        if len(header := [row for row in rows if row.line in source.header]) < len(source.header):
            raise DataError("`header` names a line that is blank, or past the end", place=name)
        return header, [row for row in rows if row.line > header[-1].line]
    sample = rows[:SAMPLE_ROWS]
    widths = Counter(len(row.filled) for row in sample if not row.cells[0].startswith("#"))
    usual = max(widths, key=lambda width: (widths[width] * min(width, 4), width), default=1)
    start = next((at for at in range(len(sample) - 1) if not _is_title(sample[at:], usual)), len(sample) - 1)
    stacks = [(top, top + depth) for depth in (3, 2) for top in range(max(start - depth + 1, 0), start + 1)]
    top, end = next(((a, b) for a, b in stacks if b < len(rows) and _is_stacked(rows[a:b])), (start, start + 1))
    for at in (start - 1, start) if end - top == 1 else ():
        if 0 <= at < len(rows) - 2 and (joined := _under_captions(*rows[at : at + 3])):
            return [joined], rows[at + 2 :]
    end += end - top > 1 and rows[end].extent == 1  # pandas writes the index's name on a line of its own
    return rows[top:end], rows[end:]


def grid_of(
    top: Sequence[Row],
    header: Sequence[Row],
    columns: Sequence[Column],
    places: RowNames,
    source: TableSource,
    ragged: Mapping[int, DataError],
    blank: Bools | None = None,
) -> Grid:
    """The table in the columns under a header, without blank rows, comments and notes. `top` has the first rows."""
    lines = np.asarray(places.numbers)

    def row_at(row: int) -> Row:
        return Row(int(lines[row]), [column.text(row) for column in columns])

    empty = np.flatnonzero(columns[0].blank if blank is None else blank)
    for column in columns[1:]:
        empty = empty[column.take(empty).blank] if len(empty) else empty
    kept = np.delete(np.arange(len(lines)), empty)
    # A row of a text file may take several lines, and a worksheet's blank rows are not among these.
    under_gaps = lines[kept[1:]][np.diff(kept if places.style == "lines" else lines[kept]) > 1]
    if len(columns) > 1:
        comments = [row for row in columns[0].rows_matching("# ") if _is_comment(row_at(row), len(columns))]
        kept = kept[~np.isin(kept, comments)] if comments else kept
        last = list(map(row_at, kept[-SAMPLE_ROWS:]))
        kept = kept[: len(kept) - _count_notes(last)]
    if len(kept) < len(lines):
        columns = [column.take(kept) for column in columns]
    names = _names(header, len(columns))
    names[0] = (re.sub(r"^\s*# *(?=\S)(?!of )", "", names[0][0]), *names[0][1:])  # NumPy writes a header as a comment
    grid = Grid.of(list(zip(names, columns, strict=True)), replace(places, numbers=lines[kept]))
    first = [Row(0, [cells.text(row) for cells in grid.cells.values()]) for row in range(min(grid.size, 20))]
    second_key = _second_key(grid, names, columns)
    if source.header:
        return grid.having(flaws=Flaws(ragged, under_gaps, second_key=second_key))
    line, in_doubt = header[0].line, len(header) == 1 and _may_be_data(header[0], first)
    above = [row for row in top[:SAMPLE_ROWS] if row.line < line and row.filled]
    # Captions stand right over the header. What starts over the key column is a title.
    nearest = [Row(0, ["", *row.cells[1:]]) for row in above if row.line == line - 1 and len(header) == 1]
    stacks = _names([*nearest, *header], len(columns))[1:] if nearest else []
    over = {name: upper for upper, name in stacks if upper and upper != name}
    flaws = Flaws(ragged, under_gaps, line, in_doubt, above, second_key)
    return grid.having(flaws=flaws, over=over, captions=[*over.values()][:1])


def _second_key(grid: Grid, names: Sequence[Sequence[str]], columns: Sequence[Column]) -> str:
    """The header at which a table starts beside the first, unless their rows line up."""
    for before, name, gap in zip(names[1:], names[2:], columns[1:], strict=False):
        if not any(before) and (header := grid.find(" ".join(name))) and gap.blank.all() and holds_words(grid, header):
            if matches(REMARKS, header):
                continue
            own, other = (grid.cells[each].typed() for each in (grid.headers[0], header))
            moved = {*other[other != own]} - {""}
            if 2 * len(moved.intersection(own)) > len(moved):
                return header
    return ""


def _names(header: Sequence[Row], width: int) -> list[tuple[str, ...]]:
    """Each column's name in each row. A name above others stands for the blank cells to its right."""
    rows = [[*map(str.strip, row.cells), *[""] * width][:width] for row in header]
    for level, cells in enumerate(rows[:-1]):
        for at in range(1, width):
            is_in_group = all(above[at] == above[at - 1] for above in rows[:level])
            if not cells[at] and is_in_group and any(below[at] and below[at - 1] for below in rows[level + 1 :]):
                cells[at] = cells[at - 1]
    return list(zip(*rows, strict=True))


def _under_captions(upper: Row, lower: Row, below: Row) -> Row | None:
    """`Source, Destination, , Supply` over `, D1, D2, ` as one row, without the captions over groups of columns."""
    pairs = list(zip_longest(*(map(str.strip, row.cells[: row.extent]) for row in (upper, lower)), fillvalue=""))
    (corner, first), *rest = pairs
    captions = sum(bool(over and under) and over != under for over, under in rest)
    is_spanned = captions and any(not over for over, _ in rest) and all(map(any, rest))
    adds_names = any(under in ("", over) for over, under in pairs if over)
    is_needed = adds_names or (below.has_numbers and not lower.has_numbers)
    is_header = first in ("", corner) and captions == 1 if lower.has_numbers else first in ("", corner) or not corner
    if not (is_spanned and is_needed and is_header) or upper.has_numbers:
        return None
    return Row(lower.line, [under or over for over, under in pairs])


def _is_stacked(rows: Sequence[Row]) -> bool:
    """Whether the first row names groups of columns, under which the same names recur, or those of points."""
    if any(len(row.filled) == 1 == row.extent for row in rows):
        return False
    names = [tuple(map(folded, each)) for each in _names(rows, max(row.extent for row in rows)) if any(each)]
    groups = [tuple(each[1:] for each in group) for top, group in groupby(names, lambda each: each[0]) if top]
    groups = [group for group in groups if len(group) > 1 and all(map(all, group))]
    if len(set(names)) < len(names) or any(len({each[level] for each in names}) == 1 for level in range(len(rows))):
        return False
    is_beside_key = not all(row.cells[0].strip() for row in rows) or len(rows[0].filled) > 2
    has_points = is_beside_key and len(rows) == 2 and any(are_points([each[0] for each in group]) for group in groups)
    is_needed = len({each[:-1] for each in names}) < len(names)
    return is_needed and (has_points or len(set(groups)) < len(groups))


def _is_title(rows: Sequence[Row], usual: int) -> bool:
    """Whether the first of the rows comes before the header, where most rows have `usual` filled cells."""
    row, below = rows[:2]
    count, apart = len(row.filled), below.line > row.line + 1 + "".join(row.cells).count("\n")
    if row.filled[0] == "#" and count > 1 and len(row.cells) == len(below.cells) and looks_numeric(below.cells[0]):
        return False  # it heads the rows' numbers
    if row.filled[0].startswith("#"):
        return count != usual or below.cells[0].startswith("#") or (len(rows) > 2 and _heads_numbers(rows[1:]))
    if count == 1 and usual > 1:
        names_second_column = row.extent == below.extent and not row.cells[0].strip() and usual == 2
        return not names_second_column
    if len(rows) < 3:
        return False
    if count < usual == len(below.filled) and row.cells[0].strip() and _heads_numbers(rows[1:]):
        return True  # it names groups of columns
    if count < usual and row.extent < max(each.extent for each in rows[1:8]):
        # A short row that is followed at once by data is the header of a ragged table.
        ahead = next((each for each in rows[1:] if len(each.filled) > count), below)
        return not ahead.has_numbers or (apart and ahead is below and not _may_be_data(below, rows[2:]))
    is_sentence = all(cell.startswith(" ") for cell in row.cells[1 : row.extent])  # which its commas have split
    if count >= max(usual, 3) and row.extent == below.extent and not is_sentence:
        return False
    return (apart or count == 1 < len(row.filled[0].split())) and _heads_numbers(rows[1:])


def _heads_numbers(rows: Sequence[Row]) -> bool:
    words = all(kind_of(text) is Kind.WORD for text in rows[0].filled)
    return words and len(rows[0].filled) >= len(rows[1].filled) - 1 and rows[1].has_numbers


def _may_be_data(header: Row, body: Sequence[Row]) -> bool:
    """Numbers head a table beyond doubt after an empty corner, or as years, a count or the labels of its rows."""
    first, *rest = header.filled
    labels = [row.filled[0] for row in body if row.filled]
    if not header.cells[0].strip() and body and len(body[0].filled) > len(header.filled):
        return False
    stem = re.sub(r"\d+", "0", first)
    if all(re.fullmatch(YEAR, text) for text in header.filled) and len(rest) > 1:
        return any(re.fullmatch(YEAR, label) for label in labels)
    if stem != first and labels and all(re.sub(r"\d+", "0", label) == stem for label in labels):
        return True
    if looks_numeric(first) or not rest or not all(map(looks_numeric, rest)):
        return all(map(looks_numeric, header.filled))
    if not all(re.fullmatch(r"-?[0-9]+([.,][0-9]+)?", text) for text in rest):
        return any(text[0] in "([{" for text in rest)
    values = [float(text.replace(",", ".")) for text in rest]
    counts = values[0] in (0, 1) and len(values) > 1 and (np.diff(values) == 1).all()
    are_years = all(re.fullmatch(YEAR, f"{value:.15g}") for value in values)
    if are_years and len(values) == 1 and values[0] % 50 == 0:  # a round one may be like the numbers under it
        are_years = not any(re.fullmatch(r"[1-3]\d{3}([.,]\d+)?", row.filled[-1]) for row in body if row.filled)
    return not (counts or set(rest) == set(labels) or are_years)


def _is_comment(row: Row, width: int) -> bool:
    return not (Row(row.line, row.cells[1:]).has_numbers or len(row.filled) == width)


def _count_notes(rows: Sequence[Row]) -> int:
    """How many of the last rows are a note. It starts with its name: a lone label may be a row with empty cells."""
    are_data = (row.has_numbers or (len(row.filled) != 1 and not _NOTE.match(row.cells[0])) for row in rows)
    end = max((at for at, is_data in enumerate(are_data, 1) if is_data), default=1)
    return next((len(rows) - at for at in range(end, len(rows)) if _NOTE.match(rows[at].filled[0])), 0)
