"""A model's objectives as crisp values, in the order of the file and then of the index."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.affine import Crisp, expanded, joined
from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Bools
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.operations import calls
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet, objects
from fuzzydsl.values.payoff import Objectives
from fuzzydsl.values.value import Keys, Value, expand


def priorities(frame: Frame, node: nodes.Objective) -> tuple[Crisp, ...]:
    """The crisp value of each priority of an objective, with an entry for each of its indices."""
    rows, value = loops.declared(Scope(frame), node.loops), frame.value(node.name)
    if node.loops is not None:
        assert isinstance(value, Array)
        value = value.cells
    if node.by is not None:
        value = calls.call_by_name(node.by, value, rows.scope)
    return rows.scope.blaming(node.by or node.value, _keys, node, value)


def maximizes(frame: Frame, node: nodes.Objective) -> Bools:
    scope = loops.declared(Scope(frame), node.loops).scope
    goals = expand(scope.read(node.goal, coercion.texts), scope.count)
    for goal in sorted(set(goals) - {"min", "max"}):
        raise ModelError(f'the goal is "{goal}"', node.goal.span, help='it must be "min" or "max"')
    return goals == "max"


def objectives_of(frame: Frame) -> Objectives:
    """The model's objectives, labelled by their names or, if they are all one indexed objective, by its indices."""
    origins, values, senses = [], [], []
    for node in frame.model.objectives:
        if not (rows := loops.declared(Scope(frame), node.loops)).scope.count:
            continue
        if frame.problem is not None:
            frame.problem.site = Origin(node.name, node.span)
        key, *later = priorities(frame, node)
        if later:
            advice = "give each of its keys an objective of its own, or rank it by one number"
            raise ModelError(f"`{node.name}` has priorities, so it has no best and worst value", node.span, help=advice)
        rule = f"ranked by {node.by.name}" if node.by else ""
        entries = np.arange(rows.scope.count)[:, None]
        origins += [Origin(node.name, node.span, rows.index.take(entry), rule=rule) for entry in entries]
        values.append(expanded(key, rows.scope.count))
        senses.append(maximizes(frame, node))
    if not origins:
        span = next((node.span for node in frame.model.objectives), None)
        raise ModelError("this model has no objectives", span, help="declare some with `minimize` or `maximize`")
    if len(frame.model.objectives) > 1 or not rows.labels:
        labels = Labels.of(objects(origin.entry_name(0) for origin in origins))
    elif len(rows.labels) == 1:
        labels = rows.labels[0].compacted()
    else:
        labels = LabelSet(parts=[part for each in rows.labels for part in each.split()]).everyone
    return Objectives(tuple(origins), labels, joined(values), np.concatenate(senses))


def positions(frame: Frame, name: str) -> Value:
    """For each entry of an objective, its place among all the objectives."""
    start = 0
    for node in frame.model.objectives:
        rows = loops.declared(Scope(frame), node.loops)
        if node.name == name:
            break
        start += rows.scope.count
    return rows.holding(np.arange(rows.scope.count, dtype=float) + start)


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
