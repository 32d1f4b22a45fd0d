"""The coefficients of a regression. Each has its own axis, since each has its own unit."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import SubFigure

from fuzzydsl.fuzzy.membership import drawn_corners
from fuzzydsl.fuzzy.number import Quantity, is_type2
from fuzzydsl.report.plots.canvas import BLUE, GREY, literal

MOST_COEFFICIENTS, _MOST_IN_A_COLUMN = 18, 6


def draw_coefficients(panel: SubFigure, labels: Sequence[str], numbers: Quantity) -> None:
    """A dot for the centre and a bar for each support, on an axis that takes in 0."""
    across = -(-len(labels) // _MOST_IN_A_COLUMN)
    down = -(-len(labels) // across)
    layers = [
        np.array([np.broadcast_to(point, len(labels)) for point in drawn_corners(numbers, layer)])
        for layer in ((0, -1) if is_type2(numbers) else (0,))
    ]
    grid = panel.add_gridspec(max(down, 3), across)
    for number, label in enumerate(labels):
        axes = panel.add_subplot(grid[number % down, number // down], yticks=[], ylim=(-1, 1))
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.axvline(0, color=GREY, linewidth=0.8)
        for low, _, _, high in (corners[:, number] for corners in layers):
            axes.hlines(0, low, high, color=BLUE, alpha=0.35, linewidth=6)
        center = layers[0][1:3, number].mean()
        axes.hlines(0, 0, center, color=BLUE, linewidth=0.8)
        axes.plot([center], [0], "o", color=BLUE, ms=5)
        axes.set_title(f"{literal(label, 60 // across - 4)}: {center:.4g}", fontsize="small", loc="left", pad=2)
        axes.margins(x=0.08)
        axes.locator_params("x", nbins=7 // across + 1)
        axes.tick_params(labelsize="x-small", pad=1)
        axes.xaxis.set_major_formatter("{x:.4g}")
