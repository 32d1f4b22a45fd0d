"""The rows of a fit, and the weights that sums over them carry."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.table import Table, as_rows
from fuzzydsl.values.value import Value


class Sample(Table):
    """A table as it is fitted. It may lack some rows of its source, and a bootstrap sample repeats some."""

    index: Any = None  # the pandas index of these rows, if they are a data frame's
    weighting: Weighting | None = None
    left_out: Labels | None = None  # rows of the source

    @staticmethod
    def of(table: Table, rows: Ints | None = None, all_copies: bool = False) -> Sample:
        """Some or all of a table's rows, under the labels that they have there. Copies of a row come together."""
        labels, sheet = table.everyone, table.sheet
        if rows is not None:
            labels, sheet = labels.take(rows), sheet.take(rows)
        sample, picked = Sample(sheet, table.key_headers, _told_apart(labels, all_copies)), labels.codes
        if table.captions is not table.members:
            sample.captions = _told_apart(Labels(LabelSet(table.captions), picked))[0].values()
        sample.numbers = table.numbers[picked]  # a copy of a row has another label, but the same number
        if isinstance(table, Sample):
            sample.index = table.index if table.index is None or rows is None else table.index.take(rows)
            if weighting := table.weighting:
                sample.weigh(Weighting(weighting.values[picked], weighting.header, weighting.parameter))
        return sample

    def weigh(self, weighting: Weighting) -> None:
        self.weighting, self.weights = weighting, None if weighting.parameter else weighting.values


@dataclass(frozen=True)
class Weighting:
    """A weight for each row. If the model has a `parameter` for them, its sums are not weighted a second time."""

    values: Floats
    header: str | None
    parameter: str | None


def _told_apart(rows: Labels, all_copies: bool = False) -> tuple[Labels, ...]:
    """The parts of the rows' labels. A later copy of a row gets a label that no other table has."""
    *parts, last = rows.split()
    if (is_copy := np.append(False, rows.codes[1:] == rows.codes[:-1]) | all_copies).any():
        members = last.values().astype(object)
        members[is_copy] = [f"{members[row]} (copy {row})" for row in np.flatnonzero(is_copy)]
        last = LabelSet(members).everyone if not parts else Labels.of(members)
    return *parts, last


def frame_index(labels: Labels) -> Any:
    """The entries of a data frame's index that these rows have, or None if they are not such rows."""
    rows = as_rows(labels)
    if rows is None or not isinstance(rows.set, Sample) or rows.set.index is None:
        return None
    index = rows.set.index
    return index if np.array_equal(rows.codes, np.arange(len(index))) else index.take(rows.codes)


def weights_of(labels: Sequence[Labels]) -> Floats | None:
    """The product of the weights of each entry's labels, or None if none of their sets has weights."""
    found = [weights[each.codes] for each in labels if (weights := _member_weights(each.set)) is not None]
    return np.prod(found, axis=0) if found else None


def is_weighted(value: Value) -> bool:
    """Whether the entries or members of a value are weighted rows, at any depth."""
    match value:
        case Array():
            sets, inner = value.axes, value.cells
        case Group():
            sets, inner = tuple(each.set for each in value.labels), value.items
        case Sets():
            sets, inner = (value.members.set,), value.members
        case _:
            return False
    return any(_member_weights(each) is not None for each in sets) or is_weighted(inner)


def _member_weights(members: LabelSet) -> Floats | None:
    if members.weights is not None:
        return members.weights
    inherited = None if members.parent is None else weights_of([members.parent])
    return weights_of(members.parts) if inherited is None else inherited
