"""An answer within a gap that the user asked for. The solver stops in one priority, and leaves the rest undone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise

from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.problem import Priority, Problem, Rows
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.run.bisection import quietly
from fuzzydsl.solvers.solution import Settings, Solution


def is_within_gap(solution: Solution, settings: Settings) -> bool:
    """Whether the solver stopped with a point and a bound, as its options may have told it to."""
    has_gap = solution.values is not None and solution.bound is not None
    return solution.status == "limit" and has_gap and bool(settings.options)


def with_later_priorities(
    solution: Solution,
    problem: Problem,
    priorities: Sequence[Priority],
    settings: Settings,
    solver: Callable[[Problem, Settings, Floats | None], Solution],
) -> Solution:
    """Each priority is held at what it has reached, and the next is improved. Any other solution stays as it is."""
    if not is_within_gap(solution, settings) or len(priorities) < 2:
        return solution
    assert solution.values is not None
    step, point = copy(problem), with_atoms(problem.atoms, problem.rounded(solution.values))
    for held, following in pairwise(priorities):
        kept = Rows(held.origin, held.value - held.value.at(point), ">=" if held.maximize else "<=", structural=True)
        step.rows, step.priorities = [*step.rows, kept], [following]
        if (values := solver(step, quietly(settings), point).values) is not None:
            point = with_atoms(problem.atoms, problem.rounded(values))
    objective = tuple(float(each.value.at(point)[0]) + 0.0 for each in problem.priorities)
    return replace(solution, values=point, objective=objective)
