"""Look for an optimum of a MILP with other values of its integers.

If every integer is at a bound, as binaries are, one row cuts off their present values, and one more solve decides.
Otherwise look among the optima for the farthest in a random direction, and in its opposite.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.highs.algebra import magnitudes
from fuzzydsl.solvers.highs.engine import solve_within
from fuzzydsl.solvers.highs.options import Effort
from fuzzydsl.solvers.highs.scaling import natural
from fuzzydsl.solvers.matrix import MatrixProgram

_DIRECTIONS = 3
_REACH = 1e3  # of an integer with no bound
# In a program with more entries than this, the search ends as soon as anything has moved.
_SMALL = 500


def no_worse(program: MatrixProgram, values: Floats) -> MatrixProgram:
    most = _tied(program, values)
    return program.with_rows(SparseRows.from_dense(program.cost[None]), np.array([-np.inf]), np.array([most]))


def moved_by_integers(
    program: MatrixProgram, values: Floats, watched: SparseRows, moved: Bools, effort: Effort
) -> Bools:
    """`moved` marks the watched rows that are already known to move."""
    negligible = 1e-6 * magnitudes(watched).dot(np.abs(values) + np.minimum(natural(program).columns, 1.0))
    is_small = len(program.rows.columns) <= _SMALL

    def moved_at(other: Floats | None) -> Bools:
        if other is None or (other == values)[program.integer].all():
            return moved
        return moved | (np.abs(watched.dot(other - values)) > negligible)

    if (is_small or not moved.any()) and (others := _cut_off(program, values)):
        runner_up = solve_within(others, effort).values
        if runner_up is None or program.cost @ runner_up > _tied(program, values):
            return moved
        moved = moved_at(runner_up)
    reach, region = np.where(program.integer, _REACH, np.inf), no_worse(program, values)
    region = replace(
        region, lower=np.maximum(region.lower, values - reach), upper=np.minimum(region.upper, values + reach)
    )
    for direction in np.random.default_rng(0).normal(size=(_DIRECTIONS, len(watched))):
        still = ~moved & (negligible > 0)
        if not still.any() or (moved.any() and not is_small):
            break
        cost = watched.column_sums(still * direction * 1e-6 / np.where(still, negligible, 1.0), len(values))
        for sign in (1, -1):
            moved = moved_at(solve_within(replace(region, cost=sign * cost), effort).values)
        if not (moved & still).any():
            break
    return moved


def _tied(program: MatrixProgram, values: Floats) -> float:
    return program.cost @ values + 1e-12 * (np.abs(program.cost) @ np.abs(values))


def _cut_off(program: MatrixProgram, values: Floats) -> MatrixProgram | None:
    """The program in which some integer must leave its bound. None unless each is at one."""
    at_lower, at_upper = values - program.lower < 0.5, program.upper - values < 0.5
    if not (at_lower | at_upper)[program.integer].all():
        return None
    inward = program.integer * (1.0 * at_lower - at_upper)
    return program.with_rows(SparseRows.from_dense(inward[None]), np.array([inward @ values + 1]), np.array([np.inf]))
