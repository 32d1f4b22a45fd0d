"""Solve one LP, MILP or convex QP, by a route chosen from its shape."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.collinear import solve_collinear
from fuzzydsl.solvers.methods.direct import solve_directly
from fuzzydsl.solvers.methods.linear import UnprovenError
from fuzzydsl.solvers.methods.row_generation import has_many_rows, solve_by_row_generation
from fuzzydsl.solvers.methods.sifting import solve_by_sifting
from fuzzydsl.solvers.reductions.piecewise_linear import eliminate_slacks
from fuzzydsl.solvers.reductions.squares import compressed
from fuzzydsl.solvers.reductions.weak_columns import are_confined, collinear_columns, with_indicators


def solve_matrix(
    program: MatrixProgram,
    *,
    time_limit: float | None = None,
    options: Mapping[str, object] = {},
    hint: Floats | None = None,
) -> Answer:
    """`options` are HiGHS's own. `hint` is a point of a similar program, NaN where unknown; it only saves time."""
    _require_solvable(program)
    controls = Controls.of(time_limit, options)
    if not program.squares and len(columns := collinear_columns(program)) and not are_confined(program, columns):
        return solve_collinear(program, with_indicators(program, columns), partial(solve_within, controls=controls))
    return solve_within(program, controls, hint)


def solve_within(program: MatrixProgram, controls: Controls, hint: Floats | None = None) -> Answer:
    prepared = _prepared(program)
    if prepared is None:
        return Answer("infeasible")
    found = _by_shape(prepared, controls, hint) if len(program.cost) else _without_columns(prepared)
    if found.values is None:
        return found
    return replace(found, objective=program.objective_at(found.values))


def _by_shape(program: MatrixProgram, controls: Controls, hint: Floats | None) -> Answer:
    with suppress(UnprovenError):
        if has_many_rows(program):
            return solve_by_row_generation(program, controls, hint)
        if (elimination := eliminate_slacks(program)) and (found := solve_by_sifting(elimination, controls, hint)):
            return found
    return solve_directly(program, controls, hint)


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


def _without_columns(program: MatrixProgram) -> Answer:
    broken = (program.row_lower > 1e-9).astype(float) - (program.row_upper < -1e-9)
    if broken.any():
        return Answer("infeasible", ray=broken * (np.arange(len(broken)) == np.abs(broken).argmax()))
    return Answer("optimal", np.zeros(0), row_duals=np.zeros(len(broken)))
