"""Solve a convex QP as it stands.

HiGHS's QP solver can stall, or stop early and call the point optimal. With few columns its answer is therefore only
the start of the dense active-set method. With many, the program stays sparse and HiGHS's answer must prove itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.highs import checks
from fuzzydsl.solvers.highs.active_set import descend
from fuzzydsl.solvers.highs.algebra import DENSE_COLUMNS, is_dense
from fuzzydsl.solvers.highs.linear import UnprovenError, solve_linear, without_optimum
from fuzzydsl.solvers.highs.options import Effort
from fuzzydsl.solvers.highs.runner import run_highs
from fuzzydsl.solvers.highs.scaling import Scaling, balanced, unscaled
from fuzzydsl.solvers.highs.simplicial import solve_by_vertices
from fuzzydsl.solvers.highs.squares import lifted
from fuzzydsl.solvers.highs.whitening import Whitening
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution

# The most cells of a dense copy that is made as a last resort.
_DENSE_CELLS = 10_000_000
_LONGEST_TERM = 50  # of a square that goes into a sparse Hessian as it is


def solve_quadratic(program: MatrixProgram, effort: Effort) -> MatrixSolution:
    with suppress(UnprovenError):
        return _solve_in_units(program, balanced(program), effort)
    # One entry such as 1e-60 pulls the balanced units far from the rest of its row and column.
    return _solve_in_units(program, unscaled(program), effort)


def _solve_in_units(program: MatrixProgram, scaling: Scaling, effort: Effort) -> MatrixSolution:
    scaled = scaling.apply(program)
    whitening = Whitening.of(scaled)
    white = whitening.apply(scaled)

    def restored(claim: MatrixSolution) -> MatrixSolution:
        values = None if claim.values is None else whitening.restore(claim.values, scaling.columns)
        return scaling.restore(replace(claim, values=values, ray=None))

    for number, route in enumerate(_routes(white)):
        for claim in route(white, effort):
            # A small gradient means little until the columns are orthogonal, so the proof must hold in both forms.
            if checks.proven_optimal(white, claim, unscaled(white), checks.PASSABLE) and (
                proven := checks.proven_optimal(program, restored(claim), scaling, checks.PASSABLE)
            ):
                return proven
            if not effort.seconds_left:
                return checks.best_so_far(program, restored(claim).values, scaling)
        if not number and (verdict := without_optimum(program, effort)):
            return verdict
    raise UnprovenError


def _routes(program: MatrixProgram) -> list[Callable[[MatrixProgram, Effort], Iterator[MatrixSolution]]]:
    assert program.squares
    count = len(program.cost)
    if count <= DENSE_COLUMNS:
        return [_dense_claims, _vertex_claims, _sparse_claims] if count else [_dense_claims]
    fits = count * (count + len(program.rows) + len(program.squares.terms)) <= _DENSE_CELLS
    few_squares = len(program.squares.terms) <= DENSE_COLUMNS
    longest = count if is_dense(program.squares.terms, count) else _LONGEST_TERM
    second = _vertex_claims if few_squares else partial(_sparse_claims, longest=1)
    return [partial(_sparse_claims, longest=longest), second, *([_dense_claims] if fits else [])]


def _vertex_claims(program: MatrixProgram, effort: Effort) -> Iterator[MatrixSolution]:
    with suppress(UnprovenError):
        if claim := solve_by_vertices(program, effort):
            yield claim


def _dense_claims(program: MatrixProgram, effort: Effort) -> Iterator[MatrixSolution]:
    for start in _starts(program, effort):
        if claim := descend(program, start, effort):
            yield claim


def _starts(program: MatrixProgram, effort: Effort) -> Iterator[Floats]:
    """Feasible points, the most promising first."""
    origin = checks.within_bounds(program, np.zeros(len(program.cost)))
    if not len(origin) or not (len(program.rows) or np.isfinite([program.lower, program.upper]).any()):
        if checks.is_feasible(program, origin, unscaled(program), checks.PASSABLE):
            yield origin
        return
    claim = run_highs(program, effort, _iteration_cap(program))
    if claim and (point := checks.best_so_far(program, claim.values, unscaled(program)).values) is not None:
        yield point
    if (vertex := solve_linear(program.without_objective(), effort).values) is not None:
        yield vertex


def _iteration_cap(program: MatrixProgram) -> dict[str, int]:
    size = len(program.cost) + len(program.rows)
    return {"qp_iteration_limit": 2 << max(8, size.bit_length()), "qp_nullspace_limit": 20_000}


def _sparse_claims(program: MatrixProgram, effort: Effort, longest: int = _LONGEST_TERM) -> Iterator[MatrixSolution]:
    extended = lifted(program, longest)
    claim = run_highs(extended, effort, _iteration_cap(extended))
    if claim and claim.values is not None:
        duals = None if claim.row_duals is None else claim.row_duals[: len(program.rows)]
        yield replace(claim, values=claim.values[: len(program.cost)], row_duals=duals)
