"""Membership functions. A type-2 one is its footprint: the area between its lower and upper grades."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.fuzzy import membership
from fuzzydsl.fuzzy.construction import layers_differ
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.report.plots.canvas import BLUE, axes_in, literal, plain


def draw_numbers(panel: SubFigure, shapes: Mapping[str, Quantity]) -> None:
    """Each has its own axis, since their sizes need have nothing in common."""
    across = 1 if len(shapes) == 1 else 2 if len(shapes) <= 4 else 3
    down = -(-len(shapes) // across)
    for number, (name, shape) in enumerate(shapes.items()):
        axes = plain(panel.add_subplot(down, across, number + 1, yticks=[0, 1], ylim=(0, 1.05)))
        _draw(axes, shape, _positions(shape), BLUE)
        axes.set_title(literal(name, 72 // across), fontsize="medium")
        axes.set_ylabel("membership" if number % across == 0 else "")
        axes.locator_params("x", nbins=9 // across)


def draw_terms(panel: SubFigure, shapes: Mapping[str, Quantity], domain: tuple[float, float]) -> None:
    axes = axes_in(panel, up="membership")
    for number, (word, shape) in enumerate(shapes.items()):
        _draw(axes, shape, _positions(shape), f"C{number}", literal(word))
    axes.set(xlim=domain, ylim=(0, 1.05))
    axes.legend(frameon=False, fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.08), ncols=5)


def _draw(axes: Axes, shape: Quantity, positions: Floats, colour: str, label: str = "") -> None:
    lower, upper = membership.grades(shape, positions)
    axes.plot(positions, upper, color=colour, label=label)
    if layers_differ(shape).any():
        axes.plot(positions, lower, color=colour, linewidth=0.8)
        axes.fill_between(positions, lower, upper, color=colour, alpha=0.3, linewidth=0)


def _positions(shape: Quantity) -> Floats:
    """A point just beside each corner makes a vertical edge upright."""
    corners = np.concatenate([membership.outline(shape, layer)[0] for layer in (0, -1)])
    low, high = corners.min(), corners.max()
    margin = 0.1 * (high - low if high - low > 1e-9 * abs(high) else abs(high) or 1)
    beside = corners[:, None] + 1e-4 * margin * np.array([-1, 0, 1])
    return np.union1d(beside, np.linspace(low - margin, high + margin, 101))
