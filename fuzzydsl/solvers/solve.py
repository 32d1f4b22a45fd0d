"""From a crisp problem to a solution."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Problem, Variable
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import Note, counted, listing
from fuzzydsl.solvers import optima
from fuzzydsl.solvers.adapters.base import Adapter
from fuzzydsl.solvers.adapters.choosing import adapter_for, check_solver
from fuzzydsl.solvers.branching import Search, search
from fuzzydsl.solvers.failures import find_conflict, unbounded_note
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.program import Program
from fuzzydsl.solvers.solution import Settings, Solution, Status
from fuzzydsl.timings import stage

__all__ = ["check_solver", "solve"]

_LOCAL = Note("local", "the model is not known to be convex, so a better solution may exist elsewhere")
_LOCALLY_INFEASIBLE = Note(
    "locally_infeasible",
    "no feasible point was found from any start, but the model is not known to be convex, so one may exist; "
    "bounds on the variables help the search",
)


def solve(problem: Problem, settings: Settings, hint: Floats | None = None) -> Solution:
    """`hint` has a value for each variable's column, from a similar problem, and NaN where none is known."""
    with stage("lower"):
        program = lower(problem, settings)
        if hint is not None:
            hint = program.completed(_moved(hint, problem.variables, program.variables, len(program.lower), np.nan))
    adapter = adapter_for(program, settings)
    with stage("solve"):
        crossed = (program.lower > program.upper).any()
        found = Search() if crossed else search(program, adapter, settings.node_limit, hint)
    blank = Solution("limit", program.problem_class, adapter.name, notes=program.notes)
    best = found.best
    if found.stopped:
        blank = _noted(blank, _limit_note(found, settings, adapter))
        if best is None or best.values is None or best.status == "unbounded":
            return blank
    elif best is None or best.status == "unbounded":
        with stage("diagnose"):
            return _failed(blank, program, found, adapter, settings)
    assert best.values is not None
    values = _moved(best.values, program.variables, problem.variables, problem.column_count, 0.0)
    exact = program.completed(best.values) if found.stopped else best.values
    objective = tuple(level.sign * level.loss(exact) + 0.0 for level in program.levels)
    solution = replace(blank, values=values, objective=objective)
    return solution if found.stopped else _analysed(solution, program, found, adapter, settings)


def _moved(values: Floats, source: Sequence[Variable], target: Sequence[Variable], count: int, fill: float) -> Floats:
    """The variables' values in another numbering of the columns."""
    result = np.full(count, fill)
    for old, new in zip(source, target, strict=True):
        result[new.start : new.stop] = values[old.start : old.stop]
    return result


def _noted(solution: Solution, note: Note | None) -> Solution:
    return solution if note is None else replace(solution, notes=(*solution.notes, note))


def _failed(blank: Solution, program: Program, found: Search, adapter: Adapter, settings: Settings) -> Solution:
    if found.best is not None:
        return _noted(replace(blank, status="unbounded"), unbounded_note(program, found.best, settings.diagnose))
    conflict = find_conflict(program, adapter, settings.node_limit, found.ray) if settings.diagnose else ()
    return _noted(
        replace(blank, status="infeasible", conflict=conflict), None if program.convex else _LOCALLY_INFEASIBLE
    )


def _limit_note(found: Search, settings: Settings, adapter: Adapter) -> Note:
    has_point = found.best is not None and found.best.values is not None and found.best.status != "unbounded"
    result = "this is the best answer so far, and a better one may exist" if has_point else "no answer was found yet"
    if found.branched and found.nodes >= settings.node_limit:
        places = listing(dict.fromkeys(f"line {origin.span.line}" for origin in found.branched.values()))
        text = f"the search over either-or choices stopped after {counted(found.nodes, 'node')}; {result}"
        return Note("limit", f"{text}. Give signs or bounds to the variables on {places}, or raise the node limit")
    if settings.time_limit is not None and (adapter.deadline.remaining or 0) < 0.1:
        return Note("limit", f"the time limit was reached; {result}")
    return Note("limit", f"`{adapter.name}` stopped at one of its own limits; {result}")


def _analysed(solution: Solution, program: Program, found: Search, adapter: Adapter, settings: Settings) -> Solution:
    best = found.best
    assert best is not None
    status: Status = "solved" if not program.levels else "optimal" if program.convex else "local"
    notes = [*solution.notes, _LOCAL if status == "local" else None]
    with stage("solve"):
        notes.append(optima.unattained(program, best, adapter))
    with stage("uniqueness"):
        if settings.uniqueness:
            notes.append(optima.not_unique(program, found, adapter, settings.watched))
        ranges = optima.ranges(program, best, adapter, settings.node_limit) if settings.ranges else None
    duals = optima.shadow_prices(program, best) if settings.duals else None
    return replace(
        solution,
        status=status,
        notes=tuple(note for note in (*notes, ranges, duals) if isinstance(note, Note)),
        ranges=None if isinstance(ranges, Note) else ranges,
        duals=None if isinstance(duals, Note) else duals,
    )
