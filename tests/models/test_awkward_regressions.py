"""Every regression template, on data that should not change its answer."""

from functools import cache

import pandas as pd
import pytest

import fuzzydsl
from tests.models.cases import entries, near, template

CLUSTERED = ["fuzzy_functions", "it2_functions"]
CRISP = ["least_squares", "least_tolerance", "lee_tanaka", "peters", "it2_regression"]
FUZZY = [
    *("tanaka", "tanaka_outliers", "diamond", "least_absolute", "nasrabadi", "boscovich"),
    *("it2_lad", "it2_lad_outliers", "it2_lad_fuzzy_inputs", "it2_lad_crisp_slopes"),
    *("fully_fuzzy", "fully_fuzzy_chebyshev"),
]
# A penalty on the coefficients' own spreads depends on the units, so it is switched off.
UNPENALISED = {"lee_tanaka": {"epsilon": 0}, "it2_regression": {"xi": 0}}

ROWS = pd.DataFrame(
    {
        "u": [3.5, 2.1, 1.2, 1.0, 4.3, 4.7, 3.4, 3.9],
        "v": [4.4, 1.1, 3.9, 1.7, 4.5, 3.2, 2.2, 2.7],
        "y": [23.5, 23.2, 17.8, 19.4, 23.6, 26.4, 23.6, 24.9],
        "s": [1.0, 1.4, 0.9, 1.1, 0.6, 0.9, 0.8, 1.3],
    }
)
SAME_FIT = {
    "rows reversed": ROWS[::-1],
    "an input negated": ROWS.assign(u=-ROWS.u),
    "huge and tiny units": ROWS.assign(u=ROWS.u * 1e7, v=ROWS.v * 1e-4),
    "zero, constant and collinear columns": ROWS.assign(zero=0, three=3, twice=2 * ROWS.u),
}


def fit(name, rows):
    response = "lr(y, s, s)" if name in FUZZY else "y"
    inputs = " + ".join(column for column in rows if column not in ("y", "s"))
    return template(name).fit(rows, f"{response} ~ {inputs}", **UNPENALISED.get(name, {}))


def centers(result):
    return entries(getattr(estimate, "center", estimate) for estimate in result["fitted"])


@cache
def plain_fit(name):
    return fit(name, ROWS)


@pytest.mark.parametrize("change", SAME_FIT)
@pytest.mark.parametrize("name", CRISP + FUZZY)
def test_the_objective_stays(name, change):
    result = fit(name, SAME_FIT[change])
    assert result.status == "optimal"
    assert result.objective[0] == pytest.approx(plain_fit(name).objective[0], rel=1e-6)


@pytest.mark.parametrize("name", CLUSTERED)
def test_clustered_fits_ignore_row_order_and_the_names_of_columns(name):
    result = fit(name, ROWS[::-1].rename(columns={"u": "mu", "v": "response"}))
    assert centers(result)[::-1] == near(centers(plain_fit(name)))


@pytest.mark.parametrize("unit", [1e8, 1e-7])
@pytest.mark.parametrize(("name", "power"), [("tanaka", 1), ("tanaka_outliers", 1), ("diamond", 2), ("it2_lad", 1)])
def test_the_objective_follows_the_unit_of_the_response(name, power, unit):
    result = fit(name, ROWS.assign(y=ROWS.y * unit, s=ROWS.s * unit))
    assert result.objective[0] / unit**power == pytest.approx(plain_fit(name).objective[0], rel=1e-6)


@pytest.mark.parametrize("rows", [ROWS[:2].assign(s=0), ROWS.assign(y=0, s=0)], ids=["two rows", "all zero"])
@pytest.mark.parametrize("name", CRISP + FUZZY + CLUSTERED)
def test_data_that_a_line_passes_through_are_fitted_exactly(name, rows):
    assert centers(fit(name, rows)) == near(rows.y)


@pytest.mark.parametrize("name", [name for name in CRISP + FUZZY if name != "tanaka_outliers"])
def test_one_row(name):
    assert centers(fit(name, ROWS[:1])) == near([23.5])


@pytest.mark.parametrize(
    ("name", "message"), [("tanaka_outliers", "at least two rows"), ("it2_functions", "2 clusters in 1 distinct row")]
)
def test_one_row_is_too_few_for_some(name, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        fit(name, ROWS[:1])


def test_boscovich_asks_for_an_intercept():
    with pytest.raises(fuzzydsl.DataError, match="needs an intercept"):
        template("boscovich").fit(ROWS, "y ~ u - 1")


def test_badly_scaled_columns_change_lee_tanaka_only_through_epsilon():
    text = """extends lee_tanaka
    let unit = {"intercept": 1, "u": 1e7, "v": 1e-4}
    replace minimize loss: sum((y[i] - center(fitted[i]))^2 + width(fitted[i]) for i in Obs)
      + epsilon * sum((left(A[j])^2 + right(A[j])^2) / unit[j]^2 for j in Term)"""
    scaled = template("lee_tanaka").fit(SAME_FIT["huge and tiny units"], "y ~ u + v")
    assert centers(scaled) == near(centers(fuzzydsl.parse(text).fit(ROWS, "y ~ u + v")))


def test_rows_may_be_numbered_in_any_order():
    x = {8 - row: [1, u] for row, u in enumerate(ROWS.u)}
    assert template("fuzzy_functions").solve(x=x, y=dict(zip(x, ROWS.y, strict=True))).status == "solved"
