"""Any solver that Pyomo's `SolverFactory` knows, through Pyomo's own interface to it.

Such a solver brings no proof. Its claim that there is no optimum, and any verdict on a small or badly scaled program,
is put to the built-in back end, whose answer stands where the two differ. Any option that is not known to be
harmless may prune the search unreported, so a verdict under one must be reached again without it.
"""

from __future__ import annotations

import io
import logging
import re
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from subprocess import TimeoutExpired
from tempfile import TemporaryDirectory

import numpy as np
import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from pyomo.common.tee import capture_output
from pyomo.solvers.plugins.solvers.persistent_solver import PersistentSolver

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import Note, SolverError, suggestion
from fuzzydsl.solvers.arrays import matrix_of, violation
from fuzzydsl.solvers.backends.base import Backend, Deadline
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.backends.pyomo_interfaces import INTERFACES, Interface, Report, options_for
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.smooth.incumbent import objective_weights
from fuzzydsl.solvers.program import Program
from fuzzydsl.solvers.pyomo.model import PyomoModel
from fuzzydsl.solvers.reductions.scaling import decades
from fuzzydsl.solvers.solution import Settings

_PREFIX = "pyomo:"
_SMALL = 50  # columns, up to which every verdict is checked
_WIDE = 5  # decades between its numbers, beyond which a program of any size is checked too
_PATIENCE_SECONDS = 2.0  # for that check, beyond twice the time taken so far
_FEASIBLE = 1e-7  # CBC writes eight digits
# Two objectives this close, relative to their terms, differ by the solver's own tolerances.
_AGREEING = 1e-6
_CLOSED = 1e-9  # a gap, where the user has asked for one
_SMALL_COST, _LARGE_COST = 1e-2, 1e6
_GAP_OPTION = re.compile("gap|stop|target|^ratio|^allow", re.IGNORECASE)  # CBC takes the first letters of a name
# These cannot make a verdict or a bound false: resources, limits that solvers own up to, and ways to search.
_HARMLESS_OPTION = re.compile(
    "thread|seed|log|verb|output|display|time|^sec|^tmlim|node|solution|sols|cuts|heur|presol|focus|emphasis|method",
    re.IGNORECASE,
)
_NOT_BEST = "called an answer optimal, but a better one exists"


def takes(name: str, problem_class: str) -> bool:
    return problem_class in (_interface(name).classes or (problem_class,))


@cache
def require(name: str) -> None:
    short = name.removeprefix(_PREFIX)
    if short not in pyo.SolverFactory and not shutil.which(short):
        advice = suggestion(short, ["highs", "ipopt"]) or suggestion(short, pyo.SolverFactory)
        raise SolverError(f"there is no solver named `{name}`", help=advice or "use `highs`, `ipopt`, or a Pyomo name")
    with _silenced():
        try:
            available = pyo.SolverFactory(short).available(exception_flag=False)
        except Exception:  # each interface fails in its own way when its library is absent
            available = False
    if not available:
        advice = (
            f"install {short} where Pyomo can find it, or use `--solver {'ipopt' if 'ipopt' in short else 'highs'}`"
        )
        raise SolverError(f"the solver `{name}` is not installed", help=advice)


class PyomoSolver(Backend):
    def solves(self, problem_class: str) -> bool:
        return takes(self.name, problem_class)

    def solve(self, program: Program, hint: Floats | None) -> Answer:
        matrix = matrix_of(program)
        has_terms = len(matrix.rows.columns) or matrix.cost.any() or matrix.squares or program.smooth
        if not has_terms or not _trivially_consistent(matrix):
            return self._built_in(program, hint)  # interfaces refuse these, or leave out the row that is wrong
        try:
            report, claim = self._confirmed_claim(program, matrix)
        except SolverError:
            # Some interfaces fail where there is no optimum, as Gurobi's do on an unbounded QP.
            if not self.options and (own := self._built_in(program, hint)).status in ("infeasible", "unbounded"):
                return own
            raise
        if claim.values is not None and not program.priorities:
            claim = replace(claim, status="optimal")  # with no objective, any feasible point is the answer
        if claim.status == "optimal":
            is_checked = len(matrix.cost) <= _SMALL or decades(matrix) > _WIDE
            return self._checked_optimum(program, matrix, claim) if is_checked else claim
        has_limit = bool(self.options) or self.deadline.passed  # any option may set one
        if (
            report.ending in ("solved", "stopped")
            or claim.values is not None
            or (has_limit and claim.bound is not None)
        ):
            return claim
        own = self._built_in(program, hint)
        if own.status in ("infeasible", "unbounded"):
            return own
        if report.ending == "unclear" and (has_limit or own.values is None):
            return claim
        if own.values is not None:
            return self._overruling(own, "found no optimum, but the model has an answer")
        return claim if program.smooth or not program.convex else self._without_optimum(program, matrix)

    def _confirmed_claim(self, program: Program, matrix: MatrixProgram) -> tuple[Report, Answer]:
        report, claim = self._claim(program, matrix)
        if len(harmless := self._harmless_options(matrix)) == len(self.options):
            return report, claim
        if report.ending == "stopped":
            return report, replace(claim, bound=None)
        report, second = replace(self, options=harmless, deadline=Deadline(self._patience))._claim(program, matrix)
        if claim.values is None or violation(matrix, claim.values) > _FEASIBLE:
            return report, second
        excess = (
            -np.inf if second.values is None else matrix.objective_at(claim.values) - matrix.objective_at(second.values)
        )
        if excess > 0:
            return report, second
        is_confirmed = second.status == "optimal" and -excess <= _AGREEING * matrix.objective_size(claim.values)
        return report, replace(claim, status=claim.status if is_confirmed else "limit", bound=second.bound)

    def _harmless_options(self, matrix: MatrixProgram) -> dict[str, object]:
        """A gap is harmless where there is a bound to show it."""
        return {
            name: value
            for name, value in self.options.items()
            if _HARMLESS_OPTION.search(name) or (matrix.integer.any() and _GAP_OPTION.search(name))
        }

    def _claim(self, program: Program, matrix: MatrixProgram) -> tuple[Report, Answer]:
        """What the solver says: an optimum, or else a limit, with any feasible point and bound."""
        duals = self.duals and not matrix.integer.any() and _interface(self.name).has_duals
        unit = _objective_unit(matrix)
        built = _prepared(program, matrix, duals, unit)
        report = self._run(built.model)
        report = Report(report.ending, *(each and each * unit for each in (report.incumbent, report.bound)))
        bound = report.bound if matrix.integer.any() and program.convex and report.ending != "denied" else None
        values = np.array([column.value for column in built.columns], dtype=float)
        if report.ending == "denied" or (report.ending != "solved" and np.isnan(values).all()):
            return report, Answer("limit", bound=bound)
        idle = np.clip(0, *matrix.whole_bounds())  # a solver leaves out the columns that nothing uses
        values = np.where(np.isnan(values), idle, np.where(matrix.integer, values.round(), values))
        if report.ending == "solved" and (not matrix.integer.any() or self._is_closed(report, matrix, values)):
            return report, Answer(
                "optimal", values, row_duals=_duals(built, unit) if duals else None, local=not program.convex
            )
        is_feasible = violation(matrix, program.completed(values) if program.smooth else values) <= _FEASIBLE
        return report, Answer("limit", values if is_feasible else None, bound=bound)

    def _is_closed(self, report: Report, matrix: MatrixProgram, values: Floats) -> bool:
        asks_for_gap = any(map(_GAP_OPTION.search, self.options))
        if report.bound is None:
            return not asks_for_gap or not (matrix.cost.any() or matrix.squares)
        incumbent = matrix.objective_at(values) if report.incumbent is None else report.incumbent
        return incumbent - report.bound <= (_CLOSED if asks_for_gap else _AGREEING) * matrix.objective_size(values)

    def _checked_optimum(self, program: Program, matrix: MatrixProgram, claim: Answer) -> Answer:
        assert claim.values is not None
        own = self._built_in(program, claim.values)
        if own.status == "unbounded" or (own.status == "infeasible" and not program.smooth):
            return self._overruling(own, f"found an optimum, but the model is {own.status}")
        if own.values is None:
            return claim
        size = max(matrix.objective_size(claim.values), matrix.objective_size(own.values))
        excess = matrix.objective_at(claim.values) - matrix.objective_at(own.values)
        is_linear = not matrix.squares and not program.smooth
        is_whole = is_linear and not matrix.cost[~matrix.integer].any()  # then no tolerance is in the objective
        allowed = (_CLOSED if is_whole else _AGREEING) * size
        if own.status != "optimal" or own.local:  # its point is verified, but may not be the best
            return self._overruling(own, _NOT_BEST) if excess > allowed else claim
        if abs(excess) <= allowed and violation(matrix, claim.values) <= _CLOSED:
            return replace(claim, local=False)
        # What is left of an optimum at 0, or of a point written with few digits, is no fault of the solver's.
        if abs(excess) <= allowed or (not is_linear and abs(excess) <= _AGREEING):
            return own
        return self._overruling(own, _NOT_BEST if excess > 0 else "gave an answer that breaks a constraint")

    def _without_optimum(self, program: Program, matrix: MatrixProgram) -> Answer:
        """For a linear program that is too hard to check. Dropping the objective tells infeasible from unbounded."""
        if self.deadline.passed:
            return Answer("limit")
        if not program.priorities:
            return Answer("infeasible")
        report, claim = self._confirmed_claim(replace(program, priorities=()), matrix.without_objective())
        if claim.values is None:
            return Answer("infeasible" if report.ending == "denied" else "limit")
        blocks = tuple(replace(block, integer=False) for block in program.columns)
        relaxed = self._built_in(replace(program, variables=blocks, auxiliaries=()), None)
        return relaxed if relaxed.status == "unbounded" else Answer("limit", claim.values)

    def _built_in(self, program: Program, hint: Floats | None) -> Answer:
        from fuzzydsl.solvers.backends.choosing import backend_for

        try:
            return backend_for(program, Settings(time_limit=self._patience, duals=self.duals)).solve(program, hint)
        except SolverError:
            return Answer("limit")

    @property
    def _patience(self) -> float:
        return min(self.deadline.remaining or np.inf, _PATIENCE_SECONDS + 2 * self.deadline.elapsed)

    def _overruling(self, own: Answer, fault: str) -> Answer:
        if not self.notes:
            self.notes.append(Note("overruled", f"`{self.name}` {fault}; this result is from the default solver"))
        return own

    def _run(self, model: pyo.ConcreteModel) -> Report:
        """Any point that the solver has is left in the model."""
        short, interface = self.name.removeprefix(_PREFIX), _interface(self.name)
        # Pyomo's interface drops an option that HiGHS refuses, in silence.
        chosen = Controls.of(None, self.options).options if "highs" in short else self.options
        keywords = options_for(interface, chosen, self.deadline.remaining)
        if "highs" in short and "time_limit" in self.options:
            keywords["timelimit"] = Controls.of(self.deadline.remaining, self.options).seconds_left
        with _keeping_ctrl_c(), TemporaryDirectory() as folder, _silenced() as messages:
            log = Path(folder, "log")
            keywords |= {"logfile": str(log)} if interface.has_log else {}
            try:
                solver = pyo.SolverFactory(short)
                if isinstance(solver, PersistentSolver):
                    solver.set_instance(model)
                results = solver.solve(model, load_solutions=False, **keywords)
                text = log.read_text(errors="replace") if log.exists() else ""
                report = interface.report(solver, results, text)
                if report.ending not in ("denied", "failed") and len(results.solution):
                    results.solver.status = pyo.SolverStatus.ok  # or Pyomo refuses the point that a limit left
                    model.solutions.load_from(results)
            except Exception as failure:  # as above
                if isinstance(failure, TimeoutExpired) or self.deadline.passed:
                    return Report("stopped")
                lines = [line.strip() for line in messages.getvalue().splitlines() if "option" in line.lower()]
                raise self._failure(lines[-1] if lines else str(failure).strip().partition("\n")[0]) from failure
        if self.options and interface.refusal and (refused := re.search(interface.refusal, text)):
            raise self._failure(refused[0])
        if report.ending == "failed":
            raise self._failure(results.solver.termination_condition)
        return report

    def _failure(self, reason: object) -> SolverError:
        advice = "check the options" if self.options else "leave the solver out, or try another"
        return SolverError(f"`{self.name}` failed: {reason}", help=advice)


def _interface(name: str) -> Interface:
    return INTERFACES.get(name.removeprefix(_PREFIX), Interface())


@contextmanager
def _silenced() -> Iterator[io.StringIO]:
    """Solvers print banners, which would spoil JSON on standard output. It yields what Pyomo logs."""
    with (
        capture_output(io.StringIO(), capture_fd=True),
        LoggingIntercept(log := io.StringIO(), "pyomo", logging.WARNING),
    ):
        yield log


@contextmanager
def _keeping_ctrl_c() -> Iterator[None]:
    """HiGHS swallows the interrupt when it comes in a callback, and reports a failure of its own."""
    pressed: list[bool] = []

    def interrupt(*_: object) -> None:
        pressed.append(True)
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    if is_ours := is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if pressed:
            raise KeyboardInterrupt


def _trivially_consistent(matrix: MatrixProgram) -> bool:
    broken = (matrix.rows.counts == 0) & ((matrix.row_lower > 1e-9) | (matrix.row_upper < -1e-9))
    return not broken.any() and not np.greater(*matrix.whole_bounds()).any()


def _objective_unit(matrix: MatrixProgram) -> float:
    """A solver's absolute tolerances swallow small costs, so they are multiplied by a power of 4, which is exact."""
    weights = objective_weights(matrix)
    if not weights.any() or (least := weights[weights > 0].min()) >= _SMALL_COST:
        return 1.0
    return min(1.0, float(4.0 ** np.ceil(np.log2(max(least, weights.max() / _LARGE_COST)) / 2)))


def _prepared(program: Program, matrix: MatrixProgram, duals: bool, unit: float) -> PyomoModel:
    """Some interfaces refuse a row with no terms, a model with no objective, or a fractional bound on an integer."""
    lower, upper = matrix.whole_bounds()
    priorities = [
        replace(
            each,
            value=(each.value - each.value.constant) * (each.sign / unit),
            maximize=False,
            squares=None if each.squares is None else each.squares * unit**-0.5,
        )
        for each in program.priorities
    ]
    built = PyomoModel(replace(program, lower=lower, upper=upper, priorities=tuple(priorities)))
    built.expand()
    for row, count in zip(built.rows, matrix.rows.counts.tolist(), strict=True):
        if not count:
            row.deactivate()
    if not priorities:
        built.add("nothing", pyo.Objective(expr=0))
    if duals:
        built.model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    return built


def _duals(built: PyomoModel, unit: float) -> Floats | None:
    rows = built.rows
    if not built.program.priorities or (rows and not built.model.dual):
        return None
    return unit * np.array([built.model.dual.get(row, 0.0) for row in rows])
