"""From a model and its data to a crisp problem."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp, expanded, simplified, summed
from fuzzydsl.crisp.problem import Index, Origin, Problem, Sense, without_implied_bounds
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import Span
from fuzzydsl.evaluate.frame import Frame, RowPrices
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.statements import relations, variables
from fuzzydsl.evaluate.statements.objectives import maximizes, priorities
from fuzzydsl.syntax import nodes
from fuzzydsl.timings import stage
from fuzzydsl.values.labels import index_of
from fuzzydsl.values.ragged import Sets


@dataclass(frozen=True)
class AlphaUse:
    """A place where a relation is held at an alpha level."""

    constraint: str
    node: nodes.Expr
    value: Crisp


@dataclass
class RowCollector:
    """Collects comparisons as rows. Some alpha levels may be tried at other values: `written` ones by their
    constraint and node, and a variable one by its column."""

    problem: Problem
    written: Mapping[tuple[str, nodes.Expr], float] = field(default_factory=dict)
    variable: tuple[int, float] | None = None
    alphas: list[AlphaUse] = field(default_factory=list)

    def require(self, origin: Origin, count: int, left: Crisp, sense: Sense, right: Crisp) -> None:
        limit = right.constant if isinstance(right, Affine) else right
        self.problem.add_rows(origin, expanded(left - right, count), sense, limit=limit)

    def require_any(self, origin: Origin, count: int, alternatives: Sequence[Sequence[relations.Condition]]) -> None:
        self.problem.add_disjunction(origin, relations.bodies_of(alternatives, count))

    def alpha(self, origin: Origin, node: nodes.Expr, value: Crisp, tightens: bool) -> Crisp:
        self.alphas.append(AlphaUse(origin.name, node, value := simplified(value)))
        if (origin.name, node) in self.written:
            return np.array([self.written[origin.name, node]])
        if isinstance(value, Affine):
            if tightens and self.variable is not None and sole_column(value) == self.variable[0]:
                return np.array([self.variable[1]])
            self._keep_in_range(origin, value)
        return value

    def _keep_in_range(self, origin: Origin, level: Affine) -> None:
        low, high = self.problem.bounds_of(level)
        origin = replace(
            origin, index=origin.index if len(level) > 1 else Index(), rule="an alpha level lies in [0, 1]"
        )
        if low.min() < 0:
            self.problem.add_rows(replace(origin, part="alpha >= 0"), level, ">=", structural=True)
        if high.max() > 1:
            self.problem.add_rows(replace(origin, part="alpha <= 1"), level - 1.0, "<=", structural=True)


@dataclass(frozen=True)
class Compiled:
    """A crisp problem, the frame whose variables are its columns, and the alpha levels of its relations."""

    frame: Frame
    problem: Problem
    alphas: Sequence[AlphaUse]

    def solved(self, columns: Floats, prices: RowPrices | None = None) -> Frame:
        return self.frame.with_solution(variables.solved(self.frame, self.problem, columns), prices)


def compile_problem(
    frame: Frame,
    written: Mapping[tuple[str, nodes.Expr], float] | None = None,
    variable: tuple[int, float] | None = None,
    omits_payoff: bool = False,
    bounds: Mapping[str, tuple[Floats, Floats]] = {},
    has_zero_bases: bool = False,
) -> Compiled:
    """`bounds` stand in for those of some variables, by name."""
    model = frame.model
    problem = Problem(model.name, Origin(model.name, Span(model.source, 0, 0)), has_zero_bases)
    visitor = RowCollector(problem, written or {}, variable)
    frame = frame.with_unknowns(problem, omits_payoff)
    with stage("compile"):
        for declared in frame.statements(nodes.Var):
            frame.value(declared.name)
        for block in (block for block in problem.variables if block.origin.name in bounds):
            own = slice(block.start, block.stop)
            problem.lower[own], problem.upper[own] = bounds[block.origin.name]
        variables.impose_kinds(visitor, frame, problem)
        if model.has_front or frame.omits_payoff:
            objectives = frame.objectives()
            for k, origin in enumerate(objectives.origins):
                problem.add_priority(origin, objectives.values.take(np.array([k])), bool(objectives.maximize[k]))
        elif (objective := model.objective) is not None:
            problem.site = Origin(objective.name, objective.span)
            maximize, keys = bool(maximizes(frame, objective)[0]), priorities(frame, objective)
            for number, key in enumerate(keys, 1):
                part, rule = (
                    f"priority {number}" * (len(keys) > 1),
                    f"ranked by {objective.by.name}" if objective.by else "",
                )
                problem.add_priority(Origin(objective.name, objective.span, part=part, rule=rule), key, maximize)
            if isinstance(objective, nodes.Compromise):
                _add_second_phase(frame, problem, objective)
        for constraint in frame.statements(nodes.Constraint):
            problem.site = Origin(constraint.name, constraint.span)
            relations.impose(visitor, constraint, Scope(frame))
        problem.sets = _sets_of(frame)
        if not problem.atoms and not problem.disjunctions:
            problem.lower, problem.upper = without_implied_bounds(problem.variables, problem.lower, problem.upper)
    if problem.positive_bases:
        from fuzzydsl.solvers.zero_bases import may_be_held_at_zero

        if may_be_held_at_zero(problem):
            return compile_problem(frame, written, variable, omits_payoff, bounds, has_zero_bases=True)
    return Compiled(frame, problem, visitor.alphas)


def _sets_of(frame: Frame) -> dict[str, Index]:
    """Sets come before tables, so that a set of a table's rows gives its name to what it indexes."""
    declared = [*frame.statements(nodes.SetDecl), *frame.statements(nodes.TableDecl)]
    values = {node.name: frame.values.get(node.name) for node in declared}
    return {name: index_of([value.members]) for name, value in values.items() if isinstance(value, Sets)}


def _add_second_phase(frame: Frame, problem: Problem, compromise: nodes.Compromise) -> None:
    """Among the best compromises, the best sum of the objectives in like units. No other of them can dominate it."""
    objectives = frame.objectives()
    values = Affine.of(problem, objectives.values).merged()
    units = values.terms.row_sums(np.abs(values.terms.weights))
    if frame.model.after_payoff.intersection(node.name for node in (compromise, *frame.statements(nodes.Constraint))):
        payoff = frame.payoff_table()
        units = np.where(payoff.is_flat, units, np.abs(payoff.best - payoff.worst))
    weights = np.where(objectives.maximize, 1.0, -1.0) * units.max() / np.where(units > 0, units, np.inf)
    origin = Origin(compromise.name, compromise.span, part="second phase", rule="makes the plan efficient")
    problem.add_priority(origin, summed(values * weights, np.array([0, len(weights)])), maximize=True)


def sole_column(value: Affine) -> int | None:
    """The column, if every entry is that one column and nothing else."""
    terms = value.terms
    plain = (terms.counts == 1).all() and (terms.weights == 1).all() and not value.constant.any()
    return int(terms.columns[0]) if plain and (terms.columns == terms.columns[0]).all() else None
