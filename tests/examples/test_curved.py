"""The examples of exact arithmetic, against their closed forms."""

import numpy as np
import pytest
from scipy.integrate import quad

from tests.models.cases import example


def test_the_order_quantity():
    result = example("curved/order_quantity")
    ordering = quad(lambda h: ((800 + 200 * h) * (30 + 20 * h) + (1500 - 500 * h) * (60 - 10 * h)) / 2, 0, 1)[0]
    assert result["quantity"] == pytest.approx(np.sqrt(2 * ordering / 2.25), rel=1e-6)
    assert result["likely"].points == pytest.approx(np.sqrt([2 * 900 * 40 / 3, 2 * 1250 * 55 / 1.5]))


def test_compound_growth():
    def annuity(rate):
        return (1 + rate) * ((1 + rate) ** 20 - 1) / rate

    result, deposit = example("curved/growth"), 50_000 / annuity(0.016)
    mean = quad(lambda h: (annuity(0.01 + 0.03 * h) + annuity(0.08 - 0.04 * h)) / 2, 0, 1)[0]
    assert (result["deposit"], result["typical"]) == pytest.approx((deposit, deposit * mean), rel=1e-9)


def test_the_critical_path():
    """The two paths are (17, 32, 43) and (22, 29, 49). Their left sides cross at 5/8 and their right ones at 2/3."""
    result = example("curved/critical_path")
    left, right = 22 * 5 / 8 + 3.5 * (5 / 8) ** 2, 49 * 2 / 3 - 10 * (2 / 3) ** 2
    left, right = left + 17 * 3 / 8 + 7.5 * (1 - (5 / 8) ** 2), right + 43 / 3 - 5.5 * (1 - (2 / 3) ** 2)
    assert result["end"].points == (22, 32, 49)
    assert (result["typical"], result["may_be_late"], result["sure_by"]) == pytest.approx(
        ((left + right) / 2, 0.65, 47)
    )
