"""Shrink a big M to what the other terms of its row can reach, so that a binary within tolerance of 0 lets little by.

The reach follows from the bounds that the rows imply, and that the objective does once a point is known.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.proofs.propagation import implied_bounds
from fuzzydsl.solvers.reductions.base import Reduction

_ROOM = 1e-12  # of a row's terms, for rounding
_WORTHWHILE = 16  # the least factor by which a weight shrinks


@dataclass(frozen=True)
class TightenedCoefficients(Reduction):
    """No point is gained, and none is lost that is below the cutoff."""

    weights: Floats
    shifts: Floats  # of the rows' limits

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        rows = program.rows.with_entries(program.rows.columns, self.weights)
        lower, upper = program.row_lower + self.shifts, program.row_upper + self.shifts
        return replace(program, rows=rows, row_lower=lower, row_upper=upper)

    def restore(self, answer: Answer) -> Answer:
        return answer


def tighten_coefficients(program: MatrixProgram, cutoff: float) -> TightenedCoefficients | None:
    lower, upper = implied_bounds(program, cutoff)
    # Each row with one limit is read as `<=`. One with two gets no sign, and stays as it is.
    signs = 1.0 * np.isinf(program.row_lower) * np.isfinite(program.row_upper)
    signs -= np.isfinite(program.row_lower) * np.isinf(program.row_upper)
    rows = program.rows.scaled(signs)
    limits = np.where(signs > 0, program.row_upper, np.where(signs < 0, -program.row_lower, 0.0))
    is_binary = program.integer & (program.lower == 0) & (program.upper == 1)
    ends = np.where(
        rows.weights > 0, np.where(is_binary, 1, upper)[rows.columns], np.where(is_binary, 0, lower)[rows.columns]
    )
    greatest = rows.weights * np.where(rows.weights == 0, 0.0, ends)
    excess = rows.row_sums(greatest) - limits + _ROOM * (rows.row_sums(np.abs(greatest)) + np.abs(limits))
    # A power of two, so that the shift of the limit adds no rounding of its own.
    reach = rows.spread(np.exp2(np.ceil(np.log2(np.where(excess > 0, excess, np.inf)))))
    shrinks = is_binary[rows.columns] & (np.abs(rows.weights) >= _WORTHWHILE * reach)
    if not shrinks.any():
        return None
    weights = np.where(shrinks, np.copysign(reach, program.rows.weights), program.rows.weights)
    return TightenedCoefficients(weights, rows.row_sums((weights - program.rows.weights) * (rows.weights > 0)))
