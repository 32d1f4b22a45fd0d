"""Solve a convex QP as it stands.

With few columns, a dense active-set method finishes the answer of an interior-point method. With many, the program
stays sparse. HiGHS's QP solver is not used: it can stall, and it corrupts memory on nearly parallel rows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.algebra import DENSE_COLUMNS, is_dense
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.active_set import descend
from fuzzydsl.solvers.methods.exact_simplex import confirmed, is_small, solve_exactly
from fuzzydsl.solvers.methods.interior_point import solve_interior
from fuzzydsl.solvers.methods.linear import UnprovenError, solve_linear, without_optimum
from fuzzydsl.solvers.methods.refinement import is_doubtful, refined
from fuzzydsl.solvers.proofs import certificates
from fuzzydsl.solvers.reductions.scaling import Scaling, balanced, unscaled
from fuzzydsl.solvers.reductions.weak_columns import columns_to_whiten
from fuzzydsl.solvers.reductions.whitening import Whitening

# The most cells of a dense copy that is made as a last resort.
_DENSE_CELLS = 10_000_000
_LONGEST_TERM = 50  # of a square that goes into a sparse Hessian as it is


def solve_quadratic(program: MatrixProgram, controls: Controls) -> Answer:
    # One entry such as 1e-60 pulls the balanced units far from the rest of its row and column.
    for units in (balanced, unscaled):
        with suppress(UnprovenError):
            return confirmed(program, _solve_in_units(program, units(program), controls), controls)
    if not is_small(program):
        raise UnprovenError
    exact = solve_exactly(program, controls)
    if (point := exact.values) is not None and certificates.objective_terms(program, point) > 1e10 * abs(
        program.objective_at(point)
    ):
        raise UnprovenError  # rounding the point would spoil it
    return exact


def _solve_in_units(program: MatrixProgram, scaling: Scaling, controls: Controls) -> Answer:
    scaled = scaling.apply(program)
    whitening = Whitening.of(scaled, scaling.columns, columns_to_whiten(program))
    white = whitening.apply(scaled)

    def restored(claim: Answer) -> Answer:
        return scaling.restore(whitening.restore(claim))

    for number, route in enumerate(_routes(white)):
        for claim in route(white, controls):
            # A small gradient means little until the columns are orthogonal, so the proof must hold in both forms.
            if certificates.proven_optimal(white, claim, unscaled(white), certificates.PASSABLE) and (
                proven := certificates.proven_optimal(program, restored(claim), scaling, certificates.PASSABLE)
            ):
                whitening.require_precision(scaled, claim)
                return proven
            if not controls.seconds_left:
                return certificates.best_so_far(program, restored(claim).values, scaling)
        if not number and (verdict := without_optimum(program, controls)):
            return verdict
    raise UnprovenError


def _routes(program: MatrixProgram) -> list[Callable[[MatrixProgram, Controls], Iterator[Answer]]]:
    assert program.squares
    count = len(program.cost)
    if count <= DENSE_COLUMNS:
        return [_dense_claims, _interior_claims] if count else [_dense_claims]
    fits = count * (count + len(program.rows) + len(program.squares.terms)) <= _DENSE_CELLS
    return [_interior_claims, *([_dense_claims] if fits else [])]


def _dense_claims(program: MatrixProgram, controls: Controls) -> Iterator[Answer]:
    for start in _starts(program, controls):
        if claim := descend(program, start, controls):
            yield claim


def _starts(program: MatrixProgram, controls: Controls) -> Iterator[Floats]:
    """Feasible points, the most promising first."""
    origin = certificates.within_bounds(program, np.zeros(len(program.cost)))
    if not len(origin) or not (len(program.rows) or np.isfinite([program.lower, program.upper]).any()):
        if certificates.is_feasible(program, origin, unscaled(program), certificates.PASSABLE):
            yield origin
        return
    claim = solve_interior(program, controls, len(origin))
    if (point := certificates.best_so_far(program, claim.values, unscaled(program)).values) is not None:
        yield point
    if (vertex := solve_linear(program.without_objective(), controls).values) is not None:
        yield vertex


def _interior_claims(program: MatrixProgram, controls: Controls) -> Iterator[Answer]:
    assert program.squares
    terms, count = program.squares.terms, len(program.cost)
    longest = count if is_dense(terms, count) else _LONGEST_TERM
    claim = solve_interior(program, controls, longest)
    if not (is_withheld := is_doubtful(program, claim)):
        yield claim
    start = claim.values if claim.values is not None and np.isfinite(claim.values).all() else np.zeros(count)
    yield (better := refined(program, start, controls, longest))
    if claim.values is not None and ((terms.counts > 1) & (terms.counts <= longest)).any():
        yield refined(program, start, controls, 1)
    objective = program.objective_at(start)
    if (
        is_withheld
        and better.values is not None
        and program.objective_at(better.values) > objective - 1e-9 * abs(objective)
    ):
        yield claim
