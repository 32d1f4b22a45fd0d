"""Values as JSON data, and back. Sets are listed once and named by their number, so that they stay shared."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.data.cells.columns import TextColumn
from fuzzydsl.data.sheets import Grid, RowNames
from fuzzydsl.evaluate.host import InnerSolve
from fuzzydsl.fuzzy import storage
from fuzzydsl.fuzzy.construction import numbers_of
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.kinds import KINDS, ValueKind
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.labels import Labels, LabelSet, objects
from fuzzydsl.values.ragged import Hesitant, Sets
from fuzzydsl.values.table import Cells, Table
from fuzzydsl.values.value import Keys, Record, Runs, Value, Vocabulary

Json = dict[str, Any]
Item = TypeVar("Item")
_PLAIN: Mapping[str, type] = {"integers": int, "truths": bool, "texts": str}
_TRAITS = ("name", "positional", "from_data", "pooled")


class CorruptFit(ValueError):
    """A part of a saved fit is not as it was written. The text, if any, says which."""


class Writer:
    """`outcome` numbers a solve's instance, and `headers` chooses which of a table's columns to keep."""

    def __init__(self, outcome: Callable[[InnerSolve], int], headers: Callable[[Table], Collection[str]]) -> None:
        self.sets: list[Json] = []
        self._numbers: dict[LabelSet, int] = {}
        self._outcome, self._headers = outcome, headers

    def value(self, value: Value) -> Json:
        match value := coercion.natural(value):
            case np.ndarray():
                kind = {"f": "numbers", "i": "integers", "b": "truths"}.get(value.dtype.kind, "texts")
                return {"type": kind, "items": _numbers(value) if kind == "numbers" else value.tolist()}
            case Fuzzy():
                return {"type": "fuzzy", "kind": value.kind, **storage.stored(value)}
            case Compound():
                parts = list(map(self.value, value.parts))
                return {"type": "compound", "kind": _kind_entry(value.kind), "parts": parts}
            case Array():
                array = Array.of(value.group())
                keys = None if array.keys is None else array.keys.tolist()
                shape = {"axes": list(map(self._set, array.axes)), "count": len(array), "keys": keys}
                return {"type": "array", **shape, "cells": self.value(array.cells)}
            case Labels():
                return {"type": "labels", "set": self._set(value.set), "codes": value.codes.tolist()}
            case Sets():
                return {"type": "sets", "offsets": value.offsets.tolist(), "members": self.value(value.members)}
            case Hesitant():
                return {"type": "hesitant", "offsets": value.offsets.tolist(), "numbers": _numbers(value.numbers)}
            case Keys():
                return {"type": "keys", "keys": list(map(self.value, value.keys))}
            case Record():
                return {"type": "record", "fields": {name: self.value(each) for name, each in value.fields.items()}}
            case Runs():
                return {"type": "solves", "items": list(map(self._outcome, value.items))}
        return self.value(coercion.numbers(value))

    def _set(self, labels: LabelSet) -> int:
        if labels not in self._numbers:
            entry: Json = {trait: getattr(labels, trait) for trait in _TRAITS if getattr(labels, trait)}
            if labels.parts:
                entry["parts"] = list(map(self.value, labels.parts))
            else:
                entry["members"] = labels.unrounded.tolist()
            if labels.parent is None and labels.captions is not labels.members:
                entry["captions"] = labels.captions.tolist()
            if labels.parent is not None:
                entry["parent"] = self.value(labels.parent)
            if labels.weights is not None:
                entry["weights"] = _numbers(labels.weights)
            if isinstance(labels, Vocabulary):
                entry |= {"meanings": self.value(labels.meanings), "domain": labels.domain}
            if isinstance(labels, Table) and (headers := self._headers(labels)):
                columns = {header: _column(labels.sheet.column(header)) for header in headers}
                entry |= {"file": labels.sheet.name, "keys": labels.key_headers, "columns": columns}
            self._numbers[labels] = len(self.sets)
            self.sets.append(entry)
        return self._numbers[labels]


class Reader:
    """Data that are not as a `Writer` left them raise a `ValueError`, a `TypeError` or a `LookupError`."""

    def __init__(self, sets: Sequence[Json], outcomes: Sequence[InnerSolve | None]) -> None:
        self._outcomes = outcomes
        self._sets: list[LabelSet] = []
        for entry in sets:
            self._sets.append(self._set(entry))

    def value(self, entry: Json) -> Any:
        match entry["type"]:
            case "fuzzy":
                number = storage.restored(entry)
                require(entry.get("kind", number.kind) == number.kind, "a fuzzy number lacks a point")
                require(not np.isnan(numbers_of(number)).any())
                return number
            case "compound":
                declared, parts = _kind(entry["kind"]), tuple(map(self.value, entry["parts"]))
                require(len(parts) == len(declared.fields) > 0 and len({1, *map(len, parts)}) <= 2)
                require(all(isinstance(part, Compound | Fuzzy | np.ndarray) for part in parts))
                return Compound(declared, parts, is_derived=True)
            case "array":
                axes, cells = tuple(item(self._sets, k) for k in entry["axes"]), self.value(entry["cells"])
                size, count = math.prod(axis.size for axis in axes), entry["count"]
                keys = None if entry["keys"] is None else _codes(entry["keys"], size * count)
                require(len(cells) == (size * count if keys is None else len(keys)))
                require(bool(axes) and (keys is None or (np.diff(keys) > 0).all()))
                return Array(axes, cells, keys, np.arange(count) * size)
            case "labels":
                home = item(self._sets, entry["set"])
                return Labels(home, _codes(entry["codes"], home.size))
            case "sets":
                members = self.value(entry["members"])
                return Sets(_offsets(entry["offsets"], len(members)), members)
            case "hesitant":
                return Hesitant(_offsets(entry["offsets"], len(entry["numbers"])), _floats(entry["numbers"], 1))
            case "keys":
                return Keys(tuple(map(self.value, entry["keys"])))
            case "record":
                return Record({name: self.value(each) for name, each in dict(entry["fields"]).items()})
            case "solves":
                outcomes = [item(self._outcomes, number) for number in entry["items"]]
                require(all(outcomes))
                return Runs(objects(outcomes))
            case "numbers":
                return _floats(entry["items"], 1)
            case kind:
                require(all(type(each) is _PLAIN[kind] for each in entry["items"]))
                return objects(entry["items"]) if kind == "texts" else np.array(entry["items"], _PLAIN[kind])

    def _set(self, entry: Json) -> LabelSet:
        parts = [self.value(part) for part in entry.get("parts", ())]
        labels = LabelSet(parts=parts) if parts else Labels.of(objects(entry["members"])).set
        require(labels.size == len(entry["members"]) if not parts else len({*map(len, parts)}) == 1)
        if "meanings" in entry:
            meanings, (low, high) = self.value(entry["meanings"]), _floats(entry["domain"], 1).tolist()
            require(low < high and len(meanings) == labels.size)
            labels = Vocabulary(labels, meanings, (low, high))
        if "columns" in entry:
            require(all(isinstance(cell, str) for each in entry["columns"].values() for cell in each["cells"]))
            columns = [(header, TextColumn(each["cells"], each["mark"])) for header, each in entry["columns"].items()]
            sheet = Grid.of(columns, RowNames(entry["file"], range(1, labels.size + 1)))
            require(all(column.size == labels.size for _, column in columns))
            labels = Table(sheet, entry["keys"], labels.everyone.split())
        labels.parent = self.value(entry["parent"]) if "parent" in entry else None
        require(labels.parent is None or len(labels.parent.codes) == labels.size)
        if "captions" in entry:
            labels.captions = Labels.of(objects(entry["captions"])).set.members
            require(len(labels.captions) == labels.size)
        if "weights" in entry:
            labels.weights = weights = _floats(entry["weights"], 1)
            require(len(weights) == labels.size and (weights > 0).all())
        for trait in entry.keys() & _TRAITS:
            require(isinstance(entry[trait], str if trait == "name" else bool))
            setattr(labels, trait, entry[trait])
        return labels


def require(condition: object, fault: str = "") -> None:
    if not condition:
        raise CorruptFit(fault)


def item(items: Sequence[Item], number: object) -> Item:
    """An item by its position, which is a whole number from 0 up."""
    require(type(number) is int and number >= 0)
    return items[cast(int, number)]


def _kind_entry(kind: ValueKind) -> Json | str:
    fields = {name: _kind_entry(own) for name, own in kind.fields}
    return {"name": kind.name, "fields": fields} if fields else kind.name


def _kind(entry: Json | str) -> ValueKind:
    if isinstance(entry, str):
        return KINDS[entry]
    return ValueKind(entry["name"], fields=tuple((name, _kind(own)) for name, own in entry["fields"].items()))


def _numbers(numbers: Any) -> list[float | str]:
    """JSON has no infinity, but `float` reads its name."""
    return [each if math.isfinite(each) else str(each) for each in np.asarray(numbers, dtype=float).tolist()]


def _floats(items: Any, dimensions: int) -> Any:
    numbers = np.array(items, dtype=float)
    require(numbers.ndim == dimensions and not np.isnan(numbers).any())
    return numbers


def _codes(items: Sequence[int], bound: int) -> Ints:
    require(all(type(each) is int for each in items))
    codes = np.fromiter(items, np.int64)
    require(bool(((codes >= 0) & (codes < bound)).all()))
    return codes


def _offsets(items: Sequence[int], total: int) -> Ints:
    offsets = _codes(items, total + 1)
    require(offsets[0] == 0 and offsets[-1] == total and (np.diff(offsets) >= 0).all())
    return offsets


def _column(cells: Cells) -> Json:
    """Cells stay as typed, since a model may read one as a label or as a number."""
    texts, filled = np.full(len(cells), "", dtype=object), np.flatnonzero(~cells.blank())
    texts[filled] = cells.take(filled).texts()
    return {"cells": texts.tolist(), "mark": getattr(getattr(cells, "column", None), "mark", ".")}
