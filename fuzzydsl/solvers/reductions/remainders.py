"""Each `n / d` is also `r + (n - r d) / d`. For an `r` that cancels a term, that is bounded better."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.reductions.lifting import Functions


def with_remainders(program: MatrixProgram, atoms: Sequence[Atom]) -> tuple[MatrixProgram, Sequence[Atom]]:
    """With a new product for each remainder, and a row that says so."""
    extended = list(atoms)
    for each in _divisions(atoms, len(program.cost)):
        column, inverse = len(program.cost), Affine.columns(each.rest.problem, np.array([each.inverse]))
        extended.append(replace(each.atom, start=column, count=1, arguments=(each.rest, inverse)))
        program = each.stated_in(program, column, 1.0).with_columns(np.array([-np.inf]), np.array([np.inf]))
    return program, extended


def with_constant_remainders(program: MatrixProgram, atoms: Sequence[Atom]) -> MatrixProgram:
    """Such a remainder needs only a row."""
    for each in _divisions(atoms, len(program.cost)):
        if each.is_constant:
            program = each.stated_in(program, each.inverse, each.rest.constant[0])
    return program


@dataclass(frozen=True)
class _Division:
    atom: Atom
    quotient: int  # the column of n / d
    inverse: int  # that of 1 / d
    ratio: float
    rest: Affine
    is_constant: bool

    def stated_in(self, program: MatrixProgram, column: int, weight: float) -> MatrixProgram:
        """`rest / d` is that multiple of the column."""
        row = SparseRows.uniform(1, 2, np.array([self.quotient, column], dtype=np.int32), np.array([1.0, -weight]))
        return program.with_rows(row.merged(), *np.full((2, 1), self.ratio))


def _divisions(atoms: Sequence[Atom], count: int) -> Iterator[_Division]:
    inverses = {
        atom.start + entry: atom.arguments[0].take(np.array([entry]))
        for atom in atoms
        for entry in np.flatnonzero(Functions.of(atom).exponents == -1).tolist()
    }
    pairs = [
        (atom, entry, [each.take(np.array([entry])) for each in atom.arguments][::order])
        for atom in atoms
        if atom.operation == "product" and inverses
        for entry in range(atom.count)
        for order in (1, -1)
    ]
    for atom, entry, (factor, inverse) in pairs:
        if len(columns := inverse.terms.columns) != 1 or inverse.constant.any() or columns[0] not in inverses:
            continue
        top, bottom = factor * inverse.terms.weights, inverses[columns[0]]
        above, below = (each.terms.dense(count)[0] for each in (top, bottom))
        for ratio in np.unique((above / below)[above * below != 0]).tolist():
            rest, is_constant = (top - bottom * ratio).merged(), np.allclose(above, ratio * below, 1e-15, 0)
            yield _Division(atom, atom.start + entry, int(columns[0]), ratio, rest, is_constant)
