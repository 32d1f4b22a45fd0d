"""The value of each kind of declaration."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fuzzydsl.crisp.affine import Affine, simplified
from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate import loops, parameters, rules, supplies, variables
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.arithmetic import increasing
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array
from fuzzydsl.values.deferred import Deferred
from fuzzydsl.values.labels import joint_codes, objects
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.value import Runs, Value

if TYPE_CHECKING:
    from fuzzydsl.evaluate.frame import Frame


def value_of(frame: Frame, node: nodes.Declaration) -> Value:
    match node:
        case nodes.SetDecl():
            return _named(Sets.of(supplies.members(frame, node)), node)
        case nodes.TableDecl():
            return _named(Sets.of(supplies.table(frame, node)), node)
        case nodes.Terms():
            return _named(rules.vocabulary(frame, node), node)
        case nodes.Param():
            return parameters.bind(frame, node)
        case nodes.Var():
            return variables.declare(frame, node)
        case nodes.Let():
            return _let(frame, node)
        case nodes.Solve():
            return _solve(frame, node)
        case nodes.Objective():
            return Scope(frame).value(node.value)
    raise ModelError(f"`{node.name}` has no value", help="name the expression with `let`")


def _named(sets: Sets, node: nodes.Declaration) -> Sets:
    sets.members.set.name = sets.members.set.name or node.name
    return sets


def _let(frame: Frame, node: nodes.Let) -> Value:
    rows = loops.declared(Scope(frame), node.loops)
    if node.name not in frame.model.reads[node.name] or not rows.scope.count:
        return rows.holding(rows.evaluate(node.value))

    def too_early(positions: Ints) -> Value:
        entry = ", ".join(labels.text(int(positions[0])) for labels in rows.labels)
        advice = "a `let` may use only its own earlier members; guard the first with `if`"
        raise ModelError(f"`{node.name}[{entry}]` is used before it is worked out", help=advice)

    cells = Deferred(rows.scope.count, too_early)
    frame.values[node.name] = rows.holding(cells)
    for step in _steps(frame, node, rows):
        value = rows.scope.child(step).value(node.value)
        cells.store(step, increasing(simplified, value) if isinstance(value, Affine | Fuzzy) else value)
    return rows.holding(cells.take(np.arange(len(cells))))


def _steps(frame: Frame, node: nodes.Let, rows: loops.Expansion) -> list[Ints]:
    """The rows of a recurrence in batches. Where every use of itself keeps an index, all its members go together."""
    inside = list(node.value.walk())
    uses = [n for n in inside if isinstance(n, nodes.Subscript) and getattr(n.target, "name", None) == node.name]
    mentions = sum(isinstance(n, nodes.Name) and n.name == node.name for n in inside)
    rebound = {n.name for n in inside if isinstance(n, nodes.Binder)}
    in_functions = any(node.name in function.names for function in frame.model.functions.values())
    visible = mentions == len(uses) and not in_functions and all(len(use.indices) == len(rows.names) for use in uses)

    def is_kept(position: int, name: str) -> bool:
        indices = (use.indices[position] for use in uses)
        return name not in rebound and all(isinstance(index, nodes.Name) and index.name == name for index in indices)

    stepped = [labels for k, labels in enumerate(rows.labels) if not (visible and is_kept(k, rows.names[k]))]
    keys = joint_codes(stepped or rows.labels)
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def _solve(frame: Frame, node: nodes.Solve) -> Value:
    rows = loops.declared(Scope(frame), node.loops)

    def run(positions: Ints) -> Runs:
        entries = (", ".join(labels.text(position) for labels in rows.labels) for position in positions)
        names = [f"{node.name}[{entry}]" if entry else node.name for entry in entries]
        outcomes = frame.host.solve(node, rows.scope.child(positions), names)
        frame.outcomes += outcomes
        return Runs(objects(outcomes))

    return Array.of(rows.group(Deferred(rows.scope.count, run))) if rows.labels else run(np.arange(1))
