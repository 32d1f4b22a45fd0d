"""Try every point of a small nonlinear program whose variables are all integers. No solver is then relied on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import PIECEWISE, Atom
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.batches import function_of, losses_at, sums_at
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, best_of
from fuzzydsl.solvers.program import atom_columns
from fuzzydsl.solvers.reductions.lifting import Functions

_MOST_NUMBERS = 2_000_000  # points times columns and rows
_ROUNDING = 1e-14  # of a row's terms


def grid_of(program: MatrixProgram, atoms: Sequence[Atom], slices: int = 1) -> tuple[Floats, Floats, Bools] | None:
    """Whole bounds, and the columns that vary. None if there are too many points, or a continuous variable."""
    lower, upper = program.whole_bounds()
    is_free = lower < upper
    for atom in atoms:
        is_free[atom_columns(atom)] = False
    sizes, squared = (upper - lower + 1)[is_free], len(program.squares.terms) if program.squares else 0
    most = slices * _MOST_NUMBERS / (len(is_free) + len(program.rows) + squared)
    is_small = is_free.any() and program.integer[is_free].all() and np.log(sizes).sum() <= np.log(most)
    return (lower, upper, is_free) if is_small else None


def whole_choices(program: MatrixProgram) -> Floats | None:
    """A point for each choice of the integers that their own rows allow, with 0 elsewhere. None for a large grid."""
    is_own = magnitudes(program.rows).dot(1.0 * ~program.integer) == 0
    lower, upper = np.where(program.integer, [program.lower, program.upper], 0.0)
    own = replace(program.only_rows(np.flatnonzero(is_own)), lower=lower, upper=upper)
    if (grid := grid_of(own, ())) is None:
        return None
    points = _points_of(*grid)
    return points[_holds(own, points, 0.0)]


def _points_of(lower: Floats, upper: Floats, is_free: Bools) -> Floats:
    sizes = (upper - lower + 1)[is_free]
    points = np.tile(np.nan_to_num(lower, neginf=0.0), (int(sizes.prod()), 1))
    points[:, is_free] += np.indices(tuple(sizes.astype(int))).reshape(len(sizes), -1).T
    return points


def _holds(program: MatrixProgram, points: Floats, lost: Floats | float) -> Bools:
    activity = sums_at(program.rows, points)
    room = _ROUNDING * sums_at(magnitudes(program.rows), np.abs(points) + lost)
    return np.asarray(((program.row_lower - room <= activity) & (activity <= program.row_upper + room)).all(axis=1))


def solve_by_enumeration(program: MatrixProgram, atoms: Sequence[Atom], hint: Floats | None) -> Answer | None:
    """The best point of the grid, if there is one. Of equal optima, the nearest to the hint is taken."""
    if (grid := grid_of(program, atoms)) is None:
        return None
    lower, upper, is_free = grid
    points, is_piece = _points_of(*grid), np.zeros(len(lower), dtype=bool)
    lost = np.zeros_like(points)  # the size of the terms that may have cancelled inside an atom
    for atom in atoms:
        a, b = (sums_at(atom.arguments[k].terms, points) + atom.arguments[k].constant for k in (0, -1))
        terms, others = (sums_at(magnitudes(atom.arguments[k].terms), np.abs(points) + lost) for k in (0, -1))
        a[np.abs(a) <= _ROUNDING * terms], b[np.abs(b) <= _ROUNDING * others] = 0.0, 0.0
        points[:, atom_columns(atom)] = function_of(atom)(a, b)
        if atom.operation in PIECEWISE:
            is_piece[atom_columns(atom)] = True
            lost[:, atom_columns(atom)] = (
                terms.repeat(2, axis=1) if atom.groups is None else function_of(atom)(terms, terms)
            )
        else:
            slopes = np.nan_to_num(np.abs(Functions.of(atom).slopes(a, b)), posinf=0.0)  # a root of 0 is exact
            lost[:, atom_columns(atom)] = 0.1 * (terms * slopes + (atom.operation == "product") * others * np.abs(a))
        if atom.operation == "exp" and np.isinf(points).any():
            return None  # such a point is not undefined
        is_defined = np.isfinite(points).all(axis=1)
        points, lost = points[is_defined], lost[is_defined]
    points = points[_holds(program, points, lost) & (((lower <= points) & (points <= upper)) | is_piece).all(axis=1)]
    if not len(points):
        return Answer("infeasible")
    losses = losses_at(program, points)
    best = points[losses == losses.min()]
    distances = np.zeros(1) if hint is None else np.nansum(np.abs(best - hint)[:, is_free], axis=1)
    return Answer("optimal", best[distances.argmin()], float(losses.min()))


def solve_in_slices(
    program: MatrixProgram, atoms: Sequence[Atom], hint: Floats | None, controls: Controls, slices: int
) -> Answer | None:
    """The same for a grid up to so many times larger, which is halved until it fits in memory."""
    if (grid := grid_of(program, atoms, slices)) is None or grid_of(program, atoms) is not None:
        return solve_by_enumeration(program, atoms, hint)
    if not controls.seconds_left:
        return Answer("limit")
    lower, upper, is_free = grid
    column, above, below = np.where(is_free, upper - lower, 0).argmax(), lower.copy(), upper.copy()
    below[column] = (lower[column] + upper[column]) // 2
    above[column] = below[column] + 1
    answers = []
    for half in (replace(program, upper=below), replace(program, lower=above)):
        if (found := solve_in_slices(half, atoms, hint, controls, slices)) is None:
            return None
        answers.append(found)
    return best_of(program, answers)
