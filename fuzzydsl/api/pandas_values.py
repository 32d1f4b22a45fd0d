"""Values as a Python user gets them: plain objects, and pandas objects where there is an index."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.fuzzy.scalar import columns_of
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.plain import plain
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.sample import frame_index
from fuzzydsl.values.value import Value

if TYPE_CHECKING:
    import pandas as pd


def python_value(value: Value, name: str) -> Any:
    """An indexed value is a Series, with a level of its index for each set."""
    if isinstance(value, Sets) and (index := frame_index(value.members)) is not None:
        return index.tolist()
    if isinstance(value, Labels) and (index := frame_index(value)) is not None:
        return index.tolist()[0]
    if not isinstance(value, Array):
        return plain(value)[0]
    import pandas as pd

    group = value.group().leaves()
    items = group.full_items()
    is_plain = isinstance(items, np.ndarray) and items.dtype != object
    return pd.Series(items if is_plain else objects(plain(items)), index=pandas_index(group.labels), name=name)


def points_frame(value: Value, name: str) -> pd.DataFrame:
    """A row for each entry, and a column for each point or field of a number."""
    import pandas as pd

    group = value.group().leaves() if isinstance(value, Array) else Group(np.arange(2), (), value)
    items, index = group.full_items(), pandas_index(group.labels) if group.labels else [name]
    if isinstance(items, Fuzzy):
        return pd.DataFrame(columns_of(items.expanded(group.total)), index)
    if isinstance(items, Compound):
        return pd.DataFrame(items.columns(), index)
    return pd.DataFrame({name: plain(items)}, index)


def pandas_index(labels: Sequence[Labels]) -> pd.Index:
    """A level for each set, or for each part of its members. The rows of a data frame get its own index back."""
    import pandas as pd

    levels = []
    for each in labels:
        if (index := frame_index(each)) is None:
            levels += [pd.Index(part.captions(), name=part.set.name) for part in each.split()]
        elif len(labels) == 1:
            return index
        else:
            levels += [index.get_level_values(level) for level in range(index.nlevels)]
    return levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
