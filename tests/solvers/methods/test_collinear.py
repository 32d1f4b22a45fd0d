"""Linear fits on the powers of a year, against the same fit on centred years."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import fuzzydsl
from tests.solvers.methods.solving import optimum, outcome

YEARS = np.arange(1981.0, 2021.0)
SERIES = np.round(100 + 0.8 * (YEARS - 1981) + 10 * np.sin((YEARS - 1981) / 3.2), 2)


def model(degree, statements, bounds=""):
    data = f"set I = 1..40; param t[I] = {YEARS.tolist()}; param y[I] = {SERIES.tolist()}"
    miss = f"let miss[i in I] = abs(sum(b[j] * t[i]^j for j in 0..{degree}) - y[i])"
    return f"{data}; var b[0..{degree}] {bounds}; {miss}; {statements}"


def least(degree, spreads, cost):
    """Of `cost . s`, where `spreads . s` covers each residual."""
    powers = np.vander((YEARS - 2000) / 20, degree + 1)
    rows, bounds = np.block([[powers, -spreads], [-powers, -spreads]]), [(None, None)] * (degree + 1)
    cost, bounds = np.append(np.zeros(degree + 1), cost), bounds + [(0, None)] * len(cost)
    return optimize.linprog(cost, rows, np.append(SERIES, -SERIES), bounds=bounds).fun


def largest_miss(degree):
    return least(degree, np.ones((40, 1)), [1])


@pytest.mark.parametrize("degree", [3, 4])
def test_the_least_sum_of_misses(degree):
    assert optimum(model(degree, "minimize o: sum(miss)")) == pytest.approx(least(degree, np.eye(40), np.ones(40)))


@pytest.mark.parametrize(("bounds", "row"), [("", ""), (">= -1e12 <= 1e12", ""), ("", "; constraint c: b[0] <= 1e12")])
def test_the_least_largest_miss(bounds, row):
    assert optimum(model(4, "minimize o: max(miss)" + row, bounds)) == pytest.approx(largest_miss(4))


def test_a_miss_in_whole_hundredths():
    text = model(4, "var z: integer; minimize o: z; constraint c[i in I]: miss[i] <= z / 100")
    assert optimum(text) == np.ceil(100 * largest_miss(4))


@pytest.mark.parametrize(("share", "status"), [(1.002, "solved"), (0.998, "infeasible")])
def test_a_band_is_wide_enough_or_not(share, status):
    assert outcome(model(4, f"constraint c[i in I]: miss[i] <= {share * largest_miss(4)}")).status == status


def test_spreads_keep_their_bound():
    fit = fuzzydsl.load("tanaka").fit(pd.DataFrame({"t": YEARS, "y": SERIES}), "y ~ t + t^2 + t^3 + t^4")
    spreads = np.vander(YEARS / 2000, 5)
    assert fit.objective[0] == pytest.approx(least(4, spreads, spreads.sum(axis=0)))


@pytest.mark.parametrize("statements", ["minimize o: max(miss)", "constraint c[i in I]: miss[i] <= 5"])
def test_what_rounding_would_spoil_says_to_centre(statements):
    with pytest.raises(fuzzydsl.SolverError, match="centre the column"):
        outcome(model(6, statements))


@pytest.mark.parametrize(
    ("bounds", "ends", "penalty"), [(">= 0", (0, None), 0), (">= -5 <= 5", (-5, 5), 0), ("", (None, None), 0.1)]
)
def test_overlapping_bells_that_signs_bounds_or_a_penalty_confine(bounds, ends, penalty):
    places, eye = np.linspace(0, 1, 150), np.eye(150)
    bells = np.exp(-(((places[:, None] - np.linspace(0, 1, 40)) / 0.1) ** 2))
    y = 2 + np.sin(6 * places) + 0.1 * np.random.default_rng(1).normal(size=150)
    rows = np.block(
        [[bells, eye, -eye, np.zeros((150, 80))], [np.eye(40), np.zeros((40, 300)), np.eye(40), -np.eye(40)]]
    )
    cost = np.repeat([0, 1, penalty], [40, 300, 80])
    peer = optimize.linprog(cost, A_eq=rows, b_eq=np.pad(y, (0, 40)), bounds=[ends] * 40 + [(0, None)] * 380)
    text = f"set I, J\nparam x[I, J], y[I]\nvar b[J] {bounds}\n"
    text += f"minimize o: sum(abs(y[i] - sum(x[i] * b)) for i in I) + {penalty} * sum(abs(b))"
    assert fuzzydsl.parse(text).solve(x=bells, y=y).objective[0] == pytest.approx(peer.fun)


def test_the_powers_of_a_year_are_found_among_many_inputs():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(600, 110))).add_prefix("u")
    formula = f"y ~ {' + '.join(rows)} + powers(year, 4)"
    centred = ((years := random.integers(1995, 2025, 600)) - 2009.5) / 14.5
    y, design = 10 + 0.7 * centred**4 + 0.3 * random.normal(size=600), np.column_stack([rows, np.vander(centred, 5)])
    dual = optimize.linprog(-y, A_eq=design.T, b_eq=np.zeros(115), bounds=(-1, 1))
    fit = fuzzydsl.parse("extends least_squares\nreplace minimize error: sum(abs(y - fitted))").fit
    assert fit(rows.assign(y=y, year=years), formula).objective[0] == pytest.approx(-dual.fun, rel=1e-5)


@pytest.mark.parametrize(("count", "width"), [(60, 0.05), (100, 0.03), (120, 0.025)])
def test_free_weights_of_bells_whose_tails_all_but_underflow(count, width):
    places = np.linspace(0, 1, 600)
    bells = np.exp(-(((places[:, None] - np.linspace(0, 1, count)) / width) ** 2))
    y = 2 + np.sin(6 * places) + 0.1 * np.random.default_rng(1).normal(size=600)
    dual = optimize.linprog(-y, A_eq=np.linalg.qr(bells)[0].T, b_eq=np.zeros(count), bounds=(-1, 1))
    text = "set I, J\nparam x[I, J], y[I]\nvar b[J]\nminimize o: sum(abs(y[i] - sum(x[i] * b)) for i in I)"
    assert fuzzydsl.parse(text).solve(x=bells, y=y).objective[0] == pytest.approx(-dual.fun)


def test_the_quartics_of_thirty_years_say_to_centre():
    random = np.random.default_rng(1)
    rows = pd.DataFrame(random.uniform(2000, 2020, (400, 30))).add_prefix("x")
    formula = "y ~ " + " + ".join(f"powers({name}, 4)" for name in rows)
    with pytest.raises(fuzzydsl.SolverError, match="centre the column"):
        fuzzydsl.load("least_absolute").fit(rows.assign(y=random.normal(size=400)), formula)


@pytest.mark.parametrize(
    "statements", ["minimize o: sum(abs(y - f))", "minimize o: sum(f); constraint c[i in I]: f[i] >= y[i]"]
)
def test_bells_far_beyond_the_data_give_no_verdict_from_rounding(statements):
    """The weights would have to be near 1e90, and cancel."""
    text = "set I = {0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.2}; let y[i in I] = 5 + i / 10 + (i - 2)^2 / 7; "
    text += "var a[0..6]; let f[i in I] = sum(exp(-((i - j) / 0.2)^2 / 2) * a[j] for j in 0..6); "
    with pytest.raises(fuzzydsl.SolverError, match="centre the"):
        outcome(text + statements)
