"""A product of powers of linear factors that are never negative, such as memberships, has a concave logarithm.

It therefore lies below the exponential of that logarithm's tangent, whose maximum over the linear rows is one LP.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.smooth.search import LocalSearch
from fuzzydsl.solvers.reductions.lifting import POWER, PRODUCT, Lifted

_CLOSED = 5e-7
_ROUNDING = 1e-12  # of a factor's value at the best point


def prove_log_concave(search: LocalSearch) -> bool:
    """Whether the objective is such a product, and the best point is its global maximum."""
    lifted, best = search.lifted, search.best_point
    if best is None or not best.objective < 0 or (found := _factors(lifted)) is None:
        return False
    factors, exponents = found
    if not ((values := factors @ np.append(best.point[: lifted.count], 1.0)) > 0).all():
        return False
    rows = lifted.matrix.relaxed()

    def least(linear: Floats) -> float:
        answer = solve_within(replace(rows, cost=linear[:-1]), search.task.controls)
        return answer.objective + linear[-1] if answer.status == "optimal" and answer.objective is not None else -np.inf

    shares = factors / values[:, None]
    try:
        gain = -least(-exponents @ shares) - exponents.sum()
        return bool(gain <= _CLOSED) and all(least(share) >= -_ROUNDING for share in shares)
    except SolverError:
        return False


def _factors(lifted: Lifted) -> tuple[Floats, Floats] | None:
    """Each factor's weights and constant, and its exponent. A sum of other terms is linear in their columns."""
    program, functions = lifted.matrix, lifted.functions
    if program.squares or np.count_nonzero(program.cost) != 1:
        return None
    is_monomial = (functions.kinds == PRODUCT) | ((functions.kinds == POWER) & (functions.exponents > 0))
    entries = dict(zip(lifted.results[is_monomial].tolist(), np.flatnonzero(is_monomial).tolist(), strict=True))
    waiting, factors, exponents = [(np.append(-program.cost, 0.0), 1.0)], [], []
    while waiting:
        linear, exponent = waiting.pop()
        used = np.flatnonzero(linear)
        if len(used) != 1 or linear[used[0]] < 0 or (entry := entries.get(int(used[0]))) is None:
            factors.append(linear)
            exponents.append(exponent)
        elif functions.kinds[entry] == PRODUCT:
            waiting += [(lifted.definition(each[entry]), exponent) for each in (lifted.first, lifted.second)]
        else:
            waiting.append((lifted.definition(lifted.first[entry]), exponent * functions.exponents[entry]))
        if len(factors) + len(waiting) > 2 * len(lifted) + 1:  # terms are shared, and the walk could double at each
            return None
    return np.array(factors), np.array(exponents)
