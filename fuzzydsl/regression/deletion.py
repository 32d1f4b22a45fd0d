"""Leave-one-out of a separable LP, which is compiled once and then solved on a few of its rows.

    minimise  sum_i c_i'x + sum_k w_k |a_k'x + b_k|     subject to  g_r'x + h_r <= 0

Each residual `k` belongs to a row of data, and so do most constraints. The optimum of a similar fit is an anchor. Keep
the residuals and constraints that are near it, give the others the sign that they have there, and drop the other
constraints. That can only lower the objective. If at its optimum every sign still holds, and every constraint, then
it is the optimum of the whole fold. Otherwise take in those that failed, and solve again.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined
from fuzzydsl.crisp.problem import Problem, Rows
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, owners_of
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.regression.estimability import lone_rows
from fuzzydsl.regression.fitting import design_of, predictions
from fuzzydsl.regression.separability import row_terms
from fuzzydsl.run.compiling import Compiled, compile_problem
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import Hint, Run
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.value import expand

_NEAR_A_COLUMN, _MOST_ROUNDS = 3, 8
_ROUNDING = 1e-12
_NOBODY = -1


@dataclass(frozen=True)
class _View:
    """How some expressions stand at the anchor."""

    signs: Floats
    places: Ints  # 0 for the nearest to 0, and for those that are always kept
    rounding: Floats


@dataclass(frozen=True)
class _Expressions:
    """Residuals or constraints, each with its row of data."""

    body: Affine
    owners: Ints

    def seen_from(self, anchor: Floats, are_residuals: bool) -> _View:
        terms, values = self.body.terms, self.body.at(anchor)
        sizes = terms.with_entries(terms.columns, np.abs(terms.weights))
        rounding = _ROUNDING * (sizes.dot(np.abs(anchor)) + np.abs(self.body.constant))
        totals = sizes.column_sums(np.ones(len(values)), len(anchor))
        gaps = np.abs(values) if are_residuals else -values
        distances = gaps / (sizes.dot(1 / np.where(totals > 0, totals, 1.0)) + 1e-100)
        places = np.argsort(np.argsort(np.where(self.owners == _NOBODY, np.inf, distances), kind="stable"))
        places[(self.owners == _NOBODY) | (gaps <= rounding)] = 0
        return _View(np.where(values > 0, 1.0, -1.0), places, rounding)

    def chosen(self, kept: Bools, problem: Problem) -> Affine:
        part = self.body.take(np.flatnonzero(kept))
        return Affine(problem, part.terms, part.constant)


@dataclass(frozen=True)
class Deletions:
    """A separable LP, split by its rows of data. The objective is to be minimised."""

    compiled: Compiled
    size: int  # of the variables' columns
    costs: SparseRows
    weights: Floats
    residuals: _Expressions
    constraints: _Expressions
    lone: Bools  # the rows whose estimates the others may not determine

    @staticmethod
    def of(run: Run) -> Deletions | None:
        """The fit's LP, split by its rows of data; or None if the fit is not a separable LP."""
        whole, solution = run.frame, run.solution
        if solution is None or solution.problem_class != "LP":
            return None
        if (generator := row_terms(whole)) is None:
            return None
        compiled = compile_problem(whole)
        frame, problem, table = compiled.frame, compiled.problem, design_of(whole).table
        rows = loops.expanded(Scope(frame), generator.loops)
        terms = Affine.of(problem, expand(coercion.crisp(rows.evaluate(generator.item)), table.size))
        terms = (terms if table.weights is None else terms * table.weights).merged()
        entries = (-terms if problem.priorities[0].maximize else terms).terms
        size = sum(variable.stop - variable.start for variable in problem.variables)
        is_absolute, arguments = entries.columns >= size, [atom.arguments[0] for atom in problem.atoms]
        is_convex = all(atom.operation == "abs" for atom in problem.atoms) and (entries.weights[is_absolute] > 0).all()
        bodies = [*arguments, *(block.body for block in problem.rows)]
        if problem.disjunctions or table.parts or not is_convex or any((e.terms.columns >= size).any() for e in bodies):
            return None
        implied = (block for block in problem.rows if block.origin.name not in whole.model.declarations)
        if problem.lazy_rows or not all(block.structural or block.origin.index.codes for block in implied):
            return None  # which row of data asks for them is not known
        body = _stacked(problem, arguments).take(entries.columns[is_absolute] - size)
        residuals = _Expressions(body, owners_of(entries.counts)[is_absolute])
        sides = [
            (block, sign) for block in problem.rows for sign in {"<=": [1], ">=": [-1], "==": [1, -1]}[block.sense]
        ]
        owners = np.concatenate([np.arange(0), *(_owners(block, table.captions) for block, _ in sides)])
        constraints = _Expressions(_stacked(problem, [block.body * sign for block, sign in sides]), owners)
        costs, weights = entries.keeping(~is_absolute), entries.weights[is_absolute]
        return Deletions(compiled, size, costs, weights, residuals, constraints, lone_rows(design_of(whole)))

    def around(self, hint: Hint) -> WarmStartedDeletions | None:
        """The LP as seen from the optimum of a similar fit; None if the hint is from a fit with other terms."""
        anchor = np.concatenate(list(hint.values()))
        if len(anchor) != self.size:
            return None
        residuals, constraints = self.residuals.seen_from(anchor, True), self.constraints.seen_from(anchor, False)
        gradient = self.costs.column_sums(np.ones(len(self.costs)), self.size)
        gradient += self.residuals.body.terms.column_sums(self.weights * residuals.signs, self.size)
        return WarmStartedDeletions(self, anchor, gradient, residuals, constraints)


@dataclass(frozen=True)
class WarmStartedDeletions:
    """Deletions of single rows, each solved near the optimum of a similar fit."""

    whole: Deletions
    anchor: Floats
    gradient: Floats  # of the whole objective, with every residual at its sign
    residuals: _View
    constraints: _View

    def predicted(self, row: int, context: Context) -> Quantity | None:
        """A row's estimate by the fit without it. None leaves the verdict to an ordinary fit."""
        if self.whole.lone[row] or (columns := self._solved(row, context)) is None:
            return None
        compiled = self.whole.compiled
        frame = compiled.solved(np.append(columns, np.zeros(compiled.problem.column_count - len(columns))))
        x = frame.value("x")
        assert isinstance(x, Array)
        return predictions(frame, x.along_first(np.array([row])))

    def _solved(self, row: int, context: Context) -> Floats | None:
        whole, residuals, constraints = self.whole, self.residuals, self.constraints
        is_absolute, is_constraint = whole.residuals.owners != row, whole.constraints.owners != row
        width = _NEAR_A_COLUMN * whole.size + 10
        near, binding = residuals.places < 2 * width, constraints.places < width
        for _ in range(_MOST_ROUNDS):
            problem = self._relaxed(row, near & is_absolute, binding & is_constraint)
            start = np.append(self.anchor, np.zeros(problem.column_count - whole.size))
            solution = context.solve_problem(problem, context.settings, start)
            if solution.status == "optimal" and solution.values is not None:
                point = solution.values[: whole.size]
                turned = is_absolute & ~near & (residuals.signs * whole.residuals.body.at(point) < -residuals.rounding)
                broken = is_constraint & ~binding & (whole.constraints.body.at(point) > constraints.rounding)
                if not turned.any() and not broken.any():
                    return point
                if turned.sum() + broken.sum() <= width:
                    near, binding = near | turned, binding | broken
                    continue
            elif solution.status != "unbounded":
                return None
            width *= 2
            near, binding = near | (residuals.places < 2 * width), binding | (constraints.places < width)
        return None

    def _relaxed(self, row: int, near: Bools, binding: Bools) -> Problem:
        whole, size, full = self.whole, self.whole.size, self.whole.compiled.problem
        problem = Problem(full.name, origin := full.priorities[0].origin)
        problem.variables, problem.lower, problem.upper = full.variables, full.lower[:size], full.upper[:size]
        unsigned = np.flatnonzero(near | (whole.residuals.owners == row))
        slopes = whole.weights[unsigned] * self.residuals.signs[unsigned]
        gradient = self.gradient - whole.residuals.body.terms.take(unsigned).column_sums(slopes, size)
        gradient -= whole.costs.take(np.array([row])).column_sums(np.ones(1), size)
        gradient[np.abs(gradient) <= _ROUNDING * np.abs(self.gradient)] = 0
        if count := int(near.sum()):
            problem.add_atom("abs", [whole.residuals.chosen(near, problem)], (np.zeros(count), np.full(count, np.inf)))
        if binding.any():
            rows = whole.constraints.chosen(binding, problem)
            problem.add_rows(replace(origin, name=f"{origin.name}_rows"), rows, "<=")
        costs = SparseRows.from_dense(np.concatenate([gradient, whole.weights[near]])[None])
        problem.add_priority(origin, Affine(problem, costs, np.zeros(1)), maximize=False)
        return problem


def _stacked(problem: Problem, parts: list[Affine]) -> Affine:
    return Affine.of(problem, joined(parts or [np.zeros(0)]))


def _owners(block: Rows, members: np.ndarray) -> Ints:
    index = block.origin.index
    return index.codes[0] if index.members and index.members[0] is members else np.full(len(block.body), _NOBODY)
