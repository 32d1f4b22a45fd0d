"""A program whose atoms are norms and squares, which may have its optimum at a kink, where a norm is 0.

Clarabel solves the relaxation to cones, and is not believed. Its multipliers give a linear cut for each cone, the
program with those cuts is solved with a proof, and a checked point that meets that bound is the global optimum.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.smooth.incumbent import CheckedPoint, checked, objective_weights
from fuzzydsl.solvers.methods.smooth.search import LocalSearch
from fuzzydsl.solvers.proofs.smooth import allowed_gap
from fuzzydsl.solvers.reductions.cones import Cones, conic_form
from fuzzydsl.solvers.reductions.scaling import Scaling, unscaled

_ROUNDS = 3
_KINK = 1e-7  # of a norm's terms
_TIE = 1e-9


def solve_conic(search: LocalSearch, hint: Floats | None) -> Answer | None:
    """The optimum by second-order cones. None for another form, or if the relaxation does not settle it."""
    program, lifted, controls = search.program, search.lifted, search.task.controls
    if (form := conic_form(program, search.task.atoms)) is None:
        return None
    base = replace(
        program, lower=np.where(form.idle, 0.0, program.lower), upper=np.where(form.idle, 0.0, program.upper)
    )
    points = [] if hint is None else [checked(lifted, Answer("optimal", hint))]
    relaxed, values = _with_cuts(base, form.cones(None).axis_cuts()), None
    for number in range(_ROUNDS):
        cones = form.cones(values)
        claim, multipliers = _by_clarabel(base, cones, values, controls.seconds_left)
        if claim.status in ("unbounded", "limit"):
            return None
        relaxed, values = _with_cuts(relaxed, cones.cuts(multipliers)), claim.values
        try:
            bound = solve_within(relaxed, controls)
        except SolverError:
            return None
        if bound.status == "infeasible":
            return Answer("infeasible")
        if values is None or not np.isfinite(values).all():
            return None
        sizes = form.norms.lengths(magnitudes(form.norms.terms).dot(np.maximum(np.abs(values), 1e-3)))
        is_smooth = (form.norms.lengths(form.norms.at(values)) > _KINK * sizes).all()
        if is_smooth and (number == _ROUNDS - 1 or not search.task.is_bound):
            points.append(search.by_newton(values))
        points += [checked(lifted, Answer("optimal", each)) for each in (bound.values, values)]
        if bound.status == "optimal" and bound.objective is not None and (best := _best(points)) is not None:
            unit = min(1.0, float(objective_weights(program).max()))
            allowed = min(allowed_gap(lifted, best.point), 1e-6 * abs(best.objective) + _TIE * unit)
            if abs(best.objective - bound.objective) <= allowed:
                duals = best.duals if best.stationary and best.duals is not None else bound.row_duals
                duals = None if duals is None else duals[: len(program.rows)]
                return Answer("optimal", best.point[: lifted.count], best.objective, duals)
        if search.ended:
            break
    return None


def _best(points: list[CheckedPoint | None]) -> CheckedPoint | None:
    """In a tie the earliest, which is the more exact."""
    feasible = [each for each in points if each is not None]
    least = min((each.objective for each in feasible), default=0.0)
    return next((each for each in feasible if each.objective <= least + _TIE * abs(least)), None)


def _with_cuts(program: MatrixProgram, cuts: tuple[SparseRows, Floats]) -> MatrixProgram:
    return program.with_rows(*cuts, np.full(len(cuts[1]), np.inf))


def _by_clarabel(program: MatrixProgram, cones: Cones, point: Floats | None, seconds: float) -> tuple[Answer, Floats]:
    """Its answer in the units of an earlier point, and for each cone the direction in which it is pressed."""
    from fuzzydsl.solvers.backends.clarabel import run_conic

    units = unscaled(program)
    if point is not None and point.any():
        columns = np.maximum(np.abs(point), 1e-6 * np.abs(point).max())
        rows = magnitudes(program.rows).dot(columns)
        size = abs(program.objective_at(point)) + 1e-6 * float(np.abs(program.cost) @ columns)
        units = Scaling(1 / np.where(rows > 0, rows, 1.0), columns, 1 / (size or 1.0))
        terms = cones.terms.with_entries(cones.terms.columns, cones.terms.weights * columns[cones.terms.columns])
        factors = 1 / magnitudes(terms).dot(np.ones(len(point)))[cones.offsets[cones.owners]]
        cones = Cones(terms.scaled(factors), cones.constant * factors, cones.offsets)
    claim, multipliers = run_conic(units.apply(program), cones, seconds)
    directions = -multipliers
    directions[cones.offsets[:-1]] *= -1
    return units.restore(replace(claim, row_duals=None)), directions
