"""Python data as values: numbers, texts, lists, dicts, NumPy arrays and pandas objects."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl import limits
from fuzzydsl.data.arrangement import arrange
from fuzzydsl.data.cells import ColumnCells
from fuzzydsl.data.columns import Column, NumberColumn, TextColumn, cell_text
from fuzzydsl.data.frames import column_of, has_default_index, sheet_of
from fuzzydsl.data.matching import as_compound, as_members
from fuzzydsl.data.parsing import nested
from fuzzydsl.data.tables import first_repeat, in_time, members_of, own_labels, refuse_repeats, table_of
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, counted
from fuzzydsl.fuzzy.construction import from_points
from fuzzydsl.fuzzy.scalar import FuzzyNumber
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet, canonical, objects
from fuzzydsl.values.ragged import Hesitant
from fuzzydsl.values.value import Value

_SINGLE = (str, Number, np.generic, FuzzyNumber, datetime.date)


@dataclass(frozen=True)
class _Position:
    """The index of an item in a list, as opposed to a key of a dict."""

    index: int


@dataclass(frozen=True, eq=False)
class _Entries:
    """Names an entry as Python would index it."""

    name: str
    labels: Sequence[Labels]

    def __call__(self, row: int) -> str:
        keys = [
            part.codes[row].item() if part.set.positional else part.take(np.array([row])).values().tolist()[0]
            for part in self.labels
        ]
        return f"the data for {self.name}" + (f"[{', '.join(map(repr, keys))}]" if keys else "")


def value_of(data: object, target: Target) -> Value:
    """An array with an axis for each of the target's sets, or a single value if the data are one."""
    if _is_pandas(data):
        return _from_pandas(data, target)
    if isinstance(data, Iterable) and not isinstance(data, (*_SINGLE, bytes, Mapping, Set, Sequence, np.ndarray)):
        data = np.asarray(data) if hasattr(data, "__array__") else list(data)
    if isinstance(data, np.ndarray) and data.ndim == 0:
        data = data[()]
    if target.kind is None and not target.axes:
        target = _with_axes_of(data, target)
    if not target.axes or _is_single(data, target):
        return _single(data, target)
    if (numbers := _numeric_array(data)) is not None:
        return _from_array(numbers, target)
    return _from_nested(data, target)


def set_of(data: object, name: str) -> LabelSet:
    """The members in their order. A Python set has none, so its members are sorted."""
    place = f"the data for {name}"
    if _is_pandas(data) and hasattr(data, "columns"):
        return members_of(table_of(sheet_of(data, place)), name)
    if isinstance(data, (*_SINGLE, bytes)) or not isinstance(data, Iterable) or getattr(data, "ndim", 1) != 1:
        raise DataError(f"the set `{name}` takes a list of labels, not {_described(data)}", place=place)
    if isinstance(data, range):
        limits.enforce("set_size", (data.stop - data.start) // data.step, "this set has {} members", place=place)
        return LabelSet(np.arange(data.start, data.stop, data.step))
    items: Any = data if isinstance(data, np.ndarray) or _is_pandas(data) else list(data)
    if isinstance(data, Set) and not isinstance(data, type({}.keys())):
        items.sort(key=lambda item: (isinstance(item, str), item if isinstance(item, Number) else 0, str(item)))
    where = _Entries(name, [LabelSet.counting(len(items), positional=True).everyone])
    parts = [own_labels(ColumnCells(column, where)) for column in _label_columns(items, place)]
    if repeat := first_repeat(parts):
        text = ", ".join(part.text(repeat[0]) for part in parts)
        raise DataError(f'"{text}" is given twice as a member of `{name}`', place=where(repeat[0]), help="give it once")
    if len(parts) > 1:
        return LabelSet(parts=parts)
    return in_time(parts[0], name).set if _is_pandas(data) else LabelSet(parts[0].set.members)


def _label_columns(items: Any, place: str) -> list[Column]:
    if _is_pandas(items) and items.dtype != object:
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


def _is_pandas(data: object) -> bool:
    return any(kind.__module__.partition(".")[0] == "pandas" for kind in type(data).__mro__) and hasattr(data, "ndim")


def _described(data: object) -> str:
    return repr(data) if data is None or isinstance(data, _SINGLE) else f"a Python {type(data).__name__}"


def _is_layers(data: object, target: Target) -> bool:
    return isinstance(data, Mapping) and set(data) == {"lower", "upper"} and (target.kind or "it2").startswith("it2")


def _is_single(data: object, target: Target) -> bool:
    if isinstance(data, Mapping):
        return _is_layers(data, target) and target.kind is not None
    if isinstance(data, Set):
        return target.kind == "hesitant"
    return isinstance(data, (*_SINGLE, bytes)) or not isinstance(data, Iterable)


def _with_axes_of(data: Any, target: Target) -> Target:
    """A parameter declared with neither sets nor a kind takes the shape of its data."""
    count = 0
    while isinstance(data, list | tuple | range | np.ndarray | Mapping) and len(data) and not _is_layers(data, target):
        key = next(iter(data)) if isinstance(data, Mapping) else 0
        count, data = count + (len(key) if isinstance(key, tuple) else 1), data[key]
    return replace(target, axes=("its index",) * count, members=(None,) * count)


def _single(data: object, target: Target) -> Value:
    value = _leaves([data], target, _Entries(target.name, ()))
    if not isinstance(value, ColumnCells):
        return value
    if target.kind in ("hesitant", "bool"):
        return value.hesitants() if target.kind == "hesitant" else value.truths()
    return value.quantities() if target.is_numeric else value.natural()


def _leaves(items: list[Any], target: Target, where: _Entries) -> Value:
    """The entries themselves. Where they need parsing, or some are missing, they are cells."""
    kinds = set(map(type, items))
    if all(issubclass(kind, str) for kind in kinds) and not (target.is_numeric or target.kind == "bool"):
        return objects(map(str, items))
    if (numbers := _numeric_array(items)) is not None and (numbers.ndim == 1 or _takes_points(target)):
        return _numbers(numbers, target, where)
    for row, item in enumerate(items):
        if (
            isinstance(item, _SINGLE)
            or item is None
            or _is_layers(item, target)
            or (type(item).__module__.startswith("pandas")
            and not _is_pandas(item))
        ):
            continue
        if not (_takes_points(target) and isinstance(item, list | tuple | Set | range | np.ndarray)):
            advice = "a list stands for one value only if the parameter is declared with a fuzzy or hesitant kind"
            message = f"{target} needs one value here, but this is {_described(item)}"
            raise DataError(message, place=where(row), help=advice if isinstance(item, list | tuple) else None)
    return ColumnCells(TextColumn(list(map(cell_text, items))), where)


def _takes_points(target: Target) -> bool:
    return target.is_fuzzy or target.kind == "hesitant"


def _numeric_array(data: Any) -> NDArray[Any] | None:
    """The data as an array, if they are numbers or truths in lists of equal length."""
    if isinstance(data, np.ma.MaskedArray) and data.dtype.kind in "fiub":
        return data.astype(float).filled(np.nan)
    if isinstance(data, range):
        limits.enforce("set_size", (data.stop - data.start) // data.step, "this range has {} members")
    first = data
    while isinstance(first, list | tuple | range) and first:
        first = first[0]
    if not isinstance(first, int | float | np.number | np.bool_ | np.ndarray):
        return None
    try:
        array = np.asarray(data)
    except ValueError:
        return None
    return array if array.dtype.kind in "fiub" else None


def _from_array(array: NDArray[Any], target: Target) -> Array:
    count = len(target.axes)
    if array.ndim == count + 1 and array.shape[-1] == 1:
        array = array[..., 0]
    if array.ndim < count or (array.ndim > count and not _takes_points(target)):
        message = f"{target} has {counted(count, 'set')}, but the data have {counted(array.ndim, 'dimension')}"
        raise DataError(f"{message}, of shape {array.shape}", place=f"the data for {target.name}")
    shape = array.shape[:count]
    where = _Shaped(target.name, shape)
    cells = _numbers(array.reshape(int(np.prod(shape)), *array.shape[count:]), target, where)
    return Array(tuple(LabelSet.counting(size, positional=True) for size in shape), cells)


@dataclass(frozen=True)
class _Shaped:
    """Names an entry of an array as NumPy would index it."""

    name: str
    shape: tuple[int, ...]

    def __call__(self, row: int) -> str:
        return f"the data for {self.name}[{', '.join(map(str, np.unravel_index(row, self.shape)))}]"


def _numbers(array: NDArray[Any], target: Target, where: _Entries | _Shaped) -> Value:
    """An entry for each row of an array: a number, its points, its two layers, or a hesitant value's elements."""
    if array.dtype == bool and array.ndim == 1:
        return array
    array = array.astype(float, copy=False)
    try:
        if not (finite := np.isfinite(array)).all():
            at = np.unravel_index(finite.argmin(), array.shape)
            raise DataError(
                f"{array[at]} is not a finite number", help="fill it in, or leave the entry out", row=int(at[0])
            )
        if array.ndim == 1:
            return array
        size = array.shape[-1]
        if target.kind == "hesitant" and array.ndim == 2 and size:
            return Hesitant(np.arange(len(array) + 1) * size, np.sort(array).ravel())
        if target.is_fuzzy and 2 <= size <= 4 and array.shape[1:-1] in ((), (2,)):
            points = np.ascontiguousarray(np.moveaxis(array, 0, -1))
            return from_points(*points) if array.ndim == 2 else nested(from_points(*points[0]), from_points(*points[1]))
        advice = "a fuzzy number is 2, 3 or 4 points, and an it2 number is two such layers"
        raise DataError(f"numbers in the shape {array.shape[1:]} are not one {target.kind} value", help=advice)
    except DataError as error:
        error.place, error.row = where(error.row or 0), None
        raise


def _from_nested(data: Any, target: Target) -> Array:
    widths = [len(known.parts) or 1 if known is not None else 1 for known in target.members]
    entries = list(_walk(data, (), sum(widths), target))
    columns = zip(*(keys for keys, _ in entries), strict=True) if entries else [()] * sum(widths)
    parts = [_keys(column, target) for column in columns]
    where = _Entries(target.name, parts)
    return _labelled(parts, _leaves([item for _, item in entries], target, where), target, where)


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
    labelled = isinstance(data, Mapping) or (
        _is_pandas(data) and hasattr(data, "items") and not has_default_index(data)
    )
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


def _labelled(parts: list[Labels], cells: Value, target: Target, where: _Entries) -> Array:
    """An array whose labels are spelt as the target's known sets spell them."""
    labels = []
    for name, known in zip(target.axes, target.members, strict=True):
        count = len(known.parts) if known is not None else 0
        if known is not None and count:
            labels.append(as_compound(parts[:count], known, name, where))
        else:
            labels.append(
                parts[0] if parts[0].set.positional else in_time(as_members(parts[0], known, name, where), name)
            )
        parts = parts[count or 1 :]
    refuse_repeats(labels, ColumnCells(NumberColumn(labels[0].codes), where), "give each entry once")
    return Array.over(labels, cells)


def _from_pandas(data: Any, target: Target) -> Value:
    if not hasattr(data, "iloc"):
        return value_of(data.tolist(), target)
    name = f"the data for {target.name}"
    if data.ndim == 1:
        if has_default_index(data) and not _counts_from_zero(target):
            return value_of(
                data.to_numpy() if data.dtype.kind in "fiub" and not data.hasnans else data.tolist(), target
            )
        data = data.to_frame(target.name)
        data.index = data.index.set_names(["index"]) if has_default_index(data) else data.index
        sheet = sheet_of(data, name)
        return arrange(table_of(sheet, sheet.index_headers), target)
    if has_default_index(data) and data.columns.dtype.kind == "i" and list(data.columns) == list(range(data.shape[1])):
        return value_of(data.to_numpy(), target)
    return arrange(table_of(sheet_of(data, name)), target, rows_count=True)


def _counts_from_zero(target: Target) -> bool:
    """Whether the one set is known to have the member 0, so that a default index holds its labels."""
    known = target.members[0] if len(target.axes) == 1 else None
    return known is not None and not known.parts and known.members.dtype != object and 0 in known.members
