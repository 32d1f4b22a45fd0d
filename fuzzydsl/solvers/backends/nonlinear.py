"""Ipopt and SCIP as back ends. Each leads the search, and calls on the other and on HiGHS to settle what it cannot."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np

from fuzzydsl.crisp.problem import PIECEWISE
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.arrays import matrix_of, violation
from fuzzydsl.solvers.backends.base import Backend
from fuzzydsl.solvers.backends.choosing import has_ipopt
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.smooth.collinear import solve_whitened
from fuzzydsl.solvers.methods.smooth.continuous import solve_continuous
from fuzzydsl.solvers.methods.smooth.faint import challenged, magnified
from fuzzydsl.solvers.methods.smooth.fractional import solve_fractional
from fuzzydsl.solvers.methods.smooth.incumbent import objective_weights
from fuzzydsl.solvers.methods.smooth.log_sums import solve_log_sums
from fuzzydsl.solvers.methods.smooth.mixed_integer import solve_mixed, solve_with_pieces
from fuzzydsl.solvers.methods.smooth.pricing import repriced
from fuzzydsl.solvers.methods.smooth.search import TUNINGS, LocalSearch, Task
from fuzzydsl.solvers.methods.smooth.snapping import snapped
from fuzzydsl.solvers.methods.smooth.starts import starts
from fuzzydsl.solvers.program import Program, atom_columns
from fuzzydsl.solvers.reductions.origin import translation

# SCIP's seconds of the processor on a program that is not convex: after Ipopt's starts, and where SCIP leads.
_BRIEF, _THOROUGH = 1.5, 60.0
_CANCELLED = 100  # the ratio of an objective's constant to its value
_FINEST = 2e-12  # of that constant
_ROUNDING, _BREACHED = 1e-15, 1e-7  # of a row's terms, counted from 0 and from a far origin
_OPEN_GAPS = 3  # after so many in one run, as in a search over disjunctions, the result is `local` anyway


@dataclass(frozen=True)
class _Nonlinear(Backend):
    is_hasty: bool = False
    _open: list[Answer] = field(default_factory=list)

    tie = 1e-8

    def hasty(self) -> Backend:
        return replace(self, named=False, is_hasty=True, _open=[])

    def solve(self, program: Program, hint: Floats | None) -> Answer:
        matrix = matrix_of(program)
        with np.errstate(all="ignore"):
            task = self._task(program, matrix)
            if tried := solve_with_pieces(matrix, program.atoms, task, hint):
                return tried
            ratio = None if self.named else solve_fractional(matrix, task)
            answer = ratio or self._refined(program, matrix, task, hint)
            answer = snapped(matrix, task.atoms, repriced(matrix, task, answer) if self.duals else answer)
        if answer.local:
            self._open.append(Answer("limit"))
        return answer

    def _refined(self, program: Program, matrix: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
        answer = solve_whitened(self._with_log_sums, matrix, task, hint)
        answer = self._translated(matrix, task, answer)
        if shift := _cancelling(program, matrix, answer):
            return self._shifted(matrix, task, answer, shift)
        answer = magnified(self._solve, program, matrix, task, answer)
        return challenged(self._solve, program, matrix, task, answer)

    def _with_log_sums(self, matrix: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
        return solve_log_sums(self._solve, matrix, task, hint) or self._solve(matrix, task, hint)

    def _translated(self, matrix: MatrixProgram, task: Task, first: Answer) -> Answer:
        """Solve again from a far origin, if the terms read only the last digits of the variables."""
        is_open = first.status == "limit" or first.local
        is_inexact = first.values is not None and violation(matrix, first.values) > _ROUNDING
        if not (is_open or is_inexact) or (moved := translation(matrix, task.atoms, first.values)) is None:
            return first
        sample, hint = (None if each is None else each - moved.origin for each in (task.sample, first.values))
        near = moved.apply(matrix)
        # A row's tolerance is a share of its terms, which may be all that the objective reads.
        is_breached = is_inexact and hint is not None and violation(near, hint) > _BREACHED
        fallback = Answer("limit", bound=first.bound) if is_breached else first
        if not (is_open or is_breached) or not task.controls.seconds_left:
            return fallback
        found = moved.restore(self._solve(near, replace(task, atoms=moved.atoms, sample=sample), hint))
        if found.status != "limit" and not found.local and (found.status != "infeasible" or fallback.values is None):
            return found
        return min(
            fallback, found, key=lambda each: np.inf if each.values is None else matrix.objective_at(each.values)
        )

    def _shifted(self, matrix: MatrixProgram, task: Task, first: Answer, shift: float) -> Answer:
        """Solve again with a fixed column that costs the shift, so that tolerances are shares of what is left."""
        assert first.values is not None
        found = self._solve(matrix.with_columns(np.ones(1), np.ones(1), shift), task, np.append(first.values, 1.0))
        bound = None if found.bound is None else found.bound - shift
        if found.values is None:
            return replace(first, status="limit", row_duals=None, bound=bound)
        return replace(found, values=found.values[:-1], objective=matrix.objective_at(found.values[:-1]), bound=bound)

    def _task(self, program: Program, matrix: MatrixProgram) -> Task:
        raise NotImplementedError

    def _solve(self, matrix: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
        raise NotImplementedError

    @property
    def _brief(self) -> float:
        return _BRIEF if len(self._open) < _OPEN_GAPS and not self.is_hasty else 0.0


class Ipopt(_Nonlinear):
    classes = ("LP", "QP", "NLP")

    def _task(self, program: Program, matrix: MatrixProgram) -> Task:
        scip = {name: value for name, value in self.options.items() if "/" in name}
        ipopt = {name: value for name, value in self.options.items() if name not in scip}
        controls, work = Controls.of(self.deadline.remaining), 0.0 if self.named else self._brief
        return Task(program.smooth, _sample(program, matrix), controls, ipopt, scip, work)

    def _solve(self, matrix: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
        if self.named and not task.atoms and (matrix.lower < matrix.upper).any():
            search = LocalSearch(matrix, task)
            for start, tuning in zip(starts(matrix, (), hint, convex=True), TUNINGS, strict=False):
                if (found := search.by_ipopt(start, tuning)) or search.ended:
                    return search.answer(closed=found is not None)
        return solve_continuous(matrix, task, hint)


class Scip(_Nonlinear):
    classes = ("LP", "MILP", "QP", "MIQP", "NLP", "MINLP")

    def _task(self, program: Program, matrix: MatrixProgram) -> Task:
        from fuzzydsl.solvers.backends.scip.runner import checked_options

        if self.is_hasty or not (self.named or program.has_integers):
            work = 3 * self._brief  # with no starts before it
        else:
            work = math.inf if program.convex or self.deadline.remaining or "limits/time" in self.options else _THOROUGH
        controls = Controls.of(self.deadline.remaining)
        ipopt: dict[str, object] | None = {} if has_ipopt() else None
        return Task(program.smooth, _sample(program, matrix), controls, ipopt, checked_options(self.options), work)

    def _solve(self, matrix: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
        from fuzzydsl.solvers.backends.scip.runner import run_scip

        if matrix.integer.any():
            return solve_mixed(matrix, task, hint)
        if task.sample is not None and self.named:
            # Its point has no multipliers, so it is the start of a method that has.
            work = _BRIEF if task.atoms or matrix.squares else math.inf
            claim = run_scip(matrix, task.controls.seconds_left, task.atoms, options=task.scip, work=work)
            hint = hint if claim is None or claim.values is None else claim.values
        return solve_continuous(matrix, task, hint)


def _cancelling(program: Program, matrix: MatrixProgram, answer: Answer) -> float:
    """The objective's constant if it all but cancels the rest, less a share that keeps rounding small; otherwise 0."""
    if program.convex or answer.status != "optimal" or answer.local or answer.values is None or not program.priorities:
        return 0.0
    priority, weights = program.priorities[0], objective_weights(matrix)
    loss, constant = priority.loss(answer.values), priority.sign * float(priority.value.constant[0])
    is_zero = abs(loss) <= _FINEST * abs(constant)  # then only a term's weight gives the objective a size
    if abs(constant) <= _CANCELLED * (weights[weights > 0].min(initial=1.0) if is_zero else abs(loss)):
        return 0.0
    return constant + math.copysign(1e-6 * constant, loss)


def _sample(program: Program, matrix: MatrixProgram) -> Floats | None:
    """A point strictly inside the bounds of a convex program, at which no argument is 0 by chance."""
    if not program.convex:
        return None
    lower, upper = matrix.lower, matrix.upper
    shares = np.random.default_rng(0).uniform(0.4, 0.6, len(lower))
    inside = lower + np.minimum(upper - lower, 2.0) * shares
    point = np.where(np.isfinite(lower), inside, np.minimum(upper, 2.0) - 2 * shares)
    for atom in program.atoms:
        point, own = replace(program, atoms=(atom,)).completed(point), atom_columns(atom)
        point[own] = np.where(np.isnan(point[own]), 1.0, point[own])  # a root is positive wherever it is defined
        if atom.operation in PIECEWISE:  # where a `max` is flat, only its epigraph has an inside
            point[own] += 1e-7 * (np.abs(point[own]) + (point[own] == 0))
    return point
