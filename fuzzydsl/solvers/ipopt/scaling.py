"""Units in which Ipopt's absolute tolerances mean relative accuracy."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.ipopt.lifted import Lifted

_SWEEPS = 10


@dataclass(frozen=True)
class Units:
    """The typical size of the objective, of each column and of each row."""

    objective: float
    columns: Floats
    rows: Floats


def units_from_data(lifted: Lifted) -> Units:
    """For linear rows: sizes that bring the geometric mean of each row and column, limits included, to 1."""
    linear = lifted.linear
    terms, count = linear.rows, len(linear.cost)
    limits = np.where(np.isfinite(linear.row_lower), linear.row_lower, linear.row_upper)
    limited = limits.nonzero()[0]
    # The limits act as one more column, whose size is then divided out.
    rows = np.append(terms.spread(np.arange(len(terms))), limited)
    columns = np.append(terms.columns, np.full(len(limited), count))
    logs = np.log(np.abs(np.append(terms.weights, limits[limited])))
    per_row, per_column = np.bincount(rows, minlength=len(terms)), np.bincount(columns, minlength=count + 1)
    column_logs = np.zeros(count + 1)
    for _ in range(_SWEEPS):
        row_logs = np.bincount(rows, logs + column_logs[columns], len(terms)) / np.maximum(per_row, 1)
        column_logs = np.bincount(columns, row_logs[rows] - logs, count + 1) / np.maximum(per_column, 1)
    sizes = np.where(per_column[:-1] > 0, np.exp(column_logs[:-1] - column_logs[-1]), 1)
    slopes = np.abs(lifted.gradient(sizes) * sizes)
    objective = float(np.exp(np.log(slopes[slopes > 0]).mean())) if slopes.any() else 1.0
    return Units(objective, sizes, np.exp(row_logs - column_logs[-1]))


def units_at(lifted: Lifted, point: Floats, least: Floats | float, objective: float) -> Units:
    """The sizes at a point, with no column's below `least`."""
    columns = np.maximum(np.abs(point), least)
    rows, entries = lifted.jacobianstructure()
    sizes = np.zeros(len(lifted.linear.rows) + lifted.atom_rows)
    np.maximum.at(sizes, rows, np.abs(np.nan_to_num(lifted.jacobian(point))) * columns[entries])
    return Units(objective, columns, sizes)
