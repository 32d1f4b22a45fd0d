"""What a call of `dual` reads."""

from __future__ import annotations

from collections.abc import Container

from fuzzydsl.errors import ModelError, listing, suggestion
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes


def named_constraint(
    call: nodes.Call, model: ResolvedModel, bound: Container[str]
) -> tuple[nodes.Constraint, tuple[nodes.Expr, ...]]:
    """The constraint that a call is about, and the indices that it gives it."""
    (argument,) = (*call.arguments, *(keyword.value for keyword in call.keywords))
    name, indices = argument, tuple[nodes.Expr, ...]()
    while isinstance(name, nodes.Subscript):
        indices, name = (*name.indices, *indices), name.target
    known = {node.name: node for node in model.declarations.values() if isinstance(node, nodes.Constraint)}
    word = name.name if isinstance(name, nodes.Name) and name.name not in bound else ""
    if word not in known:
        advice = f"the constraints are {listing(f'`{each}`' for each in known)}" if known else "this model has none"
        message = "`dual` takes a constraint of its own model, by its name"
        raise ModelError(message, argument.span, help=suggestion(word, known) or advice)
    return known[word], indices


def shown_prices(show: nodes.Show) -> dict[str, nodes.Declaration]:
    """`show dual(c)` shows a `let` of that name, which it declares."""
    found: dict[str, nodes.Declaration] = {}
    for each in show.shown:
        if each.name.startswith("dual(") and each.span.text.endswith(")"):
            function, constraint = (nodes.Name(each.span, word) for word in ("dual", each.name[5:-1]))
            found[each.name] = nodes.Let(
                each.span, each.name, "", None, nodes.Call(each.span, function, (constraint,), ())
            )
    return found
