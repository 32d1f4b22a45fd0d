"""Checking a solution against the relations as they were written, by evaluating the model again on numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.problem import PIECEWISE, Origin, Problem, Sense
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.errors import ModelError, SolverError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.statements import relations, variables
from fuzzydsl.evaluate.statements.objectives import priorities
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.proofs.whole_numbers import broken_rows, integer_columns, steps_of
from fuzzydsl.solvers.solution import Solution
from fuzzydsl.syntax import nodes
from fuzzydsl.timings import stage
from fuzzydsl.values import coercion

_RELATIVE, _ABSOLUTE = 1e-6, 1e-7
# Where large terms cancel, a gap is judged against their size.
_OF_TERMS, _ROUNDING, _SMOOTH_ROUNDING = 1e-8, 1e-14, 1e-9
_OF_STEPS, _OF_DATA = 1e-2, 1e-4
_OF_A_GAP = 10.0  # tolerances, within which a closed gap may leave the optimum
_ADVICE = "the model may be badly scaled: centre the data or bring them nearer to 1, or try another `--solver`"


class _Checker:
    def __init__(self, problem: Problem, columns: Floats, solver: str) -> None:
        self._problem, self._values, self._solver = problem, columns, solver
        self._missed = _missed_by_whole_numbers(problem, columns)
        self._numbers = relations.measures_of_data(rows.origin for rows in problem.rows)

    def check(self, constraint: nodes.Constraint, frame: Frame) -> None:
        relations.impose(self, constraint, Scope(frame), self._numbers)

    @cached_property
    def sizes(self) -> Floats:
        """The size of each column. Nonlinear terms count, and so does the rounding inside `abs` and `max`."""
        sizes = np.abs(np.nan_to_num(with_atoms(self._problem.atoms, self._values.copy()), posinf=0, neginf=0))
        for steps in (each for each in self._problem.variables if each.is_recurrence):
            # The last may be 0, and has the rounding of all before it.
            sizes[steps.start : steps.stop] += _OF_STEPS * sizes[steps.start : steps.stop].max(initial=0.0)
        pieces = [atom for atom in self._problem.atoms if atom.operation in PIECEWISE]
        share = (_ROUNDING if len(pieces) == len(self._problem.atoms) else _SMOOTH_ROUNDING) / _OF_TERMS
        for atom in pieces:
            inside = magnitudes(atom.arguments[0].terms).dot(sizes) * share
            sizes[atom.start :][: atom.count] += (
                inside if atom.groups is None else np.maximum.reduceat(inside, atom.groups[:-1])
            )
        return sizes

    @cached_property
    def _most_slack(self) -> float:
        """Terms of 1e90 that cancel must not excuse a gap as large as the data. With no data, there is no scale."""
        problem = self._problem
        if any(atom.operation not in PIECEWISE for atom in problem.atoms):
            return np.inf  # a power of a bound is larger than any datum
        sums = [*problem.stated, *(each for atom in problem.atoms for each in atom.arguments)]
        sums += [each.value for each in problem.priorities]
        data = np.abs(np.concatenate([problem.lower, problem.upper, *(each.constant for each in sums)]))
        return _OF_DATA * max(float(data[np.isfinite(data)].max(initial=0.0)) or np.inf, 1.0)

    def slack_of(self, body: Affine) -> Floats:
        return np.minimum(_slack(body, self.sizes), self._most_slack)

    def require(self, origin: Origin, count: int, left: Crisp, sense: Sense, right: Crisp) -> None:
        if origin.name in self._missed:
            raise _breach(*self._missed[origin.name], self._solver)
        a, b = coercion.numbers(left), coercion.numbers(right)
        excess = np.abs(a - b) if sense == "==" else a - b if sense == "<=" else b - a
        if not excess.max() <= _ABSOLUTE and not (excess <= _tolerance(a, b)).all():
            slack = self._slack(origin, count, [(rows.origin, rows.body) for rows in self._problem.rows])
            self._judge(origin, excess <= _tolerance(a, b) + slack)

    def require_any(self, origin: Origin, count: int, alternatives: Sequence[Sequence[relations.Condition]]) -> None:
        some = np.zeros(count, dtype=bool)
        for number, conditions in enumerate(alternatives):
            every = np.ones(count, dtype=bool)
            for place, (smaller, larger, strict) in enumerate(conditions):
                a, b = coercion.numbers(smaller), coercion.numbers(larger)
                if strict:
                    every &= b - a > np.minimum(1e-12 * np.abs(b), 0.5)
                else:
                    slack = self._slack(origin, count, self._conditions(number, place))
                    every &= a - b <= _tolerance(a, b) + slack
            some |= every
        self._judge(origin, some)

    def alpha(self, origin: Origin, node: nodes.Expr, value: Crisp, tightens: bool) -> Crisp:
        return value

    def _conditions(self, number: int, place: int) -> list[tuple[Origin, Affine]]:
        chosen = (
            (each.origin, own) for each in self._problem.disjunctions for own in each.alternatives[number : number + 1]
        )
        return [(origin, own[place].body) for origin, own in chosen if place < len(own)]

    def _slack(self, origin: Origin, count: int, blocks: Iterable[tuple[Origin, Affine]]) -> Floats:
        """For each entry, a share of the terms of its own row."""
        family = [(own, body) for own, body in blocks if own.name == origin.name]
        slack = np.zeros(count)
        for own, body in [each for each in family if each[0].part == origin.part] or family:
            sizes = self.slack_of(body)
            if len(sizes) != count:
                by_name = dict(zip(map(own.entry_name, range(len(sizes))), sizes, strict=True))
                sizes = np.array([by_name.get(origin.entry_name(entry), 0.0) for entry in range(count)])
            slack = np.maximum(slack, sizes)
        return slack

    def _judge(self, origin: Origin, held: Bools) -> None:
        if not held.all():
            raise _breach(origin, int(held.argmin()), self._solver)


def _breach(origin: Origin, entry: int, solver: str) -> SolverError:
    message = f"the answer from {solver} breaks `{origin.entry_name(entry)}`, so it is not reported"
    return SolverError(message, origin.span, help=_ADVICE)


def _missed_by_whole_numbers(problem: Problem, columns: Floats) -> dict[str, tuple[Origin, int]]:
    """For each constraint with a row of integers that does not hold exactly, the first such entry."""
    integer = integer_columns(problem.variables, len(columns))
    missed: dict[str, tuple[Origin, int]] = {}
    for rows in problem.rows if integer.any() else ():
        terms, limits = rows.body.terms, -rows.body.constant
        steps = steps_of(terms, integer)
        # A limit that is not on the grid, such as a level found by bisection, is met to the solver's tolerance.
        lower = limits - (np.inf if rows.sense == "<=" else 1e-3 * steps)
        upper = limits + (np.inf if rows.sense == ">=" else 1e-3 * steps)
        if (broken := broken_rows(terms, steps, lower, upper, columns)).any():
            missed.setdefault(rows.origin.name, (rows.origin, int(broken.argmax())))
    return missed


def verify(frame: Frame, problem: Problem, solution: Solution) -> tuple[float, ...]:
    """Check a solved frame, and return the objective's value at each priority. A breach is an error."""
    assert solution.values is not None
    with stage("verify"):
        checker = _Checker(problem, solution.values, solution.solver)
        variables.impose_kinds(checker, frame, problem)
        for constraint in frame.statements(nodes.Constraint):
            checker.check(constraint, frame)
        if (objective := frame.model.objective) is None or frame.omits_payoff:
            return ()
        achieved = tuple(float(coercion.numbers(key)[0]) + 0.0 for key in priorities(frame, objective))
        for priority, actual, claimed in zip(problem.priorities, achieved, solution.objective, strict=False):
            shortfall = claimed - actual if priority.maximize else actual - claimed
            if solution.status == "optimal":  # an answer that beats the optimum refutes it
                shortfall = max(shortfall, -shortfall / _OF_A_GAP)
            shortfall -= float(_tolerance(actual, claimed))
            if not shortfall <= 0 and not shortfall <= checker.slack_of(priority.value)[0]:
                message = (
                    f"{solution.solver} claims {claimed:.9g} for `{objective.name}`, but its answer gives {actual:.9g}"
                )
                raise SolverError(message, objective.span, help=_ADVICE)
        return achieved


def broken_relations(frame: Frame, problem: Problem, columns: Floats) -> list[str]:
    """The constraints that do not hold in a solved frame."""
    broken = []
    for constraint in frame.statements(nodes.Constraint):
        try:
            _Checker(problem, columns, "").check(constraint, frame)
        except (SolverError, ModelError):  # it may be undefined there
            broken.append(constraint.name)
    return broken


def verify_rows(problem: Problem, columns: Floats, solution: Solution) -> tuple[float, ...]:
    """The same as `verify`, for a problem that no model file says. The atoms' columns must be worked out."""

    def holds(body: Affine) -> Bools:
        """Whether each entry is at least 0."""
        return body.at(columns) >= -_tolerance(body.constant, 0.0) - _slack(body, columns)

    for missed in _missed_by_whole_numbers(problem, columns).values():
        raise _breach(*missed, solution.solver)
    tests = [(rows.origin, holds(rows.body)) for rows in problem.rows if rows.sense != "<="]
    tests += [(rows.origin, holds(-rows.body)) for rows in problem.rows if rows.sense != ">="]
    for disjunction in problem.disjunctions:
        each = [[c.body.at(columns) > 0 if c.strict else holds(c.body) for c in a] for a in disjunction.alternatives]
        tests.append((disjunction.origin, np.any([np.all(conditions, axis=0) for conditions in each], axis=0)))
    for priority, claimed in zip(problem.priorities, solution.objective, strict=True):
        tests.append((priority.origin, holds((priority.value - claimed) * (1 if priority.maximize else -1))))
    for origin, held in tests:
        if not held.all():
            raise _breach(origin, int(held.argmin()), solution.solver)
    return tuple(float(priority.value.at(columns)[0]) + 0.0 for priority in problem.priorities)


def _tolerance(left: Floats | float, right: Floats | float) -> Floats:
    return _RELATIVE * np.maximum(np.abs(left), np.abs(right)) + _ABSOLUTE


def _slack(body: Affine, columns: Floats) -> Floats:
    return _OF_TERMS * np.nan_to_num(body.terms.row_sums(np.abs(body.terms.weights * columns[body.terms.columns])))
