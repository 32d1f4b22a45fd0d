"""From a crisp problem to a solution."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from time import monotonic

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined
from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.problem import Problem, Variable
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import Note, Span, counted, listing
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.analysis import optima
from fuzzydsl.solvers.analysis.failures import find_conflict, unbounded_note
from fuzzydsl.solvers.analysis.shadow_prices import with_prices
from fuzzydsl.solvers.backends.base import Backend
from fuzzydsl.solvers.backends.choosing import backend_for, check_solver
from fuzzydsl.solvers.disjunctions import search
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.priorities import Outcome
from fuzzydsl.solvers.program import Program
from fuzzydsl.solvers.pyomo.round_trip import Reading, RoundTrip
from fuzzydsl.solvers.quasiconvex import bisected
from fuzzydsl.solvers.solution import Settings, Solution, Status
from fuzzydsl.timings import stage

__all__ = ["check_solver", "moved", "solve", "solve_reading"]

_ROUNDING = 1e-9
_LOCAL = Note("local", "the model is not known to be convex, so a better solution may exist elsewhere")
_UNSETTLED = "; bounds or starting values for the variables, or numbers of more similar size, help the search"


def solve(problem: Problem, settings: Settings, hint: Floats | None = None) -> Solution:
    """`hint` has a value for each variable's column, from a similar problem, and NaN where none is known.

    The model's own starting values come before it.
    """
    started = monotonic()
    first = replace(settings, price_ranges=False) if problem.lazy_rows else settings
    solution = solve_reading(RoundTrip(problem, first).read(first), first, hint)
    if not problem.lazy_rows or not _needs_lazy_rows(problem, solution):
        return solution
    return solve(problem.with_lazy_rows(), settings.since(started), hint)


def _needs_lazy_rows(problem: Problem, solution: Solution) -> bool:
    if solution.values is None:
        return solution.status == "unbounded"
    if solution.ranges or any(note.code == "not_unique" for note in solution.notes):  # which speak of other points
        return True
    values = with_atoms(problem.atoms, solution.values.copy())
    gaps = Affine.of(problem, joined([rows.body for rows in problem.lazy_rows]))
    return not (gaps.at(values) >= -_ROUNDING * magnitudes(gaps.terms).dot(np.abs(values))).all()


def solve_reading(
    reading: Reading, settings: Settings, hint: Floats | None = None, tightening: Collection[Span] = ()
) -> Solution:
    """Solve what a Pyomo model says. The rows from the `tightening` places only tighten as the objective improves."""

    def solve_member(problem: Problem, chosen: Settings, start: Floats | None = None) -> Solution:
        return _solve(RoundTrip(problem, chosen).read(chosen), chosen, start)

    return bisected(reading.problem, settings, solve_member, tightening) or _solve(reading, settings, hint)


def _solve(reading: Reading, settings: Settings, hint: Floats | None) -> Solution:
    problem, program = reading.problem, reading.program
    for variable in problem.variables:
        if variable.initial is not None:
            hint = np.full(problem.column_count, np.nan) if hint is None else hint.copy()
            hint[variable.start : variable.stop] = variable.initial
    if hint is not None:
        hint = program.completed(moved(hint, problem.variables, program.variables, len(program.lower), np.nan))
    backend = backend_for(program, settings)
    with stage("solve"):
        crossed = (program.lower > program.upper).any()
        if crossed:
            found = Outcome("infeasible", program, Answer("infeasible"))
        else:
            found = search(program, backend, settings.node_limit, hint)
    blank = Solution("limit", program.problem_class, backend.name, notes=(*program.notes, *backend.notes))
    stopped = found.status == "limit"
    if stopped:
        blank = blank.noted(_limit_note(program, found, settings, backend))
    elif found.status != "optimal":
        with stage("diagnose"):
            return _failed(blank, program, found, backend, settings)
    if found.values is None:
        return _with_bound(blank, program, found)
    values = moved(found.values, program.variables, problem.variables, problem.column_count, 0.0)
    exact = program.completed(found.values) if stopped else found.values
    exact = exact if np.isfinite(exact).all() else found.values
    objective = tuple(priority.sign * priority.loss(exact) + 0.0 for priority in program.priorities)
    solution = replace(blank, values=values, objective=objective)
    return _with_bound(solution if stopped else _analysed(solution, program, found, backend, settings), program, found)


def _with_bound(solution: Solution, program: Program, found: Outcome) -> Solution:
    if not program.priorities:
        return solution
    if solution.status == "optimal":
        return replace(solution, bound=solution.objective[0]) if program.has_integers else solution
    if len(found.bounds) > 1 and found.losses and not found.local and not program.disjunctions:
        return replace(solution, bound=solution.objective[0])  # it stopped in a later priority
    if not found.bounds or (least := found.bounds[0]) is None or not np.isfinite(least):
        return solution
    sign = program.priorities[0].sign
    return replace(solution, bound=sign * min(least, *(sign * each for each in solution.objective[:1]), np.inf) + 0.0)


def moved(values: Floats, source: Sequence[Variable], target: Sequence[Variable], count: int, fill: float) -> Floats:
    """The variables' values in another numbering of the columns."""
    result = np.full(count, fill)
    for old, new in zip(source, target, strict=True):
        result[new.start : new.stop] = values[old.start : old.stop]
    return result


def _failed(blank: Solution, program: Program, found: Outcome, backend: Backend, settings: Settings) -> Solution:
    if found.status == "unbounded":
        return replace(blank, status="unbounded").noted(unbounded_note(program, found, settings.diagnose))
    conflict = find_conflict(program, backend, settings.node_limit, found.answer.ray) if settings.diagnose else ()
    return replace(blank, status="infeasible", conflict=conflict)


def _limit_note(program: Program, found: Outcome, settings: Settings, backend: Backend) -> Note:
    has_point = found.values is not None
    result = "this is the best answer so far, and a better one may exist" if has_point else "no answer was found yet"
    if found.branched and found.nodes >= settings.node_limit:
        places = listing(dict.fromkeys(f"line {origin.span.line}" for origin in found.branched))
        text = f"the search over disjunctions stopped after {counted(found.nodes, 'node')}; {result}"
        return Note("limit", f"{text}. Give signs or bounds to the variables on {places}, or raise the node limit")
    if settings.time_limit is not None and (backend.deadline.remaining or 0) < 0.1:
        return Note("limit", f"the time limit was reached; {result}")
    if (program.smooth or program.problem_class == "MIQP") and not settings.options:
        return Note("limit", f"the search ended with no verdict that passes the checks; {result}{_UNSETTLED}")
    return Note("limit", f"`{backend.name}` stopped at one of its own limits; {result}")


def _analysed(solution: Solution, program: Program, found: Outcome, backend: Backend, settings: Settings) -> Solution:
    status: Status = "solved" if not program.priorities else "local" if found.local else "optimal"
    notes = [*solution.notes, _LOCAL if status == "local" else None]
    with stage("solve"):
        notes.append(optima.unattained(program, found, backend))
    with stage("uniqueness"):
        if settings.uniqueness:
            notes.append(optima.not_unique(program, found, backend, settings.watched, settings.is_inner))
        ranges = optima.ranges(program, found, backend, settings.node_limit) if settings.ranges else None
    solution = replace(
        solution,
        status=status,
        notes=tuple(note for note in (*notes, ranges) if isinstance(note, Note)),
        ranges=None if isinstance(ranges, Note) else ranges,
    )
    return with_prices(solution, program, found, backend, settings.price_ranges) if settings.duals else solution
