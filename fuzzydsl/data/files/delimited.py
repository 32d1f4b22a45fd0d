"""CSV and TSV, read by Arrow. Importing this module imports pyarrow."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.data.cells.decimals import sheet_mark
from fuzzydsl.data.files import layout
from fuzzydsl.data.files.arrow import ArrowColumn, taken, to_numpy
from fuzzydsl.data.names import KEY, NOTE, matches
from fuzzydsl.data.periods import is_period_name
from fuzzydsl.data.sheets import SAMPLE_ROWS, Grid, Row, RowNames
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import DataError, counted

_NO_SEPARATOR = "\x1f"
_LINE_END = re.compile(rb"\r\n?|\n")
_DECLARATION = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_ENCLOSED = re.compile(r'"[^"]*"|\([^()\n]*\)|\[[^\[\]\n]*\]|\{[^{}\n]*\}')
_DECIMAL_COMMA = r"^\s*[-+]?(0,\d+|\d{4,},\d+|[\d.]+,(\d{1,2}|\d{4,}))\s*$"
_QUOTED_COMMA = re.compile(rb'"-?[0-9.]+,[0-9]+"')
_ONE_NUMBER = re.compile(r"[-+−]?\d+(\.\d{3})*(,\d+)?")
_END = "\0"  # a last line of our own, so that a quote that is never closed spans lines
_QUOTING = 'close it, or write a quote inside a quoted cell as `""`'


def read_delimited(content: bytes, name: str, source: TableSource) -> Grid:
    """The first lines give the separator and the header. Python sees a later row only if it has another width."""
    content = _as_utf8(content, name, source)
    if declared := _DECLARATION.match(content):
        content = content[declared.end() :]
    separator = source.separator or (declared[1].decode() if declared else _separator(_head(content, source).decode()))
    if separator == " ":
        content = re.sub(rb"(?m)^ +| +(?=[ \r\n])", b"", content)
    elif (loose := f'{separator} "'.encode()) in content:  # but not before a doubled quote inside a cell
        content = re.sub(
            re.escape(loose) + rb'(?!"[^"%b\r\n])' % re.escape(separator.encode()), loose[:-2] + b'"', content
        )
    table, lines, odd = _parsed(_head(content, source), 0, separator, 1, name)
    firsts = table.column(0).to_pylist()
    sample = [Row(int(line), odd.get(row, [firsts[row] or ""])) for row, line in enumerate(lines)]
    header, rows = layout.split_at_header([row for row in sample[:-1] if row.filled], name, source)
    if separator == "," and not (source.separator or declared):
        _refuse_one_column_as_two(header[-1], rows, name, source)
    extent = max(row.extent for row in header)
    widths = Counter(len(row.cells) for row in rows if len(row.cells) >= extent)
    width = max(widths, key=widths.__getitem__, default=extent)
    first = next(row.line for row in sample if row.line > header[-1].line)
    table, lines, odd = _parsed(content, first - 1, separator, width, name)
    has_commas = not source.decimal and (b"," in content if separator != "," else _QUOTED_COMMA.search(content))
    records = table.num_rows + sum(row.line < first for row in sample)
    if b'"' in content and records < content.count(b"\n") + content.count(b"\r") - content.count(b"\r\n") + 2:
        _refuse_stray_quotes(content, separator, name)  # there are more lines than rows
    del content
    cells = list(zip_longest(*(map(str.strip, row.cells) for row in rows), fillvalue=""))
    if (mark := sheet_mark(cells, separator, source.decimal)) != "," and has_commas:
        mark = sheet_mark([*cells, _with_decimal_commas(table)], separator)
    columns = [ArrowColumn(_filled(texts[:-1]), mark) for texts in table.columns]
    for column in columns[extent:]:
        for row in np.flatnonzero(~column.blank)[:SAMPLE_ROWS]:
            odd.setdefault(int(row), [each.text(row) for each in columns])
    places = RowNames(name, lines[:-1], "lines")
    ragged = {
        int(lines[row]): _ragged(cells, extent, separator, places.row(row))
        for row, cells in odd.items()
        if row < len(lines) - 1 and (len(cells) < extent or "".join(cells[extent:]).strip())
    }
    # In a file of one column, `""` is an empty cell and not a blank row.
    empty = to_numpy(pc.cast(pc.is_null(table.column(0)), pa.int8()))[:-1] > 0 if separator == _NO_SEPARATOR else None
    return layout.grid_of(sample, header, columns[:extent], places, source, ragged, empty)


def _refuse_one_column_as_two(header: Row, rows: Sequence[Row], name: str, source: TableSource) -> None:
    """Refuse `Demand, t` over `1,5`: only the header has a space after its comma, as a name with a unit has."""
    texts = [",".join(row.cells).strip() for row in rows if not matches(f"{NOTE}|#", row.cells[0])]
    is_split = len(header.cells) == len(header.filled) == 2 and header.cells[1].startswith(" ")
    if not (is_split and texts and all(map(_ONE_NUMBER.fullmatch, texts))):
        return
    first = header.filled[0]
    if not (matches(KEY, first) or is_period_name(first) or list(map(str.lower, header.filled)) == ["x", "y"]):
        one, two = (source.call(separator=each) for each in ";,")
        message = f'"{",".join(header.cells)}" may head one column with decimal commas, or two columns'
        raise DataError(message, place=f"{name}:{header.line}", help=f"write {one} for one, or {two} for two")


def _refuse_stray_quotes(content: bytes, separator: str, name: str) -> None:
    """Refuse a quote that would swallow rows: it is never closed, or only by a ditto mark or the start of a cell."""
    between, inside = re.escape(separator), r'(?:[^"]++|"")*+'
    edge = rf"[{between}\r\n]"
    # A text may begin and end with a line break, but two ditto marks of one column enclose a separator too.
    side = edge if separator == _NO_SEPARATOR else between
    dittos = rf' *(?:{side}{inside}(?<={edge})|{edge}{inside}(?<={side}))"'
    harmless = rf'[^"]++|(?<=[^{between}\r\n])"|"(?:[^"\r\n]++|"")*+"|"(?!{dittos}){inside}"(?= *(?:{edge}|\Z))'
    if found := re.match(f'(?:{harmless})*+"'.encode(), content):
        place = f"{name}:{len(_LINE_END.findall(content, 0, found.end())) + 1}"
        if re.compile(rf" *(?:{edge}|\Z)".encode()).match(content, found.end()):
            message = "a cell that is only a double quote opens a text, which swallows the next row"
            raise DataError(message, place=place, help="if it is a ditto mark, write out what it stands for")
        raise DataError("a double quote in this row is never closed", place=place, help=_QUOTING)


def _with_decimal_commas(table: Any) -> list[str]:
    """Each column's first cell in which a comma surely marks decimals, however far down."""
    found = (texts.filter(pc.match_substring_regex(texts, _DECIMAL_COMMA))[:1] for texts in table.columns)
    return [text.strip() for texts in found for text in texts.to_pylist()]


def _as_utf8(content: bytes, name: str, source: TableSource) -> bytes:
    encoding = source.encoding or "utf-8"
    guess = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") or b"\0" in content[:100] else "cp1252"
    advice = f'save it as UTF-8 (in Excel, "CSV UTF-8"), or name its encoding, as in {source.call(encoding=guess)}'
    try:
        if source.encoding or not content.isascii():
            content = content.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise DataError(f'there is no encoding "{encoding}"', place=name, help=advice) from None
    except UnicodeError as error:
        line = len(_LINE_END.findall(content, 0, getattr(error, "start", 0))) + 1
        raise DataError(f"this file is not {encoding.upper()} text", place=f"{name}:{line}", help=advice) from None
    if b"\0" in content:
        line = len(_LINE_END.findall(content, 0, content.index(0))) + 1
        raise DataError("this file holds a NUL character, so it is not UTF-8 text", place=f"{name}:{line}", help=advice)
    return content


def _start_of_line(content: bytes, skipped: int) -> int:
    found = next(islice(_LINE_END.finditer(content), skipped - 1, None), None) if skipped else None
    return found.end() if found else len(content) if skipped else 0


def _head(content: bytes, source: TableSource) -> bytes:
    return content[: _start_of_line(content, SAMPLE_ROWS + max(source.header, default=0))]


def _separator(text: str) -> str:
    """The separator that splits the most lines alike."""
    lines = [line for line in _ENCLOSED.sub("0", text).splitlines() if line.strip() and not line.startswith("# ")]
    lines = [line for line in lines if not matches(NOTE, line)] or lines
    if lines and not re.search(r"[\t;,|]", lines[0]) and all(map(_ONE_NUMBER.fullmatch, lines[1:])):
        return _NO_SEPARATOR

    def agreement(separator: str) -> int:
        counts = Counter(line.rstrip(separator).count(separator) or separator in line for line in lines)
        return max((many for count, many in counts.items() if count), default=0)

    # A bar also lists the spellings of a skill, so it separates only if it does so from the first line.
    best = max("\t;," + "|" * ("|" in "".join(lines[:1])), key=agreement)
    if agreement(best) > 1 or (lines and best in lines[-1] and best in lines[0]):
        return best
    widths = {len(line.split()) for line in lines}
    spaced = len(widths) == 1 and widths != {1} and all(re.fullmatch(r"[-+\d.eE\s]+", line) for line in lines[1:])
    return " " if spaced and len(lines) > 1 else _NO_SEPARATOR


def _parsed(content: bytes, skipped: int, separator: str, width: int, name: str) -> tuple[Any, Ints, dict[int, Any]]:
    """The rows after the skipped lines, cut or padded to a width; their lines; and the cells of those that were."""
    body = b"".join([memoryview(content)[_start_of_line(content, skipped) :], b"\n", _END.encode()])
    table, others = _read_csv(body, separator, width, name)
    odd = {}
    if others:
        widest = max(width, *(row.actual_columns for row in others))
        texts = (row.text + '"' * (row.text != _END == row.text[-1]) for row in others)
        padded = "\n".join(
            text + separator * (widest - row.actual_columns) for text, row in zip(texts, others, strict=True)
        )
        extra = _read_csv(padded.encode(), separator, widest, name)[0]
        cells = zip(*(column.to_pylist() for column in extra.columns), strict=True)
        odd = {row.number - 1: list(each[: row.actual_columns]) for row, each in zip(others, cells, strict=True)}
        positions = np.append(np.delete(np.arange(table.num_rows + len(odd)), list(odd)), list(odd))
        table, order = pa.concat_tables([table, extra.select(range(width))]), np.argsort(positions, kind="stable")
        table = pa.concat_tables([table[: min(odd)], taken(table, order[min(odd) :])])  # a footer copies nothing
    heights = np.ones(table.num_rows, dtype=np.int64)
    if b'"' in body and max(body.count(b"\n"), body.count(b"\r")) >= table.num_rows:
        heights += sum(to_numpy(pc.count_substring(_filled(texts), "\n")) for texts in table.columns)
        heights[list(odd)] = [1 + row.text.count("\n") for row in others]
    return table, skipped + 1 + heights.cumsum() - heights, odd


def _read_csv(content: bytes, separator: str, width: int, name: str) -> tuple[Any, list[Any]]:
    """The rows that have `width` cells, as texts, and the others as they are written."""
    headers, others = list(map(str, range(width))), []

    def set_aside(row: Any) -> str:
        others.append(row)
        return "skip"

    try:
        return csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(column_names=headers, use_threads=False, block_size=1 << 22),  # threads lose the lines
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in content,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(headers, pa.string()),
                null_values=[""],
                strings_can_be_null=separator == _NO_SEPARATOR,
                quoted_strings_can_be_null=False,
            ),
        ), others
    except pa.ArrowInvalid:
        raise DataError("a row is too long: a double quote may never be closed", place=name, help=_QUOTING) from None


def _filled(texts: Any) -> Any:
    return texts.fill_null("") if texts.null_count else texts


def _ragged(cells: list[str], width: int, separator: str, place: str) -> DataError:
    count = max(Row(0, cells).extent, min(len(cells), width))
    message = f"this row has {counted(count, 'cell')}, but the header has {width}"
    advice = f"put a cell that holds `{separator}` in double quotes, or name the extra column"
    if count < width:
        advice = f"give every row all its cells, with `{separator}` for an empty one"
    elif any(re.match(r"\s*\w*[(\[{][^)\]}]*$", text) for text in cells):
        message += ": a fuzzy number is not in quotes"
        advice = 'put the whole cell in double quotes: `"(1, 2, 3)"`'
    elif separator == ",":
        advice += "; a decimal comma or a thousands separator also splits a cell"
    return DataError(message, place=place, help=advice)
