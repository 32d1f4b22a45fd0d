"""Replace the free columns of a QP by orthogonal combinations of them.

Stack the free columns of the squares, the rows and the cost, bring each to length 1, and decompose the result as
`U S V'`. With `x = V S^-1 w` the columns of `w` are those of `U`, however nearly the old ones repeat each other.
A direction whose singular value is lost in rounding changes nothing, and is settled by taking the least norm.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints, SparseRows
from fuzzydsl.solvers.highs.algebra import DENSE_COLUMNS, SINGULAR, only_columns, right_singular
from fuzzydsl.solvers.matrix import MatrixProgram, Squares


@dataclass(frozen=True)
class Whitening:
    """The `kept` columns come first, unchanged, and the `mixed` ones are `basis` times the rest.

    Each row of `idle` is a direction of the mixed columns that is left out.
    """

    kept: Ints
    mixed: Ints
    basis: Floats
    idle: Floats

    @classmethod
    def of(cls, program: MatrixProgram) -> Whitening:
        assert program.squares
        count, free = len(program.cost), np.isinf(program.lower) & np.isinf(program.upper)
        if np.count_nonzero(free) > DENSE_COLUMNS:
            free[:] = False
        kept, mixed = np.flatnonzero(~free), np.flatnonzero(free)
        blocks = [only_columns(rows, mixed, count).dense(len(mixed)) for rows in (program.squares.terms, program.rows)]
        stacked = np.vstack([block / (np.linalg.norm(block) or 1.0) for block in (*blocks, program.cost[None, mixed])])
        lengths = np.linalg.norm(stacked, axis=0)
        lengths[lengths == 0] = 1.0
        values, vectors = right_singular(stacked / lengths)
        rank = np.count_nonzero(values > SINGULAR * values.max(initial=0.0))
        basis = (vectors[:rank] / values[:rank, None] / lengths).T * np.median(lengths if len(lengths) else 1.0)
        return cls(kept, mixed, basis, _echelon(vectors[rank:]) / lengths)

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        assert program.squares
        free = np.full(self.basis.shape[1], np.inf)
        return MatrixProgram(
            np.append(program.cost[self.kept], program.cost[self.mixed] @ self.basis),
            self._transformed(program.rows),
            program.row_lower,
            program.row_upper,
            np.append(program.lower[self.kept], -free),
            np.append(program.upper[self.kept], free),
            np.zeros(len(self.kept) + len(free), dtype=bool),
            Squares(self._transformed(program.squares.terms), program.squares.constant),
        )

    def restore(self, point: Floats, units: Floats) -> Floats:
        """The equivalent point that is shortest in the user's units, which are `units` times these."""
        values = np.empty(len(units))
        values[self.kept], values[self.mixed] = point[: len(self.kept)], self.basis @ point[len(self.kept) :]
        if len(self.idle):
            own = units[self.mixed]
            directions = self.idle / np.linalg.norm(self.idle * own, axis=1, keepdims=True)
            values[self.mixed] -= np.linalg.lstsq((directions * own).T, values[self.mixed] * own)[0] @ directions
        return values

    def _transformed(self, rows: SparseRows) -> SparseRows:
        count = len(self.kept) + len(self.mixed)
        old = only_columns(rows, self.mixed, count).dense(len(self.mixed))
        sums = old @ self.basis
        # What is left over from cancellation would pass for data when the program is scaled again.
        new = SparseRows.from_dense(np.where(np.abs(sums) > 1e-15 * (np.abs(old) @ np.abs(self.basis)), sums, 0.0))
        return only_columns(rows, self.kept, count).plus(new.with_entries(new.columns + len(self.kept), new.weights))


def _echelon(directions: Floats) -> Floats:
    """The same span with exact zeros. A change of units would blow rounding in one column up over the others."""
    directions = directions.copy()
    for index, direction in enumerate(directions):
        pivot = np.abs(direction).argmax()
        unit = direction / direction[pivot]
        directions -= np.outer(directions[:, pivot], unit)
        directions[index] = unit
    return np.where(np.abs(directions) > 1e-11, directions, 0.0)
