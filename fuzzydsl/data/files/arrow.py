"""Columns of text held by Arrow, as those of long files are. Importing this module imports pyarrow."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.data.cells.columns import Column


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


def _numpy(values: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Arrow's own `to_numpy` would import pandas."""
    return np.from_dlpack(values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values)
