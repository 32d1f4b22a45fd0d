import tracemalloc

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from tests.models import formulations
from tests.models.cases import EXAMPLES, SOLVERS, entries, near, spreads, template, with_intercept

TANAKA = EXAMPLES / "tanaka/tanaka.csv"
TRIANGLES = "tri(low, center, high) ~ x"


def sample(rows=20, inputs=2, seed=1):
    """Inputs of both signs, and a response whose spreads differ."""
    random = np.random.default_rng(seed)
    x = with_intercept(*random.uniform(-3, 6, (inputs, rows)))
    y = x @ random.uniform(-3, 3, inputs + 1) + random.normal(0, 1, rows)
    return x, y, *random.uniform(0.2, 1, (2, rows)) * (1 + np.abs(x[:, 1]))


def fit(name, x, y, left, right, **data):
    return template(name).solve(x=x, y=np.column_stack([y - left, y, y + right]), **data)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    ("h", "objective", "coefficients"),
    [(0, 19.25, [(3.85, 3.85), (2.1, 0)]), (0.5, 27.833333, [(4.15, 5.566667), (1.966667, 0)])],
)
def test_tanaka_on_its_authors_data(h, objective, coefficients, solver):
    result = template("tanaka").fit(TANAKA, TRIANGLES, h=h, solver=solver)
    assert result.objective == near([objective])
    assert spreads(result["A"])[:, :2] == near(coefficients)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", ["tanaka", "diamond", "least_absolute", "boscovich"])
def test_objectives_agree_with_scipy(name, solver):
    assert fit(name, *sample(), solver=solver).objective == near([getattr(formulations, name)(*sample())])


def test_boscovich_passes_through_the_fuzzy_mean():
    x, y, left, right = sample()
    coefficients = spreads(fit("boscovich", x, y, left, right)["A"])
    assert coefficients[:, 0] @ x.mean(0) == near(y.mean())
    assert coefficients[:, 1:] == near([(left.mean(), right.mean()), (0, 0), (0, 0)])


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("settings", [{}, {"h": 0.5, "k1": 2, "k2": 10}])
def test_lee_tanaka_meets_the_conditions_for_an_optimum(settings, solver):
    x, y, *_ = sample()
    result = template("lee_tanaka").solve(x=x, y=y, solver=solver, **settings)
    found = formulations.lee_tanaka_violations(x, y, spreads(result["A"]).T.ravel(), **settings)
    assert found == near([result.objective[0], 0, 0])


def test_lee_tanaka_reaches_the_optimum_on_10000_rows():
    x, y, *_ = sample(10_000, 5)
    result = template("lee_tanaka").solve(x=x, y=y)
    found = formulations.lee_tanaka_violations(x, y, spreads(result["A"]).T.ravel())
    assert found == near([result.objective[0], 0, 0], 1e-6)


def test_least_absolute_fits_10000_rows_without_a_dense_matrix():
    x, y, left, right = sample(10_000)
    tracemalloc.start()
    try:
        result = fit("least_absolute", x, y, left, right)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200e6
    # With an intercept, the centres' optimum has as many rows above it as below, but for those that it meets.
    errors = y - x @ spreads(result["A"])[:, 0]
    assert abs(np.sign(errors.round(7)).sum()) <= x.shape[1]


@pytest.mark.parametrize("omega", [0.5, 0.9])
def test_nasrabadi_agrees_with_scipy_on_fuzzy_inputs(omega):
    x, y, spread, _ = sample()
    blur = 0.1 * np.abs(x) * [0, 1, 2]
    result = fit("nasrabadi", np.stack([x - blur, x, x + blur], axis=-1), y, spread, spread, omega=omega)
    assert result.objective == near([formulations.nasrabadi(x, blur, y, spread, omega)])


def test_nasrabadi_does_not_inflate_exact_spreads():
    x = np.arange(1.0, 6)
    result = fit("nasrabadi", with_intercept(x), 1 + 2 * x, 0.5 + 0.1 * x, 0.5 + 0.1 * x)
    assert spreads(result["A"]) == near([(1, 0.5, 0.5), (2, 0.1, 0.1)])


def test_tanaka_outliers_leaves_out_every_row_beyond_the_fences():
    x, y, left, right = sample(16, 1)
    y[[3, 11]] += [25, -25]
    whole = formulations.tanaka(x, y, left, right)

    def without(rows):
        return formulations.tanaka(*(np.delete(column, rows, axis=0) for column in (x, y, left, right)))

    influence = np.array([1 - without([row]) / whole for row in range(len(y))])
    q1, q3 = np.quantile(influence, [0.25, 0.75])
    flagged = np.flatnonzero(np.abs(influence - (q1 + q3) / 2) > 2 * (q3 - q1))
    assert {3, 11} <= set(flagged)

    result = fit("tanaka_outliers", x, y, left, right)
    assert entries(result["influence"]) == near(influence)
    assert result["Outlier"] == list(flagged + 1)
    assert result.objective == near([without(flagged)])


@pytest.mark.parametrize("spread", [0.0, 0.3])
def test_tanaka_outliers_flags_nothing_when_all_rows_count_alike(spread):
    x = np.arange(7) / 3
    assert fit("tanaka_outliers", with_intercept(x), 0.1 + 0.7 * x, spread, spread)["Outlier"] == []


@pytest.mark.parametrize("name", ["diamond", "least_absolute"])
def test_negative_inputs_swap_the_spreads(name):
    x = np.arange(-2.0, 3)
    y = [fuzzydsl.lr(1, 1, 1) + fuzzydsl.lr(2, 0.5, 0.2) * value for value in x]
    result = template(name).solve(x=with_intercept(x), y=y)
    assert result.objective == near([0])
    assert spreads(result["A"]) == near([(1, 1, 1), (2, 0.5, 0.2)])


def test_diamond_gives_no_negative_spread():
    x = np.arange(1.0, 5)
    result = fit("diamond", with_intercept(x), 2 * x, 2.5 - 0.5 * x, 2.5 - 0.5 * x)
    assert spreads(result["A"]) == near([(0, 1.25, 1.25), (2, 0, 0)])


def test_a_transformed_response_is_what_is_fitted():
    rows = pd.DataFrame({"x": [1, 2, 3], "y": np.exp([3, 5, 7])})
    assert spreads(template("tanaka").fit(rows, "log(y) ~ x")["A"]) == near([(1, 0, 0), (2, 0, 0)])


def test_a_fit_needs_no_intercept_and_predicts_beyond_its_data():
    result = template("lee_tanaka").fit(pd.DataFrame({"x": [1, 2, 3], "y": [2, 4, 6]}), "y ~ x - 1")
    assert spreads(result.predict(pd.DataFrame({"x": [-100]}))) == near([(-200, 0, 0)])


@pytest.mark.parametrize(
    ("changes", "data", "message"),
    [
        ({}, {"h": 1}, "h must be at least 0 and below 1"),
        ({"spread": [1, -1, 1]}, {}, "negative spread"),
        ({"x": [1, None, 3]}, {}, '(?s)(?=.*empty)(?=.*"x")'),
    ],
)
def test_a_wrong_level_spread_or_cell_is_refused(changes, data, message):
    rows = pd.DataFrame({"x": [1, 2, 3], "y": [2, 5, 6], "spread": [1, 1, 1]} | changes)
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        template("tanaka").fit(rows, "lr(y, spread, spread) ~ x", **data)


def test_least_squares_takes_the_least_norm_among_collinear_fits():
    x, y, *_ = sample()
    x = np.column_stack([x, x[:, 1] + 2 * x[:, 2]])
    result = template("least_squares").solve(x=x, y=y)
    assert entries(result["A"]) == near(np.linalg.lstsq(x, y)[0])
