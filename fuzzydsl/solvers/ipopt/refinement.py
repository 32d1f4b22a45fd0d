"""Solve again in the answer's own units, until it settles or is seen to run away.

Ipopt stops where the gradient is small, which also happens far out on `log(x)` and wherever the objective is tiny.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.ipopt.lifted import Lifted
from fuzzydsl.solvers.ipopt.runner import Run
from fuzzydsl.solvers.ipopt.scaling import Units, units_at

LARGE = 1e4
_ENDLESS = 1e40
_ROUNDS = 8


def refined(lifted: Lifted, run: Run, first: Units | None, solve: Callable[[Floats, Units], Run]) -> Run:
    """`first` are the units in which `run` was made."""
    unit = first.objective if first else 1.0
    least_unit, growths = unit * 1e-12, 0
    has_objective = bool(lifted.matrix.cost.any() or lifted.matrix.squares)
    for _ in range(_ROUNDS if has_objective else 0):
        size = np.abs(run.point).max()
        tiny = run.ending == "converged" and least_unit < unit and abs(run.objective) < 1e-2 * unit
        far = bool(lifted.atoms) and LARGE < size < np.inf and run.ending not in ("stopped", "infeasible")
        if not (tiny or far):
            break
        unit = max(abs(run.objective), least_unit, min(unit, 1) * 1e-6 if far else unit * 1e-6)
        again = solve(run.point, units_at(lifted, run.point, first.columns if first else 1.0, unit))
        gain, new_size = run.objective - again.objective, np.abs(again.point).max()
        grew = gain > 0 and new_size > 100 * size
        if not grew and (again.ending != "converged" or (run.ending == "converged" and gain < 0)):
            break
        run, growths = again, growths + grew
        if grew and new_size > _ENDLESS and gain > 1e-2:
            return replace(run, ending="unbounded")
        if growths > 1 and run.ending == "converged" and gain < 1e-8 * max(1, abs(run.objective)):
            return replace(run, ending="receding")
        if gain <= 1e-9 * abs(run.objective):
            break
    return run
