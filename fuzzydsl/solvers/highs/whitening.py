"""Replace the free columns of a small QP by orthogonal combinations of them.

Stack the free columns of the squares, the rows and the cost, bring each to length 1, and decompose the result as
`U S V'`. With `x = V S^-1 w` the columns of `w` are those of `U`, however nearly the old ones repeat each other.
A direction whose singular value is lost in rounding changes nothing, and is settled by taking the least norm.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram, Squares

SINGULAR = 1e-10


@dataclass(frozen=True)
class Whitening:
    """`x = basis w`. The bounded columns come first in `w`, unchanged. Each row of `idle` is a direction left out."""

    bounded: Bools
    basis: Floats
    idle: Floats

    @classmethod
    def of(cls, program: MatrixProgram) -> Whitening:
        assert program.squares
        count, bounded = len(program.cost), np.isfinite(program.lower) | np.isfinite(program.upper)
        blocks = [program.squares.terms.dense(count), program.rows.dense(count), program.cost[None]]
        blocks = [block[:, ~bounded] / (np.linalg.norm(block[:, ~bounded]) or 1.0) for block in blocks]
        stacked = np.vstack(blocks)
        lengths = np.linalg.norm(stacked, axis=0)
        lengths[lengths == 0] = 1.0
        values, vectors = right_singular(stacked / lengths)
        rank = np.count_nonzero(values > SINGULAR * values.max(initial=0.0))
        kept = (vectors[:rank] / values[:rank, None]) / lengths
        units = np.eye(count)
        combined = units[:, ~bounded] @ kept.T * np.median(lengths if len(lengths) else 1.0)
        idle = _echelon(vectors[rank:]) / lengths @ units[~bounded]
        return cls(bounded, np.hstack([units[:, bounded], combined]), idle)

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        assert program.squares
        count, size = self.basis.shape
        free = np.full(size - np.count_nonzero(self.bounded), np.inf)
        return MatrixProgram(
            program.cost @ self.basis,
            product(program.rows.dense(count), self.basis),
            program.row_lower,
            program.row_upper,
            np.append(program.lower[self.bounded], -free),
            np.append(program.upper[self.bounded], free),
            np.zeros(size, dtype=bool),
            Squares(product(program.squares.terms.dense(count), self.basis), program.squares.constant),
        )

    def least_norm(self, values: Floats, units: Floats) -> Floats:
        """The shortest of the equivalent points, for `values` that are in the user's units: `units` times ours."""
        if not len(self.idle):
            return values
        directions = (self.idle * units).T
        directions = directions / np.linalg.norm(directions, axis=0)
        return values - directions @ np.linalg.lstsq(directions, values)[0]


def product(left: Floats, right: Floats) -> SparseRows:
    """A matrix product, without the entries that are only left over from cancellation."""
    sums = left @ right
    return SparseRows.from_dense(np.where(np.abs(sums) > 1e-15 * (np.abs(left) @ np.abs(right)), sums, 0.0))


def right_singular(matrix: Floats) -> tuple[Floats, Floats]:
    """The singular values, and a full square of right singular vectors as rows."""
    _, values, vectors = np.linalg.svd(matrix, full_matrices=len(matrix) < matrix.shape[1])
    return values, vectors


def _echelon(directions: Floats) -> Floats:
    """The same span with exact zeros. A change of units would blow rounding in one column up over the others."""
    directions = directions.copy()
    for index, direction in enumerate(directions):
        pivot = np.abs(direction).argmax()
        unit = direction / direction[pivot]
        directions -= np.outer(directions[:, pivot], unit)
        directions[index] = unit
    return np.where(np.abs(directions) > 1e-11, directions, 0.0)
