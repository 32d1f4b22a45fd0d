"""Write the integers in a reduced basis of their lattice, so that branching cuts across the thin sides of the region.

An equation with large weights leaves a sliver that lies along no axis, and branching on its own columns takes
millions of nodes. With `x = origin + basis y` for a unimodular basis, the points are the same and a few nodes do.
See Aardal and Lenstra (2004), "Hard equality constrained integer knapsacks", and Krishnamoorthy and Pataki (2009),
"Column basis reduction and decomposable knapsack problems".
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.sparse import Floats, Ints, SparseRows
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.proofs.whole_numbers import steps_of
from fuzzydsl.solvers.reductions.base import Reduction

Exact = NDArray[np.object_]  # of Python's integers or fractions
_WIDEST = 1e9  # in steps of a row, which stands for no limit
_THINNEST = 1e-6  # likewise, for an equation


@dataclass(frozen=True)
class ReducedBasis(Reduction):
    """The new integers take the places of the old, and have no bounds. The last is the best to branch on.

    The objective falls by its value at the origin.
    """

    columns: Ints
    origin: Floats  # for every column
    basis: Exact

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        free, count = self.columns, len(program.cost)
        program = program.with_rows(SparseRows.units(free), program.lower[free], program.upper[free])
        rows = SparseRows.stack([program.rows, SparseRows.from_dense(program.cost[None])])
        steps = steps_of(rows, program.integer)
        weights = _exact(rows.dense(count), steps[:, None])
        taken = weights[:, free] @ _exact(self.origin[free], np.ones(1))
        weights[:, free] = weights[:, free] @ self.basis
        limits = []
        for limit in (program.row_lower, program.row_upper):
            is_finite = np.isfinite(limit)
            moved = _exact(np.where(is_finite, limit, 0.0), steps[:-1]) - taken[:-1]
            limits.append(np.where(is_finite, moved.astype(float), limit))
        lower, upper = program.lower.copy(), program.upper.copy()
        lower[free], upper[free] = -np.inf, np.inf
        cost, matrix = weights[-1].astype(float) * (steps[-1] or 1.0), SparseRows.from_dense(weights[:-1].astype(float))
        return MatrixProgram(cost, matrix, limits[0], limits[1], lower, upper, program.integer)

    def restore(self, answer: Answer) -> Answer:
        if answer.values is None:
            return Answer(answer.status)
        values = answer.values.copy()
        values[self.columns] = (self.basis @ _exact(values[self.columns], np.ones(1))).astype(float)
        return Answer(answer.status, values + self.origin)


def reduced_basis(program: MatrixProgram, vertex: Floats, least: Callable[[Floats], float]) -> ReducedBasis | None:
    """`least` gives the least value of a linear form over the region. None if the columns as they are will do.

    A vector is short if it moves each row and column by little of the width that it has in the region.
    """
    is_free = program.integer & (program.lower < program.upper)
    free = np.flatnonzero(is_free)
    forms = np.vstack([program.rows.dense(len(is_free)), program.cost, _implied(program, vertex)]) * is_free
    forms = np.unique(forms[np.count_nonzero(forms, axis=1) > 1], axis=0)
    if not len(forms):
        return None
    forms = np.vstack([forms, SparseRows.units(free).dense(len(is_free))])
    steps = steps_of(SparseRows.from_dense(forms), is_free)
    forms /= np.where(steps > 0, steps, 1e-9 * np.abs(forms).max(axis=1))[:, None]
    forms = np.round(forms)
    lows, highs = np.array([least(form) for form in forms]), -np.array([least(-form) for form in forms])
    lows, highs = (np.where(np.isfinite(end), end, np.nan) for end in (lows, highs))
    widths = np.clip(np.nan_to_num(highs - lows, nan=_WIDEST), _THINNEST, None)
    middles = np.nan_to_num((np.fmin(lows, highs) + np.fmax(lows, highs)) / 2)
    vectors = _exact(np.vstack([forms[:, free].T, middles]), np.ones(1)) * _exact(
        16 * widths.max() / widths, np.ones(1)
    )
    change = _lll(vectors @ vectors.T)
    if np.count_nonzero(change[:-1]) == len(free):
        return None
    origin = np.zeros(len(is_free))
    origin[free] = -change[-1, :-1]
    return ReducedBasis(free, origin, change[:-1, :-1].T)


def _implied(program: MatrixProgram, vertex: Floats) -> Floats:
    """The rows and the cost, once the rows that bind at a vertex have eliminated continuous columns, basic ones first.

    Two equations that share such a column leave one equation in the integers, which neither shows.
    """
    forms = np.vstack([program.rows.dense(len(vertex)), program.cost])
    activity, room = forms[:-1] @ vertex, 1e-9 * (np.abs(forms[:-1]) @ np.abs(vertex))
    is_tight = np.minimum(activity - program.row_lower, program.row_upper - activity) <= room
    unused = np.append(is_tight * np.where(program.row_lower == program.row_upper, 1.0, 1e-30), 0.0)
    pivot = 1.0
    continuous, is_basic = np.flatnonzero(~program.integer), (program.lower < vertex) & (vertex < program.upper)
    for column in continuous[np.argsort(~is_basic[continuous], kind="stable")]:
        shares = unused * np.abs(forms[:, column]) / (np.abs(forms).max(axis=1) + 1e-300)
        if shares[row := shares.argmax()]:
            # Bareiss's rule, under which whole numbers stay whole.
            kept, taken = forms * forms[row, column], np.outer(forms[:, column], forms[row])
            rest = np.where(np.abs(kept - taken) > 1e-14 * np.abs(taken), kept - taken, 0.0) / pivot
            rest[row], unused[row], pivot = forms[row], 0.0, forms[row, column]
            sizes = np.abs(rest).max(axis=1, keepdims=True)
            forms = rest / np.where((sizes > 1e30) | ((sizes > 0) & (sizes < 1e-30)), sizes, 1.0)  # or they overflow
    return forms


def _exact(values: Floats, steps: Floats) -> Exact:
    """The number of steps in each value or, where the step is 0, the value as its shortest decimal."""

    def exact(value: float, step: float) -> int | Fraction:
        return round(value / step) if step else Fraction(str(value)) if value else 0

    return np.asarray(np.frompyfunc(exact, 2, 1)(values, steps))


def _lll(gram: Exact) -> Exact:
    """The reduction of Lenstra, Lenstra and Lovász, in integers, of the vectors with these inner products.

    Row k of the result combines them into the new vector k. The last vector is a target: it is only shortened by the
    others, which finds a lattice point near it.
    """
    count = len(gram)
    change = np.eye(count, dtype=int).astype(object)
    # minors[k] is the Gram determinant of the first k vectors; shares[k, j] / minors[j + 1] is a Gram-Schmidt factor.
    minors, shares = [1], gram.copy()
    for j in range(count - 1):
        minors.append(shares[j, j])
        below = shares[j + 1 :, j]
        shares[j + 1 :, j + 1 :] = (minors[-1] * shares[j + 1 :, j + 1 :] - np.outer(below, below)) // minors[-2]
    k = 1
    while k < count:
        for j in reversed(range(k)):
            if times := (2 * shares[k, j] + minors[j + 1]) // (2 * minors[j + 1]):
                change[k] -= times * change[j]
                shares[k, :j] -= times * shares[j, :j]
                shares[k, j] -= times * minors[j + 1]
        share = shares[k, k - 1]
        if k == count - 1 or 100 * (minor := (minors[k - 1] * minors[k + 1] + share**2) // minors[k]) >= 99 * minors[k]:
            k += 1
            continue
        change[[k - 1, k]] = change[[k, k - 1]]
        shares[[k - 1, k], : k - 1] = shares[[k, k - 1], : k - 1]
        later = shares[k + 1 :, k].copy()
        shares[k + 1 :, k] = (minors[k + 1] * shares[k + 1 :, k - 1] - share * later) // minors[k]
        shares[k + 1 :, k - 1] = (minor * later + share * shares[k + 1 :, k]) // minors[k + 1]
        minors[k], k = minor, max(k - 1, 1)
    return change
