"""Look for an optimum of a MILP with other values of its integers.

If every integer is at a bound, as binaries are, one row cuts off their present values, and one more solve decides.
Otherwise look among the optima for the farthest in a random direction, and in its opposite. Either takes as long as
the solve did, so a quick test varies only the integers with the least reduced costs.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.analysis.exchanges import equal_exchange
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.integer import solve_integer
from fuzzydsl.solvers.proofs.certificates import reduced_costs
from fuzzydsl.solvers.reductions.scaling import natural

_DIRECTIONS = 3
_REACH = 1e3  # of an integer with no bound
# With more integers than this, the search ends as soon as anything has moved, and a quick one varies only some.
_FEW, _QUICK_SHARE = 20, 5
_SMALL = 500  # entries


def no_worse(program: MatrixProgram, values: Floats) -> MatrixProgram:
    most = _tied(program, values)
    return program.with_rows(SparseRows.from_dense(program.cost[None]), np.array([-np.inf]), np.array([most]))


def moved_by_integers(
    program: MatrixProgram, values: Floats, watched: SparseRows, moved: Bools, controls: Controls, is_quick: bool
) -> Bools:
    """`moved` marks the watched rows that are already known to move."""
    negligible = 1e-6 * magnitudes(watched).dot(np.abs(values) + np.minimum(natural(program).columns, 1.0))
    integers = np.flatnonzero(program.integer)
    is_small = len(integers) <= _FEW and len(program.rows.columns) <= _SMALL and not is_quick
    if moved.any() and not is_small:
        return moved

    def moved_at(other: Floats | None) -> Bools:
        if other is None or (other == values)[program.integer].all():
            return moved
        return moved | (np.abs(watched.dot(other - values)) > negligible)

    if not is_small:
        costs = _costs_of_moving(program, values, controls)
        # Among equal costs, those in use come first: another optimum must give one of them up.
        order = integers[np.lexsort((values[integers] == program.lower[integers], costs[integers]))]
        if is_quick and program.integer.all():
            return moved_at(equal_exchange(program, values, order[costs[order] <= 1]))
        fixed = costs > 1
        if is_quick:
            fixed[order[max(_FEW, len(order) // _QUICK_SHARE) :]] = True
        lower, upper = (np.where(fixed, values, bound) for bound in (program.lower, program.upper))
        program = replace(program, lower=lower, upper=upper)
    if others := _cut_off(program, values):
        runner_up = solve_integer(others, controls, cutoff=np.nextafter(_tied(program, values), np.inf)).values
        if runner_up is None:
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
            moved = moved_at(solve_within(replace(region, cost=sign * cost), controls).values)
        if not (moved & still).any():
            break
    return moved


def _costs_of_moving(program: MatrixProgram, values: Floats, controls: Controls) -> Floats:
    """Each integer's reduced cost as a share of the gap to the relaxation. Above 1, no optimum moves it."""
    relaxed = solve_within(program.relaxed(), controls)
    if relaxed.values is None or relaxed.row_duals is None or not program.cost.any():
        return np.zeros(len(values))
    costs, terms = reduced_costs(program, relaxed.values, relaxed.row_duals)
    gap = max(program.cost @ (values - relaxed.values), 0) + 1e-7 * (
        np.abs(program.cost) @ np.abs(values) + terms.max()
    )
    return np.where(program.integer & (relaxed.values == values), np.abs(costs) / gap, 0.0)


def _tied(program: MatrixProgram, values: Floats) -> float:
    return program.cost @ values + 1e-12 * (np.abs(program.cost) @ np.abs(values))


def _cut_off(program: MatrixProgram, values: Floats) -> MatrixProgram | None:
    """The program in which some integer must leave its bound. None unless each is at one."""
    at_lower, at_upper = values - program.lower < 0.5, program.upper - values < 0.5
    if not (at_lower | at_upper)[program.integer].all():
        return None
    inward = program.integer * (1.0 * at_lower - at_upper)
    return program.with_rows(SparseRows.from_dense(inward[None]), np.array([inward @ values + 1]), np.array([np.inf]))
