"""Fuzzy estimates beside observations: a fit, its residuals and a forecast."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.fuzzy.membership import drawn_corners
from fuzzydsl.fuzzy.number import Quantity, is_type2
from fuzzydsl.regression.measures import Fences
from fuzzydsl.report.plots.canvas import BLUE, GREY, RED, axes_in, literal

_CROWDED = 300  # with more rows, marks are small and are kept as pixels
_NAMED_OUTLIERS, _MOST_TICKS = 10, 8


@dataclass(frozen=True)
class Series:
    """Numbers at ascending positions along the horizontal axis."""

    positions: Floats
    numbers: Quantity
    is_curve: bool = True  # whether a line between neighbours means anything

    def corners(self, layer: int = 0) -> list[Floats]:
        return [np.broadcast_to(point, self.positions.shape) for point in drawn_corners(self.numbers, layer)]

    @property
    def centers(self) -> Floats:
        return np.mean(self.corners()[1:3], axis=0)


def draw_fit(panel: SubFigure, groups: Mapping[str, tuple[Series, Series]], across: str, up: str) -> None:
    """Each group has its estimates and its observations. A fit with no category has the one group ""."""
    axes = axes_in(panel, across, up)
    for number, (level, (fitted, observed)) in enumerate(groups.items()):
        if level:
            _band(axes, fitted, "_", f"C{number}").set_label(literal(level))
            _marks(axes, observed, "_", f"C{number}")
        else:
            (_band if fitted.is_curve else _bars)(axes, fitted, "fitted")
            _marks(axes, observed, "observed")
    axes.legend(frameon=False, fontsize="small")


def draw_residuals(
    panel: SubFigure, estimates: Floats, residuals: Floats, fences: Fences, labels: Sequence[object]
) -> None:
    axes, is_crowded = axes_in(panel, "fitted centre", "observed less fitted centre"), len(residuals) > _CROWDED
    axes.axhline(0, color=GREY, linewidth=0.8)
    size = 1.5 if is_crowded else 5
    for chosen, colour, name in ((~fences.is_outlier, BLUE, "_rows"), (fences.is_outlier, RED, "outlier by hamming")):
        if chosen.any():
            axes.plot(
                estimates[chosen], residuals[chosen], "o", color=colour, ms=size, label=name, rasterized=is_crowded
            )
    for row in np.argsort(-fences.distances)[: min(_NAMED_OUTLIERS, fences.is_outlier.sum())]:
        axes.annotate(literal(labels[row]), (estimates[row], residuals[row]), xytext=(5, 3), textcoords="offset points")
    # An exact fit has residuals of the size of rounding, which would fill the picture.
    reach = 1.3 * max(np.abs(residuals).max(), 1e-6 * np.abs(estimates).max()) or 1
    axes.set_ylim(-reach, reach)
    if fences.is_outlier.any():
        axes.legend(fontsize="small")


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


def _band(axes: Axes, series: Series, name: str, colour: str = BLUE) -> Line2D:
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
            axes.fill_between(across, bottom, top, color=colour, alpha=strength, linewidth=0, label=f"{name} {part}")
    return axes.plot(series.positions, series.centers, color=colour, label=f"{name} centre")[0]


def _bars(axes: Axes, series: Series, name: str) -> None:
    (low, _, _, high), is_crowded = series.corners(), len(series.positions) > _CROWDED
    if (high > low).any():
        axes.vlines(
            series.positions, low, high, color=BLUE, alpha=0.25, lw=1 if is_crowded else 7, label=f"{name} support"
        )
    axes.plot(series.positions, series.centers, "_", color=BLUE, ms=2 if is_crowded else 9, label=f"{name} centre")
    if len(levels := np.unique(series.positions)) <= _MOST_TICKS and not (levels % 1).any():
        axes.set_xticks(levels)
        axes.margins(x=0.2)


def _marks(axes: Axes, series: Series, name: str, colour: str = GREY) -> None:
    (low, _, _, high), is_crowded = series.corners(), len(series.positions) > _CROWDED
    if (high > low).any():
        axes.vlines(series.positions, low, high, color=colour, linewidth=0.3 if is_crowded else 1)
    axes.plot(series.positions, series.centers, "o", color=colour, ms=1.5 if is_crowded else 4, label=name)


def _label_positions(axes: Axes, labels: Sequence[object]) -> None:
    def label(position: float, _: int | None) -> str:
        return literal(labels[int(position)], 14) if position % 1 == 0 and 0 <= position < len(labels) else ""

    longest = min(max(len(str(labels[0])), len(str(labels[len(labels) // 2]))), 14)
    axes.xaxis.set_major_locator(MaxNLocator(min(10, 48 // (longest + 2)), integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(label))
