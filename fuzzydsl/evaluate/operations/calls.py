"""Calls of a `def`, a rule base, a built-in, or a function of a solved model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from fuzzydsl.builtins import BUILTINS
from fuzzydsl.builtins.registry import Builtin, Comparison, Parameter, Site
from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import ModelError, suggestion
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.host import InnerSolve
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.operations import batches, definitions, infinity, operators, subscripts
from fuzzydsl.evaluate.operations.auxiliaries import recorded
from fuzzydsl.evaluate.operations.indexing import by_run
from fuzzydsl.evaluate.operations.overloads import overloads_of, undefined
from fuzzydsl.evaluate.operations.prices import prices_of
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.merging import interleaved
from fuzzydsl.values.ragged import Hesitant, Sets, numbered
from fuzzydsl.values.sample import is_weighted
from fuzzydsl.values.value import Runs, Value, take

# Any other built-in that gives several values gives them new labels.
_KEEP_LABELS = ("rank", "inverse", "fcm_grades")


def call(node: nodes.Call, scope: Scope) -> Value:
    if node in scope.frame.data.constants:
        return scope.frame.data.constants[node]
    target = node.function
    if isinstance(target, nodes.Field):
        return scope.projected(node, lambda rows: rows.blaming(node, _call_solved, node, target, rows))
    if _is_defined(node, target, scope.frame):
        return scope.projected(node, lambda rows: rows.blaming(node, _call_defined, node, target, rows))
    builtin = BUILTINS[target.name]
    if builtin.is_cellwise:
        return _call_builtin(builtin, node, scope)

    def evaluate(rows: Scope) -> Value:
        return rows.blaming(node, _call_builtin, builtin, node, rows)

    if builtin.name == "sum":
        return scope.projected(node, lambda rows: batches.in_batches(node, rows, evaluate))
    return scope.projected(node, evaluate)


def call_by_name(name: nodes.Name, value: Value, scope: Scope) -> Value:
    """What `by f` does to a value."""
    if found := scope.blaming(
        name, definitions.callee, scope.frame, name.name, scope.frame.function(name), [value], {}
    ):
        return scope.blaming(name, definitions.apply, *found, scope, name)
    builtin = BUILTINS[name.name]
    return scope.blaming(name, _invoke, builtin, [(builtin.parameters[0], name, value)], scope, name)


def defined(node: nodes.Call, name: nodes.Name, scope: Scope) -> definitions.Callee | None:
    """The definition that a call reaches, with its arguments. None means a built-in."""
    if not _is_defined(node, name, scope.frame):
        return None
    return definitions.callee(scope.frame, name.name, scope.frame.function(name), *_values(node, scope))


def _is_defined(node: nodes.Call, name: nodes.Name, frame: Frame) -> bool:
    """Whether a call may reach a definition. A built-in keeps the arguments that it reads in a way of its own."""
    if frame.function(name):
        return True
    if not (overloads := overloads_of(frame, name.name)) or name.name not in BUILTINS:
        return bool(overloads)
    takes_rows = any(formal.loops for _, function in overloads for formal in function.formals)
    special = nodes.Compare if takes_rows or BUILTINS[name.name].is_cellwise else nodes.Compare | nodes.ListFor
    return not any(isinstance(argument, special) for argument in node.arguments)


def _values(node: nodes.Call, scope: Scope) -> tuple[list[Value], dict[str, Value]]:
    return list(map(scope.value, node.arguments)), {word.name: scope.value(word.value) for word in node.keywords}


def _call_defined(node: nodes.Call, name: nodes.Name, scope: Scope) -> Value:
    values, named = _values(node, scope)
    if found := definitions.callee(scope.frame, name.name, scope.frame.function(name), values, named):
        return definitions.apply(*found, scope, node)
    written = (*node.arguments, *(word.value for word in node.keywords))
    return _call_builtin(BUILTINS[name.name], node, scope, dict(zip(written, (*values, *named.values()), strict=True)))


def _call_solved(node: nodes.Call, target: nodes.Field, scope: Scope) -> Value:
    runs = scope.value(target.target)
    if not isinstance(runs, Runs):
        raise coercion.unfit(runs, f"the outcome of a solve before `.{target.name}(...)`")
    known = [function.name for function in runs.items[0].frame.model.functions.values()]
    if target.name not in known:
        raise ModelError(f"the solved model has no function `{target.name}`", help=suggestion(target.name, known))
    values, named = _values(node, scope)

    def call_one(run: InnerSolve, rows: Ints) -> Value:
        frame, is_alone = run.solved_frame(), len(runs) == 1
        plain = frame.model.functions.get(target.name)
        own = [value if is_alone else take(value, rows) for value in values]
        own_named = {name: value if is_alone else take(value, rows) for name, value in named.items()}
        if (found := definitions.callee(frame, target.name, (frame, plain) if plain else None, own, own_named)) is None:
            raise undefined(frame, target.name, own)
        return definitions.apply(*found, scope if is_alone else scope.child(rows), node)

    return by_run(runs, call_one)


def _call_builtin(builtin: Builtin, node: nodes.Call, scope: Scope, ready: Mapping[nodes.Expr, Value] = {}) -> Value:
    """`ready` has the arguments that were worked out to choose among definitions."""
    parameters = builtin.parameters
    if parameters and parameters[0].kind == "Items" and len(node.arguments) > 1:
        values = [ready[each] if ready else scope.value(each) for each in node.arguments]
        if builtin.name in ("min", "max") and _have_one_set(values):
            advice = (
                "pair them with `for`, as in `[{0}(a[i], b[i]) for i in S]`; for one value, write `{0}({0}(a), {0}(b))`"
            )
            message = f"`{builtin.name}` of labelled values could be one value, or one for each label"
            raise ModelError(message, node.span, help=advice.format(builtin.name))
        offsets, items = interleaved(values)
        return _invoke(builtin, [(parameters[0], node, Group(offsets, (numbered(offsets),), items))], scope, node)
    written = [(parameters[min(k, len(parameters) - 1)], argument) for k, argument in enumerate(node.arguments)]
    by_name = {parameter.name: parameter for parameter in parameters}
    written += [(by_name[keyword.name], keyword.value) for keyword in node.keywords]
    # A list of labelled terms is read again as a generator, which may refuse them.
    nested = (each for each, value in ready.items() if isinstance(getattr(value, "cells", None), Array))
    kept = ready.keys() - {each for each in nested if isinstance(each, nodes.ListFor)}
    given = [(p, each, ready[each] if each in kept else _argument(builtin, p, each, scope)) for p, each in written]
    return _invoke(builtin, given, scope, node)


def _have_one_set(values: Sequence[Value]) -> bool:
    """Or those that are labelled have, as in `max(0, x)`."""
    return len({value.axes for value in values if isinstance(value, Array)}) == 1


def _argument(builtin: Builtin, parameter: Parameter, node: nodes.Expr, scope: Scope) -> Value:
    if parameter.kind in ("Group", "Items", "Matrix") and isinstance(node, nodes.ListFor):
        expansion = loops.expanded(scope, node.loops)
        terms = expansion.evaluate(node.item)
        if isinstance(terms, Array) and parameter.kind != "Matrix":
            raise subscripts.forgotten(builtin.name, node, expansion.scope, terms)
        return expansion.group(terms)
    if parameter.kind == "ObjectiveName":
        name = next(part.name for part in node.walk() if isinstance(part, nodes.Name))
        return scope.child(np.arange(scope.count), {name: scope.frame.objective_positions(name)}).value(node)
    if parameter.kind == "ConstraintName":
        constraint = next(part for part in node.walk() if isinstance(part, nodes.Name))
        return scope.child(np.arange(scope.count), {constraint.name: prices_of(scope, constraint)}).value(node)
    if parameter.kind != "Comparison":
        return scope.value(node)
    left, symbol, right = comparison_in(node)
    return Comparison(scope.read(left, coercion.quantity), symbol, scope.read(right, coercion.quantity))


def comparison_in(node: nodes.Expr) -> tuple[nodes.Expr, str, nodes.Expr]:
    if not isinstance(node, nodes.Compare) or len(node.operators) > 1 or node.operators[0].endswith("in"):
        raise ModelError("expected one comparison here", node.span, help="write it as in `possibility(a <= b)`")
    return node.operands[0], node.operators[0], node.operands[1]


def _is_unknown_to(parameter: Parameter, value: Value) -> bool:
    return parameter.kind != "Entry" and isinstance(value.cells if isinstance(value, Array) else value, Compound)


def _invoke(
    builtin: Builtin, given: Sequence[tuple[Parameter, nodes.Node, Value]], scope: Scope, site: nodes.Node
) -> Value:
    if builtin.name in operators.AGGREGATES:
        parameter, argument, value = given[0]
        group = cast(Group, scope.blaming(argument, parameter.read, value)).leaves()
        if builtin.name == "prod":
            _refuse_weights(builtin.name, [group], site)
        if isinstance(group.items, Compound):
            return operators.aggregated(builtin.name, group, scope, site)
        if not group.total and isinstance(argument, nodes.Expr):
            operators.refuse_nothing(builtin.name, argument, scope)
        given = [(parameter, argument, group), *given[1:]]
    elif builtin.is_cellwise and any(_is_unknown_to(p, value) for p, _, value in given):
        raise undefined(scope.frame, builtin.name, [value for _, _, value in given])
    context = Site(scope.frame, site.span)

    def read(parameter: Parameter, value: Value) -> object:
        argument = parameter.read(value)
        if parameter.kind != "Value":
            infinity.check_argument(builtin.name, argument)
        return argument

    if builtin.is_cellwise and any(isinstance(value, Array) for _, _, value in given):

        def on_cells(*cells: Value) -> Value:
            return builtin(context, [(p, read(p, cell)) for (p, _, _), cell in zip(given, cells, strict=True)])

        return recorded(scope, site.span, lambda: cellwise(on_cells, [value for _, _, value in given]))
    arguments = [(p, scope.blaming(node, read, p, value)) for p, node, value in given]
    result = recorded(scope, site.span, lambda: builtin(context, arguments))
    if isinstance(result, Array | Sets | Hesitant) and builtin.name not in _KEEP_LABELS:
        _refuse_weights(builtin.name, [value for _, _, value in given], site)
    return result


def _refuse_weights(name: str, arguments: Sequence[Value], site: nodes.Node) -> None:
    """The weights of a fit go with the rows' labels, so a later `sum` or `mean` would not find them."""
    if any(map(is_weighted, arguments)):
        advice = "apply `sum` or `mean` to the rows themselves, or declare `param weight[Obs]: real = 1` and use that"
        raise ModelError(f"`{name}` would lose the weights of the rows", site.span, help=advice)
