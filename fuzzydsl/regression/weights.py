"""Weights for the rows of a fit. A row of weight 2 counts twice in every `sum` and `mean` over the rows."""

from __future__ import annotations

from collections.abc import Iterator

from fuzzydsl.builtins import BUILTINS, aggregates
from fuzzydsl.errors import UsageError
from fuzzydsl.evaluate.formulas.formula import WEIGHT_NAMES
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes

_OWN = "declare `param weight[Obs]: real = 1` in a variant and use it there; it then gets the weights"


def weight_parameter(model: ResolvedModel) -> nodes.Param | None:
    """The model's own `weight[Obs]`. Without one, its objective must sum over the rows."""
    for node in map(model.declarations.get, WEIGHT_NAMES):
        binders = node.loops.binders if isinstance(node, nodes.Param) and node.loops else ()
        if isinstance(node, nodes.Param) and len(binders) == 1 and is_over_rows(model, binders[0].over):
            return node
    objective = model.objective
    if objective is None or not any(_calls_over_rows(model, _parts_of(model, objective), "sum", "mean")):
        fault = "no objective" if objective is None else "an objective that is not a sum over the rows"
        span = objective.span if objective else None
        raise UsageError(f"`{model.name}` takes no weights: it has {fault}", span, help=_OWN)
    # A factor of the whole objective does not move the optimum.
    is_product = isinstance(objective.value, nodes.Arithmetic) and objective.value.operators[0] in "*/"
    factors = list(objective.value.children()) if is_product else []
    parts = (part for node in (*model.declarations.values(), *model.functions.values()) for part in node.walk())
    for call in _calls_over_rows(model, (part for part in parts if part not in factors), "len"):
        advice = "write `mean(...)` for an average, or `sum(1 for i in Obs)` for the total weight"
        raise UsageError(f"`{model.name}` takes no weights: `len` would count each row once", call.span, help=advice)
    return None


def _calls_over_rows(model: ResolvedModel, parts: Iterator[nodes.Node], *functions: str) -> Iterator[nodes.Call]:
    for part in parts:
        match part:
            case nodes.Call(function=nodes.Name() as name, arguments=(items,)) if name.name in functions:
                if not model.function(name) and is_over_rows(model, items):
                    yield part
            case nodes.Call(function=nodes.Name() as name) if own := model.function(name):
                pairs = zip(getattr(own[1], "formals", ()), part.arguments, strict=False)
                rows = {formal.name for formal, given in pairs if is_over_rows(model, given)}
                calls = (each for each in own[1].walk() if isinstance(each, nodes.Call))
                yield from (each for each in calls if each.function.name in functions and each.names & rows)


def _parts_of(model: ResolvedModel, root: nodes.Node) -> Iterator[nodes.Node]:
    """The nodes of a statement, and of the functions and `let`s that it reads, but for those with a value a row."""
    statements = [root]
    for statement in statements:
        yield from statement.walk()
        for name in statement.names:
            for node in (model.functions.get(name), model.declarations.get(name)):
                is_whole = isinstance(node, nodes.Let) and not (node.loops and is_over_rows(model, node.loops))
                if node is not None and node not in statements and (is_whole or isinstance(node, nodes.Def)):
                    statements.append(node)


def is_over_rows(model: ResolvedModel, node: nodes.Node, seen: frozenset[str] = frozenset()) -> bool:
    """Whether a set or a labelled value has a member or an entry for each of some rows."""
    match node:
        case nodes.Name(name=name):
            if name == "Obs" or (model.formula is not None and name == model.formula.table.name):
                return True
            declared = None if name in seen else model.declarations.get(name)
            inner = getattr(declared, "loops", None) or getattr(declared, "value", None)
            return inner is not None and is_over_rows(model, inner, seen | {name})
        case nodes.ListFor() | nodes.SetFor():
            return is_over_rows(model, node.loops, seen)
        case nodes.Loops():
            return any(is_over_rows(model, binder.over, seen) for binder in node.binders)
        case nodes.Subscript(target=nodes.Name(name=name)) if name not in seen:
            entry = getattr(model.declarations.get(name), "value", None)
            return isinstance(entry, nodes.ListFor | nodes.SetFor) and is_over_rows(model, entry, seen | {name})
        case nodes.Subscript():
            return False
        case nodes.Call(function=function):
            is_aggregate = getattr(BUILTINS.get(function.name), "family", None) == aggregates.FAMILY
            return not is_aggregate and any(is_over_rows(model, each, seen) for each in node.arguments)
    return any(is_over_rows(model, child, seen) for child in node.children())
