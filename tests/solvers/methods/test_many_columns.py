"""The powers of a year among hundreds of other columns, against the same fits on centred years."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import least_squares, linprog

import fuzzydsl


def panel(firms, count):
    draw = np.random.default_rng(0)
    years = draw.integers(2000, 2021, count)
    t, dummies = (years - 2010) / 10, np.eye(firms)[np.arange(count) % firms]
    rows = pd.DataFrame({"firm": [f"f{k % firms}" for k in range(count)], "year": years})
    return rows.assign(y=10 + t + t**2 + 2 * t**3 + 0.3 * draw.normal(size=count)), t, dummies


@pytest.mark.parametrize("formula", ["y ~ firm + powers(year, 3)", "y ~ 0 + firm + powers(year, 3)"])
def test_beside_a_dummy_for_each_firm(formula):
    rows, t, dummies = panel(320, 1300)
    expected = np.linalg.lstsq(np.column_stack([dummies, t, t**2, t**3]), rows["y"])[1]
    assert fuzzydsl.load("least_squares").fit(rows, formula).objective == pytest.approx(expected)


def test_a_trend_for_each_firm():
    rows, t, dummies = panel(105, 1260)
    expected = np.linalg.lstsq(np.hstack([dummies * t[:, None] ** k for k in range(3)]), rows["y"])[1]
    assert fuzzydsl.load("least_squares").fit(rows, "y ~ firm + firm:powers(year, 2)").objective == pytest.approx(
        expected
    )


def test_beside_a_variable_for_each_row():
    rows, t, _ = panel(1, 310)
    huber = "extends least_squares\nvar z[Obs]\nreplace minimize error: sum((y - fitted - z)^2 + abs(z))"
    found = least_squares(lambda b: np.polyval(b, t) - rows["y"], np.zeros(4), loss="huber", f_scale=0.5)
    assert fuzzydsl.parse(huber).fit(rows, "y ~ powers(year, 3)").objective == pytest.approx([2 * found.cost])


def test_dummies_in_place_of_the_intercept_of_a_linear_fit():
    rows, t, dummies = panel(25, 600)
    columns = np.column_stack([dummies, t, t**2, t**3, t**4])
    dual = linprog(rows["y"], A_eq=columns.T, b_eq=np.zeros(29), bounds=(-1, 1))
    fit = fuzzydsl.load("least_absolute").fit(rows, "y ~ 0 + firm + powers(year, 4)")
    assert fit.objective == pytest.approx([-dual.fun], rel=1e-5)


def test_weights_do_not_hide_the_intercept_among_a_thousand_dummies():
    rows, t, dummies = panel(1100, 3300)
    weights = 1 + np.arange(3300) % 7
    within = [
        each - dummies @ (each * weights @ dummies / (weights @ dummies)) for each in (t, t**2, rows["y"].to_numpy())
    ]
    *columns, y = np.sqrt(weights) * np.array(within)
    fit = fuzzydsl.load("least_squares").fit(rows, "y ~ firm + powers(year, 2)", weights=weights)
    assert fit.objective == pytest.approx(np.linalg.lstsq(np.transpose(columns), y)[1])
