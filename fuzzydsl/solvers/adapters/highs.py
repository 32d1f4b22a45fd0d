"""HiGHS, for LP, MILP and convex QP."""

from __future__ import annotations

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.adapters.arrays import arrays_of
from fuzzydsl.solvers.adapters.base import Adapter, Answer
from fuzzydsl.solvers.highs.engine import solve_matrix
from fuzzydsl.solvers.pyomo_model import PyomoModel


class Highs(Adapter):
    def solve(self, built: PyomoModel, hint: Floats | None) -> Answer:
        matrix, _ = arrays_of(built.model)
        return Answer(solve_matrix(matrix, time_limit=self.deadline.remaining, options=self.options, hint=hint), matrix)
