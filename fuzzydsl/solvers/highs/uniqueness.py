"""Whether linear functions of the columns take one value over all optima, and their ranges if not.

A function can move exactly when it changes along some direction in the cone of steps that stay optimal. The cone lies
in the null space of its equalities, which usually holds nothing but 0. Only otherwise is an LP solved, for a random
combination of the functions: it is constant on the cone only if each of them is.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.highs.algebra import DENSE_COLUMNS, SINGULAR, column_norms, magnitudes, right_singular
from fuzzydsl.solvers.highs.engine import solve_within
from fuzzydsl.solvers.highs.face import optimal_face
from fuzzydsl.solvers.highs.integer import with_integers_fixed
from fuzzydsl.solvers.highs.linear import UnprovenError
from fuzzydsl.solvers.highs.options import Effort
from fuzzydsl.solvers.highs.scaling import balanced, natural
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution

# The search of a large cone stops after this many entries have been through the solver, once something has moved.
_PROBED_ENTRIES = 200_000
# The search for other integer optima is as hard as the solve, so it is cut short.
_INTEGER_PROBES = 6
_INTEGER_NODES = 200
_INTEGER_SECONDS = 1.0


def can_move(program: MatrixProgram, solution: MatrixSolution, watched: SparseRows) -> Bools:
    """Which watched rows take another value at another optimum. Each one marked does.

    With integers, or with thousands that move, some that are not marked may move too.
    """
    assert solution.values is not None
    if not len(watched.columns):
        return np.zeros(len(watched), dtype=bool)
    if program.integer.any():
        fixed = with_integers_fixed(program, solution.values)
        moved = can_move(fixed, MatrixSolution("optimal", solution.values), watched)
        return _moved_by_integers(program, solution.values, watched, moved)
    face = optimal_face(program, *_with_duals(program, solution), watched, near=True)
    cone, watched = face.steps, face.restricted(watched)
    if not len(watched.columns):
        return np.zeros(len(watched), dtype=bool)
    cone, watched = _in_null_space(cone, watched) if len(cone.cost) <= DENSE_COLUMNS else _scaled(cone, watched)
    return _moved_in_cone(cone, watched)


def optimal_ranges(program: MatrixProgram, solution: MatrixSolution, watched: SparseRows) -> tuple[Floats, Floats]:
    """The least and the greatest value of each watched row over all optima."""
    assert solution.values is not None
    known = watched.dot(solution.values)
    if program.integer.any():
        region, functions, offsets = _no_worse(program, solution.values), watched, np.zeros(len(watched))
        open_rows = np.flatnonzero(watched.counts)
    else:
        face = optimal_face(program, *_with_duals(program, solution), watched, near=False)
        region, functions, offsets = face.steps, face.restricted(watched), known
        moves = can_move(program, solution, watched)
        all_tried = len(region.cost) <= DENSE_COLUMNS or not moves.any()
        open_rows = np.flatnonzero(moves if all_tried else functions.counts)
    least, greatest = known.copy(), known.copy()
    for row in open_rows:
        cost = functions.take(np.array([row])).dense(len(region.cost))[0]
        least[row] = min(known[row], offsets[row] + _minimum(region, cost))
        greatest[row] = max(known[row], offsets[row] - _minimum(region, -cost))
    return least, greatest


def _minimum(region: MatrixProgram, cost: Floats) -> float:
    found = solve_within(replace(region, cost=cost), Effort())
    if found.status == "infeasible":
        raise UnprovenError
    return -np.inf if found.objective is None else found.objective


def _with_duals(program: MatrixProgram, solution: MatrixSolution) -> tuple[Floats, Floats]:
    if solution.row_duals is None:
        solution = solve_within(program, Effort(), solution.values)
    if solution.values is None or solution.row_duals is None:
        raise UnprovenError
    return solution.values, solution.row_duals


def _scaled(cone: MatrixProgram, watched: SparseRows) -> tuple[MatrixProgram, SparseRows]:
    scaling = natural(cone)
    return scaling.apply(cone), watched.with_entries(
        watched.columns, watched.weights * scaling.columns[watched.columns]
    )


def _in_null_space(cone: MatrixProgram, watched: SparseRows) -> tuple[MatrixProgram, SparseRows]:
    """The cone and the functions in coordinates along which the cone's equalities hold by themselves."""
    count, equal = len(cone.cost), cone.row_lower == cone.row_upper
    scaling = balanced(cone)
    scaled = scaling.apply(cone).rows
    lengths = column_norms(scaled, count)
    lengths[lengths == 0] = 1.0
    values, vectors = right_singular(scaled.take(np.flatnonzero(equal)).dense(count) / lengths)
    null = vectors[np.count_nonzero(values > SINGULAR * values.max(initial=0.0)) :].T

    def along_null(rows: SparseRows, units: Floats) -> SparseRows:
        if not null.size:
            return SparseRows.empty(len(rows))
        dense = rows.dense(count) * units
        parts = dense @ null / (np.linalg.norm(dense, axis=1, keepdims=True) + 1e-300)
        parts[np.linalg.norm(parts, axis=1) < 1e-8] = 0.0
        return SparseRows.from_dense(np.where(np.abs(parts) > 1e-13, parts, 0.0))

    limits = SparseRows.stack([scaled.take(np.flatnonzero(~equal)), SparseRows.units(np.arange(count))])
    lower, upper = np.append(cone.row_lower[~equal], cone.lower), np.append(cone.row_upper[~equal], cone.upper)
    zeros = np.zeros(null.shape[1])
    reduced = MatrixProgram(
        zeros, along_null(limits, 1 / lengths), lower, upper, zeros - np.inf, zeros + np.inf, zeros > 0
    )
    return reduced, along_null(watched, scaling.columns / lengths)


def _moved_in_cone(cone: MatrixProgram, watched: SparseRows) -> Bools:
    box = replace(cone, lower=np.maximum(cone.lower, -1.0), upper=np.minimum(cone.upper, 1.0))
    sizes, random = watched.row_sums(np.abs(watched.weights)), np.random.default_rng(0)
    moved, probed = np.zeros(len(watched), dtype=bool), 0
    while (still := ~moved & (sizes > 0)).any():
        cost = watched.column_sums(still * random.normal(size=len(still)) / np.where(still, sizes, 1.0), len(box.cost))
        for sign in (1, -1):
            step = solve_within(replace(box, cost=sign * cost), Effort()).values
            if step is not None:
                moved |= np.abs(watched.dot(step)) > 1e-7 * sizes
        probed += 2 * len(box.rows.columns)
        if not (moved & still).any() or (probed > _PROBED_ENTRIES and len(box.cost) > DENSE_COLUMNS):
            break
    return moved


def _no_worse(program: MatrixProgram, values: Floats) -> MatrixProgram:
    most = program.cost @ values + 1e-12 * (np.abs(program.cost) @ np.abs(values))
    return program.with_rows(SparseRows.from_dense(program.cost[None]), np.array([-np.inf]), np.array([most]))


def _moved_by_integers(program: MatrixProgram, values: Floats, watched: SparseRows, moved: Bools) -> Bools:
    """Look among the optima for the one farthest from `values` in a random direction, and in its opposite."""
    reach = np.where(program.integer, 1e3, np.inf)
    region = _no_worse(program, values)
    region = replace(
        region, lower=np.maximum(region.lower, values - reach), upper=np.minimum(region.upper, values + reach)
    )
    effort, random = Effort.of(_INTEGER_SECONDS, {"mip_max_nodes": _INTEGER_NODES}), np.random.default_rng(0)
    units = np.minimum(natural(program).columns, 1.0)
    negligible = 1e-6 * magnitudes(watched).dot(np.abs(values) + units)
    for _ in range(_INTEGER_PROBES // 2):
        still = ~moved & (negligible > 0)
        if not still.any():
            break
        weights = still * random.normal(size=len(still)) * 1e-6 / np.where(still, negligible, 1.0)
        cost = watched.column_sums(weights, len(values))
        for sign in (1, -1):
            with suppress(UnprovenError):
                other = solve_within(replace(region, cost=sign * cost), effort).values
                if other is not None and (other != values)[program.integer].any():
                    moved = moved | (np.abs(watched.dot(other - values)) > negligible)
        if not (moved & still).any():
            break
    return moved
