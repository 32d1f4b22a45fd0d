"""Rival models side by side, a picture for each measure."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from fuzzydsl.report.plots.canvas import Picture
from fuzzydsl.report.plots.rankings import draw_ranking
from fuzzydsl.report.tables import Table


def comparison_pictures(table: Table, headers: Sequence[str]) -> list[Picture]:
    """A model with no value for a measure has no bar."""
    pictures = []
    for header in headers:
        cells = zip(table.columns[0], table.columns[table.headers.index(header)], strict=True)
        if bars := {label: cell for label, cell in cells if isinstance(cell, float)}:
            draw = partial(draw_ranking, labels=list(bars), numbers=np.array(list(bars.values())))
            pictures.append(Picture(header, draw))
    return pictures
