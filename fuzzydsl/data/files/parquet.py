"""Parquet files. Importing this module imports pyarrow."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from fuzzydsl import limits
from fuzzydsl.data.cells.columns import Column, NumberColumn, TextColumn, cell_text
from fuzzydsl.data.files.arrow import ArrowColumn
from fuzzydsl.data.sheets import Grid, Rows
from fuzzydsl.data.stray_rows import refuse_stray_rows
from fuzzydsl.errors import DataError


def read_parquet(path: Path, shown_as: str) -> Grid:
    """A data frame's stored index becomes the first columns."""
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
    places = Rows(shown_as, range(1, table.num_rows + 1))
    grid = Grid.of([*ranges, *named], places, len(ranges) + len(index))
    refuse_stray_rows(grid, places)
    return grid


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
