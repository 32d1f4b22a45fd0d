"""What `dual(c)` reads: a constraint's shadow prices, over the constraint's own indices."""

from __future__ import annotations

import numpy as np

from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.frame import Solved
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values.labels import distinct
from fuzzydsl.values.value import Value


def prices_of(scope: Scope, name: nodes.Name) -> Value:
    """The prices of the rows that one entry gives add up, since its right side moves them all. With no row, it is 0."""
    frame = scope.frame
    node = frame.model.declarations[name.name]
    assert isinstance(node, nodes.Constraint)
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
        entries = np.zeros(len(totals) + len(each), dtype=np.int64)
        for members, every, own in zip(rows.index.members, rows.index.codes, origin.index.codes, strict=False):
            entries = distinct(entries * len(members) + np.concatenate([every, own]))[1]
        totals += np.bincount(entries[len(totals) :], each, len(totals))
    return rows.holding(totals + 0.0)
