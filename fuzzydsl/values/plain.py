"""Values as ordinary Python objects."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.fuzzy.number import Fuzzy, is_symbolic
from fuzzydsl.fuzzy.scalar import sampled_cuts, scalars_of
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import Compound, CompoundNumber
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.ragged import Hesitant, Sets
from fuzzydsl.values.value import Keys, Record, Runs, Value, expand


def plain(value: Value, captions: bool = True) -> list[Any]:
    """One object for each entry: a number, truth, label or `FuzzyNumber`, a list of them, or a dict by label.

    What goes back into a model needs the labels themselves, not their `captions`.
    """
    part_of = partial(plain, captions=captions)
    match value := coercion.natural(value):
        case np.ndarray():
            return (value + 0.0 if value.dtype == float else value).tolist()
        case Fuzzy():
            return scalars_of(value.map(coercion.numbers) if is_symbolic(value) else value)
        case Compound():
            rows = zip(*(plain(expand(part, len(value))) for part in value.parts), strict=True)
            name, fields = value.kind.name, list(value.fields)
            return [CompoundNumber(name, dict(zip(fields, row, strict=True))) for row in rows]
        case Labels():
            return (value.captions() if captions else value.values()).tolist()
        case Sets():
            return _grouped(part_of(value.members), value.offsets)
        case Hesitant():
            return _grouped(value.numbers.tolist(), value.offsets)
        case Keys():
            return np.column_stack(np.broadcast_arrays(*map(coercion.numbers, value.keys))).tolist()
        case Record():
            return [
                dict(zip(value.fields, row, strict=True))
                for row in zip(*map(part_of, value.fields.values()), strict=True)
            ]
        case Runs():
            return [run.status for run in value.items]
        case Array():
            group = value.group().leaves().split()
            entries = list(zip(*map(part_of, group.labels), part_of(group.full_items()), strict=True))
            return list(map(_nested, _grouped(entries, group.offsets)))
    return plain(coercion.numbers(value))


def _grouped(items: list[Any], offsets: Ints) -> list[list[Any]]:
    return [items[start:stop] for start, stop in pairwise(offsets.tolist())]


def _nested(entries: list[tuple[Any, ...]]) -> dict[Any, Any]:
    tree: dict[Any, Any] = {}
    for *path, last, item in entries:
        branch = tree
        for label in path:
            branch = branch.setdefault(label, {})
        branch[last] = item
    return tree


def cuts_of(values: Mapping[str, Value]) -> dict[str, Any]:
    """Sampled cuts of each value that has a curved entry, under the same labels and fields as its points."""
    found = {}
    for name, value in values.items():
        group = value.group().leaves() if isinstance(value, Array) else None
        if cuts := _cuts(value if group is None else group.full_items()):
            found[name] = cuts[0] if group is None else plain(Array.of(replace(group, items=objects(cuts))))[0]
    return found


def _cuts(numbers: Value) -> list[Any]:
    if not isinstance(numbers, Compound):
        return list(sampled_cuts(numbers)) if isinstance(numbers, Fuzzy) and numbers.curved.any() else []
    fields = {name: cuts for name, part in numbers.fields.items() if (cuts := _cuts(expand(part, len(numbers))))}
    return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
