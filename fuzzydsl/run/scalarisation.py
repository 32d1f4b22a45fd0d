"""A model with several objectives, compiled once and then solved many times for one weighted sum under ceilings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined, summed
from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.problem import Priority, Problem, Rows
from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.errors import Note, SolverError
from fuzzydsl.run.bisection import quietly
from fuzzydsl.run.compiling import Compiled
from fuzzydsl.run.execution import Run, Solver, concluded
from fuzzydsl.run.gaps import is_within_gap, with_later_priorities
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.lowering.recurrences import written_out
from fuzzydsl.solvers.proofs.whole_numbers import integer_columns, steps_of
from fuzzydsl.solvers.solution import RECEDING, Settings, Solution, Status
from fuzzydsl.values.payoff import Payoff

if TYPE_CHECKING:
    from fuzzydsl.run.context import Context

# Values of an objective tie if they differ by this share of its terms: after a linear solve, and after any other.
# A sum of integers has only the rounding of its own arithmetic.
_LINEAR_TIE, _SMOOTH_TIE, _INTEGER_TIE = 1e-9, 1e-6, 1e-13
_LEAST_COLUMN = 1e-3  # a column near 0 still carries a solver's rounding
# Two priorities in whole numbers are solved as one sum while it stays this far from the limits of rounding.
_LARGEST_MERGED = 1e8
_MOST_STEPS = 1e8  # in one coefficient. With more, a fractional step is only the last digit of the data.
_LARGEST_DEFINING = 1e6  # an equation with a real variable holds to a tolerance, in which larger weights could hide 1
_LAST_MOMENT = 0.1  # seconds before the deadline, in which a solver may already stop for it
APPROXIMATE = Note("limit", "the solver's options stopped it early; better plans may exist, and may dominate these")
_NOT_ATTAINED = Note(
    "not_attained",
    "an efficient plan can be approached but not reached, since a ranking's tie there breaks a constraint; "
    "this answer stays a small margin away",
)
_UNFINISHED = Note("limit", "a limit was reached before an efficient plan was proved")


@dataclass(frozen=True, eq=False)
class Subproblem:
    """Minimise each row of `weights` times the losses in turn, with no loss above its ceiling."""

    weights: Floats
    ceilings: Floats


@dataclass(frozen=True, eq=False)
class Unsolved(Exception):
    """A subproblem ended the search: it reached a limit, is unbounded, or shows that the model has no plan."""

    run: Run


class Scalarisation:
    """A loss is an objective without its constant, signed so that less is better. `solutions` are those so far.

    An objective that moves in steps, such as quarters or cents, is counted in them, so that its loss is whole.
    """

    def __init__(self, compiled: Compiled, context: Context, settings: Settings) -> None:
        self.compiled, self.problem, self.context, self.settings = compiled, compiled.problem, context, settings
        self.objectives = tuple(self.problem.priorities)
        self.maximize = np.array([each.maximize for each in self.objectives])
        self._values = Affine.of(self.problem, joined([each.value for each in self.objectives]))
        self._whole_columns = _whole_columns(self.problem)
        # The step of a recurrence shows only in the integers that it adds up.
        full = written_out(self.problem, self._values) if self._whole_columns.any() else None
        if full is not None and _steps(full.terms, self._whole_columns).all():
            self._values = full
        steps = _steps(terms := self._values.terms, self._whole_columns)
        self.is_whole, self._steps = steps > 0, np.where(steps > 0, steps, 1)
        weights = terms.weights / terms.spread(np.where(self.maximize, -self._steps, self._steps))
        terms = terms.with_entries(terms.columns, np.where(terms.spread(self.is_whole), weights.round(), weights))
        self._losses = Affine(self.problem, terms, np.zeros(len(terms)))
        sizes = terms.row_sums(np.abs(terms.weights))
        self.units = np.where(sizes > 0, sizes, 1)
        self.solutions: list[Solution] = []
        self.losses = np.zeros((0, len(self.objectives)))
        self._errors = np.zeros_like(self.losses)

    @property
    def is_approximate(self) -> bool:
        return any(solution.status == "limit" for solution in self.solutions)

    def tolerance(self, losses: Floats) -> Floats:
        """How far others may be from these losses, and still equal them. It is that of the plans with similar ones."""
        found = np.full(losses.shape, 0.5)
        for k in np.flatnonzero(~self.is_whole):
            order = self.losses[:, k].argsort()
            found[..., k] = np.interp(losses[..., k], self.losses[order, k], self._errors[order, k])
        return found

    def payoff_rows(self) -> Iterator[Floats | None]:
        """Each objective first and then the others in their order, so that every row is an efficient plan."""
        count = len(self.objectives)
        orders = [[k, *range(k), *range(k + 1, count)] for k in range(count)]
        return self.minimise([Subproblem(np.eye(count)[order], np.full(count, np.inf)) for order in orders])

    def payoff(self) -> Payoff:
        table = np.array([self._values.at(self._columns(each)) for each in self.solutions[: len(self.objectives)]])
        tolerance = self.tolerance(self.losses[: len(table)]).max(axis=0) * self._steps
        return Payoff(self.maximize, table + 0.0, tolerance, self.is_approximate)

    def minimise(self, subproblems: Sequence[Subproblem]) -> Iterator[Floats | None]:
        """The losses at each optimum, or None where the ceilings leave no plan."""
        tasks = [(*self._posed(each), self._start(each)) for each in subproblems]
        work = partial(_solve, self.context.solve_problem, quietly(self.settings))
        solutions = self.context.workers.map(work, tasks) if len(tasks) > 1 else map(work, tasks)
        for subproblem, (problem, _, _), solution in zip(subproblems, tasks, solutions, strict=True):
            if solution.status in ("optimal", "local"):
                yield self._record(subproblem, solution)
            elif is_within_gap(solution, self.settings) and monotonic() < self.context.deadline - _LAST_MOMENT:
                yield self._record(subproblem, replace(solution, notes=(APPROXIMATE,)))
            elif solution.status == "infeasible" and np.isfinite(subproblem.ceilings).any():
                yield None
            else:
                if solution.status != "limit":
                    problem, solution = self._diagnosed(solution.status) or (problem, solution)
                elif solution.values is not None:  # its note speaks of an answer
                    solution = replace(solution, notes=(_UNFINISHED,))
                # The point and the bound are those of a sum that the user never wrote.
                posed = replace(self.compiled, problem=problem)
                raise Unsolved(concluded(posed, replace(solution, values=None, objective=(), bound=None)))

    def plan(self, number: int) -> Run:
        """One of the solutions, checked against the model as it was written."""
        return concluded(self.compiled, replace(self.solutions[number], objective=(), bound=None))

    def _diagnosed(self, status: Status) -> tuple[Problem, Solution] | None:
        """The first objective that ends so by itself, as it was written, for a note in the user's own terms."""
        settings = replace(quietly(self.settings), diagnose=self.settings.diagnose)
        for objective in self.objectives:
            problem = copy(self.problem)
            problem.priorities = [_by_entry(objective)]
            if (solution := self.context.solve_problem(problem, settings, None)).status == status:
                return problem, solution
        return None

    def _posed(self, subproblem: Subproblem) -> tuple[Problem, list[Priority]]:
        """The problem, in which two priorities may be merged, and its priorities apart."""
        problem = copy(self.problem)
        ceilings = [
            Rows(self.objectives[k].origin, self._losses.take(np.array([k])) - ceiling, "<=", structural=True)
            for k, ceiling in enumerate(subproblem.ceilings)
            if np.isfinite(ceiling)
        ]
        problem.rows = [*problem.rows, *ceilings]
        problem.priorities = list(map(self._priority, self._merged(subproblem)))
        return problem, list(map(self._priority, subproblem.weights))

    def _priority(self, weights: Floats) -> Priority:
        if len(used := np.flatnonzero(weights)) == 1 and not self.is_whole[used[0]]:
            return _by_entry(self.objectives[used[0]])  # so that a note gives its value as the user knows it
        total = summed(self._losses * weights, np.array([0, len(weights)]))
        return Priority(self.objectives[int(weights.argmax())].origin, Affine.of(self.problem, total).merged(), False)

    def _merged(self, subproblem: Subproblem) -> Floats:
        """One step of the first priority outweighs the whole range of the second."""
        if len(subproblem.weights) != 2 or not self.is_whole.all():
            return subproblem.weights
        first, second = subproblem.weights
        least, most = self.problem.bounds_of(self._losses)
        if len(self.losses) >= len(self.objectives):
            least = self.losses.min(axis=0)
        most = np.minimum(most, subproblem.ceilings)
        factor = (most - least)[second > 0].sum() + 1
        size = np.maximum(np.abs(self.losses).max(axis=0, initial=0), self.units)
        return (factor * first + second)[None] if factor * (first @ size) < _LARGEST_MERGED else subproblem.weights

    def _start(self, subproblem: Subproblem) -> Floats | None:
        """The best plan so far that keeps to the ceilings."""
        allowed = np.flatnonzero((self.losses <= subproblem.ceilings).all(axis=1))
        if not len(allowed):
            return None
        return self.solutions[allowed[(self.losses[allowed] @ subproblem.weights[0]).argmin()]].values

    def _record(self, subproblem: Subproblem, solution: Solution) -> Floats:
        columns = self._columns(solution)
        terms, losses = self._losses.terms, self._losses.at(columns)
        sizes = magnitudes(terms).dot(np.maximum(np.abs(columns), _LEAST_COLUMN))
        if (broken := losses > subproblem.ceilings + np.where(self.is_whole, 0.5, _SMOOTH_TIE * sizes)).any():
            origin = self.objectives[int(broken.argmax())].origin
            message = f"`{solution.solver}` could not keep `{origin.entry_name(0)}` within a bound"
            raise SolverError(message, origin.span, help="rescale the objective, or try another `--solver`")
        if (np.count_nonzero(subproblem.weights, axis=1) > 1).any() or self.is_whole.any():
            # A value in such a note would be that of a sum or a count of steps, which the user never wrote.
            notes = (_NOT_ATTAINED if n.code == "not_attained" and n != RECEDING else n for n in solution.notes)
            solution = replace(solution, notes=tuple(notes))
        self.solutions.append(solution)
        errors = self._errors_at(columns, _LINEAR_TIE if solution.problem_class in ("LP", "MILP") else _SMOOTH_TIE)
        # Losses that tie share the larger error.
        is_tie = np.abs(self.losses - losses) <= np.maximum(self._errors, errors)
        shared = np.maximum(errors, self._errors.max(axis=0, where=is_tie, initial=0))
        self._errors = np.vstack([np.maximum(self._errors, is_tie * errors), shared])
        self.losses = np.vstack([self.losses, losses])
        return losses

    def _errors_at(self, columns: Floats, tie: float) -> Floats:
        """Of each loss. A term at exactly 0 has none, or an unused penalty would make all the plans tie."""
        terms, is_real = magnitudes(self._losses.terms), ~self._whole_columns
        # What a solver leaves in a variable near 0 is passed on by the atoms, in proportion to their slopes.
        noise = is_real * tie * _LEAST_COLUMN * np.random.default_rng(0).uniform(0.5, 1.5, len(columns))
        moved = [with_atoms(self.problem.atoms, columns + side * noise) - columns for side in (1, -1)]
        passed = np.nan_to_num(np.fmax(*np.abs(moved)), posinf=0.0)
        ties = np.where(terms.dot(1.0 * is_real) > 0, tie, _INTEGER_TIE)
        return np.maximum(ties * terms.dot(np.abs(columns)), terms.dot(passed * (columns != 0)))

    def _columns(self, solution: Solution) -> Floats:
        """The variables freed of the solver's rounding, and each atom worked out from them."""
        assert solution.values is not None
        columns = np.clip(solution.values, self.problem.lower, self.problem.upper)
        return with_atoms(self.problem.atoms, np.where(self._whole_columns, columns.round(), columns))


def _solve(solver: Solver, settings: Settings, task: tuple[Problem, list[Priority], Floats | None]) -> Solution:
    problem, priorities, start = task
    return with_later_priorities(solver(problem, settings, start), problem, priorities, settings, solver)


def _by_entry(objective: Priority) -> Priority:
    return replace(objective, origin=replace(objective.origin, name=objective.origin.entry_name(0)))


def _steps(terms: SparseRows, whole_columns: Bools) -> Floats:
    """The step of each objective, or 0 if it has none that a solver could tell."""
    steps = steps_of(terms, whole_columns)
    is_fine = terms.row_sums(1.0 * (np.abs(terms.weights) > _MOST_STEPS * terms.spread(steps))) > 0
    return np.where(terms.counts == 0, 1, np.where(is_fine & (steps < 1), 0, steps))


def _whole_columns(problem: Problem) -> Bools:
    """The integers, and what atoms and equations make of them."""
    whole, count = integer_columns(problem.variables, problem.column_count), 0
    equations = [rows.body for rows in problem.rows if rows.sense == "==" and whole.any()]
    while whole.sum() > count:
        count = whole.sum()
        for atom in problem.atoms:
            if atom.operation in ("max", "abs", "positive", "square", "product"):
                is_whole = all(_is_whole(each, whole).all() for each in atom.arguments)
                whole[atom.start : atom.start + atom.count] |= is_whole
        for body in equations:
            terms, sizes = body.terms, np.abs(body.terms.weights)
            is_open = ~whole[terms.columns]
            is_unfit = (sizes % 1 != 0) | (sizes > np.where(is_open, 1, _LARGEST_DEFINING))
            defines = (terms.row_sums(is_open + 2.0 * is_unfit) == 1) & (body.constant % 1 == 0)
            whole[terms.columns[terms.spread(defines)]] = True
    return whole


def _is_whole(value: Affine, whole_columns: Bools) -> Bools:
    terms = value.terms
    fractional = (terms.weights % 1 != 0) | ~whole_columns[terms.columns]
    return (terms.row_sums(fractional.astype(float)) == 0) & (value.constant % 1 == 0)
