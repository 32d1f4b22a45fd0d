"""Which of two points is better, priority by priority, whatever an objective's unit or origin.

Only the columns in which the points differ count. Each is uncertain by a share of its size, or not at all if it is an
integer, and two losses tie if that error explains their difference.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.backends.base import Backend
from fuzzydsl.solvers.program import Program, ProgramObjective

# The optimum of each priority solved. None stands for a priority that is unbounded.
Optima = Sequence[Floats | None]

_ROUNDING, _MOST_NOISE = 1e-15, 1e-7
_QUADRATIC_TIE, _QUADRATIC_SPREAD = 1e-9, 1e-12


class LexicographicOrder:
    def __init__(self, program: Program, backend: Backend) -> None:
        self._priorities, self._integer, self._noise = program.priorities, program.integer, backend.noise
        self.faint: set[ProgramObjective] = set()  # so tiny that noise would make all their values tie
        self._tie = backend.tie if program.problem_class in ("LP", "MILP") else max(backend.tie, _QUADRATIC_TIE)
        self._spread = _QUADRATIC_SPREAD if program.problem_class in ("QP", "MIQP") else _ROUNDING

    def order(self, optima: Optima, others: Optima) -> int:
        """The optima's order: -1 if they are better, 1 if worse, 0 if they tie on the priorities that both have."""
        return next((int(np.sign(excess)) for excess in self.excesses(optima, others) if abs(excess) > 1), 0)

    def excesses(self, optima: Optima, others: Optima) -> list[float]:
        """By how many times its possible error each priority's loss exceeds the other's."""
        return [self._excess(*each) for each in zip(self._priorities, optima, others, strict=False)]

    def _excess(self, priority: ProgramObjective, point: Floats | None, other: Floats | None) -> float:
        if point is None or other is None:
            return 0.0 if point is other else -np.inf if point is None else np.inf
        point, other = point[: len(self._integer)], other[: len(self._integer)]
        sizes = np.maximum(np.abs(point), np.abs(other))
        # Solving for a column spreads the rounding of the large ones to it.
        noise = (priority not in self.faint) * (self._noise + min(self._spread * sizes.max(initial=0.0), _MOST_NOISE))
        column_errors = (point != other) * np.where(self._integer, _ROUNDING * sizes, self._tie * sizes + noise)
        excess = priority.sign * priority.value.terms.dot(point - other)[0]
        error = magnitudes(priority.value.terms).dot(column_errors)[0]
        if priority.squares is not None:
            residuals = np.array([priority.squares.at(point), priority.squares.at(other)])
            shifts = magnitudes(priority.squares.terms).dot(column_errors)
            excess += priority.squares.terms.dot(point - other) @ residuals.sum(axis=0)
            error += shifts @ (np.abs(residuals).sum(axis=0) + shifts)
        return float(excess / error) if error else 0.0
