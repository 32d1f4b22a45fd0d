"""One model from its data to a verified answer: check, compile, solve, verify."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError, Note
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.messages import run_check
from fuzzydsl.run import conflicts
from fuzzydsl.run.bisection import bisect, bisected_column
from fuzzydsl.run.compiling import compile_problem
from fuzzydsl.run.conflicts import Conflict
from fuzzydsl.run.verification import verify
from fuzzydsl.solvers.solution import Settings, Solution, Status
from fuzzydsl.syntax import nodes
from fuzzydsl.timings import stage
from fuzzydsl.values.value import Value

SUCCESSES = ("optimal", "local", "solved")
# Each variable's columns in a similar problem, by its name.
Hint = Mapping[str, Floats]
Solver = Callable[[Problem, Settings, Floats | None], Solution]
# Room for a chain of a thousand `let`s that each read the one before.
_RECURSION_LIMIT = 20_000


@dataclass(frozen=True)
class Run:
    """How a model ended. A calculation has no problem and no solution. `values` are those that are reported."""

    frame: Frame
    status: Status
    problem: Problem | None = None
    solution: Solution | None = None
    objective: tuple[float, ...] = ()
    notes: tuple[Note, ...] = ()
    conflict: tuple[Conflict, ...] = ()
    has_answer: bool = True  # the frame can be read
    hint: Hint = field(default_factory=dict)
    values: Mapping[str, Value] = field(default_factory=dict)


@contextmanager
def evaluating() -> Iterator[None]:
    """The conditions under which a frame is read. Overflow is refused where it would reach a solver or a result."""
    usual_depth = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual_depth, _RECURSION_LIMIT))
    try:
        with np.errstate(all="ignore"):
            yield
    except RecursionError:
        advice = "index the chain by a set, as in `let e[t in T] = ... e[prev(t)]`"
        raise ModelError("the model's definitions rest on one another too deeply", help=advice) from None
    except MemoryError:
        advice = "index it only over the combinations that exist"
        raise ModelError("the model does not fit in memory", help=advice) from None
    finally:
        sys.setrecursionlimit(usual_depth)


def check_data(frame: Frame) -> None:
    """Bind all that was given, used or not, so that a slip in it is not passed over. Then run the `check`s."""
    with stage("data"):
        for name in frame.model.declarations:
            if name in frame.inputs or name in frame.model.given:
                frame.value(name)
        for check in frame.model.checks:
            if check.stops:
                run_check(frame, check)


def execute(frame: Frame, settings: Settings, solver: Solver, hint: Hint | None = None) -> Run:
    check_data(frame)
    run = _optimise(frame, settings, solver, hint) if _is_program(frame) else Run(frame, "solved")
    for check in frame.model.checks:
        if run.has_answer and not check.stops:
            run_check(frame, check)
    return run


def _is_program(frame: Frame) -> bool:
    kinds = (nodes.Var, nodes.Constraint, nodes.Objective)
    return any(isinstance(node, kinds) for node in frame.model.declarations.values())


def _optimise(frame: Frame, settings: Settings, solver: Solver, hint: Hint | None) -> Run:
    def solve(problem: Problem, chosen: Settings) -> Solution:
        return solver(problem, chosen, _columns_from(hint, problem) if hint else None)

    ledger = compile_problem(frame)
    problem = ledger.problem
    if (column := bisected_column(frame, problem)) is not None:
        problem, solution = bisect(frame, column, settings, solve)
    else:
        if frame.problem is not problem:
            problem = compile_problem(frame).problem
        solution = solve(problem, settings)
    run = Run(frame, solution.status, problem, solution, notes=solution.notes, has_answer=False)
    if solution.values is not None:
        columns = {v.origin.name: solution.values[v.start : v.stop].copy() for v in problem.variables}
        return replace(run, objective=verify(frame, problem, solution), has_answer=True, hint=columns)
    if not solution.conflict:
        return run
    with stage("diagnose"):
        advice = conflicts.advice(frame, ledger, solution.conflict, settings, solve)
    return replace(run, notes=(*run.notes, *advice), conflict=tuple(map(Conflict.of, solution.conflict)))


def _columns_from(hint: Hint, problem: Problem) -> Floats:
    columns = np.full(problem.column_count, np.nan)
    for variable in problem.variables:
        if len(known := hint.get(variable.origin.name, ())) == variable.stop - variable.start:
            columns[variable.start : variable.stop] = known
    return columns
