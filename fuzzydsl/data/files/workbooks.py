"""Excel workbooks. Importing this module imports openpyxl."""

from __future__ import annotations

import warnings
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.worksheet.formula import ArrayFormula, DataTableFormula

from fuzzydsl import limits
from fuzzydsl.data.cells.columns import cell_text
from fuzzydsl.data.files import layout
from fuzzydsl.data.files.layout import Row
from fuzzydsl.data.sheets import Addresses, Grid, folded
from fuzzydsl.errors import DataError, FuzzyError, counted, listing, suggestion


def read_workbook(path: Path, shown_as: str, sheet: str | int | None) -> Grid:
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
        limits.enforce("unzipped", size, "this workbook unpacks to {} bytes", place=shown_as)
        with warnings.catch_warnings(action="ignore"):  # about styles and other parts that hold no data
            title, rows = _read(path, shown_as, sheet)
    except (FuzzyError, PermissionError):
        raise
    except Exception as error:  # on a damaged file, the ZIP and XML parsers raise errors of almost every type
        advice = "open it in a spreadsheet program, and save it as .xlsx with no password"
        raise DataError("this is not an xlsx workbook, or it is damaged", place=shown_as, help=advice) from error
    return layout.grid_of(rows, f'{shown_as}, sheet "{title}"', Addresses, "")


def _read(path: Path, shown_as: str, sheet: str | int | None) -> tuple[str, list[Row]]:
    with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True)) as book:
        title = _chosen(book.worksheets, shown_as, sheet).title
        rows = _rows(book[title])
    if any(text.startswith("=") for row in rows for text in row.cells):
        with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
            rows = _with_saved_values(rows, book[title], f'{shown_as}, sheet "{title}"')
    return title, [row for row in rows if row.filled]


def _chosen(sheets: list[Any], shown_as: str, wanted: str | int | None) -> Any:
    titles = [sheet.title for sheet in sheets]
    if wanted is None:
        filled = [sheet for sheet in sheets if sheet.sheet_state == "visible" and _is_filled(sheet)]
        if len(filled) > 1:
            filled = [sheet for sheet in filled if not _is_prose(sheet)] or filled
        if len(filled) > 1:
            message = f"this workbook has {len(filled)} sheets with data: {listing(sheet.title for sheet in filled)}"
            advice = f'choose one in the model: `read("{shown_as}", sheet = "{filled[0].title}")`'
            raise DataError(message, place=shown_as, help=advice)
        return (filled or sheets)[0]
    for sheet in sheets:
        if folded(sheet.title) == folded(str(wanted)) and (isinstance(wanted, str) or wanted > len(sheets)):
            return sheet
    if isinstance(wanted, str):
        advice = suggestion(wanted, titles) or f"its sheets are {listing(titles)}"
        raise DataError(f'this workbook has no sheet "{wanted}"', place=shown_as, help=advice)
    if not 1 <= wanted <= len(sheets):
        advice = f"it has {counted(len(sheets), 'sheet')}, counted from 1: {listing(titles)}"
        raise DataError(f"this workbook has no sheet {wanted}", place=shown_as, help=advice)
    return sheets[wanted - 1]


def _is_filled(sheet: Any) -> bool:
    sheet.reset_dimensions()
    return any(value is not None for row in sheet.iter_rows(values_only=True) for value in row)


def _is_prose(sheet: Any) -> bool:
    """Whether it is a sheet of notes: one text to a row, and a sentence among them."""
    longest = 0
    for row in sheet.iter_rows(values_only=True):
        values = [value for value in row if value is not None]
        if len(values) > 1 or not all(isinstance(value, str) for value in values):
            return False
        longest = max(longest, len("".join(values).split()))
    return longest > 2


def _rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly
    rows = []
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        row = Row(line, list(map(_text, values)))
        if extent := row.extent:
            rows.append(Row(line, row.cells[:extent]))
    return rows


def _text(value: object) -> str:
    return "=" if isinstance(value, ArrayFormula | DataTableFormula) else cell_text(value)


def _with_saved_values(rows: list[Row], sheet: Any, name: str) -> list[Row]:
    sheet.reset_dimensions()
    by_line = {row.line: row.cells for row in rows}
    for line, cells in enumerate(sheet.iter_rows(), 1):
        texts = by_line.get(line, [])
        for position, cell in enumerate(cells[: len(texts)]):
            if cell.value is not None or cell.data_type in ("s", "str"):
                texts[position] = _text(cell.value)
            elif texts[position].startswith("="):
                place = f"{name}, cell {cell.coordinate}"
                advice = "open the workbook in a spreadsheet program and save it again"
                raise DataError("this formula has no saved value", place=place, help=advice)
    return rows
