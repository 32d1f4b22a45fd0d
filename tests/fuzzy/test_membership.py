import numpy as np
from numpy.testing import assert_allclose

from fuzzydsl.fuzzy.membership import Gaussian, Trapezoids


def test_an_uncertain_mean():
    grades = Gaussian(0.45, 0.55, 0.2, 0.2).grades(np.array([0.2, 0.5, 0.6]))
    assert_allclose(grades, [(0.2163, 0.9692, 0.7548), (0.4578, 1, 0.9692)], atol=2e-4)


def test_an_uncertain_deviation():
    grades = Gaussian(1, 1, 1, 2).grades(np.array([1.0, 3, 1e200]))
    assert_allclose(grades, [(1, np.exp(-2), 0), (1, np.exp(-0.5), 0)])


def test_trapezoids_give_a_grade_for_each_layer():
    grades = Trapezoids((0, 0, 0, 2), (0, 0, 0, 4)).grades(np.array([0.0, 1, 3]))
    assert_allclose(grades, [(1, 0.5, 0), (1, 0.75, 0.25)])


def test_grades_stay_in_order_where_the_layers_cross():
    assert_allclose(Trapezoids((1, 2, 5, 6), (0, 4, 5, 7)).grades(np.array([2.0])), [[0.5], [1]])


def test_a_shape_is_type2_if_its_layers_differ():
    triangle = (0, 1, 1, 2)
    assert not Gaussian(0, 0, 1, 1).is_type2
    assert not Trapezoids(triangle, triangle).is_type2
    assert Gaussian(0, 1, 1, 1).is_type2
    assert Gaussian(0, 0, 1, 2).is_type2
    assert Trapezoids(triangle, (0, 1, 1, 3)).is_type2
