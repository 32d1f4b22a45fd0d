"""A program relaxed to some of its rows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.reductions.base import Reduction


@dataclass(frozen=True)
class RowSubset(Reduction):
    """The rows that are left out get multipliers of 0, so a proof of infeasibility carries over."""

    chosen: Ints
    count: int  # of all rows

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        return program.only_rows(self.chosen)

    def restore(self, answer: Answer) -> Answer:
        def on_all_rows(per_chosen: Floats | None) -> Floats | None:
            return None if per_chosen is None else np.bincount(self.chosen, per_chosen, self.count)

        ray = on_all_rows(answer.ray) if answer.status == "infeasible" else answer.ray
        return replace(answer, row_duals=on_all_rows(answer.row_duals), ray=ray)
