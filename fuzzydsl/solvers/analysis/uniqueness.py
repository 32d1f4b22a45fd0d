"""Whether linear functions of the columns take one value over all optima, and their ranges if not.

A function can move exactly when it changes along some direction in the cone of steps that stay optimal. The cone lies
in the null space of its equalities, which usually holds nothing but 0. Only otherwise is an LP solved, for a random
combination of the functions: it is constant on the cone only if each of them is.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.algebra import DENSE_COLUMNS, SINGULAR, column_norms, is_dense, only_columns, right_singular
from fuzzydsl.solvers.analysis.integer_ties import moved_by_integers, no_worse
from fuzzydsl.solvers.analysis.optimal_face import optimal_face
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.linear import UnprovenError
from fuzzydsl.solvers.reductions.integers import FixedIntegers
from fuzzydsl.solvers.reductions.scaling import balanced, natural

# The search of a large cone stops after this many entries have been through the solver, once something has moved.
_PROBED_ENTRIES = 20_000
_PENALTY = 1e6  # times the least term of the objective


def can_move(
    program: MatrixProgram, solution: Answer, watched: SparseRows, controls: Controls, is_quick: bool = False
) -> Bools:
    """Which watched rows take another value at another optimum. Each one marked does.

    If time runs out, thousands move, or a test of integers `is_quick`, some that are not marked may move too.
    """
    moved = _can_move(program, solution, watched, controls, is_quick)
    if moved.any() and (lighter := _without_penalties(program, solution, controls)):
        return can_move(*lighter, watched, controls, is_quick)
    return moved


def optimal_ranges(program: MatrixProgram, solution: Answer, watched: SparseRows, controls: Controls) -> Floats | None:
    """The least values of the watched rows over all optima, above the greatest. None if time runs out."""
    if lighter := _without_penalties(program, solution, controls):
        return optimal_ranges(*lighter, watched, controls)
    return _ranges(program, solution, watched, controls)


def _without_penalties(
    program: MatrixProgram, solution: Answer, controls: Controls
) -> tuple[MatrixProgram, Answer] | None:
    """Penalties that total the same at all optima, as a row: beside them, other costs would pass for rounding."""
    assert solution.values is not None
    terms = np.abs(program.cost) * np.maximum(np.abs(solution.values), 1.0)
    is_penalty = terms > max(_PENALTY * terms[terms > 0].min(initial=np.inf), terms.max() / _PENALTY)
    is_penalty &= np.abs(program.cost) > _PENALTY**0.5 * np.abs(program.cost[terms > 0]).min(initial=np.inf)
    # With integers, ties are judged beside the terms in use, so an unused penalty does no harm.
    if program.squares or not (is_penalty & ((solution.values != 0) | ~program.integer.any())).any():
        return None
    penalties = np.where(is_penalty, program.cost, 0.0)
    row = SparseRows.from_dense(penalties[None] / np.abs(penalties).max())
    ends, total = _ranges(program, solution, row, controls), row.dot(solution.values)
    if ends is None or np.ptp(ends) > 1e-11 * np.abs(row.weights) @ np.abs(solution.values[row.columns]):
        return None
    lighter = replace(program, cost=program.cost - penalties).with_rows(row, total, total)
    if program.integer.any():
        return lighter, solution
    duals = solve_within(lighter, controls, solution.values).row_duals
    return None if duals is None else (lighter, replace(solution, row_duals=duals))


def _can_move(
    program: MatrixProgram, solution: Answer, watched: SparseRows, controls: Controls, is_quick: bool = False
) -> Bools:
    if solution.values is None:
        raise UnprovenError
    if program.integer.any():
        moved, free = np.zeros(len(watched), dtype=bool), np.flatnonzero(~program.integer)
        if len((continuous := only_columns(watched, free, len(program.cost))).columns):
            rest = FixedIntegers(program, solution.values).apply(program)
            rest = rest.only_rows(np.flatnonzero(rest.rows.counts))
            moved = can_move(rest, solve_within(rest, Controls(), solution.values[free]), continuous, controls)
        return moved_by_integers(program, solution.values, watched, moved, controls, is_quick)
    face = optimal_face(program, solution, watched, near=True)
    cone, watched = face.steps, face.restricted(watched)
    if not len(watched.columns):
        return np.zeros(len(watched), dtype=bool)
    cone, watched = _in_null_space(cone, watched) if is_dense(cone.rows, len(cone.cost)) else _scaled(cone, watched)
    return _moved_in_cone(cone, watched, controls)


def _ranges(program: MatrixProgram, solution: Answer, watched: SparseRows, controls: Controls) -> Floats | None:
    assert solution.values is not None
    known = watched.dot(solution.values)
    if program.integer.any():
        region, functions, offsets = no_worse(program, solution.values), watched, np.zeros(len(watched))
        open_rows = np.flatnonzero(watched.counts)
    else:
        face = optimal_face(program, solution, watched, near=False)
        region, functions, offsets = face.steps, face.restricted(watched), known
        moves = _can_move(program, solution, watched, controls)
        all_tried = len(region.cost) <= DENSE_COLUMNS or not moves.any()
        open_rows = np.flatnonzero(moves if all_tried else functions.counts)
    ends = np.array([known, known])
    for row in open_rows:
        cost = functions.take(np.array([row])).dense(len(region.cost))[0]
        ends[0, row] = min(known[row], offsets[row] + _minimum(region, cost, controls))
        ends[1, row] = max(known[row], offsets[row] - _minimum(region, -cost, controls))
        if not controls.seconds_left:
            break
    return ends if controls.seconds_left else None


def _minimum(region: MatrixProgram, cost: Floats, controls: Controls) -> float:
    found = solve_within(replace(region, cost=cost), controls)
    if found.status == "infeasible":
        raise UnprovenError
    return -np.inf if found.objective is None else found.objective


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


def _moved_in_cone(cone: MatrixProgram, watched: SparseRows, controls: Controls) -> Bools:
    if not len(watched.columns):
        return np.zeros(len(watched), dtype=bool)
    box = replace(cone, lower=np.maximum(cone.lower, -1.0), upper=np.minimum(cone.upper, 1.0))
    sizes, random = watched.row_sums(np.abs(watched.weights)), np.random.default_rng(0)
    moved, probed = np.zeros(len(watched), dtype=bool), 0
    while (still := ~moved & (sizes > 0)).any():
        cost = watched.column_sums(still * random.normal(size=len(still)) / np.where(still, sizes, 1.0), len(box.cost))
        for sign in (1, -1):
            step = solve_within(replace(box, cost=sign * cost), controls).values
            if step is not None:
                moved |= np.abs(watched.dot(step)) > 1e-7 * sizes
            probed += len(box.rows.columns)
            if moved.any() and probed > _PROBED_ENTRIES and len(box.cost) > DENSE_COLUMNS:
                return moved
        if not (moved & still).any():
            break
    return moved
