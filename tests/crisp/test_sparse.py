import numpy as np
import pytest

from fuzzydsl.crisp.sparse import SparseRows, group_sums, offsets_of

WIDTH = 6


def sample(random, count):
    """Uniform or ragged rows, with repeated columns, zero weights and empty rows."""
    width = int(random.integers(0, 4))
    counts = random.integers(0, 5, count) if (ragged := random.random() < 0.5) else np.full(count, width)
    columns = random.integers(0, WIDTH, counts.sum()).astype(np.int32)
    weights = random.integers(-2, 3, counts.sum()).astype(float)
    matrix = np.zeros((count, WIDTH))
    np.add.at(matrix, (np.arange(count).repeat(counts), columns), weights)
    rows = (
        SparseRows(offsets_of(counts), columns, weights)
        if ragged
        else SparseRows.uniform(count, width, columns, weights)
    )
    return rows, matrix


def same(rows, matrix):
    return np.array_equal(rows.dense(matrix.shape[1]), matrix)


@pytest.mark.parametrize("count", [0, 1, 2, 7])
def test_operations_agree_with_dense_matrices(count):
    random = np.random.default_rng(count)
    for _ in range(100):
        (a, left), (b, right) = sample(random, count), sample(random, count)
        per_row, per_column = random.integers(-3, 4, count).astype(float), random.normal(size=WIDTH)
        picked = random.integers(0, max(count, 1), 4 if count else 0)
        offsets = np.sort([0, count, *random.integers(0, count + 1, 2)])
        assert same(a.plus(b), left + right) and same(SparseRows.stack([a, b]), np.vstack([left, right]))
        assert same(a.take(picked), left[picked]) and same(a.scaled(per_row), left * per_row[:, None])
        assert same(a.grouped(offsets), np.array([part.sum(axis=0) for part in np.split(left, offsets[1:-1])]))
        assert same(a.transposed(WIDTH), left.T)
        assert a.dot(per_column) == pytest.approx(left @ per_column)
        assert a.column_sums(per_row, WIDTH) == pytest.approx(per_row @ left)
        merged, canonical = a.merged(), SparseRows.from_dense(left)
        assert all(np.array_equal(getattr(merged, n), getattr(canonical, n)) for n in ("starts", "columns", "weights"))


def test_rounding_left_by_a_cancellation_is_dropped_but_a_small_weight_is_not():
    rows = SparseRows.uniform(1, 4, np.array([0, 0, 0, 1]), np.array([0.1, 0.2, -0.3, 1e-30]))
    assert rows.merged().columns.tolist() == [1]


def test_empty_groups_sum_to_zero():
    assert group_sums(np.array([1.0, 2, 4]), np.array([0, 0, 2, 2, 3, 3])).tolist() == [0, 3, 0, 4, 0]
