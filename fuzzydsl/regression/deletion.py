"""Leave-one-out of a separable LP, which is compiled once and then solved on a few of its rows.

    minimise  sum_i c_i'x + sum_k w_k |a_k'x + b_k|     subject to  g_r'x + h_r <= 0

Each kink `k` belongs to a row of data, and so do most constraints. Without one row the optimum moves little. So keep
the kinks and constraints that are near it, give the other kinks the sign that they have there, and drop the other
constraints. That can only lower the objective. If at its optimum every sign still holds, and every constraint, then
it is the optimum of the whole fold. Otherwise take in those that failed, and solve again.
"""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined
from fuzzydsl.crisp.problem import Problem, Rows
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, owners_of
from fuzzydsl.evaluate import loops
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.regression.fitting import design_of, predictions
from fuzzydsl.regression.separability import row_terms
from fuzzydsl.run.compiling import compile_problem
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import Run
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.value import expand

_NEAR_A_COLUMN, _MOST_ROUNDS = 3, 8
_ROUNDING = 1e-12
_NOBODY = -1


@dataclass(frozen=True)
class _Expressions:
    """Kinks or constraints, each with its row of data, and how it stands at the optimum of the whole fit."""

    body: Affine
    owners: Ints
    signs: Floats
    places: Ints  # 0 for the nearest to 0, and for those that are always kept
    rounding: Floats

    @staticmethod
    def of(body: Affine, owners: Ints, point: Floats) -> _Expressions:
        terms, values = body.terms, body.at(point)
        sizes = terms.with_entries(terms.columns, np.abs(terms.weights))
        rounding = _ROUNDING * (sizes.dot(np.abs(point)) + np.abs(body.constant))
        totals = sizes.column_sums(np.ones(len(body)), len(point))
        distances = np.abs(values) / (sizes.dot(1 / np.where(totals > 0, totals, 1.0)) + 1e-100)
        places = np.argsort(np.argsort(np.where(owners == _NOBODY, np.inf, distances), kind="stable"))
        places[(owners == _NOBODY) | (np.abs(values) <= rounding)] = 0
        return _Expressions(body, owners, np.where(values > 0, 1.0, -1.0), places, rounding)

    def chosen(self, kept: Bools, problem: Problem) -> Affine:
        part = self.body.take(np.flatnonzero(kept))
        return Affine(problem, part.terms, part.constant)


@dataclass(frozen=True)
class Deletions:
    """The `frame` has its variables as columns. The objective is to be minimised."""

    frame: Frame
    optimum: Floats
    costs: SparseRows
    gradient: Floats  # of the whole objective, with every kink at its sign
    weights: Floats
    kinks: _Expressions
    constraints: _Expressions

    @staticmethod
    def of(run: Run) -> Deletions | None:
        """None unless the fit is such an LP."""
        whole, solution = run.frame, run.solution
        if solution is None or solution.values is None or solution.problem_class != "LP":
            return None
        if (generator := row_terms(whole)) is None:
            return None
        frame = copy(whole)
        frame.values = dict(whole.values)
        problem, table = compile_problem(frame).problem, design_of(frame).table
        rows = loops.expanded(Scope(frame), generator.loops)
        terms = Affine.of(problem, expand(coercion.crisp(rows.evaluate(generator.item)), table.size)).merged()
        entries = (-terms if problem.levels[0].maximize else terms).terms
        size = sum(variable.stop - variable.start for variable in problem.variables)
        is_kink, arguments = entries.columns >= size, [atom.arguments[0] for atom in problem.atoms]
        is_convex = all(atom.operation == "abs" for atom in problem.atoms) and (entries.weights[is_kink] > 0).all()
        bodies = [*arguments, *(block.body for block in problem.rows)]
        if problem.choices or table.parts or not is_convex or any((e.terms.columns >= size).any() for e in bodies):
            return None
        optimum, costs, weights = solution.values[:size], entries.keeping(~is_kink), entries.weights[is_kink]
        body = _stacked(problem, arguments).take(entries.columns[is_kink] - size)
        kinks = _Expressions.of(body, owners_of(entries.counts)[is_kink], optimum)
        gradient = costs.column_sums(np.ones(table.size), size) + body.terms.column_sums(weights * kinks.signs, size)
        sides = [
            (block, sign) for block in problem.rows for sign in {"<=": [1], ">=": [-1], "==": [1, -1]}[block.sense]
        ]
        owners = np.concatenate([np.arange(0), *(_owners(block, table.members) for block, _ in sides)])
        constraints = _Expressions.of(_stacked(problem, [block.body * sign for block, sign in sides]), owners, optimum)
        return Deletions(frame, optimum, costs, gradient, weights, kinks, constraints)

    def predicted(self, row: int, context: Context) -> Quantity | None:
        """A row's estimate by the fit without it. None leaves the verdict to an ordinary fit."""
        if (columns := self._solved(row, context)) is None:
            return None
        frame = copy(self.frame)
        frame.values = dict(frame.values)
        x = frame.value("x")
        assert frame.problem is not None and isinstance(x, Array)
        frame.adopt(np.pad(columns, (0, frame.problem.column_count - len(columns))))
        return predictions(frame, x.along_first(np.array([row])))

    def _solved(self, row: int, context: Context) -> Floats | None:
        kinks, constraints, width = self.kinks, self.constraints, _NEAR_A_COLUMN * len(self.optimum) + 10
        near, binding = kinks.places < width, constraints.places < width
        is_kink, is_constraint = kinks.owners != row, constraints.owners != row
        for _ in range(_MOST_ROUNDS):
            problem = self._relaxed(row, near & is_kink, binding & is_constraint)
            start = np.pad(self.optimum, (0, problem.column_count - len(self.optimum)))
            solution = context.solve_problem(problem, context.settings, start)
            if solution.status == "optimal" and solution.values is not None:
                point = solution.values[: len(self.optimum)]
                turned = is_kink & ~near & (kinks.signs * kinks.body.at(point) < -kinks.rounding)
                broken = is_constraint & ~binding & (constraints.body.at(point) > constraints.rounding)
                if not turned.any() and not broken.any():
                    return point
                if turned.sum() + broken.sum() <= width:
                    near, binding = near | turned, binding | broken
                    continue
            elif solution.status != "unbounded":
                return None
            width *= 2
            near, binding = near | (kinks.places < width), binding | (constraints.places < width)
        return None

    def _relaxed(self, row: int, near: Bools, binding: Bools) -> Problem:
        whole, size = self.frame.problem, len(self.optimum)
        assert whole is not None
        problem, origin = Problem(whole.name, whole.levels[0].origin), whole.levels[0].origin
        problem.variables, problem.lower, problem.upper = whole.variables, whole.lower[:size], whole.upper[:size]
        unsigned = np.flatnonzero(near | (self.kinks.owners == row))
        slopes = self.weights[unsigned] * self.kinks.signs[unsigned]
        gradient = self.gradient - self.kinks.body.terms.take(unsigned).column_sums(slopes, size)
        gradient -= self.costs.take(np.array([row])).column_sums(np.ones(1), size)
        gradient[np.abs(gradient) <= _ROUNDING * np.abs(self.gradient)] = 0
        if count := int(near.sum()):
            problem.add_atom("abs", [self.kinks.chosen(near, problem)], (np.zeros(count), np.full(count, np.inf)))
        if binding.any():
            problem.add_rows(
                replace(origin, name=f"{origin.name}_rows"), self.constraints.chosen(binding, problem), "<="
            )
        costs = SparseRows.from_dense(np.concatenate([gradient, self.weights[near]])[None])
        problem.add_level(origin, Affine(problem, costs, np.zeros(1)), maximize=False)
        return problem


def _stacked(problem: Problem, parts: list[Affine]) -> Affine:
    return Affine.of(problem, joined(parts or [np.zeros(0)]))


def _owners(block: Rows, members: np.ndarray) -> Ints:
    index = block.origin.index
    return index.codes[0] if index.members and index.members[0] is members else np.full(len(block.body), _NOBODY)
