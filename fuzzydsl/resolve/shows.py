"""Values that a caller wants shown, beside those that the model shows."""

from __future__ import annotations

from fuzzydsl.errors import UsageError, listing, suggestion
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes


def show_also(model: ResolvedModel, wanted: str) -> None:
    """`wanted` has names between commas. `all` is every `let` that rests on data or variables, as a scale does not."""
    values = {
        name: node
        for name, node in model.declarations.items()
        if not isinstance(node, nodes.Constraint | nodes.Solve) and not name.startswith("_")
    }
    names = [name.strip() for name in wanted.split(",")]
    if names == ["all"] and "all" not in values:
        names = [name for name, node in values.items() if isinstance(node, nodes.Let) and _has_inputs(model, name)]
    for name in names:
        if name not in values:
            advice = suggestion(name, values) or f"it has {listing(values, 20)}"
            raise UsageError(f"`{model.name}` has no value `{name}` to show", help=advice)

    def showing(*names: str) -> nodes.Show:
        shown = tuple(nodes.Name(model.declarations[name].span, name) for name in names)
        return nodes.Show(shown[0].span, shown, None)

    usual = model.shows or ([showing(*model.variables)] if model.variables else [])
    model.shows = [*map(showing, names), *usual]


def _has_inputs(model: ResolvedModel, name: str) -> bool:
    pending, seen = [name], {name}
    while pending:
        if not isinstance(model.declarations[reader := pending.pop()], nodes.Let):
            return True
        pending += model.reads[reader] - seen
        seen |= model.reads[reader]
    return False
