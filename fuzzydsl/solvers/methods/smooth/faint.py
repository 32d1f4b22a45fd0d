"""An objective that is tiny by its form, as a likelihood `p^30 (1 - p)^70` is.

Tolerances have floors, below which every point would be optimal. It is solved again in a unit of its own size.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.algebra import magnitudes, power_of_two
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.smooth.incumbent import objective_weights
from fuzzydsl.solvers.methods.smooth.search import Method, Task
from fuzzydsl.solvers.methods.smooth.snapping import snapped
from fuzzydsl.solvers.methods.smooth.starts import starts
from fuzzydsl.solvers.program import Program, columns_of
from fuzzydsl.solvers.proofs.propagation import implied_bounds
from fuzzydsl.solvers.proofs.smooth import objective_error, propagated_errors
from fuzzydsl.solvers.reductions.lifting import Lifted
from fuzzydsl.solvers.reductions.scaling import Scaling

_ROUNDS = 4
_FAINT, _GLARING, _LEAST = 1e-3, 1e6, 1e-290
_TINY, _CHALLENGES, _BRIEF = 1e-5, 3, 1.5  # of the weights; rounds; seconds for each
_NOISE = 1e-7  # in a variable
_FLAT = 1e-4  # of a variable: so far from its zero, `(x - 1)^4` looks stationary


def magnified(solve: Method, whole: Program, program: MatrixProgram, task: Task, found: Answer) -> Answer:
    """The answer, or a better-founded one if its objective is faint. `whole` knows the piecewise atoms too."""
    if task.sample is not None or not task.atoms or found.values is None or not task.controls.seconds_left:
        return found
    unit = min(1.0, float(objective_weights(program).max()))
    if found.status not in ("optimal", "limit") or not program.objective_size(found.values) < _FAINT * unit:
        return found
    sizing, size = _Sizing(whole, program, Lifted(program.relaxed(), task.atoms)), 0.0
    lower, upper = implied_bounds(program, np.inf)
    samples = starts(replace(program, lower=lower, upper=upper), task.atoms, None, convex=False)
    points = list(map(sizing.exact, samples))
    if (largest := max(program.objective_size(point) for point in points)) < _FAINT * unit:
        size = max(-program.objective_at(point) for point in points)
    if (size := max(size, sizing.at(found))) >= _LEAST:
        return _in_its_unit(solve, sizing, task, found, size)
    if largest >= _LEAST or (program.cost >= 0).all() or not all(_underflows(sizing.lifted, each) for each in points):
        return found
    found = _in_its_unit(solve, sizing, task, found, _LEAST**0.5)
    is_lost = found.values is not None and sizing.at(found) < _LEAST
    return Answer("limit", found.values, found.objective) if is_lost else found


@dataclass(frozen=True)
class _Sizing:
    whole: Program
    program: MatrixProgram
    lifted: Lifted

    @cached_property
    def level(self) -> tuple[int, SparseRows, Floats] | None:
        """A maximised variable that only rows hold down, as in a max-min model, and the sums that it is below."""
        program, used = self.program, np.flatnonzero(self.program.cost)
        if len(used) != 1 or program.squares or program.cost[column := int(used[0])] > 0 or program.integer[column]:
            return None
        is_read = any(column in each.terms.columns for atom in self.whole.atoms for each in atom.arguments)
        if is_read or column not in columns_of(self.whole.variables):
            return None
        weights = program.rows.dot(1.0 * (np.arange(len(program.cost)) == column))
        limits = np.where(weights > 0, program.row_upper, program.row_lower)
        rows = np.flatnonzero((weights != 0) & np.isfinite(limits))
        others = program.rows.keeping(program.rows.columns != column).take(rows)
        return column, others.scaled(-1 / weights[rows]), limits[rows] / weights[rows]

    @cached_property
    def data(self) -> float:
        """The size of what a fit is fitted to, if that is faint, as rates in moles are. Otherwise 1."""
        misfits = [atom.arguments[0] for atom in self.whole.atoms if atom.operation in ("square", "abs")]
        misfits += [each.squares for each in self.whole.priorities if each.squares is not None]
        size = max((float(np.abs(each.constant).max(initial=0.0)) for each in misfits), default=0.0)
        return size if 0 < size < _FAINT**0.5 else 1.0

    def exact(self, values: Floats) -> Floats:
        """A solver that sees no slope leaves an `abs` far above its argument, which makes the objective fainter."""
        plain = self.lifted.completed(values)[: self.lifted.count]
        if not np.isfinite(exact := self.whole.completed(plain)).all():
            exact = plain
        if self.level:
            column, terms, constant = self.level
            exact[column] = max((terms.dot(exact) + constant).min(initial=self.program.upper[column]), 0.0)
        return exact

    def at(self, found: Answer) -> float:
        """The size of the objective's terms, or 0 if they may be what a solver leaves of 0."""
        assert found.values is not None
        program, lifted, values = self.program, self.lifted, self.exact(found.values)
        is_gain, size = program.objective_at(values) < 0, program.objective_size(values)
        is_real = ~lifted.computed & ~program.integer & (program.lower < program.upper)
        errors = is_real * (_NOISE * self.data + (0.0 if is_gain else _FLAT) * np.abs(values))
        for atom in self.whole.atoms:
            if atom.groups is not None:
                terms = atom.arguments[0].at(values)
                moves = magnitudes(atom.arguments[0].terms).dot(propagated_errors(lifted, values, errors))
                low, high = (np.maximum.reduceat(each, atom.groups[:-1]) for each in (terms - moves, terms + moves))
                errors[atom.start : atom.start + atom.count] = high - low
        if self.level:
            column, sums, constant = self.level
            moves = magnitudes(sums).dot(propagated_errors(lifted, values, errors))
            errors[column] = values[column] - (sums.dot(values) + constant - moves).min(initial=values[column])
        is_sure = objective_error(lifted, lifted.completed(values), errors) < size / 2
        return size if is_sure and (is_gain or self.data < 1 or not found.receding) else 0.0

    def scaling(self, size: float) -> Scaling:
        """A level, or a `max` that is a term of the objective, is as faint, and takes the unit along with its rows."""
        program, unit = self.program, float(power_of_two(np.array(size)))
        is_faint = np.zeros(len(program.cost), dtype=bool)
        for atom in self.whole.atoms:
            is_faint[atom.start : atom.start + atom.count] = atom.groups is not None
        for atom in self.lifted.atoms:
            for argument in atom.arguments:
                is_faint[argument.terms.columns] = False
        is_faint = (program.cost != 0) & (is_faint | bool(self.level))
        rows = np.where(magnitudes(program.rows).dot(1.0 * is_faint) > 0, 1 / unit, 1.0)
        return Scaling(rows, np.where(is_faint, unit, 1.0), 1 / unit)


def challenged(solve: Method, whole: Program, program: MatrixProgram, task: Task, found: Answer) -> Answer:
    """A tiny optimum that was taken for 0, or is that of a convex program. A brief solve in its unit may beat it."""
    if not task.atoms or found.values is None or found.status != "optimal":
        return found
    most = _TINY * min(1.0, float(objective_weights(program).max(initial=0.0)))
    if not program.objective_size(found.values) < most:
        return found
    sizing = _Sizing(whole, program, Lifted(program.relaxed(), task.atoms))
    if task.sample is None and sizing.at(found) > 0:
        return found
    for _ in range(_CHALLENGES):
        assert found.values is not None
        size, rounded = program.objective_size(start := sizing.exact(found.values)), snapped(program, task.atoms, found)
        is_zero = rounded.values is not None and program.objective_size(sizing.exact(rounded.values)) < size / _GLARING
        if is_zero or not (_LEAST < size < most and task.controls.seconds_left):
            break
        scaling, controls = sizing.scaling(size), Controls.of(min(_BRIEF, task.controls.seconds_left))
        own = replace(task, sample=None if task.sample is None else task.sample / scaling.columns, controls=controls)
        try:
            again = scaling.restore(solve(scaling.apply(program), own, start / scaling.columns))
        except SolverError:
            break
        if again.values is None:
            break
        better = sizing.exact(again.values)
        if not (gain := program.objective_at(start) - program.objective_at(better)) > 1e-7 * size:
            break
        if again.status == "limit" and program.objective_size(better) < size / _GLARING:
            again = replace(found, values=again.values)  # it was 0 after all, so the verdict stands
        found = replace(again, objective=program.objective_at(better), faint=True)
        if gain < (1 - _FAINT) * size:
            break
    return found


def _in_its_unit(solve: Method, sizing: _Sizing, task: Task, found: Answer, size: float) -> Answer:
    program = sizing.program
    for _ in range(_ROUNDS):
        assert found.values is not None
        scaling, start = sizing.scaling(size), sizing.exact(found.values)
        again = scaling.restore(solve(scaling.apply(program), task, start / scaling.columns))
        if again.values is None:
            return again if again.status == "unbounded" else Answer("limit", found.values, found.objective)
        found = replace(again, objective=program.objective_at(again.values), faint=True)
        size = sizing.at(found)
        if not task.controls.seconds_left or size < _LEAST or _FAINT < size * scaling.objective < _GLARING:
            break
    return found


def _underflows(lifted: Lifted, values: Floats) -> bool:
    try:
        with np.errstate(under="raise"):
            lifted.completed(values)
    except FloatingPointError:
        return True
    return False
