"""Solve an LP as it stands, trying other units and methods until a verdict comes with its proof."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.highs import checks
from fuzzydsl.solvers.highs.options import Effort, OptionValue
from fuzzydsl.solvers.highs.runner import TOLERANCES, run_highs
from fuzzydsl.solvers.highs.scaling import Scaling, balanced, is_modest, unscaled
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution

_DUAL_SIMPLEX = {**TOLERANCES, "presolve": "off", "solver": "simplex", "simplex_strategy": 1}
_PRIMAL_SIMPLEX = {**_DUAL_SIMPLEX, "simplex_strategy": 4}
_INTERIOR = {**TOLERANCES, "presolve": "on", "solver": "ipm", "run_crossover": "on", "ipm_iteration_limit": 300}
_LENIENT = {**_DUAL_SIMPLEX, "primal_feasibility_tolerance": 1e-7, "dual_feasibility_tolerance": 1e-7}
_CHEAP_ENTRIES = 2_000


class UnprovenError(SolverError):
    def __init__(self) -> None:
        super().__init__(
            "HiGHS found no answer that passes the check of optimality, by any of its methods",
            help="the model is numerically delicate: bring very large and very small numbers closer by changing "
            "their units, drop columns that nearly repeat others, or try `--solver ipopt`",
        )


def solve_linear(program: MatrixProgram, effort: Effort, start: Floats | None = None) -> MatrixSolution:
    if verdict := _by_any_method(program, effort, start) or _infeasible_by_least_violation(program, effort):
        return verdict
    raise UnprovenError


def _by_any_method(program: MatrixProgram, effort: Effort, start: Floats | None = None) -> MatrixSolution | None:
    passable, units, infeasible_votes, may_be_unbounded = None, None, 0, bool(program.cost.any())
    for attempt, (scaling, scaled, overrides) in enumerate(_attempts(program)):
        units = units or scaling
        begin = start / scaling.columns if start is not None and not attempt else None
        claim = run_highs(scaled, effort, overrides, begin)
        match claim:
            case MatrixSolution(status="optimal"):
                claim = scaling.restore(claim)
                if proven := checks.proven_optimal(program, claim, units, checks.STRICT):
                    return proven
                passable = checks.proven_optimal(program, claim, units, checks.PASSABLE) or passable
            case MatrixSolution(status="limit"):
                return passable or checks.best_so_far(program, scaling.restore(claim).values, units)
            case MatrixSolution(status="infeasible"):
                if proven := _proven_infeasible(program, claim, scaling):
                    return proven
                infeasible_votes += 1
            case MatrixSolution(status="unbounded") if may_be_unbounded:
                if proven := without_optimum(program, effort):
                    return proven
                may_be_unbounded = False
        if passable and _is_enough(program, passable, units, attempt):
            break
    if passable:
        return passable
    # A contradiction as slight as rounding has no proof, but it stands if most methods meet it and none gets round it.
    return MatrixSolution("infeasible") if infeasible_votes > attempt / 2 else None


def _infeasible_by_least_violation(program: MatrixProgram, effort: Effort) -> MatrixSolution | None:
    """Near-collinear columns stall the search for a feasible point, but not that for the least violation of the rows.

    If that violation is more than rounding, its duals combine the rows into a contradiction.
    """
    scaling = balanced(program)
    scaled, count, height = scaling.apply(program), len(program.cost), len(program.rows)
    raised, lowered = (SparseRows.units(first + np.arange(height)) for first in (count, count + height))
    elastic = replace(
        scaled,
        cost=np.append(np.zeros(count), np.ones(2 * height)),
        rows=scaled.rows.plus(raised).plus(lowered.scaled(-np.ones(1))),
        lower=np.append(scaled.lower, np.zeros(2 * height)),
        upper=np.append(scaled.upper, np.full(2 * height, np.inf)),
        integer=np.zeros(count + 2 * height, dtype=bool),
    )
    least = _by_any_method(elastic, effort)
    if least is None or least.status != "optimal":
        return None
    return _proven_infeasible(program, MatrixSolution("infeasible", ray=least.row_duals), scaling)


def _is_enough(program: MatrixProgram, passable: MatrixSolution, units: Scaling, attempt: int) -> bool:
    """Whether to settle for a passable proof: the larger the program, the more another attempt costs."""
    if len(program.rows.columns) <= _CHEAP_ENTRIES:
        return False
    return attempt >= 2 or checks.proven_optimal(program, passable, units, checks.CLOSE) is not None


def _attempts(program: MatrixProgram) -> Iterator[tuple[Scaling, MatrixProgram, Mapping[str, OptionValue]]]:
    own = unscaled(program)
    if modest := is_modest(program):
        yield own, program, {}
    even = balanced(program)
    scaled = even.apply(program)
    yield even, scaled, _DUAL_SIMPLEX if modest else {}
    fine = balanced(program, fine=True)
    yield fine, fine.apply(program), _DUAL_SIMPLEX
    yield own, program, _PRIMAL_SIMPLEX if modest else _DUAL_SIMPLEX
    yield even, scaled, _PRIMAL_SIMPLEX
    yield even, scaled, _INTERIOR
    yield own, program, _INTERIOR
    yield even, scaled, _LENIENT


def _proven_infeasible(program: MatrixProgram, claim: MatrixSolution, scaling: Scaling) -> MatrixSolution | None:
    # HiGHS gives no ray when the matrix is empty.
    empty = program.rows.counts == 0
    broken = np.where(empty, np.maximum(program.row_lower, 0) + np.minimum(program.row_upper, 0), 0.0)
    rays = [] if claim.ray is None else checks.denoised(claim.ray)
    if broken.any():
        rays.insert(0, np.sign(broken) * (np.arange(len(broken)) == np.abs(broken).argmax()))
    for ray in rays:
        if checks.proves_infeasible(program, ray * scaling.rows):
            return MatrixSolution("infeasible", ray=ray * scaling.rows)
    return None


def without_optimum(program: MatrixProgram, effort: Effort) -> MatrixSolution | None:
    """The verdict on an LP or QP that is infeasible or unbounded. None if it is neither."""
    feasible = solve_linear(program.without_objective(), effort)
    if feasible.status != "optimal":
        return feasible
    direction = improving_direction(program, effort)
    if direction is not None:
        return MatrixSolution("unbounded", ray=direction)
    return None if effort.seconds_left else MatrixSolution("limit", feasible.values)


def improving_direction(program: MatrixProgram, effort: Effort) -> Floats | None:
    """The steepest direction in a unit box that no row, bound or square resists, if the objective falls along it."""
    cone = recession_cone(program)
    for scaling in (balanced(cone), balanced(cone, fine=True), unscaled(cone)):
        scaled = scaling.apply(cone)
        boxed = replace(scaled, lower=np.maximum(scaled.lower, -1.0), upper=np.minimum(scaled.upper, 1.0))
        steepest = solve_linear(boxed, effort).values
        for ray in [] if steepest is None else checks.denoised(steepest):
            if checks.proves_unbounded(program, ray * scaling.columns):
                return ray * scaling.columns
    return None


def recession_cone(program: MatrixProgram) -> MatrixProgram:
    """The LP over the directions along which a feasible point stays feasible and no square changes."""
    if program.squares:
        zeros = np.zeros(len(program.squares.terms))
        program = program.with_rows(program.squares.terms, zeros, zeros)
    bounds = (program.row_lower, program.row_upper, program.lower, program.upper)
    row_lower, row_upper, lower, upper = (np.where(np.isfinite(bound), 0.0, bound) for bound in bounds)
    return MatrixProgram(program.cost, program.rows, row_lower, row_upper, lower, upper, program.relaxed().integer)
