"""Atoms and sums at many points at once. Each array has a row for each point."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.program import SPLIT
from fuzzydsl.solvers.reductions.lifting import Functions


def sums_at(rows: SparseRows, points: Floats) -> Floats:
    return points @ rows.dense(points.shape[1]).T


def atom_values(atom: Atom, a: Floats, b: Floats) -> Floats:
    """Its columns, from its first and last arguments."""
    if atom.groups is not None:
        return np.maximum.reduceat(a, atom.groups[:-1], axis=1)
    if atom.operation in SPLIT:
        return np.maximum(np.stack([a, -a], axis=2), 0).reshape(len(a), 2 * atom.count)
    return Functions.of(atom).values(a, b)


def losses_at(program: MatrixProgram, points: Floats) -> Floats:
    losses = points @ program.cost
    if program.squares:
        losses += ((sums_at(program.squares.terms, points) + program.squares.constant) ** 2).sum(axis=1)
    return losses
