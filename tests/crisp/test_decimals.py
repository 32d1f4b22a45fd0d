"""Decimals that all but cancel."""

from fractions import Fraction

import numpy as np
import pyomo.environ as pyo
import pytest

import fuzzydsl
from fuzzydsl.crisp.decimals import minus
from tests.solvers.methods.solving import optimum

N = "var n: integer >= 1 <= 20;"


def test_differences_are_those_of_the_decimals():
    random = np.random.default_rng(0)
    whole, places = random.integers(10**4, 10**11, 500), random.integers(0, 15, 500)
    gaps = random.integers(-99, 99, 500)
    left, right, exact = (
        np.array([float(Fraction(int(k), 10 ** int(p))) for k, p in zip(each, places, strict=True)])
        for each in (whole + gaps, whole, gaps)
    )
    assert (left - right != exact).any()
    assert (minus(left, right) == exact).all()


@pytest.mark.parametrize(("a", "b"), [(2.0**53, 2.0**53 - 1), (1e15 + 0.25, 1e15), (1 + 2.0**-45, 1), (np.pi, 3.14)])
def test_other_differences_stay_as_they_are(a, b):
    assert minus(np.array([a]), np.array([b])) == a - b


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{N} minimize o: n; constraint c: 1 - 0.1^n >= 0.9999", 4),
        (f"{N} minimize o: n; constraint c: 0.1^n <= 1 - 0.9999", 4),
        (f"{N} minimize o: n; constraint c: 0.1^n <= high(1 - tri(0.9999, 1, 1))", 4),
        ("var n: integer >= 1; minimize o: n; constraint c: 1 - 0.1^n >= 0.999999999", 9),
        (f"{N} minimize o: n; constraint c: 1 - 0.05^n >= 0.999999984375", 6),
        (f"{N} maximize o: sqrt(n); constraint c: 1 - 0.0001 * n >= 0.9996", 2),
        ("var x: integer >= 0 <= 20000; minimize o: sqrt(x + 1); constraint c: 0.9999 * (x + 1) <= x", 100),
    ],
)
def test_a_target_that_is_met_exactly_is_met(text, expected):
    assert optimum(text) == pytest.approx(expected, rel=1e-9)


def test_the_same_goes_for_a_row_added_in_pyomo():
    model = fuzzydsl.parse("var n: integer >= 1 <= 20\nminimize o: n")
    m = model.to_pyomo()
    m.target = pyo.Constraint(expr=1 - 0.1**m.n >= 0.9999)
    assert model.solve_pyomo(m).objective == [4]
