"""Checking a solution against the relations as they were written, by evaluating the model again on numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.crisp.problem import Origin, Problem, Sense
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.evaluate import relations
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.run.compiling import constraints_of, objective_keys
from fuzzydsl.solvers.solution import Solution
from fuzzydsl.syntax import nodes
from fuzzydsl.timings import stage
from fuzzydsl.values import coercion

_RELATIVE, _ABSOLUTE = 1e-6, 1e-7
# Where large terms cancel, a gap is judged against their size.
_OF_TERMS = 1e-8
_ADVICE = "the model may be badly scaled: bring the data nearer to 1, or try another `--solver`"


@dataclass(frozen=True)
class _Checker:
    problem: Problem
    columns: Floats
    solver: str

    def require(self, origin: Origin, count: int, left: Crisp, sense: Sense, right: Crisp) -> None:
        a, b = coercion.numbers(left), coercion.numbers(right)
        excess = np.abs(a - b) if sense == "==" else a - b if sense == "<=" else b - a
        if not excess.max() <= _ABSOLUTE:
            self._judge(origin, lambda slack: excess <= _tolerance(a, b) + slack)

    def choose(self, origin: Origin, count: int, alternatives: Sequence[Sequence[relations.Condition]]) -> None:
        def holds(slack: float) -> Bools:
            some = np.zeros(count, dtype=bool)
            for conditions in alternatives:
                every = np.ones(count, dtype=bool)
                for smaller, larger, strict in conditions:
                    a, b = coercion.numbers(smaller), coercion.numbers(larger)
                    every &= b - a > 1e-12 * np.abs(b) if strict else a - b <= _tolerance(a, b) + slack
                some |= every
            return some

        self._judge(origin, holds)

    def level(self, origin: Origin, node: nodes.Expr, value: Crisp, tightens: bool) -> Crisp:
        return value

    def _judge(self, origin: Origin, holds: Callable[[float], Bools]) -> None:
        if holds(0.0).all():
            return
        bodies = [rows.body for rows in self.problem.rows if rows.origin.name == origin.name]
        if not (held := holds(_slack(bodies, self.columns))).all():
            message = f"the answer from {self.solver} breaks `{origin.entry_name(int(held.argmin()))}`"
            raise SolverError(f"{message}, so it is not reported", origin.span, help=_ADVICE)


def verify(frame: Frame, problem: Problem, solution: Solution) -> tuple[float, ...]:
    """Adopt the solution and return the objective's levels as they follow from the variables. A breach is an error."""
    assert solution.values is not None
    with stage("verify"):
        frame.adopt(solution.values)
        checker = _Checker(problem, solution.values, solution.solver)
        for constraint in constraints_of(frame):
            relations.impose(checker, constraint, Scope(frame))
        if (objective := frame.model.objective) is None:
            return ()
        achieved = tuple(float(coercion.numbers(key)[0]) + 0.0 for key in objective_keys(frame, objective))
        for level, actual, claimed in zip(problem.levels, achieved, solution.objective, strict=False):
            shortfall = (claimed - actual if level.maximize else actual - claimed) - _tolerance(actual, claimed)
            if not shortfall <= 0 and not shortfall <= _slack([level.value], solution.values):
                message = (
                    f"{solution.solver} claims {claimed:.9g} for `{objective.name}`, but its answer gives {actual:.9g}"
                )
                raise SolverError(message, objective.span, help=_ADVICE)
        return achieved


def _tolerance(left: Floats | float, right: Floats | float) -> Floats:
    return _RELATIVE * np.maximum(np.abs(left), np.abs(right)) + _ABSOLUTE


def _slack(bodies: Iterable[Affine], columns: Floats) -> float:
    sizes = (body.terms.row_sums(np.abs(body.terms.weights * columns[body.terms.columns])) for body in bodies)
    return _OF_TERMS * max((float(np.nan_to_num(size).max(initial=0)) for size in sizes), default=0.0)
