"""Parquet files. Importing this module imports pyarrow."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet
from pyarrow.types import is_dictionary

from fuzzydsl import limits
from fuzzydsl.data.dates import are_years
from fuzzydsl.data.frames import grid_of_frame
from fuzzydsl.data.sheets import Grid
from fuzzydsl.errors import DataError


def read_parquet(path: Path, shown_as: str) -> Grid:
    """The data frame that the file stores, with its rows counted from 1."""
    try:
        everything = range(parquet.read_metadata(path).num_columns)
        with parquet.ParquetFile(path, read_dictionary=list(everything)) as file:
            table = _unpacked(file, shown_as)
        plain = [each.with_type(each.type.value_type) if is_dictionary(each.type) else each for each in table.schema]
        table = table.cast(pa.schema(plain, table.schema.metadata))
        frame = table.to_pandas(split_blocks=True, integer_object_nulls=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError("this is not a Parquet file, or it is damaged", place=shown_as) from error
    is_range = frame.index.names == [None] and len(frame.columns) == table.num_columns
    if is_range and not (len(frame) and are_years(frame.index)):  # the positions of a slice
        frame = frame.reset_index(drop=True)
    return grid_of_frame(frame, shown_as, range(1, len(frame) + 1))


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
    if not is_dictionary(values.type):
        return int(values.nbytes)
    return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0)
