"""Newton's method for a lifted program: sequential quadratic programming.

Each step replaces the atoms by their tangents, adds their curvature, weighted by the last multipliers, to the
objective, and solves that QP in the point's own units. Near an optimum it converges fast, lands on the active rows
and gives their multipliers, so it polishes the points of other solvers. From far away it may wander.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from threadpoolctl import ThreadpoolController

from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.algebra import magnitudes, right_singular
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.methods.interior_point import solve_interior
from fuzzydsl.solvers.proofs.certificates import gradient
from fuzzydsl.solvers.reductions.lifting import EXP, PRODUCT, Lifted
from fuzzydsl.solvers.reductions.scaling import Scaling

_SETTLED = 1e-10  # of an argument
_FIRST_DAMPING = 0.1  # before there are multipliers
_DENSE = 300  # columns, up to which an indefinite Hessian is projected on the active rows
_THREADS = ThreadpoolController()


def newton_claims(
    lifted: Lifted, start: Floats, duals: Floats | None, controls: Controls, steps: int
) -> Iterator[Answer]:
    point, linear = start, lifted.linear
    damping = _FIRST_DAMPING if duals is None else 0.0
    for _ in range(steps):
        rows, limits = lifted.tangents(point)
        if not (np.isfinite(rows.weights).all() and np.isfinite(limits).all() and controls.seconds_left):
            return
        point = point.copy()
        point[lifted.results] = lifted.functions.values(point[lifted.first], point[lifted.second])
        tangent = linear.with_rows(rows, limits, limits)
        scaling = _units_at(lifted, tangent, point)
        if not np.isfinite((step := scaling.apply(around(tangent, point))).rows.weights).all():
            return
        step = _curved(lifted, step, point, duals, scaling, damping)
        found = scaling.restore(solve_interior(step, controls, _DENSE))
        if found.status == "unbounded" and damping < 1:
            damping = max(1e3 * damping, 1e-6)
            continue
        if found.status != "optimal" or found.values is None or found.row_duals is None:
            return
        duals, new = found.row_duals[: len(linear.rows)], np.clip(point + found.values, linear.lower, linear.upper)
        new[np.abs(new) < 1e-14 * np.abs(point)] = 0.0
        yield Answer("optimal", new, row_duals=duals)
        if not damping and (np.abs(found.values) <= _SETTLED * scaling.columns)[lifted.arguments].all():
            return
        new, damping = within_reach(lifted, point, new), damping / 1e3 if damping > 1e-4 else 0.0
        point = _with_dual_step(lifted, point, new, duals) if lifted.convex else new


def _with_dual_step(lifted: Lifted, old: Floats, new: Floats, duals: Floats) -> Floats:
    """Each argument halfway to where the multipliers put it. A primal step alone at most doubles that of a `log`."""
    linear, was, primal = lifted.linear, old[lifted.first], new[lifted.first]
    reduced = linear.cost - linear.rows.column_sums(duals, len(new))
    dual = lifted.where_slope_is(-reduced[lifted.first] / reduced[lifted.results])
    dual = np.where(np.isnan(dual), np.where(primal == was, was, np.sign(primal - was) * np.inf), dual)
    ratios = np.clip(dual / was, 1e-2, 1e2) * primal / was
    middle = np.where(ratios > 0, was * np.sqrt(ratios), primal)
    middle = np.where(lifted.functions.kinds == EXP, (primal + np.clip(dual, was - 5, was + 5)) / 2, middle)
    new[lifted.first] = np.where(reduced[lifted.results] * lifted.bends > 0, middle, primal)
    return new


def within_reach(lifted: Lifted, old: Floats, new: Floats) -> Floats:
    """The new point, with each argument kept from the edge of its domain, and from overflow."""
    point, was, wanted = new.copy(), old[lifted.first], new[lifted.first]
    wanted = np.where((lifted.sides != 0) & (lifted.sides * wanted < 0.01 * lifted.sides * was), 0.01 * was, wanted)
    point[lifted.first] = np.where(
        lifted.functions.kinds == EXP, np.clip(wanted, was - 20, np.maximum(was, 0) + 5), wanted
    )
    return point


def around(program: MatrixProgram, point: Floats) -> MatrixProgram:
    """The program in the steps from the point. The squares keep their curvature, and give their slope to the cost."""
    activity = program.rows.dot(point)
    squares = program.squares and replace(program.squares, constant=np.zeros(len(program.squares.constant)))
    bounds = program.row_lower - activity, program.row_upper - activity, program.lower - point, program.upper - point
    return MatrixProgram(gradient(program, point)[0], program.rows, *bounds, program.integer, squares)


def _units_at(lifted: Lifted, program: MatrixProgram, point: Floats) -> Scaling:
    """A column's unit is its size or, if that is more, the least move that is as large as the terms of a row."""
    rows, weights = program.rows, np.abs(program.rows.weights)
    activity, limits = rows.dot(point), np.array([program.row_lower, program.row_upper])
    nearer = np.abs(np.where(activity - limits[0] < limits[1] - activity, *limits))
    moves = rows.spread(magnitudes(rows).dot(np.abs(point)) + nearer) / weights
    stated = rows.spread(np.arange(len(rows)) < len(lifted.linear.rows))

    def least(entries: Bools) -> Floats:
        result = np.full(len(point), np.inf)
        np.minimum.at(result, rows.columns[entries], moves[entries])
        return np.where(result < np.inf, result, 0.0)

    # Terms that are all but 0 tell little of their units, unless the row has a right side to measure them by.
    floors = np.maximum(least(stated & (moves > 1e-100)), 1e-6 * least(stated & rows.spread(nearer > 0)))
    columns = np.maximum(np.abs(point), floors)
    columns[columns == 0] = min(1.0, np.abs(point).max()) or 1.0
    of_arguments = magnitudes(rows).dot(np.where(np.arange(len(point)) < lifted.count, columns, 0.0))
    idle = lifted.arguments[point[lifted.arguments] == 0]
    columns[idle] = of_arguments[len(lifted.matrix.rows) + idle - lifted.count]
    columns[lifted.results] = 0.0
    follows = magnitudes(rows).dot(columns)[len(lifted.linear.rows) :]
    columns[lifted.results] = np.where(follows > 0, np.maximum(follows, np.abs(point[lifted.results])), 1.0)
    largest = np.zeros(len(rows))
    np.maximum.at(largest, rows.spread(np.arange(len(rows))), weights * columns[rows.columns])
    slope = float((np.abs(gradient(program, point)[0]) * columns).max(initial=0))
    return Scaling(1 / np.where(largest > 0, largest, 1.0), columns, 1 / (slope or 1.0))


def _curved(
    lifted: Lifted, step: MatrixProgram, point: Floats, duals: Floats | None, scaling: Scaling, damping: float
) -> MatrixProgram:
    """The scaled step's QP, with the curvature of the atoms. `damping` adds a cost for moving their arguments."""
    linear, units = lifted.linear, scaling.columns
    reduced = linear.cost if duals is None else linear.cost - linear.rows.column_sums(duals, len(point))
    bends = reduced[lifted.results] * lifted.functions.curvatures(point[lifted.first])
    bends = np.nan_to_num(bends * units[lifted.first] * units[lifted.second] * scaling.objective, posinf=0, neginf=0)
    damping = damping if linear.cost.any() or linear.squares else 1.0
    own = step.squares.terms if step.squares else SparseRows.empty(0)
    if not lifted.convex and not damping and duals is not None and len(point) <= _DENSE:
        with _THREADS.limit(limits=1):  # on a busy machine, more make it fifty times slower
            terms = _projected(lifted, step, own, duals, bends)
    else:
        # An indefinite block gives way to a diagonal one that lies above it, and a concave function to its tangent.
        bends = np.where(lifted.functions.kinds == PRODUCT, bends, np.maximum(bends, 0.0))
        roots = np.sqrt(np.abs(np.append(bends, bends[lifted.products])) / 2 + damping)
        terms = SparseRows.stack([own, SparseRows.units(lifted.arguments).scaled(roots)])
    # An interior-point method would move a variable that nothing prices to the middle of its range.
    in_atoms = step.rows.take(np.arange(len(lifted.matrix.rows), len(step.rows))).columns
    idle = np.setdiff1d(np.flatnonzero(step.cost == 0), in_atoms)
    terms = SparseRows.stack([terms, SparseRows.units(idle).scaled(np.array([3e-4]))])
    return replace(step, squares=Squares(terms, np.zeros(len(terms))))


def _projected(lifted: Lifted, step: MatrixProgram, own: SparseRows, duals: Floats, bends: Floats) -> SparseRows:
    """The root of the Hessian along the active rows, with its eigenvalues made positive, and a small I across them.

    It is written in the variables alone, which all other columns follow, so that the QP stays sparse.
    """
    count, rows = len(step.cost), step.rows.dense(len(step.cost))
    hessian = 2 * own.dense(count).T @ own.dense(count)
    hessian[lifted.first, lifted.second] = hessian[lifted.second, lifted.first] = bends
    is_free, is_variable = step.lower < step.upper, np.pad(~lifted.computed, (0, count - lifted.count))
    variables, others, defining = is_free & is_variable, is_free & ~is_variable, rows[lifted.stated :]
    follows = np.eye(count)[:, variables]
    follows[others] = np.linalg.lstsq(defining[:, others], -defining[:, variables], 1e-15)[0]
    is_active = ((step.row_lower == step.row_upper) | np.pad(duals != 0, (0, len(lifted))))[: lifted.stated]
    active = np.vstack([rows[: lifted.stated][is_active] @ follows, follows[(step.lower == 0) | (step.upper == 0)]])
    values, vectors = right_singular(np.vstack([active, np.zeros(variables.sum())]))
    across, along = np.split(vectors, [np.count_nonzero(values > 1e-10)])
    hessian = follows.T @ hessian @ follows
    eigenvalues, directions = np.linalg.eigh(along @ hessian @ along.T)
    roots, along = np.sqrt(np.maximum(np.abs(eigenvalues), 1e-6) / 2)[:, None], directions.T @ along
    # A step back to the active rows changes the slope along them.
    cross = (eigenvalues > 1e-6)[:, None] * (along @ hessian @ across.T @ across) / (2 * roots)
    terms = SparseRows.from_dense(np.vstack([roots * along + cross, 0.03 * across]))
    return terms.with_entries(np.flatnonzero(variables)[terms.columns], terms.weights)
