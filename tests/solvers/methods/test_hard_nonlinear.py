"""Small nonlinear models far from the origin or in odd units, against enumeration and closed forms."""

import math
from itertools import product

import numpy as np
import pytest

from tests.language import solve
from tests.solvers.methods.solving import optimum

BOX = list(product(range(-4, 5), repeat=2))


@pytest.mark.parametrize("far", [1000, 1000000])
def test_a_convex_form_of_integers_far_from_the_origin(far):
    text = f"""var x, y: integer
    minimize o: 200 * (x - {far} + 1.38)^2 + 600 * (y - {far} + 2.75)^2 - 3 * (x - {far}) * (y - {far})
    constraint c: x - y <= 1"""
    best = min(200 * (x + 1.38) ** 2 + 600 * (y + 2.75) ** 2 - 3 * x * y for x, y in BOX if x - y <= 1)
    assert optimum(text) == pytest.approx(best)


def test_a_square_that_is_multiplied_out():
    text = """var x, y: integer
    minimize o: x^2 - 40001 * x + 400020001.25 + 3 * (y + 0.6)^2
    constraint c: x + y >= 20002"""
    assert optimum(text) == pytest.approx(min((x - 0.5) ** 2 + 1 + 3 * (y + 0.6) ** 2 for x, y in BOX if x + y >= 2))


@pytest.mark.parametrize("side", [30, 47, 200])
def test_few_integer_points_are_all_tried(side):
    text = f"""var x, y, z: integer >= 0 <= 8
    minimize o: 7e5 * (x * y - 19.3)^2 + 1 / z - log(x)
    constraint c: 3e-4 * (x * y + z^2) == 3e-4 * {side}"""
    points = [(x, y, z) for x, y, z in product(range(9), repeat=3) if x and z and x * y + z * z == side]
    losses = [7e5 * (x * y - 19.3) ** 2 + 1 / z - math.log(x) for x, y, z in points]
    if losses:
        assert optimum(text) == pytest.approx(min(losses), rel=1e-12)
    else:
        assert solve(text).status == "infeasible"


def test_a_tiny_volume_is_not_taken_for_0():
    """Each term takes a third of the budget."""
    text = "var x, y, z >= 0\nmaximize o: x * y * z\nconstraint c: 90 * x + 7000 * y + 600 * z <= 0.08"
    assert optimum(text) == pytest.approx((0.08 / 3) ** 3 / (90 * 7000 * 600), rel=1e-6, abs=0)


@pytest.mark.parametrize("unit", [3e-4, 3e4])
def test_the_deepest_valley_of_a_polynomial_in_other_units(unit):
    weights = [0.167, 0.327, -2.329, -5.01, 10.792, 34.802, 0]
    terms = " + ".join(f"({weight}) * (x / {unit})^{6 - k}" for k, weight in enumerate(weights[:-1]))
    least = np.polyval(weights, np.roots(np.polyder(weights)).real).min()
    assert optimum(f"var x >= {-9 * unit} <= {9 * unit}\nminimize o: {terms}") == pytest.approx(least)


def test_a_convex_model_on_which_scip_does_not_end():
    text = """var x >= -3 <= 3
    var y >= -90 <= 20
    var k: integer >= -1 <= 1
    let fit = (70 * x + 10 * k - 30)^2 + (x - 0.1 * y + 5 * k + 2)^2 + (0.02 * x + 0.001 * y - 0.01 * k - 0.06)^2
    minimize z: fit + 2e-05 * y - 0.0003 * k - 0.0009
    constraint a: 0.0001 * y + 0.003 * k >= 0.005
    constraint b: 30 * x + 3 * y + 30 * k >= -20"""
    # Row a leaves only k = 1 and y = 20, and then least squares in x.
    squares = np.linalg.lstsq(np.array([[70], [1], [0.02]]), np.array([20, -5, 0.05]))[1][0]
    assert optimum(text) == pytest.approx(squares - 0.0008)


def test_a_row_holds_in_the_digits_that_the_objective_reads():
    text = "var x, y: real; constraint c: x + y <= 2e9 - 0.34; minimize o: sqrt((x - 1e9)^2 + (y - 1e9)^2)"
    assert optimum(text) == pytest.approx(0.34 / 2**0.5)


def test_products_that_are_switched_on_and_priced_over_eight_decades():
    text = """param c[1..3] = [3670, 5890, 8340]; param A[1..3] = [13.4, 2.52, 1.75]; param f[1..3] = [140, 4700, 3000]
    var p[1..3]: real >= 1 <= 1e8; var z[1..3]: binary; constraint k: sum(z) <= 2
    maximize o: sum(z[i] * A[i] * (p[i] - c[i]) * (p[i] / c[i])^-2 - f[i] * z[i] for i in 1..3)"""
    assert optimum(text) == pytest.approx(13.4 * 3670 / 4 - 140 + 1.75 * 8340 / 4 - 3000)  # each price is 2 c


def test_a_factor_that_cancels_beside_integers():
    text = "var x: integer >= 1 <= 30; var y >= 0 <= 9; var z: binary; "
    text += "maximize o: z * ((x + 2)^2 - (x + 2)^2) + x * y - x^2 - log(y + z + 1)"
    assert optimum(text) == pytest.approx(20 - math.log(10))
