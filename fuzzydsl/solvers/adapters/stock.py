"""Any solver that Pyomo's `SolverFactory` knows, through Pyomo's own interface to it."""

from __future__ import annotations

import io
import logging
import math
import shutil
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError, suggestion
from fuzzydsl.solvers.adapters.arrays import arrays_of, violation
from fuzzydsl.solvers.adapters.base import Adapter, Answer
from fuzzydsl.solvers.highs.engine import solve_matrix
from fuzzydsl.solvers.highs.options import Effort
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution
from fuzzydsl.solvers.pyomo_model import PyomoModel

_PREFIX = "pyomo:"
_Ended = pyo.TerminationCondition
_SOLVED = (_Ended.optimal, _Ended.locallyOptimal, _Ended.globallyOptimal)
_STOPPED = (_Ended.maxTimeLimit, _Ended.maxIterations, _Ended.maxEvaluations, _Ended.feasible, _Ended.userInterrupt)
_NO_OPTIMUM = (_Ended.infeasible, _Ended.unbounded, _Ended.infeasibleOrUnbounded, _Ended.other)

# What is known of some solvers. Any other is given the model, and speaks for itself.
_CLASSES = {
    "highs": ("LP", "MILP", "QP"),
    "appsi_highs": ("LP", "MILP"),
    "glpk": ("LP", "MILP"),
    "cbc": ("LP", "MILP"),
    "ipopt": ("LP", "QP", "NLP"),
}
_EXACT_HIGHS = {
    "mip_rel_gap": 0,
    "mip_abs_gap": 0,
    "primal_feasibility_tolerance": 1e-9,
    "mip_feasibility_tolerance": 1e-9,
}
_EXACT: dict[str, dict[str, Any]] = {
    "highs": _EXACT_HIGHS | {"qp_regularization_value": 1e-12, "qp_iteration_limit": 100_000},
    "appsi_highs": _EXACT_HIGHS,
    "glpk": {"nopresol": "", "nointopt": ""},  # its presolvers drop a row that is within 1e-3 of another
    "gurobi": {"MIPGap": 0},
    "cplex": {"mipgap": 0},
}


def takes(name: str, problem_class: str) -> bool:
    return problem_class in _CLASSES.get(name.removeprefix(_PREFIX), (problem_class,))


@cache
def require(name: str) -> None:
    short = name.removeprefix(_PREFIX)
    if short not in pyo.SolverFactory and not shutil.which(short):
        advice = suggestion(short, ["highs", "ipopt"]) or suggestion(short, pyo.SolverFactory)
        raise SolverError(f"there is no solver named `{name}`", help=advice or "use `highs`, `ipopt`, or a Pyomo name")
    with LoggingIntercept(io.StringIO(), "pyomo", logging.WARNING):
        try:
            available = pyo.SolverFactory(short).available(exception_flag=False)
        except Exception:  # each interface fails in its own way when its library is absent
            available = False
    if not available:
        advice = (
            f"install {short} where Pyomo can find it, or use `--solver {'ipopt' if 'ipopt' in short else 'highs'}`"
        )
        raise SolverError(f"the solver `{name}` is not installed", help=advice)


class Stock(Adapter):
    def solve(self, built: PyomoModel, hint: Floats | None) -> Answer:
        matrix, atoms = arrays_of(built.model)
        if not _trivially_consistent(matrix):
            return Answer(MatrixSolution("infeasible"))
        # A solver leaves out the columns that nothing uses.
        idle = np.clip(0, *_whole_bounds(matrix))
        if not (len(matrix.rows.columns) or matrix.cost.any() or matrix.squares or atoms):
            return Answer(MatrixSolution("optimal", idle, row_duals=np.zeros(len(matrix.rows))))
        duals = self.duals and not matrix.integer.any()
        results = self._run(_prepared(built, matrix, duals))
        ended = results.solver.termination_condition
        if ended in _NO_OPTIMUM:
            return self._without_optimum(built, matrix, ended)
        if ended not in _SOLVED + _STOPPED:
            raise SolverError(f"`{self.name}` failed: {ended}", help="try `--solver highs` or `--solver ipopt`")
        if ended in _STOPPED and not len(results.solution):
            return Answer(MatrixSolution("limit"))
        with LoggingIntercept(io.StringIO(), "pyomo", logging.WARNING):
            built.model.solutions.load_from(results)
        values = np.array([column.value for column in built.columns], dtype=float)
        values = np.where(np.isnan(values), idle, np.where(matrix.integer, values.round(), values))
        if ended in _STOPPED:
            return Answer(MatrixSolution("limit", values if violation(matrix, values) <= 1e-7 else None))
        return Answer(MatrixSolution("optimal", values, row_duals=_duals(built) if duals else None))

    def _without_optimum(self, built: PyomoModel, matrix: MatrixProgram, ended: Any) -> Answer:
        """Solvers disagree on how to say infeasible and unbounded. Dropping the objective tells them apart."""
        if not built.program.levels:
            return Answer(MatrixSolution("infeasible"))
        status = self.solve(PyomoModel(replace(built.program, levels=())), None).solution.status
        if status != "optimal":
            return Answer(MatrixSolution(status))
        if built.program.smooth:
            unbounded = ended != _Ended.infeasible
        else:
            relaxed = replace(matrix, integer=np.zeros_like(matrix.integer))
            unbounded = solve_matrix(relaxed, time_limit=self.deadline.remaining).status == "unbounded"
        if not unbounded:
            raise SolverError(f"`{self.name}` found no optimum of a feasible model", help="leave the solver out")
        return Answer(MatrixSolution("unbounded"))

    def _run(self, model: pyo.ConcreteModel) -> Any:
        short, seconds = self.name.removeprefix(_PREFIX), self.deadline.remaining
        # Pyomo's interface drops an option that HiGHS refuses, in silence.
        chosen = Effort.of(None, self.options).options if "highs" in short else self.options
        limit = {} if seconds is None else {"timelimit": seconds if "highs" in short else math.ceil(seconds)}
        log = io.StringIO()
        with LoggingIntercept(log, "pyomo", logging.WARNING):
            try:
                options = {**_EXACT.get(short, {}), **chosen}
                return pyo.SolverFactory(short).solve(model, load_solutions=False, options=options, **limit)
            except Exception as failure:  # as above
                lines = [line.strip() for line in log.getvalue().splitlines() if "option" in line.lower()]
                reason = lines[-1] if lines else str(failure).strip().partition("\n")[0]
                advice = "check the options" if self.options else "try `--solver highs` or `--solver ipopt`"
                raise SolverError(f"`{self.name}` failed: {reason}", help=advice) from failure


def _whole_bounds(matrix: MatrixProgram) -> tuple[Floats, Floats]:
    lower = np.where(matrix.integer, np.ceil(matrix.lower - 1e-9), matrix.lower)
    return lower, np.where(matrix.integer, np.floor(matrix.upper + 1e-9), matrix.upper)


def _trivially_consistent(matrix: MatrixProgram) -> bool:
    broken = (matrix.rows.counts == 0) & ((matrix.row_lower > 1e-9) | (matrix.row_upper < -1e-9))
    return not broken.any() and not np.greater(*_whole_bounds(matrix)).any()


def _prepared(built: PyomoModel, matrix: MatrixProgram, duals: bool) -> pyo.ConcreteModel:
    """Some interfaces refuse a row with no terms, a model with no objective, or a fractional bound on an integer."""
    built.expand()
    rows, (lower, upper) = built.rows, _whole_bounds(matrix)
    for row in (matrix.rows.counts == 0).nonzero()[0]:
        rows[row].deactivate()
    for column in ((lower != matrix.lower) | (upper != matrix.upper)).nonzero()[0]:
        built.columns[column].bounds = lower[column], upper[column]
    if not built.program.levels:
        built.add("nothing", pyo.Objective(expr=0))
    if duals:
        built.model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    return built.model


def _duals(built: PyomoModel) -> Floats | None:
    if not built.program.levels or (built.rows and not built.model.dual):
        return None
    return built.program.levels[0].sign * np.array([built.model.dual.get(row, 0.0) for row in built.rows])
