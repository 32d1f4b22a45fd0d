"""CSV and TSV. Arrow reads a long, regular file; the `csv` module reads the rest, and finds what is wrong in them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from itertools import chain, islice

import numpy as np

from fuzzydsl.data.files import layout
from fuzzydsl.data.files.layout import Row
from fuzzydsl.data.sheets import Grid, Lines
from fuzzydsl.errors import DataError

LONG_FILE = 400_000  # bytes, beyond which Arrow repays the time to import it
_SEPARATORS = "\t;,"
_NO_SEPARATOR = "\x1f"
_LINE_END = re.compile(rb"\r\n?|\n")
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_ENCLOSED = re.compile(r'"[^"]*"|\([^()\n]*\)|\[[^\[\]\n]*\]|\{[^{}\n]*\}')
_END = "\0"  # a last line of our own, which a quote that is never closed swallows


def read_delimited(content: bytes, name: str) -> Grid:
    if len(content) > LONG_FILE and (grid := _read_long(content, name)):
        return grid
    text, separator = _with_separator(_decoded(content, name))
    return layout.grid_of(_rows(text, separator, name), name, Lines, separator)


def _decoded(content: bytes, name: str) -> str:
    advice = 'save it as UTF-8: in Excel, choose "CSV UTF-8"'
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(_LINE_END.findall(error.object, 0, error.start)) + 1
        raise DataError("this file is not UTF-8 text", place=f"{name}:{line}", help=advice) from None
    if "\0" in text:
        line = len(_LINE_END.findall(content, 0, content.index(0))) + 1
        raise DataError("this file holds a NUL character, so it is not UTF-8 text", place=f"{name}:{line}", help=advice)
    return text


def _with_separator(text: str) -> tuple[str, str]:
    """The text without Excel's `sep=;`, and the separator that splits the most lines alike."""
    if declared := _DECLARATION.match(text):
        return text[declared.end() :], declared[1]
    lines = _ENCLOSED.sub("0", text[:100_000]).splitlines()
    lines = [line for line in lines if line.strip() and not line.startswith("# ")][: layout.SAMPLE_ROWS]
    if lines and not re.search(r"[\t;,|]", lines[0]) and all(re.fullmatch(r"[-−]?\d+(,\d+)?", x) for x in lines[1:]):
        return text, _NO_SEPARATOR

    def agreement(separator: str) -> int:
        counts = Counter(line.rstrip(separator).count(separator) or separator in line for line in lines)
        return max((many for count, many in counts.items() if count), default=0)

    # A bar also lists the spellings of a skill, so it separates only if it does so from the first line.
    best = max(_SEPARATORS + "|" * ("|" in "".join(lines[:1])), key=agreement)
    if agreement(best) > 1 or (lines and best in lines[-1] and best in lines[0]):
        return text, best
    widths = {len(line.split()) for line in lines}
    spaced = len(widths) == 1 and widths != {1} and all(re.fullmatch(r"[-+\d.eE\s]+", line) for line in lines[1:])
    return text, " " if spaced and len(lines) > 1 else _NO_SEPARATOR


def _rows(text: str, separator: str, name: str, is_sample: bool = False) -> list[Row]:
    """The rows that are not blank. In a file of one column, `""` is an empty cell."""
    reader = csv.reader(chain(io.StringIO(text, newline=""), [_END]), delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip() or (separator == _NO_SEPARATOR and cells == [""] and rows and '""' in text):
                rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        rows.append(Row(line, []))
    if is_sample or rows[-1].cells == [_END]:
        return rows[:-1]
    advice = 'close it, or write a quote inside a quoted cell as `""`'
    raise DataError("a double quote in this row is never closed", place=f"{name}:{rows[-1].line}", help=advice)


def _read_long(content: bytes, name: str) -> Grid | None:
    """The table, if each line under the header is blank or is one whole row."""
    from fuzzydsl.data.files import arrow

    ends = [found.end() for found in islice(_LINE_END.finditer(content), layout.SAMPLE_ROWS)]
    if len(ends) < layout.SAMPLE_ROWS:
        return None
    text, separator = _with_separator(_decoded(content[: ends[-1]], name))
    header, sample = layout.split_at_header(_rows(text, separator, name, is_sample=True), name, Lines)
    if not sample or len(sample[0].cells) < header.extent or not separator.isascii() or separator == " ":
        return None
    first, mark = sample[0].line, layout.mark_of(sample, separator)
    start = ends[first - 2]
    columns = arrow.delimited_columns(memoryview(content)[start:], separator, len(sample[0].cells), mark)
    if not columns or not all(column.blank.all() for column in columns[header.extent :]):
        return None
    if content.find(b'"', start) >= 0 and not _is_plainly_quoted(content, start, separator, columns[0].size):
        return None
    columns, lines = columns[: header.extent], np.arange(first, first + columns[0].size)
    if columns[0].blank.any():
        blank = np.all([column.blank for column in columns], axis=0)
        columns, lines = [arrow.without_rows(column, blank) for column in columns], lines[~blank]
    has_notes = len(columns) > 1 and not any(column.text(len(lines) - 1) for column in columns[1:])
    if has_notes or (b"#" in content and content.find(b"\n# ", start) >= 0):
        return None
    return layout.checked_grid(header, columns, Lines(name, lines))


def _is_plainly_quoted(content: bytes, start: int, separator: str, rows: int) -> bool:
    """Whether no quoted cell spans lines, follows a space or stands for a whole row."""
    lines = max(content.count(b"\n", start), content.count(b"\r", start)) + (content[-1] not in b"\r\n")
    return lines == rows and f'{separator} "'.encode() not in content and not re.search(rb'\n""[\r\n]', content)
