"""Solve one LP, MILP or convex QP, by a route chosen from its shape."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.highs.direct import solve_directly
from fuzzydsl.solvers.highs.kinks import fold
from fuzzydsl.solvers.highs.linear import UnprovenError
from fuzzydsl.solvers.highs.options import Effort
from fuzzydsl.solvers.highs.sifting import solve_folded
from fuzzydsl.solvers.highs.squares import compressed
from fuzzydsl.solvers.highs.tall import is_tall, solve_tall
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution


def solve_matrix(
    program: MatrixProgram,
    *,
    time_limit: float | None = None,
    options: Mapping[str, object] = {},
    hint: Floats | None = None,
) -> MatrixSolution:
    """`options` are HiGHS's own. `hint` is the optimum of a similar program, NaN where unknown; it only saves time."""
    _require_solvable(program)
    return solve_within(program, Effort.of(time_limit, options), hint)


def solve_within(program: MatrixProgram, effort: Effort, hint: Floats | None = None) -> MatrixSolution:
    prepared = _prepared(program)
    if prepared is None:
        return MatrixSolution("infeasible")
    found = _by_shape(prepared, effort, hint) if len(program.cost) else _without_columns(prepared)
    if found.values is None:
        return found
    return MatrixSolution(found.status, found.values, program.objective_at(found.values), found.row_duals)


def _by_shape(program: MatrixProgram, effort: Effort, hint: Floats | None) -> MatrixSolution:
    with suppress(UnprovenError):
        if is_tall(program):
            return solve_tall(program, effort, hint)
        if (folding := fold(program)) and (found := solve_folded(folding, effort, hint)):
            return found
    return solve_directly(program, effort, hint)


def _require_solvable(program: MatrixProgram) -> None:
    data = [program.cost, program.rows.weights]
    if program.squares:
        data += [program.squares.terms.weights, program.squares.constant]
        if program.integer.any():
            raise SolverError("HiGHS cannot minimise squares over integer variables", help="use `abs` for the squares")
    bounds = np.concatenate([program.row_lower, program.row_upper, program.lower, program.upper])
    if np.isnan(bounds).any() or not all(np.isfinite(part.sum()) for part in data):
        raise SolverError(
            "a coefficient of the model is infinite or not a number",
            help="look for a division by zero or an overflow in the data",
        )


def _prepared(program: MatrixProgram) -> MatrixProgram | None:
    """The program with its squares in their shortest form and no bounds crossed. None if some truly cross."""
    lower, row_lower = _uncrossed(program.lower, program.upper), _uncrossed(program.row_lower, program.row_upper)
    if lower is None or row_lower is None:
        return None
    squares = program.squares
    if squares and not len(squares.terms.columns):
        squares = None
    elif squares:
        squares = compressed(squares, len(program.cost))
    return replace(program, lower=lower, row_lower=row_lower, squares=squares)


def _uncrossed(lower: Floats, upper: Floats) -> Floats | None:
    if (lower < upper).all():
        return lower
    return None if crossed(lower, upper).any() else np.minimum(lower, upper)


def crossed(lower: Floats, upper: Floats) -> Floats:
    """Where no number lies between two bounds, even allowing for rounding."""
    with np.errstate(invalid="ignore"):
        return (lower - upper > 1e-12 * np.abs(upper) + 1e-15) | (lower == np.inf) | (upper == -np.inf)


def _without_columns(program: MatrixProgram) -> MatrixSolution:
    broken = (program.row_lower > 1e-9).astype(float) - (program.row_upper < -1e-9)
    if broken.any():
        return MatrixSolution("infeasible", ray=broken * (np.arange(len(broken)) == np.abs(broken).argmax()))
    return MatrixSolution("optimal", np.zeros(0), row_duals=np.zeros(len(broken)))
