import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl import tri
from tests.models.cases import EXAMPLES, entries, example, five_points, near, notes, reference, template

FOLDER = EXAMPLES / "promotion"
STUDY = {"rating": FOLDER / "history.csv", "weight": FOLDER / "criteria.csv", "benefit": FOLDER / "criteria.csv"}
FORECASTS = FOLDER / "printed_forecasts.csv"
WORDS = reference("promotion_printed_words", "employee", "criterion")


def printed(more="", **data):
    return fuzzydsl.parse(f'extends "printed_forecasts.fuzzy"\n{more}', folder=FOLDER).solve(**data)


@pytest.mark.parametrize(
    ("benefit", "scores"), [(True, (0.76079, 0.78093, 0.87458)), ({"C5": False}, (0.78458, 0.79097, 0.82218))]
)
def test_traditional_dynamic_weighting(benefit, scores):
    assert entries(template("dynamic_madm").solve(STUDY | {"benefit": benefit})["overall"]) == near(scores)


@pytest.mark.parametrize("alpha", [0, 1e-15])
def test_an_alpha_of_zero_weighs_all_periods_alike(alpha):
    result = template("dynamic_madm").solve(rating=[[[1], [4]], [[2], [1]]], alpha=alpha)
    assert entries(result["overall"]) == near([(1 / 4 + 1) / 2, (1 + 1 / 2) / 2])


def test_the_papers_final_scores_and_all_its_distances():
    result = printed("""
        let trail[t in Period, i in Alt] = [past[t].d_plus[i], past[t].d_minus[i], past[t].closeness[i]]
        let last[i in Alt] = [present.d_plus[i], present.d_minus[i], present.closeness[i]]
        let ends = [period_weight(1, periods), period_weight(periods, periods)]""")
    table = reference("promotion_printed_closeness", "period", "employee")
    assert entries(result["overall"]) == near([0.41376, 0.49837, 0.58953], 2e-5)
    assert list(result["place"]) == [3, 2, 1]
    assert result["verdict"].to_dict() == WORDS.final.to_dict()
    assert entries([*result["trail"], *result["last"]]) == near(table.to_numpy().ravel(), 6e-5)
    assert entries(result["last"])[2::3] == near([0.52058, 0.45473, 0.60506], 2e-5)
    assert entries(result["ends"]) == near([0.04110, 0.06601])


def test_without_overrides():
    result = template("dynamic_ranking").solve(forecast=FORECASTS, **STUDY)
    assert result["verdict"].to_dict() == WORDS.matched.to_dict()
    assert entries(result["overall"]) == near([0.41759, 0.49256, 0.59672], 2e-5)


def test_numbers_in_place_of_words():
    assert entries(printed("replace let coming = forecast")["overall"]) == near([0.41854, 0.49051, 0.59507], 3e-5)


def test_a_cost_in_the_forecast_period():
    result = printed("let now = present.closeness", benefit={"C5": False})
    assert entries(result["now"]) == near([0.67104, 0.29174, 0.59010], 2e-5)


def test_a_large_alpha_lets_the_forecast_decide():
    assert entries(printed(alpha=5)["overall"]) == near([0.4738, 0.4402, 0.5851], 1e-4)


def test_the_order_of_the_rows_does_not_matter():
    history = pd.read_csv(STUDY["rating"]).sample(frac=1, random_state=0)
    assert entries(printed(rating=history)["overall"].sort_index()) == near([0.41376, 0.49837, 0.58953], 2e-5)


def test_from_the_history_with_the_defaults():
    assert entries(example("promotion/ranking")["overall"]) == near([0.41769, 0.49501, 0.59457], 1e-4)


def test_from_the_history_with_the_papers_settings():
    result, expected = example("promotion/printed_settings"), reference("promotion_expected_forecast", 0, 1)
    assert np.array([five_points(each) for each in result["forecast"]]) == near(expected.iloc[:, 1:6], 5e-3)
    assert result["verdict"].to_dict() == expected.word.to_dict() | WORDS.query("final != matched").final.to_dict()
    assert entries(result["overall"]) == near([0.41582, 0.49649, 0.59130], 1e-4)


def test_a_forecast_off_the_scale_takes_the_nearest_word():
    result = template("dynamic_ranking").solve(rating=[[[9], [1]]], forecast=[[tri(11, 12, 13)], [tri(-4, -3, -2)]])
    assert list(result["verdict"]) == ["VH", "VL"]


def test_ratings_that_never_change_and_a_vocabulary_of_ones_own():
    words = {"poor": tri(0, 20, 60), "good": tri(40, 80, 100)}
    result = template("dynamic_ranking").solve(rating=[[[80], [20]]] * 4, Word=list(words), meaning=words)
    assert (list(result["verdict"]), list(result["overall"])) == (["good", "poor"], near([1, 0]))


def test_ratings_beyond_the_vocabulary_get_a_note():
    assert "beyond the vocabulary" in notes(template("dynamic_ranking").solve(rating=[[[80], [20]]], verdict="M"))


@pytest.mark.parametrize("name", ["dynamic_madm", "dynamic_ranking"])
def test_the_misprinted_weights_are_refused(name):
    with pytest.raises(fuzzydsl.DataError, match=r"these sum to 0\.95"):
        template(name).solve(rating=STUDY["rating"], weight=[0.1, 0.1, 0.15, 0.25, 0.35])


@pytest.mark.parametrize(
    ("name", "rating", "data"),
    [
        ("topsis", [[1], [2], [4]], {}),
        ("topsis", [[tri(0, 1, 3)], [2], [4]], {}),
        ("hesitant_topsis", [[1], [2], [4]], {}),
        ("dynamic_madm", [[[1], [2], [4]]], {}),
        ("dynamic_ranking", [[[1], [2], [4]]] * 3, {"clusters": 1}),
    ],
)
def test_the_cheapest_wins(name, rating, data):
    assert list(template(name).solve(rating=rating, benefit=False, **data)["place"]) == [1, 2, 3]


@pytest.mark.parametrize("name", ["topsis", "hesitant_topsis"])
@pytest.mark.parametrize(
    ("rating", "closeness", "places"),
    [
        ([[1, 7, 0], [2, 7, 0], [4, 7, 0]], [0, 1 / 3, 1], [3, 2, 1]),
        ([[1e-12, 1e12], [2e-12, 2e12], [4e-12, 4e12]], [0, 1 / 3, 1], [3, 2, 1]),
        ([[-2], [1], [4]], [0, 0.5, 1], [3, 2, 1]),
        ([[3, 5], [3, 5], [1, 2]], [1, 1, 0], [1.5, 1.5, 3]),
        ([[3, 0], [3, 0]], [0.5, 0.5], [1.5, 1.5]),
        ([[3, 5]], [0.5], [1]),
    ],
)
def test_constant_columns_units_and_ties(name, rating, closeness, places):
    result = template(name).solve(rating=rating)
    assert (list(result["closeness"]), list(result["place"])) == (near(closeness), places)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("topsis", {"rating": {"a": {"loss": -1, "size": 1}, "b": {"loss": -2, "size": 3}}}),
        ("dynamic_madm", {"rating": {1: {"a": {"loss": -1, "size": 1}, "b": {"loss": 2, "size": 3}}}}),
        ("dynamic_madm", {"rating": {1: {"a": {"loss": 0}, "b": {"loss": 2}}}, "benefit": False}),
    ],
)
def test_a_criterion_that_cannot_be_scaled_is_named(name, data):
    with pytest.raises(fuzzydsl.DataError, match=r"ratings? of loss "):
        template(name).solve(**data)
