"""Reductions of a MILP: limits moved in to values that integers can reach, and the LP left once they are fixed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.algebra import magnitudes, only_columns
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.proofs.whole_numbers import steps_of, steps_within
from fuzzydsl.solvers.reductions.base import Reduction


class RoundedLimits(Reduction):
    """`2 x + 4 y <= 7` becomes `2 x + 4 y <= 6`. Limits that cross, as for `2 x = 2 y + 1`, prove infeasibility."""

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        rows = _inwards(program.row_lower, program.row_upper, steps_of(program.rows, program.integer))
        lower, upper = _inwards(program.lower, program.upper, 1.0 * program.integer)
        return replace(program, row_lower=rows[0], row_upper=rows[1], lower=lower, upper=upper)

    def restore(self, answer: Answer) -> Answer:
        # Multipliers of the rounded rows prove nothing about the original ones.
        return replace(answer, row_duals=None, ray=answer.ray if answer.status == "unbounded" else None)


def _inwards(lower: Floats, upper: Floats, steps: Floats) -> tuple[Floats, Floats]:
    units = np.where(steps > 0, steps, 1.0)
    least, most = 0.0 - steps_within(-lower, units) * units, steps_within(upper, units) * units
    return np.where(steps > 0, least, lower), np.where(steps > 0, most, upper)


@dataclass(frozen=True)
class FixedIntegers(Reduction):
    """The integers' terms move into the limits, so that a tolerance is relative to the continuous terms alone.

    With `lenient`, each row is widened by what rounding may have done to its limit.
    """

    program: MatrixProgram
    values: Floats
    lenient: bool = False

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        whole, free = np.where(program.integer, self.values, 0.0), np.flatnonzero(~program.integer)
        taken, sizes = program.rows.dot(whole), magnitudes(program.rows)
        rounding = 1e-14 * sizes.dot(np.abs(whole))
        rows = only_columns(program.rows, free, len(whole))
        # A row with no column left has no solver's tolerance to cover a limit such as `1000000.3 - 1000000`.
        room = np.where(rows.counts > 0, self.lenient * rounding, rounding + 1e-9 * _least_weights(program))
        lower, upper = (
            np.where(np.abs(limit - taken) <= rounding / 10, 0.0, limit - taken)
            for limit in (program.row_lower, program.row_upper)
        )
        bounds = program.lower[free], program.upper[free]
        return MatrixProgram(program.cost[free], rows, lower - room, upper + room, *bounds, program.integer[free])

    def restore(self, answer: Answer) -> Answer:
        def spread(free: Floats | None, whole: Floats) -> Floats | None:
            if free is None:
                return None
            whole = whole.copy()
            whole[~self.program.integer] = free
            return whole

        ray = spread(answer.ray, np.zeros(len(self.values))) if answer.status == "unbounded" else None
        return Answer(answer.status, spread(answer.values, self.values), ray=ray)


def _least_weights(program: MatrixProgram) -> Floats:
    """Of each row, and at most 1."""
    rows, least = program.rows, np.ones(len(program.rows))
    filled = rows.counts > 0
    least[filled] = np.minimum.reduceat(np.abs(rows.weights), rows.starts[:-1][filled])
    return np.minimum(least, 1.0)
