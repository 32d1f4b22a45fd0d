"""Nonlinear fits on the powers of a year, against the same fits on centred years."""

import numpy as np
import pytest
from scipy.optimize import minimize

import fuzzydsl
from tests.solvers.methods.solving import optimum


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
