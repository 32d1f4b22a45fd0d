"""Read an LP as a sum of piecewise linear functions of a few shared columns, each with one breakpoint.

A column that is in one row only and has one bound, such as `u` or `v` in `e - u + v = 0`, takes up that row's residual
at a fixed price. Without such columns the program is

    minimise  c'x + sum_i max { y (b_i - a_i'x) : low_i <= y <= high_i }

over free `x`. An absolute value has `[-w, w]` and a hinge `[0, w]`. An ordinary row or bound has an infinite end, such
as `[0, inf]` for `>=`. The best `y` is the row's dual.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, offsets_of
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.reductions.base import Reduction

_LEAST_TERMS = 200


@dataclass(frozen=True)
class PiecewiseLinearSum:
    cost: Floats
    rows: SparseRows
    target: Floats
    low: Floats
    high: Floats

    def residuals(self, point: Floats) -> Floats:
        return self.target - self.rows.dot(point)


@dataclass(frozen=True)
class _SlackColumns:
    """Columns that take up the residuals of one sign, one to a row, with their weights there."""

    columns: Ints
    rows: Ints
    weights: Floats


@dataclass(frozen=True)
class SlackElimination(Reduction):
    """The piecewise linear terms of a program, and the way back. The program's rows are the first terms."""

    program: MatrixProgram
    loss: PiecewiseLinearSum
    shared: Ints
    anchors: Floats  # the bound of each slack column, and 0 for the shared ones
    ranged: Ints  # rows with two different bounds: the upper ones are the next terms
    absorbers: tuple[_SlackColumns, _SlackColumns]  # for positive residuals, then negative

    def apply(self, program: MatrixProgram) -> PiecewiseLinearSum:
        return self.loss

    def _values_at(self, point: Floats, residuals: Floats) -> Floats:
        values = self.anchors.copy()
        values[self.shared] = point
        for sign, absorbers in zip((1, -1), self.absorbers, strict=True):
            values[absorbers.columns] += sign * np.maximum(sign * residuals[absorbers.rows], 0) / absorbers.weights
        return values

    def restore(self, answer: Answer) -> Answer:
        point, duals = answer.values, answer.row_duals
        if point is None:
            return Answer(answer.status)
        residuals = self.loss.residuals(point)
        if duals is None:
            return Answer(answer.status, self._values_at(point, residuals))
        # A residual whose dual is not at the matching end is only rounding, which no column should be paid for.
        ends = np.where(residuals > 0, self.loss.high, self.loss.low)
        values = self._values_at(point, residuals * (np.abs(duals - ends) <= 1e-11 * np.abs(duals)))
        count = len(self.program.rows)
        row_duals = duals[:count].copy()
        row_duals[self.ranged] += duals[count : count + len(self.ranged)]
        return Answer("optimal", values, row_duals=row_duals)


def eliminate_slacks(program: MatrixProgram) -> SlackElimination | None:
    """The reduction, if the program has many piecewise linear terms on few shared columns."""
    rows, count = program.rows, len(program.cost)
    if min(len(rows), count) < _LEAST_TERMS or program.squares or program.integer.any():
        return None
    has_lower, has_upper = np.isfinite(program.row_lower), np.isfinite(program.row_upper)
    ranged = has_lower & has_upper & (program.row_lower < program.row_upper)
    lone = (np.bincount(rows.columns, minlength=count) == 1) & (np.isinf(program.lower) != np.isinf(program.upper))
    entries = np.flatnonzero(lone[rows.columns])
    owners = entries // rows.width if rows.width else np.searchsorted(rows.starts, entries, side="right") - 1
    entries, owners = entries[~ranged[owners]], owners[~ranged[owners]]
    columns, weights = rows.columns[entries], rows.weights[entries]
    if len(rows) < 4 * (count - len(columns)) or len(columns) == count or len(columns) < _LEAST_TERMS:
        return None

    anchors = np.zeros(count)
    anchors[columns] = np.where(np.isfinite(program.lower), program.lower, program.upper)[columns]
    target = np.where(has_lower, program.row_lower, np.where(has_upper, program.row_upper, 0.0))
    target = target - np.bincount(owners, weights * anchors[columns], len(rows))
    raises, prices = (weights > 0) == np.isfinite(program.lower[columns]), program.cost[columns] / weights
    candidates = _SlackColumns(columns, owners, weights)
    high, raising = _cheapest(candidates, raises, prices, np.where(has_lower, np.inf, 0.0))
    low, lowering = _cheapest(candidates, ~raises, -prices, np.where(has_upper, np.inf, 0.0))
    if (-low > high).any():
        return None

    is_shared = np.ones(count, dtype=bool)
    is_shared[columns] = False
    shared, inner = np.flatnonzero(is_shared), _without(rows, entries, owners, is_shared)
    own = PiecewiseLinearSum(program.cost[shared], inner, target, np.where(ranged, 0.0, -low), high)
    twice = np.flatnonzero(ranged)
    return SlackElimination(
        program, _with_limits(own, program, shared, twice), shared, anchors, twice, (raising, lowering)
    )


def _cheapest(candidates: _SlackColumns, eligible: Bools, prices: Floats, own: Floats) -> tuple[Floats, _SlackColumns]:
    """Each row's least price for a residual of one sign, and the columns that beat the row's `own` price."""
    least, rows = own.copy(), candidates.rows
    np.minimum.at(least, rows[eligible], prices[eligible])
    best = np.flatnonzero(eligible & (prices == least[rows]) & (prices < own[rows]))
    best = best[np.diff(rows[best], prepend=-1) > 0]
    return least, _SlackColumns(candidates.columns[best], rows[best], candidates.weights[best])


def _without(rows: SparseRows, entries: Ints, owners: Ints, is_shared: Bools) -> SparseRows:
    """The rows without the given entries, and with the shared columns numbered from 0."""
    kept = np.ones(len(rows.columns), dtype=bool)
    kept[entries] = False
    starts = rows.starts - offsets_of(np.bincount(owners, minlength=len(rows)))
    return SparseRows(starts, (is_shared.cumsum(dtype=np.int32) - 1)[rows.columns[kept]], rows.weights[kept])


def _with_limits(loss: PiecewiseLinearSum, program: MatrixProgram, shared: Ints, ranged: Ints) -> PiecewiseLinearSum:
    """Append the upper bounds of the ranged rows, then the bounds of the shared columns."""
    lower, upper = program.lower[shared], program.upper[shared]
    floors, ceilings = np.flatnonzero(np.isfinite(lower)), np.flatnonzero(np.isfinite(upper))
    is_floor = np.repeat([False, False, True], [len(ranged), len(ceilings), len(floors)])
    if not len(is_floor):
        return loss
    return PiecewiseLinearSum(
        loss.cost,
        SparseRows.stack([loss.rows, loss.rows.take(ranged), SparseRows.units(np.append(ceilings, floors))]),
        np.concatenate([loss.target, program.row_upper[ranged], upper[ceilings], lower[floors]]),
        np.append(loss.low, np.where(is_floor, 0.0, -np.inf)),
        np.append(loss.high, np.where(is_floor, np.inf, 0.0)),
    )
