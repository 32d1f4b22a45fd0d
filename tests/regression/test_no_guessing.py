"""Categories and options that a fit could only have guessed at."""

import json

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.report.catalogue import catalogue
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


def refused(fit, rows, tmp_path, match="do not determine"):
    fit.save(tmp_path / "fit.json")
    for each in (fit, fuzzydsl.load_fit(tmp_path / "fit.json")):
        with pytest.raises(fuzzydsl.DataError, match=match):
            each.predict(pd.DataFrame(rows))


@pytest.mark.parametrize("formula", ["price ~ town + town:kind", "price ~ town + kind + town:kind"])
@pytest.mark.parametrize("kinds", [(False, True), (True, False), (0, 1), (1e9, 3e9), (2e-9, 1e-9)])
def test_nor_is_a_combination_with_a_truth_or_a_number(formula, kinds, tmp_path):
    rows = HOMES.assign(kind=[kinds[0]] * 4 + [kinds[1]] * 2)
    fit = FIT(rows, formula)
    assert fit.predict(rows[::2]).tolist() == pytest.approx([101, 151, 201])
    refused(fit, {"town": ["b", "a"], "kind": [kinds[1]] * 2}, tmp_path, "(?s)row has `town=a:kind=.*row 1,")


LINE = pd.DataFrame({"a": [1, 2, 3, 4, 5, 6], "b": [2, 1, 4, 3, 7, 5], "y": [20.5, 21, 23.5, 24, 27.5, 27]})


@pytest.mark.parametrize("name", [each.name for each in catalogue() if each.family == "Regression"])
def test_a_total_of_other_terms_must_stay_their_total(name, tmp_path):
    rows = LINE.assign(total=LINE.a + LINE.b, y=LINE.y / 40 + [0, 0.01, 0, -0.01, 0.02, 0])
    fit = fuzzydsl.load(name).fit(rows, "y ~ a + b + total")
    assert len(fit.predict(pd.DataFrame({"a": [0.1, 70], "b": [0.2, 1], "total": [0.3, 71]}))) == 2
    refused(fit, {"a": [1], "b": [1], "total": [3]}, tmp_path, "`total=3:b=1:a=1`")


@pytest.mark.parametrize(
    ("rows", "formula", "new"),
    [
        (LINE.assign(b=0), "y ~ a + b", {"a": [1], "b": [1]}),
        (LINE.assign(b=7), "y ~ a + b", {"a": [1], "b": [8]}),
        (LINE.assign(a=[1, 2] * 3), "y ~ powers(a, 2)", {"a": [3]}),
        (LINE[:2], "y ~ a + b", {"a": [1], "b": [1]}),
        (HOMES.assign(kind=list("uuvvww")), "price ~ town + kind", {"town": ["a"], "kind": ["v"]}),
    ],
)
def test_other_estimates_that_the_rows_leave_open(rows, formula, new, tmp_path):
    refused(FIT(rows, formula), new, tmp_path)


@pytest.mark.parametrize(
    "more",
    [
        "replace minimize error: sum((y - fitted)^2) + 1e-3 * sum(A^2)",
        "replace minimize error: sum((y - fitted)^2) + 1e-3 * sum(abs(A))",
        "constraint small: sum(abs(A)) <= 19",
        'constraint known: A["b"] == 0',
    ],
)
def test_a_model_that_holds_its_coefficients_predicts(more):
    fit = fuzzydsl.parse(f"extends least_squares\n{more}").fit(LINE.assign(b=0), "y ~ a + b")
    without, with_b = fit.predict(pd.DataFrame({"a": [1, 1], "b": [0, 1]}))
    assert with_b == pytest.approx(without, abs=1e-4)


def test_signs_do_not_hold_a_coefficient(tmp_path):
    model = fuzzydsl.parse("extends least_squares\nconstraint signs[j in Term]: 0 <= A[j] <= 50")
    refused(model.fit(LINE.assign(b=0), "y ~ a + b"), {"a": [1], "b": [1]}, tmp_path)


@pytest.mark.parametrize("degree", [2, 3, 4])
def test_terms_that_are_only_nearly_tied_refuse_nothing(degree):
    years = np.arange(2000, 2021)
    fit = FIT(pd.DataFrame({"year": years, "y": years - 1990}), f"y ~ powers(year, {degree})")
    assert fit.predict(pd.DataFrame({"year": [2030]})).tolist() == pytest.approx([40], abs=0.01)


@pytest.mark.parametrize("size", [12, 200])
def test_a_fold_that_does_not_determine_its_row_fails(size):
    rows = pd.DataFrame({"town": list("ab") * (size // 2), "new": [True, False] * (size // 2)})
    rows.loc[1, "new"], rows.loc[[0, 2], "new"] = True, False
    rows["y"] = np.random.default_rng(0).normal(size=size)
    failures = fuzzydsl.load("least_absolute").fit(rows, "y ~ town + new + town:new").cross_validate("loo").failures
    assert failures.index.tolist() == [2] and "do not determine" in failures.reason[2]


def test_an_older_saved_fit_keeps_to_its_combinations(tmp_path):
    FIT(HOMES, "price ~ town:kind - 1").save(path := tmp_path / "fit.json")
    content = json.loads(path.read_text())
    del content["formula"]["ties"]
    content["formula"]["crossed"] = ["town=a:kind=u", "town=b:kind=u", "town=b:kind=v"]
    path.write_text(json.dumps(content))
    assert fuzzydsl.load_fit(path).predict(HOMES[4:5]).tolist() == pytest.approx([201])
    with pytest.raises(fuzzydsl.DataError, match="no training row has `town=a:kind=v`"):
        fuzzydsl.load_fit(path).predict(HOMES[4:5].assign(town="a"))


def test_the_estimator_guesses_only_where_scikit_learn_demands_it():
    x = np.column_stack([LINE.a, np.zeros(6)])
    with pytest.raises(fuzzydsl.DataError, match="do not determine"):
        FuzzyRegressor("least_squares").fit(x, LINE.y).predict([[1, 1]])
    with pytest.warns(UserWarning, match="too few"):
        assert len(FuzzyRegressor("least_squares").fit(x[:2], LINE.y[:2]).predict([[1, 1]])) == 1


def test_a_ridge_on_large_numbers_may_break_a_tie():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.uniform(5e4, 2e5, (50, 2)).round(), columns=["a", "b"]).eval("total = a + b")
    y, design = 2 * rows.a + rows.b + random.normal(0, 2e4, 50), np.column_stack([np.ones(50), rows])
    weights = np.linalg.lstsq(np.vstack([design, np.eye(4)]), np.pad(y, (0, 4)), rcond=None)[0]
    ridge = fuzzydsl.parse("extends least_squares\nreplace minimize error: sum((y - fitted)^2) + sum(A^2)")
    found = ridge.fit(rows.assign(y=y), "y ~ a + b + total").predict(pd.DataFrame({"a": [1e5], "b": 1e5, "total": 3e5}))
    assert found.tolist() == pytest.approx([weights @ [1, 1e5, 1e5, 3e5]], rel=1e-5)


def test_gaussian_inputs_are_predicted():
    text = """set Obs, Term
    param x[Obs, Term]: fuzzy
    param y[Obs]: real
    var A[Term]: real
    def predict(row[Term]) = sum(A[j] * expected(row[j]) for j in Term)
    let fitted[i in Obs] = predict(x[i])
    minimize error: sum((y - fitted)^2)"""
    fit = fuzzydsl.parse(text).fit(pd.DataFrame({"a": [1, 2, 4], "y": [3, 5, 9]}), "y ~ gaussian(a, 0.5)")
    assert fit.predict(pd.DataFrame({"a": [7]})).tolist() == pytest.approx([15])
