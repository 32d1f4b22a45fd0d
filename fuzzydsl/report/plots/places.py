"""The places of alternatives over the rows of a sweep or a comparison, as one bump chart."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from numbers import Real

import numpy as np
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator

from fuzzydsl.regression.agreement import Places
from fuzzydsl.regression.trials import Trials
from fuzzydsl.report.plots.canvas import Picture, axes_in, literal

_MOST_LINES, _MOST_TICKS = 20, 25


def places_picture(trials: Trials) -> Picture:
    """Of many alternatives, those that come nearest to the top are drawn."""
    rankings = [row.places for row in trials.rows]
    everyone = dict.fromkeys(label for places in rankings for label in places)
    best = sorted(everyone, key=lambda label: min(places.get(label, np.inf) for places in rankings))[:_MOST_LINES]
    across = ", ".join(trials.keys)
    title = f"places by {across}" + f" ({len(best)} of {len(everyone):,})" * (len(best) < len(everyone))
    steps = [tuple(row.labels.values()) for row in trials.rows]
    return Picture(title, partial(_draw, steps, rankings, best, across))


def _draw(
    steps: Sequence[tuple[object, ...]],
    rankings: Sequence[Places],
    best: Sequence[object],
    across: str,
    panel: SubFigure,
) -> None:
    axes = axes_in(panel, across, "place")
    if all(len(step) == 1 and isinstance(step[0], Real) and not isinstance(step[0], bool) for step in steps):
        positions = np.array(steps, dtype=float)[:, 0]
    else:
        positions, stride = np.arange(len(steps), dtype=float), -(-len(steps) // _MOST_TICKS)
        words = [literal(", ".join(map(str, step)), 20) for step in steps[::stride]]
        is_tight = max(map(len, words)) * len(words) > 45
        axes.set_xticks(positions[::stride], words, rotation=35 * is_tight, ha="right" if is_tight else "center")
    order, ends = np.argsort(positions, kind="stable"), {}
    for number, label in enumerate(best):
        places = np.array([each.get(label, np.nan) for each in rankings])[order]
        style = ("o-", "s--")[number // 10]
        (line,) = axes.plot(positions[order], places, style, color=f"C{number}", ms=4, label=literal(label, 24))
        ends[line] = places[~np.isnan(places)][-1]
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.invert_yaxis()
    lines = sorted(ends, key=ends.__getitem__)
    axes.legend(handles=lines, frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
