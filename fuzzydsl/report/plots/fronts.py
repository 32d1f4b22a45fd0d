"""A Pareto front, with a picture for each pair of objectives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
from matplotlib.figure import SubFigure

from fuzzydsl.report.objectives import goals_of
from fuzzydsl.report.plots.canvas import BLUE, RED, Picture, axes_in
from fuzzydsl.run.execution import Run

_MOST_NUMBERED = 25


def front_pictures(run: Run) -> Iterator[Picture]:
    names = [f"{name} ({goal})" for name, goal in goals_of(run).items()]
    for pair in combinations(range(len(names)), 2) if len(names) > 1 else [(0, 0)]:
        yield Picture("Pareto front", partial(_draw, run, list(pair), names))


def _draw(run: Run, pair: list[int], names: Sequence[str], panel: SubFigure) -> None:
    """Draw the front in two objectives. Only corners are joined, since only there is every point of the line a plan."""
    assert run.front is not None
    axes = axes_in(panel, *(names[k] for k in pair))
    points = np.array([plan.objective for plan in run.front.plans])[:, pair]
    axes.plot(*points.T, "o-" if run.front.is_convex else "o", color=BLUE, ms=5)
    if run.has_answer:
        axes.plot(*np.array(run.objective)[pair], "o", color=RED, ms=8)
    for number, point in enumerate(points if len(points) <= _MOST_NUMBERED else (), 1):
        axes.annotate(str(number), point, xytext=(4, 4), textcoords="offset points", fontsize="small")
