"""Rival models side by side, a picture for each measure."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from fuzzydsl.report.plots.canvas import Picture
from fuzzydsl.report.plots.rankings import draw_ranking
from fuzzydsl.report.tables import ReportTable


def comparison_pictures(table: ReportTable, headers: Sequence[str]) -> list[Picture]:
    """A model with no value for a measure has no bar."""
    keys = [column for column in table.columns[: table.keys] if len(set(column)) > 1] or table.columns[:1]
    labels, pictures = [", ".join(map(str, row)) for row in zip(*keys, strict=True)], []
    for header in headers:
        cells = zip(labels, table.columns[table.headers.index(header)], strict=True)
        if bars := {label: cell for label, cell in cells if isinstance(cell, float)}:
            draw = partial(draw_ranking, labels=list(bars), numbers=np.array(list(bars.values())))
            pictures.append(Picture(header, draw))
    return pictures
