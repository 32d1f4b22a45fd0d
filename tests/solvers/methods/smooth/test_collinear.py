"""Nonlinear fits on the powers of a year, against the same fits on centred years."""

import numpy as np
import pytest
from scipy.optimize import minimize

import fuzzydsl
from tests.solvers.methods.solving import optimum, outcome


def trend(years, y, degree):
    data = f"set I = 1..{len(y)}; param x[I] = {years.tolist()}; param y[I] = {y.tolist()}; var b[0..{degree}]: real; "
    return f"{data}let e[i in I] = sum(b[k] * x[i]^k for k in 0..{degree}); "


def test_a_cubic_whose_error_is_in_a_row():
    draw = np.random.default_rng(9)
    years = np.arange(1990, 1990 + draw.integers(6, 30))
    y = draw.normal(0, 5, len(years)).round(1)
    text = trend(years, y, 3) + "var t: real; minimize o: t; constraint c: sum((y - e)^2) <= t"
    assert optimum(text) == pytest.approx(np.polyfit(years - 2000, y, 3, full=True)[1][0])


YEARS, COUNTS = np.arange(1990, 2025), np.random.default_rng(2).poisson(6, 35)
POISSON = "minimize o: sum(exp(e[i]) - y[i] * e[i] for i in I)"


def test_a_quartic_in_a_poisson_likelihood():
    powers = np.vander((YEARS - 2007) / 10, 5)
    expected = minimize(lambda b: (np.exp(powers @ b) - COUNTS * (powers @ b)).sum(), np.zeros(5), tol=1e-10).fun
    assert optimum(trend(YEARS, COUNTS, 4) + POISSON) == pytest.approx(expected)


def test_higher_powers_are_refused():
    with pytest.raises(fuzzydsl.SolverError, match="nearly repeat"):
        optimum(trend(YEARS, COUNTS, 6) + POISSON)


SHORT, CASES = np.arange(2011, 2023), np.array([12, 15, 19, 20, 23, 22, 24, 23, 26, 29, 35, 44])


def poisson(columns):
    return minimize(lambda b: (np.exp(columns @ b) - CASES * (columns @ b)).sum(), np.zeros(columns.shape[1])).fun


@pytest.mark.parametrize(("bound", "degree"), [(">= 0", 3), (">= -1000 <= 1000", 3), ("<= 0", 2)])
def test_a_bound_on_one_coefficient_whether_or_not_it_is_tight(bound, degree):
    text = trend(SHORT, CASES, 2).replace("let e[i in I] = ", f"var top {bound}; let e[i in I] = top * x[i]^3 + ")
    assert optimum(text + POISSON) == pytest.approx(poisson(np.vander((SHORT - 2016) / 5, degree + 1)))


def test_dummies_that_add_up_to_the_intercept():
    text = trend(SHORT, CASES, 3).replace("let e[i in I] = ", "var d[0..1]; let e[i in I] = d[i - 2 * floor(i / 2)] + ")
    columns = np.column_stack([np.vander((SHORT - 2016) / 5, 4), SHORT % 2])
    assert optimum(text + POISSON) == pytest.approx(poisson(columns))


def test_residuals_that_are_variables():
    text = trend(SHORT, CASES, 3) + "var r[I]; constraint d[i in I]: r[i] == y[i] - e[i]; minimize o: sum(r^4)"
    powers = np.vander((SHORT - 2016) / 5, 4)
    assert optimum(text) == pytest.approx(minimize(lambda b: ((CASES - powers @ b) ** 4).sum(), np.zeros(4)).fun)
    assert outcome(text + "; constraint close: sum(r^2) <= 1").status == "infeasible"


def test_equations_for_the_moments_of_a_year():
    shares, powers = CASES / CASES.sum(), np.vander((SHORT - 2016) / 5, 4)
    dual = minimize(lambda y: np.exp(powers @ y - 1).sum() - shares @ powers @ y, np.zeros(4)).fun
    text = f"set T = 2011..2022; param q[T] = {shares.tolist()}; var p[T] >= 0; maximize h: -sum(p * log(p))"
    moments = "; constraint m[k in 0..3]: sum(t^k * p[t] for t in T) == sum(t^k * q[t] for t in T)"
    assert optimum(text + moments) == pytest.approx(dual)


def test_overlapping_bells_with_bounded_weights_are_solved_as_they_stand():
    bells = np.exp(-((np.arange(-29.5, 30)[:, None] / 12 - np.arange(-14.5, 15) / 5) ** 2) / 2)
    text = "set I, J; param bell[I, J]; var w[J] >= 0; constraint one: sum(w) == 1; "
    weights = outcome(text + "maximize o: sum(log(sum(bell[i] * w)) for i in I)", bell=bells)["w"].to_numpy()
    # A mixture is the likeliest if no component's mean likelihood ratio is above 1.
    assert (bells / (bells @ weights)[:, None]).mean(axis=0).max() == pytest.approx(1)


def test_a_penalty_tells_overlapping_bells_apart():
    bells, y = np.exp(-(((np.arange(80)[:, None] / 80 - np.arange(30) / 30) / 0.2) ** 2)), np.arange(80) / 8
    expected = minimize(lambda w: np.hypot(1, bells @ w - y).sum() + 0.1 * w @ w, np.ones(30)).fun
    text = "set I, J; param bell[I, J], y[I]; var w[J]; "
    text += "minimize o: sum(sqrt(1 + (sum(bell[i] * w) - y[i])^2) for i in I) + 0.1 * sum(w^2)"
    assert optimum(text, bell=bells, y=y) == pytest.approx(expected)
