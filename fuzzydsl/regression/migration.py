"""Saved fits of format 1, turned into format 2.

A saved fit embeds the text of its models and its formula, and some text has changed its meaning. Each step rewrites
the text so that it means what it did, and the fit predicts as before.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from fuzzydsl.errors import Source, Span
from fuzzydsl.fuzzy import storage
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, joined_quantities
from fuzzydsl.fuzzy.scalar import gaussian, interval, it2, trap
from fuzzydsl.regression.stored_values import Json
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.parser import parse_file, parse_formula

# The built-ins of format 1 whose generators could have labelled terms. Only an aggregate sums up a formula's column.
_AGGREGATES = (
    "sum",
    "prod",
    "max",
    "min",
    "all",
    "any",
    "mean",
    "median",
    "quantile",
    "hinges",
    "argmin",
    "argmax",
    "len",
)
_COLLECTORS = ("rank", "hesitant")


@dataclass(frozen=True)
class Edit:
    """Text to put around a span, and perhaps in its place. Edits may nest, unless the outer one replaces its span."""

    span: Span
    before: str = ""
    after: str = ""
    instead: str | None = None


def migrated(content: Json) -> Json:
    fit = copy.deepcopy(content)
    for step in _STEPS:
        step(fit)
    return fit | {"format": 2}


def _settle_terms(fit: Json) -> None:
    """`a * b` was a product, which now needs brackets. Terms get fixed labels, since steps change their text."""

    def edits(node: nodes.Node) -> Iterator[Edit]:
        if not isinstance(node, nodes.FormulaTerm) or node.removed:
            return
        if node.span.end == node.value.span.end and not isinstance(node.value, nodes.Number | nodes.Others):
            label = node.label.replace("\\", "\\\\").replace('"', '\\"')
            yield Edit(node.span, after=f' as "{label}"')
        if isinstance(node.value, nodes.Arithmetic):
            yield Edit(node.value.span, "(", ")")

    _rewrite(fit, edits)


def _share_names(fit: Json) -> None:
    """A name that starts with `_` was not private to its file."""
    fit["model"]["privacy"] = False


def _free_the_name_straight(fit: Json) -> None:
    """A model's own function `straight` would hide the built-in that the next step calls."""
    found = [node for _, own in _texts(fit) for node in own]
    declared = [node for node in found if isinstance(node, nodes.Declaration) and node.name == "straight"]
    if not any(isinstance(node, nodes.Def | nodes.Rules) for node in declared):
        return
    taken = {getattr(node, "name", None) for node in found}
    fresh = next(name for number in count(1) if (name := f"straight{number}") not in taken)

    def edits(node: nodes.Node) -> Iterator[Edit]:
        named: list[nodes.Node | None] = [getattr(node, "function", None), getattr(node, "by", None)]
        if isinstance(node, nodes.Def | nodes.Rules):
            named = [node]
        elif isinstance(node, nodes.Drop) and all(isinstance(each, nodes.Def | nodes.Rules) for each in declared):
            named = list(node.dropped)
        for each in named if not isinstance(node, nodes.Show) else ():
            if each is not None and getattr(each, "name", None) == "straight":
                text = each.span.text
                start = each.span.start + (text.index("straight") if each is node else text.rindex("straight"))
                yield Edit(Span(each.span.source, start, start + len("straight")), instead=fresh)

    _rewrite(fit, edits)


def _straighten(fit: Json) -> None:
    """A product, quotient or function of fuzzy numbers kept its points and got straight sides."""

    def edits(node: nodes.Node) -> Iterator[Edit]:
        is_product = isinstance(node, nodes.Arithmetic) and not set(node.operators) <= {"+", "-"}
        called = node.function.name if isinstance(node, nodes.Call) and isinstance(node.function, nodes.Name) else None
        if is_product or called in ("exp", "log", "sqrt", "prod"):
            yield Edit(node.span, "straight(", ")")

    _rewrite(fit, edits)


def _shapes_as_numbers(fit: Json) -> None:
    """Bells, and the terms beside them, were stored as membership functions, not as fuzzy numbers."""

    def number(shape: Json) -> Quantity:
        if "upper" in shape:
            lower, upper = (trap(*shape[layer]) for layer in ("lower", "upper"))
            return (upper if lower == upper else it2(lower, upper)).vector()
        return gaussian(*(interval(shape[f"{name}_low"], shape[f"{name}_high"]) for name in ("mean", "sd"))).vector()

    waiting: list[object] = [fit]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict) and item.get("type") == "shapes":
            numbers = joined_quantities(list(map(number, item.pop("items"))))
            assert isinstance(numbers, Fuzzy)
            item.update(storage.stored(numbers), type="fuzzy")
        elif isinstance(item, dict | list):
            waiting += (
                each for each in (item.values() if isinstance(item, dict) else item) if isinstance(each, dict | list)
            )


def _open_labelled_terms(fit: Json) -> None:
    """An aggregate of a generator took in every entry of a labelled term. That of a labelled value still does."""
    found = [node for _, own in _texts(fit) for node in own]
    fields = {node.name for node in found if isinstance(node, nodes.Field)}
    functions = {node.name for node in found if isinstance(node, nodes.Def | nodes.Rules)}
    formulas = [node.span for node in found if isinstance(node, nodes.Formula)]

    def edits(node: nodes.Node) -> Iterator[Edit]:
        match node:
            case nodes.Call(function=nodes.Name(name=name), arguments=(nodes.ListFor() as terms, *_)):
                # A record has the names of the indices only if its terms had no labels.
                indices = [binder.name for binder in terms.loops.binders]
                is_record = name.startswith("arg") and len(indices) > 1 and fields & {*indices}
                if name not in _AGGREGATES + _COLLECTORS or is_record:
                    return
                before, after = ("[", "] if true else 0") if _is_bare(terms) else ("", " if true else 0")
                if name in _COLLECTORS or not any(_is_inside(node.span, formula) for formula in formulas):
                    yield Edit(terms.span, before, after)
                elif len(node.arguments) == 1 and name not in {"quantile", *functions}:
                    # In a formula, an aggregate of one unnamed value would be taken for a summary of a column.
                    yield Edit(terms.span, f"xs = {before}", after)

    _rewrite(fit, edits)


def _is_inside(inner: Span, outer: Span) -> bool:
    return inner.source.text == outer.source.text and outer.start <= inner.start < outer.end


def _is_bare(generator: nodes.ListFor) -> bool:
    return generator.span.start == generator.item.span.start


def _keep_keys_as_typed(fit: Json) -> None:
    """A label in a joined column matched only its exact spelling, and one that matched nothing was passed over."""
    for entry in fit["solves"]:
        entry["keys"] = "exact"


# In order. Each changes the JSON data in place.
_STEPS: tuple[Callable[[Json], None], ...] = (
    _settle_terms,
    _share_names,
    _free_the_name_straight,
    _straighten,
    _shapes_as_numbers,
    _open_labelled_terms,
    _keep_keys_as_typed,
)


def _texts(fit: Json) -> list[tuple[Json, list[nodes.Node]]]:
    """Each entry that has a `text`, with all the nodes of that text, outer ones first."""
    roots: list[tuple[Json, Iterable[nodes.Node]]] = [
        (entry, parse_file(Source(entry["name"], entry["text"])).statements) for entry in fit["model"]["files"]
    ]
    if (formula := fit["formula"])["text"] is not None:
        roots.append((formula, [parse_formula(Source("formula", formula["text"].rstrip()))]))
    return [(entry, [node for root in tops for node in root.walk()]) for entry, tops in roots]


def _rewrite(fit: Json, edits: Callable[[nodes.Node], Iterable[Edit]]) -> None:
    """Apply the edits that each node of each text asks for."""
    for entry, found in _texts(fit):
        # `param a, b: real = e` is two statements that share `e`.
        if wanted := list(dict.fromkeys(edit for node in found for edit in edits(node))):
            entry["text"] = _edited(wanted[0].span.source.text, wanted)


def _edited(text: str, edits: list[Edit]) -> str:
    """Of two edits of one span, the earlier is outside."""
    nested = sorted(edits, key=lambda edit: (edit.span.start, -edit.span.end))
    # Each mark is a position, an order there, the text to insert, and where the old text resumes.
    marks = [(e.span.end, -1 - depth, e.after, 0) for depth, e in enumerate(nested)] + [
        (e.span.start, depth, e.before + (e.instead or ""), 0 if e.instead is None else e.span.end)
        for depth, e in enumerate(nested)
    ]
    pieces, done = [], 0
    for position, _, inserted, resumes in sorted(marks):
        pieces += [text[done:position], inserted]
        done = max(done, position, resumes)
    return "".join(pieces) + text[done:]
