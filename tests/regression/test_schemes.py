import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.data.tables import sheet_of
from fuzzydsl.regression.schemes import Scheme
from fuzzydsl.values.table import Table
from tests.regression.samples import EXAMPLES, least_squares_estimates, line

MONTHS = pd.date_range("2023-01-13", periods=11, freq="30D")


def rolling(rows):
    return fuzzydsl.load("least_squares").fit(rows, "y ~ u").cross_validate("rolling")


def test_k_folds_hold_out_each_row_once_and_follow_the_seed():
    table = Table(sheet_of(line(23)))
    folds = Scheme.of(5, seed=1).folds(table)
    assert sorted(len(folds.held_out(fold)) for fold in folds.held) == [4, 4, 5, 5, 5]
    for fold in folds.held:
        assert sorted([*folds.training(fold), *folds.held_out(fold)]) == list(range(23))
    assert (Scheme.of("5", seed=1).folds(table).numbers == folds.numbers).all()
    assert (Scheme.of(5, seed=2).folds(table).numbers != folds.numbers).any()


def test_k_fold_predictions_are_those_of_the_other_folds():
    rows = line(14)
    numbers = Scheme.of(3, seed=4).folds(Table(sheet_of(rows))).numbers
    expected = [least_squares_estimates(rows["u"], rows["y"], numbers != numbers[row], row) for row in range(14)]
    found = fuzzydsl.load("least_squares").fit(rows, "y ~ u").cross_validate(3, seed=4)
    assert found.predicted.tolist() == pytest.approx(expected)


@pytest.mark.parametrize(("cv", "message"), [(1, "not a way"), (2.5, "not a way"), ("all", "not a way"), (6, "6 rows")])
def test_a_wrong_scheme_is_refused(cv, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        fuzzydsl.load("tanaka").fit(line(5), "y ~ u").cross_validate(cv)


def test_rolling_forecasts_the_last_fifth_from_the_rows_before():
    rows = line(11)
    expected = {row: least_squares_estimates(rows["u"], rows["y"], np.arange(row), row) for row in (8, 9, 10)}
    assert rolling(rows).predicted.to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(("lags", "rmse"), [(1, 0.9560), (2, 1.2010)])
def test_rolling_has_the_reference_error_of_a_lagged_series(lags, rmse):
    history = pd.read_csv(EXAMPLES / "promotion" / "history.csv")
    series = history[history.iloc[:, 1] == "E1"]["C1"].reset_index(drop=True)
    rows = pd.DataFrame({"y": series, **{f"lag{k}": series.shift(k) for k in range(1, lags + 1)}}).dropna()
    found = fuzzydsl.load("it2_functions").fit(rows, "y ~ .", clusters=1).cross_validate("rolling")
    assert found.measures["RMSE"] == pytest.approx(rmse, abs=1e-3)


@pytest.mark.parametrize("order", [slice(None, None, -1), [3, 9, 0, 10, 5, 1, 8, 2, 7, 4, 6]])
@pytest.mark.parametrize("dates", [MONTHS, MONTHS.strftime("%d/%m/%Y"), MONTHS.strftime("%b %d, %Y")])
def test_dated_rows_give_the_same_in_any_order(order, dates):
    rows = line(11).assign(when=dates)
    expected = rolling(line(11)).measures["RMSE"]
    assert rolling(rows.iloc[order]).measures["RMSE"] == pytest.approx(expected)
    assert rolling(rows.iloc[order].set_index("when")).measures["RMSE"] == pytest.approx(expected)


def test_rows_of_one_date_are_held_out_together():
    rows = line(10).assign(date=np.tile(MONTHS[:5], 2))
    expected = least_squares_estimates(rows["u"], rows["y"], np.arange(10) % 5 < 4, [4, 9])
    assert rolling(rows).predicted.to_dict() == pytest.approx(dict(zip([4, 9], expected, strict=True)))


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"year": range(2024, 2018, -1)}, "newest first"),
        ({"month": ["Jun", "May", "Apr", "Mar", "Feb", "Jan"]}, "newest first"),
        ({"year": [2019, 2021, 2020, 2022, 2023, 2024]}, "goes back here"),
        ({"d": ["01/02/2024", "02/01/2024", "03/05/2024", "05/03/2024", "01/01/2024", "04/04/2024"]}, "month first"),
    ],
)
def test_an_order_of_time_that_is_in_doubt_is_refused(column, message):
    with pytest.raises(fuzzydsl.DataError, match=message):
        rolling(line(6).assign(**column))


@pytest.mark.parametrize("index", [pd.Index(range(2024, 2014, -1)), pd.to_timedelta(range(10, 0, -1), unit="D")])
def test_an_index_of_years_or_durations_may_not_go_back(index):
    with pytest.raises(fuzzydsl.DataError, match="goes back in the index"):
        rolling(line(10).set_axis(index))
    assert rolling(line(10).set_axis(index[::-1])).measures["RMSE"] == pytest.approx(rolling(line(10)).measures["RMSE"])


@pytest.mark.parametrize("column", [{"week": [1, 2, 3, 1, 2, 3]}, {"date": np.array([3, 1, 2, 6, 4, 5]) + 20240100}])
def test_numbered_periods_that_start_again_are_refused(column):
    with pytest.raises(fuzzydsl.DataError, match="goes back here"):
        rolling(line(6).assign(**column))


@pytest.mark.parametrize(
    "column",
    [
        {"month": [10, 11, 12, 1, 2, 3]},
        {"month": [4, 7, 10, 1, 4, 7]},
        {"month": [1, 1, 1, 2, 2, 2], "date": [5, 15, 25] * 2},
        {"year": [1, 1, 1, 2, 2, 2], "week": [1, 2, 3] * 2},
    ],
)
def test_periods_may_start_again_with_the_year(column):
    assert rolling(line(6).assign(**column)).folds == 2
