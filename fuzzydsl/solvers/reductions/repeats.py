"""A term that is written twice, as in `exp(x) / (1 + exp(x))`, becomes one column. Its uses can then cancel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import SparseRows
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.reductions.base import Reduction
from fuzzydsl.solvers.reductions.lifting import Functions

_MOST_COLUMNS = 2_000


class SharedTerms(Reduction):
    """`kept` are the columns that stay, and `atoms` those of the reduced program."""

    def __init__(self, program: MatrixProgram, atoms: Sequence[Atom]) -> None:
        self._firsts = firsts = np.arange(count := len(program.cost), dtype=np.int32)
        seen, is_bounded = dict[object, int](), np.isfinite(program.lower) | np.isfinite(program.upper)
        for atom in atoms if count <= _MOST_COLUMNS else ():
            tables = [np.column_stack([self._shared(a.terms).dense(count), a.constant]) + 0.0 for a in atom.arguments]
            own, functions = atom.start + np.arange(atom.count), Functions.of(atom)
            for k in np.flatnonzero(~is_bounded[own]):
                sums = frozenset(table[k].tobytes() for table in tables)
                firsts[own[k]] = seen.setdefault((functions.kinds[k], functions.exponents[k], sums), own[k])
        self.kept = np.flatnonzero(is_kept := firsts == np.arange(count))
        self._firsts, self.atoms = np.searchsorted(self.kept, firsts).astype(np.int32), list[Atom]()
        for atom in atoms:
            if len(own := np.flatnonzero(is_kept[atom.start : atom.start + atom.count])):
                arguments = tuple(
                    Affine(a.problem, self._shared(a.terms), a.constant).take(own) for a in atom.arguments
                )
                start, exponents = (
                    int(self._firsts[atom.start + own[0]]),
                    None if atom.exponents is None else atom.exponents[own],
                )
                self.atoms.append(replace(atom, start=start, count=len(own), arguments=arguments, exponents=exponents))

    def _shared(self, rows: SparseRows) -> SparseRows:
        return rows.with_entries(self._firsts[rows.columns], rows.weights).merged()

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        if len(self.kept) == len(program.cost):
            return program
        lower, upper, integer = (each[self.kept] for each in (program.lower, program.upper, program.integer))
        squares = program.squares and Squares(self._shared(program.squares.terms), program.squares.constant)
        cost, rows = np.bincount(self._firsts, program.cost), self._shared(program.rows)
        return MatrixProgram(cost, rows, program.row_lower, program.row_upper, lower, upper, integer, squares)

    def restore(self, answer: Answer) -> Answer:
        values, ray = answer.values, answer.ray
        ray = ray[self._firsts] if ray is not None and answer.status == "unbounded" else ray
        return replace(answer, values=None if values is None else values[self._firsts], ray=ray)
