"""Nonlinear fits in their natural units, against SciPy in units near 1."""

import numpy as np
import pytest
from scipy import optimize

import fuzzydsl

DOSES, RATES = np.array([1, 2, 5, 10, 20, 50.0]), np.array([4.1, 7.3, 13.1, 17.2, 21.2, 23.8])


@pytest.mark.parametrize("unit", [1e-5, 1e-7])
def test_a_fit_to_small_rates_is_that_to_large_ones(unit):
    peer = optimize.least_squares(lambda p: RATES - p[0] * DOSES / (p[1] + DOSES), [25, 5], xtol=1e-14, ftol=1e-14)
    text = "set I\nparam x[I], y[I]\nvar V, K >= 0\nminimize o: sum((y - V * x / (K + x))^2)"
    result = fuzzydsl.parse(text).solve(x=DOSES * 1e-5, y=RATES * unit)
    assert [result["V"] / unit, result["K"] / 1e-5] == pytest.approx(peer.x, rel=1e-4)


def test_growth_from_a_tiny_start():
    counts = np.array([2, 4, 9])
    peer = optimize.least_squares(lambda p: counts - p[0] * np.exp(p[1] * np.arange(3)), [2, 1], ftol=1e-14)
    text = "var a, k >= 0\nminimize o: (2e-7 - a)^2 + (4e-7 - a * exp(k))^2 + (9e-7 - a * exp(2 * k))^2"
    assert fuzzydsl.parse(text).solve().objective[0] / 1e-14 == pytest.approx(2 * peer.cost, rel=1e-5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("var x\nminimize o: (x - 3e-6)^2\nconstraint c: x^2 <= 1e-6^2", 4e-12),
        ("var x >= 0\nvar y >= 0 <= 3\nminimize o: x * (1 + y)\nconstraint c: x / 1e-9 * (1 + y^2) >= 2 + y", 2e-9),
    ],
)
def test_a_tiny_optimum_is_not_taken_for_zero(text, expected):
    assert fuzzydsl.parse(text).solve().objective[0] == pytest.approx(expected, rel=1e-5, abs=0)
