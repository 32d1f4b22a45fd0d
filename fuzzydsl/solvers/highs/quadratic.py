"""Solve a convex QP as it stands.

HiGHS's QP solver can stall, or stop early and call the point optimal. With few columns its answer is therefore only
the start of the dense active-set method. With many, the program stays sparse and HiGHS's answer must prove itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.highs import checks
from fuzzydsl.solvers.highs.active_set import descend
from fuzzydsl.solvers.highs.linear import UnprovenError, solve_linear, without_optimum
from fuzzydsl.solvers.highs.options import Effort
from fuzzydsl.solvers.highs.runner import run_highs
from fuzzydsl.solvers.highs.scaling import Scaling, balanced, unscaled
from fuzzydsl.solvers.highs.squares import lifted
from fuzzydsl.solvers.highs.whitening import Whitening
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution

DENSE_COLUMNS = 300
# The most cells of a dense copy that is made as a last resort.
_DENSE_CELLS = 10_000_000


def solve_quadratic(program: MatrixProgram, effort: Effort) -> MatrixSolution:
    assert program.squares
    count, scaling = len(program.cost), balanced(program)
    routes = [_solve_dense, _solve_sparse] if count <= DENSE_COLUMNS else [_solve_sparse, _solve_dense]
    if count > DENSE_COLUMNS and count * (count + len(program.rows) + len(program.squares.terms)) > _DENSE_CELLS:
        routes.remove(_solve_dense)
    for route in routes:
        if found := route(program, scaling, effort) or without_optimum(program, effort):
            return found
    raise UnprovenError


def _solve_dense(program: MatrixProgram, scaling: Scaling, effort: Effort) -> MatrixSolution | None:
    scaled = scaling.apply(program)
    whitening = Whitening.of(scaled)
    white = whitening.apply(scaled)
    for start in _starts(white, effort):
        claim = descend(white, start, effort)
        if claim is None or claim.values is None:
            continue
        restored = scaling.restore(replace(claim, values=whitening.basis @ claim.values))
        assert restored.values is not None
        values = whitening.least_norm(restored.values, scaling.columns)
        if claim.status == "limit":
            return checks.best_so_far(program, values, scaling)
        # A small gradient means little until the columns are orthogonal, so the proof must hold in both forms.
        if checks.proven_optimal(white, claim, unscaled(white), checks.PASSABLE) and (
            proven := checks.proven_optimal(program, replace(restored, values=values), scaling, checks.PASSABLE)
        ):
            return proven
    return None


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
    return {"qp_iteration_limit": 8 << size.bit_length(), "qp_nullspace_limit": 20_000}


def _solve_sparse(program: MatrixProgram, scaling: Scaling, effort: Effort) -> MatrixSolution | None:
    for units, longest, regularisation in ((scaling, 50, 1e-12), (scaling, 1, 1e-10), (unscaled(program), 50, 1e-9)):
        extended = lifted(units.apply(program), longest)
        claim = run_highs(extended, effort, {**_iteration_cap(extended), "qp_regularization_value": regularisation})
        if claim is None or claim.values is None:
            continue
        duals = None if claim.row_duals is None else claim.row_duals[: len(program.rows)]
        claim = units.restore(replace(claim, values=claim.values[: len(program.cost)], row_duals=duals))
        if proven := checks.proven_optimal(program, claim, scaling, checks.PASSABLE):
            return proven
        if not effort.seconds_left:
            return checks.best_so_far(program, claim.values, scaling)
    return None
