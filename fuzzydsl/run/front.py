"""The answer of a model with several objectives and no compromise: its Pareto front."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fuzzydsl import limits
from fuzzydsl.errors import Note, UsageError, counted
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run import pareto
from fuzzydsl.run.compiling import compile_problem
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import Front, Run, check_data, warned
from fuzzydsl.run.running import reported, run_model
from fuzzydsl.run.scalarisation import APPROXIMATE, Scalarisation, Unsolved
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.solution import Solution, Status
from fuzzydsl.values import coercion

POINTS = 20
# A real objective beside whole ones has a finite front too. It is listed whole if they have this few combinations.
_FEW_COMBINATIONS = 100
_INTERRUPTED = Note("interrupted", "the search was interrupted; these are the points found so far")
_LIMIT = Note("limit", "a limit was reached; these are the points found so far")


def solve_model(frame: Frame) -> Run:
    """The front if the model asks for one, and otherwise its one plan."""
    context, name = frame.host, frame.model.name
    assert isinstance(context, Context)
    if not frame.model.has_front:
        if context.points is not None:
            require_front(frame.model, "points")
        return run_model(frame)
    if context.settings.duals or context.settings.ranges:
        advice = "choose one plan with a `compromise`"
        raise UsageError(f"shadow prices and ranges belong to one optimum, and `{name}` has a front", help=advice)
    return reported(frame, lambda: _front(frame, context))


def require_front(model: ResolvedModel, wanted: str) -> None:
    if not model.has_front:
        advice = "a front needs several objectives and no `compromise`"
        raise UsageError(f"`{model.name}` has no Pareto front to take {wanted} from", help=advice)


def chosen_plan(run: Run, number: int) -> Run:
    """One plan of a front, counted from 1."""
    assert run.front is not None
    if number not in range(1, len(run.front.plans) + 1):
        raise UsageError(f"there is no plan {number}", help=f"the front has {counted(len(run.front.plans), 'plan')}")
    return run.front.plans[int(number) - 1]


def _front(frame: Frame, context: Context) -> Run:
    with limits.until(context.deadline):
        check_data(frame)
        search = Scalarisation(compile_problem(frame), context, context.settings)
    wanted, method, ending = context.points, "", None
    try:
        for _ in context.progress(search.payoff_rows(), "payoff table", len(search.objectives)):
            pass
        method, steps = _method(search, wanted, context.workers.width)
        for _ in context.progress(steps, "front", None):
            pass
    except Unsolved as failure:
        if failure.run.status != "limit" or not search.solutions:
            return failure.run
        ending = _LIMIT
    except KeyboardInterrupt:
        if not search.solutions:
            raise
        ending = _INTERRUPTED
    kept = pareto.efficient(search.losses, search.tolerance)
    if method == "corners":
        kept = kept[pareto.only_corners(search.losses[kept], search.tolerance)]
    elif method == "sample":
        kept = kept[pareto.well_spread(search.losses[kept], wanted or POINTS)]
    if method:
        frame.data.payoff = frame.data.payoff or search.payoff()
    plans = tuple(reported(frame, partial(_plan, search, number)) for number in kept)
    if failed := next((plan for plan in plans if not plan.has_answer), None):
        return failed
    is_local = any(solution.status == "local" for solution in search.solutions)
    status: Status = "limit" if ending or search.is_approximate else "local" if is_local else "optimal"
    notes = dict.fromkeys([*(note for plan in plans for note in plan.notes), *[APPROXIMATE] * search.is_approximate])
    front = Front(plans, status == "optimal" and method != "sample", is_convex=method == "corners")
    first = search.solutions[0]
    solution = Solution(status, first.problem_class, first.solver)
    return Run(
        frame, status, search.problem, solution, notes=(*notes, *filter(None, [ending])), has_answer=False, front=front
    )


def _plan(search: Scalarisation, number: int) -> Run:
    run = warned(search.plan(number))
    return replace(run, objective=tuple((coercion.numbers(run.frame.objectives().values) + 0.0).tolist()))


def _method(search: Scalarisation, wanted: int | None, jobs: int) -> tuple[str, Iterator[None]]:
    """The name of the search that suits the model, and its steps."""
    count, is_whole = len(search.objectives), search.is_whole
    ranges = np.ptp(search.losses, axis=0)
    if (ranges <= search.tolerance(search.losses).max(axis=0)).all():
        return "points", iter(())
    if wanted is None:
        free = int(is_whole.argmin())
        combinations = np.delete(np.where(is_whole, ranges + 1, np.inf), free).prod()
        program = lower(search.problem, search.settings)
        if count == 2 and program.problem_class == "LP" and not (program.disjunctions or search.problem.lazy_rows):
            return "corners", pareto.corners(search)
        if is_whole.all() or combinations <= _FEW_COMBINATIONS:
            return "points", pareto.every_point(search, free, jobs)
    # A curved objective is better left an objective than made a row.
    first_atom = min((atom.start for atom in search.problem.atoms), default=search.problem.column_count)
    curved = [each.value.terms.columns.max(initial=-1) >= first_atom for each in search.objectives]
    return "sample", pareto.sampled(search, int(np.argmax(curved)), wanted or POINTS)
