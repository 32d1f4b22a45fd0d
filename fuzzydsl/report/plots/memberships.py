"""Membership functions. A type-2 one is its footprint: the area between its lower and upper grades."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.fuzzy.membership import Gaussian, Shape
from fuzzydsl.report.plots.canvas import BLUE, axes_in, literal, plain


def draw_numbers(panel: SubFigure, shapes: Mapping[str, Shape]) -> None:
    """Each has its own axis, since their sizes need have nothing in common."""
    across = 1 if len(shapes) == 1 else 2 if len(shapes) <= 4 else 3
    down = -(-len(shapes) // across)
    for number, (name, shape) in enumerate(shapes.items()):
        axes = plain(panel.add_subplot(down, across, number + 1, yticks=[0, 1], ylim=(0, 1.05)))
        _draw(axes, shape, _positions(shape), BLUE)
        axes.set_title(literal(name, 72 // across), fontsize="medium")
        axes.set_ylabel("membership" if number % across == 0 else "")
        axes.locator_params("x", nbins=9 // across)


def draw_terms(panel: SubFigure, shapes: Mapping[str, Shape], domain: tuple[float, float]) -> None:
    axes = axes_in(panel, up="membership")
    for number, (word, shape) in enumerate(shapes.items()):
        _draw(axes, shape, _positions(shape), f"C{number}", literal(word))
    axes.set(xlim=domain, ylim=(0, 1.05))
    axes.legend(frameon=False, fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.08), ncols=5)


def _draw(axes: Axes, shape: Shape, positions: Floats, colour: str, label: str = "") -> None:
    lower, upper = shape.grades(positions)
    axes.plot(positions, upper, color=colour, label=label)
    if shape.is_type2:
        axes.plot(positions, lower, color=colour, linewidth=0.8)
        axes.fill_between(positions, lower, upper, color=colour, alpha=0.3, linewidth=0)


def _positions(shape: Shape) -> Floats:
    """A point just beside each corner makes a vertical edge upright."""
    if isinstance(shape, Gaussian):
        return np.linspace(shape.mean_low - 4 * shape.sd_high, shape.mean_high + 4 * shape.sd_high, 401)
    corners = np.array([*shape.lower, *shape.upper])
    low, high = corners.min(), corners.max()
    margin = 0.1 * (high - low if high - low > 1e-9 * abs(high) else abs(high) or 1)
    beside = corners[:, None] + 1e-4 * margin * np.array([-1, 0, 1])
    return np.union1d(beside, np.linspace(low - margin, high + margin, 101))
