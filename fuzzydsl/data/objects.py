"""Python data as values: numbers, texts, lists, dicts, NumPy arrays and pandas objects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl import limits
from fuzzydsl.data import entries, tables
from fuzzydsl.data.arrangement import arrange
from fuzzydsl.data.cells.columns import Column, NumberColumn, TextColumn, cell_text
from fuzzydsl.data.cells.views import ColumnCells
from fuzzydsl.data.entries import SINGLE, KeyNames, described, is_one_number, is_pandas
from fuzzydsl.data.frames import column_of, has_default_index, items_of, wide_frame
from fuzzydsl.data.matching import as_members
from fuzzydsl.data.names import EVERY
from fuzzydsl.data.periods import compare_orders
from fuzzydsl.data.sheets import UNNAMED_INDEX, Grid
from fuzzydsl.data.source import TableSource
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, counted
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet, canonical, objects
from fuzzydsl.values.value import Value

_NESTS = (list, tuple, range, np.ndarray, Mapping)


class _Position(int):
    """The index of an item in a list, as opposed to a key of a dict."""


def value_of(data: object, target: Target, sheet: Grid | None = None) -> Value:
    """An array with an axis for each of the target's sets, or one value. A data frame may come with its `sheet`."""
    if is_pandas(data):
        return _from_pandas(data, target, sheet)
    if isinstance(data, Mapping) and data and all(hasattr(item, "columns") for item in data.values()):
        pages = {
            title: tables.sheets_of(TableSource(data[title]), f"the data for {target.name}[{title!r}]")
            for title in data
        }
        return arrange([page.having(title=str(title)) for title, (page,) in pages.items()], target)
    if isinstance(data, Iterable) and not isinstance(data, (*SINGLE, bytes, Mapping, Set, Sequence, np.ma.MaskedArray)):
        data = np.asarray(data) if hasattr(data, "__array__") else list(data)
    if isinstance(data, np.ndarray) and data.ndim == 0:
        data = data[()]
    depth, ends_in_list = _depth(data, target)
    target = _indexed(target, depth)
    if target.optional and depth - (ends_in_list and target.takes_lists) < len(target.axes):
        target = target.without(target.optional)
    if not target.axes or _is_single(data, target):
        return _single(data, target)
    if (numbers := entries.numeric_array(data)) is not None:
        return _from_array(numbers, target)
    return _from_nested(data, target)


def set_of(data: object, name: str) -> LabelSet:
    """The members in their order. A Python set has none, so its members are sorted."""
    place = f"the data for {name}"
    if is_pandas(data) and hasattr(data, "columns"):
        return tables.members_of(tables.table_of(tables.sheet_of(data, place)), name)
    if isinstance(data, (*SINGLE, bytes)) or not isinstance(data, Iterable) or getattr(data, "ndim", 1) != 1:
        raise DataError(f"the set `{name}` takes a list of labels, not {described(data)}", place=place)
    if isinstance(data, range):
        limits.enforce("set_size", (data.stop - data.start) // data.step, "this set has {} members", place=place)
        return LabelSet(np.arange(data.start, data.stop, data.step))
    items: Any = data if isinstance(data, np.ndarray) or is_pandas(data) else list(data)
    if isinstance(data, Set) and not isinstance(data, type({}.keys())):
        items.sort(key=lambda item: (isinstance(item, str), item if isinstance(item, Number) else 0, str(item)))
    where = KeyNames(name, [LabelSet.counting(len(items), positional=True).everyone])
    parts = [tables.own_labels(ColumnCells(column, where)) for column in _label_columns(items, place)]
    if repeat := tables.first_repeat(parts):
        text = ", ".join(part.text(repeat[0]) for part in parts)
        raise DataError(f'"{text}" is given twice as a member of `{name}`', place=where(repeat[0]), help="give it once")
    if len(parts) > 1:
        return LabelSet(parts=parts)
    return tables.in_time(parts[0], name).set if is_pandas(data) else LabelSet(parts[0].set.members)


def _label_columns(items: Any, place: str) -> list[Column]:
    if is_pandas(items) and items.dtype != object:
        return [column_of(items)]
    if isinstance(items, np.ndarray) and items.dtype.kind in "fiu":
        return [NumberColumn(items)]
    sizes = {len(item) if isinstance(item, tuple) else 0 for item in items}
    if len(sizes) > 1 or any(isinstance(item, list | dict | set) for item in items):
        raise DataError("the members must all be labels, or all be tuples of the same length", place=place)
    columns = zip(*items, strict=True) if sizes - {0} else [items]
    return [TextColumn(list(map(_label_text, column))) for column in columns]


def _label_text(label: object) -> str:
    return str(canonical(label)) if isinstance(label, float) and np.isfinite(label) else cell_text(label)


def _is_single(data: object, target: Target) -> bool:
    if isinstance(data, Mapping):
        return is_one_number(data, target) and target.kind is not None
    if isinstance(data, Set):
        return target.kind == "hesitant"
    return isinstance(data, (*SINGLE, bytes)) or not isinstance(data, Iterable)


def _depth(data: Any, target: Target) -> tuple[int, bool]:
    """How many indices lead to the first entry, and whether the last is a position in a list."""
    count, key = 0, None
    while isinstance(data, _NESTS) and len(data) and not is_one_number(data, target):
        key = next(iter(data)) if isinstance(data, Mapping) else _Position(0)
        count, data = count + (len(key) if isinstance(key, tuple) else 1), data[key]
    if is_pandas(data) and hasattr(data, "iloc") and not is_one_number(data, target):
        return count + data.index.nlevels + data.ndim - 1, data.ndim == 1 and has_default_index(data)
    return count, isinstance(key, _Position)


def _indexed(target: Target, depth: int) -> Target:
    """A parameter with neither sets nor a kind has as many indices as its data."""
    return (
        target if target.kind or target.axes else replace(target, axes=("its index",) * depth, members=(None,) * depth)
    )


def _single(data: object, target: Target) -> Value:
    value = entries.entries_of([data], target, KeyNames(target.name, ()))
    if not isinstance(value, ColumnCells) or target.words or target.fields:
        return value
    if target.kind in ("hesitant", "bool"):
        return value.hesitants() if target.kind == "hesitant" else value.truths()
    return value.quantities() if target.is_numeric else value.natural()


def _from_array(array: NDArray[Any], target: Target) -> Array:
    count = len(target.axes)
    if array.ndim == count + 1 and array.shape[-1] == 1:
        array = array[..., 0]
    if array.ndim < count or (array.ndim > count and not target.takes_lists):
        message = f"{target} has {counted(count, 'set')}, but the data have {counted(array.ndim, 'dimension')}"
        raise DataError(f"{message}, of shape {array.shape}", place=f"the data for {target.name}")
    shape = array.shape[:count]
    cells = entries.numeric_entries(
        array.reshape(int(np.prod(shape)), *array.shape[count:]),
        target,
        lambda row: f"the data for {target.name}{list(map(int, np.unravel_index(row, shape)))}",
    )
    return Array(tuple(LabelSet.counting(size, positional=True) for size in shape), cells)


def _from_nested(data: Any, target: Target) -> Array:
    """The labels of dicts are spelt as the target's known sets spell them."""
    found = list(_walk(data, (), target))
    labels = [_keys([keys[axis] for keys, _ in found], target) for axis in range(len(target.axes))]
    where = KeyNames(target.name, labels)
    cells = entries.entries_of([item for _, item in found], target, where)
    labels = [
        part if part.set.positional else tables.in_time(as_members(part, known, name, where), name)
        for part, name, known in zip(labels, target.axes, target.members, strict=True)
    ]
    tables.refuse_repeats(labels, where, "give each entry once")
    compare_orders(target, labels)
    return Array.over(labels, cells)


def _walk(data: Any, keys: tuple[object, ...], target: Target) -> Iterable[tuple[tuple[object, ...], Any]]:
    """Each entry of nested dicts and lists, with the keys that lead to it."""
    if len(keys) == len(target.axes):
        yield keys, data
        return
    if len(keys) > len(target.axes) or _is_single(data, target) or isinstance(data, Set):
        wanted, given = (counted(len(each), "index", "indices") for each in (target.axes, keys))
        found = "is a Python set, which has no order" if isinstance(data, Set) else f"has {given}"
        place = f"the data for {target.name}{list(keys) or ''}"
        raise DataError(f"{target} has {wanted}, but this entry {found}", place=place)
    labelled = isinstance(data, Mapping) or (is_pandas(data) and hasattr(data, "items") and not has_default_index(data))
    if hasattr(data, "iloc"):
        items = items_of(data) if data.ndim == 1 else [row for _, row in wide_frame(data).iterrows()]
        pairs: Any = zip(items_of(data.index), items, strict=True)
    else:
        pairs = data.items() if labelled else enumerate(data)
    for key, item in pairs if labelled else ((_Position(at), item) for at, item in pairs):
        yield from _walk(item, keys + (key if isinstance(key, tuple) else (key,)), target)


def _keys(keys: Sequence[Any], target: Target) -> Labels:
    if not any(are_positions := [isinstance(key, _Position) for key in keys]):
        return Labels.of(objects(map(_label_text, keys)), from_data=True)
    if not all(are_positions):
        place = f"the data for {target.name}"
        raise DataError("some rows are lists and some are dicts", place=place, help="make them alike")
    return Labels(LabelSet.counting(max(keys) + 1, positional=True), np.array(keys))


def _from_pandas(data: Any, target: Target, sheet: Grid | None) -> Value:
    if not hasattr(data, "iloc"):
        return value_of(items_of(data), target)
    target = _indexed(target, data.index.nlevels + data.ndim - 1)
    name, positional = f"the data for {target.name}", has_default_index(data)
    if positional and _is_labelled_from_zero(target, len(data)):
        data, positional = data.rename_axis(UNNAMED_INDEX), False
        sheet = sheet and tables.sheets_of(replace(sheet.source, origin=data), name)[0]
    if data.ndim == 2:
        if positional and has_default_index(data.head(0).T):
            return value_of(wide_frame(data).to_numpy(), target)
        return arrange([sheet] if sheet else tables.sheets_of(TableSource(data), name), target)
    if positional or not target.axes:
        if data.dtype.kind in "fiub" and not data.hasnans:
            return value_of(data.to_numpy(), target)
        return value_of(np.where(data.notna(), objects(items_of(data)), np.array(None)).tolist(), target)
    (grid,) = tables.sheets_of(TableSource(data.to_frame(target.name), value=(target.name,), keep=(EVERY,)), name)
    return arrange([grid.having(source=replace(grid.source, key=grid.index_headers))], target)


def _is_labelled_from_zero(target: Target, size: int) -> bool:
    """Whether the first set is 0, 1, 2, ... in any order, so that a default index holds its labels."""
    known = target.members[0] if target.axes else None
    return known is not None and np.array_equal(np.sort(known.numbers), np.arange(size))
