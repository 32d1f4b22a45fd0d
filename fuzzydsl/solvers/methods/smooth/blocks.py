"""Independent blocks of a program are searched one by one, which adds their work and does not multiply it.

If only rows link the blocks, they are priced by the best point's multipliers. That point is the global optimum if it
also minimises this Lagrangian.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.algebra import connected
from fuzzydsl.solvers.matrix import MatrixProgram, Squares
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.smooth.boxes import Boxes
from fuzzydsl.solvers.methods.smooth.incumbent import cutoff_of
from fuzzydsl.solvers.methods.smooth.search import LocalSearch
from fuzzydsl.solvers.proofs.intervals import implied_ends

_MOST_COLUMNS, _ROUNDS = 400, 20
_SHARPNESS = 100.0  # of a block's search, since the blocks' objectives may cancel


def prove_by_blocks(search: LocalSearch) -> bool:
    """Improve the best point, and say whether it is now proved to be the global optimum."""
    program, count = search.program, search.lifted.count
    if (best := search.best_point) is None or count > _MOST_COLUMNS:
        return False

    def is_met(bound: float) -> bool:
        found = search.best_point or best
        return abs(found.objective - bound) <= 5 * (found.objective - cutoff_of(search.lifted, found))

    if len(blocks := _blocks(search, program)) > 1:
        values, bound = _minimised(search, program, blocks, best.point[:count])
    elif len(program.rows) and best.stationary and best.duals is not None:
        lagrangian, constant = _priced(search, best.duals[: len(program.rows)])
        values, bound = best.point[:count], _quadratic_bound(search, lagrangian, best.point[:count])
        if not is_met(bound + constant) and len(blocks := _blocks(search, lagrangian)) > 1:
            values, bound = _minimised(search, lagrangian, blocks, values)
        bound += constant
    else:
        return False
    if not search.ended and not np.allclose(values, best.point[:count], 1e-6, 0):
        search.offer(values)
    return is_met(bound)


def _priced(search: LocalSearch, duals: Floats) -> tuple[MatrixProgram, float]:
    """The Lagrangian within the bounds that the rows imply, and its constant."""
    program, lifted = search.program, search.lifted
    limits = np.where(duals > 0, program.row_lower, program.row_upper)
    duals, limits = (np.where(np.isfinite(limits), each, 0.0) for each in (duals, limits))
    cost = program.cost - program.rows.column_sums(duals, lifted.count)
    low, high = implied_ends(lifted, program.integer)
    lower = np.where(lifted.computed | np.isfinite(program.lower), program.lower, low)
    upper = np.where(lifted.computed | np.isfinite(program.upper), program.upper, high)
    priced = replace(program.only_rows(np.arange(0)), cost=cost, lower=lower, upper=upper)
    return priced, float(duals @ limits)


def _quadratic_bound(search: LocalSearch, priced: MatrixProgram, point: Floats) -> float:
    """A quadratic lies above its tangent at the point, less what its lowest curvature takes off within bounds."""
    atoms, count, free = search.task.atoms, len(point), ~search.lifted.computed
    factors = [(atom.arguments[0], atom.arguments[-1], priced.cost[atom.start :][: atom.count]) for atom in atoms]
    if search.lifted.depth > 1 or any(atom.operation not in ("square", "product") for atom in atoms):
        return -np.inf
    form, slopes = np.zeros((count, count)), priced.cost * free
    for left, right, weights in factors:
        a, b = left.terms.dense(count), right.terms.dense(count)
        form += (a.T * weights) @ b
        slopes += (weights * right.at(point)) @ a + (weights * left.at(point)) @ b
    if priced.squares:
        terms = priced.squares.terms.dense(count)
        form, slopes = form + terms.T @ terms, slopes + 2 * priced.squares.residuals(point) @ terms
    below, above = (priced.lower - point)[free], (priced.upper - point)[free]
    reach = np.maximum(-below, above)
    if not np.isfinite(reach).all() or form[~free].any():
        return -np.inf
    curvatures = np.linalg.eigvalsh((form + form.T)[np.ix_(free, free)] * np.outer(reach, reach) / 2)
    fall = np.minimum(slopes[free] * below, slopes[free] * above).sum() + min(curvatures[0], 0.0) * free.sum()
    return priced.objective_at(point) + float(fall)


def _blocks(search: LocalSearch, program: MatrixProgram) -> list[Bools]:
    links = [program.rows, *([program.squares.terms] if program.squares else [])]
    for atom in search.task.atoms:
        own = SparseRows.units(atom.start + np.arange(atom.count))
        links += [own.plus(argument.terms) for argument in atom.arguments]
    groups = connected(SparseRows.stack(links), len(program.cost))
    return [groups == group for group in np.unique(groups)]


def _minimised(search: LocalSearch, program: MatrixProgram, blocks: list[Bools], start: Floats) -> tuple[Floats, float]:
    """The best values found, and a bound, which is minus infinity unless every block is proved."""
    values, bound = start.copy(), 0.0
    for own in blocks:
        block = LocalSearch(_alone(program, own, start, search.lifted.computed), search.task)
        if search.ended or not block.lifted.is_small:
            return values, -np.inf
        if not len(block.lifted):
            try:
                found = solve_within(block.lifted.matrix, search.task.controls)
            except SolverError:
                return values, -np.inf
            if found.status != "optimal" or found.values is None or found.objective is None:
                return values, -np.inf
            values[own], bound = found.values[own], bound + found.objective
        elif block.has_objective:
            block.offer(start, polish=bool(len(block.program.rows)))
            boxes = Boxes(block.lifted, program.integer, block, _SHARPNESS)
            is_proved, best = boxes.search(_ROUNDS), block.best_point
            if block.verdict is not None and len(program.rows) == len(search.program.rows):
                search.verdict = block.verdict if block.verdict.status == "unbounded" else None
            if best is None or not is_proved:
                return values, -np.inf
            values[own], bound = best.point[: len(own)][own], bound + boxes.proved_bound
    return values, bound


def _alone(program: MatrixProgram, own: Bools, values: Floats, computed: Bools) -> MatrixProgram:
    """One block's part of the program. The other variables are fixed at the values."""

    def touching(rows: SparseRows) -> Floats:
        return np.flatnonzero(rows.row_sums(1.0 * own[rows.columns]))

    squares = None
    if program.squares and len(kept := touching(program.squares.terms)):
        squares = Squares(program.squares.terms.take(kept), program.squares.constant[kept])
    lower = np.where(own, program.lower, np.where(computed, -np.inf, values))
    upper = np.where(own, program.upper, np.where(computed, np.inf, values))
    block = program.only_rows(touching(program.rows))
    return replace(block, cost=program.cost * own, lower=lower, upper=upper, squares=squares)
