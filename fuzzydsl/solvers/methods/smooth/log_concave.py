"""A product of powers of concave factors that are never negative, such as memberships, has a concave logarithm.

It therefore lies below the exponential of that logarithm's tangent, whose maximum over the linear rows is one LP.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.smooth.search import LocalSearch
from fuzzydsl.solvers.proofs.intervals import implied_ends
from fuzzydsl.solvers.reductions.lifting import POWER, PRODUCT, Lifted

_CLOSED = 5e-7
_ORDINARY = 1e6  # for a bound that an LP is given
_ROUNDING = 1e-12  # of a factor's value at the best point


def prove_log_concave(search: LocalSearch) -> bool:
    """Whether the objective is such a product, and the best point is its global maximum."""
    lifted, best = search.lifted, search.best_point
    if best is None or not best.objective < 0 or (found := _factors(lifted)) is None:
        return False
    factors, exponents = found
    if not ((values := factors @ np.append(best.point[: lifted.count], 1.0)) > 0).all():
        return False
    rows = _relaxation(lifted, best.point)

    def least(linear: Floats) -> float:
        cost = np.pad(linear[:-1], (0, len(rows.cost) - lifted.count))
        answer = solve_within(replace(rows, cost=cost), search.task.controls)
        return answer.objective + linear[-1] if answer.status == "optimal" and answer.objective is not None else -np.inf

    shares = factors / values[:, None]
    try:
        gain = -least(-exponents @ shares) - exponents.sum()
        return bool(gain <= _CLOSED) and all(least(share) >= -_ROUNDING for share in shares)
    except SolverError:
        return False


def _relaxation(lifted: Lifted, point: Floats) -> MatrixProgram:
    """The linear rows, the bounds that intervals give other terms, and tangents to those that bend only one way."""
    linear, functions, p = lifted.linear, lifted.functions, lifted.functions.exponents
    lower, upper = linear.lower.copy(), linear.upper.copy()
    for own, implied in zip((lower, upper), implied_ends(lifted, np.zeros(lifted.count, dtype=bool)), strict=True):
        is_useful = np.flatnonzero(lifted.computed & (np.abs(implied) < _ORDINARY))
        own[is_useful] = implied[is_useful]
    is_power = (functions.kinds == POWER) & (p > 0) & ((p % 2 == 0) | functions.one_sided)
    rows, limits = lifted.tangents(point)
    kept = np.flatnonzero(is_power & np.isfinite(limits))
    ends = np.where(p > 1, limits, -np.inf)[kept], np.where(p > 1, np.inf, limits)[kept]
    return replace(linear, lower=lower, upper=upper).with_rows(rows.take(kept), *ends)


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
