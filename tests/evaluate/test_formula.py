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


def fit(formula, frame=FRAME):
    return fuzzydsl.load("least_squares").fit(frame, formula)


@pytest.mark.parametrize(
    ("formula", "columns"),
    [
        ("y ~ a + b", {"intercept": one, "a": a, "b": b}),
        ("y ~ 1", {"intercept": one}),
        ("y ~ a * b - 1", {"a * b": a * b}),
        ("y ~ 0 + a", {"a": a}),
        ("y ~ (a + b) as both + log(a)", {"intercept": one, "both": a + b, "log(a)": np.log(a)}),
        ("y ~ . - town", {"intercept": one, "a": a, "b": b}),
        ("y ~ . + a^2 - town - b", {"intercept": one, "a": a, "a^2": a**2}),
        ("y ~ town", {"intercept": one, "town=north": FRAME.town == "north", "town=south": FRAME.town == "south"}),
        ("y ~ town - 1", {f"town={town}": FRAME.town == town for town in ("east", "north", "south")}),
        ("y ~ (a > 3) as big + max(a, b) as top", {"intercept": one, "big": a > 3, "top": np.maximum(a, b)}),
        ('y ~ (town == "east") * a as slope', {"intercept": one, "slope": (FRAME.town == "east") * a}),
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
