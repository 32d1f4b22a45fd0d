"""Minimise a sum of kinks through its dual, most of which is known from the signs of the residuals.

The dual is `maximise b'y` over `A'y = c`, `low <= y <= high`. It has one row for each shared column, and `x` is
its dual. At the optimum `y_i` is `high_i` where the residual `b_i - a_i'x` is positive, and `low_i` where negative.
So from a rough `x`, which a hint or a sample of the kinks supplies, fix the `y_i` of the large residuals and solve for
the rest. If no fixed residual has changed sign, that is the optimum. Otherwise free those that have, and repeat.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.solvers.highs import checks
from fuzzydsl.solvers.highs.algebra import greatest, magnitudes
from fuzzydsl.solvers.highs.kinks import Folding, Kinks
from fuzzydsl.solvers.highs.linear import solve_linear
from fuzzydsl.solvers.highs.options import Effort
from fuzzydsl.solvers.highs.scaling import natural, unscaled
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution

_SAMPLE_SHARE = 4
_ROUNDING = 1e-13


def solve_folded(folding: Folding, effort: Effort, hint: Floats | None = None) -> MatrixSolution | None:
    """The proven optimum of the folded program. None leaves any other verdict to the plain route."""
    kinks, program = folding.kinks, folding.program
    if hint is not None and np.isfinite(hint[folding.shared]).all():
        found = _sift(kinks, hint[folding.shared], 5 * len(kinks.cost) + 20, effort)
    else:
        found = _from_sample(kinks, effort)
    if found.values is None:
        return None
    if found.row_duals is None:
        values = folding.values_at(found.values, kinks.residuals(found.values))
        return checks.best_so_far(program, values, natural(program))
    claim = folding.restore(found.values, found.row_duals)
    # Rounding alone needs no units, which take longer to find than the check does.
    return checks.proven_optimal(program, claim, unscaled(program), checks.ROUNDING) or checks.proven_optimal(
        program, claim, natural(program), checks.PASSABLE
    )


def _from_sample(kinks: Kinks, effort: Effort) -> MatrixSolution:
    count, size = len(kinks.target), len(kinks.cost)
    width = int(4 * np.sqrt(count * size))
    soft = np.isfinite(kinks.low) & np.isfinite(kinks.high)
    if 2 * width < np.count_nonzero(soft):
        kept = np.flatnonzero(~soft | (np.random.default_rng(0).random(count) < 1 / _SAMPLE_SHARE))
        # The sample pays for its spread about the middle slope. The middle slopes of all kinks are a known cost.
        middle = np.where(soft, kinks.low, 0.0) / 2 + np.where(soft, kinks.high, 0.0) / 2
        cost = (kinks.cost - kinks.rows.column_sums(middle, size)) / _SAMPLE_SHARE
        sample = Kinks(
            cost, kinks.rows.take(kept), kinks.target[kept], (kinks.low - middle)[kept], (kinks.high - middle)[kept]
        )
        if (rough := _from_sample(sample, effort).values) is not None:
            return _sift(kinks, rough, width, effort)
    return _solve_dual(kinks, np.arange(count), np.zeros(count), None, effort)


def _sift(kinks: Kinks, point: Floats, width: int, effort: Effort) -> MatrixSolution:
    residuals = kinks.residuals(point)
    slopes = np.where(residuals > 0, kinks.high, kinks.low)
    terms = magnitudes(kinks.rows).dot(np.abs(point))
    distances = np.abs(residuals) / _leverage(kinks)
    free: Bools = np.isinf(slopes) | (np.abs(residuals) <= _ROUNDING * terms)
    hard = np.isinf(kinks.low) | np.isinf(kinks.high)
    if np.count_nonzero(hard) <= width:
        free |= hard
    free[greatest(-distances, width)] = True
    while True:
        found = _solve_dual(kinks, np.flatnonzero(free), np.where(free, 0.0, slopes), point, effort)
        if found.status == "limit":
            return MatrixSolution("limit", point)
        if found.values is None:
            if found.status == "infeasible" or free.all():
                return found
            changed = ~free
        else:
            moved = kinks.residuals(found.values)
            changed = ~free & (np.where(residuals > 0, -moved, moved) > _ROUNDING * terms)
            if not changed.any():
                return found
        if found.values is not None and np.count_nonzero(changed) <= width // 2:
            free, point = free | changed, found.values
        else:
            width *= 2
            free[greatest(-distances, width)] = True


def _leverage(kinks: Kinks) -> Floats:
    """How fast each residual moves with `x`, when every column is measured against its total weight."""
    sizes = magnitudes(kinks.rows)
    totals = np.bincount(sizes.columns, sizes.weights, len(kinks.cost))
    return sizes.dot(1 / np.where(totals > 0, totals, 1.0)) + 1e-100


def _solve_dual(kinks: Kinks, free: Ints, fixed: Floats, near: Floats | None, effort: Effort) -> MatrixSolution:
    """The point `x` and all of `y`, with `y` given by `fixed` outside the `free` kinks.

    `x` is found as a step from `near`, whose residuals are far smaller than the targets if the fit is close.
    """
    size, rows, low, high = len(kinks.cost), kinks.rows.take(free), kinks.low[free], kinks.high[free]
    origin = np.zeros(size) if near is None else near
    residuals = kinks.target[free] - rows.dot(origin)
    residuals[np.abs(residuals) <= _ROUNDING * magnitudes(rows).dot(np.abs(origin))] = 0.0
    rest = kinks.cost - kinks.rows.column_sums(fixed, size)
    dual = MatrixProgram(-residuals, rows.transposed(size), rest, rest, low, high, np.zeros(len(free), dtype=bool))
    found = solve_linear(dual, effort, None if near is None else _matching_duals(residuals, low, high))
    if found.status == "limit":
        return MatrixSolution("limit")
    if found.values is None or found.row_duals is None:
        return MatrixSolution("unbounded" if found.status == "infeasible" else "infeasible")
    slopes = fixed.copy()
    slopes[free] = found.values
    return MatrixSolution("optimal", origin - found.row_duals, row_duals=slopes)


def _matching_duals(residuals: Floats, low: Floats, high: Floats) -> Floats:
    """A `y` that is at the end that each residual calls for, and between the ends where the residual is 0."""
    ends, margin = np.where(residuals > 0, high, low), np.minimum(1.0, (high - low) / 2)
    return np.where((residuals == 0) | np.isinf(ends), np.clip(0.0, low + margin, high - margin), ends)
