"""`inverse`, `eigenvalue`, `round`, `std` and `sort`."""

import numpy as np
import pytest

import fuzzydsl
from tests.language import calculate, close

MATRIX = np.random.default_rng(3).uniform(0.1, 2, (4, 4))
SQUARE = "set S\nparam a[S, S]: real"


def test_the_inverse_undoes_a_matrix():
    product = "[sum(a[i, k] * inverse(a)[k, j] for k in S) for i in S, j in S]"
    for units in (np.ones(4), np.array([1e-9, 1, 1e6, 1e9])):
        found = calculate(product, SQUARE, a=MATRIX * units)
        assert np.array([list(row.values()) for row in found.values()]) == pytest.approx(np.eye(4), abs=1e-12)


def test_an_inverse_for_each_index():
    assert calculate("[inverse([[k, 1], [0, 2]])[1][2] for k in {1, 4}]") == close({1: -0.5, 4: -0.125})


def test_the_leading_eigenvalue():
    vector = np.linalg.matrix_power(MATRIX, 200).sum(axis=1)
    assert calculate("eigenvalue(a)", SQUARE, a=MATRIX) == close((MATRIX @ vector)[0] / vector[0])
    assert calculate('eigenvalue({"a": {"b": 1, "a": 5}, "b": {"b": 2, "a": 0}})') == close(5)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("round(2.5)", 3),
        ("round(-2.5)", -3),
        ("round(2.675, 2)", 2.68),
        ("round(1250, digits = -2)", 1300),
        ("round(1e300, 20)", 1e300),
        ("std([2, 4, 4, 4, 5, 5, 7, 9], sample = false)", 2),
        ("std(1e9 + k for k in 1..3)", 1),
        ("sort([3, 1, 2])[1]", 1),
        ('sum({"a": 100, "b": 10, "c": 1} * sort({"a": 2, "b": 3, "c": 1}, descending = true))', 321),
        ("[sort(k * j for j in 1..3)[1] for k in {-1, 2}]", {-1: -3, 2: 2}),
    ],
)
def test_values(expression, expected):
    assert calculate(expression) == close(expected)


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("inverse([[1, 2], [2, 4]])", "singular"),
        ("inverse([[1, 2, 3], [2, 4, 5]])", "2 rows and 3 columns"),
        ("eigenvalue([[0, 1], [-1, 0]])", "not a real number"),
        ("std([1])", "two numbers"),
        ("sort([tri(1, 2, 3), tri(0, 1, 5)])", "no order"),
    ],
)
def test_refusals(expression, words):
    with pytest.raises(fuzzydsl.FuzzyError, match=words):
        calculate(expression)
