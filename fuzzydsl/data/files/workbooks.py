"""Excel workbooks. Importing this module imports openpyxl."""

from __future__ import annotations

import re
import warnings
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any

import openpyxl
from openpyxl.utils import column_index_from_string, range_boundaries

from fuzzydsl import limits
from fuzzydsl.data import names
from fuzzydsl.data.cells.columns import TextColumn, cell_text
from fuzzydsl.data.cells.decimals import MIXED, UNSETTLED, sheet_mark
from fuzzydsl.data.cells.forms import Kind
from fuzzydsl.data.cells.parsing import UNCALCULATED
from fuzzydsl.data.files import layout
from fuzzydsl.data.sheets import Grid, Row, RowNames
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import DataError, FuzzyError, counted, listing, suggestion

# In its fast mode, openpyxl tells none of these.
_FORMULA = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"([^>]*)>\s*<(?:\w+:)?f[ >/]')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN = rb'<(?:\w+:)?%b [^>]*\bhidden="(?:1|true)"'
_NEVER_CALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')

_Range = tuple[int, int, int, int]  # its first column and row, and its last, counted from 1


class _Stored(str):
    """The text of a cell that holds a number. Its point is ours, and says nothing about those that were typed."""


def read_workbook(source: TableSource, shown_as: str) -> list[Grid]:
    """The sheets that are asked for, or else all the visible ones that hold more than notes."""
    try:
        with zipfile.ZipFile(source.origin) as archive:
            size = sum(part.file_size for part in archive.infolist())
            limits.enforce("unzipped", size, "this workbook unpacks to {} bytes", place=shown_as)
            parts = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
            is_stale = any(map(_NEVER_CALCULATED.search, parts))
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and other parts that hold no data
            source.origin.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            wanted = [_sheet_named(book.worksheets, shown_as, each) for each in source.sheet]
            pages = [(sheet.title, *_contents(sheet, is_stale)) for sheet in wanted or visible or book.worksheets]
    except (FuzzyError, PermissionError):
        raise
    except Exception as error:  # on a damaged file, the ZIP and XML parsers raise errors of almost every type
        advice = "open it in a spreadsheet program, and save it as .xlsx with no password"
        raise DataError("this is not an xlsx workbook, or it is damaged", place=shown_as, help=advice) from error
    if not wanted:
        pages = [page for page in pages if page[1]] or pages[:1]
    notes = [] if wanted else _notes_among({title: rows for title, rows, *_ in pages if rows})
    pages = [page for page in pages if page[0] not in notes]
    about = {"workbook": [page[0] for page in pages], "passed_over": notes}
    return [
        _grid(rows, merged, f'{shown_as}, sheet "{title}"', source).having(title=title, hidden=hidden, **about)
        for title, rows, hidden, merged in pages
    ]


def _sheet_named(sheets: list[Any], shown_as: str, wanted: str | int) -> Any:
    titles = [sheet.title for sheet in sheets]
    for sheet in sheets:
        if names.is_among(sheet.title, [wanted]) and (isinstance(wanted, str) or wanted > len(sheets)):
            return sheet
    if isinstance(wanted, int) and 1 <= wanted <= len(sheets):
        return sheets[wanted - 1]
    advice = f"it has {counted(len(sheets), 'sheet')}, counted from 1: {listing(titles)}"
    if isinstance(wanted, str):
        advice, wanted = suggestion(wanted, titles) or f"its sheets are {listing(titles)}", f'"{wanted}"'
    raise DataError(f"this workbook has no sheet {wanted}", place=shown_as, help=advice)


def _contents(sheet: Any, is_stale: bool) -> tuple[list[Row], str, list[_Range]]:
    """The rows that are not blank, how many rows and columns are hidden, and the merged ranges."""
    sheet.reset_dimensions()  # some programs state them wrongly
    rows = {line: list(map(_text, values)) for line, values in enumerate(sheet.iter_rows(values_only=True), 1)}
    with sheet._get_source() as part:
        markup = part.read()
    for letters, line, attributes in _FORMULA.findall(markup):
        cells, at = rows[int(line)], column_index_from_string(letters.decode()) - 1
        # XlsxWriter stores 0 for a formula, and asks for it to be calculated on loading.
        if (is_stale and cells[at] == "0") or not (cells[at] or b'"str"' in attributes):
            cells[at] = UNCALCULATED
    merged = [range_boundaries(ref.decode()) for ref in _MERGED.findall(markup)]
    _unmerge(rows, [(left, top, right, bottom) for left, top, right, bottom in merged if left == right])
    hidden = {part: len(re.findall(_HIDDEN % part[:3].encode(), markup)) for part in ("row", "column")}
    said = [counted(hidden["row"], "hidden row")] * bool(hidden["row"]) + ["hidden columns"] * bool(hidden["column"])
    return [row for line, cells in rows.items() if (row := Row(line, cells)).filled], " and ".join(said), merged


def _text(value: object) -> str:
    return _Stored(cell_text(value)) if isinstance(value, float) else cell_text(value)


def _unmerge(rows: Mapping[int, list[str]], ranges: Iterable[_Range]) -> None:
    """Write the text of each merged range in all its cells, except in rows that are blank."""
    last = max(rows, default=0)
    for left, top, right, bottom in ranges:
        for text in rows.get(top, [])[left - 1 : left]:
            for cells in filter(any, (rows.get(line, []) for line in range(top, min(bottom, last) + 1))):
                cells += [""] * (right - len(cells))
                cells[left - 1 : right] = [text] * (right - left + 1)


def _notes_among(sheets: Mapping[str, list[Row]]) -> list[str]:
    """Their titles, unless all are notes. A list with a long label is no note if it is headed like another list."""
    notes = [title for title, rows in sheets.items() if _is_notes(title, rows)]
    data = [rows[0].filled for title, rows in sheets.items() if title not in notes]
    lists = [rows[0].filled for rows in sheets.values() if all(len(row.filled) == 1 for row in rows)]
    headers = [header for header in lists if header in data and lists.count(header) > 1]
    return [title for title in notes if sheets[title][0].filled not in headers] if data else []


def _is_notes(title: str, rows: list[Row]) -> bool:
    """Whether a sheet is named as notes, or has one text to a row and a sentence among them."""
    if names.matches(rf"{names.REMARKS}|(?:read ?me|about|instructions)$", title):
        return True
    is_prose = all(len(row.filled) == 1 and not row.has_numbers for row in rows)
    return is_prose and any(len(row.filled[0].split()) > 2 for row in rows)


def _column(texts: Sequence[str], typed: Sequence[str], mark: str) -> TextColumn:
    """The sheet's `mark` is that of the `typed` cells. Stored numbers must neither settle it nor be put in doubt."""
    if mark == MIXED and len(typed) < len(texts):
        pointed = TextColumn([text for text in typed if "." in text], mark)
        mark = UNSETTLED if pointed.scan.are(Kind.AMBIGUOUS).any() else "."
    if mark[0] == ",":
        texts = [text.replace(".", ",") if type(text) is _Stored else text for text in texts]
    return TextColumn(texts, mark)


def _grid(rows: list[Row], merged: list[_Range], name: str, source: TableSource) -> Grid:
    header, body = layout.split_at_header(rows, name, source)
    width = max(row.extent for row in (*header, *body))
    # What is merged from the first column is a label or a note, and over a column with no name it is only wide.
    named = {at for row in header for at, text in enumerate(row.cells, 1) if at > 1 and text.strip()}
    _unmerge(dict(body), [each for each in merged if named.issuperset(range(each[0], each[2] + 1))])
    texts = list(zip(*((row.cells + [""] * width)[:width] for row in body), strict=True)) or [()] * width
    typed = [[text.strip() for text in each if type(text) is not _Stored] for each in texts]
    mark = sheet_mark(typed, "", source.decimal)
    columns = [_column(each, own, mark) for each, own in zip(texts, typed, strict=True)]
    places = RowNames(name, [row.line for row in body], "worksheet")
    labels = {row.line: row.filled[:1] for row in body}
    headings = {
        top: DataError(
            "this row is merged across the table, as a heading is",
            place=places.at(top),
            help=f"make the headings a column, or leave it out with {source.call(skip_rows=labels[top])}",
        )
        for left, top, right, _ in merged
        if left == 1 and right >= width > 1 and top in labels
    }
    return layout.grid_of(rows, header, columns, places, source, headings)
