"""Rows that Ipopt must not be given. It refuses more equalities than variables, and stumbles on dependent ones."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram

_MOST_WORK = 2e9  # rows times columns times rank, for the dense elimination
_DEPENDENT = 1e-11  # what is left of a unit row


def needed_rows(matrix: MatrixProgram) -> Ints:
    """All but the rows with no free column, and the equalities that are combinations of others."""
    free = matrix.rows.keeping((matrix.lower < matrix.upper)[matrix.rows.columns])
    needed = free.counts > 0
    suspects = _without_own_column(free, (needed & (matrix.row_lower == matrix.row_upper)).nonzero()[0])
    rows = free.take(suspects)
    columns, renumbered = np.unique(rows.columns, return_inverse=True)
    if 0 < len(rows) * len(columns) * min(len(rows), len(columns)) <= _MOST_WORK:
        needed[suspects] = _independent(rows.with_entries(renumbered, rows.weights).dense(len(columns)))
    return needed.nonzero()[0]


def _without_own_column(rows: SparseRows, equalities: Ints) -> Ints:
    """An equality with a column that no other one has is independent of them."""
    while len(equalities):
        terms = rows.take(equalities)
        alone = terms.row_sums((np.bincount(terms.columns)[terms.columns] == 1).astype(float)) > 0
        if not alone.any():
            break
        equalities = equalities[~alone]
    return equalities


def _independent(rows: Floats) -> Bools:
    """Gram-Schmidt, taking the longest remaining row each time."""
    rows = rows / np.abs(rows).max(axis=0)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    chosen = np.zeros(len(rows), dtype=bool)
    for _ in range(min(rows.shape)):
        lengths = np.linalg.norm(rows, axis=1)
        if lengths[pivot := lengths.argmax()] < _DEPENDENT:
            break
        chosen[pivot] = True
        direction = rows[pivot] / lengths[pivot]
        rows -= np.outer(rows @ direction, direction)
    return chosen
