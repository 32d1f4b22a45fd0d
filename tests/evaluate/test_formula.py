import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from tests.language import close, value

FRAME = pd.DataFrame(
    {
        "a": [1.0, 2, 3, 4, 5, 7],
        "b": [2.0, 1, 5, 3, 3, 8],
        "town": ["north", "south", "east", "north", "east", "south"],
        "y": [3.0, 4, 9, 7, 12, 20],
    }
)
a, b, one = FRAME.a, FRAME.b, np.ones(6)
east, north, south = (FRAME.town == town for town in ("east", "north", "south"))


def fit(formula, frame=FRAME):
    return fuzzydsl.load("least_squares").fit(frame, formula)


@pytest.mark.parametrize(
    ("formula", "columns"),
    [
        ("y ~ a + b", {"intercept": one, "a": a, "b": b}),
        ("y ~ ((a + b)^2) + (a + 1)^2 - 1", {"((a + b)^2)": (a + b) ** 2, "(a + 1)^2": (a + 1) ** 2}),
        ("y ~ 1", {"intercept": one}),
        ("y ~ (a * b) - 1", {"(a * b)": a * b}),
        ("y ~ 2 * a + a / b * 3", {"intercept": one, "2 * a": 2 * a, "a / b * 3": a / b * 3}),
        ("y ~ a + b + a:b", {"intercept": one, "a": a, "b": b, "a:b": a * b}),
        ('y ~ a:log(b) as "both, logged"', {"intercept": one, "both, logged": a * np.log(b)}),
        ("y ~ powers(a, 3)", {"intercept": one, "a": a, "a^2": a**2, "a^3": a**3}),
        ("y ~ powers(a, 2) + . - town", {"intercept": one, "a": a, "a^2": a**2, "b": b}),
        ("y ~ factor(town, base = north)", {"intercept": one, "town=east": east, "town=south": south}),
        ("y ~ factor(a > 3, base = true)", {"intercept": one, "a > 3=false": a <= 3}),
        ("y ~ town:a + a", {"intercept": one, "town=north:a": north * a, "town=south:a": south * a, "a": a}),
        (
            "y ~ a:town",
            {"intercept": one, "a:town=east": a * east, "a:town=north": a * north, "a:town=south": a * south},
        ),
        ("y ~ 0 + a", {"a": a}),
        ("y ~ (a + b) as both + log(a)", {"intercept": one, "both": a + b, "log(a)": np.log(a)}),
        ("y ~ . - town", {"intercept": one, "a": a, "b": b}),
        ("y ~ . + a^2 - town - b", {"intercept": one, "a": a, "a^2": a**2}),
        ("y ~ town", {"intercept": one, "town=north": FRAME.town == "north", "town=south": FRAME.town == "south"}),
        ("y ~ town - 1", {f"town={town}": FRAME.town == town for town in ("east", "north", "south")}),
        ("y ~ (a > 3) as big + max(a, b) as top", {"intercept": one, "big": a > 3, "top": np.maximum(a, b)}),
        ('y ~ (town == "east"):a as slope', {"intercept": one, "slope": (FRAME.town == "east") * a}),
        ("y ~ (a / std(a)) as z", {"intercept": one, "z": a / a.std()}),
        ("y ~ (a / std(sample = false, xs = a)) as z", {"intercept": one, "z": a / a.std(ddof=0)}),
        ("y ~ (a / quantile(p = 0.25, xs = a)) as z", {"intercept": one, "z": a / a.quantile(0.25)}),
        (
            "y ~ powers(a, 2) + town:a",
            {"intercept": one, "a": a, "a^2": a**2, "town=north:a": north * a, "town=south:a": south * a},
        ),
        (
            "y ~ a ^ 2 + factor(b > 2):powers(a, 2)",
            {"intercept": one, "a ^ 2": a**2, "b > 2=false:a": (b <= 2) * a, "b > 2=true:a": (b > 2) * a}
            | {"b > 2=true:a^2": (b > 2) * a**2},
        ),
        ("y ~ (a - mean(a)) as centred", {"intercept": one, "centred": a - a.mean()}),
    ],
)
def test_the_terms_of_a_formula(formula, columns):
    expected = np.linalg.lstsq(np.column_stack(list(columns.values())).astype(float), FRAME.y)[0]
    assert value(fit(formula), "A") == close(dict(zip(columns, expected, strict=True)), 1e-7)


def test_a_transformed_response_is_what_is_fitted():
    slope, intercept = np.polyfit(a, np.log(FRAME.y), 1)
    assert value(fit("log(y) ~ a"), "A") == close({"intercept": intercept, "a": slope}, 1e-7)


def test_new_rows_are_encoded_as_the_training_rows_were():
    fitted = fit("y ~ (a - mean(a)) / quantile(b, 0.5) + town")
    assert fitted.predict(FRAME.iloc[[5, 2]].drop(columns="y")).tolist() == close(
        fitted["fitted"].iloc[[5, 2]].tolist()
    )


def test_an_unseen_word_is_an_error():
    with pytest.raises(fuzzydsl.DataError, match='never "west"'):
        fit("y ~ town").predict(pd.DataFrame({"town": ["north", "west"]}))


def test_a_formula_statement_may_use_its_files_data_and_functions(tmp_path):
    FRAME.to_csv(tmp_path / "t.csv", index=False)
    text = 'extends least_squares\nparam p = 2\ndef f(v) = v^p\ntable t = read("t.csv")\nformula t: y ~ f(a) + b^p - 1'
    expected = np.linalg.lstsq(np.column_stack([a**3, b**3]), FRAME.y)[0]
    assert fuzzydsl.parse(text, folder=tmp_path).solve(p=3)["A"].tolist() == close(expected.tolist(), 1e-7)


def test_a_missing_column_is_not_taken_from_the_templates_parameters():
    with pytest.raises(fuzzydsl.DataError, match="no column `h`"):
        fuzzydsl.load("tanaka").fit(FRAME, "y ~ h")


def panel():
    random = np.random.default_rng(0)
    firm, year = np.repeat(list("pqr"), 12), np.tile(np.repeat([995, 1935, 1936, 1937], 3), 3)
    return pd.DataFrame({"firm": firm, "year": year, "x": random.normal(size=36), "y": random.normal(size=36)})


@pytest.mark.parametrize(
    "terms",
    [
        "firm:factor(year)",
        "firm:factor(year) - 1",
        "firm + firm:factor(year)",
        "factor(year):firm + FIRM + factor(year, base = 1936)",
    ],
)
def test_an_interaction_of_categories_fits_each_cells_mean_with_no_spare_term(terms):
    fitted = fit(f"y ~ {terms}", rows := panel())
    assert len(fitted["A"]) == 12
    assert fitted["fitted"].tolist() == close(rows.groupby(["firm", "year"]).y.transform("mean").tolist(), 1e-7)


def test_a_factor_of_numbers_is_measured_from_its_base_however_they_are_spelt(tmp_path):
    means = (rows := panel()).groupby("year").y.mean()
    fit("y ~ factor(year, base = 1935)", rows).save(tmp_path / "fit.json")
    saved = fuzzydsl.load_fit(tmp_path / "fit.json")
    gaps = {f"year={year}": means[year] - means[1935] for year in (995, 1936, 1937)}
    assert saved["A"].to_dict() == close({"intercept": means[1935], **gaps}, 1e-7)
    assert list(saved["A"].index) == ["intercept", *gaps]
    assert saved.predict({"year": ["1937.0"]}).tolist() == close([means[1937]], 1e-7)


def test_a_saved_interaction_predicts_a_curve_for_each_category(tmp_path):
    fit("y ~ firm + firm:powers(x, 2)", rows := panel()).save(tmp_path / "fit.json")
    own = rows[rows.firm == "q"]
    predicted = fuzzydsl.load_fit(tmp_path / "fit.json").predict({"firm": ["q"], "x": [2.0]})
    assert predicted.tolist() == close([np.polyval(np.polyfit(own.x, own.y, 2), 2)], 1e-6)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ a * b", r"`a \+ b \+ a:b`.*`\(a \* b\)`"),
        ("y ~ log(a) * (b - 1) as both", r"`log\(a\) \+ \(b - 1\) \+ log\(a\):\(b - 1\)`"),
        ("y ~ a * b * town", r"`a \+ b \+ town \+ a:b \+ a:town \+ b:town \+ a:b:town`"),
        ("y ~ (a + b) * town", r"`a \+ b \+ town \+ a:town \+ b:town`"),
        ("y ~ 0.5 * a * b / 2", r"`a \+ b \+ a:b`"),
        ("y ~ (a + b)^2", r"`a \+ b \+ a:b`.*`\(\(a \+ b\)\^2\)`"),
        ("y ~ (a + b + town) ** 2", r"`a \+ b \+ town \+ a:b \+ a:town \+ b:town`"),
        ("y ~ (a + b):town", "one sum or several terms"),
        ("y ~ a:a", "a factor twice"),
        ("y ~ log(powers(a, 2))", "stands for several terms"),
        ("y ~ powers(a, 0)", "from 1 up"),
        ("y ~ powers(town, 2)", "number"),
        ("y ~ poly(a, 2)", r"powers\(x, 3\)"),
        ('y ~ factor(town, base = "nroth")', "did you mean `north`"),
    ],
)
def test_a_term_with_no_clear_meaning_is_refused(formula, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        fit(formula)


@pytest.mark.parametrize("term, cells", [("town", ["a", "b", "NA"]), ("factor(town)", ["1935", "1936", "NA"])])
def test_a_mark_of_a_missing_value_is_no_level(term, cells):
    with pytest.raises(fuzzydsl.DataError, match=r'(?s)"NA" in `town` marks a missing value.*--missing drop'):
        fit(f"y ~ {term}", FRAME.assign(town=cells * 2))


def test_factor_makes_a_level_of_such_a_word():
    found = fit("y ~ 0 + factor(town)", FRAME.assign(town=["EU", "NA"] * 3))
    assert value(found, "A") == close({"town=EU": (3 + 9 + 12) / 3, "town=NA": (4 + 7 + 20) / 3})


@pytest.mark.parametrize(
    "terms", ["a:town + town:a", "a:b + b:a", "powers(a, 2) + a ^ 2", "town + factor(town, base = south)"]
)
def test_a_term_in_two_spellings_is_refused(terms):
    with pytest.raises(fuzzydsl.ModelError, match="repeats a term"):
        fit(f"y ~ {terms}")


def test_a_summary_with_a_default_argument_is_that_of_the_training_rows(tmp_path):
    fitted, new = fit("y ~ exp(a / std(a))"), pd.DataFrame({"a": [0.5, 9]})
    fitted.save(tmp_path / "fit.json")
    expected = np.polyval(np.polyfit(np.exp(a / a.std()), FRAME.y, 1), np.exp(new.a / a.std()))
    for each in (fitted, fuzzydsl.load_fit(tmp_path / "fit.json")):
        assert each.predict(new).tolist() == pytest.approx(expected)


def test_an_option_of_a_summary_is_no_column():
    with pytest.raises(fuzzydsl.ModelError, match="`p` cannot be a column"):
        fit("y ~ (a / quantile(a, b / 10))")
