"""A large sparse QP: the nearest series whose slope is limited."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import fuzzydsl
from benchmarks.measuring import Bench, Row, at_most, require_equal

SMOOTHING = """
set T
param y[T]: real
var x[T]: real
minimize error: sum((x[t] - y[t])^2 for t in T)
constraint slope[t in T if t > 1]: -0.5 <= x[t] - x[t - 1] <= 0.5
"""
_GOAL_SECONDS = 0.5


def _ours(y: np.ndarray) -> float:
    return fuzzydsl.parse(SMOOTHING).solve(y=y).objective[0]


def _in_cvxpy(y: np.ndarray) -> float:
    import cvxpy

    x = cvxpy.Variable(len(y))
    problem = cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(x - y)), [cvxpy.diff(x) <= 0.5, cvxpy.diff(x) >= -0.5])
    return float(problem.solve(solver="CLARABEL"))


def sparse_qp(bench: Bench) -> Iterator[Row]:
    t = np.arange(1, bench.size(5000) + 1)
    y = t * t % 1009 / 250 + np.abs(t % 200 - 100) / 4 + t % 2 * bench.smoke
    ours, theirs, work = bench.time(_ours, y), bench.time(_in_cvxpy, y), f"Sparse QP, {len(t):,} variables"
    require_equal(ours.answer, theirs.answer, work)
    yield at_most(work, ours, "CVXPY with Clarabel", theirs, goal=3)
    yield Row(
        f"{work}, proved and verified", str(ours), "", "", f"under {_GOAL_SECONDS} s", ours.seconds < _GOAL_SECONDS
    )
