"""Small models that must get their global verdict: norms, polynomials, concave costs, poles and distant valleys."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize

from tests.language import solve
from tests.solvers.methods.solving import optimum

SITES = np.array([[0, 0], [4, 0], [1, 3], [5, 5]])
COVARIANCE = np.array([[0.04, 0.006, -0.002], [0.006, 0.09, 0.01], [-0.002, 0.01, 0.0225]])
ASSETS = f"set I = 1..3\nparam cov[I, I] = {COVARIANCE.tolist()}\nvar x[I]\n"
RISK = "sqrt(sum(cov[i, j] * x[i] * x[j] for i in I, j in I))"


def close(value, share=1e-7):
    return pytest.approx(value, rel=share, abs=0)


def weber(weights, sites):
    terms = (f"{w} * sqrt((x - {a})^2 + (y - {b})^2)" for w, (a, b) in zip(weights, sites, strict=True))
    return "var x, y\nminimize o: " + " + ".join(terms)


@pytest.mark.parametrize(("unit", "shift"), [(1, 0), (1e-4, 0), (1e3, 5e6)])
def test_the_weber_point_of_a_quadrilateral_is_where_its_diagonals_cross(unit, shift):
    assert optimum(weber([1] * 4, SITES * unit + shift)) == close(unit * (50**0.5 + 18**0.5))


@pytest.mark.parametrize(("unit", "shift"), [(1, 0), (1, 7), (1e-4, 0), (1e3, 5e6)])
def test_a_site_that_outweighs_the_others_is_the_weber_point(unit, shift):
    assert optimum(weber([3, 1, 1, 1], SITES * unit + shift)) == close(unit * (4 + 10**0.5 + 50**0.5))


def test_the_least_standard_deviation():
    text = f"{ASSETS}minimize o: {RISK}\nconstraint all: sum(x) == 1"
    assert optimum(text) == close(np.linalg.inv(COVARIANCE).sum() ** -0.5)


@pytest.mark.parametrize("limit", [1e-4, 0.15, 3e5])
def test_the_best_return_within_a_standard_deviation(limit):
    means = np.array([0.05, 0.12, 0.03])
    text = f"{ASSETS}param mean_return[I] = {means.tolist()}\nmaximize o: sum(mean_return * x)\n"
    best = limit * (means @ np.linalg.solve(COVARIANCE, means)) ** 0.5
    assert optimum(f"{text}constraint risk: {RISK} <= {limit}") == close(best)


NORMS = {
    "0 at the optimum": ("var x, y\nminimize o: 1 + sqrt((x - 1)^2 + (x + y)^2)", 1),
    "the distance to a disc": ("var x, y\nminimize o: sqrt((x - 3)^2 + (y - 4)^2)\nconstraint c: x^2 + y^2 <= 4", 3),
    "the tip of a cone": ("var x, y, t\nminimize o: 2 * t + x + 1\nconstraint c: sqrt(x^2 + y^2) <= t - 1", 3),
    "named by an equation": ("var x, y, d\nminimize o: d\nconstraint c: d == sqrt(x^2 + y^2 + 9)", 3),
    "beside squares": ("var x, y\nminimize o: (x - 3)^2 + (y - 4)^2 + 12 * sqrt(x^2 + y^2)", 25),
    "multiplied out": ("var x\nminimize o: sqrt(x^2 - 2 * x + 5)", 2),
    "the smallest circle": ("var x, y\nminimize o: max(sqrt(x^2 + y^2), sqrt((x - 6)^2 + (y - 8)^2))", 5),
    "pushed up": ("var x, y >= -1 <= 2\nmaximize o: sqrt(x^2 + y^2)", 8**0.5),
    "kept away": ("var x, y >= 0 <= 9\nminimize o: x + 2 * y\nconstraint c: sqrt(x^2 + y^2) >= 3", 3),
    "of a saddle": ("var x, y >= 1 <= 4\nminimize o: sqrt(x * y) - x", -2),
    "with integers": ("var x: integer\nvar y\nminimize o: sqrt((x - 0.3)^2 + y^2) + sqrt((x - 0.4)^2 + y^2)", 0.7),
}


@pytest.mark.parametrize("name", NORMS)
def test_a_norm(name):
    assert optimum(NORMS[name][0]) == close(NORMS[name][1])


def test_discs_that_do_not_meet():
    rows = "constraint a: sqrt(x^2 + y^2) <= 1\nconstraint b: sqrt((x - 1.5)^2 + (y - 1.5)^2) <= 1"
    assert solve(f"var x, y\nminimize o: x\n{rows}").status == "infeasible"


@pytest.mark.parametrize("unit", [3e-4, 1, 3e4])
@pytest.mark.parametrize("weights", [[1, 0, -3, 1, 0], [0.167, 0.327, -2.329, -5.01, 10.792, 34.802, 0]])
def test_a_polynomial_in_a_free_variable(weights, unit):
    terms = " + ".join(f"({w}) * (x / {unit})^{k}" for k, w in enumerate(weights[::-1]) if w)
    assert optimum(f"var x\nminimize o: {terms}") == close(
        np.polyval(weights, np.roots(np.polyder(weights)).real).min()
    )


def test_the_six_hump_camel():
    text = "var x, y\nminimize o: 4 * x^2 - 2.1 * x^4 + x^6 / 3 + x * y - 4 * y^2 + 4 * y^4"
    assert optimum(text) == close(-1.0316284535)


def test_a_deep_valley_far_from_every_start():
    weights = np.polyint(np.poly([0, 400, 1000]))
    terms = " + ".join(f"({w}) * x^{k}" for k, w in enumerate(weights[::-1]) if w)
    assert optimum(f"var x\nminimize o: {terms}") == close(np.polyval(weights, 1000))


def test_a_polynomial_along_a_row():
    least = optimize.minimize_scalar(lambda x: x**4 + (1 - x) ** 4 - 9 * x**2, bounds=(0, 4)).fun
    assert optimum("var x, y\nminimize o: x^4 + y^4 - 9 * x^2\nconstraint c: x + y == 1") == close(least)


def test_highest_powers_that_do_not_outweigh_a_product():
    assert solve("var x, y\nminimize o: x^4 + y^4 - 3 * x^2 * y^2 + x^2 + y^2").status != "optimal"


@pytest.mark.parametrize(
    ("costs", "yields", "need"),
    [([80, 0.5, 0.03, 0.01], [200, 6000, 50, 900], 6), ([0.02, 8, 60, 0.07], [0.05, 4000, 0.005, 0.005], 70000)],
)
def test_concave_costs_choose_one_source(costs, yields, need):
    text = f"""set I = 1..4
    param w[I] = {costs}
    param a[I] = {yields}
    var x[I] >= 0
    minimize o: sum(w[i] * sqrt(x[i]) for i in I)
    constraint c: sum(a * x) == {need}"""
    assert optimum(text) == close((costs * np.sqrt(need / np.array(yields))).min())


@pytest.mark.parametrize(("count", "far"), [(2, 20000), (8, 20000), (8, 1e6)])
def test_products_far_from_the_origin_are_least_at_a_corner(count, far):
    shifts = np.random.default_rng(count).uniform(-2, 2, count).round(2)
    text = f"""param c[1..{count}] = {(far + shifts).tolist()}
    var x[1..{count}] >= {far - 5} <= {far + 5}
    minimize o: sum((x[i] - c[i]) * (x[i + 1] - c[i + 1]) for i in 1..{count - 1})"""
    corners = np.array(list(product([-5, 5], repeat=count))) - shifts
    assert optimum(text) == close((corners[:, 1:] * corners[:, :-1]).sum(axis=1).min())


def test_a_product_that_is_multiplied_out():
    text = "var x, y >= 19995 <= 20005\nminimize o: x * y - 19998.83 * x - 20001.31 * y + 400002798.4673"
    assert optimum(text) == close((-5 - 1.31) * (5 + 1.17), 1e-8)


@pytest.mark.parametrize("tilt", [0.25, -0.25])
def test_a_constant_that_cancels_the_terms_hides_no_valley(tilt, ipopt_or_not):
    weights = np.poly([99, 99, 101, 101]) + np.array([0, 0, 0, tilt, -100 * tilt])
    terms = " + ".join(f"({w}) * x^{k}" for k, w in enumerate(weights[::-1]))
    centred = [1, 0, -2, tilt, 1]
    assert optimum(f"var x\nminimize o: {terms}") == close(
        np.polyval(centred, np.roots(np.polyder(centred))).min(), 1e-4
    )


NEEDLE = "1 / (1 + (x - 70000)^2)"
OVERLOOKED = {
    "a distant needle": (f"var x\nmaximize o: {NEEDLE} + 0.5 / (1 + x^2)", 1 + 0.5 / 70000**2),
    "a distant feasible set": (f"var x\nminimize o: x\nconstraint c: {NEEDLE} >= 0.5", 69999),
    "a small cubic term": ("var x <= 1e9\nminimize o: x^2 - 1e-8 * x^3", -9e18),
    "a small cubic term in a row": ("var x, y >= 1\nminimize o: y\nconstraint c: 1e-8 * x^3 - x^2 >= y", 1),
    "a feasible set beside a pole": ("var x >= 0 <= 1\nmaximize o: x\nconstraint c: 1 / x - x^3 >= 1e10", 1e-10),
    "a tiny product": ("var x, y >= 0\nminimize o: x + y\nconstraint c: x * y >= 1e-10", 2e-5),
    "a huge variable": ("var x >= 0 <= 100\nvar y\nmaximize o: x^3 - 90 * x^2\nconstraint c: y == exp(x)", 1e5),
    "a can": ("var r, h >= 0\nminimize o: 2 * r^2 + 2 * r * h\nconstraint c: r^2 * h >= 16", 24),
    "a price": ("var p >= 0\nmaximize o: (p - 20) * 1e6 * p^(-2)", 12500),
    "a pole that a row keeps off": ("var x >= -1 <= 1\nminimize o: 1 / x\nconstraint c: x >= 0", 1),
    "a pole whose other side would gain": ("var x >= 0 <= 1\nmaximize o: 1 / (x - 1) + x^3", -1),
    "a pole at a whole number": ("var k: integer >= 0 <= 3\nvar x >= -1 <= 1\nminimize o: x^3 - 1 / k", -2),
    "a pole that a bound keeps off": ("var x >= 1e-9 <= 1\nminimize o: log(x) + x^3 - x^2", np.log(1e-9)),
    "a pole that another outweighs": ("var x >= 0 <= 1\nminimize o: log(x) + 1e-7 / x", np.log(1e-7) + 1),
    "a gear train": (
        "var a, b, c, d: integer >= 12 <= 60\nminimize o: (1 / 6.931 - a * b / (c * d))^2",
        (1 / 6.931 - 16 * 19 / (43 * 49)) ** 2,  # Sandgren (1990), whose optimum is known by enumeration
    ),
}


@pytest.mark.parametrize("name", OVERLOOKED)
def test_what_a_solver_with_tolerances_overlooks(name, ipopt_or_not):
    assert optimum(OVERLOOKED[name][0]) == close(OVERLOOKED[name][1])


@pytest.mark.parametrize(
    "text",
    [
        "var x >= -1 <= 1\nminimize o: 1 / x",
        "var k: integer >= 0 <= 3\nvar x >= -1 <= 1\nminimize o: k + x^2 + k / x",
        "var x >= 0 <= 2\nminimize o: (x - 1)^2 + 0.001 * log(x)",
        "var x >= -1 <= 3\nminimize o: x^2 + 0.001 * log((x - 2)^2)",
        "var x[1..12] >= -1 <= 2\nminimize o: sum(x^2) + 0.01 / (x[2] - x[4] - 0.3)",
        "var x[1..12]\nminimize o: sum((x - 1)^2) - 1e-8 * x[3]^3",
        "var x >= 0\nminimize o: x^2 - 1e-10 * exp(x / 100)",
    ],
)
def test_a_fall_without_end_beside_a_local_optimum(text, ipopt_or_not):
    assert solve(text).status == "unbounded"


def test_a_point_to_find_with_no_objective(ipopt_or_not):
    assert abs(solve(f"var x\nconstraint c: {NEEDLE} >= 0.5")["x"] - 70000) <= 1 + 1e-8


def test_an_unreliability_near_0_is_minimised_to_its_own_size():
    failing, costs = np.array([0.2, 0.3, 0.25, 0.15]), np.array([12, 23, 34, 45])
    counts = np.indices((30,) * 4).reshape(4, -1).T + 1
    least = -np.expm1(np.log1p(-(failing ** counts[counts @ costs <= 1600])).sum(axis=1).max())
    text = (
        f"param p[1..4] = {failing.tolist()}\nparam c[1..4] = {costs.tolist()}\nvar n[1..4]: integer >= 1 <= 30\n"
        "minimize u: 1 - prod(1 - p[i]^n[i] for i in 1..4)\nconstraint budget: sum(c * n) <= 1600"
    )
    assert optimum(text) == pytest.approx(least, rel=1e-6, abs=0)
