"""Putting values end to end, as the branches of an `if` or the items of a list need."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzydsl.crisp.affine import Affine, expanded, joined
from fuzzydsl.crisp.sparse import Ints, offsets_of
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy.number import Fuzzy, joined_quantities
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.labels import Labels, united
from fuzzydsl.values.ragged import Hesitant, Sets
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Keys, Record, Runs, Value, expand


def concatenate(values: Sequence[Value]) -> Value:
    """All the entries in order, in the narrowest type that holds them."""
    parts: list[Any] = [value for value in values if len(value)]
    if len(parts) <= 1:
        return parts[0] if parts else np.zeros(0)
    kinds = set(map(type, parts))
    if kinds == {np.ndarray}:
        return np.concatenate(parts)
    if Compound in kinds:
        return _compounds(parts)
    if any(issubclass(kind, Cells) for kind in kinds):
        return concatenate([_read_beside(part, parts) for part in parts])
    if kinds <= {np.ndarray, Labels}:
        return _labels_or_numbers(parts)
    if kinds <= {np.ndarray, Labels, Affine, Fuzzy}:
        return joined_quantities([coercion.quantity(part) for part in parts])
    if Hesitant in kinds:
        parts = [coercion.hesitants(part) for part in parts]
        return Hesitant(_joined_offsets(parts), np.concatenate([part.numbers for part in parts]))
    if kinds == {Array}:
        return _arrays(parts)
    if kinds == {Sets}:
        return Sets(_joined_offsets(parts), united([part.members for part in parts]))
    if kinds == {Runs}:
        return Runs(np.concatenate([part.items for part in parts]))
    if kinds == {Keys} and len({len(part.keys) for part in parts}) == 1:
        columns = zip(*([expanded(key, len(part)) for key in part.keys] for part in parts), strict=True)
        return Keys(tuple(map(joined, columns)))
    if kinds == {Record} and len({tuple(part.fields) for part in parts}) == 1:
        return Record({name: united([part.fields[name] for part in parts]) for name in parts[0].fields})
    raise ModelError("these values are of different kinds, so they cannot stand together", help="make them alike")


def scattered(pieces: Sequence[tuple[Ints, Value]]) -> Value:
    """The value whose entries at each piece's rows are that piece's. Together the rows are 0, 1, 2, ..."""
    if len(pieces) == 1:
        return pieces[0][1]
    rows = np.concatenate([rows for rows, _ in pieces])
    order = np.empty_like(rows)
    order[rows] = np.arange(len(rows))
    return concatenate([expand(value, len(rows)) for rows, value in pieces]).take(order)


def interleaved(values: Sequence[Value]) -> tuple[Ints, Value]:
    """For each row, a group that holds its entry of every value: the offsets and the items."""
    count = max(map(len, values), default=1)
    items = concatenate([expand(value, count) for value in values])
    if count > 1:
        items = items.take(np.arange(count * len(values)).reshape(len(values), count).T.ravel())
    return np.arange(count + 1) * len(values), items


def _read_beside(part: Value, parts: Sequence[Value]) -> Value:
    """Cells are labels among labels or texts."""
    among_labels = any(isinstance(other, Labels) or getattr(other, "dtype", None) == np.dtype("O") for other in parts)
    return part.labels() if isinstance(part, Cells) and among_labels else coercion.natural(part)


def _compounds(parts: Sequence[Value]) -> Compound:
    kind = next(part.kind for part in parts if isinstance(part, Compound))
    numbers = [coercion.compound(part.compounds(kind) if isinstance(part, Cells) else part, kind) for part in parts]
    fields = zip(*([expand(part, len(number)) for part in number.parts] for number in numbers), strict=True)
    return Compound(kind, tuple(map(concatenate, fields)), any(number.is_derived for number in numbers))


def _labels_or_numbers(parts: Sequence[Any]) -> Value:
    has_numbers = any(isinstance(part, np.ndarray) and part.dtype != object for part in parts)
    if has_numbers:
        arrays = [part if isinstance(part, np.ndarray) else part.set.unrounded[part.codes] for part in parts]
        together = np.concatenate(arrays)
        return together if together.dtype == object else together.astype(float)
    return united([coercion.labels(part) for part in parts])


def _joined_offsets(parts: Sequence[Sets | Hesitant | Group]) -> Ints:
    return offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))


def _arrays(parts: Sequence[Array]) -> Array:
    first = parts[0]
    if all(part.cells is first.cells and part.axes == first.axes and part.keys is first.keys for part in parts):
        return replace(first, base=np.concatenate([part.base for part in parts]))
    groups = [part.group() for part in parts]
    if len({len(group.labels) for group in groups}) > 1:
        groups = [group.leaves().split() for group in groups]
    if len({len(group.labels) for group in groups}) > 1:
        raise ModelError("these values have different numbers of indices, so they cannot stand together")
    labels = tuple(map(_axis, zip(*(group.labels for group in groups), strict=True)))
    items, is_ordered = concatenate([group.full_items() for group in groups]), all(part.is_ordered for part in parts)
    return Array.of(Group(_joined_offsets(groups), labels, items, is_ordered=is_ordered))


def _axis(parts: Sequence[Labels]) -> Labels:
    """A plain list beside values over a declared set of its length fills that set."""
    homes = {part.set for part in parts if not part.set.positional}
    if len(homes) == 1 and (home := homes.pop()).name and not home.is_resorted:
        parts = [Labels(home, part.codes) if part.set.size == home.size else part for part in parts]
    return united(parts)
