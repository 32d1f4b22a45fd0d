"""Evidence that a smooth program is unbounded, from where a run of Ipopt was heading."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.adapters.arrays import violation
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.program import Program, columns_of

_STEPS = (1e1, 1e5, 1e20, 1e60)
_AT_POLE = -100  # a logarithm this low has an argument that no double beside 1 can tell from 0


def escape(program: Program, matrix: MatrixProgram, start: Floats, end: Floats) -> Floats | None:
    """A direction of the variables in which the objective improves without limit, if the run shows one."""
    direction = np.zeros(len(end))
    variables = columns_of(program.variables)
    direction[variables] = (end - start)[variables]
    if (falling := _into_pole(program, matrix, end)).any() and violation(matrix, end) < 1e-8:
        return falling
    direction[np.isfinite(np.where(direction > 0, matrix.upper, matrix.lower))] = 0
    direction[np.abs(direction) < 0.01 * np.abs(direction).max()] = 0
    # Beyond the range of doubles, an atom counts as the largest of them.
    points = [np.clip(program.completed(end + step * direction), -1e150, 1e150) for step in (0, *_STEPS)]
    losses = np.array([matrix.objective_at(point) for point in points])
    gains = -np.diff(losses)
    endless = gains[0] > 0 and (gains >= 0).all() and (gains[-1] >= gains[0] or losses[-1] < -1e100)
    return direction if endless and all(violation(matrix, point) <= 1e-13 for point in points[1:]) else None


def _into_pole(program: Program, matrix: MatrixProgram, end: Floats) -> Floats:
    """Not 0 at the columns in the argument of a logarithm that the objective has driven towards minus infinity."""
    falling = np.zeros(len(end))
    for atom in program.atoms:
        own = slice(atom.start, atom.start + atom.count)
        if atom.operation == "log":
            falling -= atom.arguments[0].terms.column_sums((matrix.cost[own] > 0) & (end[own] < _AT_POLE), len(end))
    return falling
