"""The sheet that every reader produces, and the ways in which its cells are named."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.data.cells.columns import Column, TextColumn
from fuzzydsl.data.cells.decimals import MIXED, evident_marks
from fuzzydsl.data.cells.forms import looks_numeric
from fuzzydsl.data.cells.views import ColumnCells
from fuzzydsl.data.names import folded, is_among
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import DataError, listing, suggestion
from fuzzydsl.values.table import Sheet

UNNAMED_INDEX = "index"
SAMPLE_ROWS = 200
Levels = Mapping[str, tuple[str, ...]]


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
        return any(map(looks_numeric, self.filled))


@dataclass(frozen=True, eq=False)
class RowNames:
    """Names rows and cells in messages: by a frame's index, by a text file's lines, or as a worksheet does."""

    name: str
    numbers: Any  # of each row
    style: Literal["index", "lines", "worksheet"] = "index"

    def at(self, number: object) -> str:
        return f"{self.name}:{number}" if self.style == "lines" else f"{self.name}, row {number}"

    def row(self, row: int) -> str:
        return self.at(self.numbers[row])

    def cell(self, position: int, header: str, row: int) -> str:
        if self.style != "worksheet":
            return f'{self.row(row)}, column "{header}"'
        from openpyxl.utils import get_column_letter

        return f'{self.name}, cell {get_column_letter(position + 1)}{self.numbers[row]}, column "{header}"'


@dataclass(frozen=True)
class Flaws:
    """What a reader saw that is an error unless names explain it. Rows are given by their lines."""

    ragged: Mapping[int, DataError]
    under_gaps: Ints
    header: int = 0  # its line, unless `read` names it
    header_may_be_data: bool = False
    above: Sequence[Row] = ()  # the rows that pass for titles
    second_key: str = ""  # a column after an empty one, with labels of the first column in other rows


class Grid(Sheet):
    """Under a header of several rows, a column's `levels` are its name in each, and its header is those joined."""

    source = TableSource()
    title = ""  # of its worksheet
    workbook: Sequence[str] = ()  # the titles of all that were read with it
    passed_over: Sequence[str] = ()  # the titles of those that were taken for notes
    captions: Sequence[str] = ()  # what each row of the header is called, as a frame names the levels of its columns
    over: Mapping[str, str] = MappingProxyType({})  # for some headers, the caption of their group in the row above
    hidden = ""  # such as "2 hidden rows"
    flaws = Flaws({}, np.zeros(0, dtype=np.int64))

    def __init__(self, cells: dict[str, ColumnCells], places: RowNames, index: Iterable[str], levels: Levels) -> None:
        self.name, self.cells, self.places, self.levels = places.name, cells, places, levels
        self.headers, self.size = tuple(cells), len(places.numbers)
        self.index_headers = tuple(header for header in index if header in cells)
        self._by_folded: dict[str, str | None] = {}
        for header in cells:
            self._by_folded[folded(header)] = None if folded(header) in self._by_folded else header

    @staticmethod
    def of(columns: Sequence[tuple[str | Sequence[str], Column]], places: RowNames, index_count: int = 0) -> Grid:
        """The first `index_count` columns are an index, and so are leading columns with no header."""
        cells: dict[str, ColumnCells] = {}
        index_headers: list[str] = []
        stacks = [_levels([names] if isinstance(names, str) else names) for names, _ in columns]
        written = list(map(" ".join, stacks))
        for position, (header, (_, column)) in enumerate(zip(written, columns, strict=True)):
            if not header and column.blank.all():
                continue
            is_index = position < index_count or (not header and len(cells) == len(index_headers))
            if not header or (is_index and header in written[position + 1 :]):
                header = UNNAMED_INDEX if is_index else f"column {position + 1}"
                while header in written or header in cells:
                    header += "_"
            if header in cells:
                advice = "give each column a name of its own"
                raise DataError(f'two columns are named "{header}"', place=places.name, help=advice)
            cells[header] = ColumnCells(column, partial(places.cell, position, header))
            index_headers += [header] * is_index
        if not cells:
            raise DataError("there are no columns here", place=places.name)
        return Grid(cells, places, index_headers, dict(zip(written, stacks, strict=True)))

    def having(self, **attributes: Any) -> Grid:
        changed = copy.copy(self)
        vars(changed).update(attributes)
        return changed

    def holding(self, cells: dict[str, ColumnCells], rows: Ints | None = None) -> Grid:
        """A sheet of the same source with other cells, which are those of some `rows`."""
        numbers = np.asarray(self.places.numbers) if isinstance(self.places.numbers, range) else self.places.numbers
        places = self.places if rows is None else replace(self.places, numbers=numbers[rows])
        return self.having(**vars(Grid(cells, places, self.index_headers, self.levels)))

    @property
    def names_values(self) -> bool:
        """Whether `value` in `read` names columns."""
        return any(map(self.find, self.source.value))

    def keeps(self, name: str) -> bool:
        """Whether `read` says that a row or a column is data, whatever it is called."""
        return is_among(name, self.source.keep)

    def find(self, name: str) -> str | None:
        return name if name in self.cells else self._by_folded.get(folded(name))

    def header(self, name: str) -> str:
        if (header := self.find(name)) is None:
            advice = suggestion(name, self.headers) or f"its columns are {listing(self.headers, 12)}"
            raise DataError(f'{self.name} has no column "{name}"', place=self.name, help=advice)
        return header

    def column(self, name: str) -> ColumnCells:
        return self.cells[self.header(name)]

    def take(self, rows: Ints) -> Grid:
        rows = np.asarray(rows)
        return self.holding({header: cells.take(rows) for header, cells in self.cells.items()}, rows)

    def only(self, rows: Ints) -> Grid:
        return self.holding({header: cells.only(rows) for header, cells in self.cells.items()}, rows)

    def without(self, rows: Sequence[Ints]) -> Grid:
        return self.only(np.delete(np.arange(self.size), np.concatenate(rows))) if any(map(len, rows)) else self

    def with_mark_from(self, headers: Sequence[str]) -> Grid:
        """Where `1.200` is in doubt, `1.5` in another column settles it only if that is among those read as numbers."""
        doubted = {header: self.cells[header] for header in headers if self.cells[header].column.mark == MIXED}
        unread = {header: cells for header, cells in doubted.items() if cells.column.uniform is None}
        sample = (cells.text(row) for cells in doubted.values() for row in range(min(self.size, SAMPLE_ROWS)))
        if not unread or evident_marks(sample) != {"."}:
            return self
        settled = {
            h: replace(c, column=TextColumn(c.column.coded[0], ".", c.column.coded[1])) for h, c in unread.items()
        }
        return self.having(cells=self.cells | settled)

    def select(self, names: Sequence[str]) -> Grid:
        if not len(names):
            raise DataError("no column is chosen", place=self.name, help=f"its columns are {listing(self.headers)}")
        return self.holding({header: self.cells[header] for header in map(self.header, names)})


def holds_words(sheet: Sheet, header: str) -> bool:
    cells = sheet.column(header)
    return isinstance(cells, ColumnCells) and cells.column.reading == "labels" and not cells.column.blank.all()


def _levels(names: Sequence[str]) -> tuple[str, ...]:
    """A name that is merged over several rows counts once."""
    tidy = (" ".join(name.split()) for name in names if not re.fullmatch(r"Unnamed: \d+(_level_\d)?", name))
    levels = tuple(filter(None, tidy))
    return levels[:1] if len(set(levels)) == 1 else levels
