import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from tests.regression.samples import IT2, WEIGHTED, example1, left_out_estimates, line, points


def test_leave_one_out_of_the_cleaned_example_1():
    found = fuzzydsl.load("it2_lad").fit(example1(2, 12), IT2).cross_validate("loo")
    assert found.measures[["hamming", "RE"]].tolist() == pytest.approx([0.945839, 0.331381], abs=1e-5)
    assert (found.folds, len(found.failures)) == (20, 0)
    assert found.predicted.index.tolist() == example1(2, 12).index.tolist()


@pytest.mark.parametrize(("without", "least", "most"), [((), 1.0726, 1.0739), ((10, 12, 15), 0.8194, 0.8347)])
def test_leave_one_out_lies_in_the_range_of_the_tied_optima(without, least, most):
    found = fuzzydsl.load("it2_lad").fit(example1(*without), IT2).cross_validate()
    assert least - 1e-4 <= found.measures["hamming"] <= most + 1e-4


@pytest.mark.parametrize(
    ("template", "formula"),
    [
        ("it2_regression", "y ~ u"),
        ("fuzzy_functions", "y ~ u"),
        ("tanaka_outliers", "lr(y, left, right) ~ u"),
        ("least_squares", "y ~ abs(u - mean(u)) + (v / max(v))^2"),
    ],
)
def test_a_fold_is_the_fit_of_the_other_rows(template, formula):
    model, rows = fuzzydsl.load(template), line(9)
    alone = [model.fit(rows.drop(index=row), formula).predict(rows.loc[[row]])[row] for row in rows.index]
    assert points(model.fit(rows, formula).cross_validate().predicted) == pytest.approx(points(alone))


def test_a_response_is_held_out_on_the_scale_of_the_training_rows():
    rows = line(8)
    found = fuzzydsl.load("least_squares").fit(rows, "y - mean(y) ~ u").cross_validate()
    assert found.measures["ME"] == pytest.approx(np.abs(left_out_estimates(rows["u"], rows["y"]) - rows["y"]).mean())


@pytest.mark.parametrize("way", ["array", "dict", "file", "extends", "default", "column", "table"])
def test_data_for_each_row_follow_their_rows(way, tmp_path):
    rows = line(7).assign(w=[1.0, 9, 1, 4, 1, 1, 30])
    rows.to_csv(tmp_path / "rows.csv", index=False)
    rows[["w"]].set_axis(range(1, 8)).rename_axis("Obs").to_csv(tmp_path / "weights.csv")
    (tmp_path / "weighted.fuzzy").write_text(WEIGHTED)
    lines = {
        "extends": f'extends "weighted.fuzzy"(weight = {rows["w"].tolist()})',
        "default": f'extends "weighted.fuzzy"\nreplace param weight[Obs]: real = {rows["w"].tolist()}',
        "column": 'extends "weighted.fuzzy"(weight = t.w)',
        "table": 'extends "weighted.fuzzy"\nparam w[t]: real = read("rows.csv", columns = ["w"]).w\n'
        "replace param weight[i in Obs]: real = w[i]",
    }
    given = {"array": rows["w"].to_numpy(), "dict": {2: 9, 7: 30, 4: 4}, "file": tmp_path / "weights.csv"}
    text = lines.get(way, 'extends "weighted.fuzzy"') + '\ntable t = read("rows.csv")\nformula t: y ~ u'
    fit = fuzzydsl.parse(text, folder=tmp_path).fit(**({"weight": given[way]} if way in given else {}))
    assert fit.cross_validate().predicted.tolist() == pytest.approx(left_out_estimates(rows["u"], rows["y"], rows["w"]))


def test_what_a_model_works_out_from_its_table_leaves_out_the_held_out_row(tmp_path):
    rows = line(8)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    text = 'extends least_squares\ntable t = read("rows.csv")\nlet m = mean(t.u)\nformula t: y ~ abs(u - m)'
    by_let = fuzzydsl.parse(text, folder=tmp_path).fit().cross_validate().predicted
    expected = [left_out_estimates(abs(rows["u"] - rows["u"].drop(row).mean()), rows["y"])[row] for row in rows.index]
    assert by_let.tolist() == pytest.approx(expected)


def test_a_word_that_only_the_held_out_row_has_fails_its_fold():
    rows = line(7).assign(kind=list("aaabbbc"))
    found = fuzzydsl.load("tanaka").fit(rows, "lr(y, left, right) ~ kind").cross_validate()
    assert found.failures["rows"].to_dict() == {7: [6]}
    assert 'never "c"' in found.failures["reason"][7]
    assert found.predicted.index.tolist() == [0, 1, 2, 3, 4, 5]
    assert "failed folds" in found.measures.attrs["undefined"]["TEF"]


def test_if_every_fold_is_infeasible_no_measure_is_defined():
    model = fuzzydsl.parse("extends tanaka\nconstraint enough: len(Obs) >= 5")
    found = model.fit(line(5), "y ~ u").cross_validate()
    assert found.failures["reason"].tolist() == ["its fit is infeasible"] * 5
    assert found.measures.dropna().to_dict() == {"rows": 0}
    assert found.predicted.empty


def test_a_small_fit_does_not_favour_the_held_out_row_among_tied_optima():
    rows = pd.DataFrame({"y": [1.0, 2, 5, 8, 9]})
    model = fuzzydsl.load("least_absolute")
    alone = [model.fit(rows.drop(index=row), "y ~ 1").predict(rows.loc[[row]])[row] for row in rows.index]
    assert points(model.fit(rows, "y ~ 1").cross_validate().predicted) == pytest.approx(points(alone))
