"""A convex program with logarithms of sums of exponentials, as in a logistic fit. Its optimum is often a limit."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.smooth.divergence import recedes
from fuzzydsl.solvers.methods.smooth.search import Method, Task
from fuzzydsl.solvers.reductions.lifting import Lifted
from fuzzydsl.solvers.reductions.log_sums import log_sums


def solve_log_sums(solve: Method, program: MatrixProgram, task: Task, hint: Floats | None) -> Answer | None:
    """None for another form."""
    if task.sample is None or (sums := log_sums(program, task.atoms)) is None:
        return None
    own = replace(task, atoms=sums.atoms, sample=sums.extended(task.sample), restart=sums.extended)
    found = sums.restore(solve(sums.apply(program), own, None if hint is None else sums.extended(hint)))
    if found.values is None or found.objective is None:
        return found
    if sums.is_within_floats(found.values):
        lifted = Lifted(program.relaxed(), task.atoms)
        return replace(found, receding=found.receding or recedes(lifted, lifted.completed(found.values)))
    # If the best value is only approached, a nearer point is as good.
    near = sums.restore(solve(sums.apply(sums.within_floats(program)), own, None))
    if near.objective is not None and np.isclose(near.objective, found.objective, 1e-7, 1e-9):
        return replace(near, status=found.status, receding=True)
    return found
