"""Proofs of a verdict, tested in the program's own units.

`x` is optimal if it is feasible and there are duals `y`, positive only on rows at their lower bound and negative only
at their upper, for which the reduced costs `gradient - A'y` obey the same rule on the columns. A sum counts as zero
when it is small beside its own terms, or small both in the user's units and in the scaled ones.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.reductions.scaling import Scaling


@dataclass(frozen=True)
class Tolerance:
    relative: float  # to the terms of a sum
    absolute: float  # in the smaller of the user's unit and the scaled one
    of_datum: float  # caps the absolute part at this share of a bound or cost, so that a tiny one still counts
    noise: float  # in the user's unit

    def allowance(self, terms: Floats, factors: Floats, data: Floats) -> Floats:
        unit = 1 / np.maximum(factors, 1.0)
        floor = np.minimum(self.absolute * unit, np.where(data == 0, np.inf, self.of_datum * np.abs(data)))
        return self.relative * terms + np.maximum(floor, 1e-14 * unit) + self.noise


ROUNDING = Tolerance(1e-11, 0.0, 1e-4, 0.0)
STRICT = Tolerance(1e-12, 1e-8, 1e-4, 0.0)
CLOSE = Tolerance(1e-11, 1e-8, 1e-4, 1e-13)
# For an answer that no method could improve.
PASSABLE = Tolerance(1e-8, 1e-7, 1e100, 1e-13)


def gradient(program: MatrixProgram, values: Floats) -> tuple[Floats, Floats]:
    """The objective's gradient, and the size of the terms in each of its entries."""
    if not program.squares:
        return program.cost, np.abs(program.cost)
    squares, count = program.squares, len(values)
    sizes = magnitudes(squares.terms)
    return (
        program.cost + 2 * squares.terms.column_sums(squares.residuals(values), count),
        np.abs(program.cost) + 2 * sizes.column_sums(sizes.dot(np.abs(values)) + np.abs(squares.constant), count),
    )


def reduced_costs(program: MatrixProgram, values: Floats, duals: Floats) -> tuple[Floats, Floats]:
    """`gradient - A'y`, and the size of the terms in each of its entries."""
    rows, count = program.rows, len(values)
    slope, terms = gradient(program, values)
    products = rows.weights * rows.spread(duals)
    return slope - np.bincount(rows.columns, products, count), terms + np.bincount(rows.columns, abs(products), count)


def row_slacks(
    program: MatrixProgram, values: Floats, scaling: Scaling, tolerance: Tolerance
) -> tuple[Floats, Floats, Floats]:
    """How far each row is above its lower bound and below its upper, and how much of that is no distance at all."""
    rows = program.rows
    products = rows.weights * values[rows.columns]
    activity = rows.row_sums(products)
    above, below = activity - program.row_lower, program.row_upper - activity
    nearer = np.where(above < below, program.row_lower, program.row_upper)
    return above, below, tolerance.allowance(rows.row_sums(np.abs(products)), scaling.rows, nearer)


def within_bounds(program: MatrixProgram, values: Floats) -> Floats:
    return np.minimum(np.maximum(values, program.lower), program.upper) + 0.0


def is_feasible(program: MatrixProgram, values: Floats, scaling: Scaling, tolerance: Tolerance) -> bool:
    """Whether a point that is within its bounds meets the rows."""
    above, below, allowed = row_slacks(program, values, scaling, tolerance)
    return bool((np.minimum(above, below) >= -allowed).all())


def _only_rounding(program: MatrixProgram, values: Floats, excess: Floats, scaling: Scaling) -> bool:
    """Whether rounding in the columns explains each row's excess. A column at its bound has none to offer."""
    broken = np.flatnonzero(excess > 0)
    if not len(broken):
        return True
    inside = (values > program.lower) & (values < program.upper)
    error = ROUNDING.relative * np.abs(values) + inside * STRICT.absolute * np.minimum(scaling.columns, 1.0)
    return bool((excess[broken] <= magnitudes(program.rows.take(broken)).dot(error)).all())


def proven_optimal(program: MatrixProgram, claim: Answer, scaling: Scaling, tolerance: Tolerance) -> Answer | None:
    """The claim, with its point put within bounds and its duals made complementary, if it then proves itself."""
    if claim.values is None or claim.row_duals is None or not np.isfinite(claim.values).all():
        return None
    values = within_bounds(program, claim.values)
    above, below, allowed = row_slacks(program, values, scaling, tolerance)
    if not (np.minimum(above, below) >= -allowed).all():
        return None
    if tolerance is STRICT and not _only_rounding(program, values, -np.minimum(above, below), scaling):
        return None
    duals = np.where(np.where(claim.row_duals > 0, above, below) <= allowed, claim.row_duals, 0.0)
    reduced, terms = reduced_costs(program, values, duals)
    level = np.abs(reduced) <= tolerance.allowance(10 * terms, scaling.objective * scaling.columns, program.cost)
    room = np.where(reduced > 0, values - program.lower, program.upper - values)
    held = room <= 1e-12 * (np.abs(values) + np.minimum(scaling.columns, 1.0))
    if not (level | held).all():
        return None
    if program.squares:
        # However small its cost is, a column with no curvature may have far to go.
        is_idle = ~held & (np.abs(reduced) > 0.5 * terms) & (np.abs(program.cost) > tolerance.noise)
        is_idle[program.squares.terms.columns] = False
        gain = np.abs(reduced[is_idle]) @ room[is_idle]
        if gain > tolerance.relative * abs(program.objective_at(values)) + tolerance.noise:
            return None
        if not _is_level_outwards(program, values, duals, np.where(held, 0.0, values), scaling, tolerance):
            return None
    return Answer("optimal", values, None, duals + 0.0)


def _is_level_outwards(
    program: MatrixProgram, values: Floats, duals: Floats, direction: Floats, scaling: Scaling, tolerance: Tolerance
) -> bool:
    """Whether the Lagrangian is level as the free columns all grow by one factor.

    Far along a valley, the terms that cancel inside each square are so large that they hide a cost in any one column.
    """
    assert program.squares
    squares, sizes = program.squares, np.abs(direction)
    residuals, moves, shifts = squares.residuals(values), squares.terms.dot(direction), program.rows.dot(direction)
    slope = program.cost @ direction + 2 * residuals @ moves - duals @ shifts
    terms = np.abs(program.cost) @ sizes + np.abs(duals) @ np.abs(shifts)
    terms += 2 * (np.abs(residuals) + np.abs(squares.constant)) @ np.abs(moves)
    rounding = 1e-12 * magnitudes(squares.terms).dot(np.abs(values)) @ (np.abs(moves) + np.abs(residuals))
    floors = tolerance.allowance(0 * sizes, scaling.objective * scaling.columns, program.cost)
    return bool(abs(slope) <= 100 * tolerance.relative * terms + rounding + floors @ np.minimum(sizes, scaling.columns))


def objective_terms(program: MatrixProgram, values: Floats) -> float:
    """What the rounding of the objective is in proportion to."""
    size = np.abs(program.cost) @ np.abs(values)
    if squares := program.squares:
        size += 2 * np.abs(squares.residuals(values)) @ magnitudes(squares.terms).dot(np.abs(values))
    return float(size)


def is_delicate(program: MatrixProgram, proven: Answer) -> bool:
    """Whether what a proof took for zero could still change the verdict or the objective.

    A slight contradiction may be no more than what was dropped from the combined row. A tiny reduced cost may have
    far to go, and a huge dual magnifies the last digit of its row.
    """
    if proven.status == "infeasible" and proven.ray is not None:
        return not proves_infeasible(program, proven.ray, 1e-9)
    if (values := proven.values) is None or (duals := proven.row_duals) is None:
        return False
    here, objective, sizes = program, program.objective_at(values), np.abs(values)
    noise = 1e-13 * np.abs(program.cost).max(initial=0) * sizes.max(initial=0)
    if squares := program.squares:
        noise += ROUNDING.relative**2 * (squares.constant @ squares.constant)
        # With the point as the origin, what cancels inside a square does not count among the terms.
        here = replace(program, squares=Squares(squares.terms, squares.residuals(values)))
    reduced, terms = reduced_costs(here, 0 * values, duals)
    room = np.where(reduced > 0, values - program.lower, program.upper - values)
    is_real = np.abs(reduced) > ROUNDING.relative * terms
    limits = np.where(duals > 0, program.row_lower, np.where(duals < 0, program.row_upper, 0.0))
    misses = np.abs(program.rows.dot(values) - limits) + 1e-16 * magnitudes(program.rows).dot(sizes)
    doubt = np.abs(reduced[is_real]) @ room[is_real] + np.abs(duals) @ misses
    # Nothing beats the bounds alone, which spares a perfect fit.
    floor = program.cost @ np.where(program.cost > 0, program.lower, np.where(program.cost < 0, program.upper, 0.0))
    return bool(min(doubt, objective - floor) > 1e-9 * max(abs(objective), float(np.abs(program.cost) @ sizes)) + noise)


def combined_row(program: MatrixProgram, multipliers: Floats) -> Floats:
    """`A'y`, with zero for what is only left over from cancellation."""
    count = len(program.cost)
    sums = program.rows.column_sums(multipliers, count)
    cancelled = np.abs(sums) <= 1e-11 * magnitudes(program.rows).column_sums(np.abs(multipliers), count)
    return np.where(cancelled, 0.0, sums)


def proves_infeasible(program: MatrixProgram, multipliers: Floats, margin: float = STRICT.relative) -> bool:
    """Farkas's lemma: the rows force `y'A x` higher than the bounds of `x` let it go."""
    weights = np.append(multipliers, -combined_row(program, multipliers))
    lower, upper = np.append(program.row_lower, program.lower), np.append(program.row_upper, program.upper)
    used: Bools = weights != 0
    bounds = np.where(weights > 0, lower, upper)[used]
    # A bound such as `0.1 + 0.2 - 0.3` proves nothing.
    terms = weights[used] * np.where(np.abs(bounds) < PASSABLE.noise, 0.0, bounds)
    return bool(terms.sum() > margin * np.abs(terms).sum())


def proves_unbounded(program: MatrixProgram, direction: Floats) -> bool:
    """Whether the objective falls for ever along a direction that no row or bound stops."""

    def change(rows: SparseRows) -> Floats:
        sums = rows.dot(direction)
        return np.where(np.abs(sums) <= 1e-11 * magnitudes(rows).dot(np.abs(direction)), 0.0, sums)

    moves = np.append(change(program.rows), direction)
    lower, upper = np.append(program.row_lower, program.lower), np.append(program.row_upper, program.upper)
    stopped = ((moves < 0) & np.isfinite(lower)) | ((moves > 0) & np.isfinite(upper))
    curved = program.squares is not None and change(program.squares.terms).any()
    falls = program.cost @ direction < -STRICT.relative * (np.abs(program.cost) @ np.abs(direction))
    return bool(falls and not curved and not stopped.any())


def denoised(ray: Floats) -> list[Floats]:
    """A ray in scaled units without the entries that look like rounding, and then whole, in case they are not."""
    return [np.where(np.abs(ray) > share * np.abs(ray).max(initial=0.0), ray, 0.0) for share in (1e-11, 0.0)]


def best_so_far(program: MatrixProgram, values: Floats | None, scaling: Scaling) -> Answer:
    """The result at a limit: the point is kept only if it is feasible."""
    if values is not None and np.isfinite(values).all():
        values = within_bounds(program, values)
        if is_feasible(program, values, scaling, PASSABLE):
            return Answer("limit", values)
    return Answer("limit")
