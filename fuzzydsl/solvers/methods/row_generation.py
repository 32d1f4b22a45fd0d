"""Row generation: solve an LP or QP with far more rows than columns on a subset of its rows.

Leaving rows out relaxes the program. So an optimum of the subset that meets every other row is an optimum of the
whole, with duals of 0 on the rest, and an infeasible subset proves the whole infeasible. Otherwise the most violated
rows join the subset, or, if it is unbounded, those that most oppose its ray. A pass over very many rows also picks a
pool of the nearest ones, which is solved in the same way before the next pass.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.solvers.algebra import activities, greatest, magnitudes, spread_sample, union
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.direct import solve_directly
from fuzzydsl.solvers.reductions.row_subset import RowSubset

_POOLED_ROWS = 16_000
_POOL_SHARE = 16


def has_many_rows(program: MatrixProgram) -> bool:
    return len(program.rows) >= max(500, 8 * len(program.cost)) and not program.integer.any()


def solve_by_row_generation(program: MatrixProgram, controls: Controls, hint: Floats | None = None) -> Answer:
    count = len(program.cost)
    if hint is None or np.isnan(hint).all():
        chosen = spread_sample(len(program.rows), 4 * count + 10)
    else:
        chosen = greatest(np.nan_to_num(_excess(program, hint), nan=-np.inf), 3 * count + 10)
    solution, chosen = _grow(program, chosen, solve_directly(program.only_rows(chosen), controls, hint), controls)
    if solution.status == "unbounded":
        feasible = solve_by_row_generation(program.without_objective(), controls)
        return solution if feasible.status == "optimal" else feasible
    return RowSubset(chosen, len(program.rows)).restore(solution)


def _grow(program: MatrixProgram, chosen: Ints, solution: Answer, controls: Controls) -> tuple[Answer, Ints]:
    """Add rows to the chosen ones until no other is broken. Gives that solution, with the rows that it took."""
    pool_size = len(program.rows) // _POOL_SHARE
    pooled = len(program.rows) >= _POOLED_ROWS and pool_size >= 20 * len(program.cost)
    while solution.status != "infeasible":
        point = solution.ray if solution.status == "unbounded" else solution.values
        if point is None:
            break
        excess = _excess(program, point, along_ray=solution.status == "unbounded")
        excess[chosen] = -np.inf
        violated = _worst_violated(program, point, excess, 2 * len(program.cost) + len(chosen) // 4)
        if not len(violated):
            break
        if solution.status == "limit":
            return Answer("limit"), chosen
        chosen = np.append(chosen, violated)
        solution = solve_directly(program.only_rows(chosen), controls, solution.values)
        if pooled:
            pool = union(len(excess), chosen, greatest(excess, pool_size), spread_sample(len(excess), pool_size))
            solution, taken = _grow(program.only_rows(pool), np.searchsorted(pool, chosen), solution, controls)
            chosen = pool[taken]
    return solution, chosen


def _excess(program: MatrixProgram, point: Floats, along_ray: bool = False) -> Floats:
    """By how much each row is broken: negative if it holds."""
    activity, lower, upper = activities(program.rows, point), program.row_lower, program.row_upper
    if along_ray:
        lower, upper = (np.where(np.isfinite(bound), 0.0, bound) for bound in (lower, upper))
    return np.maximum(lower - activity, activity - upper)


def _worst_violated(program: MatrixProgram, point: Floats, excess: Floats, count: int) -> Ints:
    """Up to `count` rows that are broken by more than rounding."""
    broken = np.flatnonzero(excess > 0)
    for suspects in (broken[greatest(excess[broken], count)], broken) if len(broken) else ():
        terms = magnitudes(program.rows.take(suspects)).dot(np.abs(point))
        if len(real := suspects[excess[suspects] > 1e-13 * terms]):
            return real[greatest(excess[real], count)]
    return broken[:0]
