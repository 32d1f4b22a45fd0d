"""The root of a variance over n assets is one of n squares, in place of the n^2 products that it was written with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats, SparseRows, offsets_of, runs
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.reductions.base import Reduction
from fuzzydsl.solvers.reductions.cones import Cones, conic_form


class FactoredNorms(Reduction):
    """`atoms` are those of the reduced program, whose squares take new columns."""

    def __init__(self, program: MatrixProgram, atoms: Sequence[Atom], norms: Cones) -> None:
        self._original, self._count, self._added = atoms, len(program.cost), 0
        self._is_product, self.atoms = np.zeros(self._count, dtype=bool), list[Atom]()
        firsts, sizes = norms.offsets[:-1] + 1, np.diff(norms.offsets) - 1
        for atom in atoms:
            if atom.operation == "product":
                self._is_product[atom.start : atom.start + atom.count] = True
            elif atom.operation == "square":
                self.atoms.append(atom)
            else:
                (own, firsts), (counts, sizes) = (np.split(each, [atom.count]) for each in (firsts, sizes))
                entries, start, problem = runs(own, counts), self._count + self._added, atom.arguments[0].problem
                bases = Affine(problem, norms.terms.take(entries), norms.constant[entries])
                sums = SparseRows.units(start + np.arange(len(entries))).grouped(offsets_of(counts))
                self.atoms.append(Atom(atom.origin, "square", start, len(entries), (bases,)))
                self.atoms.append(replace(atom, arguments=(Affine(problem, sums, np.zeros(atom.count)),)))
                self._added += len(entries)

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        lower, upper = (np.where(self._is_product, 0.0, each) for each in (program.lower, program.upper))
        ends = np.full(self._added, np.inf)
        return replace(program, lower=lower, upper=upper).with_columns(-ends, ends)

    def extended(self, values: Floats) -> Floats:
        return with_atoms(self.atoms, np.pad(np.where(self._is_product, 0.0, values), (0, self._added)))

    def restore(self, answer: Answer) -> Answer:
        values, ray = answer.values, answer.ray
        if values is not None:
            # A sum of products can round below 0, so each root keeps the value that its squares give it.
            products = [atom for atom in self._original if atom.operation == "product"]
            values = with_atoms(products, values[: self._count].copy())
        ray = ray[: self._count] if ray is not None and answer.status == "unbounded" else None
        return replace(answer, values=values, ray=ray)


def factored_norms(program: MatrixProgram, atoms: Sequence[Atom]) -> FactoredNorms | None:
    form = conic_form(program, atoms) if any(atom.operation == "product" for atom in atoms) else None
    return None if form is None else FactoredNorms(program, atoms, form.norms)
