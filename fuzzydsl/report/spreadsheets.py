"""A table as a CSV, xlsx or LaTeX file. Text stays text in each: no label becomes a formula or a command."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Mapping
from numbers import Real
from typing import Any

from fuzzydsl.errors import UsageError
from fuzzydsl.report.latex import escaped
from fuzzydsl.report.tables import ReportTable, cell_text
from fuzzydsl.report.text import visible

_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384
_LONGEST_SHEET_NAME = 29  # Excel takes 31 characters, and a repeated name gets a number


def csv_text(table: ReportTable) -> str:
    """Numbers keep every digit. Text that a spreadsheet would take for a formula gets an apostrophe first."""
    stream = io.StringIO()
    csv.writer(stream).writerows(map(_defused, row) for row in _rows(table))
    text = stream.getvalue()
    return text if text.isascii() else "\ufeff" + text  # without this mark, Excel does not read it as UTF-8


def workbook_bytes(*tables: ReportTable) -> bytes:
    """A sheet for each table."""
    from openpyxl import Workbook

    book, stream = Workbook(), io.BytesIO()
    book.remove(book.active)
    for table in tables:
        if len(table) >= _SHEET_ROWS or len(table.headers) > _SHEET_COLUMNS:
            raise UsageError("this table is too large for a worksheet", help="write it as .csv")
        sheet = book.create_sheet(re.sub(r"[^\w ,.()-]", " ", table.title)[:_LONGEST_SHEET_NAME].strip() or "Sheet")
        for number, row in enumerate(_rows(table), 1):
            for position, item in enumerate(row, 1):
                cell = sheet.cell(number, position, visible(item) if isinstance(item, str) else item)
                if isinstance(item, str):
                    cell.data_type, cell.quotePrefix = "s", _defused(item) != item
        sheet.freeze_panes = sheet.cell(2, table.keys + 1).coordinate
    book.save(stream)
    return stream.getvalue()


def latex_text(table: ReportTable) -> str:
    """A `tabular` that needs no package, with four significant digits."""
    aligned = ("r" if any(map(_is_number, column)) else "l" for column in table.columns)
    header, *rows = (
        " & ".join(_latex(cell, is_key=position < table.keys) for position, cell in enumerate(row)) + r" \\"
        for row in _rows(table)
    )
    title = [f"% {visible(table.title)}"] if table.title else []
    body = [r"\hline", header, r"\hline", *rows, r"\hline"]
    return "\n".join([*title, rf"\begin{{tabular}}{{{''.join(aligned)}}}", *body, r"\end{tabular}", ""])


WRITERS: Mapping[str, Callable[[ReportTable], str | bytes]] = {
    ".csv": csv_text,
    ".xlsx": workbook_bytes,
    ".tex": latex_text,
}


def _rows(table: ReportTable) -> Iterator[list[Any]]:
    """The headers and then the rows, of numbers, texts and blanks alone."""
    yield list(table.headers)
    for row in zip(*table.columns, strict=True):
        yield [cell if cell is None or _is_number(cell) else cell_text(cell) for cell in row]


def _is_number(cell: object) -> bool:
    return isinstance(cell, Real) and not isinstance(cell, bool) and math.isfinite(cell)


def _defused(cell: Any) -> Any:
    return (
        f"'{cell}"
        if isinstance(cell, str) and cell != "-inf" and cell.lstrip().startswith(("=", "+", "-", "@"))
        else cell
    )


def _latex(cell: Any, is_key: bool) -> str:
    if cell is None:
        return "--"
    if isinstance(cell, str):
        return rf"${cell[:-3]}\infty$" if cell in ("inf", "-inf") and not is_key else escaped(cell)
    text = (
        str(cell)
        if is_key or isinstance(cell, int)
        else f"{cell:.0f}"
        if 999.95 <= abs(cell) < 1e9
        else f"{cell + 0.0:#.4g}"
    )
    digits, _, exponent = text.partition("e")
    return rf"${digits} \times 10^{{{int(exponent)}}}$" if exponent else f"${text}$" if cell < 0 else text
