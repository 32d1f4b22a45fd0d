"""The rows of a fit: their index, their weights and their gaps."""

import json

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from tests.cli.commands import command
from tests.regression.samples import WEIGHTED, least_squares_estimates, left_out_estimates, line, points

FUZZY = "lr(y, left, right) ~ u + v"
INDEXES = {
    "default": pd.RangeIndex(12),
    "shuffled": pd.Index(np.random.default_rng(0).permutation(12)),
    "texts": pd.Index([str(k) for k in range(12, 0, -1)], name="id"),
    "dates": pd.date_range("2024-01-01", periods=12, tz="UTC")[::-1],
    "repeats": pd.Index([0, 1, 2] * 4),
    "levels": pd.MultiIndex.from_product([list("abc"), range(4)], names=["firm", "year"]),
}
COUNTS = np.array([1, 3, 0, 2, 1, 5, 1, 1, 2, 4, 1, 2])


def squares(rows, formula="y ~ u", **keywords):
    return fuzzydsl.load("least_squares").fit(rows, formula, **keywords)


def weighted_estimates(rows, weights):
    return least_squares_estimates(rows["u"], rows["y"], *[np.arange(len(rows))] * 2, weights)


@pytest.mark.parametrize("name", INDEXES)
def test_all_that_a_fit_returns_has_the_frames_index(name):
    rows = line(12).set_axis(index := INDEXES[name])
    rows.iloc[4, 2] += 40
    fit = fuzzydsl.load("it2_lad_outliers").fit(rows, "y ~ u + v")
    for result in (fit["fitted"], fit.frame("fitted"), fit["y"], fit.residuals, fit.cross_validate(2).predicted):
        pd.testing.assert_index_equal(result.index, index)
    assert fit["x"].index[:: len(fit["A"])].droplevel(-1).tolist() == index.tolist()
    assert fit.outliers[fit.outliers["hamming"] > 30].index.tolist() == fit["Extreme"] == [index[4]]


@pytest.mark.parametrize("name", INDEXES)
def test_a_model_counts_the_rows_from_1_whatever_their_index(name):
    text = """extends least_squares
    replace minimize error: sum(i / len(Obs) * (y[i] - fitted[i])^2 for i in Obs if i <= 10 and i != 3)
    let jump = sum(abs(y[i] - y[i - 1]) for i in Obs if i > 1) + y[1]"""
    fit = fuzzydsl.parse(text).fit(rows := line(12).set_axis(INDEXES[name]), "y ~ u")
    weights = np.array([1, 2, 0, 4, 5, 6, 7, 8, 9, 10, 0, 0])
    assert fit["A"].tolist() == pytest.approx(np.polyfit(rows["u"], rows["y"], 1, w=np.sqrt(weights))[::-1])
    assert fit["jump"] == pytest.approx(np.abs(np.diff(rows["y"])).sum() + rows["y"].iloc[0])


def test_messages_json_and_a_saved_fit_name_the_rows_by_the_index(tmp_path):
    rows = line(5).set_axis(list("edcba"))
    rows.loc["d", "u"] = np.nan
    fit = fuzzydsl.load("peters").fit(rows, "y ~ u", missing="drop", duals=True)
    fit.save(tmp_path / "fit.json")
    content, kept = json.loads(fit.to_json()), list("ecba")
    assert list(content["residuals"]) == list(content["values"]["lambda"]) == kept
    assert fuzzydsl.load_fit(tmp_path / "fit.json")["lambda"].index.tolist() == kept
    assert {each for index in fit.duals["index"] for each in index} == set(kept)
    assert content["left_out"] == ["d"]
    assert fit.notes[0].text.endswith("incomplete: d")


@pytest.mark.parametrize("name", [name for name in INDEXES if name != "repeats"])
def test_a_dict_of_the_whole_index_is_a_series(name):
    rows = line(12).set_axis(INDEXES[name])
    fit = fuzzydsl.parse(WEIGHTED).fit(rows, "y ~ u", weight=rows["left"].sort_values().to_dict())
    assert fit["fitted"].tolist() == pytest.approx(weighted_estimates(rows, rows["left"]))


@pytest.mark.parametrize(
    ("base", "label"), [("u - v", "(u - v)"), ("(u - v)", "(u - v)"), ("-u", "(-u)"), ("exp(v)",) * 2]
)
def test_the_label_of_a_power_says_what_is_raised(base, label):
    assert squares(line(12), f"y ~ powers({base}, 2)")["A"].index.tolist() == ["intercept", label, f"{label}^2"]


def test_residuals_are_the_observations_less_the_estimates():
    fit = squares(rows := line(12).sample(frac=1, random_state=1))
    expected = rows["y"] - weighted_estimates(rows, None)
    pd.testing.assert_series_equal(rows["y"] - fit["fitted"], expected, check_names=False)
    assert fit.residuals.tolist() == fit["residuals"].tolist() == pytest.approx(expected.tolist())
    assert fit.measures[["R2", "rows"]].tolist() == pytest.approx([rows.corr().loc["y", "u"] ** 2, 12])


@pytest.mark.parametrize("name", [name for name in INDEXES if name != "repeats"])
@pytest.mark.parametrize("keyword", ["weight", "weights"])
def test_a_series_for_the_rows_is_aligned_by_its_index(name, keyword):
    whole = line(12).set_axis(INDEXES[name])
    rows, given = whole.iloc[2:], (whole["left"] ** 4).sort_values()
    fit = fuzzydsl.parse(WEIGHTED).fit(rows, "y ~ u", **{keyword: given})
    assert fit["fitted"].tolist() == pytest.approx(weighted_estimates(rows, rows["left"] ** 4))


def test_a_table_that_its_keys_sort_still_has_the_frames_index():
    rows = line(6).assign(year=[2005, 2001, 2003, 2002, 2006, 2004])
    model = fuzzydsl.parse('extends least_squares\ntable t = read("t.csv", key = "year")\nformula t: y ~ u')
    fit = model.fit(rows, weights=rows["left"].to_numpy())
    assert fit["fitted"].sort_index().tolist() == pytest.approx(weighted_estimates(rows, rows["left"]))


@pytest.mark.parametrize(
    ("template", "formula"),
    [
        *((name, "y ~ u + v") for name in ("least_squares", "lee_tanaka", "it2_regression", "peters")),
        *((name, FUZZY) for name in ("tanaka", "diamond", "least_absolute", "boscovich", "it2_lad")),
        ("nasrabadi", "lr(y, left, left) ~ lr(u, 0.1, 0.1) as u + v"),
    ],
)
def test_a_weight_counts_a_row_that_many_times(template, formula):
    model, rows = fuzzydsl.load(template), line(12).assign(n=COUNTS)
    weighted, repeated = model.fit(rows, formula, weights="n"), model.fit(rows.loc[rows.index.repeat(COUNTS)], formula)
    assert weighted.objective == pytest.approx(repeated.objective, rel=1e-6)
    assert weighted.left_out.tolist() == [2]
    if template not in ("peters", "it2_lad", "least_absolute"):  # their optima are not unique
        assert points(weighted["A"]) == pytest.approx(points(repeated["A"]), abs=1e-4)
        assert weighted.measures["R2"] == pytest.approx(repeated.measures["R2"], abs=1e-4)


@pytest.mark.parametrize("text", ["extends least_squares", WEIGHTED])
def test_weights_follow_their_rows_into_folds_and_are_not_a_term(text):
    rows = line(9)[["u", "y", "left"]]
    predicted = fuzzydsl.parse(text).fit(rows, "y ~ .", weights="left").cross_validate().predicted
    assert predicted.tolist() == pytest.approx(left_out_estimates(rows["u"], rows["y"], rows["left"]))


def test_the_quick_leave_one_out_is_weighted_too():
    rows, model = line(200).assign(w=lambda rows: rows["left"] ** 6), fuzzydsl.load("least_absolute")
    predicted = model.fit(rows, "y ~ u", weights="w").cross_validate().predicted
    fresh = model.fit(rows.drop(index=7), "y ~ u", weights="w").predict(rows.loc[[7]])
    assert predicted[7].points == pytest.approx(fresh[7].points)


@pytest.mark.parametrize(
    ("text", "keywords", "message"),
    [
        ("extends least_tolerance", {"weights": "left"}, "not a sum over the rows"),
        ("extends boscovich\nreplace minimize error: max(abs(center(y - fitted)))", {"weights": "left"}, "not a sum"),
        ("extends fuzzy_functions", {"weights": "left"}, "no objective"),
        ("extends tanaka\nlet middle = sum(y) / len(Obs)", {"weights": "left"}, "count each row once"),
        ("extends tanaka", {"weights": "lefft"}, "did you mean `left`"),
        ("extends tanaka", {"weights": "v"}, 'from 0 up\n.*row 0, column "v"'),
        ("extends tanaka", {"weights": [1, 2]}, "one number for each row"),
        ("extends tanaka", {"weights": [1, 2, None, 1, 1]}, "no weight\n.*row 2"),
        ("extends tanaka", {"weights": pd.Series(1.0, range(1, 6))}, "does not match"),
        ("extends tanaka", {"weights": np.zeros(5)}, "weight of zero"),
        (WEIGHTED, {"weights": "left", "weight": 2}, "given a value too"),
        ("extends tanaka", {"missing": "omit"}, '"error" or "drop"'),
    ],
)
def test_weights_that_cannot_be_used_are_refused(text, keywords, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        fuzzydsl.parse(text).fit(line(5).assign(v=-1.0), "y ~ u", **keywords)


def test_a_column_named_like_a_parameter_of_the_rows_is_not_ignored():
    rows, model = line(8).rename(columns={"left": "Weight", "right": "e"}), fuzzydsl.parse(WEIGHTED)
    with pytest.raises(fuzzydsl.DataError, match='weights="Weight"'):
        model.fit(rows, "y ~ u")
    assert model.fit(rows, "y ~ u", weight=1)["fitted"].tolist() == pytest.approx(weighted_estimates(rows, None))
    assert not model.fit(rows, "y ~ u + weight").notes
    assert 'weights="Weight"' in squares(rows).notes[0].text
    assert "column `e`" in fuzzydsl.load("it2_regression").fit(rows, "y ~ u").notes[0].text


def gappy():
    rows = line(12).assign(kind=list("ab") * 6, unread=np.nan)
    rows.loc[[1, 7], "u"], rows.loc[4, "y"], rows.loc[9, "kind"], rows.loc[10, "left"] = np.nan, np.nan, None, np.nan
    return rows


def test_incomplete_rows_are_left_out_only_when_asked():
    with pytest.raises(fuzzydsl.DataError, match="--missing drop"):
        squares(gappy(), "y ~ u + kind")
    fit = squares(gappy(), "y ~ u + kind", weights="left", missing="drop")
    rows = gappy().drop(columns="unread").dropna()
    x, everyone = np.column_stack([rows["u"], rows["kind"] == "b"]), np.arange(7)
    expected = least_squares_estimates(x, rows["y"], everyone, everyone, rows["left"])
    assert fit["fitted"].to_dict() == pytest.approx(dict(zip(rows.index, expected, strict=True)))
    assert fit.left_out.tolist() == [1, 4, 7, 9, 10]
    assert fit.notes[0].text == "5 of 12 rows are left out as incomplete: 1, 4, 7, 9, 10"


def test_data_for_each_row_skip_the_rows_that_are_left_out():
    rows = gappy()
    fit = fuzzydsl.parse(WEIGHTED).fit(rows, "y ~ u", weight=rows["right"].tolist(), missing="drop")
    kept = rows.dropna(subset=["u", "y"])
    expected = left_out_estimates(kept["u"], kept["y"], kept["right"])
    assert fit.cross_validate().predicted.tolist() == pytest.approx(expected)


@pytest.mark.parametrize("mark", ["", "NA", "NaN", "#N/A", "-"])
def test_a_file_keeps_the_numbers_of_its_rows(mark, tmp_path):
    gappy().to_csv(tmp_path / "rows.csv", index=False, na_rep=mark)
    options = ["--missing", "drop", "--weights", "right", "--json"]
    content = command("fit", "least_squares", tmp_path / "rows.csv", "y ~ u", *options).json
    kept = gappy().dropna(subset=["u", "y"])
    expected = dict(zip(map(str, kept.index + 1), kept["y"] - weighted_estimates(kept, kept["right"]), strict=True))
    assert (content["left_out"], content["residuals"]) == ([2, 5, 8], pytest.approx(expected))


def test_a_column_of_the_same_file_skips_the_rows_that_are_left_out(tmp_path):
    gappy().rename(columns={"right": "weight"}).to_csv(path := tmp_path / "rows.csv", index=False)
    fit, kept = (
        fuzzydsl.parse(WEIGHTED).fit(path, "y ~ u", weight=fuzzydsl.read(path, columns="weight"), missing="drop"),
        gappy().dropna(subset=["u", "y"]),
    )
    assert fit["fitted"].tolist() == pytest.approx(weighted_estimates(kept, kept["right"]))


def test_some_row_must_be_complete():
    with pytest.raises(fuzzydsl.DataError, match="every row of the data frame is incomplete"):
        squares(gappy(), "y ~ unread", missing="drop")


def test_an_inner_solve_takes_some_rows_of_an_index_with_levels():
    rows = line(12).set_axis(INDEXES["levels"])
    rows.iloc[4, 2] += 40
    assert ("b", 0) in fuzzydsl.load("tanaka_outliers").fit(rows, "y ~ u")["Outlier"]


SQUARE = "(y[i] - fitted[i])^2"


@pytest.mark.parametrize(
    ("helpers", "objective"),
    [
        ("", f"sum({SQUARE} for (i, j) in Obs * Term)"),
        (f"set Cell = Obs * Term\nlet e[(i, j) in Cell] = {SQUARE}", "sum(e)"),
        ("def loss(v) = sum(v^2)", "loss(y - fitted)"),
        ("let Part[k in 0..1] = {i for i in Obs if (i > 5) == (k > 0)}", f"sum({SQUARE} for k in 0..1, i in Part[k])"),
        ("", f"sum({SQUARE} for i in Obs) / len(Obs)"),
    ],
)
def test_weights_reach_a_sum_over_the_rows_in_any_spelling(helpers, objective):
    model = fuzzydsl.parse(f"extends least_squares\n{helpers}\nreplace minimize error: {objective}")
    fit = model.fit(rows := line(12), "y ~ u", weights="left")
    assert fit["fitted"].tolist() == pytest.approx(weighted_estimates(rows, rows["left"]))


def test_weights_are_refused_where_the_number_of_rows_sets_the_size_of_a_penalty():
    text = f"extends least_squares\nreplace minimize error: sum({SQUARE} for i in Obs) / len(Obs) + sum(A^2)"
    with pytest.raises(fuzzydsl.UsageError, match="`len` would count each row once"):
        fuzzydsl.parse(text).fit(line(12), "y ~ u", weights="left")


@pytest.mark.parametrize("name", [name for name in INDEXES if name != "repeats"])
@pytest.mark.parametrize("is_stacked", [False, True])
def test_a_table_for_the_rows_is_aligned_by_its_index(name, is_stacked):
    rows = line(12).set_axis(INDEXES[name])
    model = fuzzydsl.parse('extends least_squares\nset K = {"u", "v"}\nparam z[Obs, K]: real')
    given = rows[["u", "v"]].sort_index(ascending=name != "default")
    fit = model.fit(rows, "y ~ u", z=given.stack() if is_stacked else given)
    assert fit["z"].tolist() == rows[["u", "v"]].to_numpy().ravel().tolist()


@pytest.mark.parametrize(
    ("name", "term"),
    [
        ("concat", "sum(concat(y - fitted, A)^2)"),
        ("concat", "sum(1 for i in concat(Obs, {0}))"),
        ("sort", "mean(sort(y))"),
        ("sort", "mean(sort(y[i] for i in Obs if i > 2))"),
        ("hesitant", "mean(hesitant(y))"),
        ("prod", "prod(y)"),
        ("kmeans", "sum(kmeans(x, 1..2))"),
        ("fcm", "sum(fcm([x[i] for i in Obs], 1..2))"),
    ],
)
def test_a_function_that_would_lose_the_weights_refuses_them(name, term):
    model = fuzzydsl.parse(f"extends least_squares\nreplace minimize error: sum((y - fitted)^2) + {term}")
    assert model.fit(line(12), "y ~ u").status == "optimal"
    with pytest.raises(fuzzydsl.ModelError, match=f"`{name}` would lose the weights"):
        model.fit(line(12), "y ~ u", weights="left")


def test_weights_stay_with_ranks_and_with_either_side_of_a_product():
    text = "extends least_squares\nparam z[k in 1..12]: real = k\nlet r = mean(rank(y))\nlet s = sum(z * y)"
    fit = fuzzydsl.parse(text).fit(rows := line(12), "y ~ u", weights="left")
    assert fit["r"] == pytest.approx(np.average(rows["y"].rank(), weights=rows["left"]))
    assert fit["s"] == pytest.approx(np.arange(1, 13) @ (rows["y"] * rows["left"]))


def test_weights_are_refused_where_a_function_counts_the_rows():
    text = "extends least_squares\ndef avg(v) = sum(v) / len(v)\nreplace minimize error: avg((y - fitted)^2) + sum(A^2)"
    with pytest.raises(fuzzydsl.UsageError, match="`len` would count each row once"):
        fuzzydsl.parse(text).fit({"u": [1, 2, 3, 4], "c": [2, 5, 5, 9], "w": [3, 3, 3, 3]}, "c ~ u", weights="w")
