"""What else is known at an optimum: whether it is attained, and whether it is unique."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined
from fuzzydsl.crisp.problem import Variable
from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows, offsets_of
from fuzzydsl.errors import Note, SolverError, listing
from fuzzydsl.solvers.analysis.uniqueness import can_move, optimal_ranges
from fuzzydsl.solvers.backends.base import Backend, Deadline
from fuzzydsl.solvers.backends.highs.backend import Highs
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.disjunctions import approached, branch_of, search
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.priorities import Outcome, solve_priorities
from fuzzydsl.solvers.program import Program, ProgramObjective, columns_of
from fuzzydsl.solvers.solution import RECEDING

# The search for another optimum can be harder than the solve. It gets twice that time, and this much more.
_PATIENCE_SECONDS = 3.0

Ranges = dict[str, dict[str, tuple[Floats, Floats]]]


def priority_name(program: Program, number: int) -> str:
    name = f"`{program.priorities[number].origin.name}`"
    return name if len(program.priorities) == 1 else f"priority {number + 1} of {name}"


def unattained(program: Program, best: Outcome, backend: Backend) -> Note | None:
    """A priority that improves when the margins vanish has a best value that can be approached but not reached."""
    if best.answer.receding:
        return RECEDING
    if not program.priorities or not any(disjunction.strict for disjunction in program.disjunctions):
        return None
    limit, number = approached(program, best, backend)
    if number is None:
        return None
    value = program.priorities[number].sign * limit.losses[number] + 0.0
    text = f"{priority_name(program, number)} can approach {value:.9g} but not reach it"
    text += ", since a ranking's tie there breaks a constraint; this answer stays a small margin away"
    return Note("not_attained", text + (", and later priorities depend on it" if best.losses[number + 1 :] else ""))


def not_unique(
    program: Program, found: Outcome, backend: Backend, names: frozenset[str] | None, is_quick: bool = False
) -> Note | None:
    """Looks within the best branch, and at the other branches that were seen to tie."""
    # A recurrence's columns have no points, and only follow the variables.
    variables = [each for each in program.variables if each.points and (names is None or each.origin.name in names)]
    columns = columns_of(variables)
    assert found.values is not None
    if program.smooth or program.problem_class == "MIQP" or not len(columns):
        return None
    patience = Deadline(min(backend.deadline.remaining or np.inf, _PATIENCE_SECONDS + 2 * backend.deadline.elapsed))
    try:
        answer = _highs_answer(program, found, patience)
        if answer.matrix is None or answer.status != "optimal":
            return None
        controls = Controls.of(patience.remaining)
        moves = can_move(answer.matrix, answer, SparseRows.units(columns), controls, is_quick)
    except SolverError:
        return Note("uniqueness_unknown", "the model is too delicate to tell whether other solutions are just as good")
    best = found.values[columns]
    for other in found.ties:
        moves = moves | (np.abs(other[columns] - best) > 1e-4 * np.abs(best).max(initial=1e-3))
    if not moves.any():
        return None
    others = "are just as good" if program.priorities else "also satisfy the constraints"
    return Note("not_unique", f"the solution is not unique: other values of {named(variables, moves)} {others}")


def named(variables: Sequence[Variable], marked: Bools) -> str:
    """The variables that own the marked columns: by entry if there are few, otherwise by name."""
    offsets, names = offsets_of(np.array([each.stop - each.start for each in variables], dtype=int)), []
    for variable, start in zip(variables, offsets, strict=False):
        own = marked[start : start + variable.stop - variable.start]
        entries = np.unique(own.nonzero()[0] // len(variable.parts))
        whole = len(entries) > 4 or len(entries) == variable.count > 1
        names += [variable.origin.name] if whole else [variable.origin.entry_name(entry) for entry in entries.tolist()]
    return listing(f"`{name}`" for name in names)


def ranges(program: Program, best: Outcome, backend: Backend, node_limit: int) -> Ranges | Note:
    if program.smooth or program.problem_class == "MIQP":
        return Note("no_ranges", "ranges over all optima are not available for a nonlinear model")
    points = [(each, name, point) for each in program.variables for name, point in each.points.items()]
    if not points:
        return {}
    watched = Affine.of(
        points[0][2].problem, joined([point.expanded(each.count) for each, _, point in points])
    ).merged()
    if program.disjunctions:
        ends = _ranges_over_branches(program, watched, backend, node_limit)
    else:
        ends = _ranges_on_face(
            _highs_answer(program, best, backend.deadline), watched, Controls.of(backend.deadline.remaining)
        )
    if ends is None:
        return Note("no_ranges", "a limit was reached before the ranges over all optima were found")
    result: Ranges = {}
    offsets = offsets_of(np.array([each.count for each, _, _ in points]))
    for (variable, name, _), part in zip(points, np.split(ends, offsets[1:-1], axis=1), strict=True):
        result.setdefault(variable.origin.name, {})[name] = part[0], part[1]
    return result


def _highs_answer(program: Program, best: Outcome, deadline: Deadline) -> Answer:
    """The last priority as HiGHS solves it, with any disjunctions fixed."""
    if best.answer.matrix is not None and not program.disjunctions:
        return best.answer
    assert best.values is not None
    return solve_priorities(branch_of(program, best), Highs("highs", {}, deadline), best.values).answer


def _ranges_on_face(answer: Answer, watched: Affine, controls: Controls) -> Floats | None:
    if answer.matrix is None or answer.status != "optimal":
        return None
    ends = optimal_ranges(answer.matrix, answer, watched.terms, controls)
    return None if ends is None else ends + watched.constant


def _ranges_over_branches(program: Program, watched: Affine, backend: Backend, node_limit: int) -> Floats | None:
    """Each end of each range is one more priority."""
    ends = np.empty((2, len(watched)))
    for side, entry in np.ndindex(ends.shape):
        priority = ProgramObjective(program.variables[0].origin, watched.take(np.array([entry])), maximize=bool(side))
        found = search(replace(program, priorities=(*program.priorities, priority)), backend, node_limit)
        if found.status in ("limit", "infeasible"):
            return None
        ends[side, entry] = priority.sign * found.losses[-1]
    return ends
