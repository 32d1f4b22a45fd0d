"""Solve a program with all of its rows and columns, by the method for its class."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.highs.integer import solve_integer
from fuzzydsl.solvers.highs.linear import solve_linear
from fuzzydsl.solvers.highs.options import Effort
from fuzzydsl.solvers.highs.quadratic import solve_quadratic
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution


def solve_directly(program: MatrixProgram, effort: Effort, hint: Floats | None = None) -> MatrixSolution:
    if program.squares:
        return solve_quadratic(program, effort)
    if program.integer.any():
        return solve_integer(program, effort)
    return solve_linear(program, effort, hint if hint is not None and np.isfinite(hint).all() else None)
