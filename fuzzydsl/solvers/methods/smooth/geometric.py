"""A geometric program, whose terms are products of powers of positive variables, is convex in their logarithms.

A row counts if it holds a sum of such terms below one other. A sum inside a term gets a variable, which such a row
holds above it. Leaving out the rest gives a relaxation, which settles the program if it is infeasible, or if a checked
point meets its bound.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, select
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
    count, (program, atoms) = len(free), _with_sums_as_variables(program, task.atoms)
    free = np.pad(free, (0, named := len(program.cost) - count), constant_values=True)
    if (monomials := _monomials(atoms, free)) is None:
        return None
    logs, signs = monomials
    program = Scaling(np.ones(len(program.rows)), signs, 1.0).apply(program)  # in which every column is positive
    defining = program.only_rows(np.arange(len(search.program.rows), len(program.rows)))
    if (defining.rows.weights < 0).sum() > named or (defining.row_upper > 0).any():
        return None  # a sum that may be negative
    if (objective := _objective(program, logs)) is None:
        return None
    sums, is_exact = _posynomials(program, logs)
    is_positive = np.append(program.lower[free] > 0, True) | (logs[:, :-1] < 0).any(axis=0)
    sign = -1 if (program.cost < 0).any() else 1
    if not (program.upper[free] > 0).all() or not _positive(is_positive, [*sums, objective]):
        return None
    shares = [terms - ceiling for terms, ceiling in (*sums, objective)]
    if sum((share[:, -2 - named : -2] < 0).any(axis=0).sum() for share in shares) > named:
        return None  # a sum that gains by growing
    relaxed, atom = _in_logarithms(shares, program.lower[free], program.upper[free], task.atoms[0])
    convex = LocalSearch(relaxed, replace(task, atoms=[atom], sample=np.zeros(len(relaxed.cost))))
    found, least = solve_convex(convex, None), convex.best_point
    is_profit = sign < 0 and len(objective[0]) > 1  # whose row leaves out the points with none
    if found.status == "infeasible" and _positive(is_positive, sums) and not is_profit:
        return found
    if found.status == "unbounded" and found.ray is not None and sign < 0 and is_exact and not is_profit:
        ray, moves = np.zeros(len(free)), found.ray[: free.sum()]
        ray[free] = np.maximum(moves, 0.0) if (moves > 0).any() else moves
        return Answer("unbounded", ray=ray[:count])
    if found.status != "optimal" or found.receding or least is None:
        return None
    values = signs[:count] * np.exp(logs @ np.append(least.point[: logs.shape[1] - 1], 1.0))[:count]
    for start in (hint, values):
        if start is not None and np.isfinite(start).all():
            search.polish(start)
    bound, best = sign * np.exp(sign * (least.objective - least.gap)), search.best_point
    if best is None or (search.has_objective and not abs(best.objective - bound) <= _CLOSED * abs(bound)):
        return None
    search.sharpen()
    return search.answer(closed=True)


def _with_sums_as_variables(program: MatrixProgram, atoms: Sequence[Atom]) -> tuple[MatrixProgram, list[Atom]]:
    renamed = []
    for atom in atoms:
        arguments = []
        for argument in atom.arguments:
            is_sum = (argument.terms.counts != 1) | (argument.constant != 0)
            columns = Affine.columns(argument.problem, len(program.cost) + np.maximum(is_sum.cumsum() - 1, 0))
            gaps = (argument - columns).take(np.flatnonzero(is_sum))
            program = program.with_columns(np.zeros(len(gaps)), np.full(len(gaps), np.inf))
            program = program.with_rows(gaps.terms, -gaps.constant, -gaps.constant)
            arguments.append(Affine.of(argument.problem, select(is_sum, columns, argument)))
        renamed.append(replace(atom, arguments=tuple(arguments)))
    return program, renamed


def _monomials(atoms: Sequence[Atom], free: Bools) -> tuple[Floats, Floats] | None:
    """Each column as a monomial and a sign, if all are."""
    logs, signs = np.eye(len(free))[:, free] @ np.eye(free.sum(), free.sum() + 2), np.ones(len(free))
    for atom in atoms:
        terms, own = [each.terms for each in atom.arguments], slice(atom.start, atom.start + atom.count)
        if atom.operation in TRANSCENDENTAL:
            return None
        exponents = np.ones(atom.count) if atom.operation == "product" else Functions.of(atom).exponents
        for each in terms:
            logs[own] += exponents[:, None] * _times(logs[each.columns], each.weights)
            signs[own] *= np.sign(each.dot(signs)) ** exponents
    return (logs, signs) if np.isfinite(logs.sum() + signs.sum()) else None


def _times(monomials: Floats, weights: Floats) -> Floats:
    return np.column_stack([monomials[:, :-1], monomials[:, -1] + np.log(np.abs(weights))])


def _objective(program: MatrixProgram, logs: Floats) -> tuple[Floats, Floats] | None:
    """The row `sum <= t` for a sum that is minimised, or `1 / t + sum <= term` for one term less a sum, maximised."""
    value = np.eye(logs.shape[1])[-2]
    terms, gains = (_times(logs[used], program.cost[used]) for used in (program.cost > 0, program.cost < 0))
    if squares := program.squares:
        if (squares.terms.counts != 1).any() or squares.constant.any():
            return None
        terms = np.vstack([terms, 2 * _times(logs[squares.terms.columns], squares.terms.weights)])
    if len(gains):
        return (np.vstack([0 * value, terms + value]), gains[0] + value) if len(gains) == 1 else None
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
