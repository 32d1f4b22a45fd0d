"""Why a program has no optimum, in terms of what the user wrote."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Condition, Origin, Variable, without_implied_bounds
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, offsets_of
from fuzzydsl.errors import Note, SolverError
from fuzzydsl.solvers.analysis.conflicts import conflict
from fuzzydsl.solvers.analysis.optima import named, priority_name
from fuzzydsl.solvers.analysis.unbounded_ray import unbounded_columns
from fuzzydsl.solvers.arrays import matrix_of
from fuzzydsl.solvers.backends.base import Backend, Deadline
from fuzzydsl.solvers.backends.highs.backend import Highs
from fuzzydsl.solvers.disjunctions import search
from fuzzydsl.solvers.methods.dispatch import solve_matrix
from fuzzydsl.solvers.priorities import Outcome
from fuzzydsl.solvers.program import Disjunction, Program, columns_of
from fuzzydsl.solvers.solution import ConflictEntry

_DIAGNOSIS_SECONDS = 30  # for a conflict among disjunctions or smooth terms, where each trial is a search


def unbounded_note(program: Program, outcome: Outcome, diagnose: bool) -> Note:
    number = len(outcome.losses) - 1
    move = "grow" if program.priorities[number].maximize else "fall"
    text = f"{priority_name(program, number)} can {move} without limit"
    moving = _ray_columns(outcome)[columns_of(program.variables)] if diagnose else np.zeros(0, dtype=bool)
    if moving.any():
        text += f" as nothing holds back {named(program.variables, moving)}"
    return Note("unbounded", f"{text}; add a bound or a constraint")


def _ray_columns(outcome: Outcome) -> Bools:
    moving = np.zeros(len(outcome.last.lower), dtype=bool)
    if not outcome.last.smooth:
        moving[unbounded_columns(matrix_of(outcome.last))] = True
    elif (ray := outcome.answer.ray) is not None:
        moving = np.abs(ray) > 1e-3 * np.abs(ray[columns_of(outcome.last.variables)]).max()
    return moving


def find_conflict(program: Program, backend: Backend, node_limit: int, ray: Floats | None) -> tuple[ConflictEntry, ...]:
    """Constraints and declared bounds that cannot all hold, though they can without any one of them."""
    lower, upper = without_implied_bounds(program.variables, program.lower, program.upper)
    if (np.array([lower, upper]) != [program.lower, program.upper]).any():
        convex = program.convex and not program.smooth
        program, ray = replace(program, lower=lower, upper=upper, convex=convex), None  # both may rest on those bounds
    suspects = _ConflictCandidates(replace(program, priorities=()))
    if len(crossed := (program.lower > program.upper).nonzero()[0]):
        return suspects.culprits(crossed[0] + suspects.offsets[1:3])
    if not program.disjunctions and not program.smooth:
        return suspects.culprits(suspects.linear_conflict(backend.deadline, ray))
    deadline = Deadline(min(backend.deadline.remaining or np.inf, _DIAGNOSIS_SECONDS))
    judge = replace(backend, deadline=deadline) if program.smooth else Highs("highs", {}, deadline)

    def infeasible(kept: Ints) -> bool:
        try:
            found = search(suspects.only(kept), judge, node_limit)
        except SolverError:
            return False
        return found.status == "infeasible"

    linear = matrix_of(suspects.program)
    if (relaxed := solve_matrix(linear, time_limit=deadline.remaining)).status == "infeasible":
        start = suspects.linear_conflict(deadline, relaxed.ray)
    else:
        start = suspects.removable.nonzero()[0]
    return suspects.culprits(_irreducible(start, infeasible, deadline))


def _irreducible(members: Ints, infeasible: Callable[[Ints], bool], deadline: Deadline) -> Ints:
    """Drop runs of members while the rest stay infeasible, halving the runs down to single members."""
    size = len(members)
    while size and not deadline.passed:
        start = 0
        while start < len(members) and not deadline.passed:
            rest = np.delete(members, slice(start, start + size))
            members, start = (rest, start) if infeasible(rest) else (members, start + size)
        size = 0 if size == 1 else (min(size, len(members)) + 1) // 2
    return members


class _ConflictCandidates:
    """Rows, lower bounds, upper bounds and disjunctions, numbered in that order. The user's own are `removable`."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._row_starts = offsets_of(np.array([len(rows.body) for rows in program.rows], dtype=int))
        self._disjunction_starts = offsets_of(
            np.array([len(disjunction) for disjunction in program.disjunctions], dtype=int)
        )
        declared = np.zeros(len(program.lower), dtype=bool)
        for variable in program.variables:
            declared[_point_columns(variable)] = True
        kinds = [
            np.array([not rows.structural for rows in program.rows], dtype=bool).repeat(np.diff(self._row_starts)),
            declared & np.isfinite(program.lower),
            declared & np.isfinite(program.upper),
            np.array([not c.structural for c in program.disjunctions], dtype=bool).repeat(
                np.diff(self._disjunction_starts)
            ),
        ]
        self.offsets = offsets_of(np.array([len(kind) for kind in kinds]))
        self.removable = np.concatenate(kinds)

    def linear_conflict(self, deadline: Deadline, ray: Floats | None) -> Ints:
        matrix = matrix_of(self.program)
        return conflict(matrix, ~self.removable[: self.offsets[3]], deadline.remaining, ray)

    def only(self, members: Ints) -> Program:
        """The program with none of the user's statements but these."""
        kept, program = ~self.removable, self.program
        kept[members] = True
        rows, lower, upper, disjunctions = np.split(kept, self.offsets[1:-1])
        blocks = zip(program.rows, _entries(rows, self._row_starts), strict=True)
        chosen = zip(program.disjunctions, _entries(disjunctions, self._disjunction_starts), strict=True)
        return replace(
            program,
            rows=tuple(replace(b, origin=_at(b.origin, own), body=b.body.take(own)) for b, own in blocks if len(own)),
            disjunctions=tuple(_disjunction_at(disjunction, own) for disjunction, own in chosen if len(own)),
            lower=np.where(lower, program.lower, -np.inf),
            upper=np.where(upper, program.upper, np.inf),
            convex=program.convex and bool(not program.smooth or (lower.all() and upper.all())),  # x^3 needs its bound
        )

    def culprits(self, members: Ints) -> tuple[ConflictEntry, ...]:
        program, found = self.program, []
        variables = [variable for variable in program.columns if variable.count]
        starts = np.array([variable.start for variable in variables])
        for member in np.sort(members).tolist():
            kind, number = _locate(self.offsets, member)
            if kind == 0:
                block, entry = _locate(self._row_starts, number)
                found.append(ConflictEntry(program.rows[block].origin, entry))
            elif kind < 3:
                block, column = _locate(starts, number)
                entry = column // len(variables[block].parts)
                found.append(ConflictEntry(variables[block].origin, entry, "lower" if kind == 1 else "upper"))
            else:
                block, entry = _locate(self._disjunction_starts, number)
                origin = program.disjunctions[block].origin
                if all(other.origin.entry_name(other.entry) != origin.entry_name(entry) for other in found):
                    found.append(ConflictEntry(origin, entry))
        return tuple({(id(each.origin), each.entry, each.bound): each for each in found}.values())


def _point_columns(variable: Variable) -> Ints:
    """The columns that are points. A bound on any other, such as a spread, belongs to the variable's kind."""
    if len(variable.parts) == 1:
        return columns_of([variable])
    terms = SparseRows.stack([point.terms.merged() for point in variable.points.values()])
    return terms.columns[terms.spread(terms.counts == 1)]


def _locate(starts: Ints, number: int) -> tuple[int, int]:
    block = int(np.searchsorted(starts, number, side="right")) - 1
    return block, number - int(starts[block])


def _entries(kept: Bools, starts: Ints) -> list[Ints]:
    return [own.nonzero()[0] for own in np.split(kept, starts[1:])[:-1]]


def _at(origin: Origin, entries: Ints) -> Origin:
    return replace(origin, index=origin.index.take(entries))


def _disjunction_at(disjunction: Disjunction, entries: Ints) -> Disjunction:
    alternatives = tuple(tuple(Condition(c.body.take(entries), c.strict) for c in a) for a in disjunction.alternatives)
    narrowest = None if disjunction.narrowest is None else disjunction.narrowest[entries]
    return Disjunction(
        _at(disjunction.origin, entries), alternatives, disjunction.margin[entries], disjunction.structural, narrowest
    )
