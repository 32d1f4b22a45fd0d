"""Replace the free columns of a QP, or some columns of an LP, by orthogonal combinations of them.

Stack the free columns of the squares, the rows and the cost, bring each to length 1, and decompose the result as
`U S V'`. With `x = V S^-1 w` the columns of `w` are those of `U`, however nearly the old ones repeat each other.
A direction whose singular value is lost in rounding changes nothing, and is settled by taking the least norm.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.algebra import SINGULAR, magnitudes, only_columns, right_singular
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.reductions.base import Reduction

_DELICATE = 1e10  # the condition number from which the original columns may be unable to express an answer


class CollinearError(SolverError):
    def __init__(self) -> None:
        super().__init__(
            "some columns so nearly repeat others that rounding would spoil the optimum",
            help="centre the column before taking its powers or products, as in `(year - 2000)^2`, "
            "or drop a column that the others determine",
        )


@dataclass(frozen=True)
class Whitening(Reduction):
    """The `kept` columns come first, unchanged, and the `mixed` ones are `basis` times the rest.

    Each row of `idle` is a direction of the mixed columns that is left out. The user's units are `units` times these.
    """

    kept: Ints
    mixed: Ints
    basis: Floats
    idle: Floats
    units: Floats
    condition: float
    # Successive powers of a column far from 0 have singular values that fall in equal ratios. So where the columns of
    # an idle direction are nearly dependent in another way too, that direction may be real and lost in rounding.
    doubtful: bool

    @classmethod
    def of(cls, program: MatrixProgram, units: Floats, mixed: Ints) -> Whitening:
        """The `mixed` columns lose their bounds."""
        count, parts = len(program.cost), [*([program.squares.terms] if program.squares else []), program.rows]
        kept = np.delete(np.arange(count), mixed)
        blocks = [only_columns(rows, mixed, count).dense(len(mixed)) for rows in parts]
        stacked = np.vstack([block / (np.linalg.norm(block) or 1.0) for block in (*blocks, program.cost[None, mixed])])
        lengths = np.linalg.norm(stacked, axis=0)
        lengths[lengths == 0] = 1.0
        values, vectors = right_singular(stacked / lengths)
        rank = np.count_nonzero(values > SINGULAR * values.max(initial=0.0))
        basis = (vectors[:rank] / values[:rank, None] / lengths).T * np.median(lengths if len(lengths) else 1.0)
        condition = float(values[0] / values[rank - 1]) if rank else 1.0
        involved = np.abs(vectors[rank:]).max(axis=0, initial=0.0) > 1e-6
        among = right_singular((stacked / lengths)[:, involved])[0] if involved.any() else np.ones(1)
        doubtful = bool(((among > SINGULAR * among[0]) & (among < SINGULAR**0.5 * among[0])).any())
        return cls(kept, mixed, basis, _echelon(vectors[rank:]) / lengths, units, condition, doubtful)

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        free, squares = np.full(self.basis.shape[1], np.inf), program.squares
        return MatrixProgram(
            np.append(program.cost[self.kept], program.cost[self.mixed] @ self.basis),
            self._transformed(program.rows),
            program.row_lower,
            program.row_upper,
            np.append(program.lower[self.kept], -free),
            np.append(program.upper[self.kept], free),
            np.pad(program.integer[self.kept], (0, len(free))),
            squares and Squares(self._transformed(squares.terms), squares.constant),
        )

    def restore(self, answer: Answer) -> Answer:
        """Of the equivalent points, the one that is shortest in the user's units."""
        if answer.values is None:
            is_of_columns = answer.ray is not None and answer.status == "unbounded"
            return replace(answer, ray=self._unmixed(np.asarray(answer.ray))) if is_of_columns else answer
        values = self._unmixed(answer.values)
        if len(self.idle):
            own = self.units[self.mixed]
            directions = self.idle / np.linalg.norm(self.idle * own, axis=1, keepdims=True)
            values[self.mixed] -= np.linalg.lstsq((directions * own).T, values[self.mixed] * own)[0] @ directions
        return replace(answer, values=values, ray=None)

    def require_precision(self, program: MatrixProgram, answer: Answer) -> None:
        """Refuse an optimum whose terms cancel so far, in the original columns, that rounding spoils the residuals."""
        if not (self.doubtful or self.condition > _DELICATE) or (values := self.restore(answer).values) is None:
            return
        assert program.squares
        squares = program.squares
        rounding = 2e-16 * np.linalg.norm(magnitudes(squares.terms).dot(np.abs(values)))
        misfit, slight = np.linalg.norm(squares.residuals(values)), 1e-7 * np.linalg.norm(squares.constant)
        if rounding > 1e-4 * misfit + slight or (self.doubtful and misfit > slight):
            raise CollinearError

    def _unmixed(self, point: Floats) -> Floats:
        values = np.empty(len(self.units))
        values[self.kept], values[self.mixed] = point[: len(self.kept)], self.basis @ point[len(self.kept) :]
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
