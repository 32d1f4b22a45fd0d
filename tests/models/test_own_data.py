"""Templates on data unlike their papers': other units, signs, ties and slips."""

import numpy as np
import pytest

import fuzzydsl
from tests.models.cases import near, notes, template

RATINGS = np.array([[6.0, 3, 2], [9, 2, 6], [4, 9, 5]])
PLAN = {"a": [[1, 1]], "limit": [10], "cost": [[3, 1], [1, 2]]}


@pytest.mark.parametrize("unit", [1, 0.5, 10, 100])
def test_waspas_takes_weights_in_any_unit(unit):
    weight, scaled = np.array([0.5, 0.3, 0.2]), RATINGS / RATINGS.max(axis=0)
    by_sum, by_product = scaled @ weight, (scaled**weight).prod(axis=1)
    blend = by_product.sum() / (by_product.sum() + by_sum.sum())
    result = template("fuzzy_waspas").solve(rating=RATINGS, weight=unit * weight)
    assert result["score"].tolist() == near(blend * by_sum + (1 - blend) * by_product)


@pytest.mark.parametrize("unit", [1, 100])
def test_weights_do_not_act_as_gamma(unit):
    # The grades are s and 1 - s. At s = 1 the blend is 0.2 * 0.7, and at s = 0.5 it is 0.5.
    result = template("compromise_lp").solve(**PLAN, weight=[0.7 * unit, 0.3 * unit], gamma=0.8)
    assert result["x"].tolist() == near([5, 5])
    assert result["satisfaction"] == near(0.5)


def test_weights_that_max_min_ignores_are_noted():
    assert "no effect" in notes(template("compromise_lp").solve(**PLAN, weight=[0.9, 0.1]))


def test_criteria_that_are_judged_alike_weigh_alike():
    result = template("best_worst").solve(best_over=["EI", "AI", "AI", "FI"], over_worst=["AI", "EI", "EI", "VI"])
    assert result["crisp_weight"][2] == near(result["crisp_weight"][3])


@pytest.mark.parametrize(
    ("best_over", "over_worst", "said"),
    [([1, 3, 8], [1, 3, 8], "both the best and the worst"), ([1, 1 / 2, 1 / 8], [8, 4, 1], "cannot be below 1")],
)
def test_judgements_that_are_the_wrong_way_round(best_over, over_worst, said):
    with pytest.raises(fuzzydsl.FuzzyError, match=said):
        template("best_worst").solve(best_over=best_over, over_worst=over_worst)


def test_topsis_on_a_column_that_is_mostly_negative():
    rating, weight = np.array([[-8, 9], [-3, 5], [0.1, 1]]), np.array([0.1, 0.9])
    scaled = weight * rating / np.abs(rating).max(axis=0)
    near_best, near_worst = (np.linalg.norm(scaled - end, axis=1) for end in (scaled.max(axis=0), scaled.min(axis=0)))
    result = template("topsis").solve(rating=rating, weight=weight)
    assert result["closeness"].tolist() == near(near_worst / (near_best + near_worst))


@pytest.mark.parametrize(
    ("name", "warns"), [("weighted_average", 1), ("distance_topsis", 1), ("weighted_geometric", 0)]
)
def test_ratings_on_mixed_scales(name, warns):
    assert ("dwarf" in notes(template(name).solve(rating=RATINGS * [1000, 1, 1]))) == warns
    assert "dwarf" not in notes(template(name).solve(rating=RATINGS))


def test_circular_judgements_in_extent_analysis():
    judgement = {("a", "b"): (2, 3, 4), ("b", "c"): (2, 3, 4), ("a", "c"): (1 / 4, 1 / 3, 1 / 2)}
    assert "consistency ratio is 1.149" in notes(template("extent_ahp").solve(judgement=judgement))  # (4/3) / 1.16


def test_a_search_is_scored_on_periods_that_did_not_choose_it():
    series = np.random.default_rng(1).normal(size=15).cumsum() + 20
    result = template("it2_forecast").solve(series=series, search=True, Lags=[1, 2], Clusters=[1], Fuzzifiers=[2])

    def miss(lags, t):
        forecast = template("it2_autoregression").solve(series=series[:t], lags=lags, clusters=1)["forecast"]
        return series[t] - forecast[1].center

    squares = np.array([[miss(lags, t) for t in (12, 13, 14)] for lags in (1, 2)]) ** 2
    chosen = (squares.cumsum(axis=1) - squares).argmin(axis=0)
    assert result["held_out_rmse"]["this model"] == near(np.sqrt(squares[chosen, range(3)].mean()))


@pytest.mark.parametrize("least", [0, 0.1, 1])
@pytest.mark.parametrize("name", ["it2_autoregression", "it2_forecast"])
def test_a_value_near_zero_does_not_drag_the_forecast(name, least):
    series = [7, 10, 7, 7, 7, 3, 6, 6, 6, 6, 5, least, 2, 5, 4, 5]
    by_least_squares = np.polyval(np.polyfit(series[:-1], series[1:], 1), 5)
    assert template(name).solve(series=series, clusters=1)["forecast"][1].center == near(by_least_squares, 0.1)


def test_an_output_that_scaling_would_erase():
    rating = RATINGS[..., None] * [0.95, 1.05] * np.array([1e8, 1, 0.01])[:, None]
    with pytest.raises(fuzzydsl.FuzzyError, match="too small to fit"):
        template("hflrm").solve(rating=rating, output=3)


def test_an_infinite_cost_forbids_a_route():
    result = template("fuzzy_transport").solve(cost=[[np.inf, 1], [2, 5]], supply=[10, 10], demand=[4, 6])
    assert result["ship"].tolist() == near([0, 6, 4, 0])
