"""Values as a Python user gets them: plain objects, and pandas objects where there is an index."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from fuzzydsl.fuzzy.construction import numbers_of
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import objects
from fuzzydsl.values.plain import plain
from fuzzydsl.values.value import Value

if TYPE_CHECKING:
    import pandas as pd


def python_value(value: Value, name: str) -> Any:
    """An indexed value is a Series, with a level of its index for each set."""
    if not isinstance(value, Array):
        return plain(value)[0]
    import pandas as pd

    group = value.group().leaves().split()
    items = group.full_items()
    is_plain = isinstance(items, np.ndarray) and items.dtype != object
    return pd.Series(items if is_plain else objects(plain(items)), index=_index(group), name=name)


def points_frame(value: Value, name: str) -> pd.DataFrame:
    """A row for each entry, and a column for each point of a fuzzy number."""
    import pandas as pd

    group = value.group().leaves().split() if isinstance(value, Array) else Group(np.arange(2), (), value)
    items, index = group.full_items(), _index(group) if group.labels else [name]
    if isinstance(items, Fuzzy):
        return pd.DataFrame(dict(zip(items.point_names, numbers_of(items.expanded(group.total)), strict=True)), index)
    return pd.DataFrame({name: plain(items)}, index)


def _index(group: Group) -> pd.Index:
    import pandas as pd

    levels = [pd.Index(labels.values(), name=labels.set.name) for labels in group.labels]
    return levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
