"""Priorities: optimise one, hold it at its optimum, and go on to the next."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.backends.base import Backend
from fuzzydsl.solvers.comparison import Optima
from fuzzydsl.solvers.holding import holding, leaves_single_points
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.program import Disjunction, Program, ProgramObjective

# A held priority is feasible, so a solver that says otherwise has met rounding, and is given more room.
_SLACKS = (0.0, 1e-11, 1e-9, 1e-8, 1e-7)
_FIRST_SLACK, _FEW_COLUMNS = 1e-9, 300  # for a curved row, where its gain can be taken back


@dataclass(frozen=True)
class Outcome:
    """Where solving a whole program ended. `worse` means that it stopped because a rival is better."""

    status: Literal["optimal", "infeasible", "unbounded", "limit", "worse"]
    last: Program  # as last solved: one priority, with the earlier ones held
    answer: Answer  # to `last`
    values: Floats | None = None
    losses: tuple[float, ...] = ()  # of the priorities solved; -inf for one that is unbounded
    duals: Floats | None = None  # of the first priority
    bounds: tuple[float | None, ...] = ()  # what the loss of each priority begun cannot fall below; None if not stated
    optima: Optima = ()  # the point at which each of those losses was reached
    local: bool = False  # some solve on the way was not shown to be global
    faint: tuple[bool, ...] = ()  # whether each priority begun was solved in a tiny unit
    disjunctions: tuple[Disjunction, ...] = ()  # with the margins that the point keeps
    nodes: int = 1  # of the search over disjunctions
    ties: tuple[Floats, ...] = ()  # points in other branches that are as good
    branched: tuple[Origin, ...] = ()  # the disjunctions that the search split


def solve_priorities(
    program: Program, backend: Backend, hint: Floats | None, is_beaten: Callable[[Optima], bool] | None = None
) -> Outcome:
    """Optimise the priorities in turn, ignoring the disjunctions. Stop as soon as the optima so far are beaten."""
    step = replace(program, priorities=program.priorities[:1]) if len(program.priorities) > 1 else program
    first = answer = _solve(step, backend, hint)
    done, earlier = Outcome("optimal", step, answer), []
    for number in range(max(len(program.priorities), 1)):
        if number:
            assert done.values is not None
            earlier.append(step)
            exact = _at_rest(earlier, step, answer, backend, done.values).values if step.convex else None
            values = done.values if exact is None else exact
            step, answer = _solve_next(earlier, program.priorities[number], backend, values, answer.faint)
        done = _extended(done, step, answer)
        if done.status != "optimal":
            return done
        if is_beaten and is_beaten(done.optima):
            return replace(done, status="worse")
    return replace(done, duals=first.row_duals)


def _extended(done: Outcome, step: Program, answer: Answer) -> Outcome:
    values = done.values if answer.values is None else answer.values
    solved = step.priorities if answer.status in ("optimal", "unbounded") else ()
    optimum = None if answer.status == "unbounded" else values
    return Outcome(
        answer.status,
        step,
        answer,
        values,
        losses=done.losses + tuple(-np.inf if optimum is None else priority.loss(optimum) for priority in solved),
        bounds=done.bounds + tuple(_bound(priority, answer) for priority in step.priorities),
        optima=(*done.optima, *(optimum for _ in solved)),
        local=done.local or answer.local,
        faint=(*done.faint, answer.faint),
    )


def _bound(priority: ProgramObjective, answer: Answer) -> float | None:
    return None if answer.bound is None else answer.bound + priority.sign * float(priority.value.constant[0])


def _solve(program: Program, backend: Backend, hint: Floats | None) -> Answer:
    if backend.deadline.passed:
        return Answer("limit")
    return backend.solve(program, hint)


def _solve_next(
    earlier: list[Program], priority: ProgramObjective, backend: Backend, values: Floats, is_faint: bool
) -> tuple[Program, Answer]:
    solved, floor = earlier[-1], 0.0 if is_faint else 1.0  # of the sizes that a slack is a share of

    def attempt(slack: float) -> tuple[Program, Answer, bool]:
        """The last says whether the answer was taken back to an exact optimum of the earlier priorities."""
        step = replace(holding(solved, values, slack, floor), priorities=(priority,))
        found = _solve(step, backend, values)
        if not earlier[0].smooth:
            return step, found, False
        if found.status == "unbounded":
            return step, _at_rest(earlier, step, found, backend, values), False
        if found.values is None:
            return step, found, False
        step, answer = _without_slack(earlier, step, found, backend)
        if answer.status == "optimal" and answer.values is not None:
            answer = _at_rest(earlier, step, answer, backend, answer.values)
        return step, answer, answer.values is not found.values

    if len(values) <= _FEW_COLUMNS and leaves_single_points(solved, values):
        with suppress(SolverError):
            step, answer, is_settled = attempt(_FIRST_SLACK)
            if (is_settled and answer.status == "optimal") or backend.deadline.passed:
                return step, Answer("limit") if answer.status in ("infeasible", "unbounded") else answer
    was_unproved = False
    for slack in _SLACKS:
        try:
            step, answer, _ = attempt(slack)
        except SolverError:
            if slack == _SLACKS[-1]:
                raise
            continue
        if answer.status == "unbounded" and was_unproved:  # perhaps only by the slack
            return step, Answer("limit")
        # A curved priority that is held exactly leaves no interior, and so perhaps no multipliers to prove an optimum.
        if answer.status == "limit" and solved.smooth and slack < _SLACKS[-1] and not backend.deadline.passed:
            was_unproved = True
        elif answer.status != "infeasible":
            return step, answer
    raise SolverError(
        f"`{backend.name}` could not hold a priority of `{priority.origin.name}` at its optimum",
        priority.origin.span,
        help="rescale the data so that the numbers are of similar size, or try another solver",
    )


def _at_rest(earlier: list[Program], step: Program, answer: Answer, backend: Backend, values: Floats) -> Answer:
    """Solved again without what a solver leaves of 0, which a row can turn into a gain too large for settling."""
    if not earlier[0].smooth:
        return answer
    from fuzzydsl.solvers.settling import resting_places

    rests = np.isfinite(places := resting_places(earlier, values))
    if not (rests & ((places != values) | (answer.status == "unbounded"))).any():
        return answer
    lower, upper = np.where(rests, places, [step.lower, step.upper])
    again = _solve(replace(step, lower=lower, upper=upper), backend, np.where(rests, places, values))
    if again.status == "infeasible":  # the rows keep them off those places
        return answer
    if again.status != "optimal" or again.values is None:
        return again if again.status == "unbounded" else Answer("limit")
    # Unless the program is convex, other optima of the earlier priorities may rest elsewhere.
    loss = step.priorities[0].loss
    is_same = answer.status == "optimal" and np.isclose(loss(values), loss(again.values), rtol=1e-6)
    return replace(again, local=answer.local or again.local or not (is_same or step.convex))


def _without_slack(earlier: list[Program], step: Program, answer: Answer, backend: Backend) -> tuple[Program, Answer]:
    from fuzzydsl.solvers.settling import settled, vanished_roots

    assert answer.values is not None
    if (values := settled(earlier, answer.values)) is None:
        return step, Answer("limit")
    if held := vanished_roots(step, answer.values, values):
        again = _solve(step := step.with_rows(*held), backend, values)
        other = settled(earlier, again.values) if again.status == "optimal" and again.values is not None else None
        # Only in a convex program do all optima of the earlier priorities share those roots.
        is_global = step.convex and not step.has_integers and other is not None
        answer, values = replace(answer, local=answer.local or not is_global), values if other is None else other
    return step, replace(answer, values=values)
