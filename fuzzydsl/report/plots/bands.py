"""Fuzzy estimates beside observations: a fit, its residuals and a forecast."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.fuzzy.construction import known_corners
from fuzzydsl.fuzzy.number import Quantity, is_type2
from fuzzydsl.regression.measures import Fences
from fuzzydsl.report.plots.canvas import BLUE, GREY, ORANGE, RED, axes_in, literal

_CROWDED = 300  # with more rows, marks are small and are kept as pixels
_NAMED_OUTLIERS = 10


@dataclass(frozen=True)
class Series:
    """Numbers at ascending positions along the horizontal axis."""

    positions: Floats
    numbers: Quantity

    def corners(self, layer: int = 0) -> list[Floats]:
        return [np.broadcast_to(point, self.positions.shape) for point in known_corners(self.numbers, layer)]

    @property
    def centers(self) -> Floats:
        return np.mean(self.corners()[1:3], axis=0)


def draw_fit(panel: SubFigure, fitted: Series, observed: Series, across: str, up: str) -> None:
    axes = axes_in(panel, across, up)
    _band(axes, fitted, "fitted")
    _marks(axes, observed, "observed")
    axes.legend(frameon=False, fontsize="small")


def draw_residuals(panel: SubFigure, fences: Fences, labels: Sequence[object]) -> None:
    axes, distances = axes_in(panel, "row", "hamming distance"), fences.distances
    rows, is_crowded = np.arange(len(distances)), len(distances) > _CROWDED
    for chosen, colour in ((~fences.is_outlier, BLUE), (fences.is_outlier, RED)):
        axes.plot(
            rows[chosen], distances[chosen], "o", color=colour, ms=1.5 if is_crowded else 5, rasterized=is_crowded
        )
    axes.axhline(fences.extreme, color=RED, linestyle=":", label="extreme fence")
    axes.axhline(fences.mild, color=ORANGE, linestyle="--", label="mild fence")
    for row in np.argsort(-distances)[: min(_NAMED_OUTLIERS, fences.is_outlier.sum())]:
        axes.annotate(literal(labels[row]), (row, distances[row]), xytext=(5, 3), textcoords="offset points")
    axes.set_ylim(0, 1.25 * max(distances.max(), fences.extreme) or 1)
    _label_positions(axes, labels)
    axes.legend(frameon=False, fontsize="small", loc="upper center", ncols=2)


def draw_forecast(
    panel: SubFigure, past: Series, coming: Series, labels: Sequence[object], names: Sequence[str]
) -> None:
    """`labels` are those of the past, and `names` those of its set and its values."""
    axes = axes_in(panel, *names)
    axes.plot(past.positions, past.centers, color=GREY, linewidth=1)
    _marks(axes, past, "observed")
    _band(axes, coming, "forecast")
    axes.plot([past.positions[-1], coming.positions[0]], [past.centers[-1], coming.centers[0]], ":", color=BLUE)
    axes.plot(coming.positions, coming.centers, "o", color=BLUE, ms=4)
    _label_positions(axes, [*labels, *(f"+{step + 1}" for step in range(len(coming.positions)))])
    axes.legend(frameon=False, fontsize="small")


def _band(axes: Axes, series: Series, name: str) -> None:
    """A single position gets a bar's width, since a band needs two."""
    low, core_low, core_high, high = series.corners()
    shades = [("upper support" if is_type2(series.numbers) else "support", low, high, 0.15)]
    if is_type2(series.numbers):
        shades.append(("lower support", series.corners(-1)[0], series.corners(-1)[3], 0.3))
    else:
        shades.append(("core", core_low, core_high, 0.3))
    across = series.positions if len(series.positions) > 1 else series.positions + np.array([-0.3, 0.3])
    for part, bottom, top, strength in shades:
        if (top > bottom).any():
            axes.fill_between(across, bottom, top, color=BLUE, alpha=strength, linewidth=0, label=f"{name} {part}")
    axes.plot(series.positions, series.centers, color=BLUE, label=f"{name} centre")


def _marks(axes: Axes, series: Series, name: str) -> None:
    (low, _, _, high), is_crowded = series.corners(), len(series.positions) > _CROWDED
    if (high > low).any():
        axes.vlines(series.positions, low, high, color=GREY, linewidth=0.3 if is_crowded else 1)
    axes.plot(series.positions, series.centers, "o", color=GREY, ms=1.5 if is_crowded else 4, label=name)


def _label_positions(axes: Axes, labels: Sequence[object]) -> None:
    def label(position: float, _: int | None) -> str:
        return literal(labels[int(position)], 14) if position % 1 == 0 and 0 <= position < len(labels) else ""

    longest = min(max(len(str(labels[0])), len(str(labels[len(labels) // 2]))), 14)
    axes.xaxis.set_major_locator(MaxNLocator(min(10, 48 // (longest + 2)), integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(label))
