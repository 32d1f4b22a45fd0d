"""Differential evolution over the variables of a program with many branches, to find a good one early.

It reads no slope, so neither a kink nor a flat side of a `max` stops it. It proves nothing: a point names a leaf.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.backends.base import Deadline
from fuzzydsl.solvers.batches import completion, losses_at, sums_at
from fuzzydsl.solvers.disjunction_table import DisjunctionTable
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.program import atom_columns

_MOST_VARIABLES, _MOST_COLUMNS = 30, 400
_ISLANDS, _MEMBERS, _GENERATIONS = 4, 60, 1000
_REACH = 10.0  # times a variable's size, on a side with no bound
_EXCUSED = 1e-3  # of a row's scatter, at the end; an equation is never met exactly


def fittest(
    matrix: MatrixProgram,
    atoms: Sequence[Atom],
    table: DisjunctionTable,
    ends: Floats,
    centre: Floats | None,
    deadline: Deadline,
) -> Iterator[Floats]:
    """The best point of each of a few separate populations. `ends` are bounds on the columns."""
    random = np.random.default_rng(0)
    is_free = ends[0] < ends[1]
    for atom in atoms:
        is_free[atom_columns(atom)] = False
    if not 0 < is_free.sum() <= _MOST_VARIABLES or len(is_free) > _MOST_COLUMNS:
        return
    base = np.clip(0.0 if centre is None else centre, *ends)
    (lower, upper), reach = ends[:, is_free], _REACH * np.maximum(np.abs(base[is_free]), 1.0)
    low, high = np.where(np.isfinite([lower, upper]), [lower, upper], base[is_free] + [-reach, reach])
    complete = completion(atoms, len(base))

    def judged(values: Floats) -> tuple[Floats, Floats, Floats]:
        """The whole points, their losses, and how far they miss each row and disjunction."""
        points = np.tile(base, (len(values), 1))
        points[:, is_free] = np.where(matrix.integer[is_free], values.round(), values)
        complete(points)
        activity = sums_at(matrix.rows, points)
        misses = np.hstack(
            [np.abs(activity - np.clip(activity, matrix.row_lower, matrix.row_upper)), table.misses(points)]
        )
        misses[misses < 1e-12] = 0.0
        return points, np.nan_to_num(losses_at(matrix, points), nan=np.inf), np.nan_to_num(misses, nan=np.inf)

    count, own = _ISLANDS * _MEMBERS, np.arange(_ISLANDS).repeat(_MEMBERS) * _MEMBERS
    values = random.uniform(low, high, (count, len(low)))
    _, losses, misses = judged(values)
    scatter = np.where(np.isfinite(misses), misses, 0.0)
    scatter = np.maximum(scatter.sum(axis=0) / np.maximum((scatter > 0).sum(axis=0), 1), 1e-9)
    breaches = (misses / scatter).sum(axis=1)
    first = np.quantile(np.minimum(breaches, len(scatter)), 0.2)
    for generation in range(_GENERATIONS):
        if deadline.passed:
            return
        # Rows are enforced ever more strictly, so that the search can move along them.
        excused = max(first * (1 - generation / _GENERATIONS) ** 8, _EXCUSED)
        a, b, c = values[own + random.integers(_MEMBERS, size=(3, count))]
        is_crossed = random.random(values.shape) < random.choice([0.2, 0.9], (count, 1))
        trials = np.clip(np.where(is_crossed, a + random.uniform(0.3, 0.9, (count, 1)) * (b - c), values), lower, upper)
        _, new, misses = judged(trials)
        old, excess = np.maximum(breaches, excused), (misses / scatter).sum(axis=1)
        wins = np.where(np.maximum(excess, excused) == old, new <= losses, excess < old)
        values[wins], losses[wins], breaches[wins] = trials[wins], new[wins], excess[wins]
    order = np.lexsort((losses, np.maximum(breaches, _EXCUSED)))
    points = judged(values[order[np.sort(np.unique(own[order], return_index=True)[1])]])[0]
    yield from points[np.isfinite(points).all(axis=1)]
