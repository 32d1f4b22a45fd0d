"""Atoms and sums at many points at once. Each array has a row for each point."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.program import SPLIT, atom_columns
from fuzzydsl.solvers.reductions.lifting import Functions


def sums_at(rows: SparseRows, points: Floats) -> Floats:
    return points @ rows.dense(points.shape[1]).T


def completion(atoms: Sequence[Atom], count: int) -> Callable[[Floats], None]:
    """A function that works out the atoms' columns in place. Each argument is made dense only once."""

    def summing(argument: Affine) -> Callable[[Floats], Floats]:
        read = np.unique(argument.terms.columns)
        weights = argument.terms.dense(count)[:, read].T
        return lambda points: points[:, read] @ weights + argument.constant

    steps = [(atom_columns(atom), function_of(atom), [summing(each) for each in atom.arguments]) for atom in atoms]

    def complete(points: Floats) -> None:
        for columns, function, arguments in steps:
            sums = [argument(points) for argument in arguments]
            points[:, columns] = function(sums[0], sums[-1])

    return complete


def function_of(atom: Atom) -> Callable[[Floats, Floats], Floats]:
    """From its first and last arguments to its columns."""
    if (groups := atom.groups) is not None:
        return lambda a, _: np.maximum.reduceat(a, groups[:-1], axis=1)
    if atom.operation in SPLIT:
        return lambda a, _: np.maximum(np.stack([a, -a], axis=2), 0).reshape(len(a), 2 * atom.count)
    return Functions.of(atom).values


def losses_at(program: MatrixProgram, points: Floats) -> Floats:
    losses = points @ program.cost
    if program.squares:
        losses += ((sums_at(program.squares.terms, points) + program.squares.constant) ** 2).sum(axis=1)
    return losses
