from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy.clustering import fcm, fcm_grades, kmeans

ROWS = np.array([(1, 1), (2, 1), (1, 3), (4, 4), (7, 6), (8, 8), (9, 6)], dtype=float)


def squares(rows, centers):
    return ((rows[:, None] - centers) ** 2).sum(axis=2)


@pytest.mark.parametrize(
    ("m", "expected"),
    [(2, [(1.730560, 2.006623), (7.879698, 6.583298)]), (3, [(1.608544, 1.835483), (7.841024, 6.545618)])],
)
def test_centers_agree_with_scikit_fuzzy(m, expected):
    assert_allclose(fcm(ROWS, 2, m), expected, atol=1e-5)


def test_objective_and_grades_agree_with_scikit_fuzzy():
    centers = fcm(ROWS, 2, 2)
    grades = fcm_grades(ROWS, centers, 2)
    assert (grades**2 * squares(ROWS, centers)).sum() == pytest.approx(15.108036, abs=1e-5)
    assert grades[3, 1] == pytest.approx(0.295757, abs=1e-5)


def test_resume_features_fall_into_the_known_clusters():
    counts = np.array(
        [(6, 4, 3, 2), (3, 2, 0, 1), (2, 2, 1, 1), (40, 0, 0, 0), (1, 0, 0, 0), (0, 1, 1, 0), (0,) * 4, (4, 3, 2, 0)]
    )
    words = np.array([400, 300, 150, 500, 350, 600, 250, 300])
    rows = np.column_stack([(counts > 0).mean(axis=1), np.minimum(1, counts.clip(max=5).sum(axis=1) / words / 0.05)])
    centers = fcm(rows, 2, 2)
    assert_allclose(centers, [(0.2465, 0.0860), (0.8827, 0.6388)], atol=2e-4)
    expected = [0.9818, 0.8252, 0.9644, 0.0215, 0.0011, 0.1201, 0.0543, 0.9644]
    assert_allclose(fcm_grades(rows, centers, 2)[:, 1], expected, atol=2e-4)


def test_kmeans_gives_the_means_of_the_two_groups():
    assert_allclose(kmeans(ROWS, 2), [(2, 2.25), (8, 20 / 3)])


@pytest.mark.parametrize("seed", range(5))
def test_kmeans_finds_the_best_of_all_partitions(seed):
    rows = np.random.default_rng(seed).random((7, 2))
    best = min(
        sum(rows[labels == label].var(axis=0).sum() * (labels == label).sum() for label in set(labels))
        for labels in np.array([(0, *rest) for rest in product(range(3), repeat=6)])
    )
    assert squares(rows, kmeans(rows, 3)).min(axis=1).sum() == pytest.approx(best)


@pytest.mark.parametrize(("count", "m"), [(40, 1.001), (40, 1.1), (40, 2), (40, 4), (3000, 2)])
def test_each_center_is_the_weighted_mean_of_all_rows_with_their_repeats(count, m):
    random = np.random.default_rng(1)
    distinct = random.normal(size=(count, 2)) + 8 * random.integers(3, size=(count, 1))
    rows = distinct.repeat(random.integers(1, 5, size=count), axis=0)
    centers = fcm(rows, 3, m)
    weights = fcm_grades(rows, centers, m) ** m
    assert_allclose(centers, weights.T @ rows / weights.sum(axis=0)[:, None], atol=1e-7)


def test_row_order_does_not_matter():
    random = np.random.default_rng(2)
    rows = random.integers(10, size=(15, 4)).astype(float)
    assert_array_equal(fcm(rows, 5, 1.6), fcm(random.permutation(rows), 5, 1.6))
    assert_array_equal(kmeans(rows, 5), kmeans(random.permutation(rows), 5))


@pytest.mark.parametrize(("scale", "offset"), [(1e200, 0), (1e-200, 0), (1, 1e9)])
def test_units_do_not_matter(scale, offset):
    rows, plain = ROWS * scale + offset, fcm(ROWS, 2, 2)
    centers = fcm(rows, 2, 2)
    assert_allclose((centers - offset) / scale, plain, atol=1e-6)
    assert_allclose(fcm_grades(rows, centers, 2), fcm_grades(ROWS, plain, 2), atol=1e-6)


def test_a_constant_column_changes_nothing():
    centers = fcm(np.column_stack([np.ones(7), ROWS]), 3, 2)
    assert_allclose(centers, np.column_stack([np.ones(3), fcm(ROWS, 3, 2)]))


def test_one_cluster_is_the_mean():
    assert_allclose(fcm(ROWS, 1, 2), [ROWS.mean(axis=0)])
    assert_allclose(kmeans(np.full((3, 1), 4.0), 1), [[4]])
    assert_array_equal(fcm_grades(ROWS, ROWS[:1], 2), np.ones((7, 1)))


def test_as_many_clusters_as_rows_are_the_rows():
    assert_array_equal(fcm(ROWS, 7, 2), np.unique(ROWS, axis=0))


def test_a_row_on_centers_shares_its_grade_among_them():
    rows = np.array([(0.0, 0), (1, 0)])
    assert_allclose(fcm_grades(rows, np.array([(0.0, 0), (3, 0)]), 2), [(1, 0), (0.8, 0.2)])
    assert_allclose(fcm_grades(rows[:1], np.array([(0.0, 0), (3, 0), (0, 0)]), 2), [(0.5, 0, 0.5)])


def test_each_row_may_have_its_own_centers_and_fuzzifier():
    centers = np.array([[[0.0], [3]], [[4], [0]]])
    assert_allclose(fcm_grades(np.ones((2, 1)), centers, np.array([2.0, 3])), [(0.8, 0.2), (0.25, 0.75)])


@pytest.mark.parametrize(
    ("call", "message", "row"),
    [
        (lambda: fcm(ROWS, 2, 1), "above 1, and it is 1", None),
        (lambda: fcm_grades(ROWS[:2], ROWS, np.array([2, 0.5])), "above 1, and it is 0.5", 1),
        (lambda: fcm(np.array([[1], [2], [np.nan]]), 2, 2), "finite", 2),
        (lambda: kmeans(np.array([[0.0], [-0.0], [0.0]]), 2), "2 clusters in 1 distinct row", None),
        (lambda: kmeans(np.empty((0, 2)), 1), "1 cluster in 0 distinct rows", None),
        (lambda: kmeans(ROWS, 0), "no clusters", None),
    ],
)
def test_wrong_arguments_are_refused(call, message, row):
    with pytest.raises(ModelError, match=message) as caught:
        call()
    assert caught.value.row == row
