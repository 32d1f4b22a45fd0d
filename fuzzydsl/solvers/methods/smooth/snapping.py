"""An interior point stays just off the bounds. A vertical side there, or a later priority, would show that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.proofs.smooth import breach
from fuzzydsl.solvers.reductions.lifting import Lifted

# How far a variable may move, and the share of the objective that it may lose. Ipopt leaves `x^4` at x = 1e-5.
_STEPS = ((1e-4, 0.0), (1e-9, 1e-13))
_CLEAN = 1e-14  # of a row's terms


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
            bound = None if found.bound is None else min(found.bound, objective)
            return replace(found, values=point[: lifted.count], objective=objective, bound=bound)
    return found
