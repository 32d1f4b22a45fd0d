"""Finding the table among the rows of a text file or a worksheet: titles above it, notes below it, and its header."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fuzzydsl.data.cells.columns import Column, TextColumn
from fuzzydsl.data.cells.decimals import sheet_mark
from fuzzydsl.data.cells.forms import MEANT_AS_NUMBERS, Kind, kind_of
from fuzzydsl.data.sheets import Grid, Lines
from fuzzydsl.data.stray_rows import refuse_stray_rows
from fuzzydsl.errors import DataError, counted

SAMPLE_ROWS = 200
_NOTE = re.compile(r"[#*]+ |```|(?:sources?|notes?) ?:", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [text for text in map(str.strip, self.cells) if text]

    @property
    def extent(self) -> int:
        """The number of cells up to the last one that is filled."""
        return next((end for end in range(len(self.cells), 0, -1) if self.cells[end - 1].strip()), 0)

    @property
    def has_numbers(self) -> bool:
        return any(map(_is_numeric, self.filled))


def grid_of(rows: Sequence[Row], name: str, naming: type[Lines], separator: str) -> Grid:
    """The table in rows that are not blank. A worksheet has no `separator`, and its rows may end early."""
    header, body = split_at_header(rows, name, naming)
    width = header.extent
    if width > 1:
        body = _without_notes(body, width)
    places = naming(name, [row.line for row in body])
    if not separator:
        width = max(len(row.cells) for row in (header, *body))
    for position, row in enumerate(body):
        if len(row.cells) != width:
            if separator and (len(row.cells) < width or row.extent > width):
                raise _ragged(row, width, separator, places.row(position))
            row.cells[:] = (row.cells + [""] * width)[:width]
    mark = mark_of(body, separator)
    columns = [TextColumn(texts, mark) for texts in zip(*(row.cells for row in body), strict=True)]
    return checked_grid(header, columns or [TextColumn(())] * width, places)


def checked_grid(header: Row, columns: Sequence[Column], places: Lines) -> Grid:
    headers = (header.cells + [""] * len(columns))[: len(columns)]
    headers[0] = re.sub(r"^\s*# *(?=\S)(?!of )", "", headers[0])  # NumPy writes its header as a comment
    grid = Grid.of(list(zip(headers, columns, strict=True)), places)
    refuse_stray_rows(grid, places)
    return grid


def mark_of(body: Sequence[Row], separator: str) -> str:
    return sheet_mark((text for row in body[:SAMPLE_ROWS] for text in row.filled), separator)


def split_at_header(rows: Sequence[Row], name: str, naming: type[Lines]) -> tuple[Row, Sequence[Row]]:
    if not rows:
        raise DataError("this file is empty", place=name, help="it needs a row of column names, and the data below")
    sample = rows[:SAMPLE_ROWS]
    widths = Counter(len(row.filled) for row in sample if not row.cells[0].startswith("#"))
    usual = max(widths, key=lambda width: (widths[width] * min(width, 4), width), default=1)
    start = next((at for at in range(len(sample) - 1) if not _is_title(sample[at:], usual)), len(sample) - 1)
    header, body = rows[start], rows[start + 1 :]
    if _is_data(header, body[:SAMPLE_ROWS]):
        advice = (
            "add a first row that names the columns; if these numbers are their names, leave the cell before them empty"
        )
        place = naming(name, [header.line]).row(0)
        raise DataError("this file has no header: its first row holds data", place=place, help=advice)
    return header, body


def _is_title(rows: Sequence[Row], usual: int) -> bool:
    """Whether the first of the rows comes before the header, where most rows have `usual` filled cells."""
    row, below = rows[:2]
    count, apart = len(row.filled), below.line > row.line + 1
    if row.filled[:1] and row.filled[0].startswith("#"):
        return count != usual or below.cells[0].startswith("#") or (len(rows) > 2 and _heads_numbers(rows[1:]))
    if count == 1 and usual > 1:
        names_second_column = row.extent == below.extent and not row.cells[0].strip() and usual == 2
        return not names_second_column
    if len(rows) < 3:
        return False
    if count < usual and row.extent < max(each.extent for each in rows[1:8]):
        # A short row that is followed at once by data is the header of a ragged table.
        ahead = next((each for each in rows[1:] if len(each.filled) > count), below)
        return not ahead.has_numbers or (apart and ahead is below and not _is_data(below, rows[2:]))
    return (apart or count == 1 < len(row.filled[0].split())) and _heads_numbers(rows[1:])


def _heads_numbers(rows: Sequence[Row]) -> bool:
    words = all(kind_of(text) is Kind.WORD for text in rows[0].filled)
    return words and len(rows[0].filled) >= len(rows[1].filled) - 1 and rows[1].has_numbers


def _is_data(header: Row, body: Sequence[Row]) -> bool:
    """Numbers may head a wide table if they are years, are evenly spaced, or are the labels of its rows."""
    if not header.filled:
        return False
    first, *rest = header.filled
    labels = [row.filled[0] for row in body if row.filled]
    if header.extent > len(header.filled) and all(row.extent == len(row.filled) for row in body[:1]):
        return False
    if _are_years(header.filled) and not any(_are_years(row.filled) for row in body):
        return False
    stem = re.sub(r"\d+", "0", first)
    if stem != first and labels and all(re.sub(r"\d+", "0", label) == stem for label in labels):
        return True
    numbers = [text for text in rest if _is_numeric(text)]
    if len(numbers) < len(rest) or not rest or _is_numeric(first):
        return len(numbers) == len(rest) and _is_numeric(first)
    if not all(re.fullmatch(r"-?[0-9]+([.,][0-9]+)?", text) for text in numbers):
        return any(text[0] in "([{" for text in numbers)
    values = [float(text.replace(",", ".")) for text in numbers]
    if set(numbers) == set(labels) or all(1900 <= value <= 2100 for value in values):
        return False
    steps = {round(after - before, 9) for before, after in pairwise(values)}
    return len(steps) != 1 or steps == {0} or (len(values) == 2 and values not in ([0, 1], [1, 2]))


def _are_years(texts: Sequence[str]) -> bool:
    years = [int(text) for text in texts if re.fullmatch(r"(?:19|20)[0-9]{2}", text)]
    return len(years) == len(texts) > 2 and {after - before for before, after in pairwise(years)} in ({1}, {-1})


def _is_numeric(text: str) -> bool:
    return kind_of(text) in MEANT_AS_NUMBERS


def _is_comment(row: Row, width: int) -> bool:
    return row.cells[0].startswith("# ") and not (Row(row.line, row.cells[1:]).has_numbers or len(row.filled) == width)


def _without_notes(body: Sequence[Row], width: int) -> Sequence[Row]:
    """Leave out comment lines, and the lines of prose under the table."""
    kept = [row for row in body if not _is_comment(row, width)]
    end = len(kept)
    while end > 1 and len(kept[end - 1].filled) == 1 and not kept[end - 1].has_numbers:
        end -= 1
    for start in range(end, len(kept)):
        text, apart = kept[start].filled[0], kept[start].line > kept[start - 1].line + 1
        if _NOTE.match(text) or (apart and len(text.split()) > 2):
            return kept[:start]
    return kept


def _ragged(row: Row, width: int, separator: str, place: str) -> DataError:
    count = max(row.extent, min(len(row.cells), width))
    message = f"this row has {counted(count, 'cell')}, but the header has {width}"
    if count < width:
        return DataError(
            message, place=place, help=f"give every row all its cells, with `{separator}` for an empty one"
        )
    if any(re.match(r"\s*\w*[(\[{][^)\]}]*$", text) for text in row.cells):
        advice = 'put the whole cell in double quotes: `"(1, 2, 3)"`'
        return DataError(f"{message}: a fuzzy number is not in quotes", place=place, help=advice)
    advice = f"put a cell that holds `{separator}` in double quotes, or name the extra column"
    if separator == ",":
        advice += "; a decimal comma or a thousands separator also splits a cell"
    return DataError(message, place=place, help=advice)
