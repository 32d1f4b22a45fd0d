"""Arguments that the rows hold at the edge of their domain, where a solver's noise would pass for room."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats, Ints, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.proofs.asymptotes import fixed_under_roots
from fuzzydsl.solvers.proofs.propagation import implied_bounds
from fuzzydsl.solvers.reductions.lifting import EXP, Lifted


def is_held_at_a_pole(lifted: Lifted, controls: Controls) -> bool:
    """As `x + y <= 0` does for two logs."""
    return _leave_no_room(lifted, np.flatnonzero(lifted.functions.has_pole & (lifted.sides != 0)), controls)


def needs_an_asymptote(lifted: Lifted, controls: Controls) -> bool:
    """Whether the linear rows hold at 0 a term that never is, as a cycle of jobs that each take `p / speed` does."""
    functions = lifted.functions
    entries = np.flatnonzero((functions.kinds == EXP) | ((functions.exponents < 0) & (lifted.sides > 0)))
    return bool(len(entries)) and _are_held(lifted, lifted.results[entries], np.ones(len(entries)), controls)


def switched_off(program: MatrixProgram, atoms: Sequence[Atom]) -> MatrixProgram:
    """With each variable fixed that the rows hold at 0, as `x <= 1e6 * open` may."""
    is_off = ~np.any(implied_bounds(program, np.inf), axis=0)
    for atom in atoms:
        is_off[atom.start : atom.start + atom.count] = False
    return replace(program, lower=np.where(is_off, 0.0, program.lower), upper=np.where(is_off, 0.0, program.upper))


def with_held_roots(lifted: Lifted, controls: Controls) -> MatrixProgram | None:
    """If the rows hold a root at 0, the program with columns fixed to make it so. LPs find what intervals miss."""
    if (fixed := fixed_under_roots(lifted)) is not None:
        return fixed
    program = lifted.matrix
    entries = np.flatnonzero(lifted.functions.is_root & (program.upper[lifted.results] > 0))
    if not lifted.stated or not _leave_no_room(lifted, entries, controls):
        return None
    held = entries[[_leave_no_room(lifted, entry, controls) for entry in entries[:, None]]]
    terms, constant = lifted.definitions(lifted.first[held])
    lower, upper = program.lower.copy(), program.upper.copy()
    if (is_alone := terms.spread(terms.counts == 1) & ~lifted.computed[terms.columns]).any():
        columns, zeros = terms.columns[is_alone], (0 - terms.spread(constant) / terms.weights)[is_alone]
        lower[columns] = upper[columns] = np.clip(zeros, lower[columns], upper[columns])
        return replace(program, lower=lower, upper=upper)
    # A sum is never exactly 0 at a solver's point, so its root is fixed only where that refutes the rows.
    upper[lifted.results[held]] = 0.0
    fixed = replace(program, upper=upper)
    with suppress(SolverError):
        if len(held) and solve_within(fixed.without_objective(), controls).status == "infeasible":
            return fixed
    return None


def _leave_no_room(lifted: Lifted, entries: Ints, controls: Controls) -> bool:
    """Whether the linear rows keep the argument of one of these entries at 0."""
    is_worth_it = bool(len(entries)) and lifted.is_small
    return is_worth_it and _are_held(lifted, lifted.first[entries], lifted.sides[entries], controls)


def _are_held(lifted: Lifted, columns: Ints, signs: Floats, controls: Controls) -> bool:
    linear, zeros = lifted.linear.without_objective(), np.zeros(len(columns))
    room = SparseRows.units(np.full(len(columns), len(linear.cost))).scaled(-np.ones(1))
    rows = SparseRows.units(columns).scaled(signs).plus(room)
    widest = linear.with_columns(np.zeros(1), np.ones(1), -1.0).with_rows(rows, zeros, zeros + np.inf)
    try:
        found = solve_within(widest, controls)
    except SolverError:
        return False
    return found.status == "optimal" and found.objective == 0
