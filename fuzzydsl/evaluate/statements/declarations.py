"""The value of each kind of declaration."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.sparse import LARGE, Ints
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.binding import open_sets, parameters, supplies, tuple_sets
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.iteration import keys, loops
from fuzzydsl.evaluate.operations import rules
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.statements import recurrences, variables
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array
from fuzzydsl.values.deferred import Deferred
from fuzzydsl.values.labels import LabelSet, objects
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.value import Runs, Value


def value_of(frame: Frame, node: nodes.Declaration) -> Value:
    match node:
        case nodes.SetDecl():
            return _named(Sets.of(_members(frame, node)), node)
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
            rows = loops.declared(Scope(frame), node.loops)
            value = rows.evaluate(node.value)
            if isinstance(value, Affine) and len(value.terms.columns) >= LARGE:
                value = value.merged()  # or every term of a long sum would be kept for the whole solve
            return rows.holding(value)
    raise ModelError(f"`{node.name}` has no value", help="name the expression with `let`")


def _members(frame: Frame, node: nodes.SetDecl) -> LabelSet:
    """A file's keys are checked as they are read. Labels that a loop or a set of tuples gathers are checked here."""
    members = open_sets.members(frame, node)
    is_held = node.value is None and any(tuple_sets.holding(frame, node.name))
    is_gathered = is_held or (node.value is not None and not isinstance(node.value, nodes.Call))
    if is_gathered and members.root.from_data and not any(each.name for each in members.lineage):
        keys.refuse_twins(frame, members, node.name)
    return members


def _named(sets: Sets, node: nodes.Declaration) -> Sets:
    sets.members.set.name = sets.members.set.name or node.name
    return sets


def _let(frame: Frame, node: nodes.Let) -> Value:
    rows = loops.declared(Scope(frame), node.loops)
    if node.name not in frame.model.reads[node.name] or not rows.scope.count:
        return rows.holding(rows.evaluate(node.value))
    return recurrences.worked_out(node, rows)


def _solve(frame: Frame, node: nodes.Solve) -> Value:
    rows = loops.declared(Scope(frame), node.loops)

    def run(positions: Ints) -> Runs:
        entries = (", ".join(labels.text(position) for labels in rows.labels) for position in positions)
        names = [f"{node.name}[{entry}]" if entry else node.name for entry in entries]
        outcomes = frame.host.solve(node, rows.scope.child(positions), names)
        frame.data.outcomes += outcomes
        return Runs(objects(outcomes))

    return Array.of(rows.group(Deferred(rows.scope.count, run))) if rows.labels else run(np.arange(1))
