"""Data and formulas for the tests of the regression tools."""

from pathlib import Path

import numpy as np
import pandas as pd

EXAMPLES = Path(__file__).parents[2] / "examples"
TANAKA, HOUSES = EXAMPLES / "tanaka" / "tanaka.csv", EXAMPLES / "houses" / "houses.csv"
TRIANGLES = "tri(low, center, high) ~ x"
IT2 = "it2(trap(l1, l2, l3, l4), trap(u1, u2, u3, u4)) ~ x"
WEIGHTED = """
extends least_squares
param weight[Obs]: real = 1
replace minimize error: sum(weight[i] * (y[i] - fitted[i])^2 for i in Obs)
"""


def example1(*without):
    rows = pd.read_csv(EXAMPLES / "it2_lad" / "example1.csv", index_col="obs")
    return rows.drop(index=list(without))


def line(count, seed=0):
    """Triangles `lr(y, left, right)` about a plane in `u` and `v`."""
    random = np.random.default_rng(seed)
    u, v = random.uniform(1, 9, count), random.uniform(-3, 3, count)
    left, right = random.uniform(0.5, 1.5, (2, count))
    return pd.DataFrame({"u": u, "v": v, "y": 20 + 2 * u - v + random.normal(size=count), "left": left, "right": right})


def points(numbers):
    """A row for each number. A float has one point, and an it2 number both layers."""
    return np.array([[n] if isinstance(n, float) else [*n.points, *(n.lower_points or ())] for n in numbers])


def least_squares_estimates(x, y, training, held, weight=None):
    design = np.column_stack([np.ones(len(y)), x])
    root = np.sqrt(np.ones(len(y)) if weight is None else np.asarray(weight))[training]
    return design[held] @ np.linalg.lstsq(design[training] * root[:, None], np.asarray(y)[training] * root)[0]


def left_out_estimates(x, y, weight=None):
    rows = np.arange(len(y))
    return [least_squares_estimates(x, y, rows != row, row, weight) for row in rows]
