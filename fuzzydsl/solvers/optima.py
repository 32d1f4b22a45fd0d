"""What else is known at an optimum: whether it is attained, whether it is unique, and the shadow prices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined
from fuzzydsl.crisp.problem import Origin, Variable
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, offsets_of
from fuzzydsl.errors import Note, SolverError, listing
from fuzzydsl.solvers.adapters.base import Adapter, Answer, Deadline
from fuzzydsl.solvers.adapters.highs import Highs
from fuzzydsl.solvers.branching import ChoiceTable, Search, search
from fuzzydsl.solvers.highs.options import Effort
from fuzzydsl.solvers.highs.uniqueness import can_move, optimal_ranges
from fuzzydsl.solvers.levels import Outcome, solve_levels
from fuzzydsl.solvers.program import Objective, Program, columns_of

# The search for another optimum can be harder than the solve. It gets twice that time, and this much more.
_PATIENCE_SECONDS = 3.0

Ranges = dict[str, dict[str, tuple[Floats, Floats]]]


def level_name(program: Program, number: int) -> str:
    name = f"`{program.levels[number].origin.name}`"
    return name if len(program.levels) == 1 else f"level {number + 1} of {name}"


def unattained(program: Program, best: Outcome, adapter: Adapter) -> Note | None:
    """A level that improves when the margins vanish has a best value that can be approached but not reached."""
    if best.answer.receding:
        text = "the objective only approaches its best value, as variables grow without limit; give them bounds"
        return Note("not_attained", text)
    if not program.levels or not any(choice.strict for choice in program.choices):
        return None
    assert best.values is not None
    integers = columns_of([variable for variable in program.variables if variable.integer])
    lower, upper = program.lower.copy(), program.upper.copy()
    lower[integers] = upper[integers] = best.values[integers]  # a whole number cannot creep up to a limit
    closure = replace(_branch_of(program, best.values, with_margins=False), lower=lower, upper=upper)
    bounds = solve_levels(closure, adapter, best.values).losses
    for number, (bound, loss) in enumerate(zip(bounds, best.losses, strict=False)):
        if loss - bound > 10 * adapter.tie * max(1, abs(best.losses[0]), abs(loss)):
            limit = program.levels[number].sign * bound + 0.0
            text = f"{level_name(program, number)} can approach {limit:.9g} but not reach it"
            text += ", since a ranking's tie there breaks a constraint; this answer stays a small margin away"
            return Note("not_attained", text + (", and later levels depend on it" if best.losses[number + 1 :] else ""))
    return None


def not_unique(program: Program, found: Search, adapter: Adapter, names: frozenset[str] | None) -> Note | None:
    """Looks within the best branch, and at the other branches that were seen to tie."""
    variables = [each for each in program.variables if names is None or each.origin.name in names]
    columns = columns_of(variables)
    assert found.best is not None and found.best.values is not None
    if program.smooth or program.problem_class == "MIQP" or not len(columns):
        return None
    patience = Deadline(min(adapter.deadline.remaining or np.inf, _PATIENCE_SECONDS + 2 * adapter.deadline.elapsed))
    try:
        answer = _highs_answer(program, found.best, patience)
        if answer.matrix is None or answer.solution.status != "optimal":
            return None
        moves = can_move(answer.matrix, answer.solution, SparseRows.units(columns), Effort.of(patience.remaining))
    except SolverError:
        return Note("uniqueness_unknown", "the model is too delicate to tell whether other solutions are just as good")
    best = found.best.values[columns]
    for other in found.ties:
        moves = moves | (np.abs(other[columns] - best) > 1e-4 * np.abs(best).max(initial=1e-3))
    if not moves.any():
        return None
    others = "are just as good" if program.levels else "also satisfy the constraints"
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


def ranges(program: Program, best: Outcome, adapter: Adapter, node_limit: int) -> Ranges | Note:
    if program.smooth or program.problem_class == "MIQP":
        return Note("no_ranges", "ranges over all optima are not available for a nonlinear model")
    points = [(each, name, point) for each in program.variables for name, point in each.points.items()]
    if not points:
        return {}
    watched = Affine.of(
        points[0][2].problem, joined([point.expanded(each.count) for each, _, point in points])
    ).merged()
    if program.choices:
        ends = _ranges_over_branches(program, watched, adapter, node_limit)
    else:
        ends = _ranges_on_face(
            _highs_answer(program, best, adapter.deadline), watched, Effort.of(adapter.deadline.remaining)
        )
    if ends is None:
        return Note("no_ranges", "a limit was reached before the ranges over all optima were found")
    result: Ranges = {}
    offsets = offsets_of(np.array([each.count for each, _, _ in points]))
    for (variable, name, _), part in zip(points, np.split(ends, offsets[1:-1], axis=1), strict=True):
        result.setdefault(variable.origin.name, {})[name] = part[0], part[1]
    return result


def shadow_prices(program: Program, best: Outcome) -> tuple[tuple[Origin, Floats], ...] | Note:
    if program.has_integers or program.choices or not program.levels:
        cause = (
            "integer variables" if program.has_integers else "either-or choices" if program.choices else "no objective"
        )
        return Note("no_duals", f"shadow prices are not defined for a model with {cause}")
    if best.duals is None:
        return Note("no_duals", "the solver gave no shadow prices")
    offsets: Ints = offsets_of(np.array([len(rows.body) for rows in program.rows], dtype=int))
    prices = np.split(program.levels[0].sign * best.duals + 0.0, offsets[1:])
    return tuple((rows.origin, own) for rows, own in zip(program.rows, prices, strict=False) if not rows.structural)


def _branch_of(program: Program, values: Floats, with_margins: bool = True) -> Program:
    """The program with each choice fixed at an alternative that the point satisfies."""
    if not program.choices:
        return program
    table = ChoiceTable(program)
    return replace(program.with_rows(table.rows(table.satisfied(values), with_margins)), choices=())


def _highs_answer(program: Program, best: Outcome, deadline: Deadline) -> Answer:
    """The last level as HiGHS solves it, with any choices fixed."""
    if best.answer.matrix is not None and not program.choices:
        return best.answer
    assert best.values is not None
    return solve_levels(_branch_of(program, best.values), Highs("highs", {}, deadline), best.values).answer


def _ranges_on_face(answer: Answer, watched: Affine, effort: Effort) -> Floats | None:
    if answer.matrix is None or answer.solution.status != "optimal":
        return None
    ends = optimal_ranges(answer.matrix, answer.solution, watched.terms, effort)
    return None if ends is None else ends + watched.constant


def _ranges_over_branches(program: Program, watched: Affine, adapter: Adapter, node_limit: int) -> Floats | None:
    """Each end of each range is one more priority level."""
    ends = np.empty((2, len(watched)))
    for side, entry in np.ndindex(ends.shape):
        level = Objective(program.variables[0].origin, watched.take(np.array([entry])), maximize=bool(side))
        found = search(replace(program, levels=(*program.levels, level)), adapter, node_limit)
        if found.stopped or found.best is None:
            return None
        ends[side, entry] = level.sign * found.best.losses[-1]
    return ends
