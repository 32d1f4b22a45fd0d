"""HiGHS, for LP, MILP and convex QP."""

from __future__ import annotations

from dataclasses import replace

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.arrays import matrix_of
from fuzzydsl.solvers.backends.base import Backend
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.methods.dispatch import solve_matrix
from fuzzydsl.solvers.program import Program


class Highs(Backend):
    tie, noise = 1e-11, 1e-14
    classes = ("LP", "MILP", "QP")

    def solve(self, program: Program, hint: Floats | None) -> Answer:
        matrix = matrix_of(program)
        found = solve_matrix(matrix, time_limit=self.deadline.remaining, options=self.options, hint=hint)
        return replace(found, matrix=matrix)
