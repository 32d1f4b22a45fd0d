"""What `dual(c)` reads: a constraint's shadow prices, over the constraint's own indices."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.problem import Index
from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.frame import Solved
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values.labels import distinct
from fuzzydsl.values.value import Value

NO_RATE = "its right side is no plain or fuzzy number, or has a ranking or a grade with no one slope at this point"


def prices_of(scope: Scope, name: nodes.Name) -> Value:
    """The prices of the rows that one entry gives add up, since its right side moves them all. With no row, it is 0."""
    frame = scope.frame
    node = frame.model.declarations[name.name]
    assert isinstance(node, nodes.Constraint)
    if frame.model.has_front:
        message = f"a shadow price belongs to one optimum, but `{frame.model.name}` has a Pareto front"
        raise ModelError(message, name.span, help="choose a plan, as with `compromise satisfaction: min(grades())`")
    if not isinstance(frame.variables, Solved) or (prices := frame.variables.prices) is None:
        advice = "read it in a `let` that is shown; to use it in a model, `solve` this one from another"
        raise ModelError("a shadow price is known only after the solve", name.span, help=advice)
    if isinstance(prices, str):
        raise ModelError(f"`{name.name}` has no price: {prices}", name.span, help="leave out this `dual`")
    blocks = [(origin, each) for origin, each in prices if origin.name == name.name]
    if any(origin.part[:1].isdigit() for origin, _ in blocks):
        advice = "give each comparison a constraint of its own; `--duals` lists them all"
        raise ModelError(f"`{name.name}` has several comparisons, so it has no one price", name.span, help=advice)
    rows = loops.declared(Scope(frame), node.loops)
    totals = np.zeros(rows.scope.count)
    for origin, each in blocks:
        if isinstance(each, str):
            raise ModelError(f"`{name.name}` has no price: {each}", name.span, help="leave out this `dual`")
        totals += np.bincount(places_in(rows.index, len(totals), origin.index, len(each)), each, len(totals))
    if np.isnan(totals).any():
        advice = "compare two crisp values, as in `score(a) <= score(b)`, to price the second"
        raise ModelError(f"`{name.name}` has no price: {NO_RATE}", name.span, help=advice)
    return rows.holding(totals + 0.0)


def places_in(index: Index, count: int, other: Index, other_count: int) -> Ints:
    """For each entry of `other`, the entry of `index` whose labels it starts with, or -1."""
    keys, first = np.zeros(count + other_count, dtype=np.int64), np.zeros(1, dtype=np.int64)
    for codes in map(np.concatenate, zip(index.codes, other.codes, strict=False)):
        first, keys = distinct(keys * (codes.max(initial=0) + 1) + codes)
    places = first[keys[count:]]
    return np.where(places < count, places, -1)
