"""How results change with a parameter: the trade-off curves of a sweep."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from numbers import Real

import numpy as np
from matplotlib.figure import SubFigure

from fuzzydsl.report.plots.canvas import RED, Picture, axes_in, literal
from fuzzydsl.report.tables import ReportTable

_MOST_IN_LEGEND = 10


def curve_pictures(table: ReportTable, headers: Sequence[str], across: int | None = None) -> list[Picture]:
    """Each named column against a key, by default that with the most values. The other keys tell the lines apart."""
    if across is None:
        across = max(range(table.keys), key=lambda key: len(set(table.columns[key])))
    columns = [table.headers.index(header, table.keys) for header in headers]
    return [
        Picture(f"{table.headers[up]} against {table.headers[across]}", partial(_draw, table, across, up))
        for up in columns
        if any(isinstance(cell, Real) for cell in table.columns[up])
    ]


def _draw(table: ReportTable, across: int, up: int, panel: SubFigure) -> None:
    axes, labels = axes_in(panel, table.headers[across], table.headers[up]), table.columns[across]
    if all(isinstance(label, Real) and not isinstance(label, bool) for label in labels):
        positions = np.array(labels, dtype=float)
    else:
        words = list(dict.fromkeys(labels))
        positions = np.array(list(map(words.index, labels)))
        axes.set_xticks(range(len(words)), [literal(word, 20) for word in words])
    heights = np.array([cell if isinstance(cell, Real) else np.nan for cell in table.columns[up]], dtype=float)
    others = [key for key in range(table.keys) if key != across]
    lines: dict[str, list[int]] = {}
    for row in np.argsort(positions, kind="stable"):
        name = ", ".join(f"{table.headers[key]} = {table.columns[key][row]}" for key in others)
        lines.setdefault(name, []).append(row)
    for name, rows in lines.items():
        axes.plot(positions[rows], heights[rows], "o-", ms=4, label=literal(name) * (len(lines) <= _MOST_IN_LEGEND))
    statuses = np.array(table.columns[table.headers.index("status")] if "status" in table.headers else [], dtype=object)
    for status, mark in (("limit", "s"), ("local", "D")):
        if len(rows := np.flatnonzero(statuses == status).tolist()):
            axes.plot(positions[rows], heights[rows], mark, color=RED, fillstyle="none", ms=9, label=status)
    if len(gaps := positions[np.isnan(heights)]):
        along_the_axis = axes.get_xaxis_transform()
        axes.plot(gaps, np.zeros(len(gaps)), "x", color=RED, transform=along_the_axis, clip_on=False, label="no value")
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize="small")
