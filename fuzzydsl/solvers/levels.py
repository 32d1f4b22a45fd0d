"""Priority levels: optimise one, hold it at its optimum, and go on to the next.

All optima of a convex QP share the value of each squared term, so linear rows can hold such a level too.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fuzzydsl.crisp.problem import Index, Origin, Rows
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.adapters.base import Adapter, Answer
from fuzzydsl.solvers.matrix import MatrixSolution
from fuzzydsl.solvers.program import Objective, Program
from fuzzydsl.solvers.pyomo_model import PyomoModel
from fuzzydsl.timings import stage

# A held level is feasible, so a solver that says otherwise has met rounding, and is given more room.
_SLACKS = (0.0, 1e-11, 1e-9, 1e-8, 1e-7)


@dataclass(frozen=True)
class Outcome:
    """Where solving the levels ended. `worse` means that it stopped because a rival is better."""

    status: Literal["optimal", "infeasible", "unbounded", "limit", "worse"]
    last: Program  # as last solved: one level, with the earlier ones held
    answer: Answer  # to `last`
    values: Floats | None = None
    losses: tuple[float, ...] = ()  # of the levels solved; -inf for one that is unbounded
    duals: Floats | None = None  # of the first level


def solve_levels(program: Program, adapter: Adapter, hint: Floats | None, rival: Sequence[float] = ()) -> Outcome:
    """Optimise the levels in turn, ignoring the choices. Stop as soon as the losses are worse than the rival's."""
    step = replace(program, levels=program.levels[:1]) if len(program.levels) > 1 else program
    answer = _solve(step, adapter, hint)
    duals, values = answer.solution.row_duals, None
    losses: tuple[float, ...] = ()
    for number in range(max(len(program.levels), 1)):
        if number:
            assert values is not None
            step, answer = _solve_next(step, program.levels[number], adapter, values)
        found = answer.solution
        values = values if found.values is None else found.values
        if found.status != "optimal":
            losses += (-np.inf,) if found.status == "unbounded" else ()
            return Outcome(found.status, step, answer, values, losses)
        assert values is not None
        losses += tuple(level.loss(values) for level in step.levels)
        if compare(losses, rival, adapter.tie) > 0:
            return Outcome("worse", step, answer, values, losses)
    return Outcome("optimal", step, answer, values, losses, duals)


def compare(losses: Sequence[float], others: Sequence[float], tie: float) -> int:
    """-1 if the losses are lexicographically better, 1 if worse, 0 if they tie on the levels that both have."""
    for loss, other in zip(losses, others, strict=False):
        if loss != other and abs(loss - other) > tie * max(1, min(abs(loss), abs(other))):
            return -1 if loss < other else 1
    return 0


def _solve(program: Program, adapter: Adapter, hint: Floats | None) -> Answer:
    if adapter.deadline.passed:
        return Answer(MatrixSolution("limit"))
    with stage("pyomo"):
        built = PyomoModel(program)
    return adapter.solve(built, hint)


def _solve_next(solved: Program, level: Objective, adapter: Adapter, values: Floats) -> tuple[Program, Answer]:
    for slack in _SLACKS:
        step = replace(solved, rows=solved.rows + _holding(solved.levels[0], values, slack), levels=(level,))
        try:
            answer = _solve(step, adapter, values)
        except SolverError:
            if slack == _SLACKS[-1]:
                raise
            continue
        if answer.solution.status != "infeasible":
            return step, answer
    raise SolverError(
        f"`{adapter.name}` could not hold a priority level of `{level.origin.name}` at its optimum",
        level.origin.span,
        help="rescale the data so that the numbers are of similar size, or try another solver",
    )


def _holding(level: Objective, values: Floats, slack: float) -> tuple[Rows, ...]:
    origin = Origin(f"{level.origin.name}_held", level.origin.span, Index(), rule="an earlier level keeps its optimum")
    linear = level.value * level.sign
    optimum = linear.at(values)
    rows = [Rows(origin, linear - (optimum + slack * np.maximum(1, np.abs(optimum))), "<=", structural=True)]
    if level.squares is not None:
        optimum = level.squares.at(values)
        moved = level.squares - optimum
        if not slack:
            rows.append(Rows(origin, moved, "==", structural=True))
        else:
            room = slack * np.maximum(1, np.abs(optimum))
            rows += [
                Rows(origin, moved - room, "<=", structural=True),
                Rows(origin, moved + room, ">=", structural=True),
            ]
    return tuple(rows)
