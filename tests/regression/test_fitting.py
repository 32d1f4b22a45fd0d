import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from tests.regression.samples import (
    EXAMPLES,
    HOUSES,
    TANAKA,
    TRIANGLES,
    WEIGHTED,
    least_squares_estimates,
    line,
    points,
)


def test_predictions_keep_the_index_of_a_data_frame():
    fit = fuzzydsl.load("tanaka").fit(TANAKA, TRIANGLES)
    predicted = fit.predict(pd.DataFrame({"x": [6, 7, 6]}, index=["a", "b", "a"]))
    assert predicted.index.tolist() == ["a", "b", "a"]
    assert predicted["b"].points == pytest.approx((14.7, 18.55, 22.4))


def test_a_file_is_read_afresh_for_each_prediction(tmp_path):
    fit, new = fuzzydsl.load("tanaka").fit(TANAKA, TRIANGLES), tmp_path / "new.csv"
    for x in (6, 8):
        new.write_text(f"x\n{x}\n")
        assert fit.predict(new)[1].center == pytest.approx(3.85 + 2.1 * x)


def test_a_model_with_a_formula_takes_its_own_table_or_another():
    variant, rows = fuzzydsl.load(EXAMPLES / "houses" / "variant.fuzzy"), pd.read_csv(HOUSES)
    assert variant.fit().objective == pytest.approx(variant.solve().objective)
    assert len(variant.fit(rows.head(12))["fitted"]) == 12
    assert variant.fit(rows, "price ~ area")["A"].index.tolist() == ["intercept", "area"]


def test_a_series_from_a_shuffled_frame_goes_with_its_rows():
    rows = line(12).set_axis(range(1, 13)).sample(frac=1, random_state=0)
    fit = fuzzydsl.parse(WEIGHTED).fit(rows, "y ~ u", weight=rows["left"] ** 4)
    everyone = np.arange(12)
    expected = least_squares_estimates(rows["u"], rows["y"], everyone, everyone, rows["left"] ** 4)
    assert fit["fitted"].to_numpy() == pytest.approx(expected)


def test_new_rows_are_held_to_the_kind_of_x():
    fit = fuzzydsl.load("nasrabadi").fit(TANAKA, TRIANGLES)
    assert points(fit.predict({"x": [1, 2]})) == pytest.approx(points(fit["fitted"][:2]))
    with pytest.raises(fuzzydsl.FuzzyError, match="symmetric") as caught:
        fit.predict({"x": ["(1, 2, 3)", "(1, 2, 9)"]})
    assert caught.value.place == 'the data frame, row 1, column "x"'


@pytest.mark.parametrize(
    ("model", "arguments", "keywords", "message"),
    [
        ("topsis", (TANAKA, TRIANGLES), {}, "is not a regression"),
        ("tanaka", (TANAKA,), {}, "there is no formula"),
        ("tanaka", (TANAKA, TRIANGLES), {"y": [1, 2, 3, 4, 5]}, "`y` comes from the formula"),
    ],
)
def test_a_wrong_call_is_explained(model, arguments, keywords, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        fuzzydsl.load(model).fit(*arguments, **keywords)


def test_an_infeasible_fit_neither_predicts_nor_saves(tmp_path):
    fit = fuzzydsl.load("it2_regression").fit(HOUSES, "price ~ area", tolerance=0.001)
    for action in (lambda: fit.predict(HOUSES), lambda: fit.save(tmp_path / "fit.json"), fit.cross_validate):
        with pytest.raises(fuzzydsl.UsageError, match="ended as infeasible"):
            action()
    assert not list(tmp_path.iterdir())
