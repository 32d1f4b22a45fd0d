"""From a model and its data to a crisp problem."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp, expanded, simplified
from fuzzydsl.crisp.problem import Index, Origin, Problem, Sense
from fuzzydsl.errors import ModelError, Span
from fuzzydsl.evaluate import calls, relations
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.syntax import nodes
from fuzzydsl.timings import stage
from fuzzydsl.values import coercion
from fuzzydsl.values.value import Keys, Value


@dataclass(frozen=True)
class LevelUse:
    """Where a relation is held at a level."""

    constraint: str
    node: nodes.Expr
    value: Crisp


@dataclass
class RowLedger:
    """Collects comparisons as rows. Some levels may be tried at other values: `written` ones by their node,
    and a variable one by its column."""

    problem: Problem
    written: Mapping[nodes.Expr, float] = field(default_factory=dict)
    variable: tuple[int, float] | None = None
    levels: list[LevelUse] = field(default_factory=list)

    def require(self, origin: Origin, count: int, left: Crisp, sense: Sense, right: Crisp) -> None:
        self.problem.add_rows(origin, expanded(left - right, count), sense)

    def choose(self, origin: Origin, count: int, alternatives: Sequence[Sequence[relations.Condition]]) -> None:
        bodies = [[(expanded(b - a, count), strict) for a, b, strict in conditions] for conditions in alternatives]
        self.problem.add_choice(origin, bodies)

    def level(self, origin: Origin, node: nodes.Expr, value: Crisp, tightens: bool) -> Crisp:
        self.levels.append(LevelUse(origin.name, node, value := simplified(value)))
        if node in self.written:
            return np.array([self.written[node]])
        if isinstance(value, Affine):
            if tightens and self.variable is not None and sole_column(value) == self.variable[0]:
                return np.array([self.variable[1]])
            self._keep_in_range(origin, value)
        return value

    def _keep_in_range(self, origin: Origin, level: Affine) -> None:
        low, high = self.problem.bounds_of(level)
        origin = replace(origin, index=origin.index if len(level) > 1 else Index(), rule="a level lies in [0, 1]")
        if low.min() < 0:
            self.problem.add_rows(replace(origin, part="level >= 0"), level, ">=", structural=True)
        if high.max() > 1:
            self.problem.add_rows(replace(origin, part="level <= 1"), level - 1.0, "<=", structural=True)


def compile_problem(
    frame: Frame, written: Mapping[nodes.Expr, float] | None = None, variable: tuple[int, float] | None = None
) -> RowLedger:
    model = frame.model
    problem = Problem(model.name, Origin(model.name, Span(model.source, 0, 0)))
    ledger = RowLedger(problem, written or {}, variable)
    with stage("compile"):
        frame.begin(problem)
        for node in model.declarations.values():
            if isinstance(node, nodes.Var):
                frame.value(node.name)
        if (objective := model.objective) is not None:
            problem.site = Origin(objective.name, objective.span)
            maximize, keys = _maximizes(frame, objective), objective_keys(frame, objective)
            for number, key in enumerate(keys, 1):
                part, rule = (
                    f"level {number}" * (len(keys) > 1),
                    f"ranked by {objective.by.name}" if objective.by else "",
                )
                problem.add_level(Origin(objective.name, objective.span, part=part, rule=rule), key, maximize)
        for constraint in constraints_of(frame):
            problem.site = Origin(constraint.name, constraint.span)
            relations.impose(ledger, constraint, Scope(frame))
    return ledger


def constraints_of(frame: Frame) -> Iterator[nodes.Constraint]:
    return (node for node in frame.model.declarations.values() if isinstance(node, nodes.Constraint))


def objective_keys(frame: Frame, node: nodes.Objective) -> tuple[Crisp, ...]:
    """The crisp value of each priority level."""
    scope, value = Scope(frame), frame.value(node.name)
    if node.by is not None:
        value = calls.call_by_name(node.by, value, scope)
    return scope.blaming(node.by or node.value, _keys, node, value)


def sole_column(value: Affine) -> int | None:
    """The column, if every entry is that one column and nothing else."""
    terms = value.terms
    plain = (terms.counts == 1).all() and (terms.weights == 1).all() and not value.constant.any()
    return int(terms.columns[0]) if plain and (terms.columns == terms.columns[0]).all() else None


def _keys(node: nodes.Objective, value: Value) -> tuple[Crisp, ...]:
    if isinstance(value, Keys):
        return value.keys
    if not isinstance(number := coercion.quantity(value), Fuzzy):
        return (number,)
    if node.by is not None:
        advice = "a ranking gives a crisp number or `lexicographic(...)` keys, as `expected` does"
        raise ModelError(f"`{node.by.name}` gives a fuzzy number here, which ranks nothing", help=advice)
    raise ModelError(
        "a fuzzy objective needs a ranking",
        help=f"write `{node.name} by expected:`, or rank it by `center`, `low`, `high` or a `def` of your own",
    )


def _maximizes(frame: Frame, node: nodes.Objective) -> bool:
    goal = Scope(frame).read(node.goal, coercion.texts)[0]
    if goal not in ("min", "max"):
        raise ModelError(f'the goal is "{goal}"', node.goal.span, help='it must be "min" or "max"')
    return goal == "max"
