"""Columns of text held by Arrow, as those of a CSV file are. Importing this module imports pyarrow."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.data.cells.columns import Column
from fuzzydsl.data.cells.decimals import MIXED, UNSETTLED


class ArrowColumn(Column):
    """Texts with no nulls. They become Python strings only if they are not all plain numbers."""

    def __init__(self, texts: pa.ChunkedArray, mark: str = ".") -> None:
        self.texts, self.size, self.mark = texts, len(texts), mark

    def _encode(self) -> tuple[list[str], Ints]:
        encoded = pc.dictionary_encode(self.texts.combine_chunks())
        return encoded.dictionary.to_pylist(), to_numpy(encoded.indices).astype(np.int64)

    @cached_property
    def numbers(self) -> Floats | None:
        texts = pc.ascii_trim_whitespace(self.texts)
        if self.mark.startswith(","):
            if pc.any(pc.match_substring_regex(texts, "[.,]" if self.mark == UNSETTLED else r"\.")).as_py():
                return None
            texts = pc.replace_substring(texts, ",", ".")
        elif self.mark == MIXED and pc.any(pc.match_substring_regex(texts, r"\.\d{3}$")).as_py():
            return None
        try:
            pc.cast(texts[:1], pa.float64())  # a cast goes on after it has failed
            numbers = to_numpy(pc.cast(texts, pa.float64()))
        except pa.ArrowInvalid:
            return None
        return numbers if np.isfinite(numbers).all() else None

    @cached_property
    def blank(self) -> Bools:
        if self.numbers is not None:
            return np.zeros(self.size, dtype=bool)
        return to_numpy(pc.utf8_length(pc.utf8_trim_whitespace(self.texts))) == 0

    def text(self, row: int) -> str:
        return str(self.texts[row].as_py()).strip()

    def rows_matching(self, pattern: str) -> Ints:
        if self.numbers is not None:
            return np.zeros(0, dtype=np.int64)
        found = pc.match_substring_regex(self.texts, rf"^\s*(?:{pattern})", ignore_case=True)
        return np.flatnonzero(to_numpy(pc.cast(found, pa.int8())))

    def take(self, rows: Ints) -> ArrowColumn:
        return ArrowColumn(taken(self.texts, rows), self.mark)


def taken(values: Any, rows: Ints) -> Any:
    """Rows of a table or a column. A run of them, as between a header and a footer, is not copied."""
    first, last = (int(rows.min()), int(rows.max())) if len(rows) else (0, -1)
    values = values.slice(first, last + 1 - first)
    if len(values) == len(rows) and (rows[1:] > rows[:-1]).all():
        return values
    positions = pa.py_buffer((rows - first).astype(np.int64))
    return values.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, positions]))


def to_numpy(values: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Arrow's own `to_numpy` would import pandas."""
    return np.from_dlpack(values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values)
