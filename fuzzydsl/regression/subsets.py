"""The same fit on some of its rows, with nothing left of the others.

Rows keep their labels. Data given for each row, such as `weight[Obs]`, are cut down to them. Whatever is worked out
from the rows, such as the formula's words and means or a parameter's default, is worked out again.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.evaluate.binding import supplies
from fuzzydsl.evaluate.binding.sources import Supply
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.regression.fitting import design_of, frame_on
from fuzzydsl.regression.row_data import RowData, by_rows, rests_on_rows, row_parameters, row_sources
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.context import Context
from fuzzydsl.run.running import settled
from fuzzydsl.syntax import nodes
from fuzzydsl.values.sample import Sample
from fuzzydsl.values.table import Table


@dataclass(frozen=True)
class Subsets:
    """All that a worker needs to fit any of the rows."""

    model: ResolvedModel
    inputs: Mapping[str, object]
    formula: nodes.Formula
    table: Table
    row_sources: Mapping[str, list[RowData | Supply | nodes.Expr]]

    @staticmethod
    def of(frame: Frame, with_copies: bool = False) -> Subsets:
        """A copy of a row has a label of its own, so a default that reads only the label stays as it is in the fit."""
        design, sources = design_of(frame), {}
        for node in row_parameters(frame):
            sources[node.name] = list(row_sources(frame, node, design.table))
            if with_copies and node.default and not rests_on_rows(frame, node.default):
                settled_value = Supply(settled(frame, node.name), node.span)
                sources[node.name].append(by_rows(frame, node, settled_value, design.table))
        return Subsets(frame.model, frame.inputs, design.encoding.formula, design.table, sources)

    def frame(self, rows: Ints, context: Context, all_copies: bool = False) -> Frame:
        """The fit on these rows, of which any may come more than once."""
        sample = Sample.of(self.table, rows, all_copies)
        frame = frame_on(sample, self.model, self.formula, self.inputs, context)
        # An expression may read the other parameters, so those that have none come first.
        for name, sources in sorted(self.row_sources.items(), key=lambda each: any(map(_is_expression, each[1]))):
            node = self.model.declarations[name]
            assert isinstance(node, nodes.Param)
            frame.data.supplies[name] = [
                source.of_rows(rows, sample) if isinstance(source, RowData) else supplies.arranged(frame, source, node)
                for source in sources
            ]
        return frame


def _is_expression(source: object) -> bool:
    return isinstance(source, nodes.Expr)
