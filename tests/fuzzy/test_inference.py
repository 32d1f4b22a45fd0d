from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fuzzydsl import gaussian, interval, it2, trap
from fuzzydsl.fuzzy.inference import Antecedent, IfThenRule, RuleBase, karnik_mendel

NINE_RULES = tuple(
    IfThenRule(((Antecedent(0, i, False), Antecedent(1, j, False)),), i + j) for i in range(3) for j in range(3)
)
INPUTS = [np.array([0, 0.26, 0.5, 0.7, 0.9]), np.array([0, 0.2, 0.5, 0.4, 0.8])]
CUTOFF_RATIOS = [np.array([0.26, 0.34, 0.38]), np.array([0.2])]


def layers(lower, upper):
    return it2(trap(*lower), trap(*upper)).vector()


def gaussians(centers, blur, sd):
    return tuple(gaussian(interval(center - blur, center + blur), sd).vector() for center in centers)


def even(blur=1):
    levels = gaussians((0, 0.5, 1), 0.05 * blur, 0.2)
    return RuleBase((levels, levels), gaussians((0, 0.25, 0.5, 0.75, 1), 0.025 * blur, 0.1), (0, 1), NINE_RULES)


def fitted(blur=1):
    levels = gaussians((0, 0.535, 0.7), 0.091 * blur, 0.109)
    return RuleBase((levels, levels), gaussians((0.125, 0.27, 0.61, 0.82, 1), 0.011 * blur, 0.037), (0, 1), NINE_RULES)


def tri(low, center, high):
    return layers((low, center, center, high), (low, center, center, high))


def if_any(*pairs, then):
    return IfThenRule(tuple((Antecedent(*pair, False),) for pair in pairs), then)


def test_type2_agrees_with_pyit2fls():
    expected = [(0.1100, 0.2667, 0.4597, 0.4738, 0.6686), (0.2056, 0.3871, 0.5403, 0.6136, 0.7963)]
    assert even().is_type2
    assert_allclose(even().infer(INPUTS), expected, atol=2e-4)


def test_products_agree_with_pyit2fls():
    expected = [(0.0714, 0.1830, 0.4634, 0.4544, 0.7123), (0.1153, 0.4153, 0.5366, 0.6603, 0.8781)]
    assert_allclose(replace(even(), conjunction="product", implication="product").infer(INPUTS), expected, atol=2e-4)


def test_type1_agrees_with_scikit_fuzzy():
    left, right = even(blur=0).infer(INPUTS)
    assert not even(blur=0).is_type2
    assert_array_equal(left, right)
    assert_allclose(left, [0.1477, 0.3245, 0.5, 0.5450, 0.7377], atol=2e-4)


def test_the_best_resume_of_the_worked_pool():
    assert_allclose(even().infer([np.array([1.0]), np.array([0.7])]), [[0.6941], [0.7859]], atol=2e-4)


def test_fitted_terms_come_near_the_published_cutoffs():
    type2, type1 = fitted().infer(CUTOFF_RATIOS), fitted(blur=0).infer(CUTOFF_RATIOS)[0]
    assert_allclose(type2, [(0.0785, 0.1573, 0.1982), (0.6104, 0.6412, 0.6863)], atol=2e-4)
    assert_allclose(type2, [(0.08, 0.15, 0.21), (0.62, 0.64, 0.68)], atol=0.015)
    assert_allclose(type1, [0.2345, 0.2998, 0.3271], atol=2e-4)
    assert_allclose(type1, [0.23, 0.29, 0.34], atol=0.015)


def test_the_tipping_problem():
    levels, tips = (tri(0, 0, 5), tri(0, 5, 10), tri(5, 10, 10)), (tri(0, 0, 13), tri(0, 13, 25), tri(13, 25, 25))
    rules = if_any((0, 0), (1, 0), then=0), if_any((1, 1), then=1), if_any((0, 2), (1, 2), then=2)
    tip, _ = RuleBase((levels, levels), tips, (0, 25), rules).infer([np.array([6.5]), np.array([9.8])])
    assert_allclose(tip, [19.858], atol=0.002)


def test_the_score_rises_with_each_input_across_many_batches():
    a, b = np.mgrid[0:1:101j, 0:1:101j]
    scores = np.mean(even().infer([a.ravel(), b.ravel()]), axis=0).reshape(a.shape)
    assert (np.diff(scores, axis=0) > 0).all()
    assert_allclose(scores, scores.T, atol=1e-12)


def test_not_exchanges_the_layers():
    falling, complement = layers((0, 0, 0, 0.6), (0, 0, 0, 1)), layers((0, 1, 1, 1), (0, 0.6, 1, 1))
    direct = RuleBase(
        ((falling, complement),), even().outputs, (0, 1), (if_any((0, 0), then=1), if_any((0, 1), then=3))
    )
    negated = replace(direct, rules=(direct.rules[0], IfThenRule(((Antecedent(0, 0, True),),), 3)))
    assert_allclose(negated.infer(INPUTS[:1]), direct.infer(INPUTS[:1]))


@pytest.mark.parametrize("output", [tri(-3, -2, -1), layers((-2.5, -2, -2, -1.5), (-3, -2, -2, -1))])
def test_the_answer_is_nan_only_where_no_rule_fires(output):
    rules = RuleBase(((tri(0, 0, 4), tri(6, 10, 10)),), (output,), (-4, 0), (if_any((0, 0), (0, 1), then=0),))
    assert_allclose(np.mean(rules.infer([np.array([0.0, 5, 10])]), axis=0), [-2, np.nan, -2])


def test_a_rule_that_barely_fires_still_gives_its_term():
    box = layers((0.201, 0.201, 0.299, 0.299), (0.201, 0.201, 0.299, 0.299))
    rules = RuleBase(((gaussian(0, interval(0.5, 1)).vector(),),), (box,), (0, 1), (if_any((0, 0), then=0),))
    assert_allclose(rules.infer([np.array([38.55])]), [[0.205], [0.295]])


def test_an_output_between_grid_points_is_invisible():
    rules = replace(even(), outputs=(tri(0, 0, 1), tri(0.501, 0.502, 0.503), tri(2, 3, 4)))
    assert rules.invisible_outputs() == [1, 2]
    assert replace(rules, points=1001).invisible_outputs() == [2]


def test_no_inputs_give_no_answers():
    assert np.shape(even().infer([np.empty(0), np.empty(0)])) == (2, 0)


def test_karnik_mendel_on_five_points():
    points, upper = np.arange(1.0, 6), np.array([0.5, 0.8, 1, 0.7, 0.3])
    assert_allclose(karnik_mendel(points, np.array([0.1, 0.4, 0.6, 0.2, 0]), upper), [47 / 21, 10 / 3])
    assert_allclose(karnik_mendel(points, np.zeros(5), upper), [1, 5])


@pytest.mark.parametrize("size", range(1, 11))
def test_karnik_mendel_is_the_range_over_all_corner_weights(size):
    random = np.random.default_rng(size)
    shape = (200, size)
    points = np.sort(random.normal(size=size))
    upper = random.random(shape) * (random.random(shape) < 0.8)
    upper[:, random.integers(size)] += 0.01
    lower = upper * random.random(shape) * random.choice([0, 1e-30, 1, 1], size=shape)
    corners = np.where(np.array(list(product([False, True], repeat=size)))[:, None], upper, lower)
    means = np.ma.masked_equal(corners.sum(axis=2), 0) ** -1 * (corners @ points)
    assert_allclose(karnik_mendel(points, lower, upper), [means.min(axis=0), means.max(axis=0)], atol=1e-12)
