"""Solve an LP as it stands, trying other units and methods until a verdict comes with its proof."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.algebra import magnitudes, only_columns
from fuzzydsl.solvers.backends.highs.options import Controls, OptionValue
from fuzzydsl.solvers.backends.highs.runner import TOLERANCES, run_highs
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.exact_simplex import confirmed, is_small, solve_exactly
from fuzzydsl.solvers.proofs import certificates
from fuzzydsl.solvers.reductions.row_subset import RowSubset
from fuzzydsl.solvers.reductions.scaling import Scaling, balanced, is_modest, unscaled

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


def solve_linear(program: MatrixProgram, controls: Controls, start: Floats | None = None) -> Answer:
    if verdict := _by_any_method(program, controls, start):
        return confirmed(program, verdict, controls)
    verdict = solve_exactly(program, controls) if is_small(program) else _by_least_violation(program, controls)
    if verdict is None:
        raise UnprovenError
    return verdict


def _by_any_method(program: MatrixProgram, controls: Controls, start: Floats | None = None) -> Answer | None:
    passable, units, may_be_unbounded = None, None, bool(program.cost.any())
    for attempt, (scaling, scaled, overrides) in enumerate(_attempts(program)):
        units = units or scaling
        begin = start / scaling.columns if start is not None and not attempt else None
        claim = run_highs(scaled, controls, overrides, begin)
        match claim:
            case Answer(status="optimal"):
                claim = scaling.restore(claim)
                if proven := certificates.proven_optimal(program, claim, units, certificates.STRICT):
                    return proven
                passable = certificates.proven_optimal(program, claim, units, certificates.PASSABLE) or passable
            case Answer(status="limit"):
                return passable or certificates.best_so_far(program, scaling.restore(claim).values, units)
            case Answer(status="infeasible"):
                if proven := _proven_infeasible(program, claim, scaling):
                    return proven
            case Answer(status="unbounded") if may_be_unbounded:
                if proven := without_optimum(program, controls):
                    return proven
                may_be_unbounded = False
        if passable and _is_enough(program, passable, units, attempt):
            break
    return passable


def _by_least_violation(program: MatrixProgram, controls: Controls) -> Answer | None:
    """Near-collinear columns stall the search for a feasible point, but not that for the least violation of the rows.

    If that violation is more than rounding, its duals combine the rows into a contradiction. If it is not, the rows
    are widened by that much.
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
    least = _by_any_method(elastic, controls)
    if least is None or least.status == "limit":
        return least and Answer("limit")
    if least.values is None or least.row_duals is None:
        return None
    if proven := _proven_infeasible(program, Answer("infeasible", ray=least.row_duals), scaling):
        return proven
    nearest = least.values[:count] * scaling.columns
    if certificates.is_feasible(program, nearest, scaling, certificates.PASSABLE):
        activity, room = program.rows.dot(nearest), 1e-13 * magnitudes(program.rows).dot(np.abs(nearest))
        lower, upper = np.minimum(program.row_lower, activity - room), np.maximum(program.row_upper, activity + room)
        found = _by_any_method(replace(program, row_lower=lower, row_upper=upper), controls)
        if found and found.status != "infeasible":
            return found
    return _infeasible_in_fractions(program, RowSubset(np.flatnonzero(least.row_duals), height), controls)


def _infeasible_in_fractions(program: MatrixProgram, subset: RowSubset, controls: Controls) -> Answer | None:
    """A contradiction too slight for floating point usually lies in a few rows."""
    part = subset.apply(program).without_objective()
    used = np.unique(part.rows.columns)
    rows = only_columns(part.rows, used, len(part.cost))
    part = MatrixProgram(
        part.cost[used], rows, part.row_lower, part.row_upper, part.lower[used], part.upper[used], part.integer[used]
    )
    found = solve_exactly(part, controls) if is_small(part) else None
    return subset.restore(found) if found and found.status == "infeasible" else None


def _is_enough(program: MatrixProgram, passable: Answer, units: Scaling, attempt: int) -> bool:
    """Whether to settle for a passable proof: the larger the program, the more another attempt costs."""
    if len(program.rows.columns) <= _CHEAP_ENTRIES:
        return False
    return attempt >= 2 or certificates.proven_optimal(program, passable, units, certificates.CLOSE) is not None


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


def _proven_infeasible(program: MatrixProgram, claim: Answer, scaling: Scaling) -> Answer | None:
    # HiGHS gives no ray when the matrix is empty.
    empty = program.rows.counts == 0
    broken = np.where(empty, np.maximum(program.row_lower, 0) + np.minimum(program.row_upper, 0), 0.0)
    rays = [] if claim.ray is None else certificates.denoised(claim.ray)
    if broken.any():
        rays.insert(0, np.sign(broken) * (np.arange(len(broken)) == np.abs(broken).argmax()))
    for ray in rays:
        if certificates.proves_infeasible(program, ray * scaling.rows):
            return Answer("infeasible", ray=ray * scaling.rows)
    return None


def without_optimum(program: MatrixProgram, controls: Controls) -> Answer | None:
    """The verdict on an LP or QP that is infeasible or unbounded. None if it is neither."""
    feasible = solve_linear(program.without_objective(), controls)
    if feasible.status != "optimal":
        return feasible
    direction = improving_direction(program, controls)
    if direction is not None:
        return Answer("unbounded", ray=direction)
    return None if controls.seconds_left else Answer("limit", feasible.values)


def improving_direction(program: MatrixProgram, controls: Controls) -> Floats | None:
    """The steepest direction in a unit box that no row, bound or square resists, if the objective falls along it."""
    cone = recession_cone(program)
    for scaling in (balanced(cone), balanced(cone, fine=True), unscaled(cone)):
        scaled = scaling.apply(cone)
        boxed = replace(scaled, lower=np.maximum(scaled.lower, -1.0), upper=np.minimum(scaled.upper, 1.0))
        steepest = solve_linear(boxed, controls).values
        for ray in [] if steepest is None else certificates.denoised(steepest):
            if certificates.proves_unbounded(program, ray * scaling.columns):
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
