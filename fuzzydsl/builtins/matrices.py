"""Functions of a square matrix of known numbers."""

from __future__ import annotations

import numpy as np

from fuzzydsl.builtins.registry import Matrix, builtin
from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import on_sets
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import LabelSet

_FAMILY = "Matrices"
_WORST_CONDITION = 1e12  # beyond it, fewer than four digits of an inverse are right
_REAL = 1e-7  # a repeated real eigenvalue splits by about the root of the rounding error


@builtin(_FAMILY)
def inverse(matrix: Matrix) -> Array:
    """The inverse, such as that of `a[S, S]`. Its rows have the labels of the columns, and the other way round."""
    (rows, columns), numbers = _square(matrix)
    # Units do not make a matrix singular, so they are taken out before it is judged.
    balanced = numbers
    for axis in (2, 1):
        sizes = np.abs(balanced).max(axis=axis, keepdims=True)
        balanced = balanced / np.where(sizes > 0, sizes, 1)
    singular = ~(np.linalg.cond(balanced) < _WORST_CONDITION)
    atoms.refuse(singular, "this matrix is singular, so it has no inverse", "look for rows that repeat or are 0")
    return Array((columns, rows), np.linalg.inv(numbers).ravel(), base=np.arange(len(matrix)) * rows.size**2)


@builtin(_FAMILY)
def eigenvalue(matrix: Matrix) -> Floats:
    """The leading eigenvalue: the greatest, by real part. With no negative entries, it is Perron's root."""
    matrix = matrix.leaves()
    if len(matrix) > 1 and matrix.total < len(matrix) * np.prod([each.present().size for each in matrix.labels]):
        return np.concatenate([eigenvalue(matrix.take(np.array([k]))) for k in range(len(matrix))])  # of other labels
    (rows, columns), _ = _square(matrix)
    labels = columns if rows.positional else rows
    values = np.linalg.eigvals(full_matrix(on_sets(matrix, [labels, labels]))[1])
    leading = np.take_along_axis(values, values.real.argmax(axis=1)[:, None], axis=1)[:, 0]
    is_complex = np.abs(leading.imag) > _REAL * np.abs(values).max(axis=1)
    atoms.refuse(is_complex, "the leading eigenvalue is not a real number", "check the signs of the entries")
    return leading.real


def full_matrix(group: Group) -> tuple[list[LabelSet], Floats]:
    """The sets of rows and columns, and a full matrix for each row of the group."""
    group = group.leaves()
    if len(group.labels) != 2 or not group.total:
        advice = 'give labelled rows, as in `[{"x": x[i], "y": y[i]} for i in Obs]`'
        raise ModelError("expected rows of numbers, with two indices", help=advice)
    sets = [labels.present() for labels in group.labels]
    array = Array.of(on_sets(group, sets))
    if array.keys is not None:
        raise ModelError("these rows do not all have the same columns", help="give every row a number in each column")
    if not np.isfinite(numbers := coercion.numbers(array.cells)).all():
        raise ModelError("these rows hold `inf`", help="give every row a finite number in each column")
    return sets, numbers.reshape(len(group), sets[0].size, sets[1].size)


def _square(matrix: Group) -> tuple[list[LabelSet], Floats]:
    (rows, columns), numbers = full_matrix(matrix)
    if rows.size != columns.size:
        raise ModelError(f"this matrix has {rows.size} rows and {columns.size} columns", help="it must be square")
    return [rows, columns], numbers
