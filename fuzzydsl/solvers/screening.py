"""A cheap bound on a branch of a non-convex program, where one global solve costs as much as a hundred such bounds."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Rows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.arrays import matrix_of
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.enumeration import grid_of
from fuzzydsl.solvers.program import Program, columns_of
from fuzzydsl.solvers.proofs.intervals import Intervals
from fuzzydsl.solvers.reductions.lifting import Lifted

_ROUNDING = 1e-9
_ORDINARY = 1e6  # for a bound that an LP is given
_OUTWARDS = np.array([[-1.0], [1.0]])


def with_caps(program: Program, chosen: Rows) -> Program:
    """A row that caps one auxiliary becomes its bound too. A term that this fixes is then a number, not a cusp."""
    terms, upper = chosen.body.terms, program.upper.copy()
    single = np.flatnonzero(terms.counts == 1)
    columns, weights = terms.columns[terms.starts[single]], terms.weights[terms.starts[single]]
    is_cap = (weights == -1) & np.isin(columns, columns_of(program.auxiliaries))
    np.minimum.at(upper, columns[is_cap], chosen.body.constant[single[is_cap]])
    return replace(program, upper=upper)


def has_few_points(program: Program) -> bool:
    """So that one solve tries them all."""
    return program.has_integers and grid_of(matrix_of(replace(program, priorities=())), program.atoms) is not None


@np.errstate(all="ignore")
def least_loss(program: Program, cutoff: float) -> float:
    """A bound on the first priority by interval arithmetic. Infinite if no point is left within the cutoff."""
    first = program.priorities[:1]
    matrix = matrix_of(replace(program, priorities=first))
    lifted = Lifted(matrix, program.smooth)
    intervals = Intervals(lifted, matrix.integer, _ROUNDING)
    constant = sum(priority.sign * priority.value.constant[0] for priority in first)
    passes = 2 * intervals.depth + 2
    lower, upper = intervals.tightened(intervals.lower[None], intervals.upper[None], cutoff - constant, passes)
    if not len(lower):
        return np.inf
    ends = np.vstack([lower, upper])[:, : len(lifted.linear.cost)]
    loose = np.where(np.abs(ends) < _ORDINARY, ends.round(6) + 1e-6 * _OUTWARDS, np.inf * _OUTWARDS)
    linear = lifted.linear.without_objective()
    linear = replace(linear, lower=np.maximum(linear.lower, loose[0]), upper=np.minimum(linear.upper, loose[1]))
    with suppress(SolverError):
        if solve_within(linear, Controls.of(None)).status == "infeasible":
            return np.inf
    return float(constant + intervals.least(lower[0], upper[0]))
