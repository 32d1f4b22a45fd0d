"""An interior point stays just off the bounds. A vertical side there, or a later priority, would show that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.proofs.smooth import FEASIBLE, breach
from fuzzydsl.solvers.reductions.lifting import Lifted

_NOISE = 1e-9  # in a variable
# How far a variable may move, and the share of the objective that it may lose. Ipopt leaves `x^4` at x = 1e-5.
_STEPS = ((1e-4, 0.0), (_NOISE, 1e-13))
_CLEAN = 1e-14  # of a row's terms
_MENDING = 1e-7  # of the objective, which a point may owe to its rows' tolerance


def snapped(program: MatrixProgram, atoms: Sequence[Atom], found: Answer) -> Answer:
    """The answer with its variables on the bounds, or at the 0, that they all but touch, if that is as good."""
    if not atoms or (values := found.values) is None or found.receding:
        return found
    ends = np.array([program.lower, program.upper, np.clip(0.0, program.lower, program.upper)])
    nearest = np.take_along_axis(ends, np.abs(ends - values).argmin(axis=0)[None], axis=0)[0]
    distances, lifted = np.abs(nearest - values) / np.maximum(np.abs(nearest), 1.0), Lifted(program.relaxed(), atoms)
    for reach, share in _STEPS:
        if not (moves := (distances > 0) & (distances <= reach) & ~lifted.computed).any():
            break
        point = lifted.completed(np.where(moves, nearest, values))
        objective = program.objective_at(point[: lifted.count])
        is_as_good = objective <= program.objective_at(values) + share * program.objective_size(values)
        if is_as_good and breach(lifted, point) <= _CLEAN:
            return _moved(found, program, point)
    mended = _on_equations(
        lifted, np.where(distances <= _NOISE, nearest, values), (distances > _NOISE) & ~program.integer
    )
    if mended is None or breach(lifted, mended) > FEASIBLE:
        return found
    loss = program.objective_at(mended[: lifted.count]) - program.objective_at(values)
    return _moved(found, program, mended) if loss <= _MENDING * program.objective_size(values) else found


def _on_equations(lifted: Lifted, values: Floats, is_free: Bools) -> Floats | None:
    """At the edge of a root, the nearest point that meets the linear equations to their last digit.

    In `sqrt(abs(e))`, the two parts of `e` may be 0 while their row leaves 1e-10 of it, whose root is 1e-5.
    """
    program, point = lifted.matrix, lifted.completed(values)
    if not lifted.is_small or not lifted.has_a_root_of_0(point):
        return None
    is_linear = magnitudes(program.rows).dot(1.0 * lifted.computed) == 0
    own, values = np.flatnonzero(is_linear & (program.row_lower == program.row_upper)), point[: lifted.count]
    rows = program.rows.take(own).dense(lifted.count)
    return lifted.completed(values + np.linalg.lstsq(rows * is_free, program.row_lower[own] - rows @ values, None)[0])


def _moved(found: Answer, program: MatrixProgram, point: Floats) -> Answer:
    objective = program.objective_at(values := point[: len(program.cost)])
    bound = None if found.bound is None else min(found.bound, objective)
    return replace(found, values=values, objective=objective, bound=bound)
