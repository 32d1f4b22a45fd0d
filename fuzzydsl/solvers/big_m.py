"""Bounds derived from the rows, and disjunctions as binaries where those bounds allow.

With one binary z for each alternative, summing to 1, a condition `d >= 0` becomes `d >= least (1 - z)`, where
`least` is the minimum of `d` over the program without its disjunctions. No such number is ever guessed.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import PIECEWISE, Rows, Variable
from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.solvers.arrays import matrix_of
from fuzzydsl.solvers.backends.base import Deadline
from fuzzydsl.solvers.program import Disjunction, Program

_LARGEST_USEFUL = 1e7  # beyond this, a binary within tolerance of whole enforces nothing
_ROOM = 1e-9  # added to a bound from a solver, for its rounding

Least = Callable[[Program, Affine], Floats]


def least_by_bounds(program: Program, value: Affine) -> Floats:
    return value.bounds(program.lower, program.upper)[0]


def least_by_rows(program: Program, value: Affine, deadline: Deadline | None = None) -> Floats:
    """A lower bound on each entry over the linear rows, by one LP each."""
    from fuzzydsl.solvers.methods.dispatch import solve_matrix

    least, deadline = least_by_bounds(program, value), deadline or Deadline(None)
    matrix = matrix_of(replace(program, priorities=()))
    matrix = replace(matrix, integer=np.zeros_like(matrix.integer))
    for entry in (value.terms.counts > 0).nonzero()[0]:
        if deadline.passed:
            break
        cost = value.terms.take(np.array([entry])).dense(len(matrix.cost))[0]
        found = solve_matrix(replace(matrix, cost=cost), time_limit=deadline.remaining)
        if found.status == "infeasible":
            return np.zeros(len(value))
        if found.status == "optimal":
            bound = cost @ found.values + value.constant[entry]
            least[entry] = max(least[entry], bound - _ROOM * abs(bound))
    return least


def with_ceilings(program: Program, least: Least = least_by_bounds) -> Program:
    """Bound the columns of piecewise atoms, which their rows leave free to grow, by the range of the arguments."""
    if not any(disjunction.structural for disjunction in program.disjunctions):
        return program
    program = replace(program, lower=program.lower.copy(), upper=program.upper.copy())
    exact = {disjunction.origin.name for disjunction in program.disjunctions if disjunction.structural}
    for atom, block in zip(program.atoms, program.auxiliaries, strict=False):
        if atom.operation not in PIECEWISE:
            continue
        argument, columns = atom.arguments[0], slice(block.start, block.stop)
        bound = least if block.origin.name in exact else least_by_bounds
        low, high = bound(program, argument), -bound(program, -argument)
        if atom.groups is None:
            program.upper[columns] = np.maximum(np.column_stack([high, -low]), 0).ravel()
        else:
            program.lower[columns] = np.maximum(program.lower[columns], np.maximum.reduceat(low, atom.groups[:-1]))
            program.upper[columns] = np.minimum(program.upper[columns], np.maximum.reduceat(high, atom.groups[:-1]))
    return program


def strengthened(program: Program, binaries: bool, deadline: Deadline) -> Program:
    """The disjunctions on a tighter relaxation. A strict one gets no binary, whose tolerance outweighs a margin."""
    program = with_ceilings(program, partial(least_by_rows, deadline=deadline))
    for disjunction in program.disjunctions if binaries else ():
        if not disjunction.strict:
            floors = floors_of(program, disjunction, least_by_bounds)
            program = with_binaries(
                program, disjunction, floors, np.concatenate(floors).min(axis=0) >= -_LARGEST_USEFUL
            )
    return program


def floors_of(program: Program, disjunction: Disjunction, least: Least) -> list[Floats]:
    """For each alternative, a lower bound on each of its conditions (rows) at each entry (columns)."""
    alternatives = range(len(disjunction.alternatives))
    return [np.minimum([least(program, body) for body in disjunction.bodies(k)], 0) for k in alternatives]


def with_binaries(program: Program, disjunction: Disjunction, floors: list[Floats], wanted: Bools) -> Program:
    """Add binaries and rows that enforce the wanted entries of a disjunction."""
    entries: Ints = wanted.nonzero()[0]
    if not len(entries):
        return program
    origin = replace(
        disjunction.origin, name=f"{disjunction.origin.name}_case", index=disjunction.origin.index.take(entries)
    )
    parts = tuple(str(number) for number in range(1, len(floors) + 1))
    block = Variable(origin, len(program.lower), len(entries), parts, integer=True)
    problem, first = disjunction.alternatives[0][0].body.problem, np.arange(block.start, block.stop, len(parts))
    switches = [Affine.columns(problem, first + k) for k in range(len(parts))]
    origin = replace(origin, name=f"{disjunction.origin.name}_choice")
    rows = [Rows(replace(origin, part="one"), sum(switches[1:], switches[0]) - 1, "==", structural=True)]
    for k, switch in enumerate(switches):
        for body, floor in zip(disjunction.bodies(k), floors[k], strict=True):
            relaxed = (body.take(entries) - (1 - switch) * floor[entries]).merged()
            rows.append(Rows(replace(origin, part=f"case{k + 1}_"), relaxed, ">=", structural=True))
    return replace(
        program.with_rows(*rows),
        auxiliaries=(*program.auxiliaries, block),
        lower=np.append(program.lower, np.zeros(block.stop - block.start)),
        upper=np.append(program.upper, np.ones(block.stop - block.start)),
    )
