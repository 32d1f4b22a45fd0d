"""The regressions and forecasts of Baykasoğlu and Gölcük. The series is their first employee's first criterion."""

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from tests.models.cases import (
    EXAMPLES,
    SOLVERS,
    entries,
    example,
    five_points,
    near,
    notes,
    spreads,
    template,
    with_intercept,
)

HISTORY = pd.read_csv(EXAMPLES / "promotion/history.csv").query("employee == 'E1'")
SERIES = HISTORY.C1.to_numpy()
SMALL = {"x": with_intercept(np.arange(-2, 4)), "y": [4, 6.5, 7, 10.5, 11, 15]}
NEXT_ROW = "let ahead = predict([1, 4, 4, 4, 4, 5])"


def lagged(series=SERIES, lags=5):
    return {"x": with_intercept(*(series[lags - k : -k] for k in range(1, lags + 1))), "y": series[lags:]}


def on_the_series(name, more="", **data):
    return fuzzydsl.parse(f"extends {name}\n{NEXT_ROW}\n{more}").solve(**lagged(), **data)


def rmse(estimates):
    return np.sqrt(np.mean((SERIES[5:][: len(estimates)] - estimates) ** 2))


def table_6(result):
    """The paper's errors are those of the centroids, on the first ten of the rows that were fitted."""
    estimates = entries(result["defuzzified"])[:10]
    return rmse(estimates), 100 * np.mean(np.abs(1 - estimates / SERIES[5:15]))


DEFUZZIFIED = "let defuzzified[i in Obs] = center(centroid(fitted[i]))"


@pytest.mark.parametrize("solver", SOLVERS)
def test_asymmetric_possibilistic_regression(solver):
    def fit(**data):
        return template("lee_tanaka").solve(epsilon=0.001, solver=solver, **data)

    small = fit(**SMALL)
    assert small.objective == near([13.944095], 1e-4)
    assert spreads(small["A"]) == near([(7.97135, 0.97135, 0.52865), (2.05716, 0.05716, 0.10951)], 1e-3)
    assert [fit(h=h, **lagged()).objective[0] for h in (0, 0.5)] == near([25.594425, 25.594532], 1e-4)


@pytest.mark.parametrize("solver", SOLVERS)
def test_it2_regression_with_negative_inputs(solver):
    result = template("it2_regression").solve(solver=solver, **SMALL)
    assert result.objective == near([37.920759], 1e-4)
    gaps = [(1.84284, 1.27141, 1.08574, 1.625), (0.55, 0.02142, 0, 0.95358)]
    assert np.diff([five_points(a) for a in result["A"]]) == near(gaps, 1e-3)
    assert spreads(result["A"])[:, 0] == near([8.01426, 1.97142], 1e-3)
    assert template("least_tolerance").solve(solver=solver, **SMALL).objective == near([0.104])


@pytest.mark.parametrize("solver", SOLVERS)
def test_it2_regression_on_the_series(solver):
    result = on_the_series("it2_regression", DEFUZZIFIED, solver=solver)
    assert result.objective == near([49.516877], 1e-4)
    assert five_points(result["ahead"]) == near([2.4166, 3.2014, 3.9834, 4.2626, 5.7530], 2e-3)
    assert table_6(result) == (near(0.6974, 1e-3), near(11.4436, 0.01))


@pytest.mark.parametrize(
    ("data", "least"), [(lagged() | {"h": 0.5}, 0.3125), (lagged(HISTORY.C4.to_numpy(), 1), 3 / 7)]
)
def test_an_infeasible_fit_names_the_least_tolerance(data, least):
    result = template("it2_regression").solve(**data)
    assert result.status == "infeasible"
    assert f"the least tolerance that works is {least:.6g}" in notes(result)
    assert template("least_tolerance").solve(**data).objective == near([least], 1e-6)


def test_only_it2_functions_widens_the_tolerance():
    data = lagged(HISTORY.C4.to_numpy(), 1)
    plain = template("it2_regression").solve(tolerance=0.45, **data)
    widened = template("it2_functions").solve(clusters=1, **data)
    assert plain.objective == near([187.27362], 1e-3)
    assert widened["tolerance_used"] == near(0.45)
    assert "0.45 is used" in notes(widened)
    assert spreads(widened["fitted"]) == near(spreads(plain["fitted"]))


def test_a_response_of_zero_can_be_given_a_tolerance_in_its_units():
    data = {"x": with_intercept(np.arange(4)), "y": [0, 0, 0, 5]}
    assert "give `e`" in notes(template("it2_regression").solve(**data))
    assert template("it2_regression").solve(e=2, **data).status == "optimal"


def test_clusters_of_the_series():
    result = on_the_series("fuzzy_functions", "let grades = grade([1, 4, 4, 4, 4, 5])", m=1.6)
    centers = entries(result["centers"]).reshape(2, 7)[:, 1:]
    expected = [
        (4.19589, 4.47584, 4.93659, 5.63157, 6.00093, 4.02084),
        (6.11901, 6.20718, 6.31749, 6.23538, 6.22351, 5.99756),
    ]
    squares = ((np.column_stack([lagged()["x"][:, 1:], SERIES[5:]])[:, None] - centers) ** 2).sum(-1)
    assert centers == near(expected, 1e-4)
    assert ((squares ** (-1 / 0.6)).sum(1) ** -0.6).sum() == near(21.0451, 1e-4)
    assert entries(result["grades"]) == near([0.92242, 0.07758], 1e-4)


@pytest.mark.parametrize(
    ("more", "error", "ahead"),
    [("", 0.50787, 4.47558), ('replace def transforms(mu) = {"a": mu, "b": exp(mu), "c": mu^2}', 0.19612, 2.94987)],
)
def test_turksens_functions(more, error, ahead):
    result = on_the_series("fuzzy_functions", more, m=1.6)
    assert [rmse(entries(result["fitted"])), result["ahead"]] == near([error, ahead], 1e-4)


@pytest.mark.parametrize("solver", ["highs", "ipopt"])
def test_it2_functions(solver):
    more = f"{DEFUZZIFIED}\nlet losses[c in Cluster] = local[c].objective"
    result = on_the_series("it2_functions", more, m=1.6, solver=solver)
    first = spreads(result["coefficients"][1])[:, 0]
    assert entries(result["losses"]) == near([21.664753, 19.016771], 1e-4)
    assert first[1:6] == near([0.0172, -0.6133, -0.2112, 0.8221, 0.0381], 2e-3)
    assert first[[0, 6, 7, 8]] == near([10.613, -8.490, -4.590, 13.500], 0.1)
    assert five_points(result["ahead"]) == near([1.6945, 2.0638, 2.9898, 3.6789, 4.3724], 2e-3)
    assert table_6(result) == (near(0.2305, 1e-3), near(2.3636, 0.01))
    assert rmse(spreads(result["fitted"])[:, 0]) == near(0.2038, 1e-3)
    assert "may overfit" in notes(result)


def test_several_steps_ahead():
    result = example("promotion/forecast")
    assert spreads(result["forecast"])[:, 0] == near([2.9898, 2.7501, 3.3582], 2e-3)
    assert result["held_out_rmse"]["repeat the last value"] == near(0.5)


def test_the_search_takes_the_least_held_out_error():
    result = template("it2_forecast").solve(series=SERIES, search=True, Clusters=[1, 2], Fuzzifiers=[1.6])
    errors = entries(result["rmse"]).reshape(3, 2).T
    assert errors[0] == near([0.9560, 1.2010, 2.1920], 1e-3)
    assert errors[1] == near([0.7269, 0.3251, 1.8902], 0.01)
    assert result["settings"].to_dict() == {"lags": 2, "clusters": 2, "m": 1.6, "tolerance": 0.3}


def test_the_search_skips_settings_with_too_few_rows_and_takes_the_simplest_of_a_tie():
    result = template("it2_forecast").solve(series=[1, 2, 3, 4, 5, 6, 7, 8], search=True)
    assert {(lags, clusters) for lags, clusters, _ in result["rmse"].index} == {(1, 1), (2, 1)}
    assert result["settings"]["lags"] == 1
    assert result["forecast"][1].center == near(9)


def test_the_search_skips_more_clusters_than_distinct_rows():
    result = template("it2_forecast").solve(series=[1, 2] * 5, search=True, Lags=[1], Fuzzifiers=[2])
    assert [clusters for _, clusters, _ in result["rmse"].index] == [1, 2]


def test_a_trend_with_a_row_on_a_clusters_centre():
    result = template("it2_autoregression").solve(series=list(range(1, 11)), clusters=3, m=1.6)
    assert result["forecast"][1].center == near(11, 0.5)


@pytest.mark.parametrize("level", [5, 0, -5])
def test_a_constant_series_stays_constant(level):
    result = template("it2_forecast").solve(series=[level] * 6)
    assert result["forecast"][1].center == near(level)
    assert result["settings"]["clusters"] == 1


@pytest.mark.parametrize(("series", "message"), [([4], "at least 2 periods"), ([4, 5], "too few to hold some out")])
def test_a_series_may_be_too_short(series, message):
    with pytest.raises(fuzzydsl.DataError, match=message):
        template("it2_forecast").solve(series=series)
