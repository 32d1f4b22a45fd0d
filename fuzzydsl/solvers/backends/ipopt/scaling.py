"""Units in which Ipopt's absolute tolerances mean relative accuracy."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.backends.ipopt.callbacks import Callbacks

_SWEEPS = 10
_LARGE = 1e4


@dataclass(frozen=True)
class Units:
    """The typical size of the objective, of each column and of each row."""

    objective: float
    columns: Floats
    rows: Floats


def units_from_data(callbacks: Callbacks) -> Units:
    """For linear rows: sizes that bring the geometric mean of each row and column, limits included, to 1."""
    linear = callbacks.linear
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
    slopes = np.abs(callbacks.gradient(sizes) * sizes)
    objective = float(np.exp(np.log(slopes[slopes > 0]).mean())) if slopes.any() else 1.0
    return Units(objective, sizes, np.exp(row_logs - column_logs[-1]))


def units_at(callbacks: Callbacks, point: Floats, least: Floats | float, objective: float) -> Units:
    """The sizes at a point, with no column's below `least`."""
    columns = np.maximum(np.abs(point), least)
    rows, entries = callbacks.jacobianstructure()
    sizes = np.zeros(len(callbacks.linear.rows) + len(callbacks.lifted))
    np.maximum.at(sizes, rows, np.abs(np.nan_to_num(callbacks.jacobian(point))) * columns[entries])
    return Units(objective, columns, np.where(sizes > 0, sizes, 1.0))


def units_of_start(callbacks: Callbacks, start: Floats) -> Units | None:
    """Where powers of large sums are convex, as squared distances in metres are, and Ipopt would never get that far."""
    lifted, sizes = callbacks.lifted, np.abs(start)
    if not lifted.convex or not ((sizes[lifted.first] > _LARGE) & (sizes[lifted.results] > _LARGE**2)).any():
        return None
    felt = felt_sizes(callbacks, start, np.inf)
    columns = np.maximum(np.where(np.isfinite(felt), felt, 1.0), sizes)
    return units_at(callbacks, start, columns, float(np.abs(callbacks.gradient(columns)) @ columns) or 1.0)


def felt_sizes(callbacks: Callbacks, point: Floats, most: float = 1.0) -> Floats:
    """For each column, the least move that is as large as the terms of one of its rows."""
    rows, columns = callbacks.jacobianstructure()
    entries = np.abs(np.nan_to_num(callbacks.jacobian(point)))
    moves = np.bincount(rows, entries * np.abs(point[columns]))[rows] / entries
    least = np.full(len(point), most)
    np.fmin.at(least, columns, np.where(moves > 0, moves, most))
    return np.maximum(least, 1e-30)
