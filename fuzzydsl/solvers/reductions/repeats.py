"""A term that is written twice, as in `exp(x) / (1 + exp(x))`, becomes one column. Its uses can then cancel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram, Squares
from fuzzydsl.solvers.reductions.lifting import Functions


def without_repeats(program: MatrixProgram, atoms: Sequence[Atom]) -> tuple[MatrixProgram, list[Atom]]:
    """For a small program. The column of each repeat is left fixed at 0, so a point needs its atoms computed again."""
    firsts, seen, kept = np.arange(len(program.cost), dtype=np.int32), dict[object, int](), []
    is_bounded = np.isfinite(program.lower) | np.isfinite(program.upper)

    def shared(rows: SparseRows) -> SparseRows:
        return rows.with_entries(firsts[rows.columns], rows.weights).merged()

    for atom in atoms:
        arguments = [Affine(each.problem, shared(each.terms), each.constant) for each in atom.arguments]
        tables = [np.column_stack([each.terms.dense(len(firsts)), each.constant]) + 0.0 for each in arguments]
        own, functions = atom.start + np.arange(atom.count), Functions.of(atom)
        for entry in np.flatnonzero(~is_bounded[own]):
            sums = frozenset(table[entry].tobytes() for table in tables)
            firsts[own[entry]] = seen.setdefault((functions.kinds[entry], functions.exponents[entry], sums), own[entry])
        entries = np.flatnonzero(firsts[own] == own)
        for run in filter(len, np.split(entries, np.flatnonzero(np.diff(entries) > 1) + 1)):
            exponents = None if atom.exponents is None else atom.exponents[run]
            taken = tuple(each.take(run) for each in arguments)
            kept.append(replace(atom, start=int(own[run[0]]), count=len(run), arguments=taken, exponents=exponents))
    lower, upper = np.where(firsts == np.arange(len(firsts)), [program.lower, program.upper], 0.0)
    squares = program.squares and Squares(shared(program.squares.terms), program.squares.constant)
    cost = np.bincount(firsts, program.cost, len(firsts))
    return replace(program, cost=cost, rows=shared(program.rows), lower=lower, upper=upper, squares=squares), kept
