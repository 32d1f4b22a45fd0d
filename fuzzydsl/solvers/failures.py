"""Why a program has no optimum, in terms of what the user wrote."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Condition, Origin, Variable
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, offsets_of
from fuzzydsl.errors import Note, SolverError
from fuzzydsl.solvers.adapters.arrays import arrays_of
from fuzzydsl.solvers.adapters.base import Adapter, Deadline
from fuzzydsl.solvers.adapters.highs import Highs
from fuzzydsl.solvers.branching import search
from fuzzydsl.solvers.highs.conflicts import conflict
from fuzzydsl.solvers.highs.engine import solve_matrix
from fuzzydsl.solvers.highs.runaway import runaway
from fuzzydsl.solvers.levels import Outcome
from fuzzydsl.solvers.optima import level_name, named
from fuzzydsl.solvers.program import Disjunction, Program, columns_of
from fuzzydsl.solvers.pyomo_model import PyomoModel
from fuzzydsl.solvers.solution import Culprit

_DIAGNOSIS_SECONDS = 30  # for a conflict among choices or smooth terms, where each trial is a search


def unbounded_note(program: Program, outcome: Outcome, diagnose: bool) -> Note:
    number = len(outcome.losses) - 1
    text = f"{level_name(program, number)} can {'grow' if program.levels[number].maximize else 'fall'} without limit"
    moving = _runaway_columns(outcome)[columns_of(program.variables)] if diagnose else np.zeros(0, dtype=bool)
    if moving.any():
        text += f" as nothing holds back {named(program.variables, moving)}"
    return Note("unbounded", f"{text}; add a bound or a constraint")


def _runaway_columns(outcome: Outcome) -> Bools:
    moving = np.zeros(len(outcome.last.lower), dtype=bool)
    if not outcome.last.smooth:
        moving[runaway(arrays_of(PyomoModel(outcome.last).model)[0])] = True
    elif (ray := outcome.answer.solution.ray) is not None:
        moving = np.abs(ray) > 1e-3 * np.abs(ray[columns_of(outcome.last.variables)]).max()
    return moving


def find_conflict(program: Program, adapter: Adapter, node_limit: int, ray: Floats | None) -> tuple[Culprit, ...]:
    """Constraints and declared bounds that cannot all hold, though they can without any one of them."""
    suspects = _Suspects(replace(program, levels=()))
    if len(crossed := (program.lower > program.upper).nonzero()[0]):
        return suspects.culprits(crossed[0] + suspects.offsets[1:3])
    if not program.choices and not program.smooth:
        return suspects.culprits(suspects.linear_conflict(adapter.deadline, ray))
    deadline = Deadline(min(adapter.deadline.remaining or np.inf, _DIAGNOSIS_SECONDS))
    judge = replace(adapter, deadline=deadline) if program.smooth else Highs("highs", {}, deadline)

    def infeasible(kept: Ints) -> bool:
        try:
            found = search(suspects.only(kept), judge, node_limit)
        except SolverError:
            return False
        return found.best is None and not found.stopped

    linear, _ = arrays_of(PyomoModel(suspects.program).model)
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


class _Suspects:
    """Rows, lower bounds, upper bounds and choices, numbered in that order. The user's own are `removable`."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._row_starts = offsets_of(np.array([len(rows.body) for rows in program.rows], dtype=int))
        self._choice_starts = offsets_of(np.array([len(choice) for choice in program.choices], dtype=int))
        declared = np.zeros(len(program.lower), dtype=bool)
        for variable in program.variables:
            declared[_point_columns(variable)] = True
        kinds = [
            np.array([not rows.structural for rows in program.rows], dtype=bool).repeat(np.diff(self._row_starts)),
            declared & np.isfinite(program.lower),
            declared & np.isfinite(program.upper),
            np.array([not c.structural for c in program.choices], dtype=bool).repeat(np.diff(self._choice_starts)),
        ]
        self.offsets = offsets_of(np.array([len(kind) for kind in kinds]))
        self.removable = np.concatenate(kinds)

    def linear_conflict(self, deadline: Deadline, ray: Floats | None) -> Ints:
        matrix, _ = arrays_of(PyomoModel(self.program).model)
        return conflict(matrix, ~self.removable[: self.offsets[3]], deadline.remaining, ray)

    def only(self, members: Ints) -> Program:
        """The program with none of the user's statements but these."""
        kept, program = ~self.removable, self.program
        kept[members] = True
        rows, lower, upper, choices = np.split(kept, self.offsets[1:-1])
        blocks = zip(program.rows, _entries(rows, self._row_starts), strict=True)
        chosen = zip(program.choices, _entries(choices, self._choice_starts), strict=True)
        return replace(
            program,
            rows=tuple(replace(b, origin=_at(b.origin, own), body=b.body.take(own)) for b, own in blocks if len(own)),
            choices=tuple(_choice_at(choice, own) for choice, own in chosen if len(own)),
            lower=np.where(lower, program.lower, -np.inf),
            upper=np.where(upper, program.upper, np.inf),
        )

    def culprits(self, members: Ints) -> tuple[Culprit, ...]:
        program, found = self.program, []
        variables = [variable for variable in program.columns if variable.count]
        starts = np.array([variable.start for variable in variables])
        for member in np.sort(members).tolist():
            kind, number = _locate(self.offsets, member)
            if kind == 0:
                block, entry = _locate(self._row_starts, number)
                found.append(Culprit(program.rows[block].origin, entry))
            elif kind < 3:
                block, column = _locate(starts, number)
                entry = column // len(variables[block].parts)
                found.append(Culprit(variables[block].origin, entry, "lower" if kind == 1 else "upper"))
            else:
                block, entry = _locate(self._choice_starts, number)
                origin = program.choices[block].origin
                if all(other.origin.entry_name(other.entry) != origin.entry_name(entry) for other in found):
                    found.append(Culprit(origin, entry))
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


def _choice_at(choice: Disjunction, entries: Ints) -> Disjunction:
    alternatives = tuple(tuple(Condition(c.body.take(entries), c.strict) for c in a) for a in choice.alternatives)
    return Disjunction(_at(choice.origin, entries), alternatives, choice.margin[entries], choice.structural)
