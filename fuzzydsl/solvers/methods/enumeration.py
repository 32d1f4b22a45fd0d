"""Try every point of a small nonlinear program whose variables are all integers. No solver is then relied on."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.reductions.lifting import Functions

_MOST_NUMBERS = 2_000_000  # points times columns and rows
_ROUNDING = 1e-14  # of a row's terms


def solve_by_enumeration(program: MatrixProgram, atoms: Sequence[Atom], hint: Floats | None) -> Answer | None:
    """The best of all whole points, whose bounds are whole. None if there are too many, or a continuous variable.

    Of equal optima, the nearest to the hint is taken.
    """
    is_free = program.lower < program.upper
    for atom in atoms:
        is_free[atom.start : atom.start + atom.count] = False
    sizes, squared = (program.upper - program.lower + 1)[is_free], len(program.squares.terms) if program.squares else 0
    most = _MOST_NUMBERS / (len(is_free) + len(program.rows) + squared)
    if not is_free.any() or not program.integer[is_free].all() or np.log(sizes).sum() > np.log(most):
        return None
    points = np.tile(np.nan_to_num(program.lower, neginf=0.0), (int(sizes.prod()), 1))
    points[:, is_free] += np.indices(tuple(sizes.astype(int))).reshape(len(sizes), -1).T
    for atom in atoms:
        functions = Functions.of(atom)
        a, b = (_at(atom.arguments[k].terms, points) + atom.arguments[k].constant for k in (0, -1))
        noise = _ROUNDING * _at(magnitudes(atom.arguments[0].terms), np.abs(points))
        a[np.abs(a) <= noise] = 0.0
        for k in range(atom.count):
            entry = Functions(np.full(len(a), functions.kinds[k]), np.full(len(a), functions.exponents[k]))
            points[:, atom.start + k] = entry.values(a[:, k], b[:, k])
        if atom.operation == "exp" and np.isinf(points).any():
            return None  # such a point is not undefined
        points = points[np.isfinite(points).all(axis=1)]
    activity, room = _at(program.rows, points), _ROUNDING * _at(magnitudes(program.rows), np.abs(points))
    holds = ((program.row_lower - room <= activity) & (activity <= program.row_upper + room)).all(axis=1)
    points = points[holds & ((program.lower <= points) & (points <= program.upper)).all(axis=1)]
    if not len(points):
        return Answer("infeasible")
    losses = points @ program.cost
    if program.squares:
        losses += ((_at(program.squares.terms, points) + program.squares.constant) ** 2).sum(axis=1)
    best = points[losses == losses.min()]
    distances = np.zeros(1) if hint is None else np.nansum(np.abs(best - hint)[:, is_free], axis=1)
    return Answer("optimal", best[distances.argmin()], float(losses.min()))


def _at(rows: SparseRows, points: Floats) -> Floats:
    return points @ rows.dense(points.shape[1]).T
