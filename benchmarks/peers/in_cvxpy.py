"""CVXPY, with matrix expressions."""

from __future__ import annotations

import cvxpy as cp
import numpy as np
import pandas as pd

from benchmarks.fits import design


def tanaka(frame: pd.DataFrame) -> float:
    x, y = design(frame), frame["y"].to_numpy()
    center, spread = cp.Variable(x.shape[1]), cp.Variable(x.shape[1], nonneg=True)
    middle, reach = x @ center, np.abs(x) @ spread
    problem = cp.Problem(cp.Minimize(np.abs(x).sum(axis=0) @ spread), [middle + reach >= y, middle - reach <= y])
    return problem.solve(solver=cp.HIGHS)


def _spreads(x: np.ndarray) -> tuple[cp.Variable, cp.Expression, cp.Expression]:
    """The coefficients' left and right spreads, and those of the estimates, which a negative input swaps."""
    spreads, plus, minus = cp.Variable(2 * x.shape[1], nonneg=True), np.maximum(x, 0), np.maximum(-x, 0)
    return spreads, np.hstack([plus, minus]) @ spreads, np.hstack([minus, plus]) @ spreads


def lee_tanaka(frame: pd.DataFrame, solver: str | None) -> float:
    x, y = design(frame), frame["y"].to_numpy()
    error, (spreads, left, right) = y - x @ cp.Variable(x.shape[1]), _spreads(x)
    loss = cp.sum_squares(error) + cp.sum(left + right) + 1e-5 * cp.sum_squares(spreads)
    return cp.Problem(cp.Minimize(loss), [-left <= error, error <= right]).solve(solver)


def it2_regression(frame: pd.DataFrame, solver: str | None) -> float:
    x, y = design(frame), frame["y"].to_numpy()
    error, room = y - x @ cp.Variable(x.shape[1]), 0.3 * np.abs(y)
    (inner, left, right), (extra, more_left, more_right) = _spreads(x), _spreads(x)
    ridge = cp.sum_squares(inner) + cp.sum_squares(extra)
    loss = cp.sum_squares(error) + cp.sum(more_left + more_right) + 1e-3 * ridge
    cover = [left + more_left >= room - error, right + more_right >= room + error]
    return cp.Problem(cp.Minimize(loss), [*cover, left <= room - error, right <= room + error]).solve(solver)
