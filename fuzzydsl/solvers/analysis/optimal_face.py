"""The set of all optima of an LP or QP, described from one optimum and its duals.

A feasible point is optimal exactly when it keeps every row with a dual and every column with a reduced cost where the
known optimum has them, and changes no square. A row for the objective is seldom needed, and takes no slack.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows
from fuzzydsl.solvers.algebra import activities, only_columns
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.proofs import certificates
from fuzzydsl.solvers.reductions.scaling import Scaling, natural
from fuzzydsl.solvers.reductions.squares import compressed

# Less room than this is no room: it covers the slack with which an earlier priority is held.
_TOUCHING = certificates.Tolerance(1e-10, 1e-7, 1e100, 0.0)
_PRICED = 1e-11


@dataclass(frozen=True)
class Face:
    """The steps from an optimum to the others, in the columns that are not pinned."""

    steps: MatrixProgram
    columns: Ints
    count: int

    def restricted(self, watched: SparseRows) -> SparseRows:
        return only_columns(watched, self.columns, self.count)


def optimal_face(program: MatrixProgram, solution: Answer, watched: SparseRows, near: bool) -> Face:
    """The steps that keep the solution optimal. With `near`, only what is at its bound limits them, to a cone."""
    count, values, duals = len(program.cost), solution.values, solution.row_duals
    assert values is not None and duals is not None
    squares = program.squares and compressed(program.squares, count)
    program = replace(program, squares=squares)
    if near:
        close = _maybe_touching(program, values)
        program, duals = (program, duals) if close.all() else (program.only_rows(np.flatnonzero(close)), duals[close])
    scaling = natural(program)
    held, pinned = _priced(program, values, duals, scaling)
    above, below, touching = certificates.row_slacks(program, values, scaling, _TOUCHING)
    at_bound = _TOUCHING.allowance(np.abs(values), 1 / scaling.columns, values)

    def room(distance: Floats, negligible: Floats, stuck: Bools) -> Floats:
        return np.where(stuck | (distance <= negligible), 0.0, np.inf if near else distance)

    lower, upper = -room(values - program.lower, at_bound, pinned), room(program.upper - values, at_bound, pinned)
    row_lower, row_upper = -room(above, touching, held), room(below, touching, held)
    steps = MatrixProgram(np.zeros(count), program.rows, row_lower, row_upper, lower, upper, program.integer)
    if squares:
        steps = steps.with_rows(squares.terms, np.zeros(len(squares.terms)), np.zeros(len(squares.terms)))
        # Terms that cancel inside a square can be so large that a cost passes for their rounding.
        if (
            (program.cost != 0) & (np.abs(program.cost) < 1e3 * _PRICED * certificates.gradient(program, values)[1])
        ).any():
            steps = steps.with_rows(SparseRows.from_dense(program.cost[None]), np.array([-np.inf]), np.zeros(1))
    return _reduced(steps, np.bincount(watched.columns, minlength=count) > 0)


def _maybe_touching(program: MatrixProgram, values: Floats) -> Bools:
    """A generous first cut, which spares a long program the exact test of most of its rows."""
    activity, weights = activities(program.rows, values), program.rows.weights
    terms = max(weights.max(initial=0.0), -weights.min(initial=0.0)) * np.abs(values).sum()
    slack = np.minimum(activity - program.row_lower, program.row_upper - activity)
    return slack <= _TOUCHING.relative * terms + _TOUCHING.absolute


def _priced(program: MatrixProgram, values: Floats, duals: Floats, scaling: Scaling) -> tuple[Bools, Bools]:
    """The rows whose duals, and the columns whose reduced costs, are more than rounding."""
    rows = program.rows
    reduced, terms = certificates.reduced_costs(program, values, duals)
    noise = _PRICED * (terms + 1 / (scaling.objective * scaling.columns))
    felt = np.abs(rows.weights * rows.spread(duals)) > noise[rows.columns]
    at_bound = np.where(reduced > 0, values - program.lower, program.upper - values) <= 1e-9 * (1 + np.abs(values))
    return rows.row_sums(1.0 * felt) > 0, at_bound & (np.abs(reduced) > noise)


def _reduced(steps: MatrixProgram, is_watched: Bools) -> Face:
    """The face without its pinned columns, and without each unwatched one that only takes up the slack of one row."""
    rows, count = steps.rows, len(steps.cost)
    moving = steps.lower < steps.upper
    lone = moving & ~is_watched & (np.bincount(rows.columns, minlength=count) <= 1)
    entries = np.flatnonzero(lone[rows.columns])
    owners = np.searchsorted(rows.starts, entries, side="right") - 1
    ends = rows.weights[entries] * np.array([steps.lower, steps.upper])[:, rows.columns[entries]]
    row_lower = steps.row_lower - np.bincount(owners, ends.max(axis=0), len(rows))
    row_upper = steps.row_upper - np.bincount(owners, ends.min(axis=0), len(rows))
    limiting, kept = np.flatnonzero(np.isfinite(row_lower) | np.isfinite(row_upper)), np.flatnonzero(moving & ~lone)
    matrix = only_columns(rows.take(limiting), kept, count)
    left = MatrixProgram(
        steps.cost[kept],
        matrix,
        row_lower[limiting],
        row_upper[limiting],
        steps.lower[kept],
        steps.upper[kept],
        steps.integer[kept],
    )
    return Face(left.only_rows(np.flatnonzero(matrix.counts)), kept, count)
