"""One model from its data to a verified answer: check, compile, solve, verify."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError, Note, Span
from fuzzydsl.evaluate.binding.sources import sources_of
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.operations.messages import run_check
from fuzzydsl.run import conflicts
from fuzzydsl.run.bisection import bisect, bisected_column
from fuzzydsl.run.compiling import Compiled, compile_problem
from fuzzydsl.run.conflicts import Conflict
from fuzzydsl.run.gaps import with_later_priorities
from fuzzydsl.run.prices import priced, settings_for
from fuzzydsl.run.stale_data import refuse_stale_data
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
_ROUGH_PAYOFF = Note(
    "payoff",
    "the payoff table is approximate, since the solver's options stopped it early; "
    "the grades, and any bound and gap, rest on that table",
)
_NOT_EFFICIENT = Note("not_efficient", "no plan is efficient: an objective can improve without end at no other's cost")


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
    front: Front | None = None  # then the plans have the answers
    is_edited: bool = False  # it solved a Pyomo model that says more or less than the frame

    @property
    def bound(self) -> float | None:
        if self.problem is None or self.solution is None or (bound := self.solution.bound) is None:
            return None
        # A closed gap stays so when the objective is worked out again.
        return self.objective[0] if self.objective and self.solution.objective[:1] == (bound,) else bound

    @property
    def gap(self) -> float | None:
        """The distance from the objective to its bound, as a share of the objective."""
        if self.solution is None or (bound := self.bound) is None or not self.solution.objective:
            return None
        objective = (self.objective or self.solution.objective)[0]
        return 0.0 if bound == objective else abs(bound - objective) / abs(objective) if objective else math.inf


@dataclass(frozen=True)
class Front:
    """Efficient plans, the best in the first objective first. With `is_convex`, they are the corners of the front."""

    plans: tuple[Run, ...]
    is_complete: bool
    is_convex: bool


class NoPayoff(ModelError):
    """A row of the payoff table has no optimum. A model that is being solved ends as that `run` did."""

    def __init__(self, run: Run, span: Span) -> None:
        ending = "reaches a limit" if run.status == "limit" else f"is {run.status}"
        super().__init__(f"this needs the payoff table, but the model {ending} for this objective", span)
        self.run = run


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
        refuse_stale_data(frame)
        inputs = set(frame.model.inputs)
        for name in frame.model.declarations:
            if name in inputs and sources_of(frame, name):
                frame.value(name)
        for check in frame.model.checks:
            if check.stops:
                run_check(frame, check)


def execute(frame: Frame, settings: Settings, solver: Solver, hint: Hint | None = None) -> Run:
    require_one_plan(frame)
    try:
        check_data(frame)
        run = _optimise(frame, settings, solver, hint) if _is_program(frame) else Run(frame, "solved")
        with limits.until(math.inf):
            return warned(run)
    except limits.OutOfTime:
        return out_of_time(frame)
    except NoPayoff as failure:
        if failure.run.frame.data is not frame.data:
            raise
        return failure.run


def out_of_time(frame: Frame) -> Run:
    note = Note("limit", "the time limit was reached while the model was being evaluated")
    return Run(frame, "limit", notes=(note,), has_answer=False)


def require_one_plan(frame: Frame) -> None:
    if frame.model.has_front:
        raise ModelError(
            f"this needs one plan, but `{frame.model.name}` has several objectives and no compromise",
            frame.model.objectives[-1].span,
            help="choose a plan, as with `compromise satisfaction: min(grades())`",
        )


def warned(run: Run) -> Run:
    for check in run.frame.model.checks:
        if run.has_answer and not check.stops:
            run_check(run.frame, check)
    return run


def concluded(compiled: Compiled, solution: Solution, settings: Settings | None = None) -> Run:
    """How a solve ended. If it has a point, the run has a solved frame, which is verified.

    With `settings`, it has the prices too.
    """
    frame, problem = compiled.frame, compiled.problem
    conflict = tuple(map(Conflict.of, solution.conflict))
    run = Run(frame, solution.status, problem, solution, notes=solution.notes, conflict=conflict, has_answer=False)
    if solution.values is None:
        return run
    columns = {v.origin.name: solution.values[v.start : v.stop].copy() for v in problem.variables}
    with limits.until(math.inf):  # an answer that a limit left is worth the time to check it
        solved = compiled.solved(values := solution.values)
        try:
            objective = verify(solved, problem, solution)
        except ModelError as error:
            error.trail.append("at the solver's answer; a term with no effect, as in `0 / x`, restricts no variable")
            raise
        run = replace(run, frame=solved, objective=objective, has_answer=True, hint=columns)
        if settings is None or not settings_for(frame, settings).duals:
            return run
        solution, prices = priced(solved, solution, settings)
        return replace(run, frame=compiled.solved(values, prices), solution=solution, notes=solution.notes)


def under_payoff(run: Run) -> Run:
    """What rests on an approximate payoff table is no verdict on the model."""
    if (payoff := run.frame.data.payoff) is None or not payoff.is_approximate:
        return run
    return replace(run, status="limit", notes=(*run.notes, _ROUGH_PAYOFF))


def _is_program(frame: Frame) -> bool:
    kinds = (nodes.Var, nodes.Constraint, nodes.Objective)
    return any(isinstance(node, kinds) for node in frame.model.declarations.values())


def _optimise(frame: Frame, settings: Settings, solver: Solver, hint: Hint | None) -> Run:
    def solve(problem: Problem, chosen: Settings) -> Solution:
        return solver(problem, chosen, _columns_from(hint, problem) if hint else None)

    def solve_phases(problem: Problem, chosen: Settings) -> Solution:
        solution = solve(problem, chosen)
        if solution.status == "unbounded" and frame.model.compromise:
            problem.priorities.pop()  # the second phase
            if (first := solve(problem, chosen)).status != "unbounded":
                return replace(first, notes=(*first.notes, _NOT_EFFICIENT))
        return solution

    chosen = settings_for(frame, settings)
    compiled = written = compile_problem(frame)
    problem = written.problem
    if (column := bisected_column(frame, problem)) is not None:
        compiled, solution = bisect(written, column, chosen, solve_phases)
    else:
        solution = solve_phases(problem, chosen)
        if frame.model.compromise:
            solution = with_later_priorities(solution, problem, problem.priorities, settings, solver)
    run = under_payoff(concluded(compiled, solution, settings))
    if not run.conflict:
        return run
    with stage("diagnose"), suppress(limits.OutOfTime):
        return replace(run, notes=(*run.notes, *conflicts.advice(written, solution.conflict, settings, solve)))
    return run


def _columns_from(hint: Hint, problem: Problem) -> Floats:
    columns = np.full(problem.column_count, np.nan)
    for variable in problem.variables:
        if len(known := hint.get(variable.origin.name, ())) == variable.stop - variable.start:
            columns[variable.start : variable.stop] = known
    return columns
