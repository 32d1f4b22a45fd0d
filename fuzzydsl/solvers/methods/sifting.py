"""Minimise a sum of piecewise linear terms through its dual, most of which is known from the signs of the residuals.

The dual is `maximise b'y` over `A'y = c`, `low <= y <= high`. It has one row for each shared column, and `x` is
its dual. At the optimum `y_i` is `high_i` where the residual `b_i - a_i'x` is positive, and `low_i` where negative.
So from a rough `x`, which a hint or a sample of the terms supplies, fix the `y_i` of the large residuals and solve for
the rest. If no fixed residual has changed sign, that is the optimum. Otherwise free those that have, and repeat.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.solvers.algebra import greatest, magnitudes
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.linear import solve_linear
from fuzzydsl.solvers.proofs import certificates
from fuzzydsl.solvers.reductions.piecewise_linear import PiecewiseLinearSum, SlackElimination
from fuzzydsl.solvers.reductions.scaling import natural, unscaled

_SAMPLE_SHARE = 4
_ROUNDING = 1e-13


def solve_by_sifting(elimination: SlackElimination, controls: Controls, hint: Floats | None = None) -> Answer | None:
    """The proven optimum of the whole program. None leaves any other verdict to the plain route."""
    program = elimination.program
    loss = elimination.apply(program)
    if hint is not None and np.isfinite(hint[elimination.shared]).all():
        found = _sift(loss, hint[elimination.shared], 5 * len(loss.cost) + 20, controls)
    else:
        found = _from_sample(loss, controls)
    claim = elimination.restore(found)
    if claim.values is None:
        return None
    if claim.row_duals is None:
        return certificates.best_so_far(program, claim.values, natural(program))
    # Rounding alone needs no units, which take longer to find than the check does.
    return certificates.proven_optimal(
        program, claim, unscaled(program), certificates.ROUNDING
    ) or certificates.proven_optimal(program, claim, natural(program), certificates.PASSABLE)


def _from_sample(loss: PiecewiseLinearSum, controls: Controls) -> Answer:
    count, size = len(loss.target), len(loss.cost)
    width = int(4 * np.sqrt(count * size))
    soft = np.isfinite(loss.low) & np.isfinite(loss.high)
    if 2 * width < np.count_nonzero(soft):
        kept = np.flatnonzero(~soft | (np.random.default_rng(0).random(count) < 1 / _SAMPLE_SHARE))
        # The sample pays for its spread about the middle slope. The middle slopes of all terms are a known cost.
        middle = np.where(soft, loss.low, 0.0) / 2 + np.where(soft, loss.high, 0.0) / 2
        cost = (loss.cost - loss.rows.column_sums(middle, size)) / _SAMPLE_SHARE
        sample = PiecewiseLinearSum(
            cost, loss.rows.take(kept), loss.target[kept], (loss.low - middle)[kept], (loss.high - middle)[kept]
        )
        if (rough := _from_sample(sample, controls).values) is not None:
            return _sift(loss, rough, width, controls)
    return _solve_dual(loss, np.arange(count), np.zeros(count), None, controls)


def _sift(loss: PiecewiseLinearSum, point: Floats, width: int, controls: Controls) -> Answer:
    residuals = loss.residuals(point)
    slopes = np.where(residuals > 0, loss.high, loss.low)
    terms = magnitudes(loss.rows).dot(np.abs(point))
    distances = np.abs(residuals) / _leverage(loss)
    free: Bools = np.isinf(slopes) | (np.abs(residuals) <= _ROUNDING * terms)
    hard = np.isinf(loss.low) | np.isinf(loss.high)
    if np.count_nonzero(hard) <= width:
        free |= hard
    free[greatest(-distances, width)] = True
    while True:
        found = _solve_dual(loss, np.flatnonzero(free), np.where(free, 0.0, slopes), point, controls)
        if found.status == "limit":
            return Answer("limit", point)
        if found.values is None:
            if found.status == "infeasible" or free.all():
                return found
            changed = ~free
        else:
            moved = loss.residuals(found.values)
            changed = ~free & (np.where(residuals > 0, -moved, moved) > _ROUNDING * terms)
            if not changed.any():
                return found
        if found.values is not None and np.count_nonzero(changed) <= width // 2:
            free, point = free | changed, found.values
        else:
            width *= 2
            free[greatest(-distances, width)] = True


def _leverage(loss: PiecewiseLinearSum) -> Floats:
    """How fast each residual moves with `x`, when every column is measured against its total weight."""
    sizes = magnitudes(loss.rows)
    totals = np.bincount(sizes.columns, sizes.weights, len(loss.cost))
    return sizes.dot(1 / np.where(totals > 0, totals, 1.0)) + 1e-100


def _solve_dual(loss: PiecewiseLinearSum, free: Ints, fixed: Floats, near: Floats | None, controls: Controls) -> Answer:
    """The point `x` and all of `y`, with `y` given by `fixed` outside the `free` terms.

    `x` is found as a step from `near`, whose residuals are far smaller than the targets if the fit is close.
    """
    size, rows, low, high = len(loss.cost), loss.rows.take(free), loss.low[free], loss.high[free]
    origin = np.zeros(size) if near is None else near
    residuals = loss.target[free] - rows.dot(origin)
    residuals[np.abs(residuals) <= _ROUNDING * magnitudes(rows).dot(np.abs(origin))] = 0.0
    rest = loss.cost - loss.rows.column_sums(fixed, size)
    dual = MatrixProgram(-residuals, rows.transposed(size), rest, rest, low, high, np.zeros(len(free), dtype=bool))
    found = solve_linear(dual, controls, None if near is None else _matching_duals(residuals, low, high))
    if found.status == "limit":
        return Answer("limit")
    if found.values is None or found.row_duals is None:
        return Answer("unbounded" if found.status == "infeasible" else "infeasible")
    slopes = fixed.copy()
    slopes[free] = found.values
    return Answer("optimal", origin - found.row_duals, row_duals=slopes)


def _matching_duals(residuals: Floats, low: Floats, high: Floats) -> Floats:
    """A `y` that is at the end that each residual calls for, and between the ends where the residual is 0."""
    ends, margin = np.where(residuals > 0, high, low), np.minimum(1.0, (high - low) / 2)
    return np.where((residuals == 0) | np.isinf(ends), np.clip(0.0, low + margin, high - margin), ends)
