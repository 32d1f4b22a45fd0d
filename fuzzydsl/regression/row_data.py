"""Data that are given for each row of a fit, such as `weight[Obs]`, and how they follow their rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from fuzzydsl.crisp.sparse import Ints, runs
from fuzzydsl.evaluate.binding import supplies
from fuzzydsl.evaluate.binding.sources import Supply
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import on_sets
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels
from fuzzydsl.values.table import Table, as_rows

BOUND_BY_FORMULA = ("Obs", "Term", "x", "y")


@dataclass(frozen=True)
class RowData:
    """What is given for a parameter. `rows` has the row of each entry, for each axis that runs over the rows."""

    supply: Supply
    entries: Group
    rows: dict[int, Ints]

    def of_rows(self, rows: Ints, sample: Table) -> Supply:
        """The entries of the `rows` that make up a sample, once for each time that it has the row."""
        order, entries, places = np.argsort(rows, kind="stable"), np.arange(self.entries.total), dict[int, Ints]()
        for axis, own in self.rows.items():
            first, last = (np.searchsorted(rows[order], own[entries], side) for side in ("left", "right"))
            copies = np.arange(len(entries)).repeat(last - first)
            places = {other: codes[copies] for other, codes in places.items()} | {
                axis: order[runs(first, last - first)]
            }
            entries = entries[copies]
        labels = [
            Labels(sample, places[axis]) if axis in places else each.take(entries)
            for axis, each in enumerate(self.entries.labels)
        ]
        return replace(self.supply, value=Array.over(labels, self.entries.full_items().take(entries)))


def row_parameters(frame: Frame) -> list[nodes.Param]:
    return [
        node
        for name, node in frame.model.declarations.items()
        if isinstance(node, nodes.Param) and name not in BOUND_BY_FORMULA and rests_on_rows(frame, node.loops)
    ]


def rests_on_rows(frame: Frame, root: nodes.Node | None) -> bool:
    """Whether a node names the rows or their table, or anything that does."""
    model = frame.model
    rows = {"Obs", "x", "y", *([model.formula.table.name] if model.formula else [])}
    seen: set[str] = set()
    pending = set(root.names if root else ())
    overloads = [node for key, node in model.functions.items() if isinstance(node, nodes.Def) and key != node.name]
    pending |= {name for node in overloads for name in node.names - {formal.name for formal in node.formals}}
    while pending and not pending & rows:
        seen |= pending
        places = (model.declarations, model.functions, model.inline_models, model.given, frame.inputs)
        found = (place.get(name) for name in pending for place in places)
        pending = {name for node in found if isinstance(node, nodes.Node) for name in node.names} - seen
    return bool(pending)


def row_sources(frame: Frame, node: nodes.Param, table: Table) -> Iterator[RowData | Supply | nodes.Expr]:
    """A parameter's sources, most binding first. An expression that reads the rows is left to be worked out again."""
    for source in supplies.layers(frame, node):
        if isinstance(source, nodes.Expr) and rests_on_rows(frame, source):
            yield source
        else:
            yield (found := by_rows(frame, node, supplies.arranged(frame, source, node), table))
            if isinstance(found, RowData) and found.entries.total == prod(
                each.set.size for each in found.entries.labels
            ):
                return


def by_rows(frame: Frame, node: nodes.Param, supply: Supply, table: Table) -> RowData | Supply:
    if not isinstance(supply.value, Array) or node.loops is None:
        return supply
    if all(isinstance(binder.over, nodes.Name) for binder in node.loops.binders):
        sets = tuple(Scope(frame).read(binder.over, coercion.label_set) for binder in node.loops.binders)
    else:
        sets = getattr(frame.value(node.name), "axes", ())
    entries = Scope(frame).blaming(node, on_sets, supply.value.group(), sets)
    found = enumerate(map(as_rows, entries.labels))
    rows = {axis: own.codes for axis, own in found if own is not None and own.set is table}
    return RowData(supply, entries, rows) if rows else supply
