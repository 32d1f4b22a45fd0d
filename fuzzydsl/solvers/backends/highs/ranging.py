"""Many LPs over one region, each started from the basis of the last."""

from __future__ import annotations

from dataclasses import replace

import highspy
import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.solvers.backends.highs.runner import pass_program
from fuzzydsl.solvers.matrix import MatrixProgram

_Status = highspy.HighsModelStatus


class Region:
    """A feasible region, whose bounds may change between the solves."""

    def __init__(self, program: MatrixProgram) -> None:
        self._highs = highspy.Highs()
        for name, value in {"output_flag": False, "presolve": "off", "simplex_strategy": 4}.items():  # primal simplex
            self._highs.setOptionValue(name, value)
        pass_program(self._highs, replace(program, cost=np.zeros(len(program.cost))))

    def set_bounds(self, column: int, lower: float, upper: float) -> None:
        self._highs.changeColBounds(column, lower, upper)

    def minimum(self, columns: Ints, weights: Floats) -> float:
        """Of a linear function. NaN if the solver fails."""
        highs, size = self._highs, np.abs(weights).max()
        highs.changeColsCost(len(columns), columns.astype(np.int32), weights / size)
        highs.run()
        status, value = highs.getModelStatus(), highs.getObjectiveValue() * size
        highs.changeColsCost(len(columns), columns.astype(np.int32), np.zeros(len(columns)))
        is_unbounded = status in (_Status.kUnbounded, _Status.kUnboundedOrInfeasible)
        return value if status == _Status.kOptimal else -np.inf if is_unbounded else np.nan
