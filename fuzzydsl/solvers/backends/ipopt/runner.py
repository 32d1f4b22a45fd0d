"""Silent runs of Ipopt from one start. Nothing that they return has been checked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import cyipopt
import numpy as np
from threadpoolctl import ThreadpoolController

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import UsageError
from fuzzydsl.solvers.backends.ipopt.callbacks import Callbacks
from fuzzydsl.solvers.backends.ipopt.scaling import Units, felt_sizes, units_at, units_from_data, units_of_start
from fuzzydsl.solvers.matrix import Answer

# Ipopt's return codes. 3 is a step too small to matter, 6 a solved square system, and -4 and -5 its limits on time.
_CONVERGED, _STOPPED, _OUT_OF_ITERATIONS = (0, 1, 3, 6), (5, -4, -5), -1
_ROUNDS = 6
_LARGE = 1e4
_SMALL = 300  # columns, up to which Newton's method is a quicker second try than another run
# Threads make its many small factorisations slower, by ten times in some builds.
_THREADS = ThreadpoolController()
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


def ipopt_claims(
    callbacks: Callbacks, start: Floats, tuning: Mapping[str, object], options: Mapping[str, object]
) -> Iterator[Answer]:
    """A run from the start, and then runs in the units of the last point, for as long as more are wanted.

    Ipopt stops where the gradient is small, which also happens far out on `log(x)` and wherever the objective is tiny.
    `tuning` are our options, and `options` the user's. A claim is `limit` only at one of the user's limits.
    """
    first = None if len(callbacks.lifted) else units_from_data(callbacks)
    units, point, unit, failures = first, start, first.objective if first else 1.0, 0
    if (rough := units_of_start(callbacks, start)) is not None:
        point = run_ipopt(callbacks, start, rough, tuning, options)[0]
        units = units_of_start(callbacks, point)  # they are too coarse if the sums have since become small
    for number in range(_ROUNDS if callbacks.lifted.convex else _ROUNDS // 2):
        point, duals, code = run_ipopt(callbacks, point, units, tuning, options)
        stopped = code in _STOPPED or (code == _OUT_OF_ITERATIONS and "max_iter" in options)
        yield Answer("limit" if stopped else "optimal", point, row_duals=duals)
        size, failures = np.abs(point).max(), failures + (code not in _CONVERGED)
        if stopped or not size < 1e40 or failures > (size > _LARGE and len(point) > _SMALL):
            return
        unit = max(abs(callbacks.objective(point)), 1e-6 * (min(unit, 1.0) if size > _LARGE else unit))
        least = felt_sizes(callbacks, point) if number % 2 else first.columns if first else 1.0
        units = units_at(callbacks, point, least, unit)


def run_ipopt(
    callbacks: Callbacks,
    start: Floats,
    units: Units | None,
    tuning: Mapping[str, object],
    options: Mapping[str, object],
) -> tuple[Floats, Floats, int]:
    """The last point, its duals, and Ipopt's return code."""
    bounds, linear = _bounds(callbacks, units), callbacks.lifted.linear
    problem = cyipopt.Problem(len(start), len(bounds[2]), callbacks, *bounds)
    if units is not None:
        problem.set_problem_scaling(1 / units.objective, 1 / units.columns, 1 / units.rows)
        problem.add_option("nlp_scaling_method", "user-scaling")
    for name, value in {**_OPTIONS, **tuning}.items():
        problem.add_option(name, value)
    for name, value in options.items():
        _set_option(problem, name, value)
    with _THREADS.limit(limits=1):
        point, info = problem.solve(start)
    duals = np.zeros(len(linear.rows))
    duals[callbacks.kept] = -info["mult_g"][: len(callbacks.kept)]
    return np.clip(point, linear.lower, linear.upper), duals, info["status"]


def _bounds(callbacks: Callbacks, units: Units | None) -> tuple[Floats, Floats, Floats, Floats]:
    """Of the columns, then of the rows. The program's inequalities are widened a little, so that they have an interior.

    Ipopt's own widening is blind to units, and would cross the edge of a domain.
    """
    lower, upper = callbacks.linear.lower.copy(), callbacks.linear.upper.copy()
    row_lower, row_upper = callbacks.row_limits()
    # Ipopt refuses to start with as many equalities as free columns, unless it is a plain system of equations.
    overdetermined = bool(len(callbacks.lifted)) and (row_lower == row_upper).sum() >= (lower < upper).sum()
    sides = (
        (lower, upper, callbacks.lifted.count, units.columns if units else 1.0, False),
        (row_lower, row_upper, callbacks.stated, units.rows if units else 1.0, overdetermined),
    )
    for low, high, count, unit, equalities_too in sides:
        room = _WIDENING * ((low < high) | equalities_too) * (np.arange(len(low)) < count)
        low -= room * np.maximum(unit, np.abs(np.where(np.isinf(low), 0, low)))
        high += room * np.maximum(unit, np.abs(np.where(np.isinf(high), 0, high)))
    return lower, upper, row_lower, row_upper


def _set_option(problem: cyipopt.Problem, name: str, value: Any) -> None:
    """Ipopt is strict about types, and prints its complaint to the standard output."""
    from pyomo.common.tee import capture_output

    # Ipopt before 3.14, which Debian has, times only the processor. On one thread that comes to much the same.
    known_as = "max_cpu_time" if name == "max_wall_time" and cyipopt.IPOPT_VERSION < (3, 14) else name
    text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
    with capture_output(capture_fd=True):
        for kind in (int, float, str):
            with suppress(TypeError, ValueError):
                problem.add_option(known_as, kind(text))
                return
    raise UsageError(f"Ipopt does not accept the option `{name}={value}`", help="check its name and value")
