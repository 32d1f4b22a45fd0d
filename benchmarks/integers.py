"""What the checks of an integer program cost."""

from __future__ import annotations

from collections.abc import Iterator

import highspy
import numpy as np

import fuzzydsl
from benchmarks.measuring import Bench, Row, at_most, require_equal
from fuzzydsl.crisp.sparse import Floats

KNAPSACKS = """
set Case, Item, Limit
param gain[Item], weight[Limit, Item], room[Case, Limit]: real

model pack {
  param case: Case
  var take[Item]: binary
  maximize worth: sum(gain * take)
  constraint fits[k in Limit]: sum(weight[k, i] * take[i] for i in Item) <= room[case, k]
}
solve best[c in Case] = pack(case = c)
let total = sum(gain[i] * best[c].take[i] for c in Case, i in Item)
show total
"""
_ITEMS = 50


def packed(gain: Floats, weight: Floats, room: Floats, uniqueness: bool) -> float:
    return fuzzydsl.parse(KNAPSACKS).solve(gain=gain, weight=weight, room=room, uniqueness=uniqueness)["total"]


def packed_by_hand(gain: Floats, weight: Floats, room: Floats) -> float:
    total = 0.0
    for limits in room:
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("mip_rel_gap", 0.0)
        take = highs.addBinaries(_ITEMS)
        for row, limit in zip(weight, limits, strict=True):
            highs.addConstr(highs.qsum(take * row) <= limit)
        highs.maximize(highs.qsum(take * gain))
        total += highs.getObjectiveValue()
    return total


def knapsacks(bench: Bench) -> Iterator[Row]:
    random, count = np.random.default_rng(0), 2 if bench.smoke else 35
    gain, weight = random.integers(10, 100, _ITEMS) * 1.0, random.integers(10, 100, (3, _ITEMS)) * 1.0
    data = gain, weight, np.floor(weight.sum(axis=1) * random.uniform(0.4, 0.6, (count, 3)))
    ours, theirs = bench.time(packed, *data, True), bench.time(packed_by_hand, *data)
    work = f"{count} knapsacks of {_ITEMS} items by an indexed `solve`"
    require_equal(ours.answer, theirs.answer, work)
    yield at_most(work, ours, "a loop of highspy", theirs, goal=1.1)
    yield at_most(work, ours, "with `--no-uniqueness`", bench.time(packed, *data, False), goal=1.25)
