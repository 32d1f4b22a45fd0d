"""A kind that is written in the language, beside the same formula in NumPy."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import fuzzydsl
from benchmarks.measuring import Bench, Row, at_most
from fuzzydsl.crisp.sparse import Floats

CRITERIA = 10
MODEL = """import pythagorean
set Alt, Crit
param rating[Alt, Crit]: pythagorean
param weight[Crit]: real
let overall[i in Alt] = sum(weight[j] * rating[i, j] for j in Crit)
"""


def kinds(bench: Bench) -> Iterator[Row]:
    """Both sides start from one array, check that it is valid, and end with the two grades of each average."""
    random = np.random.default_rng(0)
    rating = random.uniform(0.05, 0.7, (bench.size(100_000), CRITERIA, 2))
    weight, model = random.dirichlet(np.ones(CRITERIA)), fuzzydsl.parse(MODEL)
    ours = bench.time(lambda: model.solve(rating=rating, weight=weight).frame("overall").to_numpy())
    theirs = bench.time(_by_hand, rating, weight)
    np.testing.assert_allclose(ours.answer, theirs.answer, rtol=1e-9)
    yield at_most(f"Pythagorean weighted average, {len(rating):,} × {CRITERIA}", ours, "NumPy", theirs, goal=3)


def _by_hand(rating: Floats, weight: Floats) -> Floats:
    mu, nu = rating[..., 0], rating[..., 1]
    if not ((rating >= 0).all() and (mu**2 + nu**2 <= 1).all()):
        raise ValueError("a rating is not a Pythagorean number")
    return np.column_stack([np.sqrt(1 - np.prod((1 - mu**2) ** weight, axis=1)), np.prod(nu**weight, axis=1)])
