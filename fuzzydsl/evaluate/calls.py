"""Calls of a `def`, a rule base, a built-in, or a function of a solved model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import FuzzyError, ModelError, listing, suggestion
from fuzzydsl.evaluate import loops, rules
from fuzzydsl.evaluate.builtins import BUILTINS
from fuzzydsl.evaluate.builtins.registry import Builtin, Comparison, Parameter, Site
from fuzzydsl.evaluate.indexing import by_run
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise, on_sets
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.merging import interleaved
from fuzzydsl.values.ragged import numbered
from fuzzydsl.values.value import Runs, Value, take

if TYPE_CHECKING:
    from fuzzydsl.evaluate.frame import Frame
    from fuzzydsl.evaluate.host import Outcome

Function = nodes.Def | nodes.Rules


def call(node: nodes.Call, scope: Scope) -> Value:
    if node in scope.frame.constants:
        return scope.frame.constants[node]
    target = node.function
    if isinstance(target, nodes.Field):
        return scope.projected(node, lambda rows: rows.blaming(node, _call_solved, node, target, rows))
    if found := scope.frame.function(target):
        return scope.projected(node, lambda rows: apply(*found, arguments_of(node, found[1], rows), rows, node))
    builtin = BUILTINS[target.name]
    if builtin.is_cellwise:
        return _call_builtin(builtin, node, scope)
    return scope.projected(node, lambda rows: rows.blaming(node, _call_builtin, builtin, node, rows))


def call_by_name(name: nodes.Name, value: Value, scope: Scope) -> Value:
    """What `by f` does to a value."""
    if found := scope.frame.function(name):
        return apply(*found, [value], scope, name)
    builtin = BUILTINS[name.name]
    return scope.blaming(name, _invoke, builtin, [(builtin.parameters[0], name, value)], scope, name)


def arguments_of(node: nodes.Call, function: Function, scope: Scope) -> list[Value]:
    """The values of a call's arguments, in the order of the function's parameters."""
    names = [formal.name for formal in (function.formals if isinstance(function, nodes.Def) else function.inputs)]
    given = dict(zip(names, node.arguments, strict=False)) | {keyword.name: keyword.value for keyword in node.keywords}
    if len(node.arguments) + len(node.keywords) != len(names) or given.keys() != set(names):
        raise ModelError(f"`{function.name}` takes these arguments: {listing(names) or 'none'}", node.span)
    return [scope.value(given[name]) for name in names]


def apply(owner: Frame, function: Function, arguments: Sequence[Value], caller: Scope, site: nodes.Node) -> Value:
    if isinstance(function, nodes.Rules):
        return caller.blaming(site, rules.infer, owner, function, arguments)
    body = enter(owner, function, arguments, caller, site)
    try:
        return body.value(function.body)
    except FuzzyError as error:
        if site is not function:
            error.trail.append(f"in `{function.name}`, called at {site.span}")
        raise


def enter(owner: Frame, function: nodes.Def, arguments: Sequence[Value], caller: Scope, site: nodes.Node) -> Scope:
    """The scope of a function's body."""
    pairs = zip(function.formals, arguments, strict=True)
    bindings = {formal.name: caller.blaming(site, _conformed, owner, formal, value) for formal, value in pairs}
    return Scope(owner, caller.count, bindings, caller)


def _conformed(owner: Frame, formal: nodes.Formal, value: Value) -> Value:
    """An argument for `row[S]` has exactly the members of `S`."""
    if formal.loops is None:
        return value
    sets = tuple(Scope(owner).read(binder.over, coercion.label_set) for binder in formal.loops.binders)
    if isinstance(value, Array) and value.axes == sets and value.keys is None:
        return value
    written = f"{formal.name}[{', '.join(binder.over.span.text for binder in formal.loops.binders)}]"
    if not isinstance(value, Array):
        raise coercion.unfit(value, f"an indexed value for `{written}`", "pass a row such as `x[i]`, or a list")
    array = Array.of(group := on_sets(value.group(), sets))
    if array.keys is not None and not formal.loops.conditions:
        row = int(group.counts.argmin())
        message = f"`{written}` needs {array.size} entries, but this has {group.counts[row]}"
        raise ModelError(message, help="give one for every member", row=row)
    return array


def _call_solved(node: nodes.Call, target: nodes.Field, scope: Scope) -> Value:
    runs = scope.value(target.target)
    if not isinstance(runs, Runs):
        raise coercion.unfit(runs, f"the outcome of a solve before `.{target.name}(...)`")
    functions: Mapping[str, Function] = runs.items[0].frame.model.functions
    if target.name not in functions:
        raise ModelError(f"the solved model has no function `{target.name}`", help=suggestion(target.name, functions))
    arguments = arguments_of(node, functions[target.name], scope)

    def call_one(run: Outcome, rows: Ints) -> Value:
        frame = run.solved_frame()
        own = arguments if len(runs) == 1 else [take(argument, rows) for argument in arguments]
        return apply(
            frame, frame.model.functions[target.name], own, scope if len(runs) == 1 else scope.child(rows), node
        )

    return by_run(runs, call_one)


def _call_builtin(builtin: Builtin, node: nodes.Call, scope: Scope) -> Value:
    parameters = builtin.parameters
    if parameters and parameters[0].kind == "Items" and len(node.arguments) > 1:
        offsets, items = interleaved([scope.value(argument) for argument in node.arguments])
        return _invoke(builtin, [(parameters[0], node, Group(offsets, (numbered(offsets),), items))], scope, node)
    written = [(parameters[min(k, len(parameters) - 1)], argument) for k, argument in enumerate(node.arguments)]
    by_name = {parameter.name: parameter for parameter in parameters}
    written += [(by_name[keyword.name], keyword.value) for keyword in node.keywords]
    return _invoke(builtin, [(p, argument, _argument(p, argument, scope)) for p, argument in written], scope, node)


def _argument(parameter: Parameter, node: nodes.Expr, scope: Scope) -> Value:
    if parameter.kind in ("Group", "Items") and isinstance(node, nodes.ListFor):
        expansion = loops.expanded(scope, node.loops)
        return expansion.group(expansion.evaluate(node.item))
    if parameter.kind != "Comparison":
        return scope.value(node)
    left, symbol, right = comparison_in(node)
    return Comparison(scope.read(left, coercion.quantity), symbol, scope.read(right, coercion.quantity))


def comparison_in(node: nodes.Expr) -> tuple[nodes.Expr, str, nodes.Expr]:
    if not isinstance(node, nodes.Compare) or len(node.operators) > 1 or node.operators[0].endswith("in"):
        raise ModelError("expected one comparison here", node.span, help="write it as in `possibility(a <= b)`")
    return node.operands[0], node.operators[0], node.operands[1]


def _invoke(
    builtin: Builtin, given: Sequence[tuple[Parameter, nodes.Node, Value]], scope: Scope, site: nodes.Node
) -> Value:
    if scope.problem is not None:
        scope.problem.site = Origin(scope.problem.site.name, site.span)
    context = Site(scope.frame, site.span)
    if builtin.is_cellwise and any(isinstance(value, Array) for _, _, value in given):

        def on_cells(*cells: Value) -> Value:
            return builtin(context, [(p, p.read(cell)) for (p, _, _), cell in zip(given, cells, strict=True)])

        return cellwise(on_cells, [value for _, _, value in given])
    return builtin(context, [(p, scope.blaming(node, p.read, value)) for p, node, value in given])
