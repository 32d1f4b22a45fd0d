"""Data frames as sheets. pandas is imported only when one is read."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from fuzzydsl.crisp.decimals import NARROW_FLOATS, widened
from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.data.cells.columns import Column, NumberColumn, cell_text
from fuzzydsl.data.cells.forms import coded
from fuzzydsl.data.sheets import Grid, RowNames
from fuzzydsl.errors import DataError


class SeriesColumn(Column):
    """A pandas column of texts, dates, categories or any objects."""

    def __init__(self, values: Any) -> None:
        self.values, self.size = values, len(values)
        if values.dtype.name == "category":
            self.reading = "labels"

    def _encode(self) -> tuple[list[str], Ints]:
        import pandas as pd

        if self.values.dtype == object and pd.api.types.infer_dtype(self.values) != "string":
            return coded(list(map(cell_text, self.values)))
        codes, distinct = pd.factorize(self.values)
        if isinstance(distinct.dtype, np.dtype) and distinct.dtype.kind == "M":
            texts = [text.removesuffix(" 00:00:00") for text in distinct.astype(str).tolist()]
        else:
            texts = list(map(cell_text, items_of(distinct)))
        if codes.min(initial=0) < 0:  # the code of a missing value
            return [*texts, ""], codes % (len(texts) + 1)
        return texts, codes

    def text(self, row: int) -> str:
        return cell_text(self.values[row]).strip()

    def take(self, rows: Ints) -> Column:
        return SeriesColumn(self.values[rows])


def grid_of_frame(data: object, name: str, numbers: range | None = None) -> Grid:
    """A DataFrame, or anything that `pandas.DataFrame` takes. Messages give the rows' `numbers`."""
    frame = _frame(data, name)
    levels = [] if has_default_index(frame) else range(frame.index.nlevels)
    named = [([frame.index.names[level]], frame.index.get_level_values(level)) for level in levels]
    headers = zip(*(items_of(frame.columns.get_level_values(at)) for at in range(frame.columns.nlevels)), strict=True)
    named += [(list(header), values) for header, (_, values) in zip(headers, frame.items(), strict=True)]
    columns = [(list(map(cell_text, header)), column_of(values)) for header, values in named]
    grid = Grid.of(columns, RowNames(name, numbers or frame.index), len(levels))
    return grid.having(captions=tuple(map(cell_text, frame.columns.names)))


def has_default_index(data: Any) -> bool:
    index = data.index
    return index.name is None and index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index)))


def column_of(values: Any) -> Column:
    """A Series or an Index. NumPy's numbers are not copied."""
    if values.dtype.kind in "fiub" and (isinstance(values.dtype, np.dtype) or not values.hasnans):
        return NumberColumn(values.to_numpy(getattr(values.dtype, "numpy_dtype", None)))
    if values.dtype.kind == "f":
        return NumberColumn(values.to_numpy(getattr(values.dtype, "numpy_dtype", float), na_value=np.nan))
    return SeriesColumn(values.to_numpy() if values.dtype == object else values.array)


def items_of(values: Any) -> list[Any]:
    """The items of a Series, an Index or an array of pandas, whose own `tolist` spoils narrow floats."""
    return list(widened(np.asarray(values)).tolist() if _is_narrow(values.dtype) else values.tolist())


def wide_frame(frame: Any) -> Any:
    """Each column must be widened before pandas casts them all to one type."""
    return frame.apply(items_of) if any(map(_is_narrow, frame.dtypes)) else frame


def _is_narrow(dtype: Any) -> bool:
    dtype = dtype.categories.dtype if hasattr(dtype, "categories") else dtype
    return getattr(dtype, "numpy_dtype", dtype) in NARROW_FLOATS


def _frame(data: Any, name: str) -> Any:
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "to_pandas"):
        return pd.DataFrame(data.to_pandas())
    if isinstance(data, Mapping):  # a matrix under one name has a row of points for each cell
        data = {key: list(values) if getattr(values, "ndim", 1) > 1 else values for key, values in data.items()}
    try:
        return pd.DataFrame(data, copy=False)
    except (ValueError, TypeError) as error:
        advice = "give a DataFrame, or a dict of columns that have the same length"
        raise DataError(f"this {type(data).__name__} is not a table: {error}", place=name, help=advice) from None
