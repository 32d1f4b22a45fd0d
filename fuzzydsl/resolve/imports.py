"""Bring a library's functions, kinds, terms and constants into a model."""

from __future__ import annotations

from typing import Any

from fuzzydsl.errors import ModelError, Source
from fuzzydsl.resolve.arguments import check_inputs
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes

_NOT_IN_A_LIBRARY: dict[type, str] = {
    nodes.Var: "a variable",
    nodes.Constraint: "a constraint",
    nodes.Objective: "an objective",
    nodes.Compromise: "a compromise",
    nodes.Solve: "a `solve`",
    nodes.InlineModel: "a `model`",
    nodes.FormulaStatement: "a formula",
}


def check_library(library: ResolvedModel, statement: nodes.Import) -> None:
    for node in (*library.declarations.values(), *library.inline_models.values(), library.formula):
        if node and (what := _NOT_IN_A_LIBRARY.get(type(node))):
            raise ModelError(
                f"`{library.name}` is not a library: it has {what}, at {node.span}",
                statement.target.span,
                help=f"write `extends {statement.target.span.text}`, or move what you need to a file of its own",
            )


def bring_in(model: ResolvedModel, library: ResolvedModel, statement: nodes.Import) -> None:
    """A file comes in once, however many ways lead to it. What a library shows is left out."""
    check_inputs(statement.arguments, library, library.name)
    new = library.known_to.keys() - model.known_to.keys()
    _check_variants(model, library, new, statement)
    _add(library.declarations, model.declarations, model.declarations, new, statement)
    _add(library.functions, model.functions, model.functions | model.inline_models, new, statement)
    model.checks += [check for check in library.checks if check.span.source in new]
    model.known_to |= {source: library.known_to[source] for source in new}
    model.inherited |= new
    model.given |= {name: value for name, value in library.given.items() if value.span.source in new}
    for source, ways in (*library.imports.items(), (library.source, (statement,))):
        model.imports[source] = tuple(dict.fromkeys((*model.imports.get(source, ()), *ways)))
    for ways in model.imports.values():
        _check_agreement(model, ways)
    for argument in statement.arguments:
        if argument.name == nodes.WHOLE_MODEL:
            advice = f"say which parameter it is for, as in `name = {argument.value.span.text}`"
            raise ModelError("a value given to a library needs a name", argument.span, help=advice)
        if argument.name not in model.inputs:
            raise ModelError(f"this model no longer has the input `{argument.name}`", argument.span, help="remove it")
        earlier = model.given.get(argument.name)
        if earlier and earlier is not library.given.get(argument.name) and not _are_alike(earlier, argument.value):
            raise _two_values(argument, f"is given `{earlier.span.text}` at {earlier.span}")
        model.given[argument.name] = argument.value


def _add(
    offered: dict[str, Any], table: dict[str, Any], rivals: dict[str, Any], new: set[Source], statement: nodes.Import
) -> None:
    for key, node in offered.items():
        if node.span.source not in new:
            continue
        if key in rivals:
            raise ModelError(
                f"`{key}` is declared both at {rivals[key].span} and at {node.span}",
                statement.target.span,
                help="rename one of the two; a name that starts with `_` is private to its file, and never clashes",
            )
        table[key] = node


def _check_variants(model: ResolvedModel, library: ResolvedModel, new: set[Source], statement: nodes.Import) -> None:
    """Two libraries that extend one file share it, so neither may change its constants for the other."""
    for name, node in library.declarations.items():
        if node.span.source in (*new, library.source, *library.imports, *model.imports):
            continue
        ours, theirs = model.given.get(name), library.given.get(name)
        if ours and ours.span.source is model.source:  # which sets it for all
            continue
        ours = ours if ours and ours.span.source in model.imports.keys() - library.known_to.keys() else None
        theirs = theirs if theirs and theirs.span.source in new else None
        if (value := theirs or ours) and not (ours and theirs and _are_alike(ours, theirs)):
            raise ModelError(
                f"`{name}` is given `{value.span.text}` at {value.span}, but another library needs another value",
                statement.target.span,
                help="a model has one copy of a library: pass the value to its functions as an argument",
            )


def _check_agreement(model: ResolvedModel, ways: tuple[nodes.Import, ...]) -> None:
    """A model may set a library's constant for all its users. One library may not set it for another."""
    for way in ways:
        for argument in way.arguments:
            for other in ways:
                theirs = next((each.value for each in other.arguments if each.name == argument.name), None)
                if theirs and not _are_alike(theirs, argument.value):
                    raise _two_values(argument, f"is given `{theirs.span.text}` at {theirs.span}")
                if not theirs and {way.span.source, other.span.source} <= model.imports.keys():
                    raise _two_values(argument, f"keeps its default at {other.span}")


def _are_alike(first: nodes.Expr, second: nodes.Expr) -> bool:
    return "".join(first.span.text.split()) == "".join(second.span.text.split())


def _two_values(argument: nodes.Keyword, otherwise: str) -> ModelError:
    return ModelError(
        f"`{argument.name}` is given `{argument.value.span.text}` here, but {otherwise}",
        argument.span,
        help=f"a model has one copy of a library; a variant changes a value with `extends ...({argument.name} = ...)`",
    )
