"""Python data as values: numbers, texts, lists, dicts, NumPy arrays and pandas objects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl import limits
from fuzzydsl.data.arrangement import arrange
from fuzzydsl.data.cells.columns import Column, NumberColumn, TextColumn, cell_text
from fuzzydsl.data.cells.views import ColumnCells
from fuzzydsl.data.entries import (
    SINGLE,
    KeyNames,
    PositionNames,
    described,
    entries_of,
    is_layers,
    is_pandas,
    numeric_array,
    numeric_entries,
)
from fuzzydsl.data.frames import column_of, grid_of_frame, has_default_index, sheet_of
from fuzzydsl.data.matching import as_members
from fuzzydsl.data.tables import first_repeat, in_time, members_of, own_labels, refuse_repeats, table_of
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, counted
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet, canonical, objects
from fuzzydsl.values.value import Value


@dataclass(frozen=True)
class _Position:
    """The index of an item in a list, as opposed to a key of a dict."""

    index: int


def value_of(data: object, target: Target) -> Value:
    """An array with an axis for each of the target's sets, or a single value if the data are one."""
    if is_pandas(data):
        return _from_pandas(data, target)
    if isinstance(data, Iterable) and not isinstance(data, (*SINGLE, bytes, Mapping, Set, Sequence, np.ndarray)):
        data = np.asarray(data) if hasattr(data, "__array__") else list(data)
    if isinstance(data, np.ndarray) and data.ndim == 0:
        data = data[()]
    if target.kind is None and not target.axes:
        target = _with_axes_of(data, target)
    if not target.axes or _is_single(data, target):
        return _single(data, target)
    if (numbers := numeric_array(data)) is not None:
        return _from_array(numbers, target)
    return _from_nested(data, target)


def set_of(data: object, name: str) -> LabelSet:
    """The members in their order. A Python set has none, so its members are sorted."""
    place = f"the data for {name}"
    if is_pandas(data) and hasattr(data, "columns"):
        return members_of(table_of(sheet_of(data, place)), name)
    if isinstance(data, (*SINGLE, bytes)) or not isinstance(data, Iterable) or getattr(data, "ndim", 1) != 1:
        raise DataError(f"the set `{name}` takes a list of labels, not {described(data)}", place=place)
    if isinstance(data, range):
        limits.enforce("set_size", (data.stop - data.start) // data.step, "this set has {} members", place=place)
        return LabelSet(np.arange(data.start, data.stop, data.step))
    items: Any = data if isinstance(data, np.ndarray) or is_pandas(data) else list(data)
    if isinstance(data, Set) and not isinstance(data, type({}.keys())):
        items.sort(key=lambda item: (isinstance(item, str), item if isinstance(item, Number) else 0, str(item)))
    where = KeyNames(name, [LabelSet.counting(len(items), positional=True).everyone])
    parts = [own_labels(ColumnCells(column, where)) for column in _label_columns(items, place)]
    if repeat := first_repeat(parts):
        text = ", ".join(part.text(repeat[0]) for part in parts)
        raise DataError(f'"{text}" is given twice as a member of `{name}`', place=where(repeat[0]), help="give it once")
    if len(parts) > 1:
        return LabelSet(parts=parts)
    return in_time(parts[0], name).set if is_pandas(data) else LabelSet(parts[0].set.members)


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
        return is_layers(data, target) and target.kind is not None
    if isinstance(data, Set):
        return target.kind == "hesitant"
    return isinstance(data, (*SINGLE, bytes)) or not isinstance(data, Iterable)


def _with_axes_of(data: Any, target: Target) -> Target:
    """A parameter declared with neither sets nor a kind takes the shape of its data."""
    count = 0
    while isinstance(data, list | tuple | range | np.ndarray | Mapping) and len(data) and not is_layers(data, target):
        key = next(iter(data)) if isinstance(data, Mapping) else 0
        count, data = count + (len(key) if isinstance(key, tuple) else 1), data[key]
    return replace(target, axes=("its index",) * count, members=(None,) * count)


def _single(data: object, target: Target) -> Value:
    value = entries_of([data], target, KeyNames(target.name, ()))
    if not isinstance(value, ColumnCells):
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
    where = PositionNames(target.name, shape)
    cells = numeric_entries(array.reshape(int(np.prod(shape)), *array.shape[count:]), target, where)
    return Array(tuple(LabelSet.counting(size, positional=True) for size in shape), cells)


def _from_nested(data: Any, target: Target) -> Array:
    entries = list(_walk(data, (), len(target.axes), target))
    columns = zip(*(keys for keys, _ in entries), strict=True) if entries else [()] * len(target.axes)
    parts = [_keys(column, target) for column in columns]
    where = KeyNames(target.name, parts)
    return _labelled(parts, entries_of([item for _, item in entries], target, where), target, where)


def _walk(data: Any, keys: tuple[object, ...], depth: int, target: Target) -> Iterable[tuple[tuple[object, ...], Any]]:
    """Each entry of nested dicts and lists, with the keys that lead to it."""
    if len(keys) == depth:
        yield keys, data
        return
    if len(keys) > depth or _is_single(data, target) or isinstance(data, Set):
        shown = ", ".join(repr(key.index if isinstance(key, _Position) else key) for key in keys)
        found = (
            "is a Python set, which has no order"
            if isinstance(data, Set)
            else f"has {counted(len(keys), 'index', 'indices')}"
        )
        message = f"{target} has {counted(depth, 'index', 'indices')}, but this entry {found}"
        raise DataError(message, place=f"the data for {target.name}" + (f"[{shown}]" if keys else ""))
    labelled = isinstance(data, Mapping) or (is_pandas(data) and hasattr(data, "items") and not has_default_index(data))
    for key, item in data.items() if labelled else ((_Position(at), item) for at, item in enumerate(data)):
        yield from _walk(item, keys + (key if isinstance(key, tuple) else (key,)), depth, target)


def _keys(keys: Sequence[Any], target: Target) -> Labels:
    positions = [key.index for key in keys if isinstance(key, _Position)]
    if not positions:
        return Labels.of(objects(map(_label_text, keys)), from_data=True)
    if len(positions) < len(keys):
        raise DataError(
            "some rows are lists and some are dicts", place=f"the data for {target.name}", help="make them alike"
        )
    return Labels(LabelSet.counting(max(positions) + 1, positional=True), np.array(positions))


def _labelled(parts: list[Labels], cells: Value, target: Target, where: KeyNames) -> Array:
    """An array whose labels are spelt as the target's known sets spell them."""
    labels = [
        part if part.set.positional else in_time(as_members(part, known, name, where), name)
        for part, name, known in zip(parts, target.axes, target.members, strict=True)
    ]
    refuse_repeats(labels, ColumnCells(NumberColumn(labels[0].codes), where), "give each entry once")
    return Array.over(labels, cells)


def _from_pandas(data: Any, target: Target) -> Value:
    if not hasattr(data, "iloc"):
        return value_of(data.tolist(), target)
    if target.kind is None and not target.axes:
        count = data.index.nlevels + data.ndim - 1
        target = replace(target, axes=("its index",) * count, members=(None,) * count)
    name, positional = f"the data for {target.name}", has_default_index(data)
    if positional and _is_labelled_from_zero(target, len(data)):
        data, positional = data.rename_axis("index"), False
    if data.ndim == 2:
        if positional and has_default_index(data.head(0).T):
            return value_of(data.to_numpy(), target)
        return arrange(table_of(sheet_of(data, name)), target, rows_count=True)
    if positional or not target.axes:
        return value_of(data.to_numpy() if data.dtype.kind in "fiub" and not data.hasnans else data.tolist(), target)
    sheet = grid_of_frame(data.to_frame(target.name), name)
    return arrange(table_of(sheet, sheet.index_headers), target)


def _is_labelled_from_zero(target: Target, size: int) -> bool:
    """Whether the first set is 0, 1, 2, ... in any order, so that a default index holds its labels."""
    known = target.members[0] if target.axes else None
    return known is not None and np.array_equal(np.sort(known.numbers), np.arange(size))
