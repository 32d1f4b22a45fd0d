"""Exact fuzzy arithmetic beside hand-written NumPy, and its growth along a recurrence."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import fuzzydsl
from benchmarks.measuring import Bench, Row, at_most, require_equal
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.fuzzy import arithmetic, parts
from fuzzydsl.fuzzy.construction import from_points

SAVINGS = """
param days: integer
let balance[t in 0..days] = 100 if t == 0 else balance[t - 1] * tri(0.9999, 1.0001, 1.0003)
let answer = high(cut(balance[days], 0.5))
show answer
"""


def curves(bench: Bench) -> Iterator[Row]:
    count = bench.size(100_000)
    a, b = np.sort(np.random.default_rng(0).uniform(1, 9, (2, 3, count)), axis=1)
    first, second = from_points(*a), from_points(*b)
    ours = bench.time(lambda: np.sum(np.asarray(parts.expected(arithmetic.multiply(first, second)))))
    theirs = bench.time(lambda: _expected_products(a, b).sum())
    require_equal(ours.answer, theirs.answer, "expected products")
    yield at_most(f"`expected` of {count:,} products", ours, "NumPy, the same Gauss rule", theirs, goal=3)

    model, days = fuzzydsl.parse(SAVINGS), bench.size(3_650)
    short, long = (bench.time(lambda n=n: model.solve(days=n)["answer"]) for n in (days // 10, days))
    require_equal(long.answer, 100 * 1.0002**days, "compound growth")
    yield at_most(f"A cut after {days:,} products in a row", long, f"after {days // 10:,}", short, goal=15)


def _expected_products(a: Floats, b: Floats) -> Floats:
    """For positive triangles, whose products have quadratic sides, two levels are exact."""
    total = np.zeros(a.shape[1])
    for level in (1 + np.array([-1, 1]) / np.sqrt(3)) / 2:
        for side in (0, 2):
            total += (a[side] + (a[1] - a[side]) * level) * (b[side] + (b[1] - b[side]) * level)
    return total / 4
