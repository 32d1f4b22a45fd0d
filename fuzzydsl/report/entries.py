"""An indexed value as flat entries, which tables and pictures are made from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.fuzzy.scalar import columns_of
from fuzzydsl.kinds import joined_name
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.plain import plain
from fuzzydsl.values.value import Keys, Value

# A point this small, both in itself and beside the other points of its number, is the rounding of a zero.
_DUST, _RELATIVE_DUST = 1e-10, 1e-14


@dataclass(frozen=True, eq=False)
class Entries:
    """`labels` has one vector for each set, and `headers` names the sets."""

    name: str
    headers: tuple[str, ...]
    labels: tuple[Labels, ...]
    items: Value

    @staticmethod
    def of(name: str, array: Array) -> Entries:
        group = array.group().leaves()
        headers = tuple(header for labels in group.labels for header in _headers(labels.set))
        return Entries(name, headers, group.split().labels, group.full_items())

    def __len__(self) -> int:
        return len(self.labels[0] if self.labels else self.items)

    def parts(self) -> dict[str, list[Any]]:
        """A column for each point or field of a number, by its name. Anything else has the one part ""."""
        if isinstance(self.items, Fuzzy):
            columns = columns_of(self.items.expanded(len(self)))
            points = _without_dust(np.array([columns[name] for name in self.items.point_names]))
            columns |= dict(zip(self.items.point_names, points, strict=True))
            return {name: column.tolist() for name, column in columns.items()}
        if isinstance(self.items, Compound):
            return {
                joined_name(field, part): column
                for field, leaf in self.items.leaves().items()
                for part, column in replace(self, items=leaf).parts().items()
            }
        if isinstance(self.items, np.ndarray) and self.items.dtype == float:
            return {"": (self.items + 0.0).tolist()}
        cells = plain(self.items)
        return {"": list(map(tuple, cells)) if isinstance(self.items, Keys) else cells}

    def starts_with(self, other: Entries) -> bool:
        """Whether its first sets are those of the other value, or parts of them."""
        pairs = zip(self.labels, other.labels, strict=False)
        return len(self.labels) >= len(other.labels) and all(_alike(a.set, b.set) for a, b in pairs)


def _headers(labels: LabelSet) -> list[str]:
    keys = getattr(_whole(labels), "key_headers", ())
    return list(keys) or [part.set.name or "" for part in labels.parts] or [labels.name or _whole(labels).name or ""]


def _whole(labels: LabelSet) -> LabelSet:
    return labels if labels.parent is None else _whole(labels.parent.set)


def _alike(first: LabelSet, second: LabelSet) -> bool:
    """A solve under the model makes its own copy of a set. Two sets of 1..n with different names are not alike."""
    first, second = _whole(first), _whole(second)
    named_apart = first.name and second.name and first.name != second.name
    return first is second or (not named_apart and np.array_equal(first.members, second.members))


def _without_dust(points: np.ndarray) -> np.ndarray:
    """Entries are not compared with one another, since each may have its own unit, as coefficients do."""
    sizes = np.abs(points)
    largest = sizes.max(axis=0, initial=0, where=np.isfinite(sizes))
    return np.where(sizes <= np.minimum(_DUST, _RELATIVE_DUST * largest), 0.0, points)
