"""Sums of products that are least squares, on columns whose normal equations lose every digit."""

import numpy as np
import pytest

import fuzzydsl
from tests.solvers.methods.solving import optimum, outcome

YEARS, SALES = np.arange(2015, 2023), np.array([3, 5, 4, 8, 7, 12, 10, 15])
CLOSENESS = 0.5 ** np.abs(YEARS[:, None] - YEARS)
TREND = (
    f"set I = 1..8; set K = 0..2; param x[I] = {YEARS.tolist()}; param y[I] = {SALES.tolist()}; var b[K]: real; "
    "let r[i in I] = y[i] - sum(b[k] * x[i]^k for k in K); "
)


def least_squares(weights):
    root = np.linalg.cholesky(weights).T
    return np.linalg.lstsq(root @ np.vander(YEARS - 2018.5, 3), root @ SALES, rcond=None)[1][0]


@pytest.mark.parametrize(
    ("form", "weights"),
    [
        ("sum(2 * r[i] * r[i] for i in I)", 2 * np.eye(8)),
        ("sum(r[i] * 0.5^abs(x[i] - x[j]) * r[j] for i in I, j in I)", CLOSENESS),
    ],
)
@pytest.mark.parametrize("power", [1, 0.5])
def test_a_trend_in_years(form, weights, power):
    assert optimum(f"{TREND}minimize o: ({form})^{power}") == pytest.approx(least_squares(weights) ** power)


def test_the_greatest_curvature_within_an_error():
    columns = np.vander(YEARS - 2018.5, 3)
    variance, room = np.linalg.inv(columns.T @ columns)[0, 0], 15 - least_squares(np.eye(8))
    expected = np.polyfit(YEARS - 2018.5, SALES, 2)[0] + (variance * room) ** 0.5
    found = optimum(f"{TREND}maximize o: b[2]; constraint c: sum(2 * r[i] * r[i] for i in I) <= 30")
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("count", [4, 7, 10])
def test_a_variance_is_flat_along_its_mean(count):
    text = f"set I = 1..{count}; var x[I]: real; let m = sum(x) / {count}; "
    assert outcome(f"{text}minimize o: sum(x[i]^2 for i in I) / {count} - m^2 - m").status == "unbounded"


@pytest.mark.parametrize("goal", ["minimize o: {}", "var t: real; minimize o: t; constraint c: {} <= t"])
def test_a_singular_weighting_of_residuals(goal):
    changes = "sum((r[i] - r[i - 1]) * (2 * r[i] - 2 * r[i - 1]) for i in I if i > 1)"
    expected = 2 * np.linalg.lstsq(np.diff(np.vander(YEARS - 2018.5, 3), axis=0)[:, :2], np.diff(SALES), rcond=None)[1]
    assert optimum(TREND + goal.format(changes)) == pytest.approx(expected[0])


def test_a_limit_on_the_variance_of_residuals():
    text = "set I = 1..5; param y[I] = [9, 0, 4, 3, 7]; var a, b, t: real; let r[i in I] = y[i] - a - b * i; "
    residuals = np.polyfit(range(5), [9, 0, 4, 3, 7], 1, full=True)[1][0]
    found = optimum(f"{text}minimize o: t; constraint c: sum(r^2) / 5 - mean(r)^2 <= t")
    assert found == pytest.approx(residuals / 5)


def test_a_singular_form_that_rounding_would_spoil_is_refused():
    with pytest.raises(fuzzydsl.SolverError, match="nearly repeat"):
        outcome(TREND.replace("0..2", "0..3") + "minimize o: 8 * sum(r^2) - sum(r)^2")


@pytest.mark.parametrize("level", [1e4, 1e5])
@pytest.mark.parametrize(("goal", "power"), [("{}", 1), ("sqrt({})", 0.5), ("s; var s; constraint c: {} <= s", 1)])
def test_a_variance_whose_large_level_an_intercept_absorbs(level, goal, power):
    y = np.array([30, -20, 10, -40, 20, 70])
    text = (
        f"set I = 1..6; param y[I] = {(y + level).tolist()}; var a, b; let e[i in I] = y[i] - a - b * i; minimize o: "
    )
    expected = (np.polyfit(np.arange(6), y, 1, full=True)[1][0] / 6) ** power
    assert optimum(text + goal.format("mean(e^2) - mean(e)^2")) == pytest.approx(expected)


def test_a_product_of_sums_that_is_all_but_a_square():
    assert optimum("var x, y >= -1e4 <= 1e4; minimize o: (x + y) * (x + 1.000001 * y)") == pytest.approx(-2.5e-5, 1e-4)
