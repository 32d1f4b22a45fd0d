"""Solve a program with all of its rows and columns, by the method for its class."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.integer import solve_integer
from fuzzydsl.solvers.methods.linear import solve_linear
from fuzzydsl.solvers.methods.quadratic import solve_quadratic


def solve_directly(program: MatrixProgram, controls: Controls, hint: Floats | None = None) -> Answer:
    if program.squares:
        return solve_quadratic(program, controls)
    if program.integer.any():
        return solve_integer(program, controls, hint)
    return solve_linear(program, controls, hint if hint is not None and np.isfinite(hint).all() else None)
