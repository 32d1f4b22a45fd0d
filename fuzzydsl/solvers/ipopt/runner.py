"""One silent run of Ipopt from one start."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import cyipopt
import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import UsageError
from fuzzydsl.solvers.adapters.base import Deadline
from fuzzydsl.solvers.ipopt.lifted import Lifted
from fuzzydsl.solvers.ipopt.scaling import Units

Ending = Literal["converged", "infeasible", "unbounded", "receding", "stopped", "failed"]

# Ipopt's return codes. 3 is a step too small to matter, and 6 a solved square system.
_ENDINGS: dict[int, Ending] = {0: "converged", 1: "converged", 3: "converged", 6: "converged"}
_ENDINGS |= {2: "infeasible", 5: "stopped", -4: "stopped"}
_OUT_OF_ITERATIONS = -1
_WIDENING = 1e-12
_OPTIONS = {
    "print_level": 0,
    "sb": "yes",
    "option_file_name": "",  # or it would read `ipopt.opt` from the working directory
    "tol": 1e-10,
    "constr_viol_tol": 1e-8,
    "acceptable_tol": 1e-8,
    "acceptable_iter": 8,
    "dual_inf_tol": 1e20,  # these two are in the model's own units, where they mean nothing
    "compl_inf_tol": 1e20,
    "acceptable_compl_inf_tol": 1e20,
    "bound_relax_factor": 0.0,
    "diverging_iterates_tol": 1e45,
    "nlp_lower_bound_inf": -1e300,
    "nlp_upper_bound_inf": 1e300,
    "honor_original_bounds": "yes",
    "check_derivatives_for_naninf": "yes",  # its linear solver can crash on them
    "max_iter": 250,
}


@dataclass(frozen=True)
class Run:
    ending: Ending
    point: Floats
    objective: float
    multipliers: Floats
    message: str
    ray: Floats | None = None


class _Callbacks:
    def __init__(self, lifted: Lifted, deadline: Deadline) -> None:
        self._lifted, self._deadline = lifted, deadline

    def __getattr__(self, name: str) -> Any:
        return getattr(self._lifted, name)

    def intermediate(self, *_: object) -> bool:
        return not self._deadline.passed


def run_ipopt(
    lifted: Lifted,
    start: Floats,
    units: Units | None,
    tuning: Mapping[str, object],
    options: Mapping[str, object],
    deadline: Deadline,
) -> Run:
    """`tuning` are our options for this attempt, and `options` the user's."""
    bounds = _bounds(lifted, units)
    problem = cyipopt.Problem(len(start), len(bounds[2]), _Callbacks(lifted, deadline), *bounds)
    if units is not None:
        problem.set_problem_scaling(1 / units.objective, 1 / units.columns, 1 / units.rows)
        problem.add_option("nlp_scaling_method", "user-scaling")
    for name, value in {**_OPTIONS, **tuning}.items():
        problem.add_option(name, value)
    for name, value in options.items():
        _set_option(problem, name, value)
    point, info = problem.solve(start)
    point = np.clip(point, lifted.linear.lower, lifted.linear.upper)
    out_of_iterations = info["status"] == _OUT_OF_ITERATIONS and "max_iter" in options
    ending = "stopped" if out_of_iterations else _ENDINGS.get(info["status"], "failed")
    return Run(ending, point, lifted.objective(point), info["mult_g"], info["status_msg"].decode())


def _bounds(lifted: Lifted, units: Units | None) -> tuple[Floats, Floats, Floats, Floats]:
    """Of the columns, then of the rows. The program's inequalities are widened a little, so that they have an interior.

    Ipopt's own widening is blind to units, and would cross the edge of a domain.
    """
    linear, matrix = lifted.linear, lifted.matrix
    lower, upper = linear.lower.copy(), linear.upper.copy()
    row_lower, row_upper = map(np.append, (linear.row_lower, linear.row_upper), lifted.atom_limits())
    # Ipopt refuses to start with as many equalities as free columns, unless it is a plain system of equations.
    overdetermined = bool(lifted.atoms) and (row_lower == row_upper).sum() >= (lower < upper).sum()
    sides = (
        (lower, upper, len(matrix.cost), units.columns if units else 1.0, False),
        (row_lower, row_upper, len(matrix.rows), units.rows if units else 1.0, overdetermined),
    )
    for low, high, count, unit, equalities_too in sides:
        room = _WIDENING * ((low < high) | equalities_too) * (np.arange(len(low)) < count)
        low -= room * np.maximum(unit, np.abs(np.where(np.isinf(low), 0, low)))
        high += room * np.maximum(unit, np.abs(np.where(np.isinf(high), 0, high)))
    return lower, upper, row_lower, row_upper


def _set_option(problem: cyipopt.Problem, name: str, value: Any) -> None:
    """Ipopt is strict about types, and prints its complaint to the standard output."""
    from pyomo.common.tee import capture_output

    text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
    with capture_output(capture_fd=True):
        for kind in (int, float, str):
            with suppress(TypeError, ValueError):
                problem.add_option(name, kind(text))
                return
    raise UsageError(f"Ipopt does not accept the option `{name}={value}`", help="check its name and value")
