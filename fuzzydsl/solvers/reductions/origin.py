"""Count variables from a far origin, such as a date in seconds, where the terms read only their last digits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.algebra import DENSE_COLUMNS, magnitudes
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.reductions.base import Reduction

_FAR = 1e4


@dataclass(frozen=True)
class Translation(Reduction):
    program: MatrixProgram
    original: Sequence[Atom]
    origin: Floats  # whole numbers, and 0 for the atoms' columns

    @property
    def atoms(self) -> list[Atom]:
        return [
            replace(atom, arguments=tuple(each + each.terms.dot(self.origin) for each in atom.arguments))
            for atom in self.original
        ]

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        taken, squares = program.rows.dot(self.origin), program.squares
        return replace(
            program,
            row_lower=program.row_lower - taken,
            row_upper=program.row_upper - taken,
            lower=program.lower - self.origin,
            upper=program.upper - self.origin,
            squares=squares and Squares(squares.terms, squares.residuals(self.origin)),
        )

    def restore(self, answer: Answer) -> Answer:
        bound = None if answer.bound is None else answer.bound + float(self.program.cost @ self.origin)
        if answer.values is None:
            return replace(answer, bound=bound)
        values = with_atoms(self.original, answer.values + self.origin)
        if not np.isfinite(values).all():  # it was nearer to a pole than floats can tell
            return Answer("limit", bound=bound)
        return replace(answer, values=values, objective=self.program.objective_at(values), bound=bound)


def translation(program: MatrixProgram, atoms: Sequence[Atom], point: Floats | None) -> Translation | None:
    """To the point or, without one, to where the arguments are least. None unless an argument's terms cancel there."""
    count, is_variable = len(program.cost), np.ones(len(program.cost), dtype=bool)
    sums = [(each.terms, each.constant) for atom in atoms for each in atom.arguments]
    sums += [(program.squares.terms, program.squares.constant)] if program.squares else []
    if not sums or (point is None and count > DENSE_COLUMNS):
        return None
    for atom in atoms:
        is_variable[atom.start : atom.start + atom.count] = False
    terms, constant = SparseRows.stack([each[0] for each in sums]), np.concatenate([each[1] for each in sums])
    plain = np.flatnonzero(magnitudes(terms).dot(1.0 * ~is_variable) == 0)
    terms, constant = terms.take(plain), constant[plain]
    if point is None:
        point = np.clip(np.linalg.lstsq(terms.dense(count), -constant, rcond=None)[0], program.lower, program.upper)
    origin = np.where(is_variable & (np.abs(point) > _FAR), point.round(), 0.0)
    cancels = _FAR * np.abs(terms.dot(origin) + constant) < magnitudes(terms).dot(np.abs(origin))
    return Translation(program, atoms, origin) if cancels.any() else None
