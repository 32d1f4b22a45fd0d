"""Labelled numbers one under another: a bar for a crisp one, and a range for a fuzzy one."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import SubFigure

from fuzzydsl.fuzzy.membership import drawn_corners
from fuzzydsl.fuzzy.number import Fuzzy, Quantity
from fuzzydsl.report.plots.canvas import BLUE, axes_in, literal


def draw_ranking(panel: SubFigure, labels: Sequence[str], numbers: Quantity) -> None:
    axes, rows = axes_in(panel), np.arange(len(labels))
    low, core_low, core_high, high = (np.broadcast_to(point, rows.shape) for point in drawn_corners(numbers))
    if isinstance(numbers, Fuzzy):
        axes.hlines(rows, low, high, color=BLUE, alpha=0.4, linewidth=5)
        axes.plot((core_low + core_high) / 2, rows, "o", color=BLUE, ms=4)
    else:
        digits = next((d for d in range(4, 10) if len({f"{each:.{d}g}" for each in low}) == len(set(low))), 4)
        axes.bar_label(axes.barh(rows, low, 0.7, color=BLUE), fmt=f"{{:.{digits}g}}", padding=3, fontsize="small")
        axes.margins(x=0.15)
    axes.set_yticks(rows, list(map(literal, labels)), fontsize="small" if len(labels) > 12 else "medium")
    axes.set_ylim(len(labels) - 0.4, -0.6)
