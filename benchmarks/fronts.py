"""The whole Pareto front of a knapsack with 50 items, two capacities and two objectives."""

from __future__ import annotations

from collections.abc import Iterator

import highspy
import numpy as np

import fuzzydsl
from benchmarks.apart import timed_apart
from benchmarks.measuring import Bench, Row, faster
from fuzzydsl.crisp.sparse import Floats

MODEL = """
set Goal, Limit, Item
param gain[Goal, Item], size[Limit, Item], room[Limit]: real
var take[Item]: binary
maximize z[k in Goal]: sum(gain[k, i] * take[i] for i in Item)
constraint fits[r in Limit]: sum(size[r, i] * take[i] for i in Item) <= room[r]
"""


def front(bench: Bench) -> Iterator[Row]:
    """Each side's answer is the sum over all its points, so a point more or less would show."""
    items = 10 if bench.smoke else 50
    gain, size = np.random.default_rng(1).integers(10, 101, (2, 2, items)).astype(float)
    data = {"gain": gain, "size": size, "room": size.sum(axis=1) // 2}
    points = fuzzydsl.parse(MODEL).solve(data).front.to_numpy()
    work = f"The front of a {items}-item knapsack, {len(points)} points"
    ours = bench.time(lambda: fuzzydsl.parse(MODEL).solve(data).front.to_numpy().sum())
    yield faster(work, ours, "a highspy loop", bench.time(lambda: _by_hand(**data)))
    if not bench.smoke:
        ours = bench.time(lambda: fuzzydsl.parse(MODEL).solve(data, jobs=2).front.to_numpy().sum())
        plain = {name: value.tolist() for name, value in data.items()} | {"steps": int(np.ptp(points[:, 1])) + 1}
        theirs = timed_apart("in_pyaugmecon.py", ["pyaugmecon", "highspy"], plain)
        yield faster(f"{work}, two jobs", ours, "pyaugmecon", theirs, goal=2)


def _by_hand(gain: Floats, size: Floats, room: Floats) -> float:
    """One augmented epsilon-constraint problem for each point, on one model."""
    highs, count = highspy.Highs(), gain.shape[1]
    items = np.arange(count, dtype=np.int32)
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("mip_rel_gap", 0.0)
    highs.addVars(count, np.zeros(count), np.ones(count))
    highs.changeColsIntegrality(count, items, np.ones(count, dtype=np.uint8))
    highs.changeColsCost(count, items, -(gain[0] * (gain[1].sum() + 1) + gain[1]))
    highs.addRow(0, np.inf, count, items, gain[1])
    for row, limit in zip(size, room, strict=True):
        highs.addRow(-np.inf, limit, count, items, row)
    total = 0.0
    while highs.run() == highspy.HighsStatus.kOk and highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        point = gain @ np.round(highs.getSolution().col_value)
        total += point.sum()
        highs.changeRowBounds(0, point[1] + 1, np.inf)
    return total
