"""The same fit on some of its rows, with nothing left of the others.

Rows keep their labels. Data given for each row, such as `weight[Obs]`, are cut down to them. Whatever is worked out
from the rows, such as the formula's words and means or a parameter's default, is worked out again.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Ints
from fuzzydsl.evaluate import supplies
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.supplies import Supply
from fuzzydsl.regression.fitting import BOUND_BY_FORMULA, design_of, frame_on
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.context import Context
from fuzzydsl.syntax import nodes
from fuzzydsl.values.alignment import on_sets
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.table import Table, as_rows


@dataclass(frozen=True)
class _RowData:
    """What is given for a parameter, and for each entry the rows that it belongs to."""

    supply: Supply
    entries: Group
    rows: list[Ints]

    def of_rows(self, is_kept: Bools) -> Supply:
        kept = np.flatnonzero(np.all([is_kept[rows] for rows in self.rows], axis=0))
        labels = [each.take(kept) for each in self.entries.labels]
        return replace(self.supply, value=Array.over(labels, self.entries.full_items().take(kept)))


@dataclass(frozen=True)
class Subsets:
    """All that a worker needs to fit any of the rows."""

    model: ResolvedModel
    inputs: Mapping[str, object]
    formula: nodes.Formula
    table: Table
    row_sources: Mapping[str, list[_RowData | Supply | nodes.Expr]]

    @staticmethod
    def of(frame: Frame) -> Subsets:
        model, design = frame.model, design_of(frame)
        sources = {
            name: list(_row_sources(frame, node))
            for name, node in model.declarations.items()
            if isinstance(node, nodes.Param) and name not in BOUND_BY_FORMULA and rests_on_rows(frame, node.loops)
        }
        return Subsets(model, frame.inputs, design.encoding.formula, design.table, sources)

    def frame(self, rows: Ints, context: Context) -> Frame:
        table = Table(self.table.sheet.take(rows), self.table.key_headers, self.table.everyone.take(rows).split())
        frame = frame_on(table, self.model, self.formula, self.inputs, context)
        is_kept = np.bincount(rows, minlength=self.table.size) > 0
        # An expression may read the other parameters, so those that have none come first.
        for name, sources in sorted(self.row_sources.items(), key=lambda each: any(map(_is_expression, each[1]))):
            node = self.model.declarations[name]
            assert isinstance(node, nodes.Param)
            frame.supplies[name] = [
                source.of_rows(is_kept) if isinstance(source, _RowData) else supplies.arranged(frame, source, node)
                for source in sources
            ]
        return frame


def rests_on_rows(frame: Frame, root: nodes.Node | None) -> bool:
    """Whether a node names the rows or their table, or anything that does."""
    model = frame.model
    rows = {"Obs", "x", "y", *([model.formula.table.name] if model.formula else [])}
    seen: set[str] = set()
    pending = set(root.names if root else ())
    while pending and not pending & rows:
        seen |= pending
        places = (model.declarations, model.functions, model.inline_models, model.given, frame.inputs)
        found = (place.get(name) for name in pending for place in places)
        pending = {name for node in found if isinstance(node, nodes.Node) for name in node.names} - seen
    return bool(pending)


def _is_expression(source: object) -> bool:
    return isinstance(source, nodes.Expr)


def _row_sources(frame: Frame, node: nodes.Param) -> Iterator[_RowData | Supply | nodes.Expr]:
    """A parameter's sources, most binding first."""
    table = design_of(frame).table
    for source in (frame.inputs.get(node.name), frame.model.given.get(node.name), supplies.whole_default(node)):
        if source is None:
            continue
        if isinstance(source, nodes.Expr) and rests_on_rows(frame, source):
            yield source
            continue
        supply, whole = supplies.arranged(frame, source, node), frame.value(node.name)
        if not isinstance(supply.value, Array) or not isinstance(whole, Array):
            yield supply
            continue
        entries = on_sets(supply.value.group(), whole.axes)
        rows = [own.codes for own in map(as_rows, entries.labels) if own is not None and own.set is table]
        yield _RowData(supply, entries, rows) if rows else supply
        if entries.total == whole.size:
            return
