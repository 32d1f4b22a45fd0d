"""Which columns make a program unbounded."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Ints, SparseRows
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.linear import improving_direction, recession_cone


def unbounded_columns(program: MatrixProgram) -> Ints:
    """The columns that move along a direction in which the objective improves for ever.

    Columns that merely could come along are left out: of the directions that improve as fast as the steepest one,
    this is the shortest, in the sum of its entries as shares of the steepest one's.
    """
    steepest = improving_direction(program, Controls())
    if steepest is None:
        return np.zeros(0, dtype=np.int64)
    cone, moving = recession_cone(program), steepest != 0
    shortest = replace(
        cone.with_rows(SparseRows.from_dense(cone.cost[None]), np.array([-np.inf]), np.array([cone.cost @ steepest])),
        cost=np.divide(1, steepest, out=np.zeros(len(steepest)), where=moving),
        lower=np.minimum(steepest, 0.0),
        upper=np.maximum(steepest, 0.0),
    )
    direction = solve_within(shortest, Controls()).values
    return np.flatnonzero(moving if direction is None else np.abs(direction) > 1e-9 * np.abs(steepest))
