"""One table, saved in each format, given to the shipped templates."""

import pandas as pd
import pytest

import fuzzydsl

ROWS = pd.DataFrame({"row": ["NA", "007"], "x1": [1.5, 1], "x2": [1, 2], "limit": [6, 8]})
SAVERS = {
    "f.csv": lambda frame, path: frame.to_csv(path, index=False),
    "indexed.csv": lambda frame, path: frame.to_csv(path),
    "german.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "f.tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "f.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=1, startcol=1),
    "f.parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.fixture(params=[*SAVERS, "frame"])
def saved(request, tmp_path):
    def save(frame):
        if request.param == "frame":
            return frame
        SAVERS[request.param](frame, tmp_path / request.param)
        return tmp_path / request.param

    return save


def test_one_table_fills_the_matrix_and_the_limits(saved):
    table = saved(ROWS)
    result = fuzzydsl.load("linear_program").solve(a=table, limit=table, cost={"x1": 1, "x2": 1})
    assert result.objective == pytest.approx([5])  # the two rows meet at (2, 3)
    assert result["limit"].to_dict() == {"NA": 6, "007": 8}


def test_the_points_of_a_response_are_not_taken_for_inputs(saved):
    table = saved(pd.DataFrame({"obs": [1, 2], "size": [1, 2], "low": [1, 2], "center": [2, 4], "high": [3, 6]}))
    result = fuzzydsl.load("tanaka").solve(x=table, y=table)
    assert list(result["Term"]) == ["size"]
    assert result.objective == pytest.approx([3])  # y is exactly (1, 2, 3) times the size


def test_a_series_that_runs_newest_first_has_the_same_forecast(saved):
    values = [10, 11, 13, 12, 14, 15, 15, 17]
    history = pd.DataFrame({"sales": values, "month": pd.date_range("2023-09-01", periods=8, freq="MS")})
    model = fuzzydsl.load("it2_forecast")
    forecast = model.solve(series=saved(history[::-1].reset_index(drop=True)), clusters=1)["forecast"]
    assert forecast.tolist() == model.solve(series=values, clusters=1)["forecast"].tolist()
