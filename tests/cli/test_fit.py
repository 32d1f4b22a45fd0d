import shutil

import pytest

from tests.cli.commands import command
from tests.regression.samples import EXAMPLES, HOUSES, IT2, TANAKA, TRIANGLES, example1, line


def test_the_text_leads_with_the_fit_and_labels_its_measures():
    outcome = command("fit", "tanaka", TANAKA, TRIANGLES, "--cv", "loo")
    assert outcome.out.startswith("tanaka: optimal (LP, 4 variables, 10 constraints, HiGHS)\nvagueness = 19.25\n")
    assert ["measure", "in-sample", "leave-one-out"] in outcome.rows
    assert ["GOF", "11.3005"] in [row[:2] for row in outcome.rows]


def test_json_has_the_fitted_values_measures_and_validation(tmp_path):
    example1(2, 12).to_csv(tmp_path / "rows.csv")
    content = command("fit", "it2_lad", tmp_path / "rows.csv", IT2, "--cv", "loo", "--json").json
    measures, cv = content["measures"], content["cv"]
    assert len(content["values"]["fitted"]) == 20
    assert (measures["sample"], measures["hamming"]) == ("in-sample", pytest.approx(0.710419, abs=1e-5))
    assert measures["GOF"] is None and "not triangular" in measures["undefined"]["GOF"]
    assert (cv["folds"], cv["failed"], cv["hamming"]) == (20, 0, pytest.approx(0.945839, abs=1e-5))
    assert content["outliers"]["mild"] == [18]  # row 20 of the whole example


def test_a_model_with_a_formula_needs_no_other_argument():
    outcome = command("fit", EXAMPLES / "it2_lad" / "outliers.fuzzy")
    assert "error = 14.20839" in outcome.out
    assert any(row[:2] == ["mild", "outliers"] and row[-2:] == ["2,", "12"] for row in outcome.rows)


def test_the_seed_decides_the_folds():
    def error(seed):
        return command("fit", "tanaka", HOUSES, "price ~ area", "--cv", 3, "--seed", seed, "--json").json["cv"]["RMSE"]

    assert error(1) == error(1) != error(2)


def test_a_failed_fold_is_counted_and_shown(tmp_path):
    line(7).assign(kind=list("aaabbbc")).to_csv(tmp_path / "rows.csv", index=False)
    outcome = command("fit", "tanaka", tmp_path / "rows.csv", "y ~ kind", "--cv", "loo")
    assert "1 of 7 folds failed, and the held-out measures cover the other 6 rows" in outcome.out
    assert 'rows.csv:8, column "kind"' in outcome.out


def test_an_infeasible_fit_leaves_an_earlier_file_alone(tmp_path):
    (saved := tmp_path / "fit.json").write_text("earlier")
    outcome = command(
        "fit", "it2_regression", HOUSES, "price ~ area", "--set", "tolerance=0.001", "--save", saved, "--json"
    )
    assert (outcome.status, outcome.json["status"], saved.read_text()) == (1, "infeasible", "earlier")


def test_a_fit_is_never_saved_over_its_data(tmp_path):
    data = shutil.copy(TANAKA, tmp_path / "rows.csv")
    outcome = command("fit", "tanaka", data, TRIANGLES, "--save", data)
    assert (outcome.status, data.read_text()) == (2, TANAKA.read_text())
