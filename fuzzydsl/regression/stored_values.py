"""Values as JSON data, and back. Sets are listed once and named by their number, so that they stay shared."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.data.cells.columns import TextColumn
from fuzzydsl.data.sheets import Grid, Rows
from fuzzydsl.evaluate.host import Outcome
from fuzzydsl.fuzzy.membership import Gaussian, Trapezoids
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet, objects
from fuzzydsl.values.ragged import Hesitant, Sets
from fuzzydsl.values.table import Cells, Table
from fuzzydsl.values.value import Keys, Record, Runs, Shapes, Value, Vocabulary

Json = dict[str, Any]
_PLAIN: Mapping[str, type] = {"numbers": float, "integers": np.int64, "truths": bool, "texts": object}
_TRAITS = ("name", "positional", "from_data", "pooled")


class Writer:
    """`outcome` numbers a solve's instance, and `headers` chooses which of a table's columns to keep."""

    def __init__(self, outcome: Callable[[Outcome], int], headers: Callable[[Table], Collection[str]]) -> None:
        self.sets: list[Json] = []
        self._numbers: dict[LabelSet, int] = {}
        self._outcome, self._headers = outcome, headers

    def value(self, value: Value) -> Json:
        match value := coercion.natural(value):
            case np.ndarray():
                kind = {"f": "numbers", "i": "integers", "b": "truths"}.get(value.dtype.kind, "texts")
                return {"type": kind, "items": _numbers(value) if kind == "numbers" else value.tolist()}
            case Fuzzy():
                return {
                    "type": "fuzzy",
                    "layers": [list(map(_numbers, each)) for each in value.expanded(len(value)).layers],
                }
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
            case Shapes():
                return {"type": "shapes", "items": list(map(asdict, value.items))}
            case Runs():
                return {"type": "solves", "items": list(map(self._outcome, value.items))}
        return self.value(coercion.numbers(value))

    def _set(self, labels: LabelSet) -> int:
        if labels not in self._numbers:
            entry: Json = {trait: getattr(labels, trait) for trait in _TRAITS if getattr(labels, trait)}
            if labels.parts:
                entry["parts"] = list(map(self.value, labels.parts))
            else:
                entry["members"] = labels.members.tolist()
            if labels.parent is not None:
                entry["parent"] = self.value(labels.parent)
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

    def __init__(self, sets: Sequence[Json], outcomes: Sequence[Outcome | None]) -> None:
        self._outcomes = outcomes
        self._sets: list[LabelSet] = []
        for entry in sets:
            self._sets.append(self._set(entry))

    def value(self, entry: Json) -> Any:
        match entry["type"]:
            case "fuzzy":
                layers = _floats(entry["layers"], 3)
                require(len(layers) <= 2 and 1 <= layers.shape[1] <= 4)
                return Fuzzy(*map(tuple, layers))
            case "array":
                axes, cells = tuple(self._sets[number] for number in entry["axes"]), self.value(entry["cells"])
                size, count = math.prod(axis.size for axis in axes), entry["count"]
                keys = None if entry["keys"] is None else _codes(entry["keys"], size * count)
                require(len(cells) == (size * count if keys is None else len(keys)))
                return Array(axes, cells, keys, np.arange(count) * size)
            case "labels":
                home = self._sets[entry["set"]]
                return Labels(home, _codes(entry["codes"], home.size))
            case "sets":
                members = self.value(entry["members"])
                return Sets(_codes(entry["offsets"], len(members) + 1), members)
            case "hesitant":
                return Hesitant(_codes(entry["offsets"], len(entry["numbers"]) + 1), _floats(entry["numbers"], 1))
            case "keys":
                return Keys(tuple(map(self.value, entry["keys"])))
            case "record":
                return Record({name: self.value(each) for name, each in dict(entry["fields"]).items()})
            case "shapes":
                return Shapes(objects(map(_shape, entry["items"])))
            case "solves":
                outcomes = [self._outcomes[number] for number in entry["items"]]
                require(all(outcomes))
                return Runs(objects(outcomes))
            case "numbers":
                return _floats(entry["items"], 1)
            case kind:
                return np.fromiter(entry["items"], _PLAIN[kind])

    def _set(self, entry: Json) -> LabelSet:
        parts = [self.value(part) for part in entry.get("parts", ())]
        labels = LabelSet(parts=parts) if parts else Labels.of(objects(entry["members"])).set
        if "meanings" in entry:
            labels = Vocabulary(labels, self.value(entry["meanings"]), tuple(entry["domain"]))
        if "columns" in entry:
            columns = [(header, TextColumn(each["cells"], each["mark"])) for header, each in entry["columns"].items()]
            sheet = Grid.of(columns, Rows(entry["file"], range(1, labels.size + 1)))
            require(all(column.size == labels.size for _, column in columns))
            labels = Table(sheet, entry["keys"], labels.everyone.split())
        labels.parent = self.value(entry["parent"]) if "parent" in entry else None
        for trait in entry.keys() & _TRAITS:
            setattr(labels, trait, entry[trait])
        return labels


def require(condition: bool) -> None:
    if not condition:
        raise ValueError("its parts do not agree")


def _numbers(numbers: Any) -> list[float | str]:
    """JSON has no infinity, but `float` reads its name."""
    return [each if math.isfinite(each) else str(each) for each in np.asarray(numbers, dtype=float).tolist()]


def _floats(items: Any, dimensions: int) -> Any:
    numbers = np.array(items, dtype=float)
    require(numbers.ndim == dimensions and None not in np.array(items, dtype=object).flat)
    return numbers


def _codes(items: Sequence[int], bound: int) -> Ints:
    codes = np.fromiter(items, np.int64)
    require(bool(((codes >= 0) & (codes < bound)).all()))
    return codes


def _column(cells: Cells) -> Json:
    """Cells stay as typed, since a model may read one as a label or as a number."""
    texts, filled = np.full(len(cells), "", dtype=object), np.flatnonzero(~cells.blank())
    texts[filled] = cells.take(filled).texts()
    return {"cells": texts.tolist(), "mark": getattr(getattr(cells, "column", None), "mark", ".")}


def _shape(entry: Json) -> Gaussian | Trapezoids:
    return Trapezoids(tuple(entry["lower"]), tuple(entry["upper"])) if "upper" in entry else Gaussian(**entry)
