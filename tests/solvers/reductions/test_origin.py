"""Smooth models whose variables are far from 0, and matter only in their last digits."""

from math import log

import pytest

from tests.solvers.methods.solving import optimum, outcome

SHARES = (
    "var x, y: real >= -3e8 <= 3e8; maximize o: 0.349 * log(x + 155387828) + 0.325 * log(y - 129066785); "
    "constraint budget: x + y <= -26321041"
)


def test_two_units_are_shared_in_proportion_to_the_weights():
    best = sum(weight * log(2 * weight / 0.674) for weight in (0.349, 0.325))
    assert optimum(SHARES) == pytest.approx(best, abs=2e-8)  # the spacing of floats at 1e8


def test_the_price_is_that_of_the_row_as_written():
    assert outcome(SHARES, duals=True).duals["price"].tolist() == pytest.approx([0.674 / 2])
