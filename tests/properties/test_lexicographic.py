"""Fully fuzzy programs over triangles of at least 0, whose products with data of at least 0 are linear."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

import fuzzydsl

KEYS = np.array([[1, 1, 1], [0, 0, 1], [-1, 0, 1]])  # the template's ranking of (low, center, high)
MARGIN = 1e-3
ROWS, COLUMNS = 2, 2


def program(seed):
    random = np.random.default_rng(seed)
    shapes = {"cost": ((COLUMNS, 3), 6), "a": ((ROWS, COLUMNS, 3), 6), "limit": ((ROWS, 3), 30)}
    return {name: np.sort(random.integers(1, top, shape)).astype(float) for name, (shape, top) in shapes.items()}


def solved(data, **options):
    def triangles(array):
        return fuzzydsl.tri(*array) if array.ndim == 1 else [triangles(row) for row in array]

    return fuzzydsl.load("lexicographic_lp").solve({name: triangles(array) for name, array in data.items()}, **options)


def keys_of(coefficients):
    return KEYS @ np.hstack([np.diag(number) for number in coefficients])


def best_with(data, deciding):
    """The lexicographic optimum when the given key decides each row, and all keys before it tie."""
    order = np.kron(np.eye(COLUMNS), [[1, -1, 0], [0, 1, -1]])
    rows, limits = list(order), [0] * len(order)
    for coefficients, limit, key in zip(data["a"], data["limit"], deciding, strict=True):
        left, right = keys_of(coefficients), KEYS @ limit
        rows += [*left[: key + 1], *-left[:key]]
        limits += [*right[:key], right[key] - MARGIN * (key < 2), *-right[:key]]
    levels = []
    for cost in keys_of(data["cost"]):
        found = linprog(-cost, rows, limits, options={"primal_feasibility_tolerance": 1e-10})
        if found.status:
            return None
        levels.append(round(-found.fun, 6))
        rows, limits = [*rows, -cost], [*limits, found.fun + 1e-10]
    return levels


@pytest.mark.parametrize("seed", range(25))
def test_the_optimum_is_the_best_of_all_alternatives(seed):
    data = program(seed)
    best = max(filter(None, (best_with(data, deciding) for deciding in product(range(3), repeat=ROWS))))
    assert solved(data, margin=MARGIN).objective == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("factor", [1e-3, 1e3, 1e6])
@pytest.mark.parametrize("seed", range(10))
def test_the_optimum_scales_with_the_limits(seed, factor):
    data = program(seed)
    scaled = solved(data | {"limit": data["limit"] * factor})
    # The default margin scales too, down to its floor of 1e-7, which every row reaches at the smallest factor.
    unscaled = solved(data, margin=1e-7 / factor if factor < 1 else None)
    assert np.array(scaled.objective) / factor == pytest.approx(unscaled.objective, rel=1e-6, abs=1e-6)
