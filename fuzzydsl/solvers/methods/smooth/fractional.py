"""Dinkelbach's method, for a ratio of terms that are linear, norms or convex quadratics, with or without integers.

Where the denominator D is positive, q is the least value of N / D exactly when the least value of N - q D is 0. So each
step is one program without the quotient, and the last one proves the ratio's global optimum.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.arrays import with_integers_at
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.smooth.conic import solve_conic
from fuzzydsl.solvers.methods.smooth.continuous import simplified
from fuzzydsl.solvers.methods.smooth.held import switched_off
from fuzzydsl.solvers.methods.smooth.mixed_integer import solve_mixed
from fuzzydsl.solvers.methods.smooth.search import LocalSearch, Task
from fuzzydsl.solvers.reductions.cones import conic_form, quadratic_form
from fuzzydsl.solvers.reductions.lifting import columns_read

_STEPS = 100
_GAIN = 1e-13, 1e-9  # that is worth another step, in a linear ratio and in a curved one
_WIDEST = 1e4  # a curved denominator over its least value, which may be what a solver leaves of 0


def solve_fractional(program: MatrixProgram, task: Task) -> Answer | None:
    """The optimum of a ratio. None for another form, a denominator that can be 0, or a ratio with no optimum."""
    if (ratio := _as_ratio(program, task)) is None:
        return None
    is_curved = bool(ratio.task.atoms)
    for sign in (1.0, -1.0):
        numerator, denominator = ratio.numerator * sign, ratio.denominator * sign
        if (found := ratio.least(denominator, relaxed=is_curved)).status == "infeasible":
            return Answer("infeasible") if is_curved else found
        if found.status == "optimal" and found.values is not None:
            terms = magnitudes(denominator.terms).dot(np.abs(found.values)) + np.abs(denominator.constant)
            if (floor := float(denominator.at(found.values)[0])) > 1e-9 * terms[0]:
                break
    else:
        return None

    def value_at(values: Floats) -> float:
        return float(numerator.at(values)[0] / denominator.at(values)[0])

    if (point := (ratio.least(numerator) if is_curved else found).values) is None:
        return None
    for _ in range(_STEPS):
        if is_curved and denominator.at(point)[0] > _WIDEST * floor:
            return None
        if is_curved and program.integer.any() and (best := _with_its_integers(program, task, point)) is not None:
            point = min(point, best, key=value_at)
        value = value_at(point)
        # A curved step is solved to a share of 1, which in this unit is a share of the ratio.
        unit = (is_curved and abs(value) * floor) or 1.0
        found = ratio.least((numerator - denominator * value) / unit, 1.0 * is_curved)
        if found.values is None and task.controls.seconds_left:
            return None
        if found.values is not None and (new := value_at(found.values)) < value:
            point = found.values
            if new < value - _GAIN[is_curved] * abs(value):
                continue
        point = with_atoms(task.atoms, point.copy())
        if found.status != "optimal":
            bound = None if found.bound is None else value + min(found.bound, 0.0) * unit / floor
            return Answer("limit", point, value_at(point), bound=bound)
        duals = None if found.row_duals is None else found.row_duals * unit / denominator.at(point)[0]
        return Answer("optimal", point, value_at(point), duals)
    return None


def _with_its_integers(program: MatrixProgram, task: Task, point: Floats) -> Floats | None:
    """The best point that shares them, which saves most of the searches over integers."""
    found = solve_fractional(switched_off(with_integers_at(program, point).relaxed(), task.atoms), task)
    return None if found is None else found.values


@dataclass(frozen=True)
class _Ratio:
    """The program and the task are without the two atoms of the quotient."""

    numerator: Affine
    denominator: Affine
    program: MatrixProgram
    task: Task

    def least(self, value: Affine, shift: float = 0.0, relaxed: bool = False) -> Answer:
        """`limit` where it is not convex. The solver sees the shift added, and the bound is one on the value."""
        count, constant = len(self.program.cost), float(value.constant[0])
        program = replace(
            self.program.relaxed() if relaxed else self.program, cost=value.merged().terms.dense(count)[0]
        )
        if not self.task.atoms:
            found = solve_within(program, self.task.controls)
            return replace(found, bound=None if found.bound is None else found.bound + constant)
        found = Answer("limit")
        with suppress(SolverError):
            found = self._curved(program.with_columns(np.ones(1), np.ones(1), constant + shift))
        values = None if found.values is None else with_atoms(self.task.atoms, found.values[:count].copy())
        return replace(found, values=values, bound=None if found.bound is None else found.bound - shift)

    def _curved(self, program: MatrixProgram) -> Answer:
        task = self.task
        if (quadratic := quadratic_form(program, task.atoms)) is not None:
            program, task = quadratic, replace(task, atoms=(), sample=np.zeros(len(program.cost)))
        elif conic_form(program, task.atoms) is None:
            return Answer("limit")
        if program.integer.any() and (task.atoms or program.squares):
            return solve_mixed(program, task, None)
        if task.atoms:
            return simplified(_by_cones, program, task, None)
        return solve_within(program, task.controls)


def _by_cones(program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    return solve_conic(LocalSearch(program, task), hint) or Answer("limit")


def _as_ratio(program: MatrixProgram, task: Task) -> _Ratio | None:
    """If the objective is a multiple of `e * d^-1`, and nothing else reads those two."""
    singles = {atom.start: atom for atom in task.atoms if atom.count == 1}
    used = np.flatnonzero(program.cost).tolist()
    if program.squares or len(used) != 1 or (product := singles.get(used[0])) is None or len(product.arguments) != 2:
        return None
    for factor, other in (product.arguments, product.arguments[::-1]):
        inverse = singles.get(int(factor.terms.columns[0])) if len(factor.terms.columns) == 1 else None
        if inverse is None or inverse.exponents != -1 or factor.constant.any():
            continue
        own, rest = [inverse.start, product.start], [atom for atom in task.atoms if atom not in (inverse, product)]
        if columns_read(program, rest)[own].any() or inverse.start in other.terms.columns:
            continue
        lower, upper = program.lower.copy(), program.upper.copy()
        lower[own] = upper[own] = 0.0
        numerator = other * float(program.cost[product.start] * factor.terms.weights[0])
        return _Ratio(
            numerator, inverse.arguments[0], replace(program, lower=lower, upper=upper), replace(task, atoms=rest)
        )
    return None
