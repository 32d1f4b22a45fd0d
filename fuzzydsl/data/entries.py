"""The entries of Python data, once they are laid in a row, and their names in messages."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl import limits
from fuzzydsl.crisp.decimals import NARROW_FLOATS, widened
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.data.cells.columns import TextColumn, cell_text
from fuzzydsl.data.cells.compounds import advice_for, from_columns
from fuzzydsl.data.cells.views import ColumnCells, located
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.construction import from_either_layers, from_points
from fuzzydsl.fuzzy.scalar import FuzzyNumber
from fuzzydsl.kinds import ValueKind
from fuzzydsl.values.compound import CompoundNumber
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.ragged import Hesitant
from fuzzydsl.values.value import Value

SINGLE = (str, Number, np.generic, FuzzyNumber, CompoundNumber, datetime.date)


@dataclass(frozen=True, eq=False)
class KeyNames:
    """Names an entry of dicts and lists as Python would index it."""

    name: str
    labels: Sequence[Labels]

    def __call__(self, row: int) -> str:
        keys = [(part.codes if part.set.positional else part.values()).item(row) for part in self.labels]
        return f"the data for {self.name}" + (repr(keys) if keys else "")


def entries_of(items: list[Any], target: Target, place: Callable[[int], str]) -> Value:
    """The items as one value. Where they need parsing, or some are missing, they are cells."""
    if target.fields or any(isinstance(item, CompoundNumber) for item in items):
        with located(place):
            items = [_fields_in(item, target.value_kind, row) for row, item in enumerate(items)]
    if all(isinstance(item, str) for item in items) and not (target.is_numeric or target.kind == "bool"):
        return objects(map(str, items))
    if (numbers := numeric_array(items)) is not None and (numbers.ndim == 1 or target.takes_lists):
        return numeric_entries(numbers, target, place)
    for row, item in enumerate(items):
        if not _is_entry(item, target):
            advice = "a list stands for one value only if the parameter is declared with a fuzzy or hesitant kind"
            message = f"{target} needs one value here, but this is {described(item)}"
            raise DataError(message, place=place(row), help=advice if isinstance(item, list | tuple) else None)
    column = TextColumn(list(map(cell_text, items)))
    if target.kind == "hesitant":
        column.reading = "hesitants"
    return ColumnCells(column, place)


def numeric_array(data: Any) -> NDArray[Any] | None:
    """The data as an array, if they are numbers or truths in lists of equal length."""
    if isinstance(data, np.ma.MaskedArray) and data.dtype.kind in "fiub":
        return np.asarray(np.ma.filled(widened(data).astype(float), np.nan))
    if isinstance(data, range):
        limits.enforce("set_size", (data.stop - data.start) // data.step, "this range has {} members")
    first = data
    while isinstance(first, list | tuple | range) and first:
        first = first[0]
    if not isinstance(first, int | float | np.number | np.bool_ | np.ndarray):
        return None
    try:
        array, leaves = np.asarray(data), data
        if array.dtype == float and not isinstance(data, np.ndarray):
            for _ in range(array.ndim - 1):
                leaves = chain.from_iterable(leaves)
            if not set(map(type, leaves)).isdisjoint(NARROW_FLOATS):  # NumPy has cast them to the type of the rest
                array = np.asarray(data, bytes).astype(float)
    except ValueError:
        return None
    return widened(array) if array.dtype.kind in "fiub" else None


def numeric_entries(array: NDArray[Any], target: Target, place: Callable[[int], str]) -> Value:
    """An entry for each row of an array: a number, its points, its two layers, or a hesitant value's elements."""
    if array.dtype == bool and array.ndim == 1:
        return array
    if not (finite := np.isfinite(array) if array.ndim > 1 else ~np.isnan(array)).all():
        at, advice = np.unravel_index(finite.argmin(), array.shape), "fill it in, or leave the entry out"
        raise DataError(f"{array[at]} is not a finite number", place=place(int(at[0])), help=advice)
    array = array.astype(float, copy=False)
    with located(place):
        return array if array.ndim == 1 else _from_lists(array, target)


def _fields_in(item: object, kind: ValueKind, row: int) -> object:
    """A number of a declared kind as a tuple, if it comes with its kind or with the names of its fields."""
    if isinstance(item, CompoundNumber | FuzzyNumber) and (kind.fields or isinstance(item, CompoundNumber)):
        if item.kind != kind.name:
            message = f"this is of the kind `{item.kind}`" + (f", not `{kind.name}`" if kind.fields else "")
            raise DataError(message, help=f"declare the parameter as `{item.kind}`", row=row)
        item = getattr(item, "fields", item)
    if not isinstance(item, Mapping) or not has_fields(item, kind):
        return item
    if set(item) == set(kind.columns):
        return tuple(item[column] for column in kind.columns)
    return tuple(_fields_in(item[name], own, row) for name, own in kind.fields)


def has_fields(data: Mapping[Any, Any], kind: ValueKind) -> bool:
    return bool(kind.fields) and set(data) in (set(kind.columns), set(dict(kind.fields)))


def _from_lists(array: Floats, target: Target) -> Value:
    kind, shape = target.value_kind, array.shape[1:]
    if target.fields:  # the last axis has a number's fields, or the last two have its fields and their points
        if shape in ((len(kind.columns),), (len(kind.fields), *{len(own.columns) for _, own in kind.fields})):
            return from_columns(kind, list(np.ascontiguousarray(array.reshape(len(array), -1).T)))
    elif target.kind == "hesitant" and len(shape) == 1 and shape[0]:
        return Hesitant(np.arange(len(array) + 1) * shape[0], np.sort(array).ravel())
    elif target.is_fuzzy and 2 <= shape[-1] <= 4 and shape[:-1] in ((), (2,)):
        points = np.ascontiguousarray(np.moveaxis(array, 0, -1))
        return from_either_layers(*(from_points(*layer) for layer in points)) if shape[:-1] else from_points(*points)
    advice = (
        advice_for(kind) if target.fields else "a fuzzy number is 2, 3 or 4 points, and an it2 number two such layers"
    )
    raise DataError(f"numbers in the shape {shape} are not one {target.kind} value", help=advice)


def _is_entry(item: object, target: Target) -> bool:
    if isinstance(item, list | tuple | Set | range | np.ndarray):
        return target.takes_lists
    is_pandas_scalar = type(item).__module__.startswith("pandas") and not is_pandas(item)
    return item is None or isinstance(item, SINGLE) or is_pandas_scalar or is_one_number(item, target)


def is_one_number(data: object, target: Target) -> bool:
    """Whether a dict is one number: its two layers, or its fields."""
    if isinstance(data, Mapping) and target.fields:
        return has_fields(data, target.value_kind)
    layers = set(data) - {"height", "upper_height"} if isinstance(data, Mapping) else None
    return layers == {"lower", "upper"} and (target.kind or "it2").startswith("it2")


def is_pandas(data: object) -> bool:
    """Whether it is a frame, a series, an index or one of pandas' arrays. Asking does not import pandas."""
    return any(kind.__module__.partition(".")[0] == "pandas" for kind in type(data).__mro__) and hasattr(data, "ndim")


def described(data: object) -> str:
    return repr(data) if data is None or isinstance(data, SINGLE) else f"a Python {type(data).__name__}"
