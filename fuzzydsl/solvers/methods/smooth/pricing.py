"""A barrier gives part of a row's price to a bound that is only near. The LP of the tangents does not."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.smooth.newton import around
from fuzzydsl.solvers.methods.smooth.search import Task
from fuzzydsl.solvers.proofs.smooth import allowed_gap, optimality_gap
from fuzzydsl.solvers.reductions.lifting import Lifted

_REACH = 1e-6  # of an argument, within which its tangent stands for it


def repriced(program: MatrixProgram, task: Task, found: Answer) -> Answer:
    """With that LP's multipliers, if they prove the point too."""
    if not task.atoms or found.status != "optimal" or found.values is None or found.row_duals is None:
        return found
    lifted = Lifted(program.relaxed(), task.atoms, task.sample)
    rows, limits = lifted.tangents(point := lifted.completed(found.values))
    if not len(lifted) or not (np.isfinite(rows.weights).all() and np.isfinite(limits).all()):
        return found
    step = around(lifted.linear.with_rows(rows, limits, limits), point)
    curved = np.append(lifted.arguments, lifted.squared)
    reach, has_edge = np.full(len(point), np.inf), lifted.first[lifted.functions.is_partial]
    reach[curved] = np.maximum(np.abs(point[curved]), 1.0)
    reach[has_edge] = np.where(point[has_edge] == 0, 1.0, np.abs(point[has_edge]))
    # In units of that reach, and with what the point misses forgiven.
    is_equation = step.row_lower == step.row_upper
    step = replace(
        step,
        squares=None,
        lower=np.clip(step.lower / _REACH, -reach, 0.0),
        upper=np.clip(step.upper / _REACH, 0.0, reach),
        row_lower=np.where(is_equation, 0.0, np.minimum(step.row_lower / _REACH, 0.0)),
        row_upper=np.where(is_equation, 0.0, np.maximum(step.row_upper / _REACH, 0.0)),
    )
    try:
        duals = solve_within(step, task.controls).row_duals
    except SolverError:
        return found
    if duals is None or optimality_gap(lifted, point, duals[: len(lifted.linear.rows)]) > allowed_gap(lifted, point):
        return found
    return replace(found, row_duals=duals[: len(program.rows)])
