"""Categories and options that a fit could only have guessed at."""

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.sklearn import FuzzyRegressor
from tests.language import calculate

FIT = fuzzydsl.load("least_squares").fit
HOMES = pd.DataFrame({"town": list("aabbbb"), "kind": list("uuuuvv"), "price": [100, 102, 150, 152, 200, 202]})


@pytest.mark.parametrize("formula", ["price ~ town:kind - 1", "price ~ town + kind + town:kind"])
def test_a_combination_that_no_training_row_has_is_not_predicted(formula, tmp_path):
    (fit := FIT(HOMES, formula)).save(tmp_path / "fit.json")
    for each in (fit, fuzzydsl.load_fit(tmp_path / "fit.json")):
        assert each.predict(HOMES[4:5]).tolist() == pytest.approx([201])
        with pytest.raises(fuzzydsl.DataError, match="no training row has `town=a:kind=v`"):
            each.predict(pd.DataFrame({"town": ["a"], "kind": ["v"]}))


@pytest.mark.parametrize("codes", [["1.1", "1.10"], ["01", "001"]])
def test_codes_that_are_one_number_are_not_merged(codes):
    with pytest.raises(fuzzydsl.DataError, match="are one number"):
        FIT(HOMES.assign(clause=[*codes, "2"] * 2), "price ~ factor(clause)")
    assert len(FIT(HOMES.assign(clause=["1", "1.0", "2"] * 2), "price ~ factor(clause)")["A"]) == 2


def test_terms_that_are_added_and_removed():
    rows = pd.DataFrame({"a": [1, 2, 3], "b": [1, 0, 5], "y": [2, 4, 6]})
    with pytest.raises(fuzzydsl.ModelError, match="second intercept"):
        FIT(rows, "y ~ a + -1")
    with pytest.raises(fuzzydsl.ModelError, match="both added and removed"):
        FIT(rows, "y ~ a + . - a")


def test_a_scale_is_not_passed_over():
    with pytest.raises(fuzzydsl.DataError, match="a scale is for the words of one parameter"):
        FIT(fuzzydsl.read(HOMES, scale={"u": 1, "v": 2}), "price ~ kind")


def test_coefficients_stay_with_their_features():
    x = np.random.default_rng(0).uniform(1, 9, (12, 3))
    fitted = FuzzyRegressor("least_squares", weights="x1").fit(x, 5 + x @ [1, 0, 2])
    assert [fitted.intercept_, *fitted.coef_] == pytest.approx([5, 1, 0, 2])


@pytest.mark.parametrize("pooling", ["geometric", "envelope"])
def test_only_triangles_are_pooled_by_their_three_points(pooling):
    preamble = f'import panels(pooling = "{pooling}", Expert = 1..2)'
    assert calculate("pooled([tri(1, 2, 8), tri(1, 2, 8)])", preamble) == pytest.approx((1, 2, 8))
    with pytest.raises(fuzzydsl.FuzzyError, match="only triangles"):
        calculate("pooled([trap(1, 2, 8, 9), trap(1, 2, 8, 9)])", preamble)


@pytest.mark.parametrize("function", ["inverse", "eigenvalue"])
def test_a_matrix_with_an_infinite_entry(function):
    with pytest.raises(fuzzydsl.ModelError, match="finite number"):
        calculate(f"{function}([[1, inf], [2, 3]])")
