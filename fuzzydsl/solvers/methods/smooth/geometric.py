"""A geometric program, whose terms are products of powers of positive variables, is convex in their logarithms.

A row counts if it holds a sum of such terms below one other. Leaving out the rest gives a relaxation, which settles
the program if it is infeasible, or if a checked point meets its bound.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.smooth.convex import solve_convex
from fuzzydsl.solvers.methods.smooth.search import LocalSearch
from fuzzydsl.solvers.reductions.lifting import TRANSCENDENTAL, Functions
from fuzzydsl.solvers.reductions.scaling import Scaling

_MOST_COLUMNS, _MOST_ROWS = 600, 600
_CLOSED = 5e-7

# A monomial is held as its logarithm: the exponents of the variables, that of the objective's value, and a constant.


def solve_geometric(search: LocalSearch, hint: Floats | None) -> Answer | None:
    """None for another form, or if the relaxation does not settle it."""
    program, task, free = search.program, search.task, ~search.lifted.computed
    if len(free) > _MOST_COLUMNS or len(program.rows) > _MOST_ROWS or (program.lower[free] < 0).any():
        return None
    if np.isfinite([program.lower[~free], program.upper[~free]]).any():
        return None
    if (monomials := _monomials(task.atoms, free)) is None:
        return None
    logs, signs = monomials
    program = Scaling(np.ones(len(program.rows)), signs, 1.0).apply(program)  # in which every column is positive
    if (objective := _objective(program, logs)) is None:
        return None
    sums, is_exact = _posynomials(program, logs)
    is_positive = np.append(program.lower[free] > 0, True) | (logs[:, :-1] < 0).any(axis=0)
    sign = -1 if (program.cost < 0).any() else 1
    if not (program.upper[free] > 0).all() or not _positive(is_positive, [*sums, objective]):
        return None
    shares = [terms - ceiling for terms, ceiling in (*sums, objective)]
    relaxed, atom = _in_logarithms(shares, program.lower[free], program.upper[free], task.atoms[0])
    convex = LocalSearch(relaxed, replace(task, atoms=[atom], sample=np.zeros(len(relaxed.cost))))
    found, least = solve_convex(convex, None), convex.best_point
    if found.status == "infeasible" and _positive(is_positive, sums):
        return found
    if found.status == "unbounded" and found.ray is not None and sign < 0 and is_exact:
        ray, moves = np.zeros(len(free)), found.ray[: free.sum()]
        ray[free] = np.maximum(moves, 0.0) if (moves > 0).any() else moves
        return Answer("unbounded", ray=ray)
    if found.status != "optimal" or found.receding or least is None:
        return None
    values = signs * np.exp(logs @ np.append(least.point[: logs.shape[1] - 1], 1.0))
    for start in (hint, values):
        if start is not None and np.isfinite(start).all():
            search.polish(start)
    bound, best = sign * np.exp(sign * (least.objective - least.gap)), search.best_point
    if best is None or (search.has_objective and not abs(best.objective - bound) <= _CLOSED * abs(bound)):
        return None
    search.sharpen()
    return search.answer(closed=True)


def _monomials(atoms: Sequence[Atom], free: Bools) -> tuple[Floats, Floats] | None:
    """Each column as a monomial and a sign, if all are."""
    logs, signs = np.eye(len(free))[:, free] @ np.eye(free.sum(), free.sum() + 2), np.ones(len(free))
    for atom in atoms:
        terms, own = [each.terms for each in atom.arguments], slice(atom.start, atom.start + atom.count)
        if atom.operation in TRANSCENDENTAL or any((each.counts != 1).any() for each in terms):
            return None
        exponents = np.ones(atom.count) if atom.operation == "product" else Functions.of(atom).exponents
        for each in terms:
            logs[own] += exponents[:, None] * _times(logs[each.columns], each.weights)
            signs[own] *= np.sign(each.dot(signs)) ** exponents
    has_shifts = any(each.constant.any() for atom in atoms for each in atom.arguments)
    return None if has_shifts or not np.isfinite(logs.sum() + signs.sum()) else (logs, signs)


def _times(monomials: Floats, weights: Floats) -> Floats:
    return np.column_stack([monomials[:, :-1], monomials[:, -1] + np.log(np.abs(weights))])


def _objective(program: MatrixProgram, logs: Floats) -> tuple[Floats, Floats] | None:
    """The row `sum <= t` for a sum that is minimised, or `1 <= term * t` for a single term that is maximised."""
    value, used = np.eye(logs.shape[1])[-2], program.cost != 0
    terms = _times(logs[used], program.cost[used])
    if (program.cost < 0).any():
        return (0 * terms, terms[0] + value) if len(terms) == 1 and not program.squares else None
    if squares := program.squares:
        if (squares.terms.counts != 1).any() or squares.constant.any():
            return None
        terms = np.vstack([terms, 2 * _times(logs[squares.terms.columns], squares.terms.weights)])
    return (terms if len(terms) else 0 * logs[:1]), value


def _posynomials(program: MatrixProgram, logs: Floats) -> tuple[list[tuple[Floats, Floats]], bool]:
    """The sides of rows that count, each as its terms and the one that they stay below; and if they are all."""
    rows, logs = program.rows.dense(len(logs)), np.vstack([logs, np.zeros(logs.shape[1])])
    sides = np.vstack([np.column_stack([rows, -program.row_upper]), np.column_stack([-rows, program.row_lower])])
    sides = sides[np.isfinite(sides[:, -1]) & (sides > 0).any(axis=1)]
    kept = sides[(sides < 0).sum(axis=1) == 1]
    sums = [(_times(logs[row > 0], row[row > 0]), _times(logs[row < 0], row[row < 0])[0]) for row in kept]
    return sums, len(kept) == len(sides)


def _positive(known: Bools, sums: list[tuple[Floats, Floats]]) -> bool:
    """Whether no variable can be 0. One that is a factor of a ceiling over a positive term cannot."""
    while not known.all():
        ceilings = [ceiling[:-1] != 0 for terms, ceiling in sums if not terms[:, :-1][:, ~known].any(axis=1).all()]
        if (more := np.any([known, *ceilings], axis=0)).sum() == known.sum():
            return False
        known = more
    return True


def _in_logarithms(sums: list[Floats], lower: Floats, upper: Floats, like: Atom) -> tuple[MatrixProgram, Atom]:
    """Minimise `log t` with each sum at most 1. A sum of one term is linear, and each other term is an exponential."""
    count = len(lower) + 1
    single, several = ([each for each in sums if (len(each) == 1) == is_single] for is_single in (True, False))
    linear, terms = (np.vstack([np.zeros((0, count + 1)), *each]) for each in (single, several))
    offsets = np.cumsum([0, *map(len, several)])
    rows = SparseRows.stack(
        [SparseRows.from_dense(linear[:, :-1]), SparseRows.units(count + np.arange(len(terms))).grouped(offsets)]
    )
    limits, open_ends = np.append(-linear[:, -1], np.ones(len(several))), np.full(len(terms) + 1, np.inf)
    bounds = np.append(np.log(lower), -open_ends), np.append(np.log(upper), open_ends)
    cost = 1.0 * (np.arange(count + len(terms)) == count - 1)
    program = MatrixProgram(cost, rows, np.full(len(rows), -np.inf), limits, *bounds, np.zeros(len(cost), dtype=bool))
    argument = Affine(like.arguments[0].problem, SparseRows.from_dense(terms[:, :-1]), terms[:, -1])
    return program, Atom(like.origin, "exp", count, len(terms), (argument,))
