"""What each of Pyomo's solver interfaces must be told, and how to read what it reports.

They share a `solve` method and little else. Each has its own name for the gap and keeps its own default, some ignore
`timelimit`, and they map a solver's endings to Pyomo's in different ways. Every model is given as a minimisation with
no constant, so the bound is always the lower one, and a relative gap is not diluted.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pyomo.opt import TerminationCondition as Condition

# `denied` is infeasible or unbounded, which solvers confuse. `unclear` may be that, a limit, or numerical trouble.
Ending = Literal["solved", "stopped", "denied", "unclear", "failed"]

_ENDINGS: dict[Any, Ending] = {
    **dict.fromkeys([Condition.optimal, Condition.locallyOptimal, Condition.globallyOptimal], "solved"),
    **dict.fromkeys([Condition.infeasible, Condition.unbounded, Condition.infeasibleOrUnbounded], "denied"),
    **dict.fromkeys([Condition.other, Condition.unknown], "unclear"),
    **dict.fromkeys(
        [
            Condition.maxTimeLimit,
            Condition.maxIterations,
            Condition.maxEvaluations,
            Condition.minFunctionValue,
            Condition.feasible,
            Condition.intermediateNonInteger,
            Condition.noSolution,
            Condition.userInterrupt,
            Condition.resourceInterrupt,
        ],
        "stopped",
    ),
}


@dataclass(frozen=True)
class Report:
    """A solver's own account of a solve. None is a number that it did not state."""

    ending: Ending
    incumbent: float | None = None
    bound: float | None = None


def standard_report(solver: Any, results: Any, log: str) -> Report:
    ending = _ENDINGS.get(results.solver.termination_condition, "failed")
    return Report(ending, _number(results.problem.upper_bound), _number(results.problem.lower_bound))


def _without_bound(solver: Any, results: Any, log: str) -> Report:
    return replace(standard_report(solver, results, log), bound=None)


def _cbc_report(solver: Any, results: Any, log: str) -> Report:
    """Pyomo takes an early bound from CBC's log, and calls a search that stopped within a gap optimal."""
    report = standard_report(solver, results, log)
    is_closed = report.ending == "solved" and "within gap tolerance" not in log
    if is_closed:
        return replace(report, bound=report.incumbent)
    printed = _last_number(r"^Lower bound:\s+(\S+)", log)
    bound = None if printed is None else printed - 5e-4  # it is rounded to three decimals
    return Report("stopped" if report.ending == "solved" else report.ending, report.incumbent, bound)


def _glpk_report(solver: Any, results: Any, log: str) -> Report:
    """The bound of an unfinished search is only in the log."""
    report = standard_report(solver, results, log)
    return (
        report
        if report.ending == "solved"
        else replace(report, bound=_last_number(r"(?:mip =|>>>>>).*>=\s+(\S+)", log))
    )


def _gurobi_report(solver: Any, results: Any, log: str) -> Report:
    """Pyomo has no ending for the limits on work and memory, and calls them errors, as it does an interrupt."""
    report = standard_report(solver, results, log)
    is_limit = re.search(r"status \(1[67]\)|terminated by the user", str(results.solver.termination_message))
    return replace(report, ending="stopped") if is_limit else report


def _cplex_report(solver: Any, results: Any, log: str) -> Report:
    """Pyomo knows few of CPLEX's limits, and none that is reached before there is an answer."""
    report = standard_report(solver, results, log)
    model = getattr(solver, "_solver_model", None) or solver._cplex_model
    if report.ending not in ("failed", "unclear") or not re.search("limit|abort", model.solution.get_status_string()):
        return report
    has_integers = model.variables.get_num_integer() + model.variables.get_num_binary()
    return Report(
        "stopped", report.incumbent, _number(model.solution.MIP.get_best_objective()) if has_integers else None
    )


@dataclass(frozen=True)
class Interface:
    """Any interface that is not listed is given the model and `timelimit`, and speaks for itself."""

    classes: tuple[str, ...] | None = None  # the classes of program that it solves, if they are known
    exact: Mapping[str, object] = field(default_factory=dict)  # the options that leave no gap
    time_option: str | None = None  # where it ignores `timelimit`
    whole_seconds: bool = False
    has_duals: bool = True
    has_log: bool = False  # whether `report` needs the log
    refusal: str | None = None  # how its log says that it goes on without an option
    report: Callable[[Any, Any, str], Report] = standard_report


_LINEAR, _CONTINUOUS = ("LP", "MILP"), ("LP", "QP", "NLP")
_EXACT_HIGHS = {
    "mip_rel_gap": 0,
    "mip_abs_gap": 0,
    "primal_feasibility_tolerance": 1e-9,
    "mip_feasibility_tolerance": 1e-9,
}
_EXACT_CBC = {"ratioGap": 0, "allowableGap": 0}
_CBC_REFUSAL = r"(?:No|Short) match for \S+|.* is illegal for .*|.* valid range is .*|Possible options for [^;\n]*"
_EXACT_GUROBI = {"MIPGap": 0, "MIPGapAbs": 0}
_EXACT_CPLEX = {"mip_tolerances_mipgap": 0, "mip_tolerances_absmipgap": 0}
_GUROBI = Interface(exact=_EXACT_GUROBI, time_option="TimeLimit", report=_gurobi_report)
_CPLEX = Interface(exact=_EXACT_CPLEX, time_option="timelimit", report=_cplex_report)
_SCIP = Interface(exact={"limits/gap": 0, "limits/absgap": 0}, has_duals=False)
_XPRESS = Interface(exact={"miprelstop": 0}, time_option="timelimit")

INTERFACES: Mapping[str, Interface] = {
    "highs": Interface(
        (*_LINEAR, "QP"), _EXACT_HIGHS | {"qp_regularization_value": 1e-12, "qp_iteration_limit": 100_000}
    ),
    "appsi_highs": Interface(_LINEAR, _EXACT_HIGHS),
    # GLPK's presolvers drop a row that is within 1e-3 of another.
    "glpk": Interface(_LINEAR, {"nopresol": "", "nointopt": ""}, whole_seconds=True, has_log=True, report=_glpk_report),
    "cbc": Interface(_LINEAR, _EXACT_CBC, has_log=True, refusal=_CBC_REFUSAL, report=_cbc_report),
    "appsi_cbc": Interface(_LINEAR, _EXACT_CBC, report=_without_bound),
    "ipopt": Interface(_CONTINUOUS, time_option="max_cpu_time"),
    "cyipopt": Interface(_CONTINUOUS, time_option="max_cpu_time"),
    **dict.fromkeys(["ipopt_v2", "appsi_ipopt"], Interface(_CONTINUOUS)),
    **dict.fromkeys(["gurobi", "gurobi_direct", "gurobi_persistent"], _GUROBI),
    **dict.fromkeys(
        ["appsi_gurobi", "gurobi_direct_v2", "gurobi_persistent_v2", "gurobi_direct_minlp"],
        Interface(exact=_EXACT_GUROBI),
    ),
    "cplex": Interface(exact=_EXACT_CPLEX),
    **dict.fromkeys(["cplex_direct", "cplex_persistent", "appsi_cplex"], _CPLEX),
    "scip": _SCIP,
    # SCIP holds Python's lock, so nothing empties the pipe that Pyomo sends its log to, and a long log never ends.
    **dict.fromkeys(["scip_direct", "scip_persistent"], replace(_SCIP, exact={**_SCIP.exact, "display/verblevel": 0})),
    **dict.fromkeys(["xpress", "xpress_direct", "xpress_persistent"], _XPRESS),
}


def options_for(interface: Interface, chosen: Mapping[str, object], seconds: float | None) -> dict[str, Any]:
    """The keywords of `solve`. A user's option replaces ours, whatever its letter case or short form."""
    names = [name.casefold() for name in chosen]
    options = {
        name: value
        for name, value in interface.exact.items()
        if not any(name.casefold() == own or name.casefold().endswith(f"_{own}") for own in names)
    }
    if seconds is None:
        return {"options": {**options, **chosen}}
    if interface.time_option is not None:
        return {"options": {**options, interface.time_option: seconds, **chosen}}
    return {"options": {**options, **chosen}, "timelimit": math.ceil(seconds) if interface.whole_seconds else seconds}


def _number(stated: object) -> float | None:
    """Solvers write a missing bound as nothing, infinity, 1e20 or more."""
    try:
        number = float(stated)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None
    return number if abs(number) < 1e20 else None


def _last_number(pattern: str, log: str) -> float | None:
    found = re.findall(pattern, log, re.MULTILINE)
    return _number(found[-1]) if found else None
