import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fuzzydsl.fuzzy.areas import area_between, centroid, grade, jaccard, type2_centroid

# Midpoints of small cells on [0, 6]. Corners are whole numbers, so no cell straddles a vertical side.
STEP = 1e-4
GRID = np.arange(STEP / 2, 6, STEP)


def trap(*points):
    return tuple(np.array([float(point)]) for point in points)


def tri(low, center, high):
    return trap(low, center, center, high)


def it2(upper_low, lower_low, center, lower_high, upper_high):
    return tri(lower_low, center, lower_high), tri(upper_low, center, upper_high)


def random_corners(random, count=60):
    return np.sort(random.integers(7, size=(4, count)), axis=0).astype(float)


def sampled(corners):
    return np.array([np.interp(GRID, points, [0, 1, 1, 0]) for points in corners.T])


def test_grades_on_sloping_and_vertical_sides():
    assert_allclose(grade(trap(1, 3, 4, 8), np.array([0, 1, 2, 3, 4, 7, 8, np.inf])), [0, 0, 0.5, 1, 1, 0.25, 0, 0])
    assert_array_equal(grade(tri(0, 0, 4), np.array([-1e-9, 0, 2])), [0, 1, 0.5])
    assert_array_equal(grade(tri(2, 2, 2), np.array([1.0, 2, 3])), [0, 1, 0])


@pytest.mark.parametrize(
    ("corners", "expected"),
    [(tri(-5, -2, -1), -8 / 3), (tri(7, 7, 7), 7), (trap(1, 1, 4, 4), 2.5), (trap(0, 0, 1, 2), 7 / 9)],
)
def test_centroids(corners, expected):
    assert_allclose(centroid(corners), [expected])


def test_a_large_offset_costs_no_precision():
    offset = 1e12
    assert_allclose(centroid(tri(offset, offset, offset + 3)) - offset, [1], atol=2e-4)
    ends = type2_centroid(*it2(*(offset + np.arange(1, 6))))
    assert_allclose(np.ravel(ends) - offset, [2.66457, 3.33543], atol=2e-4)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ((0, 0.5, 1, 2, 3), (1, 1.50878)),
        ((1, 2, 3, 4, 5), (2.66457, 3.33543)),
        ((1, 3, 3, 3, 8), (1, 8)),
        ((3, 3, 3, 3, 3), (3, 3)),
        ((0, 0, 1, 5, 5), (2, 2)),
    ],
)
def test_type2_centroids(points, expected):
    assert_allclose(np.ravel(type2_centroid(*it2(*points))), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("points", "expected"),
    [((0, 0, 0, 0.5, 1), 0.25552), ((7, 8, 9, 9.5, 10), 8.74561), ((9, 9.5, 10, 10, 10), 9.74448)],
)
def test_type2_centroid_midpoints(points, expected):
    assert np.mean(type2_centroid(*it2(*points))) == pytest.approx(expected, abs=1e-5)


def test_a_thin_lower_layer_nearly_frees_the_whole_support():
    # The left end s solves s^3 / 6 = (1 - s) * area of the lower layer.
    left, right = type2_centroid(*it2(0, 1 - 1e-9, 1, 1 + 1e-9, 2))
    assert_allclose([left**3 / 6, 2 - right], [(1 - left) * 1e-9, left], rtol=1e-6)


def test_type2_centroid_is_the_range_over_all_switch_points_even_where_layers_cross():
    random = np.random.default_rng(0)
    lower, upper = random_corners(random), random_corners(random)
    upper[0], upper[3] = np.minimum(upper[0], lower[0]), np.maximum(upper[3], lower[3])
    lower, upper = lower[:, lower[3] > lower[0]], upper[:, lower[3] > lower[0]]
    assert (sampled(lower) > sampled(upper)).any()
    least, most = np.sort([sampled(lower), sampled(upper)], axis=0)

    def means(before, after):
        def sums(factor):
            return ((before - after) * factor).cumsum(axis=1) + (after * factor).sum(axis=1, keepdims=True)

        return sums(GRID) / sums(1)

    expected = means(most, least).min(axis=1), means(least, most).max(axis=1)
    assert_allclose(type2_centroid(tuple(lower), tuple(upper)), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ((1.694, 2.064, 2.99, 3.822, 4.515), (1, 2, 3, 4, 5), 0.76275),
        ((2.662, 3.204, 3.919, 4.596, 5.449), (1, 2, 3, 4, 5), 0.25184),
        ((2.662, 3.204, 3.919, 4.596, 5.449), (3, 4, 5, 6, 7), 0.23111),
    ],
)
def test_similarity_of_forecasts_to_words(a, b, expected):
    assert_allclose(jaccard(it2(*a), it2(*b)), [expected], atol=1e-5)


def test_similarity_is_exactly_one_or_zero_so_that_ties_are_ties():
    points = np.sort(np.random.default_rng(1).random((4, 100)), axis=0)
    number, apart = (tuple(points),) * 2, (tuple(points + 1.1),) * 2
    assert (jaccard(number, number) == 1).all()
    assert (jaccard(number, apart) == 0).all()
    two = it2(2, 2, 2, 2, 2)
    assert_array_equal([jaccard(two, other) for other in (two, it2(*[3] * 5), it2(0, 1, 2, 3, 4))], [[1], [0], [0]])


def test_overlaps_agree_with_numerical_integration():
    random = np.random.default_rng(2)
    a, b, c, d = (random_corners(random) for _ in range(4))
    assert_allclose(area_between(tuple(a), tuple(b)), np.abs(sampled(a) - sampled(b)).sum(axis=1) * STEP, atol=1e-6)
    first, second = np.hstack([sampled(a), sampled(b)]), np.hstack([sampled(c), sampled(d)])
    expected = np.minimum(first, second).sum(axis=1) / np.maximum(first, second).sum(axis=1)
    assert_allclose(jaccard((tuple(a), tuple(b)), (tuple(c), tuple(d))), expected, atol=1e-6)


@pytest.mark.parametrize("count", [0, 5000])
def test_one_number_is_compared_with_many(count):
    shift = np.linspace(0, 1, count)
    box = (shift, shift, shift + 1, shift + 1)
    assert_allclose(area_between(box, trap(0, 0, 1, 1)), 2 * shift, atol=1e-12)
    assert_allclose(jaccard((box, box), (trap(0, 0, 1, 1),) * 2), (1 - shift) / (1 + shift), atol=1e-12)
    assert_allclose(type2_centroid(box, box), [shift + 0.5] * 2)
