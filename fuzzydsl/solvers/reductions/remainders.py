"""Each `n / d` is also `r + (n - r d) / d`. For an `r` that cancels a term, that is bounded better."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.reductions.lifting import Functions


def with_remainders(
    program: MatrixProgram, atoms: Sequence[Atom], only_rows: bool = False
) -> tuple[MatrixProgram, Sequence[Atom]]:
    """With rows that say so. A remainder that holds variables takes a new product, unless `only_rows` are wanted."""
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
        top, bottom, count = factor * inverse.terms.weights, inverses[columns[0]], len(program.cost)
        above, below = (each.terms.dense(count)[0] for each in (top, bottom))
        for ratio in np.unique((above / below)[above * below != 0]).tolist():
            rest = (top - bottom * ratio).merged()
            if only_rows and not np.allclose(above, ratio * below, 1e-15, 0):
                continue
            column, weight = (columns[0], rest.constant[0]) if only_rows else (len(program.cost), 1.0)
            both = np.array([atom.start + entry, column], dtype=np.int32)
            row = SparseRows.uniform(1, 2, both, np.array([1.0, -weight])).merged()
            program = program.with_rows(row, *np.full((2, 1), ratio))
            if not only_rows:
                arguments = rest, Affine.columns(top.problem, columns)
                atoms = [*atoms, replace(atom, start=len(program.cost), count=1, arguments=arguments)]
                program = program.with_columns(np.array([-np.inf]), np.array([np.inf]))
    return program, atoms
