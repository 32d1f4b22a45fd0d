"""What a call of `best`, `worst`, `grade` or `grades` reads."""

from __future__ import annotations

from collections.abc import Container

from fuzzydsl.errors import ModelError, Source, Span, listing
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes

# Stands for the table among a model's values. No user can write its name.
PAYOFF = nodes.Declaration(Span(Source("", ""), 0, 0), "the `payoff` table", "")
# Whether each also reads the objective itself, and so varies with the plan.
READERS = {"best": False, "worst": False, "grade": True, "grades": True}


def named_objectives(
    call: nodes.Call, model: ResolvedModel, bound: Container[str]
) -> tuple[list[nodes.Objective], tuple[nodes.Expr, ...]]:
    """The objectives that a call is about, and the indices that it gives them."""
    for argument in (*call.arguments, *(keyword.value for keyword in call.keywords)):
        name, indices = argument, tuple[nodes.Expr, ...]()
        while isinstance(name, nodes.Subscript):
            indices = (*name.indices, *indices)
            name = name.target
        word = name.name if isinstance(name, nodes.Name) and name.name not in bound else None
        if found := [node for node in model.objectives if node.name == word]:
            return found, indices
        known = listing(f"`{node.name}`" for node in model.objectives)
        advice = f"the objectives are {known}" if known else "declare one with `minimize` or `maximize`"
        raise ModelError(f"`{call.function.name}` takes an objective, by its name", argument.span, help=advice)
    return model.objectives, ()
