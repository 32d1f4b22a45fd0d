"""Shadow prices beside a bound, against derivatives worked out on paper."""

import pytest

from tests.solvers.methods.solving import outcome


@pytest.mark.parametrize("tiny", [1e-6, 1e-9])
@pytest.mark.parametrize("sense", ["==", ">="])
def test_a_bound_that_is_only_near_takes_no_share_of_a_price(sense, tiny):
    text = f"var x, y >= 0; minimize o: x + 1000 * sqrt(y); constraint c: x {sense} {tiny}; constraint d: y >= 1"
    assert outcome(text, duals=True).duals["price"].tolist() == pytest.approx([1, 500])


def test_a_budget_that_one_use_all_but_takes_has_the_price_of_that_use():
    text = "var x, u >= 0 <= 1; maximize o: 0.1 * x^0.8 + 10 * u^0.8; constraint c: x + u <= 1"
    assert outcome(text, duals=True).duals["price"].tolist() == pytest.approx([8])
