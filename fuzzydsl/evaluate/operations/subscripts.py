"""The error for a forgotten subscript: a generator whose terms still have labels would be summed over those too."""

from __future__ import annotations

from contextlib import suppress

from fuzzydsl.errors import FuzzyError, ModelError
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet

# These can be applied to each term, and then to the results.
_NESTING = ("sum", "prod", "max", "min", "all", "any", "mean")


def forgotten(function: str, generator: nodes.ListFor, scope: Scope, terms: Array) -> ModelError:
    part, array = _indexed_part(generator.item, scope, terms)
    axes = [each.set for axis in array.flat.axes for each in axis.parts or [axis.everyone]]
    names = [next((each.name for each in axis.lineage if each.name), None) for axis in axes]
    taken = set(generator.names)
    indices = [_index_for(axis, name, scope, taken) for axis, name in zip(axes, names, strict=True)]
    text, extra = part.span.text, ", ".join(indices)
    entry = f"{text[:-1]}, {extra}]" if isinstance(part, nodes.Subscript) and text[-1] == "]" else f"{text}[{extra}]"
    whole = f"{function}({generator.item.span.text})" if function in _NESTING[1:] else f"sum({text})"
    left = " and ".join(f"`{name}`" if name else "labels of its own" for name in names)
    return ModelError(
        f"`{text}` is still indexed by {left}, so a term of this `{function}` is not one value",
        part.span,
        help=f"write `{entry}` for one entry, or `{whole}` to take them all",
    )


def _indexed_part(node: nodes.Expr, scope: Scope, value: Array) -> tuple[nodes.Expr, Array]:
    """The innermost operand that has labels."""
    if isinstance(node, nodes.Arithmetic | nodes.Compare | nodes.Negative | nodes.Call):
        for operand in node.arguments if isinstance(node, nodes.Call) else node.children():
            with suppress(FuzzyError):
                if isinstance(operand, nodes.Expr) and isinstance(inner := scope.value(operand), Array):
                    is_named = isinstance(operand, nodes.Name | nodes.Subscript)
                    if inner.axes == value.axes and (is_named or not isinstance(operand, nodes.ListFor | nodes.ListOf)):
                        return _indexed_part(operand, scope, inner)
    return node, value


def _index_for(axis: LabelSet, name: str | None, scope: Scope, taken: set[str]) -> str:
    """An index in reach that ranges over the set, or else a new one after the set's name."""
    choices: list[str] = []
    outer: Scope | None = scope
    while outer is not None:
        choices += [
            k for k, v in outer.bindings.items() if k.isidentifier() and isinstance(v, Labels) and v.set is axis
        ]
        outer = None if outer.sealed else outer.parent
    choices += [letter for letter in (name or "k")[0].lower() + "kjimn" if not scope.binds(letter)]
    index = next((choice for choice in choices if choice not in taken), "index")
    taken.add(index)
    return index
