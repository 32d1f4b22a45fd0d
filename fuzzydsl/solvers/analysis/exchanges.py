"""Find points of an all-integer program that cost the same as a given one, by steps of 1 in a few columns.

The steps are split into two halves. Every subset of the one is matched with the subsets of the other that cancel its
cost, which covers 2^24 combinations in the time of 2^12.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints, runs
from fuzzydsl.solvers.algebra import magnitudes, only_columns
from fuzzydsl.solvers.matrix import MatrixProgram

_STEPS = 24
_MOST_PAIRS = 100_000


def equal_exchange(program: MatrixProgram, values: Floats, columns: Ints) -> Floats | None:
    """Another feasible point with the same cost, if there is one near by. The first `columns` are the ones varied."""
    columns, signs = columns.repeat(2), np.tile([1.0, -1.0], len(columns))
    moved = values[columns] + signs
    allowed = np.flatnonzero((program.lower[columns] <= moved) & (moved <= program.upper[columns]))[:_STEPS]
    varied, places = np.unique(columns[allowed], return_inverse=True)
    steps = np.eye(len(varied))[places] * signs[allowed, None]
    first, second = _subset_sums(steps[::2]), _subset_sums(steps[1::2])
    left, right = _cancelling(first @ program.cost[varied], second @ program.cost[varied])

    rows, activity = only_columns(program.rows, varied, len(values)), program.rows.dot(values)
    rounding = 1e-15 * (magnitudes(program.rows).dot(np.abs(values)) + magnitudes(rows).dot(np.ones(len(varied))))
    least, most = program.row_lower - activity - rounding, program.row_upper - activity + rounding
    touched = np.flatnonzero(rows.counts)
    for row, weights in zip(touched, rows.take(touched).dense(len(varied)), strict=True):
        changes = (first @ weights)[left] + (second @ weights)[right]
        holds = (min(least[row], 0) <= changes) & (changes <= max(most[row], 0))
        left, right = left[holds], right[holds]
    changes = first[left] + second[right]
    if not changes.any():
        return None
    other = values.copy()
    other[varied] += changes[changes.any(axis=1).argmax()]
    return other


def _subset_sums(steps: Floats) -> Floats:
    return ((np.arange(1 << len(steps))[:, None] >> np.arange(len(steps))) & 1) @ steps


def _cancelling(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """The pairs of positions whose costs add up to 0."""
    order, rounding = np.argsort(second, kind="stable"), 1e-14 * np.abs(first).max()
    starts = np.searchsorted(second[order], -first - rounding)
    counts = np.searchsorted(second[order], -first + rounding, side="right") - starts
    counts[counts.cumsum() - counts > _MOST_PAIRS] = 0
    return np.arange(len(first)).repeat(counts), order[runs(starts, counts)]
