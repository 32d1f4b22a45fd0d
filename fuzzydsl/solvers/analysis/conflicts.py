"""Find rows and bounds that cannot all hold, none of which can be spared.

The simplex method proves an LP infeasible with one row of the inverse of a basis. That row combines one constraint
with some that are linearly independent, so without any one of them the others can all be met exactly: the proof's
constraints are irreducible as they stand, however many they are. Integers, and firm members that the proof does not
use, may make some of them needless. Those are found by trying to delete them.
"""

from __future__ import annotations

from dataclasses import replace
from time import monotonic

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.methods.dispatch import crossed, solve_within
from fuzzydsl.solvers.methods.linear import UnprovenError
from fuzzydsl.solvers.proofs.certificates import combined_row

# How long deletion may take if the user set no limit. What is left then still conflicts.
_PATIENCE_SECONDS = 20.0
_PEELING_ROUNDS = 20


def conflict(program: MatrixProgram, firm: Bools, time_limit: float | None, ray: Floats | None = None) -> Ints:
    """The members of an irreducible conflict, numbered through the rows, the lower bounds and the upper bounds.

    Firm members always hold, and are never named. `ray` is a proof of infeasibility, if the solve left one.
    """
    program, controls = program.without_objective(), Controls.of(time_limit)
    present = _present(program)
    proof = _proof(program.relaxed(), ray, controls)
    members, firm = present if proof is None else proof, firm & present
    needed = _without_idle_members(program, members | firm, firm & ~members)
    if proof is None or (needed & ~members).any() or _has_integers(program, members):
        patience = controls if time_limit is not None else Controls.of(_PATIENCE_SECONDS)
        members = _after_deletion(program, members & ~firm, needed & firm, patience, proof is not None)
    return np.flatnonzero(members & ~firm)


def _parts(program: MatrixProgram, members: Bools) -> list[Bools]:
    return np.split(members, [len(program.rows), len(program.rows) + len(program.cost)])


def _present(program: MatrixProgram) -> Bools:
    rows = (program.row_lower > -np.inf) | (program.row_upper < np.inf)
    return np.concatenate([rows, program.lower > -np.inf, program.upper < np.inf])


def _has_integers(program: MatrixProgram, members: Bools) -> bool:
    return bool(program.integer[program.rows.take(np.flatnonzero(_parts(program, members)[0])).columns].any())


def _proof(linear: MatrixProgram, ray: Floats | None, controls: Controls) -> Bools | None:
    """The members that prove an LP infeasible."""
    members = np.zeros(len(linear.rows) + 2 * len(linear.cost), dtype=bool)
    rows, lower, upper = _parts(linear, members)
    if len(columns := np.flatnonzero(crossed(linear.lower, linear.upper))):
        lower[columns[0]], upper[columns[0]] = linear.upper[columns[0]] > -np.inf, linear.lower[columns[0]] < np.inf
    elif len(impossible := np.flatnonzero(crossed(linear.row_lower, linear.row_upper))):
        rows[impossible[0]] = True
    elif (multipliers := solve_within(linear, controls).ray if ray is None else ray) is not None:
        combined = combined_row(linear, multipliers)
        rows[:], lower[:], upper[:] = multipliers != 0, combined < 0, combined > 0
    return members if members.any() else None


def _without_idle_members(program: MatrixProgram, members: Bools, optional: Bools) -> Bools:
    """Drop optional rows that can always be met, by moving a column that no other member stops.

    Then drop the optional bounds of the columns that are in no row.
    """
    members, matrix, count = members.copy(), program.rows, len(program.cost)
    rows, lower, upper = _parts(program, members)
    if not optional.any():
        return members
    has_floor, has_ceiling = np.isfinite(program.row_lower), np.isfinite(program.row_upper)
    floor, ceiling, positive = matrix.spread(has_floor), matrix.spread(has_ceiling), matrix.weights > 0
    resists_fall, resists_rise = np.where(positive, floor, ceiling), np.where(positive, ceiling, floor)
    for _ in range(_PEELING_ROUNDS):
        live, continuous = matrix.spread(rows), ~program.integer[matrix.columns]
        falls, rises = (
            continuous & ((np.bincount(matrix.columns, resists & live, count) + bound)[matrix.columns] == resists)
            for resists, bound in ((resists_fall, lower), (resists_rise, upper))
        )
        can_grow = matrix.row_sums(1.0 * np.where(positive, rises, falls)) > 0
        can_shrink = matrix.row_sums(1.0 * np.where(positive, falls, rises)) > 0
        idle = rows & optional[: len(rows)] & (can_grow | ~has_floor) & (can_shrink | ~has_ceiling)
        if not idle.any():
            break
        rows &= ~idle
    in_no_row = np.bincount(matrix.columns, matrix.spread(rows), count) == 0
    members[len(rows) :] &= ~(optional[len(rows) :] & np.tile(in_no_row & ~(lower & upper), 2))
    return members


def _after_deletion(program: MatrixProgram, members: Bools, firm: Bools, controls: Controls, proven: bool) -> Bools:
    # Most members of a proof are needed, so groups of them would be tried in vain.
    # Bounds are tried first, so that a constraint is named where either would do.
    groups, began = np.array_split(np.flatnonzero(members), max(members.sum(), 1) if proven else 2), monotonic()
    _is_infeasible(program, members | firm, controls)
    # Without its bounds, a search over integers may never end.
    allowed = 0.25 + 10 * (monotonic() - began) if program.integer.any() else np.inf
    while groups and controls.seconds_left:
        group = groups.pop()
        trial = members.copy()
        trial[group] = False
        if len(group) and _is_infeasible(program, trial | firm, Controls.of(min(allowed, controls.seconds_left))):
            members = trial
        elif len(group) > 1:
            groups += np.array_split(group, 2)
    return members


def _is_infeasible(program: MatrixProgram, members: Bools, controls: Controls) -> bool:
    rows, lower, upper = _parts(program, members)
    trial = replace(
        program.only_rows(np.flatnonzero(rows)),
        lower=np.where(lower, program.lower, -np.inf),
        upper=np.where(upper, program.upper, np.inf),
    )
    try:
        return solve_within(trial, controls).status == "infeasible"
    except UnprovenError:
        return False
