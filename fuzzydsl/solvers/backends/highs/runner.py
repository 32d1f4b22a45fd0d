"""One run of HiGHS on an LP or a MILP exactly as given. Nothing that it returns has been checked."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from typing import Any

import highspy
import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.solvers.backends.highs.options import Controls, OptionValue
from fuzzydsl.solvers.matrix import Answer, MatrixProgram

TOLERANCES: Mapping[str, OptionValue] = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}
_DEFAULTS: Mapping[str, OptionValue] = {
    "output_flag": False,
    **TOLERANCES,
    "mip_feasibility_tolerance": 1e-9,
    "mip_rel_gap": 0.0,
    "mip_abs_gap": 0.0,
    # The search for dependent equations takes twenty times the solve on a large network, and simplex does not need it.
    "presolve_rule_off": 1 << 10,
    "small_matrix_value": 1e-12,
    "large_matrix_value": 1e100,
    "infinite_bound": 1e100,
    "infinite_cost": 1e100,
}

_Status = highspy.HighsModelStatus
_LIMITS = (_Status.kTimeLimit, _Status.kIterationLimit, _Status.kSolutionLimit, _Status.kObjectiveTarget)
_Callback = highspy.cb.HighsCallbackType
_INTERRUPTS = (_Callback.kCallbackSimplexInterrupt, _Callback.kCallbackIpmInterrupt, _Callback.kCallbackMipInterrupt)
_Place = highspy.HighsBasisStatus
_PLACES = np.array([_Place.kBasic, _Place.kLower, _Place.kUpper], dtype=object)

# A program with fewer entries than this is over before anyone could press Ctrl-C, and gains nothing from presolve.
_BRIEF = 20_000
_BRIEF_ROWS = 500
_TINY = 200  # entries, which are solved sooner than a basis is worked out
_ROW_WISE, _MINIMISE = 2, 1

_per_thread = threading.local()


def run_highs(
    program: MatrixProgram, controls: Controls, overrides: Mapping[str, OptionValue] = {}, start: Floats | None = None
) -> Answer | None:
    """What HiGHS claims, or None if it gave up. `start` suggests an LP's first basis, or is a MILP's first point."""
    if not controls.seconds_left:
        return Answer("limit")
    discrete = bool(program.integer.any())
    brief = not discrete and len(program.rows.columns) < _BRIEF and len(program.rows) < _BRIEF_ROWS
    options = {**({"presolve": "off"} if brief or _is_network(program) else {}), **controls.options, **overrides}

    def solve(highs: Any) -> Answer | None:
        # HiGHS counts its limit from the first run of the object.
        highs.setOptionValue("time_limit", highs.getRunTime() + controls.seconds_left)
        if "simplex_iteration_limit" not in options and not discrete:
            # Only a cycle takes this many, and another method can then be tried.
            highs.setOptionValue(
                "simplex_iteration_limit", min(2**30, 1000 + 20 * (len(program.rows) + len(program.cost)))
            )
        if not pass_program(highs, program):
            return None
        if start is not None and discrete:
            highs.setSolution(len(start), np.arange(len(start), dtype=np.int32), start)
        elif start is not None and len(program.rows.columns) > _TINY:
            highs.setBasis(_basis_at(program, start))
        highs.run()
        stalled = highs.getModelStatus() == _Status.kIterationLimit and not (discrete or _has_iteration_limit(controls))
        return None if stalled else _claim(highs, discrete)

    return solve(_reused(options)) if brief and not controls.options else _interruptibly(solve, options)


def _is_network(program: MatrixProgram) -> bool:
    """Whether it is an LP of flows, on which presolve finds little and takes as long as the solve."""
    rows, count = program.rows, len(program.cost)
    if len(rows.columns) > 2 * count or program.integer.any():
        return False
    return bool((np.abs(rows.weights) == 1).all() and np.bincount(rows.columns).max(initial=0) <= 2)


def _has_iteration_limit(controls: Controls) -> bool:
    return any(name.endswith("_iteration_limit") for name in controls.options)


def _configured(options: Mapping[str, OptionValue]) -> Any:
    highs = highspy._core._Highs()
    for name, value in {**_DEFAULTS, **options}.items():
        highs.setOptionValue(name, value)
    return highs


def _reused(options: Mapping[str, OptionValue]) -> Any:
    """Making a solver takes longer than solving a small LP, so each thread keeps one for each set of options."""
    solvers, key = vars(_per_thread), repr(options)
    if key not in solvers:
        solvers[key] = _configured(options)
    return solvers[key]


def _interruptibly(solve: Callable[[Any], Answer | None], options: Mapping[str, OptionValue]) -> Answer | None:
    """Solve in a new thread, which leaves this one free to take Ctrl-C.

    HiGHS fixes its number of workers for each calling thread, so `threads` then holds for this run alone.
    """
    highs, stopped = _configured(options), threading.Event()
    outcome: Future[Answer | None] = Future()

    def poll(_kind: int, _message: str, _progress: Any, reply: Any, _data: None) -> None:
        reply.user_interrupt = stopped.is_set()

    def work() -> None:
        try:
            outcome.set_result(solve(highs))
        except Exception as error:
            outcome.set_exception(error)
        finally:
            highs.resetGlobalScheduler(False)

    highs.setCallback(poll, None)
    for kind in _INTERRUPTS:
        highs.startCallback(kind)
    worker = threading.Thread(target=work, name="HiGHS", daemon=True)
    try:
        worker.start()
        while worker.is_alive():
            worker.join(0.1)
    except BaseException:
        stopped.set()
        # Presolve never polls, so the wait has an end.
        wait([outcome], timeout=1.0)
        raise
    return outcome.result()


def pass_program(highs: Any, program: MatrixProgram) -> bool:
    assert not program.squares
    count, rows = len(program.cost), program.rows
    status = highs.passModel(
        count, len(rows), len(rows.columns), _ROW_WISE, _MINIMISE, 0.0, program.cost, program.lower, program.upper,
        program.row_lower, program.row_upper, rows.starts.astype(np.int32), rows.columns, rows.weights,
        program.integer.astype(np.int32),
    )  # fmt: skip
    return bool(status != highspy.HighsStatus.kError)


def _basis_at(program: MatrixProgram, point: Floats) -> Any:
    """What is at a bound is non-basic. HiGHS completes or trims an `alien` basis until it is square and regular."""
    basis = highspy.HighsBasis()
    basis.col_status = _places(point, program.lower, program.upper)
    basis.row_status = _places(program.rows.dot(point), program.row_lower, program.row_upper)
    basis.alien = True
    return basis


def _places(values: Floats, lower: Floats, upper: Floats) -> list[Any]:
    reach = 1e-9 * (1 + np.abs(values))
    at_lower: Bools = (np.abs(values - lower) <= reach) | (lower == upper)
    return list(_PLACES[np.where(at_lower, 1, 2 * (np.abs(values - upper) <= reach))])


def _claim(highs: Any, discrete: bool) -> Answer | None:
    status = highs.getModelStatus()
    if status == _Status.kInfeasible:
        return Answer("infeasible", ray=None if discrete else _ray(highs.getDualRay()))
    if status in (_Status.kUnbounded, _Status.kUnboundedOrInfeasible):
        return Answer("unbounded")
    found = highs.getSolution()
    values = np.array(found.col_value) if found.value_valid else None
    bound = highs.getInfo().mip_dual_bound if discrete else None
    if status in _LIMITS:
        return Answer("limit", values, bound=bound)
    # `unknown` is an optimum that misses HiGHS's absolute tolerances, and may still pass our relative ones.
    if values is None or not (status == _Status.kOptimal or (not discrete and status == _Status.kUnknown)):
        return None
    return Answer("optimal", values, row_duals=np.array(found.row_dual) if found.dual_valid else None, bound=bound)


def _ray(answer: tuple[Any, bool, Floats]) -> Floats | None:
    _, exists, ray = answer
    return ray if exists else None
