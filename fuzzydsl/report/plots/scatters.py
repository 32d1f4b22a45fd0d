"""`show y against x`: a labelled point for each entry."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import SubFigure

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError
from fuzzydsl.report.plots.canvas import BLUE, GREY, Picture, axes_in, literal
from fuzzydsl.run.execution import Run
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise
from fuzzydsl.values.array import Array

_MOST_LABELLED = 40


def scatter_pictures(run: Run) -> Iterator[Picture]:
    for show in run.frame.model.shows:
        if show.is_scatter and len(show.shown) == 2:
            up, across = (name.name for name in show.shown)
            pair = [run.values[up], run.values[across]]
            try:
                if not all(isinstance(value, Array) for value in pair):
                    raise ModelError("`against` draws two indexed values", help="list single values with commas")
                entries = coercion.group(cellwise(lambda first, _: first, pair))
                y = entries.read(coercion.numbers)
                x = coercion.group(cellwise(lambda _, second: second, pair)).read(coercion.numbers)
            except ModelError as error:
                error.span = show.span
                raise
            rows = range(len(y) if len(y) <= _MOST_LABELLED else 0)
            labels = [", ".join(each.text(row) for each in entries.labels) for row in rows]
            yield Picture(f"{up} against {across}", partial(_draw, x, y, labels, (across, up)))


def _draw(x: Floats, y: Floats, labels: list[str], names: tuple[str, str], panel: SubFigure) -> None:
    axes = axes_in(panel, *names)
    axes.plot(x, y, "o", color=BLUE)
    axes.margins(0.12)
    if len(y) and y.min() < 0 < y.max():
        axes.axhline(0, color=GREY, linewidth=0.8)
    for label, *point in zip(labels, x, y, strict=False):
        axes.annotate(literal(label), (point[0], point[1]), xytext=(5, 5), textcoords="offset points")
