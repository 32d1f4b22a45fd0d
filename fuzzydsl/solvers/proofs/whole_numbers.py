"""Rows whose columns are all integers. Their values lie on a grid, so they are tested without a tolerance."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from fuzzydsl.crisp.problem import Variable
from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows

# Weights count as fractions with one of these denominators: decimals, and the thirds and so on that rankings make.
# Each has a largest numerator, as rounding hides whether one beyond 1e13 is whole. The last is for tiny weights.
_EXACT = 2.0**53
_DENOMINATORS = {1.0: _EXACT, 100.0: 1e13, 2520e2: 1e13, 2520e6: 1e13, 2520e10: 1e9}


def integer_columns(variables: Iterable[Variable], count: int) -> Bools:
    integer = np.zeros(count, dtype=bool)
    for variable in variables:
        integer[variable.start : variable.stop] = variable.integer
    return integer


def steps_of(rows: SparseRows, integer: Bools) -> Floats:
    """For each row, the greatest number of which its value is always a whole multiple. 0 if there is none."""
    steps = np.zeros(len(rows))
    waiting = np.flatnonzero((rows.row_sums(1.0 * ~integer[rows.columns]) == 0) & (rows.counts > 0))
    for denominator, largest in _DENOMINATORS.items():
        if not len(waiting):
            break
        part = rows.take(waiting)
        sizes = np.abs(part.weights) * denominator
        numerators = np.round(sizes)
        whole = (np.abs(sizes - numerators) <= 1e-15 * sizes * (denominator > 1)) & (sizes <= largest)
        found = np.logical_and.reduceat(whole, part.starts[:-1])
        divisors = np.gcd.reduceat(np.where(whole, numerators, 1).astype(np.int64), part.starts[:-1])
        steps[waiting[found]] = divisors[found] / denominator
        waiting = waiting[~found]
    return steps


def steps_within(limits: Floats, steps: Floats | float) -> Floats:
    """The most whole steps that do not pass each limit. A limit that rounding left just short of one reaches it."""
    counts = limits / steps
    rounding = 1e-9 / np.maximum(steps, 1e-3) + 4e-15 * np.abs(counts)
    return np.floor(counts + np.minimum(rounding, 0.25))


def broken_rows(rows: SparseRows, steps: Floats, lower: Floats, upper: Floats, values: Floats) -> Bools:
    """Which of the rows that have a step miss their limits at a point whose integers are whole."""
    broken, gridded = np.zeros(len(rows), dtype=bool), np.flatnonzero(steps)
    if not len(gridded):
        return broken
    rows, steps = rows.take(gridded), steps[gridded]
    weights, factors = np.round(rows.weights / rows.spread(steps)), values[rows.columns]
    if np.abs(weights) @ np.abs(factors) >= _EXACT:
        weights, factors = (np.array(list(map(int, each)), dtype=object) for each in (weights, factors))
    counts = np.add.reduceat(weights * factors, rows.starts[:-1]).astype(float)
    broken[gridded] = (counts > steps_within(upper[gridded], steps)) | (-counts > steps_within(-lower[gridded], steps))
    return broken
