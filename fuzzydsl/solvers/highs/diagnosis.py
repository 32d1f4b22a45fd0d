"""Why a program is infeasible or unbounded, and whether its optimum is unique."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows
from fuzzydsl.solvers.highs.engine import solve_matrix
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution


@dataclass(frozen=True)
class Conflict:
    """Rows, and columns' lower and upper bounds, that cannot all hold."""

    rows: Ints
    lower: Ints
    upper: Ints


def conflict(program: MatrixProgram, firm_rows: Bools, time_limit: float | None) -> Conflict:
    rows, lower, upper = ~firm_rows, np.isfinite(program.lower), np.isfinite(program.upper)
    for kept in (rows, lower, upper):
        for index in np.flatnonzero(kept):
            kept[index] = False
            trial = MatrixProgram(
                np.zeros(len(lower)),
                program.rows,
                np.where(rows | firm_rows, program.row_lower, -np.inf),
                np.where(rows | firm_rows, program.row_upper, np.inf),
                np.where(lower, program.lower, -np.inf),
                np.where(upper, program.upper, np.inf),
                program.integer,
            )
            kept[index] = solve_matrix(trial, time_limit=time_limit).status != "infeasible"
    return Conflict(np.flatnonzero(rows), np.flatnonzero(lower), np.flatnonzero(upper))


def _holding(program: MatrixProgram, rows: SparseRows, values: Floats) -> MatrixProgram:
    return replace(
        program,
        rows=SparseRows.stack([program.rows, rows]),
        row_lower=np.append(program.row_lower, values),
        row_upper=np.append(program.row_upper, values),
        squares=None,
    )


def runaway(program: MatrixProgram) -> Ints:
    if program.squares:
        program = _holding(program, program.squares.terms, np.zeros(len(program.squares.terms)))
    cone = MatrixProgram(
        program.cost,
        program.rows,
        np.where(np.isfinite(program.row_lower), 0.0, -np.inf),
        np.where(np.isfinite(program.row_upper), 0.0, np.inf),
        np.where(np.isfinite(program.lower), 0.0, -1.0),
        np.where(np.isfinite(program.upper), 0.0, 1.0),
        np.zeros(len(program.cost), dtype=bool),
    )
    ray = solve_matrix(cone).values
    assert ray is not None
    return np.flatnonzero(np.abs(ray) > 1e-9)


def optimal_ranges(program: MatrixProgram, solution: MatrixSolution, watched: SparseRows) -> tuple[Floats, Floats]:
    assert solution.values is not None
    held = SparseRows.from_dense(program.cost[None])
    if program.squares:
        held = SparseRows.stack([held, program.squares.terms])
    face = _holding(program, held, held.dot(solution.values))
    ends = np.empty((2, len(watched)))
    for index, cost in enumerate(watched.dense(len(program.cost))):
        for side, sign in enumerate((1, -1)):
            least = solve_matrix(replace(face, cost=sign * cost)).objective
            ends[side, index] = sign * (-np.inf if least is None else least)
    return ends[0], ends[1]


def can_move(program: MatrixProgram, solution: MatrixSolution, watched: SparseRows) -> Bools:
    least, greatest = optimal_ranges(program, solution, watched)
    return greatest - least > 1e-6
