"""Columns held by Arrow: those of long text files and of Parquet files. Importing this module imports pyarrow."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fuzzydsl import limits
from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.data.columns import Column, NumberColumn, TextColumn, cell_text
from fuzzydsl.errors import DataError


class ArrowColumn(Column):
    """Texts with no nulls. They become Python strings only if they are not all plain numbers."""

    def __init__(self, texts: pa.ChunkedArray, mark: str = ".") -> None:
        self.texts, self.size, self.mark = texts, len(texts), mark

    def _encode(self) -> tuple[list[str], Ints]:
        encoded = pc.dictionary_encode(self.texts).combine_chunks()
        return encoded.dictionary.to_pylist(), _numpy(encoded.indices).astype(np.int64)

    @cached_property
    def numbers(self) -> Floats | None:
        texts = pc.ascii_trim_whitespace(self.texts)
        if self.mark == ",":
            if pc.any(pc.match_substring(texts, ".")).as_py():
                return None
            texts = pc.replace_substring(texts, ",", ".")
        try:
            numbers = _numpy(pc.cast(texts, pa.float64()))
        except pa.ArrowInvalid:
            return None
        return numbers if np.isfinite(numbers).all() else None

    @cached_property
    def blank(self) -> Bools:
        if self.numbers is not None:
            return np.zeros(self.size, dtype=bool)
        return _numpy(pc.utf8_length(pc.utf8_trim_whitespace(self.texts))) == 0

    def text(self, row: int) -> str:
        return str(self.texts[row].as_py()).strip()

    def rows_matching(self, pattern: str) -> Ints:
        found = pc.match_substring_regex(self.texts, rf"^\s*(?:{pattern})", ignore_case=True)
        return np.flatnonzero(_numpy(pc.cast(found, pa.int8())))


def delimited_columns(body: memoryview, separator: str, width: int, mark: str) -> list[ArrowColumn] | None:
    """A row for each line, blank ones too, or None unless all the others have `width` cells."""
    from pyarrow import csv

    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(body)),
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return [ArrowColumn(texts, mark) for texts in table.columns]


def without_rows(column: ArrowColumn, dropped: Bools) -> ArrowColumn:
    bits = pa.py_buffer(np.packbits(~dropped, bitorder="little"))
    return ArrowColumn(column.texts.filter(pa.Array.from_buffers(pa.bool_(), column.size, [None, bits])), column.mark)


def parquet_columns(path: Path, shown_as: str) -> tuple[list[tuple[str, Column]], int]:
    """The named columns, and how many of the first ones were a data frame's index."""
    from pyarrow import parquet

    try:
        everything = range(parquet.read_metadata(path).num_columns)
        with parquet.ParquetFile(path, read_dictionary=list(everything)) as file:
            table = _unpacked(file, shown_as)
        stored = (table.schema.pandas_metadata or {}).get("index_columns", [])
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError("this is not a Parquet file, or it is damaged", place=shown_as) from error
    index = [name for name in stored if name in table.column_names]
    columns = sorted(zip(table.column_names, table.columns, strict=True), key=lambda pair: pair[0] not in index)
    named = [("" if name.startswith("__index_level_") else name, _column(values)) for name, values in columns]
    # pandas stores a RangeIndex as its three numbers, not as a column.
    ranges = [
        (str(each["name"]), NumberColumn(each["start"] + each["step"] * np.arange(table.num_rows)))
        for each in stored
        if isinstance(each, dict) and each.get("name")
    ]
    return [*ranges, *named], len(ranges) + len(index)


def _unpacked(file: Any, shown_as: str) -> pa.Table:
    """A repeated value is stored once, so the sizes in the file's footer are only a lower bound."""
    about = file.metadata
    stated = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    values = sum(
        about.row_group(group).column(column).num_values
        for group in range(about.num_row_groups)
        for column in range(about.num_columns)
    )
    limits.enforce("unzipped", max(stated, 4 * values), "this file unpacks to at least {} bytes", place=shown_as)
    table = file.read()
    size = sum(_expanded_size(chunk) for column in table.columns for chunk in column.chunks)
    limits.enforce("unzipped", size, "this file unpacks to {} bytes", place=shown_as)
    return table


def _expanded_size(values: pa.Array) -> int:
    if pa.types.is_list(values.type) or pa.types.is_large_list(values.type):
        return _expanded_size(values.flatten())
    if not pa.types.is_dictionary(values.type):
        return int(values.nbytes)
    return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0)


def _column(values: pa.ChunkedArray) -> Column:
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_floating(values.type) or (pa.types.is_integer(values.type) and not values.null_count):
        return NumberColumn(values.to_numpy())
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        return ArrowColumn(values.fill_null(""))
    if getattr(values.type, "extension_name", "") == "pandas.period":
        return TextColumn(list(map(cell_text, values.to_pandas().tolist())))
    return TextColumn(list(map(cell_text, values.to_pylist())))


def _numpy(values: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Arrow's own `to_numpy` would import pandas."""
    return np.from_dlpack(values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values)
