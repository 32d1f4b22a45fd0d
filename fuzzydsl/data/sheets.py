"""The sheet that every reader produces, and the ways in which its cells are named."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.data.cells.columns import Column
from fuzzydsl.data.cells.views import ColumnCells
from fuzzydsl.errors import DataError, listing, suggestion
from fuzzydsl.values.table import Sheet

UNNAMED_INDEX = "index"


@dataclass(frozen=True, eq=False)
class Lines:
    """Names the rows of a text file by their lines."""

    name: str
    numbers: Any  # of each row

    def row(self, row: int) -> str:
        return f"{self.name}:{self.numbers[row]}"

    def cell(self, position: int, header: str, row: int) -> str:
        return f'{self.row(row)}, column "{header}"'


class Rows(Lines):
    """Names the rows of a data frame by its index, and those of a Parquet file by their numbers."""

    def row(self, row: int) -> str:
        return f"{self.name}, row {self.numbers[row]}"


class Addresses(Rows):
    """Names the cells of a worksheet as a spreadsheet does."""

    def cell(self, position: int, header: str, row: int) -> str:
        from openpyxl.utils import get_column_letter

        return f'{self.name}, cell {get_column_letter(position + 1)}{self.numbers[row]}, column "{header}"'


class Grid(Sheet):
    def __init__(self, name: str, cells: dict[str, ColumnCells], index_headers: Iterable[str] = ()) -> None:
        self.name, self.cells = name, cells
        self.headers, self.size = tuple(cells), len(next(iter(cells.values())))
        self.index_headers = tuple(header for header in index_headers if header in cells)
        self._by_folded: dict[str, str | None] = {}
        for header in cells:
            self._by_folded[folded(header)] = None if folded(header) in self._by_folded else header

    @staticmethod
    def of(columns: Sequence[tuple[str, Column]], places: Lines, index_count: int = 0) -> Grid:
        """The first `index_count` columns are an index, and so is a first column with no header."""
        cells: dict[str, ColumnCells] = {}
        index_headers: list[str] = []
        written = [" ".join(header.split()) for header, _ in columns]
        for position, (header, (_, column)) in enumerate(zip(written, columns, strict=True)):
            unnamed = not header or bool(re.fullmatch(r"Unnamed: \d+", header))
            if unnamed and column.blank.all():
                continue
            is_index = position < index_count or (unnamed and len(cells) == len(index_headers) == 0)
            if unnamed or (is_index and header in written[position + 1 :]):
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
        return Grid(places.name, cells, index_headers)

    def find(self, name: str) -> str | None:
        return name if name in self.cells else self._by_folded.get(folded(name))

    def column(self, name: str) -> ColumnCells:
        return self.cells[self._header(name)]

    def take(self, rows: Ints) -> Grid:
        rows = np.asarray(rows)
        return Grid(self.name, {header: cells.take(rows) for header, cells in self.cells.items()}, self.index_headers)

    def select(self, names: Sequence[str]) -> Grid:
        if not len(names):
            raise DataError("no column is chosen", place=self.name, help=f"its columns are {listing(self.headers)}")
        return Grid(self.name, {header: self.cells[header] for header in map(self._header, names)}, self.index_headers)

    def _header(self, name: str) -> str:
        if (header := self.find(name)) is None:
            advice = suggestion(name, self.headers) or f"its columns are {listing(self.headers, 12)}"
            raise DataError(f'{self.name} has no column "{name}"', place=self.name, help=advice)
        return header


def folded(name: str) -> str:
    """A name without its letter case and spacing. An underscore counts as a space."""
    return re.sub(r"[\s_\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def holds_words(sheet: Sheet, header: str) -> bool:
    cells = sheet.column(header)
    return isinstance(cells, ColumnCells) and cells.column.reading == "labels" and not cells.column.blank.all()
