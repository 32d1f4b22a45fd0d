"""Whole points that meet a nonlinear row exactly, though floats say that they miss it."""

import pytest

from tests.solvers.methods.solving import optimum, outcome


@pytest.mark.parametrize("row", ["log(n / {0}) >= 0", "exp(40 * (n / {0} - 1)) >= 1", "(n / {0} - 1)^3 >= 0"])
@pytest.mark.parametrize("least", [49, 98, 103, 107])
def test_the_least_that_meets_a_row(row, least):
    assert optimum(f"var n: integer >= 1 <= 200; minimize o: n; constraint c: {row.format(least)}") == least


def test_the_edge_of_a_band():
    assert optimum("var n: integer >= 0 <= 500; maximize o: n; constraint c: (0.1 * n - 25)^2 <= 0.04") == 252


def test_two_points_that_tie():
    assert outcome("var n: integer >= 0 <= 2000; minimize o: lexicographic((0.1 * n - 100.05)^2, -n)")["n"] == 1001
