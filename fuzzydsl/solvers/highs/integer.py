"""Solve a MILP, and make its integers exact.

HiGHS takes 1e-9 for 0, which a coefficient of 1e12 turns into 1,000. So the integers are rounded and fixed, and the
LP that remains is solved with its proof. If that is worse than HiGHS claimed, the claim leant on a fraction, and the
column is branched on here: `x <= k - 1`, `x = k` or `x >= k + 1`.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.highs import checks
from fuzzydsl.solvers.highs.algebra import column_norms
from fuzzydsl.solvers.highs.linear import UnprovenError, improving_direction, solve_linear
from fuzzydsl.solvers.highs.options import Effort, OptionValue
from fuzzydsl.solvers.highs.runner import run_highs
from fuzzydsl.solvers.highs.scaling import is_modest, natural, unscaled
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution

# This heuristic takes several milliseconds however small the program is.
_SMALL: dict[str, OptionValue] = {"mip_heuristic_run_feasibility_jump": False}
_SECOND_OPINION_NODES = 500


def solve_integer(program: MatrixProgram, effort: Effort) -> MatrixSolution:
    program = _with_whole_bounds(program)
    if (program.lower > program.upper).any():
        return MatrixSolution("infeasible")
    small = _SMALL if len(program.rows.columns) < 1_000 else {}
    modest, scaling = is_modest(program), natural(program)
    denied = False
    unreduced: dict[str, OptionValue] = {**small, "presolve": "off"}
    plain = scaling if modest else unscaled(program)
    for units, overrides in ((scaling, small), (plain, unreduced)):
        claim = run_highs(units.apply(program), effort, overrides)
        match claim and units.restore(claim):
            case MatrixSolution(status="limit", values=values):
                return checks.best_so_far(program, None if values is None else _rounded(program, values), scaling)
            case MatrixSolution(status="optimal", values=values) if values is not None:
                if found := _unbounded(program, effort, modest) or _exact(program, values, effort):
                    return found
            case MatrixSolution(status="unbounded") if program.cost.any():
                feasible = solve_integer(program.without_objective(), effort)
                if found := (_unbounded(program, effort) if feasible.status == "optimal" else feasible):
                    return found
            case MatrixSolution(status="infeasible"):
                denied = True
                is_large = len(program.rows.columns) > 2_000 and modest
                if is_large or not _finds_a_point(plain.apply(program), effort, unreduced):
                    break
    if denied:
        return MatrixSolution("infeasible")
    raise UnprovenError


def _finds_a_point(program: MatrixProgram, effort: Effort, unreduced: dict[str, OptionValue]) -> bool:
    """Presolve has called feasible programs infeasible. Without it the search may never end, as on `2 x = 2 y + 1`."""
    claim = run_highs(program.without_objective(), effort, {**unreduced, "mip_max_nodes": _SECOND_OPINION_NODES})
    return claim is not None and claim.status == "optimal"


def with_integers_fixed(program: MatrixProgram, values: Floats) -> MatrixProgram:
    lower, upper = (np.where(program.integer, values, bound) for bound in (program.lower, program.upper))
    return replace(program.relaxed(), lower=lower, upper=upper)


def _with_whole_bounds(program: MatrixProgram) -> MatrixProgram:
    """Presolve can return a fractional bound as the value of an integer."""
    return replace(
        program,
        lower=np.where(program.integer, np.ceil(program.lower - 1e-9), program.lower),
        upper=np.where(program.integer, np.floor(program.upper + 1e-9), program.upper),
    )


def _rounded(program: MatrixProgram, values: Floats) -> Floats:
    return np.where(program.integer, np.round(values), values) + 0.0


def _unbounded(program: MatrixProgram, effort: Effort, trusted: bool = False) -> MatrixSolution | None:
    """A feasible MILP with rational data is unbounded exactly when its relaxation is."""
    direction = None if trusted else improving_direction(program, effort)
    return None if direction is None else MatrixSolution("unbounded", ray=direction)


def _exact(program: MatrixProgram, claimed: Floats, effort: Effort) -> MatrixSolution | None:
    whole = _rounded(program, claimed)
    fixed = solve_linear(with_integers_fixed(program, whole), Effort())
    if fixed.status == "unbounded":
        return fixed
    allowed = 1e-9 * (np.abs(program.cost) @ np.abs(claimed))
    if fixed.values is not None and program.cost @ (fixed.values - claimed) <= allowed:
        return MatrixSolution("optimal", fixed.values)
    leaks = np.abs(whole - claimed) * column_norms(program.rows, len(whole)) * (program.lower < program.upper)
    if leaks.max() > 1e-7 / natural(program).rows.max(initial=1.0):
        return _branched(program, int(leaks.argmax()), whole[leaks.argmax()], effort)
    return None if fixed.values is None else MatrixSolution("optimal", fixed.values)


def _branched(program: MatrixProgram, column: int, value: float, effort: Effort) -> MatrixSolution:
    outcomes = []
    for least, most in ((value, value), (value + 1, np.inf), (-np.inf, value - 1)):
        lower, upper = program.lower.copy(), program.upper.copy()
        lower[column], upper[column] = max(least, lower[column]), min(most, upper[column])
        outcomes.append(solve_integer(replace(program, lower=lower, upper=upper), effort))
        if outcomes[-1].status == "unbounded":
            return outcomes[-1]
    points = [outcome.values for outcome in outcomes if outcome.values is not None]
    best = min(points, key=program.objective_at, default=None)
    if any(outcome.status == "limit" for outcome in outcomes):
        return MatrixSolution("limit", best)
    return MatrixSolution("infeasible" if best is None else "optimal", best)
