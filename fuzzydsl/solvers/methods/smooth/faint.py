"""A non-convex objective that is tiny by its form, as a likelihood `p^30 (1 - p)^70` is.

Tolerances have floors, below which every point would be optimal. It is solved again in a unit of its own size.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.smooth.incumbent import objective_weights
from fuzzydsl.solvers.methods.smooth.search import Method, Task
from fuzzydsl.solvers.methods.smooth.starts import starts
from fuzzydsl.solvers.proofs.propagation import implied_bounds
from fuzzydsl.solvers.proofs.smooth import objective_error
from fuzzydsl.solvers.reductions.lifting import Lifted
from fuzzydsl.solvers.reductions.scaling import unscaled

_ROUNDS = 4
_FAINT, _GLARING, _LEAST = 1e-3, 1e6, 1e-290
_NOISE = 1e-7  # in a variable
_FLAT = 1e-4  # of a variable: so far from its zero, `(x - 1)^4` looks stationary


def magnified(solve: Method, program: MatrixProgram, task: Task, found: Answer) -> Answer:
    """The answer, or a better-founded one if its objective is faint."""
    if task.sample is not None or not task.atoms or found.status != "optimal" or found.values is None:
        return found
    unit = min(1.0, float(objective_weights(program).max()))
    if not _terms(program, found.values) < _FAINT * unit:
        return found
    lifted, size = Lifted(program.relaxed(), task.atoms), 0.0
    lower, upper = implied_bounds(program, np.inf)
    samples = starts(replace(program, lower=lower, upper=upper), task.atoms, None, convex=False)
    points = [lifted.completed(sample)[: lifted.count] for sample in samples]
    if (largest := max(_terms(program, point) for point in points)) < _FAINT * unit:
        size = max(-program.objective_at(point) for point in points)
    if (size := max(size, _size_at(program, lifted, found))) >= _LEAST:
        return _in_its_unit(solve, program, task, lifted, found, size)
    if largest >= _LEAST or (program.cost >= 0).all() or not all(_underflows(lifted, point) for point in points):
        return found
    found = _in_its_unit(solve, program, task, lifted, found, _LEAST**0.5)
    is_lost = found.values is not None and _size_at(program, lifted, found) < _LEAST
    return Answer("limit", found.values, found.objective) if is_lost else found


def _in_its_unit(
    solve: Method, program: MatrixProgram, task: Task, lifted: Lifted, found: Answer, size: float
) -> Answer:
    for _ in range(_ROUNDS):
        scaling = replace(unscaled(program), objective=float(np.exp2(-np.round(np.log2(size)))))
        again = scaling.restore(solve(scaling.apply(program), task, found.values))
        if again.values is None:
            return again if again.status == "unbounded" else Answer("limit", found.values, found.objective)
        found = replace(again, objective=program.objective_at(again.values))
        size = _size_at(program, lifted, found)
        if found.status != "optimal" or size < _LEAST or _FAINT < size * scaling.objective < _GLARING:
            break
    return found


def _terms(program: MatrixProgram, values: Floats) -> float:
    return replace(program, cost=np.abs(program.cost) * np.sign(values)).objective_at(values)


def _size_at(program: MatrixProgram, lifted: Lifted, found: Answer) -> float:
    """Of the objective's terms, or 0 if they may be what a solver leaves of 0."""
    assert found.values is not None
    is_gain, size = program.objective_at(found.values) < 0, _terms(program, found.values)
    is_real = ~lifted.computed & ~program.integer & (program.lower < program.upper)
    errors = is_real * (_NOISE + (0.0 if is_gain else _FLAT) * np.abs(found.values))
    is_sure = objective_error(lifted, lifted.completed(found.values), errors) < size / 2
    return size if is_sure and (is_gain or not found.receding) else 0.0


def _underflows(lifted: Lifted, values: Floats) -> bool:
    try:
        with np.errstate(under="raise"):
            lifted.completed(values)
    except FloatingPointError:
        return True
    return False
