"""The bounds that linear rows imply, for many boxes at once. Each array of bounds has a row for each box."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram

HUGE = 1e150
_ROUNDS = 8
_ROOM = 1e-12  # of a row's terms, for rounding in a long sum


class Propagation:
    def __init__(self, program: MatrixProgram, cost: Floats, rounding: float) -> None:
        """`rounding` is the share of each term by which a bound is loosened."""
        self._rounding = rounding
        # The rows as `<=`, with the objective last.
        objective = SparseRows.from_dense(cost[None])
        rows = SparseRows.stack([program.rows, program.rows.scaled(-np.ones(1)), objective])
        rows, limits = rows.keeping(rows.weights != 0), np.concatenate([program.row_upper, -program.row_lower, [0.0]])
        kept = np.flatnonzero(np.isfinite(limits) & (rows.counts > 0))
        self._rows, self._limits = rows.take(kept), limits[kept]
        self._is_objective = kept == len(limits) - 1
        places = self._rows.columns + len(cost) * (self._rows.weights < 0)
        self._order = np.argsort(places)
        self._places, self._starts = np.unique(places[self._order], return_index=True)

    def tightened(self, lower: Floats, upper: Floats, cutoff: float) -> tuple[Floats, Floats]:
        """One pass over the rows, and over `cost . x <= cutoff`."""
        rows, count, limits = self._rows, lower.shape[1], np.where(self._is_objective, cutoff, self._limits)
        ends, owners, sizes = np.hstack([upper, -lower]), rows.spread(np.arange(len(rows))), np.abs(rows.weights)
        falls = np.maximum(sizes * ends[:, rows.columns + count * (rows.weights > 0)], -HUGE)
        # The largest term of a row is kept out of its sum, which it would swamp.
        most = np.maximum.reduceat(falls, rows.starts[:-1], axis=1)[:, owners]
        is_most = falls == most
        falls[is_most] = 0.0
        rest = np.add.reduceat(falls + self._rounding * np.abs(falls), rows.starts[:-1], axis=1)
        ties = np.add.reduceat(1.0 * is_most, rows.starts[:-1], axis=1)[:, owners] - is_most
        room = (rest + limits + self._rounding * np.abs(limits))[:, owners] - falls
        room += np.where(ties > 0, ties * (most + self._rounding * np.abs(most)), 0.0)
        bounds = np.fmin.reduceat((room / sizes)[:, self._order], self._starts, axis=1)
        ends[:, self._places] = np.fmin(ends[:, self._places], bounds)
        return -ends[:, count:], ends[:, :count]


@np.errstate(all="ignore")
def implied_bounds(program: MatrixProgram, cutoff: float) -> tuple[Floats, Floats]:
    rows, lower, upper = Propagation(program, program.cost, _ROOM), program.lower[None], program.upper[None]
    for _ in range(_ROUNDS):
        lower, upper = rows.tightened(lower, upper, cutoff)
    return lower[0], upper[0]
