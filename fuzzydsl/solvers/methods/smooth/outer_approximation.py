"""Kelley's cutting planes, for a convex lifted program.

Tangents lie below a convex function, so a program with tangents in place of its atoms is a relaxation. If that is
proved infeasible, so is the program. Otherwise its optimum shows where to add tangents, and nears the true one.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.smooth.newton import within_reach
from fuzzydsl.solvers.reductions.lifting import EXP, LOG, Lifted

_ROUNDS = 60


def relaxed_answers(lifted: Lifted, start: Floats, controls: Controls) -> Iterator[Answer]:
    """The proved answers to ever tighter relaxations."""
    functions, first, bends = lifted.functions, lifted.first, lifted.bends
    sides = np.where(lifted.sides < 0, -1.0, 1.0)
    signs = np.where(functions.kinds == LOG, 0.0, np.sign(functions.values(sides, sides)))
    lower, upper = lifted.linear.lower.copy(), lifted.linear.upper.copy()
    lower[lifted.results[signs * bends > 0]] = np.where(signs > 0, 0.0, -np.inf)[signs * bends > 0]
    upper[lifted.results[(signs < 0) & (bends < 0)]] = 0.0
    relaxed = _cut(lifted, replace(lifted.linear, lower=lower, upper=upper), start, np.ones(len(lifted), dtype=bool))
    point = start
    for _ in range(_ROUNDS):
        try:
            found = solve_within(relaxed, controls)
        except SolverError:
            return
        duals = None if found.row_duals is None else found.row_duals[: len(lifted.linear.rows)]
        yield replace(found, row_duals=duals)
        if found.status == "unbounded" and found.ray is not None:
            point = within_reach(lifted, point, point + 100 * np.sign(found.ray) * np.maximum(np.abs(point), 1.0))
            tighter = _cut(lifted, relaxed, point, found.ray[first] != 0)
        elif found.status == "optimal" and found.values is not None:
            a, t = found.values[first], found.values[lifted.results]
            broken = ~(bends * (functions.values(a, a) - t) <= 1e-12 * np.abs(t))
            # The nearest points of the graph lie above and beside: the second is the better where the graph is steep.
            point, beside = within_reach(lifted, point, found.values), found.values.copy()
            roots = np.where(lifted.sides == 0, np.sign(a), sides) * np.abs(t) ** (1 / functions.exponents)
            beside[first] = np.where(
                functions.kinds == EXP, np.log(t), np.where(functions.kinds == LOG, np.exp(t), roots)
            )
            tighter = _cut(lifted, _cut(lifted, relaxed, point, broken), beside, broken)
        else:
            return
        if len(tighter.rows) == len(relaxed.rows):
            return
        relaxed = tighter


def _cut(lifted: Lifted, relaxed: MatrixProgram, point: Floats, wanted: Bools) -> MatrixProgram:
    rows, limits = lifted.tangents(point)
    slopes = np.abs(lifted.functions.slopes(point[lifted.first], point[lifted.first]))
    kept = np.flatnonzero(wanted & (np.abs(limits) < 1e60) & (slopes < 1e40) & (slopes > 1e-40))
    upward = lifted.bends[kept] > 0
    lower, upper = np.where(upward, limits[kept], -np.inf), np.where(upward, np.inf, limits[kept])
    return relaxed.with_rows(rows.take(kept), lower, upper)
