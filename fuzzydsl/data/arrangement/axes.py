"""Which of a parameter's sets some labels belong to, where no header names it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from fuzzydsl.data import names
from fuzzydsl.data.dates import date_readings, year_in
from fuzzydsl.data.matching import codes_in
from fuzzydsl.data.periods import is_period_name
from fuzzydsl.data.target import Target
from fuzzydsl.values.labels import Labels, objects

SAMPLE = 12
_MOST_PERMUTED = 5


def assigned(
    target: Target, axes: Sequence[int], lists: Sequence[Sequence[str]], captions: Sequence[str] = ()
) -> tuple[int, ...]:
    """A set for each list of labels: in the order of the declaration, unless they or their caption name another."""
    if len(axes) == 1 or len(axes) > _MOST_PERMUTED:
        return tuple(axes[: len(lists)])
    evidence = [{axis: evidence_for(target, axis, labels) for axis in axes} for labels in lists]
    for weights, caption in zip(evidence, captions, strict=False):
        weights |= {axis: weights[axis] + 6 for axis in axes if names.resembles(caption, target.axes[axis])}
    totals = {order: sum(map(dict.__getitem__, evidence, order)) for order in permutations(axes, len(lists))}
    declared, best = next(iter(totals)), max(totals, key=totals.__getitem__)
    return best if totals[best] >= totals[declared] + 2 else declared


def are_members(target: Target, axis: int, labels: Sequence[str], how: object = all) -> bool:
    known = target.members[axis]
    if known is None or known.positional or not labels:
        return False
    found = codes_in(known, Labels.of(objects(labels)).set) >= 0
    return bool(found.all() if how is all else found.any())


def evidence_for(target: Target, axis: int, labels: Sequence[str]) -> int:
    """Known members count most. An initial, as in `C1` for `Crit`, decides only together with another."""
    name, labels = target.axes[axis], labels[:SAMPLE]
    if are_members(target, axis, labels, any):
        return 8
    if labels and is_period_name(name) and (date_readings(labels) or not np.isnan(list(map(year_in, labels))).any()):
        return 4
    stems = {names.folded(re.sub(r"[\s#.-]*\d+$", "", label)) if label[-1:].isdigit() else "" for label in labels}
    if len(stems) != 1 or not (stem := stems.pop()):
        return 0
    if names.resembles(stem, name):
        return 4
    return 2 if name == target.optional and stem in ("d", name[0].lower()) else int(stem == name[0].lower())
