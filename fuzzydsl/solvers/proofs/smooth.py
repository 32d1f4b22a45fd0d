"""The two tests that a point of a smooth program must pass, with every atom computed afresh from the variables.

Feasibility: each row holds to a share of its own terms. Optimality: with multipliers `y` on the linear rows of the
lifted program, its Lagrangian is a sum of functions of single columns. The gap is the sum of `|y residual|` and of what
each of those functions could still fall. In a convex program no feasible point is better by more than the gap. In any
other, a column only moves as far as its own size, and a small gap shows that the point is stationary.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.reductions.lifting import POWER, Functions, Lifted

FEASIBLE = 1e-9  # of a row's terms
ROUNDING = 4e-16
_GAP_ABSOLUTE, _GAP_RELATIVE = 5e-10, 5e-7
_NOISE = 1e-11  # in a variable that should be 0. It only excuses a row whose right side is 0.
_MOST_ROUNDING = 1e-6  # of a row's terms. Far enough out, rounding would excuse anything.
_CANCELLED = 1e-9  # of its terms, for a reduced cost
_SWAMPED, _DOUBTFUL = 1e-3, 1e-5
_FAR, _UNDERFLOWED = 1e150, 1e-300
_PASSES = 8


def breach(lifted: Lifted, point: Floats) -> float:
    """The largest share of its terms by which a row or an atom's bound is missed at a completed point."""
    linear, values = lifted.linear, point[: lifted.count]
    if not np.isfinite(point).all() or rests_on_underflow(lifted, point):
        return np.inf
    terms = linear.rows.weights * point[linear.rows.columns]
    activity = linear.rows.row_sums(terms)
    below, above = linear.row_lower - activity, activity - linear.row_upper
    excess, limits = np.maximum(below, above), np.where(below > above, linear.row_lower, linear.row_upper)
    sizes = linear.rows.row_sums(np.abs(terms)) + np.abs(limits)
    if (excess > FEASIBLE * sizes).any():
        noise = _NOISE * np.clip(np.abs(values[~lifted.computed]).max(initial=0), 1e-4, 1.0)
        has_sign = (lifted.matrix.lower > 0) | (lifted.matrix.upper < 0)
        noise = np.where(has_sign, np.minimum(noise, FEASIBLE * np.abs(values)), noise)
        noise[lifted.matrix.lower == lifted.matrix.upper] = 0.0
        errors = [propagated_errors(lifted, values, 10 * ROUNDING * np.abs(values) + each) for each in (0.0, noise)]
        rounding, at_zero = (magnitudes(linear.rows).dot(np.pad(each, (0, len(point) - len(each)))) for each in errors)
        # Beside a pole, noise would be worth any amount.
        poles = lifted.poles
        is_clear = (np.abs(point[poles]) > at_zero[len(lifted.matrix.rows) + poles - lifted.count]).all()
        is_clear &= not len(poles) or np.abs(lifted.matrix.cost) @ errors[1] <= 100 * allowed_gap(lifted, point)
        rounding = np.where(limits == 0, rounding, np.minimum(rounding, _MOST_ROUNDING * sizes))
        excess = np.where(excess <= np.where((limits == 0) & is_clear, at_zero, rounding), 0.0, excess)
    outside = np.maximum(linear.lower - point, point - linear.upper)
    shares = np.append((excess / sizes)[excess > 0], (outside / np.abs(point))[outside > 0])
    return float(shares.max(initial=0.0))


def tight_rows(lifted: Lifted, point: Floats) -> Bools:
    """Those that hold by no more than rounding, if at all."""
    matrix, values = lifted.matrix, point[: lifted.count]
    activity, sizes = matrix.rows.dot(values), magnitudes(matrix.rows).dot(np.abs(values))
    return np.minimum(activity - matrix.row_lower, matrix.row_upper - activity) < 10 * ROUNDING * sizes


def has_a_flat_row(lifted: Lifted, point: Floats) -> bool:
    """A tight one that moves by less than its tolerance when the variables move a lot, as far out on a logistic."""
    rows, values = magnitudes(lifted.matrix.rows), point[: lifted.count]
    if not (is_tight := tight_rows(lifted, point) & (rows.dot(1.0 * ~lifted.computed) == 0)).any():
        return False
    moves = rows.dot(propagated_errors(lifted, values, 1e-3 * np.maximum(np.abs(values), 1.0)))
    return bool((is_tight & (moves < FEASIBLE * rows.dot(np.abs(values)))).any())


def straddles_a_pole(lifted: Lifted, point: Floats, share: float) -> bool:
    """Whether errors of this share in the variables could put an argument on either side of its pole."""
    if not len(poles := lifted.poles):
        return False
    values, defining = point[: lifted.count], lifted.linear.rows.take(len(lifted.matrix.rows) + poles - lifted.count)
    errors = propagated_errors(lifted, values, 10 * max(share, ROUNDING) * np.abs(values))
    return bool((np.abs(point[poles]) <= magnitudes(defining).dot(np.pad(errors, (0, len(point) - len(errors))))).any())


def rests_on_underflow(lifted: Lifted, point: Floats) -> bool:
    """Whether nothing is left of a row or a pole's argument, as of `exp(x) <= exp(y)` at x = -800, y = -900."""
    is_tiny = np.abs(point) < _UNDERFLOWED
    if not is_tiny[lifted.results[lifted.functions.may_underflow]].any():
        return False
    values, lost = point[: lifted.count], np.zeros(lifted.count)
    for atom in lifted.atoms:
        own = slice(atom.start, atom.start + atom.count)
        marks = np.array([magnitudes(each.terms).dot(lost) > 0 for each in atom.arguments])
        is_zero = (np.array([each.at(values) == 0 for each in atom.arguments]) & ~marks).any(axis=0)
        lost[own] = is_tiny[own] & (marks.any(axis=0) | Functions.of(atom).may_underflow) & ~is_zero
    # A variable in the row could make up for what is lost.
    matrix, rows = lifted.matrix, magnitudes(lifted.matrix.rows)
    is_void = (rows.dot(lost) > 0) & (rows.dot(1.0 * ~(lifted.computed & is_tiny[: lifted.count])) == 0)
    # `exp(x) >= 0` holds all the same.
    signs = np.zeros(lifted.count)
    signs[lifted.results] = lifted.functions.may_underflow
    pulls = matrix.rows.dot(signs) / rows.dot(np.ones(lifted.count))
    is_doubtful = ((matrix.row_lower == 0) & (pulls < 1)) | ((matrix.row_upper == 0) & (pulls > -1))
    return bool((is_void & is_doubtful).any() or is_tiny[lifted.poles].any())


def rests_on_rounding(lifted: Lifted, point: Floats, duals: Floats) -> bool:
    """Whether the last digit of a curved row is worth much of the objective, as where `1 + exp(-a) <= 1` holds."""
    rows, values = magnitudes(lifted.matrix.rows), np.abs(point[: lifted.count])
    is_curved = rows.dot(1.0 * lifted.computed) > 0
    worth = ROUNDING * np.abs(duals[: len(rows)]) @ (rows.dot(values) * is_curved)
    sizes = np.maximum(np.abs(point), 1.0)
    return bool(worth > _DOUBTFUL * (np.abs(lifted.linear.cost) @ sizes + (sizes[lifted.squared] ** 2).sum()))


def swamps_a_side(lifted: Lifted, point: Floats, share: float) -> bool:
    """Whether terms cancel that are so large that errors of this share in them could hide a row's right side."""
    matrix, values = lifted.matrix, point[: lifted.count]
    activity, sizes = matrix.rows.dot(values), magnitudes(matrix.rows).dot(np.abs(values))
    limits = np.array([matrix.row_lower, matrix.row_upper])
    excess = (limits - activity) * [[1], [-1]] + max(share, ROUNDING) * sizes
    return bool(((excess > _SWAMPED * np.abs(limits)) & (limits != 0)).any())


def propagated_errors(lifted: Lifted, values: Floats, errors: Floats) -> Floats:
    """How far each column may be off, if the variables are off by the errors."""
    errors = errors.copy()
    for atom in lifted.atoms:
        own, functions = slice(atom.start, atom.start + atom.count), Functions.of(atom)
        (a, da), (b, db) = (
            (atom.arguments[k].at(values), magnitudes(atom.arguments[k].terms).dot(errors)) for k in (0, -1)
        )
        da += ROUNDING * np.abs(atom.arguments[0].constant)
        moved = [functions.values(a + i * da, b + j * db) for i, j in ((1, 1), (-1, -1), (1, -1))]
        errors[own] = np.nan_to_num(np.fmax.reduce(np.abs(np.array(moved) - values[own])), nan=0.0, posinf=0.0)
        errors[own] += ROUNDING * np.nan_to_num(np.abs(values[own]), posinf=0.0)
    return errors


def objective_error(lifted: Lifted, point: Floats, errors: Floats) -> float:
    """How far the objective may be off, if the variables are off by the errors."""
    matrix, errors = lifted.matrix, propagated_errors(lifted, point[: lifted.count], errors)
    error = np.abs(matrix.cost) @ errors
    if matrix.squares:
        moves = magnitudes(matrix.squares.terms).dot(errors)
        error += moves @ (2 * np.abs(point[lifted.squared]) + moves)
    return float(error)


def allowed_gap(lifted: Lifted, point: Floats) -> float:
    """The objective has no constant here. A little is added for the rounding of terms that cancel."""
    rounding = min(100 * ROUNDING * float(np.abs(lifted.linear.cost) @ np.abs(point)), 1e-6)
    return _GAP_ABSOLUTE + _GAP_RELATIVE * abs(lifted.linear.objective_at(point)) + rounding


def optimality_gap(lifted: Lifted, point: Floats, duals: Floats) -> float:
    """Any multipliers give a valid gap, so those that only push a column off for ever are dropped, as noise."""
    linear, activity = lifted.linear, lifted.linear.rows.dot(point)
    limits = np.where(duals > 0, linear.row_lower, linear.row_upper)
    residuals = np.where(np.isfinite(limits), activity - limits, 0.0)
    duals = np.where(np.isfinite(limits) & np.isfinite(duals), duals, 0.0)
    least, allowed = np.inf, allowed_gap(lifted, point)
    for _ in range(_PASSES):
        gains = np.nan_to_num(_gains(lifted, point, duals), nan=np.inf, posinf=np.inf)
        least = min(least, float(np.abs(duals * residuals).sum() + gains.sum()))
        touched = linear.rows.row_sums(1.0 * (gains > allowed)[linear.rows.columns]) > 0
        if not duals[touched].any():
            break
        duals = np.where(touched, 0.0, duals)
    return least if lifted.convex else least + ROUNDING * float(np.abs(linear.cost) @ np.abs(point))


def _gains(lifted: Lifted, point: Floats, duals: Floats) -> Floats:
    """What the Lagrangian could fall in each column. An atom's result follows its arguments."""
    linear, functions, first, results = lifted.linear, lifted.functions, lifted.first, lifted.results
    reduced = linear.cost - linear.rows.column_sums(duals, len(point))
    terms = np.abs(linear.cost) + magnitudes(linear.rows).column_sums(np.abs(duals), len(point))
    a, b, weights, own = point[first], point[lifted.second], reduced[results], reduced[first]
    slopes, products = functions.slopes(a, b), lifted.products
    for columns, entries, rates in ((first, slice(None), slopes), (lifted.second[products], products, a[products])):
        reduced[columns] += np.where(weights[entries] == 0, 0.0, weights[entries] * rates)
        terms[columns] += np.nan_to_num(terms[results[entries]] * np.abs(rates), posinf=0.0)
    room = np.where(reduced > 0, point - linear.lower, linear.upper - point)
    reach = np.inf if lifted.convex else np.maximum(np.abs(point), 1.0)
    room = np.minimum(room, np.where(np.abs(reduced) <= _CANCELLED * terms, 0.0, reach))
    gains = np.where(room > 0, np.abs(reduced) * room, 0.0)
    gains[results], gains[lifted.squared] = 0.0, (point[lifted.squared] + reduced[lifted.squared] / 2) ** 2
    if lifted.convex:
        edge = np.where(reduced[first] > 0, linear.lower[first], linear.upper[first])
        best = lifted.where_slope_is(-own / weights)
        best = np.clip(np.where(np.isnan(best), edge, best), -_FAR, _FAR)
        fall = weights * (point[results] - functions.values(best, best)) + own * (a - best)
        bent = weights * lifted.bends
        gains[first] = np.where(bent > 0, np.abs(fall), gains[first])
        gains[results] = np.where(bent < 0, np.inf, 0.0)
    else:
        bent = weights * functions.curvatures(a)
        bent[products] = 0.0
        gains[first] = np.where(
            (bent > 0) & (bent < np.inf),
            np.fmin(gains[first], _newton_gains(lifted, a, reduced[first], bent)),
            gains[first],
        )
    # With no multiplier left on its argument, an atom's gain comes from the rows of its result.
    alone = own == 0
    gains[results[alone]] += gains[first[alone]]
    gains[first[alone]] = 0.0
    return gains


def _newton_gains(lifted: Lifted, a: Floats, slopes: Floats, curvatures: Floats) -> Floats:
    """The gain of a Newton step, or NaN where the step is too long for the curvature to last."""
    steps = np.abs(slopes / curvatures)
    lasting = np.where(lifted.functions.kinds == POWER, lifted.functions.exponents >= 2, False) | (
        steps < 0.1 * np.abs(a)
    )
    return np.where(lasting, np.abs(slopes) * steps, np.nan)
