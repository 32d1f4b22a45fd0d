"""The linear algebra that several passes share."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints, SparseRows

# Up to this many columns may be factorised as a dense matrix.
DENSE_COLUMNS = 300
# With columns of length 1, a singular value below this share of the greatest is only rounding.
SINGULAR = 2e-14


def is_dense(rows: SparseRows, count: int) -> bool:
    """Whether a square matrix over the columns is small, or not much larger than the rows themselves."""
    return count <= DENSE_COLUMNS or count**2 <= 4 * len(rows.columns)


def magnitudes(rows: SparseRows) -> SparseRows:
    return rows.with_entries(rows.columns, np.abs(rows.weights))


def column_norms(rows: SparseRows, count: int) -> Floats:
    return np.sqrt(np.bincount(rows.columns, rows.weights**2, count))


def row_extremes(rows: SparseRows) -> tuple[Floats, Floats]:
    """The least and the greatest size in each row, or 1 if it is empty."""
    extremes, filled = np.ones((2, len(rows))), rows.counts > 0
    for own, function in zip(extremes, (np.minimum, np.maximum), strict=True):
        own[filled] = function.reduceat(np.abs(rows.weights), rows.starts[:-1][filled])
    return extremes[0], extremes[1]


def only_columns(rows: SparseRows, kept: Ints, count: int) -> SparseRows:
    """The entries in the kept columns, which are numbered afresh."""
    numbers = np.full(count, -1, dtype=np.int32)
    numbers[kept] = np.arange(len(kept))
    renumbered = rows.with_entries(numbers[rows.columns], rows.weights)
    return renumbered.keeping(renumbered.columns >= 0)


def connected(rows: SparseRows, count: int) -> Ints:
    """For each column, the first one that rows connect it to."""
    groups, rows = np.arange(count), rows.take(np.flatnonzero(rows.counts))
    while len(rows):
        least = rows.spread(np.minimum.reduceat(groups[rows.columns], rows.starts[:-1]))
        if (groups[rows.columns] == least).all():
            break
        np.minimum.at(groups, rows.columns, least)
    return groups


def activities(rows: SparseRows, point: Floats) -> Floats:
    """`rows.dot(point)` without a temporary as large as the matrix."""
    if len(rows.columns) == len(rows) * len(point):
        return rows.weights.reshape(len(rows), len(point)) @ point
    sums = np.empty(len(rows))
    for batch in rows.batches():
        sums[batch] = rows.sliced(batch).dot(point)
    return sums


def greatest(scores: Floats, count: int) -> Ints:
    """Where the `count` greatest scores are, in no order."""
    return np.argpartition(scores, -count)[-count:] if count < len(scores) else np.arange(len(scores))


def power_of_two(sizes: Floats) -> Floats:
    """The nearest to each size, by which scaling rounds nothing. It is 1 for a size of 0."""
    return np.exp2(np.round(np.log2(np.where(sizes > 0, sizes, 1.0))))


def union(count: int, *subsets: Ints) -> Ints:
    """The rows of all the parts, in order. `np.unique` hashes, which is far slower on this many rows."""
    marked = np.zeros(count, dtype=bool)
    marked[np.concatenate(subsets)] = True
    return np.flatnonzero(marked)


def spread_sample(count: int, size: int) -> Ints:
    """Rows spread by the golden ratio, which no period in the order of the rows can keep step with."""
    return union(count, (np.arange(size) * 0.6180339887498949 % 1 * count).astype(np.int64))


def right_singular(matrix: Floats) -> tuple[Floats, Floats]:
    """The singular values, and a full square of right singular vectors as rows."""
    _, values, vectors = np.linalg.svd(matrix, full_matrices=len(matrix) < matrix.shape[1])
    return values, vectors
